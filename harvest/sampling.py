"""A uniform sample of snippets for every word at once, in one pass and in any order.

Each pair of a word and a snippet gets a pseudo-random lot from the seed, the word and the
snippet's hash, and a word keeps its lowest lots (a bottom-k sample). So the sample depends on
neither the order of the files nor the batches, and a snippet met twice has the same lot twice.

A ticket is the word's number in the high bits of 64 and its lot in the rest. Sorted tickets are
therefore grouped by word, best first.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from moodex.index.snippets import text_hashes
from moodex.index.tokens import Term

type Array = NDArray[np.uint64]

_PART_TICKETS = 4_000_000


class Lottery:
    def __init__(self, terms: list[Term], per_word: int, seed: int) -> None:
        self.words, self.per_word = len(terms), per_word
        self.word_bits = np.uint64(max(len(terms), 1).bit_length())
        self._shift = np.uint64(64) - self.word_bits
        self._salts = text_hashes(f"{seed} {' '.join(term)}" for term in terms)

    def tickets(self, words: NDArray[np.integer], snippet_hashes: Array) -> Array:
        lots: Array = snippet_hashes ^ self._salts[words]
        for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):  # SplitMix64
            lots ^= lots >> np.uint64(shift)
            lots *= np.uint64(factor)
        lots >>= self.word_bits
        lots |= self.first_tickets(words)
        return lots

    def first_tickets(self, words: NDArray[np.integer]) -> Array:
        return words.astype(np.uint64) << self._shift

    def words_of(self, tickets: Array) -> NDArray[np.int64]:
        return (tickets >> self._shift).view(np.int64)

    def winners(self, tickets: Array, places: Array, *, runs: bool = False) -> tuple[Array, Array]:
        """Each word's lowest distinct tickets in order, each with the first of its places.

        `runs` says that the tickets are a few sorted runs, which a stable sort merges quickest.
        """
        order = np.argsort(tickets, stable=runs)
        tickets = tickets[order]
        distinct = np.ones(len(tickets), bool)
        distinct[1:] = tickets[1:] != tickets[:-1]
        starts = np.flatnonzero(distinct)
        tickets, places = tickets[starts], np.minimum.reduceat(places[order], starts)
        words, k = self.words_of(tickets), self.per_word
        wins = np.ones(len(tickets), bool)
        wins[k:] = words[k:] != words[:-k]
        return tickets[wins], places[wins]


class Reservoir:
    """The winners so far, at 16 bytes each. It is kept in parts, which are merged one by one."""

    def __init__(self, lottery: Lottery) -> None:
        self._lottery = lottery
        step = max(1, _PART_TICKETS // lottery.per_word)
        self._edges = lottery.first_tickets(np.arange(step, lottery.words, step))
        self._parts: list[list[tuple[Array, Array]]] = [[] for _ in range(len(self._edges) + 1)]
        self.bars: Array = lottery.first_tickets(np.arange(1, lottery.words + 1))
        """Only a ticket below its word's bar can still win."""

    def add(self, tickets: Array, places: Array) -> None:
        """Add sorted tickets."""
        cuts = [0, *tickets.searchsorted(self._edges).tolist(), len(tickets)]
        for runs, (start, end) in zip(self._parts, pairwise(cuts), strict=True):
            if start < end:
                runs.append((tickets[start:end].copy(), places[start:end].copy()))
                if 2 * sum(len(run) for run, _ in runs) > 3 * len(runs[0][0]):
                    self._merge(runs)

    def drain(self) -> Array:
        """Each winner as its place in the high bits and its word in the low ones, in order."""
        drained = [np.empty(0, np.uint64)]
        for runs in filter(None, self._parts):
            self._merge(runs)
            tickets, places = runs.pop()
            words = self._lottery.words_of(tickets).view(np.uint64)
            drained.append(places << self._lottery.word_bits | words)
        winners = np.concatenate(drained)
        winners.sort()
        return winners

    def _merge(self, runs: list[tuple[Array, Array]]) -> None:
        lottery = self._lottery
        tickets, places = map(np.concatenate, zip(*runs, strict=True))
        tickets, places = lottery.winners(tickets, places, runs=True)
        runs[:] = [(tickets, places)]
        words, last = lottery.words_of(tickets), lottery.per_word - 1
        full = np.flatnonzero(words[last:] == words[: max(len(words) - last, 0)]) + last
        self.bars[words[full]] = tickets[full]
