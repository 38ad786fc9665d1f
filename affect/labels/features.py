"""The utterance features of Malandrakis et al. (2014, section 4), and a choice among them."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from moodex.affect.texts.ngrams import NgramFinder, Ngrams, Rows
from moodex.affect.texts.tagging import CLASSES
from moodex.index.products import Floats
from moodex.index.similarity import Numbers

STATISTICS = ("count", "min", "max", "range", "extremum", "sum", "mean", "sd")
ALL = "all"

_MOST_SELECTED = 40
_PATIENCE = 5


def word_groups(is_tagged: bool) -> list[tuple[str, ...]]:
    """All terms; then each part of speech, and each combination of them."""
    sizes = range(1, len(CLASSES) + 1) if is_tagged else ()
    return [(ALL,), *(group for size in sizes for group in itertools.combinations(CLASSES, size))]


def feature_names(dimensions: Sequence[str], is_tagged: bool) -> list[str]:
    """Such as `max arousal of words: verb+adjective`, in the order of `utterance_features`."""
    parts = itertools.product(word_groups(is_tagged), ("words", "bigrams"), dimensions, STATISTICS)
    return [f"{stat} {d} of {kind}: {'+'.join(group)}" for group, kind, d, stat in parts]


def utterance_features(finder: NgramFinder, ngrams: Ngrams, is_tagged: bool) -> Floats:
    """Texts by features. A bigram is in a group if either word is. With no term, all are 0."""
    blocks = []
    for group in word_groups(is_tagged):
        wanted = [number for number, name in enumerate(CLASSES, 1) if name in group]
        words = np.isin(ngrams.classes, wanted) | (ALL in group)
        for rows, chosen in (ngrams.words, words), (ngrams.bigrams, words | np.roll(words, -1)):
            for ratings in finder.values[rows].T:
                used = chosen & ~np.isnan(ratings)
                blocks.append(_statistics(ratings[used], ngrams.owners[used], ngrams.texts))
    return np.hstack(blocks)


def _statistics(ratings: Numbers, owners: Rows, texts: int) -> Floats:
    table = np.zeros((texts, len(STATISTICS)), np.float32)
    if len(starts := np.flatnonzero(np.diff(owners, prepend=-1))):
        count = np.diff(starts, append=len(owners))
        low, high, total = (f.reduceat(ratings, starts) for f in (np.minimum, np.maximum, np.add))
        extremum, mean = np.where(-low > high, low, high), total / count
        spread = np.sqrt(np.add.reduceat((ratings - mean.repeat(count)) ** 2, starts) / count)
        columns = count, low, high, high - low, extremum, total, mean, spread
        table[owners[starts]] = np.column_stack(columns)
    return table


def select_features(features: Floats, labels: NDArray[np.intp]) -> list[int]:
    """Hall's correlation-based selection: features that tell the label, and not the same thing."""
    spread = features.std(axis=0)
    varied = spread > 1e-6
    standard = (features - features.mean(axis=0)) * varied / np.maximum(spread, 1e-6)
    # The correlation ratio, which is Pearson's r for two labels.
    between = sum((labels == k).mean() * standard[labels == k].mean(0) ** 2 for k in set(labels))
    relevance = np.where(varied, np.sqrt(between), -np.inf)

    def additions() -> Iterator[tuple[int, float]]:
        gain = loss = 0.0
        overlap, left = np.zeros(len(relevance)), relevance.copy()
        for size in range(1, min(_MOST_SELECTED, int(varied.sum())) + 1):
            merits = (gain + left) / np.sqrt(size + 2 * (loss + overlap))
            yield (best := int(merits.argmax())), merits[best]
            gain, loss, left[best] = gain + left[best], loss + overlap[best], -np.inf
            overlap += abs(standard[:, best] @ standard) / len(standard)

    chosen, merits = [], []
    for feature, merit in additions():
        chosen.append(feature)
        merits.append(merit)
        if len(merits) > int(np.argmax(merits)) + _PATIENCE:
            break
    return chosen[: int(np.argmax(merits)) + 1] if merits else []
