"""Finding the terms in a table of norms or any other table of words."""

import polars as pl

from moodex.index.header import find_column, is_number

TERM_COLUMNS = ("word_lower", "term", "word", "words", "entry")
MISSING = ["", ".", "-", "–", "na", "n/a", "#n/a", "nan", "null", "none"]

_SENSE = r"(\w)(?:\s+\([^()]+\)|#\d+)$"


def term_column(cells: pl.DataFrame) -> str | None:
    """The column with a usual name, or else the first that does not hold numbers."""
    named = find_column(cells.columns, *TERM_COLUMNS)
    return named or next((column.name for column in cells if not is_numeric(column)), None)


def without_senses(terms: pl.Series) -> pl.Series:
    """`toast` for `toast (bread)` and for `toast#2`."""
    return terms.str.replace(_SENSE, "${1}")


def is_numeric(column: pl.Series, if_empty: bool = False) -> bool:
    stripped = column.str.strip_chars()
    sample = stripped.filter(~stripped.str.to_lowercase().is_in(MISSING)).head(100)
    return sum(map(is_number, sample)) > len(sample) / 2 if len(sample) else if_empty
