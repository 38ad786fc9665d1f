"""The sentence models of Malandrakis et al. (2013), equations 10 to 23."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from moodex.affect.model_files import read_marked, save_marked
from moodex.affect.ratings import CorpusRatings
from moodex.affect.texts import tagging
from moodex.affect.texts.ngrams import NgramFinder, Ngrams
from moodex.affect.texts.shares import Share
from moodex.errors import MoodexError
from moodex.index.reading import StrPath
from moodex.index.similarity import Numbers

FUSION_MARK, FUSION_VERSION = "moodex_fusion", 1

SCHEMES = ("linear", "weighted", "max")
UNIGRAM, BIGRAM, INTERPOLATION, BACKOFF, WEIGHTED_INTERPOLATION = NGRAM_MODELS = (
    "unigram",
    "bigram",
    "interpolation",
    "backoff",
    "weighted-interpolation",
)
SELECTIVE = BACKOFF, WEIGHTED_INTERPOLATION

_TINY = 1e-12
# Of a bigram's probability, that of its words if they were independent, and the gap between its
# rating and their mean. Equations 18 to 21.
CRITERIA: dict[str, Callable[[Numbers, Numbers, Numbers], Numbers]] = {
    "p": lambda p, chance, gap: p,
    "m": lambda p, chance, gap: p / chance,
    "nc": lambda p, chance, gap: gap,
    "ts": lambda p, chance, gap: p * np.log(p / chance),
    "pnc": lambda p, chance, gap: p * np.log(np.maximum(gap, _TINY)),
}
ALL, NONE = -1e300, 1e300
"""Thresholds that every bigram passes, and none. JSON has no infinity."""
_TEXTS_AT_ONCE = 2000


class Weights(msgspec.Struct, frozen=True):
    """b0, b1, b2 and t of the paper."""

    offset: float = 0.0
    unigrams: float = 1.0
    bigrams: float = 0.0
    threshold: float = NONE


@dataclass(frozen=True)
class Fusion:
    """How the ratings of a text's words and bigrams are joined."""

    scheme: str = "linear"
    ngrams: str = UNIGRAM
    criterion: str | None = None
    all_words: bool = False
    """Whether words count that are not nouns, verbs, adjectives or adverbs."""
    weights: dict[str, Weights] = field(default_factory=dict)
    """For each dimension that was fitted. Any other is rated by its words, unscaled."""
    language: str | None = None
    fitted_on: str = ""

    def __post_init__(self) -> None:
        for option, value, choices in (
            ("--fusion", self.scheme, SCHEMES),
            ("--ngrams", self.ngrams, NGRAM_MODELS),
            ("--criterion", self.criterion or "p", CRITERIA),
        ):
            if value not in choices:
                raise MoodexError(f"{option} cannot be {value!r}: choose from {', '.join(choices)}")
        if bool(self.criterion) != (self.ngrams in SELECTIVE):
            raise MoodexError(
                f"--criterion goes with --ngrams {' or '.join(SELECTIVE)}: give both, or neither"
            )

    def save(self, path: StrPath) -> None:
        save_marked(Path(path), FUSION_MARK, FUSION_VERSION, self)


def read_fusion(path: StrPath) -> Fusion:
    return read_marked(Path(path), FUSION_MARK, FUSION_VERSION, Fusion, "from moodex fit")


class Terms:
    """The ratings of some texts' words and bigrams on one dimension, as a fusion sees them."""

    def __init__(self, finder: NgramFinder, ngrams: Ngrams, d: int, fusion: Fusion) -> None:
        self._finder, self._ngrams, self._fusion = finder, ngrams, fusion
        self.words, self.bigrams = finder.values[ngrams.words, d], finder.values[ngrams.bigrams, d]

    @functools.cached_property
    def criteria(self) -> Numbers:
        """NaN where there is no rated bigram. The lowest of all where it cannot be worked out."""
        shares, ngrams = self._finder.shares, self._ngrams
        chance = shares[ngrams.words] * np.roll(shares[ngrams.words], -1)
        gaps = abs(self.bigrams - (self.words + np.roll(self.words, -1)) / 2)
        with np.errstate(all="ignore"):
            found = CRITERIA[self._fusion.criterion or "p"](shares[ngrams.bigrams], chance, gaps)
        return np.where(
            np.isnan(self.bigrams), np.nan, np.where(np.isfinite(found), found, ALL / 2)
        )

    def parts(self, threshold: float) -> Numbers:
        """What each word and each bigram adds to its text, before b1 and b2. NaN if unused."""
        ngrams, model, scheme = self._ngrams, self._fusion.ngrams, self._fusion.scheme
        content = ~np.isnan(self.words) & (ngrams.classes > 0) & (model != BIGRAM)
        chosen = self.criteria > threshold
        # Each word is half of two overlapping bigrams, so a bigram takes the place of two halves.
        replaced = (chosen / 2 + np.roll(chosen, 1) / 2) * (model == BACKOFF)
        uses = np.stack([content * (1 - replaced), chosen])
        ratings = np.nan_to_num(np.stack([self.words, self.bigrams]))
        if scheme == "linear":
            counts = ngrams.total(content)
            counts = np.where(counts, counts, ngrams.total(chosen))
            parts = uses * ratings / np.maximum(counts, 1)[ngrams.owners]
        elif scheme == "weighted":
            strengths = uses * abs(ratings)
            totals = np.maximum(ngrams.total(strengths.sum(axis=0)), _TINY)
            parts = strengths * ratings / totals[ngrams.owners]
        else:
            owners = np.tile(ngrams.owners, 2)
            order = np.lexsort((-(abs(ratings) * (uses > 0)).ravel(), owners))
            winners = order[np.diff(owners[order], prepend=-1) > 0]
            parts = np.zeros(ratings.shape)
            parts.flat[winners] = ratings.flat[winners]
        return np.where(uses > 0, parts, np.nan)

    def design(self, threshold: float) -> Numbers:
        """For each text: 1, and the sums of its words' and bigrams' parts. NaN if it has none."""
        parts = self.parts(threshold)
        sums = [self._ngrams.total(row) for row in np.nan_to_num(parts)]
        used = self._ngrams.total(~np.isnan(parts).all(axis=0)) > 0
        return np.where(used, [np.ones(len(used)), *sums], np.nan).T


