"""Counting the words round every occurrence of many terms, from the token column.

The terms are cut into blocks. A pass over the corpus starts with all that are still to do, and
gives up the last ones whenever the counts outgrow their room. Those wait for the next pass.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from moodex.index.allowance import release_memory, spare_memory
from moodex.index.context_loops import Stream, append_runs, count_rows, invert
from moodex.index.finder import TermFinder, WordNumbers
from moodex.index.shard import Shard, shard_runs
from moodex.index.spread import over_runs
from moodex.index.tallies import Tallies, added, bytes_of
from moodex.index.threads import threaded_map
from moodex.index.tokens import Term

_TOKENS_SHARE, _FIRST_SHARE, _LATER_SHARE = 0.18, 0.42, 0.3
"""Of the spare memory: for the shards that are read together, and for the counts of a pass.
After the first pass, the caller holds what it has made of the earlier counts."""
_TOKEN_BYTES = 6
_MOST_TOKENS = 88_000_000
"""In one group of shards. Even with a shard more, its counts in a window of 10 fit 32 bits."""
_BLOCK_TOKENS, _BLOCK_TERMS = 30_000_000, 4096


@dataclass(frozen=True)
class Window:
    width: int
    sided: bool
    """Whether right-hand contexts get columns of their own, after the left-hand ones."""


@dataclass(frozen=True)
class ContextCounts:
    """Of a block of terms."""

    hits: NDArray[np.int64]
    """The sentences that hold each term."""
    windows: list[Tallies]
    """For each window, terms by context words. A window stops at the sentence's ends."""


def count_contexts(
    shards: Sequence[Shard],
    terms: Sequence[Term],
    words: WordNumbers,
    windows: Sequence[Window],
) -> Iterator[ContextCounts]:
    cuts = _cuts(len(terms), sum(s.entry.tokens for s in shards))
    while len(cuts) > 1:
        share = _LATER_SHARE if cuts[0] else _FIRST_SHARE
        counter = _Counter(TermFinder(terms[cuts[0] :]), words, windows, share)
        spans = list(pairwise(cut - cuts[0] for cut in cuts))
        parts = over_runs(partial(counter.count, spans), shards)
        total = next(parts)
        for part in parts:
            del total[len(part) :]
            _add(total, part.__getitem__, share)
            part.clear()
        del cuts[: len(total)]
        total.reverse()
        while total:  # So that a block is freed as soon as the caller is done with it.
            yield total.pop()
        release_memory()


def _cuts(terms: int, tokens: int) -> list[int]:
    """Each block is a fixed share of all before it. By Zipf's law, they are then equal work."""
    slowness, cuts = min(max(tokens // _BLOCK_TOKENS, 8), 128), [0]
    while len(cuts) == 1 or cuts[-1] < terms:
        cuts.append(min(terms, cuts[-1] + min(1 + cuts[-1] // slowness, _BLOCK_TERMS)))
    return cuts


_NOTHING = ContextCounts(np.empty(0, np.int64), [])


def _add(total: list[ContextCounts], more: Callable[[int], ContextCounts], share: float) -> None:
    """Add `more(i)` to each block, and drop the last ones while there is no room for them."""

    def size(block: ContextCounts) -> int:
        return sum(map(bytes_of, block.windows))

    def grown(task: tuple[int, ContextCounts]) -> ContextCounts:
        old, new = task[1], more(task[0])
        if not len(old.hits):
            return new
        return ContextCounts(
            old.hits + new.hits, [*map(added, old.windows, new.windows, strict=True)]
        )

    room = spare_memory(share) - sum(map(size, total))
    for i, block in enumerate(threaded_map(grown, enumerate(total))):
        if i < len(total):
            room, total[i] = room + size(total[i]) - size(block), block
        while room < 0 and len(total) > 1:
            room += size(total.pop())


@dataclass(frozen=True)
class _Counter:
    terms: TermFinder
    words: WordNumbers
    windows: Sequence[Window]
    share: float

    def count(self, spans: list[tuple[int, int]], shards: Sequence[Shard]) -> list[ContextCounts]:
        """The blocks of as many of the first spans of terms as there is room for."""
        total = [_NOTHING] * len(spans)
        tokens = min(spare_memory(_TOKENS_SHARE) // _TOKEN_BYTES, _MOST_TOKENS)
        for group in shard_runs(shards, tokens):
            _add(total, self._read(group, spans[: len(total)]), self.share)
            release_memory()
        return total

    def _read(
        self, shards: Sequence[Shard], spans: list[tuple[int, int]]
    ) -> Callable[[int], ContextCounts]:
        """Gives a function that counts a span's terms in these shards."""
        size, other = spans[-1][1], len(self.words)
        offsets = np.cumsum([0] + [s.entry.tokens + s.entry.sentences + 1 for s in shards])
        stream: Stream = np.empty(offsets[-1], "u2" if other < 0xFFFF else "u4")

        def inverted(i: int) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int64]]:
            column = shards[i].column().as_rated()
            ids = self.words.numbers(column.vocabulary) - 1
            ids[ids < 0] = other
            found = self.terms.find(column, size)
            arrays = column.tokens, column.bounds, found.starts, found.terms
            return invert(ids, *arrays, size, stream, offsets[i])

        parts = list(threaded_map(inverted, range(len(shards))))
        hits = np.sum([part[2] for part in parts], axis=0)
        before = np.sum([part[1] for part in parts], axis=0)  # the occurrences of all earlier terms

        def block(i: int) -> ContextCounts:
            a, b = spans[i]
            starts = before[a : b + 1] - before[a]
            places, filled = np.empty(starts[-1], np.int32), starts[:-1].copy()
            for shard_places, bounds, _ in parts:
                append_runs(places, filled, shard_places, bounds[a : b + 1])
            occurrences = stream, places, starts, self.terms.lengths[a:b], other
            tables = [
                sparse.csr_array(
                    count_rows(*occurrences, w.width, w.sided), (b - a, other * (1 + w.sided))
                )
                for w in self.windows
            ]
            return ContextCounts(hits[a:b], tables)

        return block
