"""Bounding an index's cache of statistics, which has one directory for each sub-corpus."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from moodex import limits
from moodex.errors import MoodexError
from moodex.index.shard import KEY_DIGITS
from moodex.index.temp_files import remove_stale_temp_files

ENTRY_GLOB = "[0-9a-f]" * KEY_DIGITS
"""The cache may be a link to a directory that holds other things too."""


def get_cache_limit() -> int:
    """Return the bytes allowed for one index's sub-corpora: `MOODEX_CACHE_MB`, or the default."""
    stated = os.environ.get("MOODEX_CACHE_MB", "").strip()
    if stated and not stated.isdecimal():
        raise MoodexError(f"MOODEX_CACHE_MB is {stated[:40]!r}: set it to a number such as 2000")
    return int(stated) * 10**6 if stated else limits.SUB_CORPUS_CACHE_BYTES


def measure_directory(directory: Path) -> int:
    """Return the bytes of all files below `directory`, which another process may be changing."""
    total = 0
    for path in directory.rglob("*"):
        with suppress(OSError):
            total += path.stat().st_size if path.is_file() else 0
    return total


def record_cache_use(entry: Path, whole_corpus_entry: Path) -> None:
    """Mark `entry` as just used, and evict the least recently used others beyond the limit.

    The entry of the whole corpus is neither counted nor evicted. A read-only cache is left alone.
    """
    remaining_bytes = get_cache_limit()
    with suppress(OSError):
        os.utime(entry)
        remove_stale_temp_files(entry.parent)
        entries = set(entry.parent.glob(ENTRY_GLOB)) - {whole_corpus_entry}
        for other in sorted(entries, key=lambda path: path.stat().st_mtime_ns, reverse=True):
            remaining_bytes -= measure_directory(other)
            if remaining_bytes < 0 and other != entry:
                shutil.rmtree(other, ignore_errors=True)
