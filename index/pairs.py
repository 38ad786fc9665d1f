"""Hit counts for every pair from two term lists, in one pass over the token column."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray

from moodex.index.allowance import cores, require_memory
from moodex.index.finder import TermFinder
from moodex.index.places import places_of
from moodex.index.shard import Shard
from moodex.index.similarity import Measure
from moodex.index.spread import over_runs
from moodex.index.threads import threaded_each, threaded_map
from moodex.index.tokens import Term

_BATCH_CELLS = 4096

type _Found = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32], NDArray[np.int64]]
"""Starts and terms of the occurrences, each term's length, and each unit's first occurrence.

A unit is a sentence, or a document.
"""


@dataclass(frozen=True)
class PairCounts:
    joint: NDArray[np.signedinteger]
    """Rows by columns."""
    of_rows: NDArray[np.int64]
    of_cols: NDArray[np.int64]
    total: int

    def turned(self) -> PairCounts:
        return PairCounts(self.joint.T, self.of_cols, self.of_rows, self.total)

    def measured(self, measure: Measure) -> NDArray[np.float32]:
        """In blocks that stay in the processor's cache. Every measure is symmetric."""
        if self.joint.flags.f_contiguous and not self.joint.flags.c_contiguous:
            return self.turned().measured(measure).T
        first, second = self.of_rows.astype(float), self.of_cols.astype(float)
        values = np.empty(self.joint.shape, np.float32)
        step = 1 + 50_000 // len(second)

        def fill(start: int) -> None:
            block = slice(start, start + step)
            values[block] = measure(
                self.joint[block].astype(float), first[block, None], second, self.total
            )

        threaded_each(fill, range(0, len(first), step))
        return values


def count_pairs(
    shards: Sequence[Shard],
    rows: Sequence[Term],
    cols: Sequence[Term],
    nearest: int,
    farthest: int,
    by_document: bool,
    toneless: bool = False,
) -> PairCounts:
    """The hits of distinct terms, alone and in pairs `nearest` to `farthest` (0: any way) apart."""
    if len(rows) > len(cols):  # The work goes by the rows' occurrences.
        return count_pairs(shards, cols, rows, nearest, farthest, by_document, toneless).turned()
    total = sum(shard.sizes()[0 if by_document else 1] for shard in shards)
    kind: np.dtype[np.signedinteger] = np.dtype("i8" if total >= 2**31 else "i4")
    require_table(len(rows), len(cols), kind.itemsize)
    finders = TermFinder(rows), TermFinder(cols)
    count = functools.partial(_count, finders, kind, nearest, farthest, by_document, toneless)
    parts = over_runs(count, shards)
    sums = next(parts)
    for part in parts:
        for array, more in zip(sums, part, strict=True):
            array += more
    return PairCounts(*sums, total)


def require_table(height: int, width: int, cell_bytes: int) -> None:
    """With room for a second one, of similarities or of a worker's counts."""
    size = height * width * (cell_bytes + 4)
    require_memory(size, f"a table of {height:,} x {width:,} counts", "give fewer terms")


def _count(
    finders: tuple[TermFinder, TermFinder],
    kind: np.dtype[np.signedinteger],
    nearest: int,
    farthest: int,
    by_document: bool,
    toneless: bool,
    shards: Sequence[Shard],
) -> tuple[NDArray[np.signedinteger], NDArray[np.int64], NDArray[np.int64]]:
    height, width = (len(finder.lengths) for finder in finders)
    joint = np.zeros((height, width), kind)
    of_rows, of_cols = np.zeros(height, np.int64), np.zeros(width, np.int64)

    def find(shard: Shard) -> list[tuple[_Found, NDArray[np.int64]]]:
        column, results = shard.column().as_rated() if toneless else shard.column(), []
        units = column.bounds
        if by_document:
            units = units[np.append(0, shard.document_sizes().cumsum(dtype=np.int64))]
        for finder in finders:
            found = finder.find(column)
            starts, terms = found.starts, found.terms
            firsts, hits = _by_unit(starts, terms, units, len(finder.lengths))
            # In a document, a distance must not reach across a sentence's end.
            places = places_of(starts, column.bounds, 0) if by_document else starts
            results.append(((places, terms, finder.lengths, firsts), hits))
        return results

    for (in_rows, row_hits), (in_cols, col_hits) in threaded_map(find, shards):
        of_rows += row_hits
        of_cols += col_hits
        add = functools.partial(_add_hits, joint, in_rows, in_cols, nearest, farthest, cores())
        threaded_each(add, range(cores()))
    return joint, of_rows, of_cols


