"""Vectors of how terms are spelt."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from moodex.affect.vectors import Halves, to_unit_rows
from moodex.index.threads import threaded_map

_LETTERS = 32
"""Any more are ignored."""
_LONGEST_GRAM = 4
_BUCKETS = 256
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_BLOCK = 4096


def code_points(words: Sequence[str]) -> NDArray[np.uint32]:
    """A row a word, filled up with zeros."""
    return np.array(words, f"U{_LETTERS}").view(np.uint32).reshape(len(words), _LETTERS)


def spelling_vectors(texts: Sequence[str]) -> Halves:
    """Character 2- to 4-grams, hashed with signs so that collisions cancel out."""

    def block(start: int) -> Halves:
        letters = code_points([f" {text} " for text in texts[start : start + _BLOCK]])
        counts = np.zeros(len(letters) * _BUCKETS)
        hashes = letters * _MIXER
        for extra in range(1, _LONGEST_GRAM):
            hashes = (hashes[:, :-1] ^ (hashes[:, :-1] >> 29) ^ letters[:, extra:]) * _MIXER
            whole = letters[:, extra:] > 0
            bits = (hashes[whole] >> 40).astype(np.int64)
            cells = whole.nonzero()[0] * _BUCKETS + (bits >> 1) % _BUCKETS
            counts += np.bincount(cells, 1 - 2 * (bits & 1), len(counts))
        return to_unit_rows(counts.reshape(-1, _BUCKETS).astype(np.float32)).astype(np.float16)

    return np.vstack(list(threaded_map(block, range(0, len(texts) or 1, _BLOCK))))
