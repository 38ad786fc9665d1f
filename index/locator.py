"""Where words stand in a run of shards: by a scan at first, and from postings once that pays."""

import logging
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from moodex.index.places import Places, places_of
from moodex.index.postings import Postings, build_postings
from moodex.index.shard import Shard, content_key, first_sentences
from moodex.index.threads import threaded_map

FOLDER = "postings-1"
"""In the cache. Raise the number with any change to the file."""

_SCANS = 24
"""A process that has looked for this many words is likely to go on, so postings pay."""
_SMALL_TOKENS = 500_000
"""So few tokens get their postings at once, and no file. So do shards that have no files."""

_log = logging.getLogger(__name__)


class Locator:
    def __init__(self, shards: Sequence[Shard], cache: Path, alone: bool) -> None:
        """If it is `alone` in its index, postings that cannot be cached may stay in memory."""
        self._shards, self._alone = shards, alone
        self.path = cache / FOLDER / f"{content_key(shards)}.npy"
        is_loose = not all(shard.entry.files for shard in shards)
        size = sum(shard.entry.tokens for shard in shards)
        self._small = is_loose or (alone and size <= _SMALL_TOKENS)
        self._postings: Postings | None = None
        self._scans, self._can_build = 0, True
        self._lock = threading.Lock()

    def find[K](self, wanted: Mapping[K, str | pl.Series]) -> dict[K, Places]:
        """The places of each word, or of any word of a series."""
        postings = self._postings or self.warm(len(wanted))
        if not postings:
            return dict(zip(wanted, self._scan([*wanted.values()]), strict=True))
        return {
            key: postings.places(words) if isinstance(words, str) else postings.places_of_any(words)
            for key, words in wanted.items()
        }

    def warm(self, scans: int = _SCANS + 1) -> Postings | None:
        """The postings, if they are cached or worth building with `scans` more words to find."""
        with self._lock:
            self._postings = self._postings or self.cached()
            self._scans += scans
            if not self._postings and self._can_build and (self._small or self._scans > _SCANS):
                self._postings = self._build()
            return self._postings

    def cached(self) -> Postings | None:
        try:
            return Postings.load(self.path)
        except EOFError, OSError, ValueError:
            return None

    def close(self) -> None:
        self._postings = None

    def _build(self) -> Postings | None:
        built = build_postings(self._shards)
        try:
            if not self._small:
                built.save(self.path)
                return self.cached() or built
        except OSError as error:
            _log.warning(f"postings could not be cached in {self.path.parent} ({error.strerror})")
            self._can_build = self._alone
        return built if self._alone else None

    def _scan(self, wanted: Sequence[str | pl.Series]) -> list[Places]:
        firsts = first_sentences(self._shards)
        sets = [(pl.Series([w]) if isinstance(w, str) else w).implode() for w in wanted]

        def scan(i: int) -> list[Places]:
            shard = self._shards[i]
            words, bounds = shard.words(), shard.bounds()
            ids = (words.is_in(chosen).arg_true().to_numpy() for chosen in sets)
            return [places_of(shard.positions(chosen), bounds, firsts[i]) for chosen in ids]

        found = threaded_map(scan, range(len(self._shards)))
        return [np.concatenate(parts) for parts in zip(*found, strict=True)]
