"""The user's cache directory, for downloads and the checksums of output files."""

import os
from pathlib import Path

import platformdirs


def get_user_cache_directory() -> Path:
    """`MOODEX_CACHE`, or else `moodex` in the platform's cache directory. It may not exist yet."""
    return Path(
        os.environ.get("MOODEX_CACHE") or platformdirs.user_cache_dir("moodex")
    ).expanduser()
