"""A trigram language model with interpolated Witten-Bell smoothing, to score sentences by.

P(w | h) = (c(h w) + T(h) P(w | h without its first word)) / (c(h) + T(h)), where T(h) is the number
of different words seen after h. Below the unigrams stands a uniform distribution.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from moodex.index.column import Column
from moodex.index.finder import TermFinder
from moodex.index.products import Floats

UNSEEN_WORDS = 1_000_000
"""So many share the mass that is kept for them. As one word, they would all look common."""

_ENTRY = np.dtype([("key", "i8"), ("log_p", "f4"), ("log_rest", "f4")])
"""An n-gram's log probability, and the log of the mass that it leaves for unseen next words."""
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_FREE = -1


class TrigramModel:
    """A sentence has one start mark, and an end mark that is predicted like a word."""

    def __init__(self, column: Column) -> None:
        words = column.as_rated().vocabulary.unique(maintain_order=True).to_list()
        self._finder = TermFinder([(word,) for word in words])
        self._unseen, end, start, width = range(len(words), len(words) + 4)
        edges = np.unique(column.bounds).astype(np.int64).repeat(2)[1:-1]
        marks = np.tile([start, end], len(edges) // 2)
        stream = np.insert(self._ids(column)[column.tokens].astype(np.int64), edges, marks)
        places = np.flatnonzero(stream != start)
        counts = np.bincount(stream[places], minlength=width)
        types = np.count_nonzero(counts)
        lower = (counts + types / (types + UNSEEN_WORDS)) / (len(places) + types)
        # An n-gram's node is its place in this list. Its key is made of its history's node.
        keys, chances, rests = [np.arange(width)], [lower], []
        histories, shorter, first = stream[places - 1], stream[places], 0
        for _ in "bigrams", "trigrams":
            grams, where, numbers, counts = np.unique(
                (first + histories) * width + stream[places], True, True, True
            )
            parents = histories[where]
            seen, kinds = (np.bincount(parents, n, len(lower)) for n in (counts, None))
            rests.append(np.where(kinds, kinds / np.maximum(seen + kinds, 1), 1))
            first += len(lower)
            lower = (counts + kinds[parents] * lower[shorter[where]]) / (seen + kinds)[parents]
            keys.append(grams)
            chances.append(lower)
            longer = np.flatnonzero(stream[places - 1] != start)
            histories, shorter, places = numbers[longer - 1], numbers[longer], places[longer]
        entries = np.empty(first + len(lower), _ENTRY)
        entries["key"], entries["log_p"] = np.concatenate(keys), np.log(np.concatenate(chances))
        entries["log_rest"] = np.log(np.concatenate([*rests, np.ones(len(lower))]))
        self._unigrams, self._table = entries[:width], _hashed(entries[width:], width)

    def cross_entropies(self, column: Column) -> Floats:
        """The log of each sentence's perplexity. Infinite for an empty one."""
        return _score(self._ids(column), column.tokens, column.bounds, self._unigrams, self._table)

    def _ids(self, column: Column) -> NDArray[np.int32]:
        ids = self._finder.words(column.as_rated())
        ids[ids < 0] = self._unseen
        return ids


@numba.njit(nogil=True, cache=True, inline="always")
def _slot(table: NDArray[np.void], key: int) -> int:
    """Where a key is, or else would be."""
    last = len(table) - 1
    slot = np.int64((np.uint64(key) * _MIXER) >> np.uint64(32)) & last
    while table[slot]["key"] != key and table[slot]["key"] != _FREE:
        slot = (slot + 1) & last
    return int(slot)


def _hashed(entries: NDArray[np.void], width: int) -> NDArray[np.void]:
    table = np.full(1 << (2 * len(entries)).bit_length(), _FREE, _ENTRY)
    _fill(table, entries, width)
    return table


@numba.njit(nogil=True, cache=True)
def _fill(table: NDArray[np.void], entries: NDArray[np.void], width: int) -> None:
    """In the table, a bigram's node is `width` plus its slot."""
    nodes = np.arange(width + len(entries))
    for i in range(len(entries)):
        history, word = divmod(entries[i]["key"], width)
        key = nodes[history] * width + word
        slot = _slot(table, key)
        table[slot] = entries[i]
        table[slot]["key"], nodes[width + i] = key, width + slot


@numba.njit(nogil=True, cache=True)
def _score(
    ids: NDArray[np.int32],
    tokens: NDArray[np.uint32],
    bounds: NDArray[np.uint32],
    unigrams: NDArray[np.void],
    table: NDArray[np.void],
) -> Floats:
    width = len(unigrams)
    entropies = np.full(len(bounds) - 1, np.inf, np.float32)
    for sentence in range(len(entropies)):
        first, last = np.int64(bounds[sentence]), np.int64(bounds[sentence + 1])
        if first == last:
            continue
        total, previous, pair = 0.0, width - 1, -1
        for position in range(first, last + 1):
            word = int(ids[tokens[position]]) if position < last else width - 2
            slot = _slot(table, previous * width + word)
            if table[slot]["key"] == _FREE:
                log_p, slot = unigrams[previous]["log_rest"] + unigrams[word]["log_p"], -1
            else:
                log_p = table[slot]["log_p"]
            if pair >= 0:
                log_p += table[pair]["log_rest"]
                if slot >= 0:
                    entry = table[_slot(table, (width + pair) * width + word)]
                    log_p = log_p if entry["key"] == _FREE else entry["log_p"]
            total, previous, pair = total - log_p, word, slot
        entropies[sentence] = total / (last - first + 1)
    return entropies
