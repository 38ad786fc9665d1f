"""Places of words, as sorted arrays, and what queries do with them.

A place is `sentence << 32 | offset`. No distance reaches from one sentence to the next, so phrases
and NEAR need no check for a sentence's end.
"""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

SHIFT = 32
OFFSET = (1 << SHIFT) - 1

type Places = NDArray[np.int64]

NOWHERE: Places = np.empty(0, np.int64)

_FEW = 32
"""Fewer places than this are left to Python, as a NumPy call has a fixed cost."""
_BLOCK = 4096
_MERGE_AT = 5_000_000
_MANY = 50_000
"""From this many places on, sentences are marked in a table and not searched for."""


def gaps(places: Places, targets: Places) -> NDArray[np.uint64]:
    """How far each place is from the first target at or after it. With none, more than 2**62."""
    if not len(targets):
        return np.full(len(places), 1 << 63, np.uint64)
    if len(places) > _BLOCK:  # In blocks, each search has a short range that stays in the cache.
        starts = range(0, len(places), _BLOCK)
        edges = pairwise([*targets.searchsorted(places[::_BLOCK]).tolist(), len(targets)])
        blocks = zip(starts, edges, strict=True)
        return np.concatenate(
            [gaps(places[i : i + _BLOCK], targets[a : b + 1]) for i, (a, b) in blocks]
        )
    found = targets.take(targets.searchsorted(places), mode="clip")
    found -= places
    return found.view(np.uint64)


def shares_sentence(places: Places, others: Places) -> NDArray[np.bool_]:
    if len(places) < _MANY or not len(others):
        return gaps(places & ~OFFSET, others) <= OFFSET
    taken = np.zeros((max(places[-1], others[-1]) >> SHIFT) + 1, bool)
    taken[others >> SHIFT] = True
    return taken.take(places >> SHIFT)


def union(parts: Iterable[Places]) -> Places:
    """Parts are merged on the way, so that thousands of large ones are never held at once."""
    held: list[Places] = []
    size = 0
    for part in parts:
        held.append(part)
        size += len(part)
        if size > 2 * len(held[0]) + _MERGE_AT:
            held = [_merge(held)]
            size = len(held[0])
    return _merge(held)


def _merge(parts: list[Places]) -> Places:
    if len(parts) == 1:
        return parts[0]
    merged = np.concatenate([NOWHERE, *parts])
    merged.sort(kind="stable")  # Finds the sorted runs.
    return merged[run_starts(merged)]


def sentences_of(places: Places) -> NDArray[np.int64]:
    sentences = places >> SHIFT
    return sentences[run_starts(sentences)]


def count_sentences(places: Places) -> int:
    if len(places) < _FEW:
        return len({place >> SHIFT for place in places.tolist()})
    sentences = places >> SHIFT
    return 1 + int(np.count_nonzero(sentences[1:] != sentences[:-1]))


def run_starts(values: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Which values differ from the one before."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def ranges(starts: NDArray[np.integer], lengths: NDArray[np.integer]) -> NDArray[np.int64]:
    """`start, start + 1, ...` for `length` steps, for each pair in turn."""
    numbers = np.repeat(starts - np.cumsum(lengths, dtype=np.int64) + lengths, lengths)
    numbers += np.arange(len(numbers))
    return numbers


def places_of(positions: NDArray[np.int64], bounds: NDArray[np.integer], first: int) -> Places:
    """Sorted positions in a column with these sentence `bounds`, the first being number `first`."""
    lifts: Places = ((np.arange(len(bounds) - 1) + first) << SHIFT) - bounds[:-1]
    if len(positions) < len(bounds):
        return positions + lifts.take(
            bounds.searchsorted(positions.astype(bounds.dtype), "right") - 1
        )
    return positions + np.repeat(lifts, np.diff(positions.searchsorted(bounds)))
