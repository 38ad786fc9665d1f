"""The one way in to all word models."""

import logging
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex import limits
from moodex.affect.embedded import default_norms
from moodex.affect.kernel_model import KernelFit, KernelLearner
from moodex.affect.layouts import VALENCE
from moodex.affect.method import Method
from moodex.affect.paper_model import SeedFit, SeedLearner, counting
from moodex.affect.ratings import Ratings
from moodex.affect.training import Estimates, Others, Progress, Pulls, Rows
from moodex.errors import MoodexError
from moodex.index import Index
from moodex.index.language_id import find_foreign_majority
from moodex.index.similarity import Numbers
from moodex.index.tokens import Term

type Fit = KernelFit | SeedFit

_MIN_KNOWN_FRACTION = 0.8
_COMMON_WORD_COUNT = 1000

_log = logging.getLogger(__name__)


class Learner[F](Protocol):
    """What a corpus says of the norms' terms and some others. It can be fitted many times."""

    norms: Ratings
    others: Sequence[Term]
    numbers: dict[Term, int]
    """The norms' terms, then the other ones."""
    hits: NDArray[np.int64]
    known: NDArray[np.bool_]

    def fit(self, rows: Rows, method: Method) -> F: ...
    def estimate(self, fit: F, rows: Rows, leave_one_out: bool = False) -> Estimates:
        """With `leave_one_out`, the default model ignores each term's own human rating."""

    def pulls(self, fit: F, rows: Rows) -> Iterator[tuple[int, int, Pulls]]: ...
    def relatives(self, fit: F, row: int) -> list[str]: ...
    def tones(self, rows: Rows) -> Numbers: ...

    def including(self, terms: Sequence[Term]) -> Learner[F]:
        """A learner that rates these distinct terms by this one's fits, and is quick to make."""

    def mixed(self, fit: F, rows: Rows, corpus: Index, shares: Numbers) -> Numbers:
        """Estimates by the fit's weights and the similarities w d_in + (1 - w) d_out, where d_in
        is that of `corpus`. `shares` holds w: mixtures by `rows`. The result adds dimensions,
        and is not clipped."""

    def refitted(self, fit: F, d: int, taught: Rows, targets: Numbers, rows: Rows) -> Numbers:
        """Estimates of `rows`, once the weights of dimension `d` are fitted to other targets."""


def open_learner(
    index: Index,
    norms: Ratings | None,
    others: Others,
    method: Method,
    progress: Progress,
) -> Learner[Any]:
    norms = _for_turney(index, norms) if method.model == "turney" else norms_for(index, norms)
    if method.model == "default":
        return KernelLearner(index, norms, others, method.encoder, progress)
    return SeedLearner(index, norms, others, method)


def norms_for(index: Index, norms: Ratings | None) -> Ratings:
    """The norms to learn from, each term once, or else the embedded ones."""
    norms = checked_norms(index, default_norms(index) if norms is None else norms)
    for dimension, values in zip(norms.dimensions, norms.values.T, strict=True):
        rated = values[~np.isnan(values)]
        if len(rated) < limits.MIN_RATED_TERMS:
            raise MoodexError(
                f"{norms.origin}: only {len(rated)} terms have a rating of {dimension}, and "
                f"{limits.MIN_RATED_TERMS} are needed: add ratings, or use --dimension"
            )
        if dimension == VALENCE and not rated.min() < 0 < rated.max():
            _log.warning(
                f"{norms.origin}: valence is all on one side of neutral, as estimates will be"
            )
    return norms


def checked_norms(index: Index, norms: Ratings) -> Ratings:
    if not isinstance(norms, Ratings):
        raise MoodexError(f"norms cannot be a {type(norms).__name__}: read them with read_norms")
    if norms.language not in (None, index.language):
        raise MoodexError(
            f"{norms.origin} is in {norms.language!r} and {index.path} in {index.language!r}: "
            "give norms in the index's language"
        )
    if norms.language is None:
        validate_norms_language(index, norms)
    return norms.as_norms()


def validate_norms_language(index: Index, norms: Ratings) -> None:
    """Refuse norms that state no language, if few of their words occur and they are in another."""
    vocabulary = index.words()
    words = pl.Series([token for term in norms.terms for token in term], dtype=pl.String)
    known_count = int(words.is_in(vocabulary.implode()).sum())
    if known_count >= _MIN_KNOWN_FRACTION * len(words):
        return
    language = find_foreign_majority(words, index.language)
    # The index may hold another language than it states, or one that the model confuses with it.
    if language and language != find_foreign_majority(vocabulary[:_COMMON_WORD_COUNT], None):
        raise MoodexError(
            f"{norms.origin} is in another language ({language!r}) than {index.path} "
            f"({index.language!r}), which has only {known_count:,} of its {len(words):,} words: "
            "give norms in the index's language"
        )


def learner_key(method: Method) -> Hashable:
    """Methods with the same key can share a learner."""
    return method.model, method.encoder, counting(method)


def rows_of(learner: Learner[Any], terms: Sequence[Term]) -> Rows:
    return np.array([learner.numbers[term] for term in terms], np.intp)


def _for_turney(index: Index, norms: Ratings | None) -> Ratings:
    """It learns nothing from norms, but a lexicon keeps their valence and a test uses it."""
    if index.language != "en":
        raise MoodexError(
            f"Turney and Littman's seed words are English, and {index.path} is in "
            f"{index.language!r}: use another --model"
        )
    if norms is None:
        return Ratings("no norms", [], [], [VALENCE], np.empty((0, 1)), None)
    norms = checked_norms(index, norms)
    if VALENCE not in norms.dimensions:
        raise MoodexError(
            f"{norms.origin} lacks valence, which is all that turney rates: use another --model"
        )
    values = norms.values[:, [norms.dimensions.index(VALENCE)]]
    return replace(norms, dimensions=[VALENCE], values=values)
