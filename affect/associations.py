"""How much more often than by chance each context word stands near each term: positive PMI."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from moodex.index import Index
from moodex.index.contexts import ContextCounts, Window
from moodex.index.products import Block, Floats
from moodex.index.tallies import Tallies
from moodex.index.threads import threaded_map
from moodex.index.tokens import Term

WINDOWS = (Window(2, sided=True), Window(10, sided=False))


@dataclass(frozen=True)
class Associations:
    """Of a block of terms."""

    hits: NDArray[np.int64]
    windows: list[Block]
    """With rows of length 1."""


def associations(
    index: Index, terms: Sequence[Term], words: Sequence[str], weights: Floats
) -> Iterator[Associations]:
    """The first `words` are the contexts, and `weights` are their chances."""
    expected = [np.tile(weights / np.float32(1 + w.sided), 1 + w.sided) for w in WINDOWS]

    def weighed(counts: Tallies, chances: Floats) -> Block:
        arrays = _unit_ppmi(counts.data, counts.indices, counts.indptr, chances)
        return Block.of(sparse.csr_array(arrays, counts.shape))

    def block(counts: ContextCounts) -> Associations:
        return Associations(counts.hits, [*map(weighed, counts.windows, expected, strict=True)])

    return threaded_map(block, index.contexts(terms, words[: len(weights)], WINDOWS))


@numba.njit(nogil=True, cache=True, fastmath=True)
def _unit_ppmi(
    counts: NDArray[np.signedinteger],
    columns: NDArray[np.int32],
    starts: NDArray[np.int32],
    expected: Floats,
) -> tuple[Floats, NDArray[np.int32], NDArray[np.int32]]:
    """CSR arrays of log(P(context | term) / P(context)), where that is above 0."""
    values, kept = np.empty(len(counts), np.float32), np.empty(len(counts), np.int32)
    bounds, filled = np.zeros(len(starts), np.int32), 0
    for row in range(len(starts) - 1):
        total = np.float32(counts[starts[row] : starts[row + 1]].sum())
        for i in range(starts[row], starts[row + 1]):
            ratio = np.float32(counts[i]) / (total * expected[columns[i]])
            values[filled], kept[filled] = ratio, columns[i]
            filled += ratio > 1
        bounds[row + 1], squares = filled, 0.0
        for i in range(bounds[row], filled):
            values[i] = np.log(values[i])
            squares += values[i] * values[i]
        values[bounds[row] : filled] /= np.float32(np.sqrt(squares))
    return values[:filled], kept[:filled], bounds
