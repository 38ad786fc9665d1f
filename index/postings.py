"""Every word's places in a run of shards, turned out of their token columns and cached.

The file is one int64 array: a checksum of the rest, the numbers of words and of places, the bounds
of each word's places and of its spelling, its first eight bytes as a number, the places, and the
spellings in UTF-8, sorted, each closed by a line feed.
"""

import bisect
import errno
import functools
import shutil
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex.index.atomic import atomic_write
from moodex.index.deadline import require_time
from moodex.index.places import NOWHERE, Places, places_of, ranges
from moodex.index.shard import Shard, first_sentences
from moodex.index.threads import threaded_each

_HEADER = 3
_SPARE_DISK = 4
"""Times the file's size. Nobody asked for it, so it must not fill the disk."""


class Postings:
    def __init__(self, data: NDArray[np.int64]) -> None:
        self._data = data
        sections = _sections(data)
        self._bounds, self._spelling_bounds, _, self._places, self._spellings = sections
        self.places = functools.lru_cache(1 << 16)(self._places_of_word)
        # Python reads single items of these several times as fast as those of arrays.
        self._views = [section.data for section in sections]

    @classmethod
    def load(cls, path: Path) -> Postings:
        return cls(np.asarray(np.load(path, mmap_mode="r")))

    def save(self, path: Path) -> None:
        with atomic_write(path) as file:
            if shutil.disk_usage(path.parent).free < _SPARE_DISK * self._data.nbytes:
                raise OSError(errno.ENOSPC, "the disk is nearly full")
            np.save(file, self._data)

    def is_sound(self) -> bool:
        return bool(self._data[0] == zlib.crc32(self._data[1:].data))

    def _places_of_word(self, word: str) -> Places:
        bounds, ends, heads, _, spellings = self._views
        wanted = word.encode() + b"\n"
        head = int.from_bytes(wanted[:8].ljust(8, b"\n"))
        low = bisect.bisect_left(heads, head)
        high = bisect.bisect_right(heads, head, low)

        def spelling(number: int) -> bytes:
            return spellings[ends[number] : ends[number + 1]].tobytes()

        number = bisect.bisect_left(range(high), wanted, low, key=spelling)
        if number == high or spelling(number) != wanted:
            return NOWHERE
        return self._places[bounds[number] : bounds[number + 1]]

    def places_of_any(self, words: pl.Series) -> Places:
        require_time()
        numbers = self._words.is_in(words.implode()).arg_true().to_numpy()
        starts = self._bounds[numbers]
        places = self._places[ranges(starts, self._bounds[numbers + 1] - starts)]
        places.sort()
        return places

    @functools.cached_property
    def _words(self) -> pl.Series:
        text = self._spellings[: self._spelling_bounds[-1]].tobytes().decode()
        return pl.Series([text]).str.split("\n").explode()[:-1]


def build_postings(shards: Sequence[Shard]) -> Postings:
    vocabularies = [shard.vocabulary() for shard in shards]
    words = pl.concat(vocabulary["token"] for vocabulary in vocabularies).unique().sort()
    spellings = np.frombuffer((words + "\n").str.join().item().encode(), np.uint8)
    tokens = sum(shard.entry.tokens for shard in shards)
    data = np.zeros(_HEADER + 3 * len(words) + tokens + len(spellings) // 8 + 3, np.int64)
    data[1:_HEADER] = len(words), tokens
    bounds, spelling_bounds, heads, places, stored_spellings = _sections(data)
    stored_spellings[: len(spellings)] = spellings
    spelling_bounds[1:] = np.flatnonzero(spellings == ord("\n")) + 1
    openings = np.minimum(spelling_bounds[:-1, None] + np.arange(8), spelling_bounds[1:, None] - 1)
    heads[:] = spellings[openings].view(">u8").ravel()

    # Within a word, each shard's places follow those of the shards before it.
    numbers = [words.search_sorted(v["token"]).to_numpy() for v in vocabularies]
    counts = [vocabulary["occurrences"].to_numpy() for vocabulary in vocabularies]
    earlier = []
    for shard_numbers, shard_counts in zip(numbers, counts, strict=True):
        earlier.append(bounds[shard_numbers + 1])
        bounds[shard_numbers + 1] += shard_counts
    np.cumsum(bounds, out=bounds)
    firsts = first_sentences(shards)

    def fill(i: int) -> None:
        positions = np.arange(shards[i].entry.tokens)
        order = shards[i].tokens().astype(np.int64)
        order <<= 32
        order |= positions
        order.sort()
        order &= 0xFFFFFFFF
        found = places_of(positions, shards[i].bounds(), firsts[i])[order]
        places[ranges(bounds[numbers[i]] + earlier[i], counts[i])] = found

    threaded_each(fill, range(len(shards)))
    data[0] = zlib.crc32(data[1:].data)
    return Postings(data)


def _sections(
    data: NDArray[np.int64],
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.uint64], Places, NDArray[np.uint8]]:
    words, tokens = data[1:_HEADER].tolist()
    sizes = _HEADER, words + 1, words + 1, words, tokens
    _, bounds, spelling_bounds, heads, places, spellings = np.split(data, np.cumsum(sizes))
    return bounds, spelling_bounds, heads.view(np.uint64), places, spellings.view(np.uint8)
