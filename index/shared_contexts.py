"""The binary context vectors of the 2013 paper, in which every word of the corpus is a feature."""

from collections.abc import Iterator, Sequence

import numba
import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from moodex.index.contexts import Window, count_contexts
from moodex.index.finder import WordNumbers
from moodex.index.pairs import PairCounts, require_table
from moodex.index.shard import Shard, joint_vocabulary
from moodex.index.tallies import Tallies
from moodex.index.threads import threaded_map
from moodex.index.tokens import SKIN_TONE, Term


def count_shared_contexts(
    shards: Sequence[Shard], rows: Sequence[Term], cols: Sequence[Term], width: int
) -> PairCounts:
    """The distinct words within `width` of each term, and those that each pair has in common."""
    if len(rows) < len(cols):
        return count_shared_contexts(shards, cols, rows, width).turned()
    require_table(len(rows), len(cols), 4)
    words = WordNumbers(
        joint_vocabulary(shards)
        .sort("hits", descending=True)
        .select(pl.col("token").str.replace_all(SKIN_TONE, "").unique(maintain_order=True))
        .to_series()
    )

    def vectors(terms: Sequence[Term]) -> Iterator[Tallies]:
        counted = count_contexts(shards, terms, words, [Window(width, sided=False)])
        return (block.windows[0] for block in counted)

    of_cols = sparse.vstack(list(vectors(cols)), "csr")
    holders = of_cols.tocsc()

    def shared(block: Tallies) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        arrays = block.indptr, block.indices, holders.indptr, holders.indices
        return _shared(*arrays, len(cols)), np.diff(block.indptr)

    ranks = words.numbers(pl.Series([term[0] if len(term) == 1 else "" for term in rows]))
    order, done = np.lexsort((ranks, ranks == 0)), 0
    joint, of_rows = np.empty((len(rows), len(cols)), np.int32), np.empty(len(rows), np.int64)
    for counts, sizes in threaded_map(shared, vectors([rows[i] for i in order.tolist()])):
        here, done = order[done : done + len(sizes)], done + len(sizes)
        joint[here], of_rows[here] = counts, sizes
    return PairCounts(joint, of_rows, np.diff(of_cols.indptr).astype(np.int64), len(words))


@numba.njit(nogil=True, cache=True)
def _shared(
    starts: NDArray[np.int32],
    contexts: NDArray[np.int32],
    holder_starts: NDArray[np.int32],
    holders: NDArray[np.int32],
    width: int,
) -> NDArray[np.int32]:
    """Each of a row's contexts counts once for every column that has it too."""
    counts = np.zeros((len(starts) - 1, width), np.int32)
    for number, row in enumerate(counts):
        for context in contexts[starts[number] : starts[number + 1]]:
            for i in range(
                np.uint64(holder_starts[context]), np.uint64(holder_starts[context + 1])
            ):
                row[np.uint64(holders[i])] += 1
    return counts
