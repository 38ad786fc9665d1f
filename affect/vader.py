"""A lexicon's valence in the file format of VADER (Hutto and Gilbert 2014)."""

import logging

import polars as pl

from moodex.affect.layouts import DEVIATION

VADER_SCALE = (-4.0, 4.0)

_log = logging.getLogger(__name__)


def vader_lines(table: pl.DataFrame) -> tuple[pl.DataFrame, str]:
    """The rows that VADER can use, and their text. `table` must be on VADER's scale.

    VADER looks up single lower-case words. It lets a word negate or intensify only if the lexicon
    lacks it, so its own lists of such words are left out. NLTK's reader fails on a line feed after
    the last row.
    """
    from vaderSentiment.vaderSentiment import BOOSTER_DICT, NEGATE

    word = pl.col("term").str.strip_chars().str.to_lowercase()
    rated = (
        table.drop_nulls("valence")
        .with_columns(term=word)
        .unique("term", keep="first", maintain_order=True)
    )
    is_rule = word.is_in([*NEGATE, *BOOSTER_DICT, "but", "least"]) | word.str.contains("n't")
    kept = rated.filter(~is_rule, word.str.contains(r"^\S+$"))
    if len(kept) < len(rated):
        _log.warning(
            f"left out {len(rated) - len(kept):,} term(s) that VADER cannot look up or has rules "
            "for: phrases, negations and intensifiers"
        )
    rows = kept.select(
        "term", "valence", pl.col("valence" + DEVIATION).cast(pl.String).fill_null("")
    )
    return kept, "\n".join(f"{term}\t{mean}\t{sd}\t[]" for term, mean, sd in rows.iter_rows())
