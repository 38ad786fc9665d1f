"""What makes a record a harvest's snippet, and what makes two of them the same."""

from collections.abc import Iterable

import numpy as np
import xxhash
from numpy.typing import NDArray

FIELDS = ("id", "contents", "title", "url", "query", "source")
PROGRESS = "moodex.progress"
"""A harvest's record of finished words. It also marks the folder as a harvest."""

_hash = xxhash.xxh3_64_intdigest


def snippet_digests(urls: Iterable[str], texts: Iterable[str]) -> list[bytes]:
    """16 bytes for each snippet, from its address and text. In hexadecimal they are its `id`."""
    digest = xxhash.xxh3_128_digest
    return [digest(f"{url}\n{text}".encode()) for url, text in zip(urls, texts, strict=True)]


def short_hashes(digests: list[bytes]) -> NDArray[np.uint64]:
    """The first half of each digest."""
    return np.frombuffer(b"".join(digests), ">u8")[::2].astype(np.uint64)


def text_hashes(texts: Iterable[str]) -> NDArray[np.uint64]:
    return np.array([_hash(text.encode()) for text in texts], np.uint64)


class SeenHashes:
    """A set at 8 bytes a member. Python's takes several times that, too much for 116M sentences."""

    def __init__(self) -> None:
        self._runs: list[NDArray[np.uint64]] = []  # Sorted; each under half of the one before.

    def add(self, hashes: NDArray[np.uint64]) -> NDArray[np.intp]:
        """Add hashes, and return the positions of those that were new, in order."""
        new, positions = np.unique(hashes, return_index=True)
        for run in self._runs:
            absent = run.take(run.searchsorted(new), mode="clip") != new
            new, positions = new[absent], positions[absent]
        while self._runs and len(self._runs[-1]) <= 2 * len(new):
            new = np.concatenate([self._runs.pop(), new])
            new.sort(kind="stable")  # Merges two sorted runs in one pass.
        if len(new):
            self._runs.append(new)
        return np.sort(positions)
