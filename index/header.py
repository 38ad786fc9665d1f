"""Finding a table's header row and columns by name, and telling numbers."""

import itertools
import re
from collections.abc import Collection, Iterable

import polars as pl

from moodex.index.normalization import normalize_nfc

TITLE_ROWS = 20
"""The header is looked for in this many rows."""
CUT = "…"
_QUOTES = str.maketrans("‘’“”„", '\'\'"""')
_NUMBER = re.compile(r"\s*[-+−]*(\d++[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\s*")


def find_column(columns: Collection[str], *names: str) -> str | None:
    """The column with the first of these names that is there, whatever its case, its spacing and
    the shape of its quotation marks."""
    for name in names:
        if name in columns:
            return name
        wanted = _plain(name)
        for column in columns:
            if _plain(column) == wanted:
                return column
    return None


def column_starting(columns: Collection[str], start: str) -> str | None:
    """The only column whose name starts with these words, or as a message has cut it short."""
    rest = ".*" if start.endswith(CUT) else r"\b(?![.,]\d).*|(?<=\W).*"  # Q1 is not Q10 or Q1.2.
    pattern = re.compile(f"{re.escape(_plain(start.removesuffix(CUT)))}(?:{rest})")
    found = [column for column in columns if pattern.fullmatch(_plain(column))]
    return found[0] if len(found) == 1 and start.strip(f" {CUT}") else None


def _plain(name: str) -> str:
    name = " ".join(name.casefold().split())
    return name if name.isascii() else normalize_nfc(name).translate(_QUOTES)


def named_row(rows: Iterable[list[str]], expected: Collection[str]) -> int | None:
    """The index of the first row with an expected name that cannot be data, like the word `text`.

    What stands above a header is a title: narrower than it, or set off by an empty row.
    """
    widest = 0
    for i, cells in enumerate(itertools.islice(rows, TITLE_ROWS)):
        found, filled = find_column(cells, *expected), filled_cells(cells)
        rated = len(cells) > 1 and found == cells[0] and is_number(cells[1])
        is_data = rated or (i > 0 and any(map(is_number, cells)))
        if found is not None and filled > widest and not is_data:
            return i
        # pandas and R leave the first cell of a header empty.
        is_header = i == 0 and filled == len(cells) - 1 > 1 and not cells[0].strip()
        widest = max(widest, filled + is_header) if filled else 0
    return None


def filled_cells(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def distinct_names(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = cell.strip() or f"column_{position}"
        while name in names:
            name = f"{name}_{position}"
        names[name] = None
    return list(names)


def without_thousands(counts: pl.Series) -> pl.Series:
    """They are whole, so a mark before three digits is a spreadsheet's, for thousands."""
    return counts.str.replace_all(r"[.,'\s](\d{3})\b", "${1}")


def as_numbers(cells: pl.Series) -> pl.Series:
    """Null for what is no number. A comma is a decimal one."""
    return cells.str.replace_many([",", "−"], [".", "-"]).cast(pl.Float64, strict=False)
