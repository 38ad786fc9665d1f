"""Counting the patterns `X and Y`: the pairs of words that stand round a given word."""

from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from moodex.index.finder import TermFinder
from moodex.index.shard import Shard, shard_runs
from moodex.index.spread import over_runs
from moodex.index.tallies import Tallies, added
from moodex.index.threads import threaded_map

_NO_WORD = -1
_TOKENS_AT_ONCE = 50_000_000


def count_flanks(
    shards: Sequence[Shard],
    words: Sequence[str],
    groups: Sequence[Sequence[int]],
    most: int | None,
) -> list[Tallies]:
    """A table of left words by right words for each group of middle words.

    With `most`, about that many tokens are read, from sentences spread over the whole corpus.
    """
    finder, shape = TermFinder([(word,) for word in words]), (len(words), len(words))
    group_of = np.full(len(words) + 1, -1, np.int16)
    for number, group in enumerate(groups):
        group_of[group] = number
    step = 1 + sum(shard.sizes()[2] for shard in shards) // most if most else 1

    def triples(shard: Shard) -> NDArray[np.int32]:
        column = shard.column().as_rated()
        if step > 1:
            column = column.only(np.cumsum(np.diff(column.bounds) > 0) % step == 0)
        ids = np.insert(finder.words(column)[column.tokens], column.bounds.astype(int), _NO_WORD)
        places = np.flatnonzero((group_of >= 0)[ids])
        places = places[(ids[places - 1] != _NO_WORD) & (ids[places + 1] != _NO_WORD)]
        return np.array([group_of[ids[places]], ids[places - 1], ids[places + 1]])

    def tables(some: Sequence[Shard]) -> list[Tallies]:
        middles, left, right = np.hstack(list(threaded_map(triples, some)))
        chosen = (np.flatnonzero(middles == number) for number in range(len(groups)))
        return [
            sparse.csr_array((np.ones(len(i), "i4"), (left[i], right[i])), shape) for i in chosen
        ]

    at_once = _TOKENS_AT_ONCE * step
    return _sums(over_runs(lambda run: _sums(map(tables, shard_runs(run, at_once))), shards))


def _sums(parts: Iterable[list[Tallies]]) -> list[Tallies]:
    return reduce(lambda total, more: [*map(added, total, more, strict=True)], parts)
