"""Term vectors from an index's context counts. They owe nothing to any norms, so they are cached.

docs/models.md describes the method, and docs/results.md how its settings were chosen.
"""

import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex.affect.associations import WINDOWS, Associations, associations
from moodex.affect.bigrams import useful_bigrams
from moodex.affect.conjuncts import with_conjuncts
from moodex.affect.relatives import Relatives
from moodex.affect.svd import principal_axes
from moodex.affect.training import Progress, silent, useful_vocabulary
from moodex.affect.vector_cache import load_arrays, save_arrays
from moodex.affect.vectors import Halves, to_unit_rows
from moodex.index import Index
from moodex.index.allowance import release_memory, require_memory, spare_memory
from moodex.index.products import Floats, Stack, multiply
from moodex.index.row_store import RowStore
from moodex.index.tokens import Term

_CACHE_FILE, _BIGRAMS_FILE = "space-2.npz", "bigrams-1.npz"
"""Raise the numbers with any change to the vectors."""

_CONTEXT_WORDS = 50_000
_CONTEXT_SMOOTHING = 0.75
_AXES = 320
_AXIS_WORDS = 25_000
"""The axes are fitted to the commonest words, whose counts are the least noisy."""
_SPREAD_POWER = 0.75
_BORROWED = 0.1
"""The part that the whole corpus has in another one's context frequencies."""

_STORE_SHARES, _BATCH_SHARE = (0.1, 0.2), 0.2
"""Of the spare memory: for each window's associations, and for those that are being projected."""
_PROJECTED_BYTES, _WORD_BYTES = 5_000, 7_000
"""What a term takes while it is projected, and a word at most while a space is made or used."""


@dataclass(frozen=True)
class Evidence:
    """What the corpus says of some terms."""

    hits: NDArray[np.int64]
    vectors: Halves
    """Of unit length, or zero for a term that never stands near a context word."""
    enriched: Halves
    """The vectors, drawn towards those of the term's conjuncts and relatives."""

    @property
    def known(self) -> NDArray[np.bool_]:
        return np.asarray(self.vectors.view(np.uint16).any(axis=1))


@dataclass(frozen=True)
class Space:
    index: Index
    words: list[str]
    """The useful vocabulary, commonest first. It starts with the context words."""
    of_words: Evidence
    context_weights: Floats
    projections: list[Halves]
    """For each window, a row for each context column, then the mean word's coordinates."""
    bigrams: Sequence[Term] = ()
    of_bigrams: Evidence | None = None

    def evidence(self, terms: Sequence[Term]) -> Evidence:
        """Terms that the space lacks are counted now, and placed on the same axes."""
        ready = self._numbers
        others = list(dict.fromkeys(term for term in terms if term not in ready))
        new = {term: i for i, term in enumerate(others, len(ready))}
        wanted = np.array([ready[term] if term in ready else new[term] for term in terms], np.int64)
        parts = [part.take(wanted, axis=0, mode="clip") for part in vars(self.of_words).values()]
        for start, more in (
            (len(self.words), self.of_bigrams),
            (len(ready), self._counted(others) if others else None),
        ):
            if more:
                places = np.flatnonzero((wanted >= start) & (wanted < start + len(more.hits)))
                for part, values in zip(parts, vars(more).values(), strict=True):
                    part[places] = values[wanted[places] - start]
        return Evidence(*parts)

    def with_bigrams(self) -> Space:
        """The space with the useful bigrams, from the cache if they are there."""
        path = self.index.cache_folder() / _BIGRAMS_FILE
        if cached := load_arrays(path):
            bigrams = [tuple(text.split()) for text in cached[0]]
            return replace(self, bigrams=bigrams, of_bigrams=Evidence(**cached[1]))
        if not (bigrams := useful_bigrams(self.index, self.words)):
            return self
        found = self._counted(bigrams)
        if not self.index.is_sample:
            save_arrays(path, [*map(" ".join, bigrams)], vars(found))
            self.index.record_cache_use()
        return replace(self, bigrams=bigrams, of_bigrams=found)

    def vectors_in(self, corpus: Index, terms: Sequence[Term]) -> Halves:
        """Of terms as another corpus uses them. Contexts are weighed by their frequency there."""
        words = pl.DataFrame({"token": self.words[: len(self.context_weights)]})
        found = words.join(corpus.vocabulary(), "token", "left", maintain_order="left")
        counts = found["occurrences"].fill_null(0).to_numpy()
        usual = self.context_weights.astype(float) ** (1 / _CONTEXT_SMOOTHING)
        weights = _context_weights(counts + usual / usual.sum() * (1 + _BORROWED * counts.sum()))
        blocks = associations(corpus, terms, self.words, weights)
        return _project(blocks, len(terms), self.projections)[1]

    def _counted(self, terms: Sequence[Term]) -> Evidence:
        blocks = associations(self.index, terms, self.words, self.context_weights)
        hits, own = _project(blocks, len(terms), self.projections)
        names = [term[0] if len(term) == 1 else "" for term in terms]
        return Evidence(
            hits, own, self.relatives.draw(names, hits, own, own, self.of_words.enriched)
        )

    @functools.cached_property
    def _numbers(self) -> dict[Term, int]:
        return {term: i for i, term in enumerate([*zip(self.words), *self.bigrams])}

    @functools.cached_property
    def relatives(self) -> Relatives:
        return Relatives(self.words, self.of_words.hits, self.of_words.vectors, self.index.language)


