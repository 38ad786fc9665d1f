"""What every word model needs: terms to rate, and norms that have enough in common with them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex import limits
from moodex.affect.ratings import Ratings
from moodex.errors import MoodexError
from moodex.index import Index
from moodex.index.similarity import Numbers
from moodex.index.tokens import PLACEHOLDERS, SKIN_TONE, Term

type Rows = NDArray[np.intp]
"""Numbers in a learner's terms, which start with those of its norms."""
type Progress = Callable[[float], None]

_MIN_OCCURRENCES = 3
_USUAL_WORDS = 120_000
_WELL_ATTESTED = 10
_MOST_WORDS = 250_000


@dataclass(frozen=True)
class Estimates:
    """Terms by dimensions. NaN where there is no evidence, or the model has no uncertainty."""

    values: Numbers
    deviations: Numbers


@dataclass(frozen=True)
class Pulls:
    """One estimate as `baseline` plus a part for each rated term."""

    baseline: float
    terms: list[Term]
    ratings: Numbers
    similarities: Numbers
    parts: Numbers


@dataclass(frozen=True)
class Useful:
    """Stands for a corpus's useful words and bigrams, followed by some `more` terms."""

    more: Sequence[Term] = ()


type Others = Sequence[Term] | Useful


def silent(share: float) -> None:
    """Reports no progress."""


def within(progress: Progress, start: float, end: float) -> Progress:
    return lambda share: progress(start + (end - start) * share)


def numbered(norms: Ratings, others: Iterable[Term]) -> dict[Term, int]:
    return {term: row for row, term in enumerate(dict.fromkeys([*norms.terms, *others]))}


def rated_alike(ratings: Numbers) -> Iterator[tuple[NDArray[np.bool_], Rows]]:
    """Each set of terms, with the dimensions for which just those are rated. They share work."""
    groups: dict[bytes, list[int]] = {}
    for dimension, column in enumerate(~np.isnan(ratings.T)):
        groups.setdefault(column.tobytes(), []).append(dimension)
    return ((np.frombuffer(rated, bool), np.array(group)) for rated, group in groups.items())


def useful_vocabulary(index: Index) -> pl.DataFrame:
    """`token` and `occurrences` of the words that a lexicon has by default, commonest first."""
    occurrences = pl.col("occurrences")
    words = (
        index.vocabulary()
        .group_by(pl.col("token").str.replace_all(SKIN_TONE, ""))
        .agg(occurrences.sum())
        .filter(occurrences >= _MIN_OCCURRENCES, ~pl.col("token").is_in([*PLACEHOLDERS, ""]))
        .sort("occurrences", "token", descending=[True, False])
    )
    if words.is_empty():
        raise MoodexError(
            f"{index.path}: no word occurs {_MIN_OCCURRENCES} times: "
            "index a larger corpus, or loosen --where"
        )
    well_attested = len(words.filter(occurrences >= _WELL_ATTESTED))
    return words[: min(max(well_attested, _USUAL_WORDS), _MOST_WORDS)]


def require_known_words(index: Index, norms: Ratings) -> None:
    """Refuses hopeless norms quickly, before the wait for corpus statistics."""
    if (known := index.vocabulary()["token"]).is_empty():
        raise MoodexError(f"the sub-corpus of {index.path} has no words: loosen --where")
    tokens = set(known.filter(known.is_in([token for term in norms.terms for token in term])))
    require_overlap(index, norms, np.array([tokens.issuperset(term) for term in norms.terms]))


def require_overlap(index: Index, norms: Ratings, in_corpus: NDArray[np.bool_]) -> None:
    for dimension, values in zip(norms.dimensions, norms.values.T, strict=True):
        shared = np.count_nonzero(~np.isnan(values[in_corpus[: len(values)]]))
        if shared < limits.MIN_RATED_TERMS:
            raise MoodexError(
                f"{norms.origin}: only {shared} terms with a {dimension} rating occur among other "
                f"words in {index.path}, and {limits.MIN_RATED_TERMS} are needed: "
                "check the language, or use a larger corpus or larger norms"
            )
