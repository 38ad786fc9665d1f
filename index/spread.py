"""Passes over shards, here or on a cluster. The same function serves both."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any

from moodex.index.allowance import allowance
from moodex.index.threads import threaded_map

if TYPE_CHECKING:
    from moodex.index.shard import Shard

_LONGEST_RUN = 200
"""In shards. This is the most work that is lost with a worker."""


def over_runs[R](
    function: Callable[..., R], shards: Sequence[Shard], *more: Sequence[Any]
) -> Iterator[R]:
    """The results for runs of neighbouring shards, in order. Without a cluster, all are one run.

    The function also gets the run's part of `more` lists with an entry for each shard. It should
    add up what it can, since its result travels. A closure must not name a Numba function, which
    would be compiled anew for each task.
    """
    cluster, stored = allowance.get().cluster, [shard for shard in shards if shard.entry.files]
    if not cluster or not stored:
        return iter([function(shards, *more)])
    count = min(len(shards), max(cluster.slots(), -(-len(shards) // _LONGEST_RUN)))
    cuts = pairwise(len(shards) * i // count for i in range(count + 1))
    runs = ([part[a:b] for part in (shards, *more)] for a, b in cuts)
    return cluster.map(lambda run: function(*run), runs, stored[0].folder)


def each_shard[R](function: Callable[[Shard], R], shards: Sequence[Shard]) -> Iterator[R]:
    """For results that are small beside a shard."""
    return chain.from_iterable(over_runs(partial(_listed, function), shards))


def _listed[R](function: Callable[[Shard], R], shards: Sequence[Shard]) -> list[R]:
    return list(threaded_map(function, shards))
