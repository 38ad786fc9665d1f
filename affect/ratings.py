"""Terms with ratings, and the term that a text stands for."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import regex
from numpy.typing import NDArray

from moodex.affect.layouts import Scale
from moodex.errors import MoodexError
from moodex.index import tokens
from moodex.index.tokens import Term

# What may fall away when a term is tokenised, and leave it the same term: `well-being`, `Mr.`,
# a footnote's asterisk.
_HARMLESS = regex.compile(
    r"\s|(?<=\w ?)[-‐–_.,/&!?']+(?=[\s\w])|(?<=\w\w|\.\w)(?:[.!?']+|\*)$|^['#](?=\w\w)"
)
_WHOLE_VOCABULARY, _LARGE_CORPUS = 10_000, 100_000_000
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Ratings:
    origin: str
    """What to call these ratings in a message."""
    labels: list[str]
    """The terms as they are written."""
    terms: list[Term]
    dimensions: list[str]
    values: NDArray[np.float64]
    """Terms by dimensions, in [-1, 1]; NaN where there is no rating."""
    language: str | None
    scales: dict[str, Scale] = field(default_factory=dict, kw_only=True)
    """The scales on which the dimensions were rated."""

    def only(self, rows: Sequence[int]) -> Ratings:
        labels, terms = [self.labels[i] for i in rows], [self.terms[i] for i in rows]
        return Ratings(
            self.origin,
            labels,
            terms,
            self.dimensions,
            self.values[rows],
            self.language,
            scales=self.scales,
        )

    def as_norms(self) -> Ratings:
        """The first rated row of each term."""
        rated = np.flatnonzero(~np.isnan(self.values).all(axis=1)).tolist()
        return self.only(sorted({self.terms[row]: row for row in reversed(rated)}.values()))


@dataclass(frozen=True)
class CorpusRatings(Ratings):
    """Ratings with what a lexicon states of each term, and scoring uses."""

    hits: NDArray[np.int64]
    """The sentences of the corpus that hold each term. 0 if that is not known."""
    human: NDArray[np.bool_]
    """Which of `values` are human ratings."""
    tones: NDArray[np.float64]
    """See `affect.tone`. NaN where there is none."""
    corpus_tokens: int
    """0 if it is not known."""

    def corpus_size(self) -> int:
        """Lexica before version 3 do not state it, but a whole vocabulary's hits come close."""
        is_whole = len(self.terms) >= _WHOLE_VOCABULARY and self.hits.any()
        return self.corpus_tokens or (int(self.hits.sum()) if is_whole else _LARGE_CORPUS)


def with_details(ratings: Ratings) -> CorpusRatings:
    """Ratings from any other table count as human ones, of terms whose frequency is unknown."""
    if isinstance(ratings, CorpusRatings):
        return ratings
    if not isinstance(ratings, Ratings):
        raise MoodexError(
            f"a lexicon cannot be a {type(ratings).__name__}: read it with read_lexicon"
        )
    size = len(ratings.terms)
    return CorpusRatings(
        **vars(ratings),
        hits=np.zeros(size, np.int64),
        human=~np.isnan(ratings.values),
        tones=np.full(size, np.nan),
        corpus_tokens=0,
    )


def rated_terms(texts: Iterable[str]) -> list[Term]:
    """The terms under which texts are rated: their tokens, without skin tones."""
    return tokens.terms_of(map(tokens.without_skin_tones, texts))


def asked_terms(texts: Sequence[str]) -> list[Term]:
    """As `rated_terms`, but with no term for a text like `c++`, which would become another word."""
    terms = rated_terms(texts)
    lost = [
        i
        for i, (text, term) in enumerate(zip(texts, terms, strict=True))
        if term and term != (text,) and not survives_tokenising(text.strip().strip('"“”'), term)
    ]
    for i in lost:
        terms[i] = ()
    if lost:
        _log.warning(
            f"{len(lost):,} term(s) are not words and get no rating, such as {texts[lost[0]]!r}"
        )
    return terms


def survives_tokenising(text: str, term: Term) -> bool:
    """False for `8)` and `c++`, whose ratings would go to the words `8` and `c`."""
    text = tokens.normalize(tokens.without_skin_tones(text))
    return bool(term) and _HARMLESS.sub("", text) == _HARMLESS.sub("", " ".join(term))
