"""Products of a large sparse matrix and a dense one, on all cores.

SciPy multiplies sparse by dense on one core, and walks whole dense rows. Here each thread takes a
narrow panel of dense columns, and goes through it in tiles that stay in the processor's cache.
The sparse matrix comes as blocks of rows. How it is cut changes no digit.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from moodex.index.threads import threaded_each

type Floats = NDArray[np.float32]
type Counts = sparse.csr_array[np.float32, tuple[int, int]]

_PANEL = 80
"""Five cache lines. At 32 columns the word model's axes took over twice as long."""
_TILE = 1000


@dataclass(frozen=True)
class Block:
    """Sparse rows, whose entries are stored tile by tile of columns."""

    values: Floats
    offsets: NDArray[np.uint16]
    """Each entry's column within its tile."""
    runs: NDArray[np.uint32]
    """For each row's entries in a tile: the row, the tile's first column, and where they end."""
    shape: tuple[int, int]

    @classmethod
    def of(cls, matrix: Counts) -> Block:
        """Its columns must be sorted."""
        return cls(
            *_tiled(matrix.data, matrix.indices, matrix.indptr, matrix.shape[1]), matrix.shape
        )

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + self.offsets.nbytes + self.runs.nbytes

    def empty_rows(self) -> NDArray[np.bool_]:
        return ~np.bincount(self.runs[:, 0], minlength=self.shape[0]).astype(bool)


@dataclass(frozen=True)
class Stack:
    """The first `height` rows of some blocks, which can be gone through many times."""

    blocks: Iterable[Block]
    height: int
    width: int

    @classmethod
    def of(cls, *blocks: Block) -> Stack:
        return cls(blocks, sum(block.shape[0] for block in blocks), blocks[0].shape[1])


def multiply(matrix: Stack, dense: NDArray[np.floating]) -> Floats:
    return _product(matrix, dense, transposed=False)


def multiply_transposed(matrix: Stack, dense: NDArray[np.floating]) -> Floats:
    return _product(matrix, dense, transposed=True)


def _product(matrix: Stack, dense: NDArray[np.floating], transposed: bool) -> Floats:
    kernel, height = (_scatter, matrix.width) if transposed else (_gather, matrix.height)
    out = np.empty((height, dense.shape[1]), np.float32)

    def panel(start: int) -> None:
        part = dense[:, start : start + _PANEL]
        source = _aligned_panel(len(dense))
        source[:, : part.shape[1]] = part
        target, first = _aligned_panel(height), 0
        of_rows, of_columns = (source, target) if transposed else (target, source)
        for block in matrix.blocks:
            kernel(block.values, block.offsets, block.runs, of_rows[first:], of_columns)
            if (first := first + block.shape[0]) >= matrix.height:
                break
        out[:, start : start + _PANEL] = target[:, : part.shape[1]]

    threaded_each(panel, range(0, dense.shape[1], _PANEL))
    return out


def _aligned_panel(height: int) -> Floats:
    """Zeros whose rows start on a cache line, which makes the kernels about a third quicker."""
    buffer = np.zeros(height * _PANEL + 16, np.float32)
    return buffer[-buffer.ctypes.data % 64 // 4 :][: height * _PANEL].reshape(height, _PANEL)


@numba.njit(nogil=True, cache=True)
def _tiled(
    data: Floats, columns: NDArray[np.int32], starts: NDArray[np.int32], width: int
) -> tuple[Floats, NDArray[np.uint16], NDArray[np.uint32]]:
    values, offsets = np.empty(len(data), np.float32), np.empty(len(data), np.uint16)
    reached, done, count = starts[:-1].copy(), 0, 0
    runs = np.empty((min(len(data), len(reached) * (width // _TILE + 1)), 3), np.uint32)
    for base in range(0, width, _TILE):
        for row in range(len(reached)):
            i = reached[row]
            while i < starts[row + 1] and columns[i] < base + _TILE:
                values[done], offsets[done] = data[i], columns[i] - base
                done, i = done + 1, i + 1
            if i > reached[row]:
                runs[count, 0], runs[count, 1], runs[count, 2] = row, base, done
                reached[row], count = i, count + 1
    return values, offsets, runs[:count].copy()


@numba.njit(nogil=True, cache=True, fastmath=True)
def _gather(
    values: Floats, offsets: NDArray[np.uint16], runs: NDArray[np.uint32], out: Floats, at: Floats
) -> None:
    """out += block @ at, four entries at a time to spare loads and stores of the sum.

    Unsigned numbers spare Numba its test for a negative index.
    """
    one, two, three, four = np.uint64(1), np.uint64(2), np.uint64(3), np.uint64(4)
    end = np.uint64(0)
    for run in range(len(runs)):
        row, base, i, end = runs[run, 0], runs[run, 1], end, np.uint64(runs[run, 2])
        if row >= len(out):
            continue
        while i + four <= end:
            a, b = base + offsets[i], base + offsets[i + one]
            c, d = base + offsets[i + two], base + offsets[i + three]
            wa, wb, wc, wd = values[i], values[i + one], values[i + two], values[i + three]
            for k in range(_PANEL):
                out[row, k] += wa * at[a, k] + wb * at[b, k] + wc * at[c, k] + wd * at[d, k]
            i += four
        for j in range(i, end):
            value, column = values[j], base + offsets[j]
            for k in range(_PANEL):
                out[row, k] += value * at[column, k]


@numba.njit(nogil=True, cache=True, fastmath=True)
def _scatter(
    values: Floats, offsets: NDArray[np.uint16], runs: NDArray[np.uint32], at: Floats, out: Floats
) -> None:
    """out += block.T @ at"""
    end = np.uint64(0)
    for run in range(len(runs)):
        row, base, start, end = runs[run, 0], runs[run, 1], end, np.uint64(runs[run, 2])
        if row >= len(at):
            continue
        for i in range(start, end):
            value, column = values[i], base + offsets[i]
            for k in range(_PANEL):
                out[column, k] += value * at[row, k]
