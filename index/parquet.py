"""Reading a Parquet file as a table."""

from collections.abc import Collection, Iterator
from pathlib import Path

import polars as pl

from moodex.errors import MoodexError
from moodex.index.header import find_column
from moodex.index.reading import OnRead, seekable
from moodex.index.row_batches import BATCH_CHARS, BATCH_ROWS, Batch
from moodex.index.typed_values import as_cell, build_object_column


def open_parquet(
    path: Path,
    on_read: OnRead,
    expected: Collection[str],
    only_with: Collection[str] | None,
    typed_format: str | None,
) -> tuple[list[str], Iterator[Batch]]:
    """Return the columns and batches. The parameters are those of `tables.open_table`."""

    def build_read_error(error: Exception) -> MoodexError:
        return MoodexError(f"{path} is not readable Parquet ({error}): check that it is whole")

    def read_batches() -> Iterator[Batch]:
        try:
            rows = max(scan.select(pl.len()).collect().item(), 1)
            for start in range(0, rows, BATCH_ROWS):
                frame = scan.slice(start, BATCH_ROWS).collect()
                step = len(frame) * BATCH_CHARS // max(int(frame.estimated_size()), 1) + 1
                for first in range(0, max(len(frame), 1), step):
                    values = frame.slice(first, step)
                    cells = pl.DataFrame({column.name: _as_cells(column) for column in values})
                    before = start + first
                    if on_read:
                        on_read(path.stat().st_size * (before + len(cells)) // rows)
                    lines = pl.int_range(1, len(cells) + 1, eager=True) + before
                    yield Batch(lines, cells, _convert_values(values, cells, typed_format))
        except pl.exceptions.PolarsError as error:
            raise build_read_error(error) from None

    scan = pl.scan_parquet(seekable(path), glob=False)
    try:
        names = scan.collect_schema().names()
        if only_with is not None and find_column(names, *expected):
            names = [name for name in names if find_column([name], *expected, *only_with)]
            scan = scan.select(pl.selectors.by_name(names))
        return names, read_batches()
    except pl.exceptions.PolarsError as error:
        raise build_read_error(error) from None


def _convert_values(
    values: pl.DataFrame, cells: pl.DataFrame, typed_format: str | None
) -> pl.DataFrame | None:
    """Return a Parquet file's `values` as the writer of `typed_format` needs them."""
    if typed_format is None:
        return None
    if typed_format == "parquet":
        return values
    columns = []
    for column, texts in zip(values, cells, strict=True):
        if "Binary" in str(column.dtype):  # Neither JSON nor xlsx has bytes, at any depth.
            column = texts.set(column.is_null(), None)
        if typed_format == "xlsx":
            column = build_object_column(column.name, column.to_list())
        columns.append(column)
    return pl.DataFrame(columns)


def _decode_bytes(value: bytes | None) -> str:
    """Some writers store text as bytes. Other bytes become hexadecimal digits."""
    try:
        return (value or b"").decode()
    except UnicodeDecodeError:
        return (value or b"").hex()


def _as_cells(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Binary:
        return pl.Series([*map(_decode_bytes, column)], dtype=pl.String)
    if column.dtype == pl.Duration:
        column = column.dt.to_string()
    if column.dtype.is_nested():
        return pl.Series([as_cell(value) for value in column.to_list()], dtype=pl.String)
    return column.cast(pl.String).fill_null("")
