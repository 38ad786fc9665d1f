"""Terms and their arrays in an index's cache. A missing or damaged file only costs time."""

import logging
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moodex.index.atomic import atomic_write

_log = logging.getLogger(__name__)


def save_arrays(path: Path, terms: Sequence[str], arrays: Mapping[str, Any]) -> None:
    try:
        with atomic_write(path) as file:
            np.savez(file, terms=np.frombuffer("\n".join(terms).encode(), np.uint8), **arrays)
    except OSError as error:
        _log.warning(f"the term vectors could not be cached in {path} ({error.strerror})")


def load_arrays(path: Path) -> tuple[list[str], dict[str, NDArray[Any]]] | None:
    try:
        with path.open("rb") as file, np.load(file) as stored:
            arrays = dict(stored)
        return arrays.pop("terms").tobytes().decode().split("\n"), arrays
    except EOFError, KeyError, OSError, ValueError, zipfile.BadZipFile:
        return None
