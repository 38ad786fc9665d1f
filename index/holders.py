"""The sentences that hold any of many terms, in one pass and without postings."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex.index.finder import TermFinder
from moodex.index.shard import Shard
from moodex.index.spread import each_shard
from moodex.index.tokens import Term

_GOOD_LENGTH = 16
"""Of an example, in tokens."""


def holding(shards: Sequence[Shard], terms: Sequence[Term]) -> NDArray[np.bool_]:
    finder = TermFinder(list(dict.fromkeys(terms)))

    def mask(shard: Shard) -> NDArray[np.bool_]:
        return np.bincount(_found(shard, finder)[1], minlength=shard.entry.sentences) > 0

    return np.concatenate([*each_shard(mask, shards)])


def examples(shards: Sequence[Shard], terms: Sequence[Term], count: int) -> list[list[str]]:
    """For each of some distinct terms, up to `count` different sentences of a readable length."""
    finder = TermFinder(terms)

    def best(rows: pl.DataFrame, key: str) -> pl.DataFrame:
        ranked = rows.sort("oddness", maintain_order=True)
        ranked = ranked.unique(["term", key], keep="first", maintain_order=True)
        return ranked.filter(pl.int_range(pl.len()).over("term") < count)

    def candidates(shard: Shard) -> pl.DataFrame:
        found, sentences = _found(shard, finder)
        oddness = abs(np.diff(shard.bounds())[sentences].astype(int) - _GOOD_LENGTH)
        rows = pl.DataFrame({"term": found, "sentence": sentences, "oddness": oddness})
        rows = best(rows, "sentence").sort("sentence", maintain_order=True)
        return rows.with_columns(text=shard.sentences_at(rows["sentence"].to_numpy()))

    texts: list[list[str]] = [[] for _ in terms]
    chosen = best(pl.concat(each_shard(candidates, shards)), "text")
    for term, text in chosen.select("term", "text").iter_rows():
        texts[term].append(text)
    return texts


def _found(shard: Shard, finder: TermFinder) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Each occurrence's term and sentence."""
    column = shard.column().as_rated()
    found = finder.find(column)
    return found.terms, column.owners()[found.starts].astype(np.int64)
