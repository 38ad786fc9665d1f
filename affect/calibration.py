"""The default model's second stage, learnt from the first stage's leave-one-out errors.

Its clues are a term's first estimates on every dimension and a few facts about the term. From them
it corrects each estimate, and says how far off that is likely to be.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from moodex.affect.training import Estimates
from moodex.index.similarity import Numbers

INTERVAL = 0.9
INTERVAL_DEVIATIONS = float(special.ndtri((1 + INTERVAL) / 2))
"""An interval reaches this many deviations to each side."""

_CORRECTION_RIDGE = 30.0
_FEW_TERMS = 300
"""With fewer, leaving a term out shifts its estimate away from its rating, which would mislead."""
_SPREAD_RIDGE = 300.0
_LEAST_SPREAD = 0.4
"""Of the mean absolute error."""
_RARE_HITS = 2
"""With this many hits, half of a term's vector counts as noise."""


@dataclass(frozen=True)
class Calibration:
    bounds: Numbers
    """Each clue's lowest, mean and highest value, and its deviation. Nothing is extrapolated."""
    corrections: Numbers
    """Features by dimensions."""
    spreads: Numbers
    floors: Numbers
    ignorance: Numbers
    """The deviation of the ratings themselves."""
    noise: float
    """`_noise` of the rarest rated terms."""

    def apply(self, first: Numbers, facts: Numbers, hits: Numbers) -> Estimates:
        features = _features(_clues(first, facts, hits), self.bounds)
        variance = np.maximum(features @ self.spreads, self.floors) ** 2
        # The norms cannot show how terms fare that are rarer than their own.
        doubt = np.maximum(_noise(hits) - self.noise, 0)[:, None]
        variance += doubt * np.maximum(self.ignorance**2 - variance, 0)
        return Estimates(np.clip(first + features @ self.corrections, -1, 1), np.sqrt(variance))


def calibrate(first: Numbers, facts: Numbers, hits: Numbers, ratings: Numbers) -> Calibration:
    """`first` are estimates that were made without the terms' own `ratings`."""
    clues = _clues(first, facts, hits)
    bounds = np.array([clues.min(0), clues.mean(0), clues.max(0), clues.std(0) + 1e-3])
    features = _features(clues, bounds)
    parts = []
    for guess, truth in zip(first.T, ratings.T, strict=True):
        rated = ~np.isnan(truth)
        guess, truth = guess[rated], truth[rated]
        ridge = _CORRECTION_RIDGE * (1 + (_FEW_TERMS / len(truth)) ** 2)
        correction, held_out = _regress(features[rated], truth - guess, ridge)
        errors = abs(truth - np.clip(guess + held_out, -1, 1))
        spread, expected = _regress(features[rated], errors, _SPREAD_RIDGE)
        floor = max(_LEAST_SPREAD * errors.mean(), 1e-4)
        # The conformal quantile makes the intervals hold whatever shape the errors have.
        reach = np.quantile(errors / np.maximum(expected, floor), INTERVAL, method="weibull")
        scale = reach / INTERVAL_DEVIATIONS
        parts.append((correction, spread * scale, floor * scale, truth.std()))
    corrections, spreads, floors, ignorance = (np.array(p).T for p in zip(*parts, strict=True))
    noise = float(np.quantile(_noise(hits), 0.95))
    return Calibration(bounds, corrections, spreads, floors, ignorance, noise)


def _clues(first: Numbers, facts: Numbers, hits: Numbers) -> Numbers:
    return np.column_stack([first, facts, np.log1p(hits)])


def _features(clues: Numbers, bounds: Numbers) -> Numbers:
    low, mean, high, deviation = bounds
    z = (np.clip(clues, low, high) - mean) / deviation
    return np.column_stack([np.ones(len(z)), z, 2 * np.tanh(2 * z), np.hypot(z, 0.5)])


def _noise(hits: Numbers) -> Numbers:
    return _RARE_HITS / (hits + _RARE_HITS)


def _regress(features: Numbers, targets: Numbers, ridge: float) -> tuple[Numbers, Numbers]:
    """Ridge weights, the first of them free, and the leave-one-out estimates."""
    penalty = np.diag([1e-6] + [ridge] * (features.shape[1] - 1))
    solved = np.linalg.solve(features.T @ features + penalty, features.T)
    weights, leverage = solved @ targets, np.einsum("ij,ji->i", features, solved)
    return weights, targets - (targets - features @ weights) / (1 - leverage)
