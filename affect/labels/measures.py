"""How well labels were predicted."""

import numpy as np

from moodex.affect.texts.ngrams import Rows


def macro_f1(truth: Rows, guesses: Rows) -> float:
    """The mean over the labels that occur in either."""
    size = max(truth.max(), guesses.max()) + 1
    right = np.bincount(truth[truth == guesses], minlength=size)
    both = np.bincount(truth, minlength=size) + np.bincount(guesses, minlength=size)
    return float(np.mean(2 * right[both > 0] / both[both > 0]))
