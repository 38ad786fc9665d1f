"""Leaving out sentences that an index already has."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex.index.shard import Shard
from moodex.index.snippets import SeenHashes, text_hashes


class Deduplicator:
    def __init__(self, shards: Iterable[Shard]) -> None:
        self.dropped = 0
        self._seen = SeenHashes()
        for shard in shards:
            self._seen.add(_hashes(shard.sentences()))

    def unseen(
        self, documents: pl.DataFrame, sentences: pl.Series
    ) -> tuple[pl.DataFrame, pl.Series]:
        """The sentences that come for the first time, and the documents that are left with any."""
        new = self._seen.add(_hashes(sentences))
        self.dropped += len(sentences) - len(new)
        owners = np.repeat(np.arange(len(documents)), documents["sentences"].to_numpy())
        sizes = np.bincount(owners[new], minlength=len(documents)).astype(np.uint32)
        return documents.with_columns(sentences=sizes).filter(sizes > 0), sentences.gather(new)


def _hashes(sentences: pl.Series) -> NDArray[np.uint64]:
    """Sentences are the same if they differ only in white space or in how accents are encoded."""
    plain = sentences.str.strip_chars().str.replace_all(r"\s{2,}|[^\S ]", " ").str.normalize("NFC")
    return text_hashes(plain.to_list())
