"""Texts as their tokens and marks, without skin tones, numbered for work on whole arrays."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from moodex.affect.texts.sources import as_series
from moodex.index.column import numbered
from moodex.index.tokens import SKIN_TONE


@dataclass(frozen=True)
class Marked:
    words: list[str]
    """The different tokens and marks."""
    ids: NDArray[np.int32]
    bounds: NDArray[np.int64]
    """Text `i` is `ids[bounds[i]:bounds[i + 1]]`."""

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def owners(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self)), np.diff(self.bounds))

    def each(self) -> Iterable[list[str]]:
        for start, end in itertools.pairwise(self.bounds.tolist()):
            yield [self.words[number] for number in self.ids[start:end].tolist()]


def marked(texts: Iterable[str | None]) -> Marked:
    return Marked(*numbered(as_series(texts).str.replace_all(SKIN_TONE, ""), marks=True))
