"""Rating scales. None is guessed from the range of the ratings: a wrong midpoint reverses signs."""

import math
from collections.abc import Mapping

import numpy as np

from moodex.errors import MoodexError
from moodex.index.similarity import Numbers

type Scale = tuple[float, float]

UNIT_SCALE: Scale = (-1.0, 1.0)

_MIN_UNSIGNED_RATINGS = 100
"""So many ratings with none below 0 are more likely to be on the scale 0 to 1 than on -1 to 1."""
_OUTLIER_GAP_FACTOR = 1.5


def checked_scale(scale: Scale) -> Scale:
    low, high = scale
    if not -math.inf < low < high < math.inf:
        raise MoodexError(f"a scale cannot run from {low:g} to {high:g}: give the low end first")
    return low, high


def is_on_unit_scale(columns: Mapping[str, Numbers]) -> bool:
    """Whether the ratings in `columns` lie in [-1, 1] and have signs, as moodex's own do."""
    ratings = [values[~np.isnan(values)] for values in columns.values()]
    has_negatives = [bool((values < 0).any()) for values in ratings]
    return any(has_negatives) and all(
        (abs(values) <= 1).all() and (is_signed or len(values) < _MIN_UNSIGNED_RATINGS)
        for values, is_signed in zip(ratings, has_negatives, strict=True)
    )


def describe_unknown_scale(name: str, values: Numbers, lines: Numbers) -> str:
    """Return the start of the error for the column `name`, with any outlier and its line."""
    distinct = np.unique(values[~np.isnan(values)])
    message = f"the scale of {name!r} is not known"
    if len(distinct) > 2:
        for outlier, others in (distinct[-1], distinct[:-1]), (distinct[0], distinct[1:]):
            if abs(others - outlier).min() > _OUTLIER_GAP_FACTOR * np.ptp(others):
                return (
                    f"{message} (its ratings run from {others[0]:g} to {others[-1]:g}, but for "
                    f"{outlier:g} on line {lines[np.argmax(values == outlier)]}: "
                    "if that is a missing-value code, empty its cells)"
                )
    return f"{message} (its ratings run from {distinct[0]:g} to {distinct[-1]:g})"
