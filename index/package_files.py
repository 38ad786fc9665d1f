"""Locating the data files of a dependency."""

import importlib.util
from pathlib import Path

from moodex.errors import MoodexError


def find_package_directory(name: str) -> Path:
    """Return the directory of the installed package `name`, without importing it."""
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        raise MoodexError(f"the package {name} is missing: run pip install --no-deps {name}")
    return Path(spec.origin).parent
