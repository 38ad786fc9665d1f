"""The finished shards of a build that has not ended, so that another run can take them over.

A record is named after all that went into its shard. So changed input, other options or another
release simply find no record, and nothing stale is ever used.
"""

import json
import shutil
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

import polars as pl
import xxhash

from moodex.index.atomic import atomic_write
from moodex.index.manifest import SHARDS, ShardEntry
from moodex.index.shard import Shard

FOLDER = "unfinished"


def batch_key(settings: object, *tables: pl.DataFrame) -> str:
    releases = [version(name) for name in ("moodex", "polars", "sentencex")]
    digest = xxhash.xxh3_128(ascii([releases, settings, [t.schema for t in tables]]).encode())
    for table in tables:
        digest.update(table.hash_rows().to_numpy().tobytes())
    return digest.hexdigest()


@dataclass(frozen=True)
class Journal:
    """Any process may use it."""

    index: Path

    def record(self, key: str, entry: ShardEntry) -> None:
        content = json.dumps([asdict(entry), self._checksum(entry)])
        # A cluster's task can outlive its build, which has then removed the shard's first files.
        Shard(self.index / SHARDS / entry.name, entry).check_sizes()
        with atomic_write(self.index / FOLDER / f"{key}.json") as file:
            file.write(content.encode())

    def finished(self, key: str) -> ShardEntry | None:
        """The shard, if it was written and is still sound."""
        found = _read(self.index / FOLDER / f"{key}.json")
        return found[0] if found and found[1] == self._checksum(found[0]) else None

    def names(self) -> set[str]:
        """Of all finished shards."""
        records = map(_read, (self.index / FOLDER).glob("*.json"))
        return {entry.name for entry, _ in filter(None, records)}

    def clear(self) -> None:
        shutil.rmtree(self.index / FOLDER, ignore_errors=True)

    def _checksum(self, entry: ShardEntry) -> str:
        """Unlike the entry's own, it covers the Lucene part."""
        digest = xxhash.xxh3_128()
        for path in sorted(filter(Path.is_file, (self.index / SHARDS / entry.name).rglob("*"))):
            digest.update(path.read_bytes())
        return digest.hexdigest()


def _read(path: Path) -> tuple[ShardEntry, str] | None:
    try:
        entry, checksum = json.loads(path.read_bytes())
        return ShardEntry(**entry), checksum
    except FileNotFoundError, TypeError, ValueError:
        return None