class FusionScorer:
    def __init__(self, lexicon: CorpusRatings, fusion: Fusion, language: str | None) -> None:
        for name in set(fusion.weights).difference(lexicon.dimensions):
            raise MoodexError(
                f"the fusion was fitted for {name}, which {lexicon.origin} is not read with: "
                "give the lexicon that it was fitted with"
            )
        if language and fusion.language not in (None, language):
            raise MoodexError(
                f"the fusion was fitted in {fusion.language!r}, and {lexicon.origin} is in "
                f"{language!r}: fit one for this lexicon"
            )
        language = language or fusion.language
        if not fusion.all_words and language not in tagging.LANGUAGES:
            raise MoodexError(
                f"content words can be told only in {', '.join(tagging.LANGUAGES)}: "
                f"{'add' if language else 'name the language in --lang, or add'} --all-words"
            )
        if fusion.ngrams != UNIGRAM and 2 not in map(len, lexicon.terms):
            raise MoodexError(
                f"{lexicon.origin} has no bigrams: make one with moodex lexicon --texts"
            )
        if fusion.criterion not in (None, "nc") and not lexicon.hits.any():
            raise MoodexError(
                f"{lexicon.origin} has no hits, which the criterion {fusion.criterion} needs: "
                "use --criterion nc, or a file from moodex lexicon"
            )
        self.finder = NgramFinder(lexicon, None if fusion.all_words else language)
        plain = Fusion(fusion.scheme, all_words=fusion.all_words)
        self._models = [
            (fusion, fusion.weights[name]) if name in fusion.weights else (plain, Weights())
            for name in lexicon.dimensions
        ]

    def warm(self) -> None:
        self.rate_one("")

    def rate_one(self, text: str) -> Numbers:
        return self._rate([text])

    def rate(self, texts: pl.Series) -> Numbers:
        starts = range(0, len(texts) or 1, _TEXTS_AT_ONCE)
        return np.vstack([self._rate(texts[start : start + _TEXTS_AT_ONCE]) for start in starts])

    def _rate(self, texts: Iterable[str | None]) -> Numbers:
        ngrams = self.finder.find(texts)
        scores = [
            Terms(self.finder, ngrams, d, fusion).design(b.threshold)
            @ (b.offset, b.unigrams, b.bigrams)
            for d, (fusion, b) in enumerate(self._models)
        ]
        coverage = ngrams.total(ngrams.words >= 0) / np.maximum(ngrams.total(ngrams.owners >= 0), 1)
        familiarity = self.finder.compute_familiarity(ngrams)
        return np.round(np.column_stack([*scores, coverage, familiarity]).clip(-1, 1), 4) + 0.0

    def shares(self, text: str) -> list[Share]:
        ngrams, values = self.finder.find([text]), self.finder.values
        parts = np.stack(
            [
                Terms(self.finder, ngrams, d, fusion).parts(b.threshold).T * (b.unigrams, b.bigrams)
                for d, (fusion, b) in enumerate(self._models)
            ],
            axis=-1,
        )
        shares = []
        for i, (word, bigram) in enumerate(parts):
            is_content = ngrams.classes[i] or ngrams.words[i] < 0
            note = "unknown" * int(ngrams.words[i] < 0) if is_content else "function word"
            shares.append(Share(ngrams.tokens[i], word, values[ngrams.words[i]], note))
            if not np.isnan(bigram).all():
                pair = " ".join(ngrams.tokens[i : i + 2])
                shares.append(Share(pair, bigram, values[ngrams.bigrams[i]], "bigram"))
        rest = self.rate_one(text)[0, :-2] - np.nansum(parts, axis=(0, 1))
        if (abs(rest) > 1e-4).any():
            shares.append(Share("", rest, values[-1], "the fitted offset, and any cut at -1 or 1"))
        return shares
