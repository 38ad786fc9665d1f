"""The words whose contexts are most like a term's, by the cosine of their vectors."""

import numpy as np
import polars as pl

from moodex.affect.ratings import rated_terms
from moodex.affect.space import open_space
from moodex.affect.training import Progress, silent
from moodex.errors import MoodexError
from moodex.index import Index
from moodex.index.paging import page_of
from moodex.index.products import Floats
from moodex.index.threads import threaded_map

_BLOCK_WORDS = 2048


def similar_terms(
    index: Index,
    term: str,
    *,
    min_count: int = 1,
    limit: int | None = 20,
    progress: Progress = silent,
) -> pl.DataFrame:
    """`term`, `cosine` and `hits` of the words nearest to a word or phrase, nearest first."""
    page, (wanted,) = page_of(limit), rated_terms([term])
    space = open_space(index, progress)
    own = space.evidence([wanted])
    if not own.known[0]:
        problem = "never stands among other words" if own.hits[0] else "does not occur"
        raise MoodexError(f"{term[:60]!r} {problem} in {index.path}: try another term")
    vector, others = own.vectors[0].astype(np.float32), space.of_words

    def compare(start: int) -> Floats:
        return np.asarray(others.vectors[start : start + _BLOCK_WORDS].astype(np.float32) @ vector)

    cosines = np.concatenate(list(threaded_map(compare, range(0, len(space.words), _BLOCK_WORDS))))
    table = pl.DataFrame(
        {
            "term": space.words,
            "cosine": cosines.clip(-1, 1).astype(float).round(4),
            "hits": others.hits,
        }
    )
    return table.filter(
        others.known, pl.col("hits") >= min_count, pl.col("term") != " ".join(wanted)
    ).sort("cosine", descending=True, maintain_order=True)[page]
