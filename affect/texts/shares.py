"""A text's rating, term by term."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from moodex.index.offsets import token_offsets
from moodex.index.similarity import Numbers

ROW, COLUMN, TERM, NOTE = "row", "column", "term", "note"
SHARE = "_share"


@dataclass(frozen=True)
class Share:
    term: str
    parts: Numbers
    """On each dimension. A text's parts add up to its rating."""
    ratings: Numbers
    """The lexicon's."""
    note: str


def located(text: str, shares: pl.DataFrame) -> pl.DataFrame:
    """The default scorer's shares of one text, which cover its tokens in order, with the
    characters at which each starts and ends."""
    sizes = shares[TERM].str.count_matches(" ", literal=True).to_numpy().astype(int) + 1
    offsets, ends = token_offsets(text, scored=True), sizes.cumsum()
    return shares.with_columns(start=offsets[ends - sizes, 0], end=offsets[ends - 1, 1])


def share_table(
    places: Sequence[tuple[int, str]], shares: Sequence[Share], dimensions: Sequence[str]
) -> pl.DataFrame:
    """`places` has each share's row number and column name."""
    numbers = np.array([(s.ratings, s.parts) for s in shares]).reshape(-1, 2, len(dimensions))
    named = {
        f"{name}{end}": numbers[:, side, d].round(4) + 0.0
        for d, name in enumerate(dimensions)
        for side, end in enumerate(("_rating", SHARE))
    }
    return pl.DataFrame(
        {
            ROW: pl.Series([row for row, _ in places], dtype=pl.Int64),
            COLUMN: pl.Series([column for _, column in places], dtype=pl.String),
            TERM: pl.Series([share.term for share in shares], dtype=pl.String),
            **named,
            NOTE: pl.Series([share.note or None for share in shares], dtype=pl.String),
        },
        nan_to_null=True,
    )
