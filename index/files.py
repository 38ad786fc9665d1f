"""Which files the named paths stand for."""

import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from moodex.errors import MoodexError
from moodex.index import corpora, snippets, tables
from moodex.index.manifest import LOCK
from moodex.index.reading import StrPath, content_suffix

_FOLDER_SUFFIXES = tables.TABLE_SUFFIXES | {"", ".txt", ".text", ".md", ".wet"}
_log = logging.getLogger(__name__)


def as_paths(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]


def find_files(paths: Iterable[Path], without: Iterable[Path] = ()) -> list[Path]:
    """The named files, and the text files below the named folders in the order of their names.

    Files and folders in `without` are not taken from a folder.
    """
    files, closed = [], frozenset(path.resolve() for path in without)
    names = {path.name for path in closed}
    for path in paths:
        if not path.exists():
            raise MoodexError(f"{path}: no such file or folder: check the path")
        if not path.is_dir():
            files.append(path)
            continue
        skipped: list[Path] = []
        for file in _walk(path, closed):
            if file.name not in names or file.resolve() not in closed:
                (files if _holds_text(file) else skipped).append(file)
        if skipped:
            _log.warning(
                f"{path}: left out {len(skipped):,} file(s) of other types, such as "
                f"{skipped[0].name}; name a file to read it as text"
            )
    return files


def drop_repeated_files(files: list[Path]) -> list[Path]:
    """Keep the first path to each file, which may be named by itself and through a directory."""
    first_paths: dict[Path, Path] = {}
    for path in files:
        first_paths.setdefault(path.resolve(), path)
    if len(first_paths) < len(files):
        _log.warning(
            f"skipped {len(files) - len(first_paths):,} file(s) named a second time: "
            "--allow-repeats counts them again"
        )
    return list(first_paths.values())


def source_name(path: Path) -> str:
    return os.fsencode(path).decode(errors="replace")


def _holds_text(file: Path) -> bool:
    if content_suffix(file) == ".tar":
        return corpora.has_leipzig_name(file)
    return content_suffix(file) in _FOLDER_SUFFIXES and not corpora.is_leipzig_table(file)


def _walk(folder: Path, closed: frozenset[Path]) -> Iterator[Path]:
    """Files below a folder, without hidden ones, indexes, and links that lead in a circle."""
    if (folder / LOCK).exists() or folder.resolve() in closed:
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")) or path.name == snippets.PROGRESS:
            continue
        if path.is_dir():
            yield from _walk(path, closed | {folder.resolve()})
        else:
            yield path
