"""Lists of words and phrases: one a line, or a table's column."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from moodex.errors import MoodexError
from moodex.index import tables
from moodex.index.header import find_column
from moodex.index.reading import StrPath, content_suffix, text_lines
from moodex.index.terms import MISSING, TERM_COLUMNS, is_numeric, term_column, without_senses

_RATED = re.compile(r"[,;][ \"]*[-−]?\d")
_SAMPLE = 10_000


def read_terms(path: StrPath, encoding: str = "utf-8") -> list[str]:
    """The lines of a file, or the column of terms of a table such as norms. Blanks are left out."""
    path = Path(path)
    if content_suffix(path) in tables.TABLE_SUFFIXES:
        terms = list(filter(None, table_terms(path, None, encoding)))
    else:
        terms = list(filter(None, map(str.strip, text_lines(path, encoding))))
        if is_tabular(terms[:_SAMPLE]):
            if not path.is_file():
                raise MoodexError(f"{path} is a pipe with several columns: give the terms alone")
            terms = list(filter(None, table_terms(path, None, encoding)))
    if not terms:
        raise MoodexError(f"{path} is empty: give one term a line")
    return terms


def is_tabular(lines: list[str]) -> bool:
    """Whether the lines of a file that is not named as a table are rows, as in norms named .txt."""
    rated = sum(bool(_RATED.search(line)) for line in lines)
    return rated > len(lines) / 2 or any("\t" in line for line in lines)


def table_terms(path: Path, column: str | None, encoding: str) -> Iterator[str]:
    def names(row: list[str]) -> list[str] | None:
        """With no usual name in it, the first row may well be a word, and so is read as one."""
        return None if column else [f"column_{i}" for i in range(1, len(row) + 1)]

    expected = [column] if column else [*TERM_COLUMNS, *tables.TEXT_COLUMNS]
    batches = tables.open_table(path, expected, encoding=encoding, headerless=names).batches
    cells = next(batches).cells
    named = find_column(cells.columns, *expected)
    name = named or (None if column else term_column(cells))
    if name is None:
        present = ", ".join(repr(name[:40]) for name in cells.columns[:12])
        problem = f"{column!r}: name one in --column" if column else "of words: head one with word"
        raise MoodexError(f"{path}: no column {problem} (it has {present})")
    if (
        not named
        and cells.columns[0] == "column_1"
        and any(is_numeric(c) and _is_heading(c[0]) for c in cells)
    ):
        cells = cells[1:]
    for part in chain([cells], (batch.cells for batch in batches)):
        yield from without_senses(part[name].str.strip_chars())


def _is_heading(cell: str) -> bool:
    return not any(map(str.isdigit, cell)) and cell.strip().lower() not in (*MISSING, "inf")
