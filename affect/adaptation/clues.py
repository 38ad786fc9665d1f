"""Measures of terms in a sub-corpus, and what they suggest of the terms' ratings.

What a few hundred sentences say of a term is noisy, drawn towards the mean, and coloured by the
domain's mood. All three are measured on its peers, since most terms mean what they always do.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from moodex.affect.training import Rows
from moodex.index.similarity import Numbers

SURPRISE = (0.8, 1.2)
"""Over this range, a new sense goes from unlikely to certain."""

_DRIFT = 0.1
"""The deviation of the small shifts that any term may undergo."""
_STEADY_HITS = 20
_TRIMMED_ROUNDS, _ROUNDS, _TRIM = 2, 7, 0.75
_RIDGE = 0.1
_JITTER = 0.02
"""The least noise of a measure, as a share of its variance."""
_UNIT = 10
"""Ratings are scaled up by this, so that the jitter is nothing to them."""


@dataclass(frozen=True)
class Clues:
    """Of some terms, on one dimension."""

    ratings: Numbers
    """The general ones. NaN for a term that has none."""
    human: NDArray[np.bool_]
    is_word: NDArray[np.bool_]
    general_hits: Numbers
    hits: Numbers
    own_shares: Numbers
    """Of the hits, those in the domain's own texts, which have a mood of their own."""
    outside: Numbers
    inside: Numbers
    """Terms by measures of their rating, elsewhere and in the sub-corpus. The word model's estimate
    is the first, and the others are of company."""

    def peers(self) -> NDArray[np.bool_]:
        """The terms that show what is normal."""
        return ~np.isnan(self.ratings) & (self.general_hits > 0) & (self.is_word | self.human)

    def led_by(self, outside: Numbers, inside: Numbers) -> Clues:
        """With another measure in first place."""
        outside, inside = (
            np.column_stack(pair) for pair in ((outside, self.outside), (inside, self.inside))
        )
        return replace(self, outside=outside, inside=inside)

    def of_company(self) -> Clues:
        return replace(self, outside=self.outside[:, 1:], inside=self.inside[:, 1:])

    def __getitem__(self, rows: Rows) -> Clues:
        return Clues(*(part[rows] for part in vars(self).values()))


@dataclass(frozen=True)
class Reading:
    surprise: Numbers
    """The shift that the measures suggest. 1 is about the most that luck gives any of the terms."""
    drifted: Numbers
    anew: Numbers
    """From the sub-corpus alone. Both are `_moments`."""


def reading(clues: Clues, nearness: Numbers, luck: float) -> Reading:
    """`nearness` weighs the peers. `luck` is the surprise of 1, in standard errors."""
    centre = np.average(np.nan_to_num(clues.ratings), weights=nearness)
    ratings = np.nan_to_num(clues.ratings - centre)
    seen = _standard(clues.inside, nearness)
    design = _design(clues, ratings, nearness)
    mood = clues.own_shares - np.average(clues.own_shares, weights=nearness)
    both = np.column_stack([mood, ratings])
    seen -= np.outer(mood, (_solver(both, nearness) @ seen)[0])
    # In a small corpus a rare term may have only common peers, whose measures are far steadier.
    typical = np.exp(np.average(np.log(clues.hits), weights=nearness))
    trust = np.sqrt(np.minimum(clues.hits / min(typical / 2, _STEADY_HITS), 1))[:, None]

    joint = _covariance(np.column_stack([ratings * _UNIT, seen]), nearness)
    spread, with_rating = joint[0, 0] / _UNIT**2, joint[0, 1:] / _UNIT
    factors, slopes = np.linalg.solve(joint[1:, 1:], with_rating), with_rating / spread
    anew = _moments(centre + (trust * seen) @ factors, spread - with_rating @ factors)

    weights = nearness
    for done in range(_ROUNDS):  # The terms with a new sense must not pass for noise.
        residuals = trust * _held_out_residuals(design, seen, weights)
        towards = np.linalg.solve(_covariance(residuals, weights), slopes)
        precision = slopes @ towards
        surprise = residuals @ towards / np.sqrt(precision + 1e-12) / luck
        weights = nearness * (1 + 1e-9 - ramp(abs(surprise), SURPRISE))
        if done < _TRIMMED_ROUNDS:
            most = np.quantile(abs(surprise), _TRIM, weights=nearness, method="inverted_cdf")
            weights = nearness * (abs(surprise) <= most)
    variance = 1 / (precision + _DRIFT**-2)
    evidence = surprise.clip(-SURPRISE[1], SURPRISE[1]) * luck * np.sqrt(precision)
    return Reading(surprise, _moments(centre + ratings + variance * evidence, variance), anew)


def _moments(means: Numbers, variance: float) -> Numbers:
    """The expected ratings and their expected squares, both of which mix in proportion."""
    return np.array([means, means**2 + variance])


def ramp(values: Numbers, ends: tuple[float, float]) -> Numbers:
    return np.interp(values, ends, (0, 1))


def _design(clues: Clues, ratings: Numbers, weights: Numbers) -> Numbers:
    """What foretells a term's measures. They are closer if most of its hits were selected."""
    rating = _standard(ratings[:, None], weights)
    outside = _standard(clues.outside, weights)
    expected = rating * np.average(rating * outside, axis=0, weights=weights)
    outside = np.where(clues.general_hits[:, None] > 0, outside, expected)
    plain = np.column_stack([np.ones(len(rating)), rating, outside])
    overlap = np.minimum(clues.hits, clues.general_hits) / np.maximum(
        clues.hits, clues.general_hits
    )
    return np.hstack([plain, plain * (overlap - np.average(overlap, weights=weights))[:, None]])


def _standard(columns: Numbers, weights: Numbers) -> Numbers:
    """What is missing becomes the mean."""
    known = ~np.isnan(columns) * weights[:, None] + 1e-12
    centred = np.nan_to_num(columns - np.average(np.nan_to_num(columns), 0, known))
    return np.asarray(centred / np.sqrt(np.average(centred**2, 0, known) + 1e-12))


def _covariance(centred: Numbers, weights: Numbers) -> Numbers:
    return np.asarray(
        centred.T * weights @ centred / weights.sum() + _JITTER * np.eye(centred.shape[1])
    )


def _solver(design: Numbers, weights: Numbers) -> Numbers:
    """Times the targets, it gives a ridge regression's weights."""
    weighted = design.T * weights
    return np.linalg.solve(weighted @ design + _RIDGE * np.eye(len(weighted)), weighted)


def _held_out_residuals(design: Numbers, targets: Numbers, weights: Numbers) -> Numbers:
    solved = _solver(design, weights)
    leverage = np.einsum("ij,ji->i", design, solved)
    return np.asarray((targets - design @ (solved @ targets)) / (1 - leverage)[:, None])