_in_use = WeakValueDictionary[Index, Space]()


def open_space(index: Index, progress: Progress = silent, beside: int = 0) -> Space:
    """The index's space: the one in use, or else from its cache if that is there and sound.

    The caller needs `beside` bytes more, so that too little memory is refused before any counting.
    """
    space = _in_use[index] = _in_use.get(index) or _loaded(index, progress, beside)
    return space


def _loaded(index: Index, progress: Progress, beside: int) -> Space:
    path = index.cache_folder() / _CACHE_FILE
    if cached := load_arrays(path):
        index.record_cache_use()
        words, arrays = cached
        _require_room(words, beside)
        of_words = Evidence(arrays["hits"], arrays["vectors"], arrays["enriched"])
        projections = [arrays[f"projection_{i}"] for i in range(len(WINDOWS))]
        return Space(index, words, of_words, arrays["context_weights"], projections)
    space = _compute(index, progress, beside)
    if not index.is_sample:  # A sweep would leave hundreds of megabytes for each size.
        arrays = {f"projection_{i}": part for i, part in enumerate(space.projections)}
        arrays |= vars(space.of_words) | {"context_weights": space.context_weights}
        save_arrays(path, space.words, arrays)
        index.record_cache_use()
    return space


def _compute(index: Index, progress: Progress, beside: int = 0) -> Space:
    vocabulary = useful_vocabulary(index)
    words = vocabulary["token"].to_list()
    weights = _context_weights(vocabulary["occurrences"][:_CONTEXT_WORDS].to_numpy())
    _require_room(words, beside)
    projections, hits, vectors = _fit(index, words, weights, progress)
    release_memory()
    joined = with_conjuncts(index, words, vectors)
    enriched = Relatives(words, hits, vectors, index.language).draw(
        words, hits, vectors, joined, joined
    )
    release_memory()
    return Space(index, words, Evidence(hits, vectors, enriched), weights, projections)


def _require_room(words: Sequence[str], beside: int) -> None:
    remedy = "use a part of the corpus" + ", or smaller norms" * bool(beside)
    require_memory(len(words) * _WORD_BYTES + beside, f"a model of {len(words):,} words", remedy)


def _fit(
    index: Index, words: list[str], weights: Floats, progress: Progress
) -> tuple[list[Halves], NDArray[np.int64], Halves]:
    """The projections, and the words' hits and vectors."""
    with ExitStack() as stack:
        stores = [stack.enter_context(RowStore(index.path, spare_memory(s))) for s in _STORE_SHARES]
        hits: list[NDArray[np.int64]] = []
        for block in associations(index, [*zip(words)], words, weights):
            hits.append(block.hits)
            progress(0.4 * math.log(sum(map(len, hits)), len(words) + 1))
            for store, matrix in zip(stores, block.windows, strict=True):
                store.append(matrix)
        projections: list[Halves] = []
        for store, matrix in zip(stores, block.windows, strict=True):
            common = Stack(store, min(len(words), _AXIS_WORDS), matrix.shape[1])
            axes, spread, mean = principal_axes(common, _AXES)
            # A plain projection scales each axis by its whole spread.
            scale = (spread / spread.max(initial=0)) ** (_SPREAD_POWER - 1)
            projections.append((np.vstack([axes, mean]) * scale).astype(np.float16))
            progress(0.4 + 0.2 * len(projections))
        blocks = (Associations(own, rest) for own, *rest in zip(hits, *stores, strict=True))
        return projections, *_project(blocks, len(words), projections)


def _context_weights(counts: NDArray[np.number]) -> Floats:
    weights = counts**_CONTEXT_SMOOTHING
    return np.asarray(weights / weights.sum(), np.float32)


def _project(
    blocks: Iterable[Associations], size: int, projections: Sequence[Halves]
) -> tuple[NDArray[np.int64], Halves]:
    """The hits and the vectors of `size` terms."""
    hits, done = np.empty(size, np.int64), 0
    vectors = np.empty((size, sum(part.shape[1] for part in projections)), np.float16)
    for batch in _batches(blocks):
        parts = []
        for i, projection in enumerate(projections):
            matrices = [block.windows[i] for block in batch]
            part = multiply(Stack.of(*matrices), projection[:-1])
            part -= projection[-1].astype(np.float32)
            part[np.concatenate([matrix.empty_rows() for matrix in matrices])] = 0
            parts.append(to_unit_rows(part))
        rows = slice(done, done := done + len(parts[0]))
        hits[rows] = np.concatenate([block.hits for block in batch])
        vectors[rows] = to_unit_rows(np.hstack(parts))
    return hits, vectors


def _batches(blocks: Iterable[Associations]) -> Iterator[list[Associations]]:
    """Large enough to be worth laying out the projections for. The list is used again."""
    batch: list[Associations] = []
    room = most = spare_memory(_BATCH_SHARE)
    for block in blocks:
        batch.append(block)
        room -= sum(matrix.nbytes for matrix in block.windows) + len(block.hits) * _PROJECTED_BYTES
        if room < 0:
            yield batch
            batch.clear()
            room = most
    if batch:
        yield batch
