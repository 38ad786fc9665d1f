"""An index's table of contents. A folder is an index exactly when it has one.

The format is specified in docs/formats.md.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from moodex.errors import MoodexError
from moodex.index import tokens
from moodex.index.atomic import atomic_write

FORMAT = "moodex-index"
VERSION = 1

MANIFEST = "manifest.json"
SHARDS = "shards"
CACHE = "cache"
LOCK = "moodex.lock"
"""Made before anything else, so it also marks the remains of an interrupted build as ours."""

FIELD_PREFIX = "field:"
"""Before a kept field's name, where it is stored with the documents."""


@dataclass(frozen=True)
class ShardEntry:
    name: str
    documents: int
    sentences: int
    tokens: int
    files: dict[str, dict[str, int]]
    """`bytes` and `crc32` of each file outside Lucene, which keeps checksums of its own."""


@dataclass(frozen=True)
class Manifest:
    language: str
    fields: list[str]
    sources: list[str]
    shards: list[ShardEntry]
    tokenizer: int = tokens.VERSION
    version: int = VERSION


def write_manifest(folder: Path, manifest: Manifest) -> None:
    with atomic_write(folder / MANIFEST) as file:
        file.write(json.dumps({"format": FORMAT, **asdict(manifest)}, indent=1).encode())


def edition(folder: Path) -> tuple[int, int] | None:
    """A mark that changes whenever the manifest is replaced."""
    try:
        facts = (folder / MANIFEST).stat()
    except OSError:
        return None
    return facts.st_ino, facts.st_mtime_ns


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        if (folder / LOCK).exists():
            raise MoodexError(
                f"{folder} is an unfinished index: wait for its build, or resume it with "
                "the same moodex index command"
            )
        problem = "is not a moodex index" if folder.exists() else "does not exist"
        raise MoodexError(f"{folder} {problem}: check the path, or build one with moodex index")
    try:
        stored = json.loads(path.read_bytes())
        if stored.pop("format") != FORMAT:
            raise ValueError
        if stored["version"] > VERSION or stored["tokenizer"] > tokens.VERSION:
            raise MoodexError(f"{folder} was written by a newer moodex: upgrade moodex to open it")
        return Manifest(**{**stored, "shards": [ShardEntry(**s) for s in stored["shards"]]})
    except AttributeError, KeyError, TypeError, ValueError:
        raise MoodexError(
            f"{path} is damaged or not a moodex manifest: check the path, or index again elsewhere"
        ) from None
