"""Which rows of a long result are wanted."""

import numpy as np
from numpy.typing import NDArray

from moodex.errors import MoodexError


def page_of(limit: int | None, offset: int = 0) -> slice:
    """A limit of 0 or None is no limit."""
    if min(limit or 0, offset) < 0:
        raise MoodexError("a limit or an offset cannot be negative: give 0 or more")
    offset = min(offset, 1 << 60)
    return slice(offset, offset + min(limit, 1 << 60) if limit else None)


def contenders(scores: NDArray[np.float64], page: slice) -> NDArray[np.intp]:
    """The rows that may come before the page's end, once sorted by falling score."""
    if page.stop is None or page.stop >= len(scores):
        return np.arange(len(scores))
    return np.flatnonzero(scores >= np.partition(scores, -page.stop)[-page.stop])
