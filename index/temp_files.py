"""Temporary files and directories that a later run removes if their process was killed.

The owner holds a `flock` on each, which the kernel releases however the process ends.
"""

import fcntl
import glob
import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from moodex.errors import name_path_on_full_disk

_TEMP_SUFFIX_GLOB = "." + "[0-9a-f]" * 8 + ".tmp"
_DIRECTORY_PREFIX = "moodex-temp-"
_LOCK_GRACE_SECONDS = 60
"""An empty entry that is younger than this may belong to a process that is about to lock it."""


@contextmanager
def open_temp_file(target: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """Yield the path and the open file of a new hidden file beside `target`.

    It is deleted at the end of the block, unless it has been renamed.
    """
    prefix = f".{target.name[:50]}"
    _remove_unlocked(target.parent.glob(glob.escape(prefix) + _TEMP_SUFFIX_GLOB))
    temp_path = target.with_name(f"{prefix}.{secrets.token_hex(4)}.tmp")
    try:
        with temp_path.open("xb") as file, _hold_lock(temp_path):
            yield temp_path, file
    finally:
        temp_path.unlink(missing_ok=True)


@contextmanager
def create_temp_directory() -> Iterator[Path]:
    """Yield a private directory under the system's temporary one, and delete it afterwards."""
    _remove_unlocked(Path(tempfile.gettempdir()).glob(f"{_DIRECTORY_PREFIX}*"))
    with (
        tempfile.TemporaryDirectory(prefix=_DIRECTORY_PREFIX) as name,
        _hold_lock(directory := Path(name)),
        name_path_on_full_disk(directory.parent),
    ):
        yield directory


def remove_stale_temp_files(directory: Path) -> None:
    """Delete what killed writers left anywhere below a `directory` that only moodex writes to."""
    _remove_unlocked(directory.rglob(f".*{_TEMP_SUFFIX_GLOB}"))


@contextmanager
def _hold_lock(path: Path) -> Iterator[None]:
    """On a file system without locks this does nothing, and nothing is removed from it either."""
    with ExitStack() as stack:
        with suppress(OSError):
            descriptor = os.open(path, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_SH)
        yield


def _remove_unlocked(paths: Iterable[Path]) -> None:
    for path in list(paths):
        with suppress(OSError), ExitStack() as stack:
            is_directory, status = path.is_dir(follow_symlinks=False), path.lstat()
            has_content = any(path.iterdir()) if is_directory else status.st_size > 0
            if not has_content and time.time() - status.st_mtime < _LOCK_GRACE_SECONDS:
                continue
            descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if is_directory:
                shutil.rmtree(path)
            else:
                path.unlink()
