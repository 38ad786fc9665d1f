"""One immutable shard: its files, and how they are written and read.

The format is specified in docs/formats.md.
"""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex.errors import MoodexError
from moodex.index import lucene
from moodex.index.atomic import sync
from moodex.index.column import Column, encode
from moodex.index.forks import require_polars
from moodex.index.manifest import SHARDS, Manifest, ShardEntry
from moodex.index.places import run_starts
from moodex.index.spread import over_runs
from moodex.index.threads import threaded_map
from moodex.index.writing import parquet_bytes

KEY_DIGITS = 16
_RARE = 0xFFFF
"""In tokens.npy this stands for the next id of rare.npy. Two bytes then hold most tokens."""
_SUM_ROWS = 4_000_000
_LUCENE_TOKENS = 40_000
"""About so many go to Java at a time."""
_TEXT_ROWS = 8192
"""Small row groups let a reader fetch a few sentences without inflating the rest."""


@dataclass(frozen=True, eq=False)
class Shard:
    folder: Path
    entry: ShardEntry
    selected: NDArray[np.bool_] | None = None
    """The sentences of a sub-corpus. `column`, `sizes` and the words' counts heed it."""
    _verified: set[str] = field(default_factory=set)

    def select(self, sentences: NDArray[np.bool_]) -> Shard:
        mask = sentences if self.selected is None else sentences & self.selected
        return replace(self, selected=mask)

    def mask(self) -> NDArray[np.bool_]:
        return np.ones(self.entry.sentences, bool) if self.selected is None else self.selected

    def check_sizes(self) -> None:
        for name in self.entry.files:
            self._whole(name)

    def verified(self, name: str) -> Path:
        """A file's path. Its checksum is compared before it is first read."""
        path = self._whole(name)
        if name not in self._verified and _checksum(path) != self.entry.files[name]["crc32"]:
            raise _damaged(path)
        self._verified.add(name)
        return path

    def sizes(self) -> tuple[int, int, int]:
        """The numbers of documents, sentences and tokens."""
        if self.selected is None:
            return self.entry.documents, self.entry.sentences, self.entry.tokens
        documents = int(run_starts(self.document_numbers()[self.selected]).sum())
        return documents, int(self.selected.sum()), int(np.diff(self.bounds())[self.selected].sum())

    def words(self) -> pl.Series:
        """The tokens, in id order."""
        return self._table("vocabulary.parquet", ["token"])["token"]

    def vocabulary(self) -> pl.DataFrame:
        """`token`, `occurrences` and `hits` (sentences), in id order."""
        if self.selected is None or self.selected.all():
            return self._table("vocabulary.parquet")
        return self.column().frequencies()

    def occurrences(self) -> pl.DataFrame:
        """`vocabulary` without the hits, which take a sub-corpus longest to count."""
        if self.selected is None:
            return self._table("vocabulary.parquet", ["token", "occurrences"])
        words, wanted = self.words(), self.selected.repeat(np.diff(self.bounds()))
        return words.to_frame().with_columns(occurrences=self.count_tokens(wanted, len(words)))

    def sentences(self) -> pl.Series:
        return self._table("text.parquet")["text"]

    def sentences_at(self, numbers: NDArray[np.int64]) -> pl.Series:
        """The texts of some sentences, given in order."""
        if not len(numbers):
            return pl.Series("text", dtype=pl.String)
        scan = self._scan("text.parquet")
        starts = np.unique(numbers // _TEXT_ROWS) * _TEXT_ROWS
        groups = np.split(numbers, numbers.searchsorted(starts[1:]))
        return pl.concat(
            scan.slice(start, _TEXT_ROWS).collect()["text"].gather(group - start)
            for start, group in zip(starts.tolist(), groups, strict=True)
        )

    def documents(self) -> pl.DataFrame:
        """`source`, `line`, the kept fields and the number of `sentences` of each document."""
        return self._table("documents.parquet")

    def field(self, name: str, kind: type[pl.DataType] = pl.String) -> pl.Series:
        """One column of `documents`. If the shard lacks it, nulls of that `kind`."""
        scan = self._scan("documents.parquet")
        if name not in scan.collect_schema():
            return pl.Series(name, dtype=kind).clear(self.entry.documents)
        return scan.select(pl.selectors.by_name(name)).collect().to_series()

    def document_sizes(self) -> NDArray[np.uint32]:
        return self._table("documents.parquet", ["sentences"])["sentences"].to_numpy()

    def document_numbers(self) -> NDArray[np.uint32]:
        """Each sentence's document."""
        return np.repeat(np.arange(self.entry.documents, dtype=np.uint32), self.document_sizes())

    def bounds(self) -> NDArray[np.uint32]:
        """Each sentence's first position, then the number of tokens."""
        return self._array("sentences.npy")

    def tokens(self) -> NDArray[np.uint32]:
        short = self._array("tokens.npy")
        tokens = short.astype(np.uint32)
        tokens[np.flatnonzero(short == _RARE)] = self._array("rare.npy")
        return tokens

    def count_tokens(self, wanted: NDArray[np.bool_], size: int) -> NDArray[np.int64]:
        """How often each of the `size` ids stands at the wanted positions."""
        short = self._array("tokens.npy")
        counts = np.bincount(short[wanted], minlength=size)
        if size > _RARE:
            counts[_RARE] = 0
            counts += np.bincount(self._array("rare.npy")[wanted[short == _RARE]], minlength=size)
        return counts

    def positions(self, ids: NDArray[np.uint32]) -> NDArray[np.int64]:
        """Where the tokens with some ids stand."""
        if not len(ids):
            return np.empty(0, np.int64)
        if len(ids) == 1 and ids[0] < _RARE:
            return np.flatnonzero(self._array("tokens.npy") == int(ids[0]))
        wanted = np.zeros(ids.max() + 2, bool)
        wanted[ids] = True
        return np.flatnonzero(wanted.take(self.tokens(), mode="clip"))

    def column(self) -> Column:
        """Sentences that are not selected are empty in it."""
        column = Column(self.words(), self.tokens(), self.bounds())
        return column if self.selected is None else column.only(self.selected)

    def _whole(self, name: str) -> Path:
        path = self.folder / name
        if not path.is_file() or path.stat().st_size != self.entry.files[name]["bytes"]:
            raise _damaged(path)
        return path

    def _table(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        require_polars()
        return pl.read_parquet(self.verified(name), columns=columns, glob=False)

    def _scan(self, name: str) -> pl.LazyFrame:
        require_polars()
        return pl.scan_parquet(self.verified(name), glob=False)

    def _array(self, name: str) -> NDArray[Any]:
        return np.asarray(np.load(self.verified(name), mmap_mode="r"))


@dataclass(frozen=True, eq=False, kw_only=True)
class _LooseShard(Shard):
    """It is only in memory."""

    arrays: dict[str, NDArray[Any]]
    tables: dict[str, pl.DataFrame]

    def _table(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        return self.tables[name].select(columns or pl.all())

    def _scan(self, name: str) -> pl.LazyFrame:
        return self.tables[name].lazy()

    def _array(self, name: str) -> NDArray[Any]:
        return self.arrays[name]


def listed_shards(folder: Path, manifest: Manifest) -> list[Shard]:
    return [Shard(folder / SHARDS / entry.name, entry) for entry in manifest.shards]


def first_sentences(shards: Sequence[Shard]) -> NDArray[np.int64]:
    """The number of each shard's first sentence, then the number of all."""
    return np.cumsum([0, *(shard.entry.sentences for shard in shards)])


def joint_vocabulary(shards: Sequence[Shard]) -> pl.DataFrame:
    """`token`, `occurrences` and `hits` of the tokens that occur, in no order."""
    parts = over_runs(lambda run: summed(threaded_map(Shard.vocabulary, run), "token"), shards)
    return summed(parts, "token").filter(pl.col("hits") > 0)


def summed(tables: Iterable[pl.DataFrame], key: str) -> pl.DataFrame:
    """The shards' counts added up by `key`, with few more rows in memory than the sum has."""
    held: list[pl.DataFrame] = []

    def add_up() -> pl.DataFrame:
        if len(held) == 1:
            return held[0]
        return pl.concat(held).lazy().group_by(key).sum().collect(engine="streaming")

    for table in tables:
        held.append(table)
        if sum(map(len, held)) > 2 * len(held[0]) + _SUM_ROWS:
            held = [add_up()]
    return add_up()


def shard_runs(shards: Sequence[Shard], tokens: int) -> Iterator[Sequence[Shard]]:
    """Neighbouring shards, in groups that have just reached a size."""
    start, size = 0, 0
    for end, shard in enumerate(shards, 1):
        size += shard.entry.tokens + shard.entry.sentences
        if size >= tokens or end == len(shards):
            yield shards[start:end]
            start, size = end, 0


def content_key(shards: Sequence[Shard]) -> str:
    """A name for statistics of exactly these sentences."""
    digest = hashlib.sha256(repr([shard.entry.files for shard in shards]).encode())
    for shard in shards:
        if shard.selected is not None:
            digest.update(np.packbits(shard.selected).data)
    return digest.hexdigest()[:KEY_DIGITS]


def write_shard(folder: Path, documents: pl.DataFrame, sentences: pl.Series) -> ShardEntry:
    """Build a shard from the columns to store with each document, and the documents' sentences."""
    column = encode(sentences)

    folder.mkdir()
    for name, array in _arrays(column).items():
        np.save(folder / name, array)
    (folder / "vocabulary.parquet").write_bytes(parquet_bytes(column.frequencies()))
    options = {"compression_level": 3, "row_group_size": _TEXT_ROWS, "statistics": False}
    (folder / "text.parquet").write_bytes(parquet_bytes(sentences.to_frame("text"), **options))
    (folder / "documents.parquet").write_bytes(parquet_bytes(documents))
    files = {}
    for path in sorted(folder.iterdir()):
        files[path.name] = {"bytes": path.stat().st_size, "crc32": _checksum(path)}
        sync(path)

    write_lucene(folder / lucene.FOLDER, column)
    sync(folder)
    return ShardEntry(folder.name, len(documents), len(column), len(column.tokens), files)


def loose_shard(documents: pl.DataFrame, sentences: pl.Series) -> Shard:
    """As `write_shard`, but nothing is written."""
    column = encode(sentences)
    entry = ShardEntry("", len(documents), len(column), len(column.tokens), {})
    tables = {
        "vocabulary.parquet": column.frequencies(),
        "text.parquet": sentences.to_frame("text"),
        "documents.parquet": documents,
    }
    return _LooseShard(Path(), entry, arrays=_arrays(column), tables=tables)


def _arrays(column: Column) -> dict[str, NDArray[Any]]:
    return {
        "tokens.npy": np.minimum(column.tokens, _RARE).astype(np.uint16),
        "rare.npy": column.tokens[column.tokens >= _RARE],
        "sentences.npy": column.bounds,
    }


def write_lucene(folder: Path, column: Column) -> None:
    """Write a shard's Lucene part from its column alone, so that the two cannot disagree."""
    terms = np.array([*map(lucene.stored_term, column.vocabulary.to_list()), "\n"], object)
    closed = np.insert(column.tokens, column.bounds[1:].astype(np.int64), len(terms) - 1)
    starts = column.bounds[:-1] + np.arange(len(column))
    cuts = starts[run_starts(starts // _LUCENE_TOKENS)][1:]
    lucene.write_index(folder, (" ".join(terms[ids].tolist()) for ids in np.split(closed, cuts)))


def _checksum(path: Path) -> int:
    return zlib.crc32(np.memmap(path, mode="r").data)


def _damaged(path: Path) -> MoodexError:
    return MoodexError(f"{path} is missing or damaged: restore it, or index again")
