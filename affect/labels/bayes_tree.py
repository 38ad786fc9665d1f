"""The 2014 paper's classifier: Kohavi's (1996) decision tree with Naive Bayes in its leaves."""

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy import special

from moodex.affect.labels.description import Description
from moodex.affect.labels.features import select_features
from moodex.affect.labels.labelled_texts import draw_folds
from moodex.affect.texts.ngrams import Rows
from moodex.index.products import Floats
from moodex.index.similarity import Numbers

_BINS = 8
_FOLDS = 5
_MIN_TEXTS, _MIN_GAIN = 30, 0.05
"""A node splits if it has so many texts, and loses this share of its errors by it."""
_MOST_DEPTH = 20


class Leaf(msgspec.Struct, frozen=True, tag="leaf"):
    priors: Numbers
    likelihoods: Numbers
    """Features by bins by labels. Both are logarithms."""

    def logits(self, bins: Rows) -> Numbers:
        return np.asarray(
            self.priors + self.likelihoods[np.arange(bins.shape[1]), bins].sum(axis=1)
        )


class Split(msgspec.Struct, frozen=True, tag="split"):
    feature: int
    last_low_bin: int
    low: Leaf | Split
    high: Leaf | Split

    def logits(self, bins: Rows) -> Numbers:
        is_low = bins[:, self.feature] <= self.last_low_bin
        low, high = self.low.logits(bins[is_low]), self.high.logits(bins[~is_low])
        logits = np.empty((len(bins), low.shape[1]))
        logits[is_low], logits[~is_low] = low, high
        return logits


class BayesTree(msgspec.Struct, frozen=True, tag="bayes tree"):
    features: list[int]
    cuts: list[list[float]]
    root: Leaf | Split

    def probabilities(self, texts: Description) -> Numbers:
        bins = _binned(texts.features[:, self.features], self.cuts)
        return special.softmax(self.root.logits(bins), axis=1)

    def used(self) -> list[int]:
        return self.features


def fit_bayes_tree(texts: Description, labels: Rows, size: int, groups: Rows | None) -> BayesTree:
    selected = select_features(texts.features, labels)
    cuts = {feature: _cuts(texts.features[:, feature], labels) for feature in selected}
    features = [feature for feature in selected if cuts[feature]]
    kept = [cuts[feature] for feature in features]
    bins, folds = _binned(texts.features[:, features], kept), draw_folds(labels, groups, _FOLDS, 0)
    widths = np.array([len(points) + 1 for points in kept])

    def leaf(rows: Rows) -> Leaf:
        """With Laplace's correction."""
        totals = np.bincount(labels[rows], minlength=size)
        counts = _counts(bins[rows], labels[rows], size)
        likelihoods = np.log((counts + 1) / (totals + widths[:, None, None]))
        return Leaf(np.log(totals + 1.0), likelihoods)

    def errors(rows: Rows) -> int:
        parts = ((rows[folds[rows] != fold], rows[folds[rows] == fold]) for fold in range(_FOLDS))
        return sum(
            int((leaf(taught).logits(bins[tested]).argmax(axis=1) != labels[tested]).sum())
            for taught, tested in parts
        )

    def grow(rows: Rows, depth: int) -> Leaf | Split:
        if len(rows) >= _MIN_TEXTS and depth < _MOST_DEPTH:
            splits = []
            for feature, counts in enumerate(_counts(bins[rows], labels[rows], size)):
                low = bins[rows, feature] <= (last := _purest_cut(counts))
                if 0 < low.sum() < len(rows):
                    splits.append((errors(rows[low]) + errors(rows[~low]), feature, last))
            if splits and min(splits)[0] < (1 - _MIN_GAIN) * errors(rows):
                _, feature, last = min(splits)
                low = bins[rows, feature] <= last
                return Split(feature, last, grow(rows[low], depth + 1), grow(rows[~low], depth + 1))
        return leaf(rows)

    # A tree with no feature still needs arrays that keep their shape in a file.
    if not features:
        features, kept, bins, widths = [0], [[]], np.zeros((len(labels), 1), int), np.ones(1, int)
    return BayesTree(features, kept, grow(np.arange(len(labels)), 0))


def _cuts(values: Floats, labels: Rows) -> list[float]:
    """Those that lower the labels' entropy by more than it costs to state them, in bits."""
    from sklearn.tree import DecisionTreeClassifier

    cost = (np.log2(len(labels)) + np.log2(3.0 ** len(set(labels)) - 2)) / len(labels)
    stumps = DecisionTreeClassifier(
        criterion="entropy", max_leaf_nodes=_BINS, min_impurity_decrease=cost, random_state=0
    )
    tree = stumps.fit(values[:, None], labels).tree_
    return sorted(tree.threshold[tree.children_left >= 0].tolist())


def _binned(features: Floats, cuts: list[list[float]]) -> Rows:
    bins = [
        np.searchsorted(points, values) for points, values in zip(cuts, features.T, strict=True)
    ]
    return np.array(bins, np.intp).reshape(len(cuts), len(features)).T


def _counts(bins: Rows, labels: Rows, size: int) -> NDArray[np.intp]:
    """Features by bins by labels."""
    width = bins.shape[1]
    cells = (np.arange(width) * _BINS + bins) * size + labels[:, None]
    return np.bincount(cells.ravel(), minlength=width * _BINS * size).reshape(width, _BINS, size)


def _purest_cut(counts: NDArray[np.intp]) -> int:
    """The last bin below the cut that leaves the least entropy."""
    low = counts.cumsum(axis=0)
    sides = np.stack([low, low[-1] - low])
    entropy = special.entr(sides).sum(axis=2) - special.entr(sides.sum(axis=2))
    return int(entropy.sum(axis=0).argmin())
