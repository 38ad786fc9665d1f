"""Rows of unit length."""

import numpy as np
from numpy.typing import NDArray

from moodex.index.products import Floats

type Halves = NDArray[np.float16]
"""Vectors as they are kept in memory and in caches."""


def to_unit_rows(rows: Floats, slack: float = 1e-12) -> Floats:
    """In place. A row that is not much longer than `slack` stays short."""
    rows /= (np.sqrt(np.einsum("ij,ij->i", rows, rows)) + np.float32(slack))[:, None]
    return rows
