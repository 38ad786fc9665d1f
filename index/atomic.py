"""Writing files so that a crash leaves the old content or the new, never a part."""

import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from moodex.errors import MoodexError, name_path_on_full_disk
from moodex.index.temp_files import open_temp_file

replace_hooks = ContextVar[Mapping[Path, Callable[[Path], None]]]("replace_hooks")
"""By resolved target path: a function that `atomic_write` calls with the finished temporary file
just before the rename. It can raise to keep the old content."""


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends without an error."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise MoodexError(f"{path} is not a regular file: choose another name")
    target.parent.mkdir(parents=True, exist_ok=True)
    with name_path_on_full_disk(path), open_temp_file(target) as (temp_path, file):
        if target.exists():
            shutil.copymode(target, temp_path)
        yield file
        file.flush()
        os.fsync(file.fileno())
        if hook := replace_hooks.get({}).get(target):
            hook(temp_path)
        temp_path.replace(target)
    sync(target.parent)


@contextmanager
def sole_writer(lock_file: Path) -> Iterator[None]:
    """Refuse to go on if another process writes to the lock's folder. A kill frees the lock."""
    import filelock

    lock = filelock.FileLock(lock_file, blocking=False, preserve_lock_file=True)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise MoodexError(
            f"{lock_file.parent} is being written by another process: wait for it"
        ) from None
    try:
        yield
    finally:
        lock.release()


def sync(path: Path) -> None:
    """Make a file's content, or a folder's entries, survive a power cut."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
