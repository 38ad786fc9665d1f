"""Texts as a classifier sees them."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from moodex.affect.labels.features import feature_names, utterance_features
from moodex.affect.ratings import CorpusRatings
from moodex.affect.texts import tagging
from moodex.affect.texts.default_scorer import DefaultScorer
from moodex.affect.texts.marked import Marked, marked
from moodex.affect.texts.ngrams import NgramFinder, Rows
from moodex.affect.texts.rules import rules_for
from moodex.affect.training import Progress, silent
from moodex.index.products import Floats
from moodex.index.similarity import Numbers

DEFAULT, PAPER = CLASSIFIERS = ("default", "paper")

_TEXTS_AT_ONCE = 1000


@dataclass(frozen=True)
class Description:
    features: Floats
    fixed: int
    """The first so many features are always used. Among the others, some are selected."""
    counts: sparse.csr_array
    """Texts by `grams`: their tokens and marks, singly and in pairs."""
    grams: pl.Series
    familiarity: Numbers
    """Of each text to the lexicon (see `screening`). It is no feature."""

    def __getitem__(self, rows: Rows) -> Description:
        return replace(
            self,
            features=self.features[rows],
            counts=self.counts[rows],
            familiarity=self.familiarity[rows],
        )


class Describer:
    """The paper's classifier has its features by part of speech. The default has those of all
    terms, which measure as well and need no tagger; the scorer's ratings; and the words."""

    def __init__(self, lexicon: CorpusRatings, language: str | None, classifier: str) -> None:
        self._is_tagged = classifier == PAPER and language in tagging.LANGUAGES
        self._finder = NgramFinder(lexicon, language if self._is_tagged else None)
        self._scorer = None
        self._fixed = []
        if classifier == DEFAULT:
            self._scorer = DefaultScorer(lexicon, rules_for(language), language == "en")
            names = lexicon.dimensions
            self._fixed = [*names, "coverage", *(f"abs({name})" for name in names)]
        self.names = self._fixed + feature_names(lexicon.dimensions, self._is_tagged)

    def describe(self, texts: pl.Series, progress: Progress = silent) -> Description:
        if not self._scorer:  # Tagging is slow, so it goes in steps that can be reported.
            blocks = []
            for start in range(0, len(texts) or 1, _TEXTS_AT_ONCE):
                progress(start / (len(texts) or 1))
                blocks.append(self._describe_tagged(texts[start : start + _TEXTS_AT_ONCE]))
            features, familiarity = map(np.concatenate, zip(*blocks, strict=True))
            return replace(without_words(features, 0), familiarity=familiarity)
        rows, read = np.nan_to_num(self._scorer.rate(texts)), marked(texts)
        scores, familiarity = rows[:, :-1], rows[:, -1]
        statistics = utterance_features(self._finder, self._finder.find(read), self._is_tagged)
        features = np.hstack((scores, abs(scores[:, :-1]), statistics), dtype=np.float32)
        return Description(features, len(self._fixed), *_gram_counts(read), familiarity)

    def _describe_tagged(self, texts: pl.Series) -> tuple[Floats, Numbers]:
        """Return the paper's features and the familiarity of `texts`."""
        ngrams = self._finder.find(texts)
        features = utterance_features(self._finder, ngrams, self._is_tagged)
        return features, self._finder.compute_familiarity(ngrams)


def without_words(features: Floats, fixed: int) -> Description:
    none = pl.Series(dtype=pl.String)
    return Description(
        features, fixed, sparse.csr_array((len(features), 0)), none, np.ones(len(features))
    )


def _gram_counts(texts: Marked) -> tuple[sparse.csr_array, pl.Series]:
    words, owners = pl.Series(texts.words, dtype=pl.String), texts.owners()
    at = np.flatnonzero(owners[:-1] == owners[1:])
    keys = texts.ids[at].astype(np.int64) << 32 | texts.ids[at + 1]
    pairs, numbers = np.unique(keys, return_inverse=True)
    grams = pl.concat([words, words.gather(pairs >> 32) + " " + words.gather(pairs & 0xFFFFFFFF)])
    places = np.append(owners, owners[at]), np.append(texts.ids, len(words) + numbers)
    return sparse.csr_array((np.ones(len(places[0])), places), (len(texts), len(grams))), grams