@numba.njit(nogil=True, cache=True)
def _by_unit(
    starts: NDArray[np.int64], terms: NDArray[np.int32], units: NDArray[np.uint32], size: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each unit's first occurrence, and each term's number of units."""
    firsts = np.zeros(len(units), np.int64)
    hits, latest = np.zeros(size, np.int64), np.full(size, -1, np.int32)
    i = 0
    for unit in range(1, len(units)):
        while i < len(starts) and starts[i] < units[unit]:
            hits[terms[i]] += latest[terms[i]] != unit
            latest[terms[i]] = unit
            i += 1
        firsts[unit] = i
    return firsts, hits


@numba.njit(nogil=True, cache=True)
def _add_hits(
    hits: NDArray[np.signedinteger],
    in_rows: _Found,
    in_cols: _Found,
    nearest: int,
    farthest: int,
    parts: int,
    part: int,
) -> None:
    """Add 1 for each unit that has a pair `nearest` to `farthest` apart; anywhere if that is 0.

    Each of `parts` threads takes its own rows. A row term's occurrences in a unit are visited
    in one run under one ticket, and a column counts once a ticket.
    """
    row_starts, row_terms, row_lengths, row_bounds = in_rows
    col_starts, col_terms, col_lengths, col_bounds = in_cols
    reach = farthest + col_lengths.max() - 1
    longest = max(np.diff(row_bounds).max(), np.diff(col_bounds).max())
    following = np.empty(longest, np.int64)  # the same term's next occurrence
    window = np.empty(longest, np.int64)  # the first column occurrence within reach
    present = np.empty(longest, np.int32)
    head = np.full(hits.shape[0], -1, np.int64)
    counted = np.zeros(hits.shape[1], np.int64)
    cells, width = hits.reshape(-1), hits.shape[1]
    due, waiting = np.empty(_BATCH_CELLS + width + 1, np.uint32), 0
    ticket = 0
    for unit in range(len(row_bounds) - 1):
        r0, r1 = row_bounds[unit], row_bounds[unit + 1]
        c0, c1 = col_bounds[unit], col_bounds[unit + 1]
        if r0 == r1 or c0 == c1:
            continue
        distinct = 0
        if farthest == 0:
            ticket += 1
            for c in range(c0, c1):
                if counted[col_terms[c]] != ticket:
                    counted[col_terms[c]] = ticket
                    present[distinct] = col_terms[c]
                    distinct += 1
        c = c1
        for r in range(r1 - 1, r0 - 1, -1):
            while c > c0 and col_starts[c - 1] >= row_starts[r] - reach:
                c -= 1
            window[r - r0] = c
            following[r - r0] = head[row_terms[r]]
            head[row_terms[r]] = r
        for first in range(r0, r1):
            row = row_terms[first]
            r, head[row] = head[row], -1
            if r < 0 or row % parts != part:
                continue
            for i in range(distinct):
                due[waiting + i] = row * width + present[i]
            waiting += distinct
            ticket += 1
            while r >= 0 and farthest:
                start = row_starts[r]
                last = start + row_lengths[row] - 1
                for c in range(window[r - r0], c1):
                    if col_starts[c] > last + farthest:
                        break
                    col = col_terms[c]
                    apart = max(col_starts[c] - last, start - col_starts[c] - col_lengths[col] + 1)
                    fresh = (nearest <= apart) & (apart <= farthest) & (counted[col] != ticket)
                    counted[col] = ticket if fresh else counted[col]
                    due[waiting] = row * width + col
                    waiting += fresh
                r = following[r - r0]
            if waiting > _BATCH_CELLS:
                _add_one(cells, due[:waiting])
                waiting = 0
    _add_one(cells, due[:waiting])


@numba.njit(nogil=True, cache=True)
def _add_one(cells: NDArray[np.signedinteger], due: NDArray[np.uint32]) -> None:
    """In a loop with no branches, the cells' waits for memory overlap."""
    for cell in due:
        cells[cell] += 1
