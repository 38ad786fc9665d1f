"""Choosing seed words, as in sections IV C and V C of the 2013 paper."""

import numpy as np
from numpy.typing import NDArray

from moodex.affect.training import Rows
from moodex.index.similarity import Numbers

_INNER_FOLDS = 10


def balanced(ratings: Numbers, merit: Numbers, count: int) -> Rows:
    """Take the best positive or the best negative word left, whichever keeps the sum nearer 0."""
    order = np.argsort(-merit, kind="stable")[::-1]
    sides = [order[ratings[order] > 0].tolist(), order[ratings[order] < 0].tolist()]
    chosen: list[int] = []
    total = 0.0
    while len(chosen) < count and any(sides):
        side = min(filter(None, sides), key=lambda side: abs(total + ratings[side[-1]]))
        chosen.append(side.pop())
        total += ratings[chosen[-1]]
    return np.array(chosen, np.intp)


def wrapped(features: Numbers, targets: Numbers, own: NDArray[np.bool_], count: int) -> Rows:
    """The wrapper's seeds. `own` marks where a candidate is compared with itself.

    There it counts as no more similar than its nearest other word. Otherwise the search would pick
    candidates for predicting their own rating, which helps no unseen word.
    """
    features = np.where(own, features.max(axis=0, where=~own, initial=features.min()), features)
    order = np.random.default_rng(0).permutation(len(targets))
    return forward_selection(features[order], targets[order], count)


def forward_selection(features: Numbers, targets: Numbers, count: int) -> Rows:
    """Add, one by one, the column that most lowers the cross-validated squared error.

    Row i is in fold i mod 10. Refitting for every candidate would take days, so each fold keeps
    the columns orthogonal, on its training rows, to those chosen, and one product scores all.
    """
    held = (np.arange(len(targets)) % _INNER_FOLDS == np.arange(_INNER_FOLDS)[:, None]) * 1.0
    taught, folds = 1 - held, _INNER_FOLDS
    features = features - features.mean(axis=0)
    # Folds by candidates: what is left of each column's squared length, in training and held out.
    inside, outside = taught @ features**2, held @ features**2
    negligible = 1e-9 * inside
    errors = np.tile(targets, (folds, 1))
    axes = np.zeros((folds, count + 1, len(targets)))
    loadings = np.zeros((folds, count + 1, features.shape[1]))
    chosen: list[int] = []
    axis = np.ones_like(errors)  # The offset comes first.
    for step in range(count):

        def held_out_products(vectors: Numbers, used: int = step + 1) -> Numbers:
            """Of each fold's vector with what is left of each column."""
            overlaps = axes[:, :used] @ (vectors * held)[:, :, None]
            return np.asarray(
                (vectors * held) @ features - (overlaps.mT @ loadings[:, :used])[:, 0]
            )

        length = np.sqrt((axis**2 * taught).sum(axis=1, keepdims=True))
        axis = axis / np.where(length, length, np.inf)
        shared = held_out_products(axis)
        axes[:, step], loadings[:, step] = axis, (axis * taught) @ features
        loading = loadings[:, step]
        inside -= loading**2
        outside += loading * (loading * (axis**2 * held).sum(axis=1, keepdims=True) - 2 * shared)
        errors -= axis * (axis * errors * taught).sum(axis=1, keepdims=True)

        usable = inside > negligible
        slopes = (errors * taught) @ features / np.where(usable, inside, np.inf)
        changes = (slopes * (slopes * outside - 2 * held_out_products(errors))).sum(axis=0)
        changes[chosen] = np.inf
        best = int(changes.argmin())
        chosen.append(best)
        explained = (loadings[:, None, : step + 1, best] @ axes[:, : step + 1])[:, 0]
        axis = (features[:, best] - explained) * usable[:, best, None]
    return np.array(chosen, np.intp)
