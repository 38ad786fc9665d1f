"""A term's company: the mean feeling of the words round it, and of the words round those."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numba
import numpy as np
from numpy.typing import NDArray

from moodex.affect.ratings import CorpusRatings
from moodex.affect.texts.weights import evidence_of
from moodex.affect.training import Rows
from moodex.index import Index
from moodex.index.column import Column
from moodex.index.finder import TermFinder
from moodex.index.similarity import Numbers
from moodex.index.tokens import Term

_WINDOW = 10
_TRUSTED_NEIGHBOURS = 200


@dataclass(frozen=True)
class Sums:
    table: Numbers
    """For each term: its hits, its neighbours, and the sums of their values."""

    @property
    def hits(self) -> NDArray[np.int64]:
        return self.table[:, 0].astype(np.int64)

    def means(self) -> Numbers:
        """NaN for a term that has no neighbour."""
        return self.table[:, 2:] / np.where(self.table[:, 1:2], self.table[:, 1:2], np.nan)


class Company:
    """A neighbour has two values on each dimension: what the default scorer makes of it, and its
    own company. The second tells of words such as `despite`, which have no feeling themselves."""

    def __init__(self, index: Index, lexicon: CorpusRatings) -> None:
        self._terms = lexicon.terms
        self._words = [row for row, term in enumerate(lexicon.terms) if len(term) == 1]
        words = [lexicon.terms[row] for row in self._words]
        self._finder, hits = TermFinder(words), lexicon.hits[self._words]
        first = _centred(evidence_of(lexicon)[self._words], hits)
        own = self._sums(index, words, first)
        trust = own.table[:, 1:2] / (own.table[:, 1:2] + _TRUSTED_NEIGHBOURS)
        self._values = np.hstack([first, trust * _centred(own.means(), hits)])
        self.usual = self._sums(index, lexicon.terms, self._values)

    def within(self, corpus: Index, rows: Rows) -> Sums:
        """Of some distinct rows of the lexicon."""
        return self._sums(corpus, [self._terms[row] for row in rows.tolist()], self._values)

    def _sums(self, corpus: Index, terms: Sequence[Term], values: Numbers) -> Sums:
        finder, values = TermFinder(terms), np.pad(values, ((0, 1), (0, 0)))  # For unrated words.
        return Sums(corpus.column_sum(partial(_column_sums, finder, self._finder, values)))


def _column_sums(terms: TermFinder, words: TermFinder, values: Numbers, column: Column) -> Numbers:
    column = column.as_rated()
    found = terms.find(column)
    arrays = column.tokens, column.bounds, found.starts, found.terms, terms.lengths
    return _add_up(values[words.words(column)], *arrays)


def _centred(values: Numbers, hits: NDArray[np.int64]) -> Numbers:
    """So that 0 is the mean in running text, and stands for what is not known."""
    weights = np.isfinite(values) * hits[:, None] + 1e-9
    return np.nan_to_num(values - np.average(np.nan_to_num(values), 0, weights))


@numba.njit(nogil=True, cache=True)
def _add_up(
    values: Numbers,
    tokens: NDArray[np.uint32],
    bounds: NDArray[np.uint32],
    starts: NDArray[np.int64],
    terms: NDArray[np.int32],
    lengths: NDArray[np.int32],
) -> Numbers:
    size = values.shape[1]
    sums, latest = np.zeros((len(lengths), 2 + size)), np.full(len(lengths), -1)
    running = np.zeros((np.diff(bounds).max() + 1, size))
    sentence, first, last = -1, 0, 0
    for i in range(len(terms)):
        if starts[i] >= last:
            while bounds[sentence + 1] <= starts[i]:
                sentence += 1
            first, last = int(bounds[sentence]), int(bounds[sentence + 1])
            for place in range(last - first):
                for d in range(size):
                    running[place + 1, d] = running[place, d] + values[tokens[first + place], d]
        term, start = terms[i], starts[i] - first
        end = start + lengths[term]
        low, high = max(start - _WINDOW, 0), min(end + _WINDOW, last - first)
        sums[term, 0] += latest[term] != sentence
        sums[term, 1] += high - low - lengths[term]
        latest[term] = sentence
        for d in range(size):
            sums[term, 2 + d] += (
                running[high, d] - running[end, d] + running[start, d] - running[low, d]
            )
    return sums
