"""The words that stand near a query's matches, scored as in Evert (2008).

A token counts once, however many windows cover it, and the matches themselves do not count.
"""

from collections.abc import Iterable

import numpy as np
import polars as pl

from moodex import limits
from moodex.errors import MoodexError
from moodex.index import similarity
from moodex.index.matching import Matcher, extents
from moodex.index.paging import contenders
from moodex.index.places import OFFSET, SHIFT, Places
from moodex.index.shard import Shard, summed
from moodex.index.threads import threaded_map

METRICS = ("log_dice", "pmi", "log_likelihood")
_PMI_MIN_COUNT = 5
"""Without a floor, words that occur once lead any list by PMI."""


def collocates(
    matchers: Iterable[Matcher],
    left: int,
    right: int,
    metric: str,
    min_count: int | None,
    page: slice,
) -> pl.DataFrame:
    if not (min(left, right) >= 0 and 0 < max(left, right) <= limits.DISTANCE):
        raise MoodexError(f"a window takes 1 to {limits.DISTANCE:,} words, on one side or both")
    order = {name.replace("_", ""): name for name in METRICS}.get(
        metric.lower().replace("-", "").replace("_", "")
    )
    if order is None:
        raise MoodexError(f"there is no metric {metric!r}: choose logdice, pmi or log-likelihood")
    nodes = 0

    def tasks() -> Iterable[tuple[Shard, Places, Places]]:
        nonlocal nodes
        for matcher in matchers:
            segment, parts = matcher.segment, [extents(p.matches()) for p in matcher.split()]
            starts, ends = map(np.concatenate, zip(*parts, strict=True))
            nodes += len(starts)
            yield from zip(segment.shards, *map(segment.by_shard, (starts, ends)), strict=True)

    table = summed(threaded_map(lambda task: _count(*task, left, right), tasks()), "token")
    slots, total = (np.float64(table[name].sum()) for name in ("count", "occurrences"))
    if min_count is None:
        min_count = _PMI_MIN_COUNT if order == "pmi" else 1
    table = table.filter(pl.col("count") >= max(min_count, 1))
    measures = {
        "log_dice": (similarity.log_dice, np.array(float(nodes))),
        "pmi": (similarity.pmi, np.array(slots)),
        "log_likelihood": (similarity.log_likelihood, np.array(slots)),
    }

    def scores(name: str) -> similarity.Numbers:
        measure, of_node = measures[name]
        joint, alone = (table[column].to_numpy() * 1.0 for column in ("count", "occurrences"))
        return measure(joint, of_node, alone, total)

    table = table[contenders(scores(order), page)]
    return (
        table.select(pl.col("token").alias("collocate"), "count", "occurrences")
        .with_columns(**{name: scores(name) for name in METRICS})
        .sort(order, "count", "collocate", descending=[True, True, False])
    )[page]


def _count(shard: Shard, starts: Places, ends: Places, left: int, right: int) -> pl.DataFrame:
    bounds, sentences = shard.bounds(), starts >> SHIFT
    opening = bounds[sentences].astype(np.int64)
    # For each match, where its left window starts, it starts, it ends, and its right window ends.
    edges = np.empty((len(starts), 4), np.int64)
    edges[:, 1], edges[:, 2] = opening + (starts & OFFSET), opening + (ends & OFFSET)
    edges[:, 3] = np.minimum(edges[:, 2] + right, bounds[sentences + 1])
    edges[:-1, 3] = np.minimum(edges[:-1, 3], edges[1:, 1])
    edges[:, 0] = np.maximum(edges[:, 1] - left, opening)
    edges[1:, 0] = np.maximum(edges[1:, 0], edges[:-1, 3])
    lengths = np.diff(edges.ravel(), prepend=0, append=bounds[-1])
    inside = np.zeros(len(lengths), bool)
    inside[1::2] = True
    vocabulary = shard.occurrences()
    return vocabulary.with_columns(
        count=shard.count_tokens(inside.repeat(lengths), len(vocabulary))
    )
