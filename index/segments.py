"""Runs of shards that a query treats as one, since each run costs it a fixed time."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from moodex.index.locator import Locator
from moodex.index.places import SHIFT, Places
from moodex.index.shard import Shard, first_sentences, shard_runs

_TOKENS = 100_000_000
"""Postings are built in memory, at 8 bytes a token."""


@dataclass(frozen=True)
class Segment:
    """Its sentences are numbered from 0. `locator` knows nothing of the shards' selections."""

    shards: Sequence[Shard]
    locator: Locator

    @functools.cached_property
    def firsts(self) -> NDArray[np.int64]:
        return first_sentences(self.shards)

    @functools.cached_property
    def selected(self) -> NDArray[np.bool_] | None:
        masks = [shard.selected for shard in self.shards if shard.selected is not None]
        return np.concatenate(masks) if masks else None

    @functools.cached_property
    def lengths(self) -> NDArray[np.uint32]:
        """Each sentence's number of tokens."""
        return np.concatenate([np.diff(shard.bounds()) for shard in self.shards])

    @functools.cached_property
    def openers(self) -> NDArray[np.uint32]:
        """For each sentence, the first of its document, which stands for the document."""
        sizes = np.concatenate([shard.document_sizes() for shard in self.shards])
        return np.repeat((np.cumsum(sizes) - sizes).astype(np.uint32), sizes)

    def by_shard(self, places: Places) -> Iterator[Places]:
        """Each shard's part of some places, with its own sentence numbers."""
        lifts = self.firsts << SHIFT
        for part, lift in zip(
            np.split(places, places.searchsorted(lifts[1:-1])), lifts[:-1], strict=True
        ):
            yield part - lift


def segments_of(shards: Sequence[Shard], cache: Path) -> list[Segment]:
    """An append changes only the last of these, so the others keep their cached postings."""
    runs = list(shard_runs(shards, _TOKENS))
    return [Segment(run, Locator(run, cache, alone=len(runs) == 1)) for run in runs]
