"""The default classifier: logistic regression on features of affect and on tf-idf."""

import warnings
from typing import Any

import msgspec
import numpy as np
import polars as pl
from scipy import sparse, special

from moodex.affect.labels.description import Description
from moodex.affect.labels.features import select_features
from moodex.affect.labels.labelled_texts import draw_folds
from moodex.affect.labels.measures import macro_f1
from moodex.affect.texts.ngrams import Rows
from moodex.index.similarity import Numbers

_FIXED_SPREAD, _SELECTED_SPREAD = 0.15, 0.05
"""The features' standard deviations, beside a tf-idf vector of length 1."""
_MIN_TEXTS = 2
_INNER_FOLDS = 3
_PENALTIES = (10, 3, 1, 0.3, 0.1, 0.03)
_BALANCES = (0, 0.25, 0.5, 0.75, 1)
"""How much of the labels' frequencies to leave out of the decision."""


class Inputs(msgspec.Struct, frozen=True):
    """What the regression is given, as chosen on the training texts."""

    features: list[int]
    centres: Numbers
    scales: Numbers
    grams: list[str]
    idf: Numbers

    def matrix(self, texts: Description) -> sparse.csr_array:
        dense = sparse.csr_array((texts.features[:, self.features] - self.centres) * self.scales)
        if not (self.grams and dense.shape[0]):
            no_grams = sparse.csr_array((dense.shape[0], len(self.grams)))
            return sparse.csr_array(sparse.hstack([dense, no_grams]))
        counts = texts.counts.tocoo()
        numbers = pl.int_range(len(self.grams), eager=True)
        columns = texts.grams.replace_strict(self.grams, numbers, default=-1).to_numpy()[counts.col]
        known = columns >= 0
        rows = counts.row[known]
        weights = (1 + np.log(counts.data[known])) * self.idf[columns[known]]
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        bounds = rows.searchsorted(np.arange(dense.shape[0] + 1))
        words = sparse.csr_array(
            (weights, columns[known], bounds), (len(bounds) - 1, len(self.idf))
        )
        return sparse.hstack([dense, words], "csr")


class Linear(msgspec.Struct, frozen=True, tag="linear"):
    inputs: Inputs
    weights: Numbers
    """Inputs by labels. A last row holds the offsets."""

    def probabilities(self, texts: Description) -> Numbers:
        return special.softmax(_logits(self.inputs.matrix(texts), self.weights), axis=1)

    def used(self) -> list[int]:
        return self.inputs.features


def fit_linear(texts: Description, labels: Rows, size: int, groups: Rows | None) -> Linear:
    """The penalty and the balance are chosen by a cross-validation inside these texts."""
    folds = draw_folds(labels, groups, _INNER_FOLDS, 0)
    trials = []
    for fold in np.unique(folds) if np.ptp(folds) else ():
        taught, tested = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        matrix = _inputs(texts[taught], labels[taught]).matrix(texts)
        trials.append((_Regression(matrix[taught], labels[taught], size), matrix[tested], tested))
    least, penalty, held_out = np.inf, 1.0, np.zeros((len(labels), size))
    for tried in _PENALTIES if trials else ():
        logits = np.zeros(held_out.shape)
        for regression, matrix, tested in trials:
            logits[tested] = _logits(matrix, regression.weights(tried))
        loss = -special.log_softmax(logits, axis=1)[np.arange(len(labels)), labels].mean()
        if loss > least:
            break
        least, penalty, held_out = loss, tried, logits
    priors = np.log(np.maximum(np.bincount(labels, minlength=size), 1))

    def merit(balance: float) -> tuple[bool, float]:
        guesses = (held_out - balance * priors).argmax(axis=1)
        right = int((guesses == labels).sum())
        return right > int(np.bincount(labels).max()), right / len(labels) + macro_f1(
            labels, guesses
        )

    inputs = _inputs(texts, labels)
    weights = _Regression(inputs.matrix(texts), labels, size).weights(penalty)
    weights[-1] -= max(_BALANCES, key=merit) * priors * bool(trials)
    return Linear(inputs, weights.round(5))


def _inputs(texts: Description, labels: Rows) -> Inputs:
    selected = select_features(texts.features[:, texts.fixed :], labels)
    features = [*range(texts.fixed), *(texts.fixed + number for number in selected)]
    values = texts.features[:, features].astype(float)
    wanted = [_FIXED_SPREAD] * texts.fixed + [_SELECTED_SPREAD] * len(selected)
    spreads = values.std(axis=0)
    hits = np.bincount(texts.counts.indices, minlength=len(texts.grams))
    kept = np.flatnonzero(hits >= _MIN_TEXTS)
    return Inputs(
        features,
        values.mean(axis=0),
        wanted / np.where(spreads > 1e-6, spreads, np.inf),
        texts.grams.gather(kept).to_list(),
        (1 + np.log((1 + len(labels)) / (1 + hits[kept]))).round(5),
    )


class _Regression:
    """Each fit starts from the one before."""

    _ABSENT = -20
    """The offset of a label that these texts lack."""

    def __init__(self, matrix: sparse.csr_array, labels: Rows, size: int) -> None:
        from sklearn.linear_model import LogisticRegression

        self._matrix, self._labels, self._size = matrix, labels, size
        self._model: Any = LogisticRegression(max_iter=300, warm_start=True)

    def weights(self, penalty: float) -> Numbers:
        from sklearn.exceptions import ConvergenceWarning

        present, counts = np.unique(self._labels, return_counts=True)
        weights = np.zeros((self._matrix.shape[1] + 1, self._size))
        weights[-1], weights[-1, present] = self._ABSENT, np.log(counts)
        if len(present) > 1 and self._matrix.shape[1]:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                self._model.set_params(alpha=penalty).fit(self._matrix, self._labels)
            found = np.vstack([self._model.coef_.T, self._model.intercept_])
            weights[:, present] = found * [0, 1] if len(present) == 2 else found
        return weights


def _logits(matrix: sparse.csr_array, weights: Numbers) -> Numbers:
    return np.asarray(matrix @ weights[:-1] + weights[-1])
