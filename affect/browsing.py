"""Looking things up in a lexicon, and setting two side by side."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from moodex.affect import layouts
from moodex.affect.calibration import INTERVAL_DEVIATIONS
from moodex.affect.lexicon import DECIMALS, Lexicon
from moodex.affect.ratings import asked_terms
from moodex.errors import MoodexError
from moodex.index.deadline import require_time
from moodex.index.tokens import normalize
from moodex.index.wildcards import fits

_CONSTANT = ("language", layouts.CORPUS_TOKENS, "tokenizer", layouts.LEXICON_MARK)


class Browser:
    """A lexicon as `open_lexicon` gives it, with one row a term. Threads may share it."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self._table = lexicon, lexicon.table().drop(_CONSTANT)
        self._keys = pl.Series([*map(" ".join, lexicon.terms)], dtype=pl.String)

    def terms(self, like: Sequence[str] = (), filters: Sequence[str] = ()) -> pl.DataFrame:
        """The rows that are `like` any term or pattern such as `happ*`, and pass every filter."""
        return self._table.filter(self._like(like), self.lexicon.passing(self._table, filters))

    def ratings(self, term: str) -> pl.DataFrame:
        """A row for each dimension that rates it. Nine in ten human ratings lie in low to high."""
        lexicon = self.lexicon
        rows = (self._keys == " ".join(asked_terms([term])[0])).arg_true().to_numpy()
        general = lexicon.values * np.nan if lexicon.general is None else lexicon.general
        human = np.where(lexicon.moved(rows), "adapted", "human")
        columns = {
            "dimension": pl.Series(lexicon.dimensions * len(rows), dtype=pl.String),
            "rating": (rating := lexicon.values[rows].ravel()),
            "sd": (sd := lexicon.deviations[rows].ravel()),
            "low": (rating - INTERVAL_DEVIATIONS * sd).clip(-1, 1),
            "high": (rating + INTERVAL_DEVIATIONS * sd).clip(-1, 1),
            "general": general[rows].ravel(),
            "source": np.where(lexicon.human[rows], human, "estimated").ravel(),
        }
        table = pl.DataFrame(columns, nan_to_null=True).drop_nulls("rating")
        return table.with_columns(pl.col(pl.Float64).round(DECIMALS))

    def compare(
        self,
        other: Browser | None = None,
        dimension: str | None = None,
        like: Sequence[str] = (),
        min_hits: int = 0,
    ) -> pl.DataFrame:
        """The terms that both rate, the largest `difference` (`second` less `first`) first.

        With no `other`, an adapted lexicon's general ratings are `first`, and its own `second`.
        """
        if other is None and self.lexicon.general is None:
            raise MoodexError("this lexicon is not adapted: name a second one to compare it with")
        second = other or self
        shared = [d for d in self.lexicon.dimensions if d in second.lexicon.dimensions]
        if (dimension := dimension or next(iter(shared), layouts.VALENCE)) not in shared:
            raise MoodexError(
                f"the lexica do not both rate {dimension[:40]!r}: "
                f"choose {' or '.join(shared) or 'other lexica'}"
            )
        own = dimension if other else dimension + layouts.GENERAL
        firsts = self._table.select("term", "hits", first=own, key=self._keys)
        seconds = second._table.select(second=dimension, key=second._keys, hits_too="hits")
        return (
            firsts.filter(self._like(like))
            .join(seconds, "key")
            .select(
                "term",
                "first",
                "second",
                difference=(pl.col("second") - pl.col("first")).round(DECIMALS),
                hits=pl.max_horizontal("hits", "hits_too"),
            )
            .filter(pl.col("difference").is_not_null(), pl.col("hits") >= min_hits)
            .sort(-pl.col("difference").abs(), "term")
        )

    def _like(self, like: Sequence[str]) -> pl.Series:
        terms = [" ".join(term) for term in asked_terms([t for t in like if not _is_pattern(t)])]
        found = self._keys.is_in(terms) | (not like)
        for pattern in filter(_is_pattern, like):
            require_time()
            found |= fits(self._keys, normalize(pattern.strip()))
        return found


def _is_pattern(text: str) -> bool:
    return "*" in text or "?" in text
