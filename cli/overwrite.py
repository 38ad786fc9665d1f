"""Whether a command may replace the file that --out names.

For each path that a command writes, the user's cache directory gets a record of the kind of output
and its checksum. Without --overwrite, only a file that still matches its record is replaced.
"""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from moodex.errors import MoodexError

LEXICON_KIND = "lexicon"
"""Shared by the commands that write a lexicon, so that each may replace another's."""

_MAX_RECORD_COUNT = 10_000
_log = logging.getLogger(__name__)


@contextmanager
def track_outputs() -> Iterator[None]:
    """Delimit one command. `protect_output` lasts until the end of the block."""
    from moodex.index.atomic import replace_hooks

    with replace_hooks.set({}):
        yield


def protect_output(
    path: Path | None,
    kind: str,
    overwrite: bool | None,
    *inputs: Path | None,
    option: str = "--out",
) -> None:
    """Refuse to replace one of `inputs`, or a file that is not moodex's unchanged output of `kind`.

    The check runs now, before any work, and again when the new content is about to replace the
    file. `overwrite` is None for a command without that option. `option` names `path` in messages.
    """
    if path is None:
        return
    from moodex.index.atomic import replace_hooks

    hooks = replace_hooks.get()
    if path.resolve() in hooks:
        raise MoodexError(f"{path.name} is named for two outputs: give each its own file")
    alternative = "delete it" if overwrite is None else "add --overwrite"
    output = _Output(path, kind, bool(overwrite), f"choose another {option}, or {alternative}")
    if path.exists() and not path.is_file():
        raise MoodexError(f"{path} is not a regular file: give {option} a file's name")
    if output.needs_check() and any(p and p.exists() and p.samefile(path) for p in inputs):
        raise MoodexError(f"{path} is also an input: {output.hint}")
    output.validate_replaceable()
    replace_hooks.set({**hooks, path.resolve(): output.prepare_replacement})


def protect_table(
    path: Path | None,
    format: str | None,
    kind: str,
    overwrite: bool | None,
    *inputs: Path | None,
    option: str = "--out",
) -> None:
    """`protect_output`, which also refuses a name that does not suit a table in `format`."""
    if path:
        from moodex.index.writing import resolve_format

        resolve_format(path, format)
        protect_output(path, kind, overwrite, *inputs, option=option)


@dataclass(frozen=True)
class _Output:
    path: Path
    kind: str
    overwrite: bool
    hint: str

    def needs_check(self) -> bool:
        return not self.overwrite and self.path.is_file() and self.path.stat().st_size > 0

    def validate_replaceable(self) -> None:
        if not self.needs_check():
            return
        try:
            record = self._get_record_path().read_text(errors="replace")
        except OSError:
            record = ""
        checksum, _, kind = record.partition(" ")
        if kind != self.kind:
            raise MoodexError(f"{self.path} already holds something else: {self.hint}")
        if checksum != _compute_checksum(self.path):
            raise MoodexError(
                f"{self.path} already holds something else than moodex last wrote there: "
                f"{self.hint}"
            )

    def prepare_replacement(self, temp_path: Path) -> None:
        """Check for an edit made while the command ran, and record the new content's checksum."""
        self.validate_replaceable()
        record_path = self._get_record_path()
        try:
            record_path.parent.mkdir(parents=True, exist_ok=True)
            # Not atomic: a torn record matches no file, which only makes the next run ask.
            record_path.write_text(f"{_compute_checksum(temp_path)} {self.kind}")
            _prune_records(record_path.parent)
        except OSError as error:
            _log.warning(
                f"the checksum of {self.path} cannot be recorded in {record_path.parent} "
                f"({error.strerror}), so a later run will not replace it: set MOODEX_CACHE"
            )

    def _get_record_path(self) -> Path:
        import xxhash

        from moodex.index.user_cache import get_user_cache_directory

        name = xxhash.xxh3_128_hexdigest(os.fsencode(self.path.resolve()))
        return get_user_cache_directory() / "outputs" / name


def _compute_checksum(path: Path) -> str:
    import hashlib

    import xxhash

    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def _prune_records(directory: Path) -> None:
    """Delete the older half of the records once there are too many."""
    entries = list(os.scandir(directory))
    if len(entries) > _MAX_RECORD_COUNT:
        entries.sort(key=lambda entry: entry.stat().st_mtime)
        for entry in entries[: len(entries) // 2]:
            Path(entry).unlink(missing_ok=True)
