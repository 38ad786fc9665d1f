"""Lists of words and n-grams by frequency, and keywords against a reference corpus.

Most n-grams occur once, and a table of them all would be as large as the corpus. So a first pass
only counts hashes into buckets. No n-gram is commoner than its bucket, and a second pass counts
exactly those whose bucket is full enough.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex import limits
from moodex.errors import MoodexError
from moodex.index import similarity
from moodex.index.column import Column
from moodex.index.places import ranges
from moodex.index.shard import Shard, joint_vocabulary, summed
from moodex.index.threads import threaded_map
from moodex.index.wildcards import fits

_MOST_BITS = 26
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_KEY_NGRAM_MIN_COUNT = 5


@dataclass(frozen=True)
class _Ngrams:
    """The n-grams of `size` words, one of which fits `like`, hashed to `bits`."""

    size: int
    like: str | None
    bits: int

    def find(self, column: Column) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The positions at which they start, and their buckets."""
        words, tokens, bounds = column.vocabulary, column.tokens, column.bounds
        room = np.maximum(np.diff(bounds).astype(np.int64) - self.size + 1, 0)
        starts = ranges(bounds[:-1], room)
        if self.like:
            fitting = np.cumsum(np.append(False, fits(words, self.like).to_numpy()[tokens]))
            starts = starts[fitting[starts + self.size] > fitting[starts]]
        word_hashes, hashes = words.hash().to_numpy(), np.zeros(len(starts), np.uint64)
        for i in range(self.size):
            hashes += word_hashes.take(tokens[i:].take(starts))
            hashes *= _MIXER
        hashes >>= np.uint64(64 - self.bits)
        return starts, hashes.view(np.int64)

    def bucket_counts(self, shards: Sequence[Shard]) -> NDArray[np.unsignedinteger]:
        counts = np.zeros(1 << self.bits, "u4" if _tokens(shards) < 2**32 else "u8")
        for _, buckets in threaded_map(lambda shard: self.find(shard.column()), shards):
            np.add.at(counts, buckets, counts.dtype.type(1))
        return counts

    def count(self, shards: Sequence[Shard], wanted: NDArray[np.bool_]) -> pl.DataFrame:
        """Exact counts of all n-grams in the `wanted` buckets."""

        def in_shard(shard: Shard) -> pl.DataFrame:
            column = shard.column()
            starts, buckets = self.find(column)
            starts, tokens, words = starts[wanted[buckets]], column.tokens, column.vocabulary
            ids = {str(i): tokens[starts + i] for i in range(self.size)}
            sentences = column.bounds.searchsorted(starts.astype(np.uint32), "right")
            counted = (
                pl.DataFrame({**ids, "sentence": sentences})
                .group_by(*ids)
                .agg(occurrences=pl.len(), hits=pl.col("sentence").n_unique())
            )
            spelt = (pl.lit(words.gather(counted[name])) for name in ids)
            return counted.select(
                pl.concat_str(spelt, separator=" ").alias("term"),
                pl.col("occurrences", "hits").cast(pl.Int64),
            )

        return summed(threaded_map(in_shard, shards), "term")


def frequencies(
    shards: Sequence[Shard], size: int, like: str | None, min_count: int, limit: int | None
) -> pl.DataFrame:
    if size == 1:
        table = _words(shards, like)
    else:
        ngrams = _ngrams(shards, size, like)
        counts = ngrams.bucket_counts(shards)
        floor = min_count
        if limit and 2 * limit < len(counts):
            floor = max(floor, int(np.partition(counts, -2 * limit)[-2 * limit]))
        while True:
            table = ngrams.count(shards, counts >= floor)
            if floor == min_count or (table["occurrences"] >= floor).sum() >= (limit or 0):
                break
            floor = max(min_count, floor // 2)
    return (
        table.filter(pl.col("occurrences") >= min_count)
        .with_columns(per_million=_per_million("occurrences", _tokens(shards)))
        .sort("occurrences", "term", descending=[True, False])
    )


def keywords(
    shards: Sequence[Shard],
    reference: Sequence[Shard],
    size: int,
    like: str | None,
    min_count: int | None,
) -> pl.DataFrame:
    min_count = min_count or (1 if size == 1 else _KEY_NGRAM_MIN_COUNT)
    own_total, other_total = _tokens(shards), _tokens(reference)
    if not other_total:
        raise MoodexError("the reference corpus is empty: loosen --against-where")
    if size == 1:
        own, other = _words(shards, like), _words(reference, like)
    else:
        ngrams = _ngrams(shards, size, like)
        wanted = ngrams.bucket_counts(shards) >= min_count
        own, other = ngrams.count(shards, wanted), ngrams.count(reference, wanted)
    table = (
        own.filter(pl.col("occurrences") >= min_count)
        .join(other.select("term", reference="occurrences"), "term", "left")
        .fill_null(0)
    )
    here, there = (table[name].to_numpy().astype(float) for name in ("occurrences", "reference"))
    return table.select(
        "term",
        "occurrences",
        _per_million("occurrences", own_total).alias("per_million"),
        "reference",
        _per_million("reference", other_total).alias("reference_per_million"),
        log_likelihood=similarity.log_likelihood(
            here, np.array(float(own_total)), here + there, own_total + other_total
        ),
        # Hardie's Log Ratio, which gives a term that the reference lacks half an occurrence.
        log_ratio=np.log2(here * other_total / (np.maximum(there, 0.5) * own_total)),
    ).sort("log_likelihood", "term", descending=[True, False])


def _words(shards: Sequence[Shard], like: str | None) -> pl.DataFrame:
    table = joint_vocabulary(shards).rename({"token": "term"})
    return table.filter(fits(table["term"], like)) if like else table


def _ngrams(shards: Sequence[Shard], size: int, like: str | None) -> _Ngrams:
    if not 1 <= size <= limits.NGRAM_TOKENS:
        raise MoodexError(f"an n-gram has 1 to {limits.NGRAM_TOKENS} words, not {size}")
    return _Ngrams(size, like, min(_tokens(shards).bit_length() + 1, _MOST_BITS))


def _tokens(shards: Sequence[Shard]) -> int:
    return sum(shard.sizes()[2] for shard in shards)


def _per_million(column: str, tokens: int) -> pl.Expr:
    return pl.col(column) * 1e6 / tokens
