"""The one table reader: CSV, TSV, xlsx, Parquet and JSONL, with every cell as text.

Nothing is inferred from a cell, so `null`, `nan` and `FALSE` stay words and `007` keeps its zeros.
A caller that passes rows through to a typed format can ask for the cells' own values as well.
"""

import itertools
import logging
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from moodex.errors import MoodexError
from moodex.index.delimited import DelimitedReader
from moodex.index.header import (
    CUT,
    TITLE_ROWS,
    column_starting,
    distinct_names,
    filled_cells,
    find_column,
    is_number,
    named_row,
)
from moodex.index.jsonl import open_jsonl
from moodex.index.parquet import open_parquet
from moodex.index.reading import OnRead, content_suffix
from moodex.index.row_batches import Batch as Batch
from moodex.index.row_batches import Row, add_values
from moodex.index.row_batches import batched as batched
from moodex.index.survey_headers import find_survey_header
from moodex.index.typed_values import TYPED_FORMATS, ColumnTypes
from moodex.index.workbook import format_value, read_sheet
from moodex.index.writing import unguard

JSONL_SUFFIXES = {".jsonl", ".ndjson", ".json"}
TABLE_SUFFIXES = JSONL_SUFFIXES | {".csv", ".tsv", ".xlsx", ".parquet"}
TEXT_COLUMNS = ("contents", "text")

_NAME = re.compile(r"[\w.-]*\w")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Table:
    """An open table. `batches` can be read once; it has at least one batch, and no null."""

    path: Path
    columns: list[str]
    batches: Iterator[Batch]
    has_names: bool = True
    """False if the header is only the first row, which may well be data."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """A second name for some columns, such as the wording of a survey's question."""

    def whole(self) -> Batch:
        batches = list(self.batches)
        return Batch(pl.concat(b.lines for b in batches), pl.concat(b.cells for b in batches))

    def find_column(self, name: str) -> str | None:
        """Return the column with this name, or the only one with this label."""
        if found := find_column(self.columns, name):
            return found
        labelled = [column for column, label in self.labels.items() if find_column([label], name)]
        if len(labelled) > 1:
            names = ", ".join(map(repr, labelled[:12]))
            raise MoodexError(f"{self.path}: {name!r} fits several columns: name one of {names}")
        return next(iter(labelled), None)

    def column(self, name: str, option: str) -> str:
        """The column that the user called `name` in `option`."""
        if found := find_column(self.columns, self._in_full(name)):
            return found
        raise MoodexError(
            f"{self.path}: no column {name!r}: give {option} one of {_listed(self.columns)}"
        )

    def text_column(self, name: str | None) -> str:
        """The column called `name`, or else the one that plainly holds the texts."""
        if name is None and len(self.columns) == 1:
            (only,) = self.columns
            if not self.has_names:
                doubt = f"{self.path}: its first row, {only[:40]!r},"
                remedy = "put the header text above it, or name it in --column"
                if not _NAME.fullmatch(only):
                    raise MoodexError(f"{doubt} may be a header or a text: {remedy}")
                _log.warning(f"{doubt} is read as the header; if it is a text, put text above it")
            return only
        return text_column(self.columns, name and self._in_full(name), str(self.path))

    def _in_full(self, name: str) -> str:
        """A survey's header is a whole question, so its start will do."""
        if found := self.find_column(name):
            return found
        if label := column_starting(self.labels.values(), name):
            found = self.find_column(label)
        if not (found := column_starting(self.columns, name) or found):
            return name
        _log.warning(f"{self.path}: {name!r} is taken to mean the column {found[:200]!r}")
        return found


def text_column(columns: Collection[str], name: str | None, place: str) -> str:
    wanted = (name,) if name else TEXT_COLUMNS
    found = find_column(columns, *wanted)
    if found is None:
        raise MoodexError(
            f"{place}: no column {' or '.join(map(repr, wanted))}: "
            f"name the one with the text in --column (it has {_listed(columns) or 'none'})"
        )
    return found


def _listed(columns: Collection[str]) -> str:
    names = (" ".join(column.split()) for column in itertools.islice(columns, 12))
    return ", ".join(repr(name[:40] + CUT * (len(name) > 40)) for name in names)


