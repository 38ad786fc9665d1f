"""Norms with a row for each term and category, as the NRC emotion lexica are published."""

import polars as pl

from moodex.affect.layouts import AFFECT
from moodex.index.header import as_numbers
from moodex.index.tables import Batch
from moodex.index.terms import is_numeric

_EMOTIONS = {"anger", "anticipation", "disgust", "fear", "joy", "sadness", "surprise", "trust"}
_MAX_CATEGORY_COUNT = 100


def pivot_long_layout(table: Batch) -> tuple[Batch, bool] | None:
    """Return `table` with a column for each category, or None if its layout is not long.

    The flag says that the values are associations from 0 to 1, where a missing row means 0.
    """
    columns = [column for column in table.cells if (column != "").any()]
    if len(columns) != 3 or not is_numeric(values := columns[2]) or values.name.lower() in AFFECT:
        return None
    first, second = (column.str.strip_chars().str.to_lowercase() for column in columns[:2])
    is_swapped = first.is_in(_EMOTIONS).all()
    terms, categories = (second, first) if is_swapped else (first, second)
    if not _is_category_column(terms, categories):
        return None
    is_association = bool(as_numbers(values.str.strip_chars()).is_between(0, 1).all())
    is_association &= not categories.is_in(AFFECT).any()
    rows = pl.DataFrame(
        {" term": terms, "category": categories, "value": values, " line": table.lines}
    )
    # A term whose category repeats gets a further row, to be merged as any colliding rows are.
    rows = rows.with_columns(pl.int_range(pl.len()).over(" term", "category").alias(" repeat"))
    rows = rows.with_columns(pl.col(" line").first().over(" term", " repeat"))
    wide = rows.pivot("category", index=[" line", " term"], values="value")
    cells = wide.drop(" line").fill_null("0" if is_association else "")
    return Batch(wide[" line"], cells.rename({" term": "word"})), is_association


def _is_category_column(terms: pl.Series, categories: pl.Series) -> bool:
    """They name emotions or affective dimensions, or else every term has a row for each."""
    names, term_count = set(categories), terms.n_unique()
    if not 1 < len(names) <= _MAX_CATEGORY_COUNT or is_numeric(categories) or {"", "word"} & names:
        return False
    known_count = len(names & {*_EMOTIONS, *AFFECT})
    return known_count > len(names) / 2 or len(terms) == term_count * len(names)
