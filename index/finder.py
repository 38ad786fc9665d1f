"""Finding every occurrence of many words and phrases in a token column at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex import limits
from moodex.errors import MoodexError
from moodex.index.column import Column
from moodex.index.tokens import Term


@dataclass(frozen=True)
class Occurrences:
    """Term `terms[i]` starts at `starts[i]`. Sorted by start, then by length; they may overlap."""

    starts: NDArray[np.int64]
    terms: NDArray[np.int32]


class Trie:
    """Distinct terms. A token's own node is its word number; 0 stands for tokens that none has."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.lengths = np.fromiter(map(len, terms), np.int32, len(terms))
        if self.lengths.max(initial=0) > limits.TERM_TOKENS:
            longest = terms[int(self.lengths.argmax())]
            raise MoodexError(
                f"the term starting {' '.join(longest)[:40]!r} has more than "
                f"{limits.TERM_TOKENS} words: give one word or phrase a line"
            )
        self.numbers = numbers = dict(zip(dict.fromkeys(chain.from_iterable(terms)), count(1)))
        self.width = len(numbers) + 1
        edges: dict[int, int] = {}
        ends = []
        for term in terms:
            node = numbers[term[0]] if term else 0
            for token in term[1:]:
                key = node * self.width + numbers[token]
                node = edges.setdefault(key, self.width + len(edges))
            ends.append(node)
        self.ends = np.array(ends, np.int32)
        """Each term's node."""
        self.term_at = np.full(self.width + len(edges), -1, np.int32)
        self.term_at[self.ends] = np.arange(len(terms))
        self.term_at[0] = -1
        self.keys = np.array(sorted(edges), np.int64)
        """Of the edges: parent * width + word."""
        self.children = np.array([edges[key] for key in self.keys.tolist()], np.int32)


class TermFinder(Trie):
    def __init__(self, terms: Sequence[Term]) -> None:
        super().__init__(terms)
        self._words = WordNumbers(list(self.numbers))
        parents, words = np.divmod(self.keys, self.width)
        firsts = parents.searchsorted(np.arange(len(self.term_at) + 1))
        self._edges = firsts, words.astype(np.int32), self.children

    def words(self, column: Column) -> NDArray[np.int32]:
        """For each id of the column, the number of the one-token term that it is, or -1."""
        return self.term_at[self._nodes(column)]

    def find(self, column: Column, first: int | None = None) -> Occurrences:
        """Of all terms, or only of so many of the `first`."""
        from moodex.index.trie_walk import walk  # Numba takes a while to import.

        term_at = (
            self.term_at if first is None else np.where(self.term_at < first, self.term_at, -1)
        )
        arrays = column.tokens, column.bounds, self._nodes(column), term_at, self._edges
        found = room = len(column.tokens)
        while found >= room:  # Once more, if phrases make the occurrences outnumber the tokens.
            room = found + 1
            starts, terms = np.empty(room, np.int64), np.empty(room, np.int32)
            found = walk(*arrays, starts, terms)
        return Occurrences(starts[:found], terms[:found])

    def _nodes(self, column: Column) -> NDArray[np.int32]:
        return self._words.numbers(column.vocabulary)


class WordNumbers:
    """Numbers distinct words from 1. Unlike a dict, it lets other threads run meanwhile."""

    def __init__(self, words: Sequence[str] | pl.Series) -> None:
        self._words = pl.concat([pl.Series([""]), pl.Series(words, dtype=pl.String)], rechunk=True)
        self._seed = next(s for s in count() if self._words.hash(s).is_unique().all())
        hashes = self._words.hash(self._seed).to_numpy()
        self._order = hashes.argsort().astype(np.int32)
        self._hashes = hashes[self._order]

    def __len__(self) -> int:
        return len(self._words) - 1

    def __reduce__(self) -> tuple[type, tuple[pl.Series]]:
        """Polars may hash in another way on another machine."""
        return WordNumbers, (self._words[1:],)

    def numbers(self, words: pl.Series) -> NDArray[np.int32]:
        """0 for an unknown word."""
        slots = self._hashes.searchsorted(words.hash(self._seed).to_numpy())
        numbers = self._order.take(slots, mode="clip")
        numbers *= (self._words.gather(numbers) == words).to_numpy()
        return numbers
