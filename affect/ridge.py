"""Kernel ridge regression on unit vectors: f(x) = sum_j weight_j * exp(GAMMA * (cos(x, x_j) - 1)).

Both solvers give leave-one-out estimates for their last rows, at little extra cost.
"""

import numpy as np
from scipy import linalg

from moodex.index.products import Floats

GAMMA = 2.0
MOST_EXACT = 16_000
"""The kernel matrix of this many terms takes 1 GB."""
LOW_RANK_SEEDS = 8_000

_JITTER = 1e-3  # Terms can have equal vectors, and then the seeds' kernel matrix is singular.
_BLOCK = 4096


def kernel(vectors: Floats, seeds: Floats) -> Floats:
    return kernel_of(vectors @ seeds.T)


def kernel_of(cosines: Floats) -> Floats:
    """In place."""
    cosines -= 1
    cosines *= GAMMA
    return np.exp(cosines, out=cosines)


class Exact:
    """Every term is a seed."""

    def __init__(self, gram: Floats, ridge: float) -> None:
        self._factor = _cholesky(gram, ridge)

    def weights(self, targets: Floats) -> Floats:
        return _solve_twice(self._factor, targets)

    def held_out(self, targets: Floats, weights: Floats, last: int) -> Floats:
        """y - weight / diag(inv(K + r)), of which the end needs only the factor's corner."""
        inverse = linalg.lapack.strtri(self._factor[-last:, -last:], lower=1)[0]
        diagonal = np.einsum("ij,ij->j", inverse, inverse)
        return np.asarray(targets[-last:] - weights[-last:] / diagonal[:, None])

    def influence(self, similarities: Floats) -> Floats:
        """From terms by queries of the kernel, how much each term's target counts for each."""
        return self.weights(similarities)


class LowRank:
    """The first terms are the seeds, and all fit their weights (the Nyström method).

    With K(seeds, seeds) = L L', the rows of K(terms, seeds) inv(L') are features whose plain ridge
    regression is the kernel's. Time grows linearly with the terms.
    """

    def __init__(self, vectors: Floats, ridge: float) -> None:
        self._vectors, self._seeds = vectors, vectors[:LOW_RANK_SEEDS]
        self._spans = [slice(i, i + _BLOCK) for i in range(0, len(vectors), _BLOCK)]
        self._root = _cholesky(kernel(self._seeds, self._seeds), _JITTER)
        gram = np.zeros_like(self._root)
        for span in self._spans:
            features = self._features(vectors[span])
            gram = linalg.blas.ssyrk(1.0, features, beta=1.0, c=gram, lower=1, overwrite_c=1)
        self._factor = _cholesky(gram.T, ridge)

    def weights(self, targets: Floats) -> Floats:
        sums = [kernel(self._seeds, self._vectors[span]) @ targets[span] for span in self._spans]
        return self._weights(_solve(self._root, np.sum(sums, axis=0)))

    def held_out(self, targets: Floats, weights: Floats, last: int) -> Floats:
        vectors, targets = self._vectors[-last:], targets[-last:]
        leverage = (_solve(self._factor, self._features(vectors)) ** 2).sum(axis=0)
        errors = targets - kernel(vectors, self._seeds) @ weights
        return np.asarray(targets - errors / (1 - leverage)[:, None])

    def influence(self, similarities: Floats) -> Floats:
        weights = self._weights(_solve(self._root, similarities[: len(self._seeds)]))
        return np.vstack([kernel(self._vectors[s], self._seeds) @ weights for s in self._spans])

    def _features(self, vectors: Floats) -> Floats:
        return _solve(self._root, kernel(vectors, self._seeds).T)

    def _weights(self, moments: Floats) -> Floats:
        return _solve(self._root, _solve_twice(self._factor, moments), transposed=True)


type Solver = Exact | LowRank


def solver(vectors: Floats, ridge: float) -> Solver:
    if len(vectors) > MOST_EXACT:
        return LowRank(vectors, ridge)
    return Exact(kernel(vectors, vectors), ridge)


def peak_bytes(terms: int) -> int:
    """Of a solver, with the terms' vectors."""
    cells = terms**2 if terms <= MOST_EXACT else 3 * LOW_RANK_SEEDS**2
    return 4 * (cells + 2000 * terms)


def _cholesky(matrix: Floats, ridge: float) -> Floats:
    """The lower factor of `matrix + ridge I`, from the upper triangle. Overwrites `matrix`."""
    matrix[np.diag_indices_from(matrix)] += ridge
    return linalg.cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)


def _solve(lower: Floats, right: Floats, transposed: bool = False) -> Floats:
    return linalg.solve_triangular(
        lower, right, trans="T" if transposed else "N", lower=True, check_finite=False
    )


def _solve_twice(lower: Floats, right: Floats) -> Floats:
    return _solve(lower, _solve(lower, right), transposed=True)
