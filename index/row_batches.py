"""The rows of a table in batches of bounded size, whatever its format."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from moodex.index.typed_values import ColumnTypes, build_object_column

BATCH_ROWS = 50_000
BATCH_CHARS = 4_000_000

type Row = tuple[int, list[str]]
"""A row's line number and cells."""


@dataclass(frozen=True)
class Batch:
    lines: pl.Series
    cells: pl.DataFrame
    """Every cell as text."""
    values: pl.DataFrame | None = None
    """The same cells with their own types, if the file has types and the reader asked for them."""

    def get_typed_cells(self) -> pl.DataFrame:
        """Return `values`, or else the text."""
        return self.cells if self.values is None else self.values


def batched(rows: Iterable[tuple[int, Sequence[str]]], columns: list[str]) -> Iterator[Batch]:
    """Rows in batches of bounded size."""
    remaining, full = iter(rows), True
    while full:
        lines, table, chars, full = [], [], 0, False
        for line, cells in remaining:
            lines.append(line)
            table.append(cells)
            chars += len("".join(cells))
            if full := len(table) == BATCH_ROWS or chars > BATCH_CHARS:
                break
        data = zip(*table, strict=True) if table else [()] * len(columns)
        frame = pl.DataFrame(
            dict(zip(columns, data, strict=True)), dict.fromkeys(columns, pl.String)
        )
        yield Batch(pl.Series(lines, dtype=pl.Int64), frame)


def add_values(
    batch: Batch, rows: Sequence[Sequence[Any]], column_types: ColumnTypes | None
) -> Batch:
    """Give `batch` the values in `rows`: by `column_types`, or else each with its own type."""
    columns = []
    for i, texts in enumerate(batch.cells):
        values = [row[i] for row in rows]
        if column_types:
            columns.append(column_types.build_column(values, texts))
        else:
            columns.append(build_object_column(texts.name, values))
    return replace(batch, values=pl.DataFrame(columns))
