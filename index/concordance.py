"""A page of a query's hits, as they were written and with their matches marked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex.errors import MoodexError
from moodex.index.manifest import FIELD_PREFIX, Manifest
from moodex.index.matching import Matcher, extents
from moodex.index.offsets import token_offsets
from moodex.index.paging import contenders
from moodex.index.places import OFFSET, SHIFT, Places, run_starts, union
from moodex.index.ranking import bm25
from moodex.index.shard import Shard
from moodex.index.threads import threaded_map

_COLUMNS = pl.Schema(
    {
        "hit": pl.Int64(),
        "source": pl.String(),
        "line": pl.Int64(),
        "left": pl.String(),
        "match": pl.String(),
        "right": pl.String(),
        "text": pl.String(),
        "spans": pl.List(pl.Array(pl.Int64(), 2)),
    }
)


@dataclass(frozen=True)
class Concordance:
    hits: int
    """All of them, as `count` gives."""
    lines: pl.DataFrame
    """The page. docs/search.md describes the columns."""


def concordance(
    matchers: Sequence[Matcher], manifest: Manifest, order: str, seed: int, page: slice
) -> Concordance:
    found = [matcher.hits() for matcher in matchers]
    total = sum(map(len, found))
    scores = None
    if order == "bm25":
        scores = bm25(matchers, found)
        rivals = contenders(scores, page)  # Equal scores keep their order, so pages never overlap.
        chosen = rivals[np.argsort(-scores[rivals], kind="stable")][page]
    elif order == "random":
        if seed < 0:
            raise MoodexError("a seed cannot be negative: give 0 or more")
        chosen = np.random.default_rng(seed).permutation(total)[page]
    elif order == "corpus":
        chosen = np.arange(*page.indices(total))
    else:
        raise MoodexError(f"there is no order {order!r}: choose corpus, bm25 or random")

    frames = [_COLUMNS.to_frame()]
    for matcher, hits, before in zip(
        matchers, found, np.cumsum([0, *map(len, found)]), strict=False
    ):
        ranks = np.flatnonzero((chosen >= before) & (chosen < before + len(hits)))
        ranks = ranks[chosen[ranks].argsort()]
        if len(ranks):
            frames.append(_segment_lines(matcher, hits[chosen[ranks] - before], ranks, manifest))
    lines = pl.concat(frames, how="diagonal").sort("hit", maintain_order=True)
    if scores is not None:
        lines = lines.with_columns(score=scores[chosen[lines["hit"].to_numpy()]])
    kept = {
        FIELD_PREFIX + name if name in (*_COLUMNS, "score") else name: FIELD_PREFIX + name
        for name in manifest.fields
    }
    absent = pl.repeat(None, len(lines), dtype=pl.String(), eager=True)
    fields = {name: lines.get_column(stored, default=absent) for name, stored in kept.items()}
    lines = lines.drop(kept.values(), strict=False).with_columns(**fields)
    return Concordance(total, lines.with_columns(pl.col("hit") + page.start + 1))


def _segment_lines(
    matcher: Matcher, hits: NDArray[np.int64], ranks: NDArray[np.int64], manifest: Manifest
) -> pl.DataFrame:
    """A document is shown by the first sentence in which each part of the query matches."""
    segment, parts = matcher.segment, matcher.within(hits).split()
    all_starts = (union(spans.values()) for part in parts for spans in part.matches())
    shown = union(starts[run_starts(matcher.hit_of(starts))] & ~OFFSET for starts in all_starts)
    starts, ends = map(np.concatenate, zip(*(extents(p.matches()) for p in parts), strict=True))
    unmarked = np.setdiff1d(hits, matcher.hit_of(shown))  # Such as the hits of `NOT good`.
    if segment.selected is not None:
        selected = np.flatnonzero(segment.selected)
        unmarked = selected[selected.searchsorted(unmarked)]
    shown = union([shown, unmarked << SHIFT])
    owners = ranks[hits.searchsorted(matcher.hit_of(shown))]
    tasks = zip(segment.shards, *map(segment.by_shard, (shown, starts, ends)), strict=True)
    lines = threaded_map(
        lambda task: _shard_lines(manifest, *task), (task for task in tasks if len(task[1]))
    )
    return pl.concat(lines, how="diagonal").with_columns(hit=owners)


def _shard_lines(
    manifest: Manifest, shard: Shard, sentences: Places, starts: Places, ends: Places
) -> pl.DataFrame:
    texts = shard.sentences_at(sentences >> SHIFT)
    lows, highs = (starts.searchsorted(sentences + step).tolist() for step in (0, OFFSET))
    pairs = np.column_stack([starts & OFFSET, (ends & OFFSET) - 1])  # Tokens, then characters.
    rows = []
    for text, low, high in zip(texts, lows, highs, strict=True):
        pairs[low:high] = token_offsets(text)[pairs[low:high], (0, 1)]
        start, end = pairs[low] if high > low else (0, 0)
        rows.append((text[:start], text[start:end], text[end:], text))
    spans = pl.DataFrame({"sentence": starts & ~OFFSET, "spans": pairs}).group_by("sentence").all()
    marked = (
        pl.DataFrame(rows, ["left", "match", "right", "text"], orient="row")
        .with_columns(sentence=sentences)
        .join(spans, "sentence", "left", maintain_order="left")
        .select(pl.exclude("sentence", "spans"), pl.col("spans").fill_null([]))
    )
    documents: pl.DataFrame = shard.documents()[shard.document_numbers()[sentences >> SHIFT]]
    names = pl.Series(manifest.sources, dtype=pl.String).gather(documents["source"])
    about = documents.select("line", pl.selectors.starts_with(FIELD_PREFIX), source=names)
    return about.hstack(marked)
