"""Principal components of a large sparse matrix, by subspace iteration."""

import numpy as np

from moodex.index.products import Floats, Stack, multiply, multiply_transposed

_ITERATIONS = 3


def principal_axes(matrix: Stack, rank: int) -> tuple[Floats, Floats, Floats]:
    """Up to `rank` axes as columns, the rows' spread along each, and the mean row's coordinates."""
    start = np.random.default_rng(0).standard_normal((matrix.height, rank), np.float32)
    basis = _orthonormal(multiply_transposed(matrix, start))
    for _ in range(_ITERATIONS):
        image = _orthonormal(multiply(matrix, basis))
        basis = multiply_transposed(matrix, image)
    basis = _orthonormal(basis)
    image = multiply(matrix, basis)
    mean = image.mean(axis=0, dtype=np.float64).astype(np.float32)
    rotation, spread = _eigen(image - mean)
    return basis @ rotation, spread, mean @ rotation


def _eigen(columns: Floats) -> tuple[Floats, Floats]:
    """Right singular vectors and singular values, without those that are only rounding error."""
    squares, vectors = np.linalg.eigh((columns.T @ columns).astype(np.float64))
    kept = np.flatnonzero(squares > max(squares.max(initial=0) * 1e-6, 1e-8))[::-1]
    return vectors[:, kept].astype(np.float32), np.sqrt(squares[kept]).astype(np.float32)


def _orthonormal(columns: Floats) -> Floats:
    vectors, values = _eigen(columns)
    return columns @ (vectors / values)
