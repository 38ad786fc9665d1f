"""A word's relatives, such as `gloomy` and `gloomier` for `gloom`.

They begin as the word does and keep similar company. Endings may differ but beginnings may not,
since a prefix often turns a word into its opposite.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from moodex.affect.spelling import code_points
from moodex.affect.vectors import Halves, to_unit_rows
from moodex.index.products import Counts
from moodex.index.threads import single_blas_thread, threaded_each

_PRIVATIVES = {
    "en": "less",
    "de": "(?:los|frei)(?:e|ig|heit|$)",
    "nl": "loos|loze|vrije?$",
    "sv": "lös",
    "fi": "t[oö]n$|tt[oö]m",
    "hu": "t[ae]?l[ae]n",
    "tr": "s[ıiuü]z",
} | dict.fromkeys(("da", "nb", "no"), "løs")
"""Endings that do the same: `joyless` is no relative of `joy`. Contexts alone do not show that."""

_REACH = 30
"""Relatives are sought among this many words on each side, in alphabetical order."""
_SHARED_LETTERS = 3
_LEAST_LIKENESS = 0.03
_TRUSTED_HITS = 50
_PULL = 1.2
_SELF_RELIANT_HITS = 200
_WEAK_SUM = 0.08
_BLOCK = 256


class Relatives:
    """Finds any word's relatives in a vocabulary."""

    def __init__(
        self, words: Sequence[str], hits: NDArray[np.int64], vectors: Halves, language: str
    ) -> None:
        self._privative = re.compile(_PRIVATIVES.get(language, "(?!)"))
        self._negated = self._are_negated(words)
        self._vectors, self._trust = vectors, hits / (hits + _TRUSTED_HITS)
        self._letters = code_points(words)
        self._order = np.argsort(_keys(self._letters), kind="stable")
        self._sorted = _keys(self._letters)[self._order]

    def weights(self, words: Sequence[str], vectors: Halves) -> Counts:
        """Words by vocabulary: likeness of spelling, times that of contexts, times trust."""
        letters = code_points(words)
        places = self._sorted.searchsorted(_keys(letters))[:, None] + np.arange(-_REACH, _REACH + 1)
        others = self._order.take(places, mode="clip")
        theirs = self._letters[others]
        shared = (theirs != letters[:, None]).argmax(axis=2)  # 0 for the word itself
        lengths = np.count_nonzero(letters, axis=1)[:, None] * np.count_nonzero(theirs, axis=2)
        likeness = (shared**2 / np.maximum(lengths, 1)) ** 2
        inside = (places >= 0) & (places < len(self._order))
        kept = inside & (shared >= _SHARED_LETTERS) & (likeness > _LEAST_LIKENESS)
        kept &= self._negated[others] == self._are_negated(words)[:, None]
        rows, others = kept.nonzero()[0], others[kept]
        used, columns = np.unique(others, return_inverse=True)
        cosines = vectors.astype(np.float32) @ self._vectors[used].astype(np.float32).T
        weights = likeness[kept] * np.maximum(cosines[rows, columns], 0) * self._trust[others]
        shape = len(words), len(self._order)
        return sparse.csr_array((weights.astype(np.float32), (rows, others)), shape)

    def draw(
        self,
        words: Sequence[str],
        hits: NDArray[np.int64],
        vectors: Halves,
        start: Halves,
        towards: Halves,
    ) -> Halves:
        """`start`, drawn to the relatives' rows of `towards`: the farther, the rarer the word."""
        drawn = start.copy()
        pulls = (_PULL / (1 + hits / _SELF_RELIANT_HITS) ** 0.25).astype(np.float32)
        order = np.array([i for i in sorted(range(len(words)), key=words.__getitem__) if words[i]])

        def block(first: int) -> None:
            rows = order[first : first + _BLOCK]
            weights = self.weights([words[row] for row in rows], vectors[rows])
            used = np.unique(weights.indices)
            family = to_unit_rows(weights[:, used] @ towards[used].astype(np.float32), _WEAK_SUM)
            drawn[rows] = to_unit_rows(start[rows] + pulls[rows, None] * family)

        with single_blas_thread:
            threaded_each(block, range(0, len(order), _BLOCK))
        return drawn

    def _are_negated(self, words: Sequence[str]) -> NDArray[np.bool_]:
        return np.array([bool(self._privative.search(word, 2)) for word in words], bool)


def _keys(letters: NDArray[np.uint32]) -> NDArray[np.str_]:
    return letters.view(f"U{letters.shape[1]}")[:, 0]
