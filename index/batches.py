"""Grouping the documents of many files into shard-sized tables."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

import polars as pl

from moodex.index.allowance import memory
from moodex.index.documents import Details, DocumentReader
from moodex.index.forks import require_polars
from moodex.index.manifest import FIELD_PREFIX
from moodex.index.source_checks import CheckedReader

SHARD_CHARS = 36_000_000

_ROW_CHARS = 32  # Charged to each document, so that a shard of tiny ones stays small in memory.
_CHAR_BYTES = 50
"""The memory that a process needs for each character of a shard, Java included."""
_DETAIL_TYPES = (pl.Boolean, pl.String, pl.UInt64, pl.UInt64)


def shard_batches(
    files: Sequence[Path], reader: DocumentReader | CheckedReader, shard_chars: int, first: int = 0
) -> Iterator[tuple[pl.DataFrame, float]]:
    """Each shard's documents from file number `first` on, with the share of all input read.

    The columns are `source`, `line`, `text`, the kept fields, and the `Details` that any document
    has. The cuts depend on the text alone, not on the number of workers, unless the memory
    is too small for shards of this size.
    """
    require_polars()
    shard_chars = min(shard_chars, memory() // _CHAR_BYTES)
    starts = list(accumulate((file.stat().st_size for file in files), initial=0))
    keep, position, room = reader.keep, 0, shard_chars
    # Flat lists, since a tuple for each document would keep the garbage collector busy.
    sources: list[int] = []
    lines: list[int] = []
    texts: list[str] = []
    cells: list[str] = []
    detailed: list[int] = []
    values: list[object] = []

    def on_read(bytes_read: int) -> None:
        nonlocal position
        position = bytes_read

    def take() -> pl.DataFrame:
        columns = [
            pl.Series("source", sources, pl.UInt32),
            pl.Series("line", lines, pl.Int64),
            pl.Series("text", texts, pl.String),
        ]
        for i, name in enumerate(keep):
            field = pl.Series(FIELD_PREFIX + name, cells[i :: len(keep)], pl.String)
            columns.append(field.replace("", None))
        for i, name in enumerate(Details._fields):
            detail = pl.Series(name, values[i :: len(Details._fields)], _DETAIL_TYPES[i])
            if detail.count():
                columns.append(detail.clear(len(texts)).scatter(detailed, detail))
        for taken in sources, lines, texts, cells, detailed, values:
            taken.clear()
        return pl.DataFrame(columns)

    for source, file in enumerate(files[first:], first):
        position = 0
        for line, text, fields, details in reader.read(file, on_read):
            if details:
                detailed.append(len(texts))
                values += details
                room -= len(details.title or "")
            sources.append(source)
            lines.append(line)
            texts.append(text)
            room -= _ROW_CHARS + len(text)
            if fields:
                cells += fields
                room -= sum(map(len, fields))
            if room <= 0:
                yield take(), (starts[source] + position) / max(starts[-1], 1)
                room = shard_chars
    if texts:
        yield take(), 1.0
