"""A domain's texts, and how their words stand out from a corpus's."""

import functools

import numpy as np
import polars as pl

from moodex import limits
from moodex.affect.texts.sources import Columns, Texts, as_series, open_texts
from moodex.errors import MoodexError
from moodex.index import Index
from moodex.index.reading import StrPath

_ORDINARY_RATIO, _LEAST_ORDINARY = 10, 0.12
"""Words that are at most ten times as frequent as in the corpus make up a fifth or more even of
headlines, and under a tenth of another language."""


class Domain:
    def __init__(self, index: Index, texts: Texts, name: str = "the domain") -> None:
        self.index, self.name = index, name
        given = as_series(texts).drop_nulls()
        _require_few_enough(_characters(given), name)
        self.corpus = index.of_texts(given)
        words = self.corpus.info().tokens
        lengths = np.concatenate([*self.corpus.each_column(lambda c: np.diff(c.bounds))])
        sentences = self.corpus.only(lengths > 0).sentences().n_unique()
        if sentences < limits.MIN_DOMAIN_SENTENCES or words < limits.MIN_DOMAIN_WORDS:
            raise MoodexError(
                f"{name} is too small, with {words:,} word(s) in {sentences:,} different "
                f"sentence(s): give at least {limits.MIN_DOMAIN_WORDS} in "
                f"{limits.MIN_DOMAIN_SENTENCES}, and better thousands"
            )
        self._general = index.vocabulary().select("token", outside="occurrences")
        if self._general.is_empty():
            raise MoodexError(f"the sub-corpus of {index.path} has no words: loosen --where")
        is_ordinary = pl.col("outside") > 0, pl.col("ratio") <= _ORDINARY_RATIO
        ordinary = int(self.words(self.corpus).filter(*is_ordinary)["occurrences"].sum())
        if ordinary < _LEAST_ORDINARY * words:
            raise MoodexError(
                f"only {ordinary / words:.0%} of the words of {name} are usual in {index.path}: "
                f"give running text in its language, {index.language!r}, and check --column"
            )

    def words(self, part: Index) -> pl.DataFrame:
        """The vocabulary of a part of the texts, with each word's `ratio` P_in / P_out.

        A word that the corpus lacks counts as if it were there once.
        """
        table = part.vocabulary().join(self._general, "token", "left", maintain_order="left")
        outside = pl.col("outside").fill_null(0)
        usual = outside.clip(1) / max(self._general["outside"].sum(), 1)
        inside = pl.col("occurrences") / pl.col("occurrences").sum()
        return table.with_columns(outside, ratio=inside / usual)

    @functools.cached_property
    def keywords(self) -> pl.DataFrame:
        """By equation 2, D(w) P_in(w) / P_out(w). A word that the corpus lacks selects nothing."""
        known = self.words(self.corpus).filter(pl.col("outside") > 0)
        scored = known.select("token", "hits", score=pl.col("hits") * pl.col("ratio"))
        return scored.sort("score", "token", descending=[True, False])


def read_domain(path: StrPath, column: Columns = None, encoding: str = "utf-8") -> pl.Series:
    table, names = open_texts(path, column, encoding)
    parts, characters = [], 0
    for batch in table.batches:
        parts.append(pl.concat(batch.cells[name] for name in names))
        _require_few_enough(characters := characters + _characters(parts[-1]), str(path))
    return pl.concat(parts)


def _characters(texts: pl.Series) -> int:
    return int(texts.str.len_chars().cast(pl.Int64).sum()) + len(texts)


def _require_few_enough(characters: int, name: str) -> None:
    if characters > limits.DOMAIN_CHARS:
        raise MoodexError(f"{name} has over {limits.DOMAIN_CHARS:,} characters: give a sample")
