"""A harvest's folder, which survives a kill or a full disk at any moment.

Snippets go to hidden drafts. A line of the progress file then commits words together with the
drafts' lengths. Only a committed length is ever renamed to `*.jsonl`, so that those files are
always whole. The format is specified in docs/formats.md.
"""

import fnmatch
import json
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from moodex.errors import MoodexError
from moodex.index.atomic import sole_writer, sync
from moodex.index.snippets import PROGRESS
from moodex.index.tokens import normalize

FORMAT = "moodex-harvest"
VERSION = 1

type Settings = dict[str, str | int | bool | None]

_LOCK = ".lock"
_DRAFT = ".draft"
_FILE_BYTES = 256_000_000
_PUBLISH_SECONDS = 3600


def word_key(word: str) -> str:
    """Spellings with one key, such as `Rose` and `rose`, are harvested once."""
    return " ".join(normalize(word).split())


@dataclass
class Ledger:
    """What the progress file says. Words are under their keys."""

    settings: Settings | None = None
    done: dict[str, int] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    """The reasons, with the latest failure last."""
    files: dict[str, int] = field(default_factory=dict)
    length: int = 0
    """Of the progress file, without a torn last line."""

    def enter(self, line: bytes) -> None:
        entry = json.loads(line)
        if self.settings is None:
            if entry["format"] != FORMAT:
                raise ValueError
            if entry["version"] > VERSION:
                raise MoodexError("this harvest was begun by a newer moodex: upgrade moodex")
            self.settings = entry["settings"]
        for word, snippets in entry.get("done", {}).items():
            self.failed.pop(key := word_key(word), None)
            self.done[key] = snippets
        for word, reason in entry.get("failed", {}).items():
            self.failed.pop(key := word_key(word), None)
            self.failed[key] = reason
        self.files |= entry.get("files", {})
        self.length += len(line)


def read_ledger(folder: Path, settings: Settings) -> Ledger:
    """The progress so far, if the folder is free or was harvested with these settings."""
    ledger, path = Ledger(), folder / PROGRESS
    if not path.exists():
        _require_free(folder)
        return ledger
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                if line.endswith(b"\n"):
                    ledger.enter(line)
            except AttributeError, KeyError, TypeError, ValueError:
                raise MoodexError(
                    f"{path}, line {number}: damaged: restore the file, or choose a new --out"
                ) from None
    if ledger.settings is None or ledger.settings == settings:
        return ledger
    if not ledger.done:  # A first try with a wrong address binds nobody.
        return Ledger()
    name = next(key for key, value in settings.items() if ledger.settings.get(key) != value)
    raise MoodexError(
        f"{folder} was harvested with {name} {ledger.settings.get(name)!r}, not "
        f"{settings[name]!r}: repeat the first command, or choose a new --out"
    )


def _require_free(folder: Path) -> None:
    if folder.exists() and (
        not folder.is_dir()
        or any(not path.name.startswith((".", "lost+found")) for path in folder.iterdir())
    ):
        raise MoodexError(f"{folder} already holds something else: choose a new --out")


@contextmanager
def open_store(folder: Path, settings: Settings) -> Iterator[Store]:
    """Be the folder's only writer. However the block ends, all that it committed is published."""
    if not (folder / _LOCK).exists():
        read_ledger(folder, settings)  # Leaves no lock in a folder that is not ours.
    folder.mkdir(parents=True, exist_ok=True)
    with sole_writer(folder / _LOCK):
        ledger = read_ledger(folder, settings)
        _check_files(folder, ledger)
        _publish(folder, ledger)
        store = Store(folder, ledger, settings)
        try:
            yield store
        finally:
            # Read afresh, since an interrupt can fall between the file and the memory of it.
            with store.lock:
                _publish(folder, read_ledger(folder, settings))


class Store:
    """Threads hold `lock` from `add` to `commit`. After an error it must not be used again."""

    def __init__(self, folder: Path, ledger: Ledger, settings: Settings) -> None:
        self.ledger = ledger
        self.lock = threading.Lock()
        self._folder = folder
        self._drafts: dict[str, int] = {}
        self._opened = self._publish_at = time.monotonic()
        with (folder / PROGRESS).open("ab") as file:
            file.truncate(ledger.length)
        if ledger.settings is None:
            self._record({"format": FORMAT, "version": VERSION, "settings": settings})
            sync(folder)

    def add(self, lines: bytes | memoryview) -> None:
        """Write whole JSON lines. They count once their words are committed."""
        name = next(reversed(self._drafts), "")
        if is_new := not name or self._drafts[name] >= _FILE_BYTES:
            name = f"snippets-{len(self.ledger.files.keys() | self._drafts):05}.jsonl"
        with _draft(self._folder, name).open("ab") as file:
            file.write(lines)
            self._drafts[name] = file.tell()
            if hasattr(os, "posix_fadvise"):  # Gigabytes pass through the cache without filling it.
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        if is_new:
            sync(self._folder)

    def commit(self, snippets: dict[str, int]) -> None:
        """Finish these words, with all that has been added."""
        grown = {n: size for n, size in self._drafts.items() if self.ledger.files.get(n) != size}
        for name in grown:
            sync(_draft(self._folder, name))
        self._record({"done": snippets, "files": grown})
        now = time.monotonic()
        if self._drafts and now >= self._publish_at:
            _publish(self._folder, self.ledger)
            self._drafts.clear()
            # Soon at first, so that users see results; then seldom, so that files stay few.
            self._publish_at = now + min(max(3 * (now - self._opened), 5), _PUBLISH_SECONDS)

    def fail(self, word: str, reason: str) -> None:
        self._record({"failed": {word: reason}})

    def _record(self, entry: dict[str, Any]) -> None:
        line = json.dumps(entry).encode() + b"\n"
        with (self._folder / PROGRESS).open("ab") as file:
            file.write(line)
            file.flush()
            os.fsync(file.fileno())
        self.ledger.enter(line)


def _draft(folder: Path, name: str) -> Path:
    return folder / f".{name}{_DRAFT}"


def _publish(folder: Path, ledger: Ledger) -> None:
    """Cut each draft to its committed length and give it its name; drop one that has none."""
    for draft in sorted(folder.glob(f".snippets-*{_DRAFT}")):
        name = draft.name[1 : -len(_DRAFT)]
        if name in ledger.files:
            os.truncate(draft, ledger.files[name])
            sync(draft)
            draft.replace(folder / name)
        else:
            draft.unlink()
    sync(folder)


def _check_files(folder: Path, ledger: Ledger) -> None:
    """Refuse a harvest that has lost snippets. Its files may have been compressed."""
    sizes = {path.name: path.stat().st_size for path in folder.glob("*snippets-*")}
    compressed = {Path(name).stem for name in sizes}
    for name in {*ledger.files, *fnmatch.filter(sizes, "snippets-*.jsonl")}:
        path, draft = folder / name, _draft(folder, name).name
        if name not in ledger.files:
            whole = False
        elif name in sizes:
            whole = sizes[name] == ledger.files[name]
        elif draft in sizes:
            whole = sizes[draft] >= ledger.files[name]
        else:
            whole = name in compressed
        if not whole:
            raise MoodexError(
                f"{path} is missing, or not as the harvest wrote it: "
                "restore it, or choose a new --out"
            )
