"""The compiled loops that count contexts.

Occurrences are visited term by term, so that one dense row that fits the cache takes their counts.
"""

from typing import Any

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

type Stream = NDArray[np.uint16] | NDArray[np.uint32]
"""Context ids. The type's largest number stands before and after each sentence."""

_lowest_bit: Any = trailing_zeros


@numba.njit(nogil=True, cache=True)
def invert(
    ids: NDArray[np.int32],
    tokens: NDArray[np.uint32],
    sentences: NDArray[np.uint32],
    starts: NDArray[np.int64],
    terms: NDArray[np.int32],
    size: int,
    stream: Stream,
    offset: int,
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int64]]:
    """Copy the sentences that hold a term into the stream.

    Returns the occurrences' places there, ordered by term; each term's bounds; and its hits.
    """
    bounds = np.zeros(size + 1, np.int32)
    for term in terms:
        bounds[term + 1] += 1
    bounds = np.cumsum(bounds).astype(np.int32)
    filled = bounds[:-1].copy()
    places = np.empty(len(terms), np.int32)
    hits = np.zeros(size, np.int64)
    latest = np.full(size, -1, np.int32)
    gap = np.iinfo(stream.dtype).max
    stream[offset] = gap
    sentence, free = -1, np.int64(offset + 1)
    end = shift = np.int64(0)
    for i in range(len(terms)):
        if starts[i] >= end:
            while sentences[sentence + 1] <= starts[i]:
                sentence += 1
            start, end = np.int64(sentences[sentence]), np.int64(sentences[sentence + 1])
            shift = free - start
            for position in range(start, end):
                stream[position + shift] = ids[tokens[position]]
            stream[end + shift] = gap
            free = end + shift + 1
        term = terms[i]
        places[filled[term]] = starts[i] + shift
        filled[term] += 1
        hits[term] += latest[term] != sentence
        latest[term] = sentence
    return places, bounds, hits


@numba.njit(nogil=True, cache=True)
def append_runs(
    out: NDArray[np.int32],
    filled: NDArray[np.int64],
    places: NDArray[np.int32],
    bounds: NDArray[np.int32],
) -> None:
    for term in range(len(filled)):
        for i in range(bounds[term], bounds[term + 1]):
            out[filled[term]] = places[i]
            filled[term] += 1


@numba.njit(nogil=True, cache=True)
def count_rows(
    stream: Stream,
    places: NDArray[np.int32],
    bounds: NDArray[np.int64],
    lengths: NDArray[np.int32],
    other: int,
    width: int,
    sided: bool,
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]:
    """CSR arrays of context counts, with sorted columns. `other` is the id of all other words."""
    right = other + 1 if sided else 0
    row = np.zeros(right + other + 1, np.int32)
    touched = np.empty(len(row) + 2, np.int32)
    bits = np.zeros(len(row) // 64 + 1, np.int64)
    sections = np.zeros(len(bits) // 64 + 1, np.int64)
    end, gap = len(stream) - 1, np.iinfo(stream.dtype).max
    most = np.minimum(np.diff(bounds) * 2 * width, len(row)).sum()
    counts, columns = np.empty(most, np.int32), np.empty(most, np.int32)
    starts = np.zeros(len(lengths) + 1, np.int32)
    filled = 0
    for term in range(len(lengths)):
        seen = 0
        for i in range(bounds[term], bounds[term + 1]):
            if i % 32 == 0:  # Independent reads overlap their waits for memory; the walks cannot.
                for ahead in places[i : i + 32]:
                    touched[-1] += stream[max(ahead - width, 0)] + stream[min(ahead + width, end)]
            for place, step, shift in (
                (np.int64(places[i]) - 1, -1, 0),
                (np.int64(places[i]) + lengths[term], 1, right),
            ):
                for _ in range(width):
                    if stream[place] == gap:
                        break
                    context = stream[place] + shift
                    touched[seen] = context
                    seen += row[context] == 0
                    row[context] += 1
                    place += step
        _sort(touched[:seen], bits, sections)
        for context in touched[:seen]:
            if context != other and context != right + other:
                columns[filled] = context - (context > other)
                counts[filled] = row[context]
                filled += 1
            row[context] = 0
        starts[term + 1] = filled
    return counts[:filled].copy(), columns[:filled].copy(), starts


@numba.njit(nogil=True, cache=True)
def _sort(numbers: NDArray[np.int32], bits: NDArray[np.int64], sections: NDArray[np.int64]) -> None:
    """Distinct numbers, by way of a bit for each and one for each 64. It leaves the bits clear."""
    for number in numbers:
        bits[number >> 6] |= 1 << (number & 63)
        sections[number >> 12] |= 1 << (number >> 6 & 63)
    done = 0
    for section in range(len(sections)):
        while sections[section]:
            word = section * 64 + _lowest_bit(sections[section])
            sections[section] &= sections[section] - 1
            left, bits[word] = bits[word], 0
            while left:
                numbers[done] = word * 64 + _lowest_bit(left)
                left &= left - 1
                done += 1