def open_table(
    path: Path,
    expected: Collection[str],
    *,
    encoding: str = "utf-8",
    headerless: Callable[[list[str]], list[str] | None] = lambda row: None,
    on_read: OnRead = None,
    only_with: Collection[str] | None = None,
    keep_empty: bool = False,
    output_format: str | None = None,
) -> Table:
    """Open a table whose header is the first row to hold one of the `expected` names.

    Where no row does, it is the first full row, unless `headerless` takes that row for data and
    returns names for its columns. With `only_with`, columns other than those and the expected
    ones may be left out. With `keep_empty`, a row of empty cells between others is kept. If
    `output_format` has types, each batch gets the `values` that suit it.
    """
    suffix = content_suffix(path)
    typed_format = output_format if output_format in TYPED_FORMATS else None
    if suffix == ".parquet":
        return Table(path, *open_parquet(path, on_read, expected, only_with, typed_format))
    if suffix in JSONL_SUFFIXES:
        return Table(path, *open_jsonl(path, encoding, on_read, typed_format))
    if suffix == ".xlsx":
        reader, sheet = None, read_sheet(path, expected)
        rows: Iterator[Row] = enumerate(([*map(format_value, row)] for row in sheet), 1)
    else:
        reader = DelimitedReader(path, encoding, expected, on_read)
        rows = reader.rows()
    head = list(itertools.islice(rows, TITLE_ROWS))
    table, header_end = _read_header(path, [cells for _, cells in head], expected, headerless)
    columns, body = table.columns, head[header_end:]

    def fitted(*rows: Iterable[Row]) -> Iterator[Batch]:
        return batched(_fitted(path, itertools.chain(*rows), len(columns), keep_empty), columns)

    def delimited(reader: DelimitedReader) -> Iterator[Batch]:
        yield from fitted(body, reader.rows(to_block_end=True))
        while (yield from reader.plain_batches(columns)):
            yield from fitted(reader.rows(to_block_end=True))

    if reader:
        batches = (Batch(batch.lines, unguard(batch.cells)) for batch in delimited(reader))
        return replace(table, batches=batches)
    if not typed_format:
        return replace(table, batches=fitted(body, rows))
    column_types = ColumnTypes() if typed_format == "parquet" else None
    if column_types:
        for i, name in enumerate(columns):
            column_types.observe(name, [row[i] for row in sheet[header_end:]])
    batches = (
        add_values(batch, [sheet[line - 1] for line in batch.lines], column_types)
        for batch in fitted(body, rows)
    )
    return replace(table, batches=batches)


def _read_header(
    path: Path,
    rows: list[list[str]],
    expected: Collection[str],
    headerless: Callable[[list[str]], list[str] | None],
) -> tuple[Table, int]:
    """Return the table without its batches, and the index in `rows` of its first row of data."""
    filled = [*map(filled_cells, rows)]
    if not any(filled):
        raise MoodexError(f"{path} is empty: check the path")
    named_start = named_row(rows, expected)
    full_start = next(i for i, count in enumerate(filled) if count > max(filled) / 2)
    start = full_start if named_start is None else named_start
    # The row found may be a survey's second, which can have more cells or the expected name.
    filled_indices = [i for i, count in enumerate(filled) if count]
    position = filled_indices.index(start)
    for candidate in range(max(position - 1, 0), position + 1):
        indices = filled_indices[candidate : candidate + 3]
        if survey := find_survey_header([rows[i] for i in indices]):
            columns = distinct_names(survey.names)
            labels = {c: label for c, label in zip(columns, survey.labels, strict=True) if label}
            _log.warning(f"{path}: read {survey.row_count} rows as the header of a survey export")
            return Table(path, columns, iter(()), labels=labels), indices[survey.row_count - 1] + 1
    names = headerless(rows[start]) if named_start is None else None
    table = Table(path, distinct_names(names or rows[start]), iter(()), named_start is not None)
    return table, start if names else start + 1


def open_text_table(
    path: Path,
    column: str | None,
    encoding: str,
    on_read: OnRead = None,
    only_with: Collection[str] | None = None,
    keep_empty: bool = False,
    output_format: str | None = None,
) -> Table:
    """Open a table of texts, which stand in `column` or under a usual name."""
    return open_table(
        path,
        [column] if column else TEXT_COLUMNS,
        encoding=encoding,
        headerless=_header_of_rated_texts,
        on_read=on_read,
        only_with=only_with,
        keep_empty=keep_empty,
        output_format=output_format,
    )


def _header_of_rated_texts(row: list[str]) -> list[str] | None:
    """VADER's test sets and others like them have no header."""
    is_rated = len(row) in (2, 3) and is_number(row[-2]) and " " in row[-1].strip()
    return ["id", "rating", "text"][-len(row) :] if is_rated else None


def _fitted(path: Path, rows: Iterable[Row], width: int, keep_empty: bool) -> Iterator[Row]:
    """Rows of the header's width. An empty row is dropped, unless it can be an empty answer.

    At the end of a table it cannot: spreadsheets leave such rows there.
    """
    blanks: list[Row] = []
    for line, cells in rows:
        is_answer = keep_empty and width == 1 and cells == [""]  # It was written as "".
        if not (is_answer or any(map(str.strip, cells))):
            if width == 1 or (keep_empty and len(cells) == width):
                blanks.append((line, [""] * width))
            continue
        if len(cells) != width:
            if any(map(str.strip, cells[width:])):
                raise MoodexError(
                    f"{path}, line {line}: {len(cells)} cells under a header of {width}: "
                    "put quotation marks round a cell that holds the separator"
                )
            cells = cells[:width] + [""] * (width - len(cells))
        if blanks:
            yield from blanks
            blanks = []
        yield line, cells
