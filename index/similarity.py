"""Measures of association, for matrices, collocates, keywords and the lexicon models.

Each takes the count of two terms together, the count of each, and the size of the corpus, as arrays
that broadcast. Each is finite everywhere, and 0 for a term that never occurs.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

type Numbers = NDArray[np.float64]
type Measure = Callable[[Numbers, Numbers, Numbers, float], Numbers]


def jaccard(joint: Numbers, a: Numbers, b: Numbers, total: float) -> Numbers:
    """Equation 4 of the 2013 paper."""
    return _ratio(joint, a + b - joint)


def dice(joint: Numbers, a: Numbers, b: Numbers, total: float) -> Numbers:
    """Equation 5."""
    return _ratio(2 * joint, a + b)


def pmi(joint: Numbers, a: Numbers, b: Numbers, total: float) -> Numbers:
    """Equation 6, in bits.

    A pair that never meets is given half a hit, but no more than chance would give it: otherwise
    two rare strangers would look related.
    """
    expected = _ratio(a * b, total)
    return _log2(_ratio(np.where(joint > 0, joint, np.minimum(0.5, expected)), expected))


def google(joint: Numbers, a: Numbers, b: Numbers, total: float) -> Numbers:
    """Equations 7 and 8: exp(-2 NGD). Its limit for a pair that never meets is 0."""
    log_a, log_b = _log2(a), _log2(b)
    above = np.maximum(log_a, log_b) - _log2(joint)
    below = _log2(total) - np.minimum(log_a, log_b)
    finite = (joint > 0) & ((below > 0) | (above == 0))
    return np.where(finite, np.exp(-2 * _ratio(above, below)), 0)


def cosine(joint: Numbers, a: Numbers, b: Numbers, total: float) -> Numbers:
    """Equation 9 for binary vectors, from the features that both have and that each has."""
    return _ratio(joint, np.sqrt(a * b))


def log_dice(joint: Numbers, a: Numbers, b: Numbers, total: float) -> Numbers:
    """Rychlý (2008). It does not depend on the size of the corpus."""
    return np.where(joint > 0, 14 + _log2(dice(joint, a, b, total)), 0)


def log_likelihood(joint: Numbers, a: Numbers, b: Numbers, total: float) -> Numbers:
    """Dunning's (1993) G² of the 2 x 2 table, negative where the pair is rarer than by chance."""
    cells = (
        (joint, a, b),
        (a - joint, a, total - b),
        (b - joint, total - a, b),
        (total - a - b + joint, total - a, total - b),
    )
    bits = sum(seen * _log2(_ratio(seen * total, row * column)) for seen, row, column in cells)
    return np.asarray(np.sign(joint * total - a * b) * 2 * np.log(2) * np.maximum(bits, 0))


MEASURES: dict[str, Measure] = {f.__name__: f for f in (jaccard, dice, pmi, google, cosine)}
"""The paper's similarities."""


def _ratio(above: Numbers, below: Numbers | float) -> Numbers:
    """0 where there is nothing to divide by."""
    return above / np.where(below, below, np.inf)


def _log2(values: Numbers | float) -> Numbers:
    """0 at 0."""
    return np.log2(np.where(values, values, 1.0))
