"""The default word model: kernel ridge regression on term vectors, then a calibration."""

import copy
from collections.abc import Callable, Iterator, Sequence

import msgspec
import numpy as np
import xxhash
from numpy.typing import NDArray

from moodex.affect import ridge
from moodex.affect.calibration import Calibration, calibrate
from moodex.affect.encoder import Encoder
from moodex.affect.layouts import VALENCE
from moodex.affect.method import Method
from moodex.affect.ratings import Ratings
from moodex.affect.space import Evidence, open_space
from moodex.affect.spelling import spelling_vectors
from moodex.affect.tone import tones
from moodex.affect.training import (
    Estimates,
    Others,
    Progress,
    Pulls,
    Rows,
    Useful,
    numbered,
    rated_alike,
    require_known_words,
    require_overlap,
    within,
)
from moodex.affect.tuning import TUNING_TERMS, Settings, Trial, tune
from moodex.affect.vectors import Halves, to_unit_rows
from moodex.index import Index
from moodex.index.products import Floats
from moodex.index.similarity import Numbers
from moodex.index.threads import single_blas_thread, threaded_map
from moodex.index.tokens import Term

_CALIBRATION_TERMS = 3000
_BLOCK = 512
_TERM_BYTES = 3_300
"""A term's vectors."""
_LEAST_RELATIVE = 0.1
"""Of the closest relative's weight."""
_SAME_TERM = 0.999
"""A kernel value above this is a term's with itself."""


class KernelFit(msgspec.Struct, frozen=True, tag="kernel"):
    """It holds no vectors, so it does not depend on how the axes of a space happen to lie."""

    settings: Settings
    rows: list[int]
    """The training terms, as numbers in the norms."""
    means: Numbers
    weights: Numbers
    """`rows` by dimensions."""
    calibration: Calibration


class KernelLearner:
    """The vectors of the norms' terms and of `others`."""

    def __init__(
        self,
        index: Index,
        norms: Ratings,
        others: Others,
        encoder_name: str | None,
        progress: Progress,
    ) -> None:
        if not index.cache_folder().exists():
            require_known_words(index, norms)
        self._encoder = encoder = Encoder(encoder_name) if encoder_name else None
        counted = 0.3 if encoder else 1.0
        terms = len(norms.terms) + len(others.more if isinstance(others, Useful) else others)
        beside = terms * _TERM_BYTES + ridge.peak_bytes(len(norms.terms))
        self._space = open_space(index, within(progress, 0, counted), beside)
        self.norms = norms
        if isinstance(others, Useful):
            self._space = self._space.with_bigrams()
            others = [*zip(self._space.words), *self._space.bigrams, *others.more]
        self.others, self.numbers = others, numbered(norms, others)
        evidence = self._space.evidence(list(self.numbers))
        self.hits, self.known = evidence.hits, evidence.known
        require_overlap(index, norms, self.known)
        self._latest: dict[object, ridge.Solver] = {}
        self._texts = [" ".join(term) for term in self.numbers]
        self._vectors = _vectors_of(evidence, self._texts)
        if encoder:
            texts = [
                text * known for text, known in zip(self._texts, self.known.tolist(), strict=True)
            ]
            folder = index.cache_folder().parent
            self._vectors["encoder"] = encoder.cached(texts, folder, within(progress, counted, 1))

    def including(self, terms: Sequence[Term]) -> KernelLearner:
        if not (new := [term for term in terms if term not in self.numbers]):
            return self
        more, evidence, texts = copy.copy(self), self._space.evidence(new), [*map(" ".join, new)]
        vectors = _vectors_of(evidence, texts)
        if self._encoder:
            vectors["encoder"] = self._encoder.encode(texts)
        more.others, more._texts = [*self.others, *new], self._texts + texts
        more.numbers = numbered(self.norms, more.others)
        more.hits = np.append(self.hits, evidence.hits)
        more.known = np.append(self.known, evidence.known)
        more._vectors = {kind: np.vstack([self._vectors[kind], v]) for kind, v in vectors.items()}
        return more

    def fit(self, rows: Rows, method: Method) -> KernelFit:
        # Shuffled by spelling, so that the order of the norms does not matter.
        rows = np.array(sorted(rows[self.known[rows]], key=self._hash))
        means = np.nanmean(self.norms.values[rows], axis=0)
        settings = tune(list(self._trials(rows, means)))
        last = np.zeros(len(rows), bool)
        for rated, _ in rated_alike(self.norms.values[rows]):
            last[np.flatnonzero(rated)[:_CALIBRATION_TERMS]] = True
        rows, tail = np.append(rows[~last], rows[last]), slice(-int(last.sum()), None)

        targets = (self.norms.values[rows] - means).astype(np.float32)
        weights, held_out = np.zeros(targets.shape), np.full(targets.shape, np.nan)
        for rated, dimensions in rated_alike(self.norms.values[rows]):
            places, wanted = np.flatnonzero(rated), int(rated[tail].sum())
            solver, given = self._solver(settings, rows, rated), targets[places][:, dimensions]
            found = solver.weights(given)
            weights[np.ix_(places[: len(found)], dimensions)] = found
            held_out[np.ix_(places[-wanted:], dimensions)] = solver.held_out(given, found, wanted)
            del solver
        first, facts = self._first_stage(rows[tail], settings, rows, weights)
        first = np.where(np.isnan(held_out[tail]), first, held_out[tail]) + means
        hits, ratings = self.hits[rows[tail]].astype(float), self.norms.values[rows[tail]]
        calibration = calibrate(first, facts, hits, ratings)
        return KernelFit(settings, rows.tolist(), means, weights, calibration)

    def estimate(self, fit: KernelFit, rows: Rows, leave_one_out: bool = False) -> Estimates:
        known = self.known[rows]
        first, facts = self._first_stage(rows[known], fit.settings, np.array(fit.rows), fit.weights)
        if leave_one_out:
            held_out = self._compute_leave_one_out(fit)[rows[known]]
            first = np.where(np.isnan(held_out), first, held_out)
        found = fit.calibration.apply(
            first + fit.means, facts, self.hits[rows[known]].astype(float)
        )
        values, deviations = np.full((2, len(rows), len(fit.means)), np.nan)
        values[known], deviations[known] = found.values, found.deviations
        return Estimates(values, deviations)

    def pulls(self, fit: KernelFit, rows: Rows) -> Iterator[tuple[int, int, Pulls]]:
        """For each place in `rows` and each dimension.

        A first estimate is a weighted sum of the ratings' distances from their mean. The fit's own
        weights would mislead: a sad word that is less sad than expected has a positive one.
        """
        taught = np.array(fit.rows)
        blend, values = self._blend(fit.settings.shares(), taught), self.norms.values[taught]
        for rated, dimensions in rated_alike(values):
            terms = [self.norms.terms[row] for row in taught[rated]]
            cosines = blend(taught[rated]) @ blend(rows).T
            solver = self._solver(fit.settings, taught, rated)
            for i, shares in enumerate(solver.influence(ridge.kernel_of(cosines.copy())).T):
                for d in dimensions.tolist():
                    ratings, mean = values[rated, d], fit.means[d]
                    similarities = cosines[:, i].astype(float)
                    yield i, d, Pulls(mean, terms, ratings, similarities, shares * (ratings - mean))

    def relatives(self, fit: KernelFit, row: int) -> list[str]:
        """The words that a term's vector was drawn towards, the closest first."""
        if " " in self._texts[row] or not fit.settings.enriched:
            return []
        weights = self._space.relatives.weights(
            [self._texts[row]], self._vectors["contexts"][[row]]
        )
        order = np.argsort(-weights.data, kind="stable")
        close = order[weights.data[order] > _LEAST_RELATIVE * weights.data.max(initial=0)]
        return [self._space.words[number] for number in weights.indices[close]]

    def tones(self, rows: Rows) -> Numbers:
        if self._space.index.language != "en" or VALENCE not in self.norms.dimensions:
            return np.full(len(rows), np.nan)
        return tones(self._space, list(self.numbers), self._vectors["enriched"], self.hits)[rows]

    def mixed(self, fit: KernelFit, rows: Rows, corpus: Index, shares: Numbers) -> Numbers:
        """The seeds keep their vectors, since they were rated for their general use.

        Conjuncts and relatives tell of that use too, so the rows are taken without them.
        """
        terms, taught = list(self.numbers), np.array(fit.rows)
        there = self._space.vectors_in(corpus, [terms[row] for row in rows.tolist()])
        inside, outside = (
            self._first_stage(rows, fit.settings, taught, fit.weights, vectors)[0] + fit.means
            for vectors in (there, self._vectors["contexts"][rows])
        )
        return outside + shares[..., None] * (inside - outside)

    def refitted(
        self, fit: KernelFit, d: int, taught: Rows, targets: Numbers, rows: Rows
    ) -> Numbers:
        """The taught terms become the seeds."""
        solver = self._solver(fit.settings, taught, np.ones(len(taught), bool))
        weights = solver.weights(targets[:, None].astype(np.float32))
        padded = np.pad(weights, ((0, len(taught) - len(weights)), (0, 0))).astype(float)
        return self._first_stage(rows, fit.settings, taught, padded)[0][:, 0]

    def _compute_leave_one_out(self, fit: KernelFit) -> Numbers:
        """Return all terms by dimensions: first-stage estimates without the term's own rating.

        They are NaN where the fit had no such rating.
        """
        train_rows = np.array(fit.rows)
        targets = (self.norms.values[train_rows] - fit.means).astype(np.float32)
        held_out = np.full((len(self.numbers), len(fit.means)), np.nan)
        for rated, dimensions in rated_alike(self.norms.values[train_rows]):
            solver, given = (
                self._solver(fit.settings, train_rows, rated),
                targets[rated][:, dimensions],
            )
            estimates = solver.held_out(given, solver.weights(given), len(given))
            held_out[np.ix_(train_rows[rated], dimensions)] = estimates
            del solver
        return held_out

    def _hash(self, row: int) -> int:
        return xxhash.xxh3_64_intdigest(self._texts[row].encode())

    def _solver(self, settings: Settings, taught: Rows, rated: NDArray[np.bool_]) -> ridge.Solver:
        """The latest is kept for `pulls`. It can take a gigabyte, so no other is."""
        if (key := (settings, taught.tobytes(), rated.tobytes())) not in self._latest:
            self._latest.clear()
            vectors = self._blend(settings.shares(), taught)(taught[rated])
            self._latest[key] = ridge.solver(vectors, settings.ridge)
        return self._latest[key]

    def _trials(self, rows: Rows, means: Numbers) -> Iterator[Trial]:
        for rated, dimensions in rated_alike(self.norms.values[rows]):
            some = rows[rated][:TUNING_TERMS]
            vectors = {kind: self._blend({kind: 1}, some)(some) for kind in self._vectors}
            targets = (self.norms.values[some] - means)[:, dimensions].astype(np.float32)
            yield {kind: part @ part.T for kind, part in vectors.items()}, targets

    def _blend(self, shares: dict[str, float], taught: Rows) -> Callable[..., Floats]:
        """Gives unit vectors: each kind centred on the training terms, weighted by its share."""
        centres = {kind: self._vectors[kind][taught].mean(0, np.float32) for kind in shares}

        def blend(rows: Rows, contexts: Halves | None = None) -> Floats:
            given = {} if contexts is None else dict.fromkeys(("contexts", "enriched"), contexts)
            vectors = (given[k] if k in given else self._vectors[k][rows] for k in shares)
            parts = map(to_unit_rows, map(np.subtract, vectors, centres.values(), strict=True))
            return np.hstack([p * s**0.5 for p, s in zip(parts, shares.values(), strict=True)])

        return blend

    def _first_stage(
        self,
        rows: Rows,
        settings: Settings,
        taught: Rows,
        weights: Numbers,
        contexts: Halves | None = None,
    ) -> tuple[Numbers, Numbers]:
        """Estimates less their means; each term's length, and nearness to another rated term."""
        blend, used = self._blend(settings.shares(), taught), weights.any(axis=1)
        seeds, factors = blend(taught[used]), weights[used].astype(np.float32)

        def block(start: int) -> Floats:
            part = slice(start, start + _BLOCK)
            vectors = blend(rows[part], None if contexts is None else contexts[part])
            values = ridge.kernel(vectors, seeds)
            sums, nearest = values @ factors, values.max(axis=1, initial=0)
            own = values[nearest > _SAME_TERM]
            nearest[nearest > _SAME_TERM] = own.max(axis=1, initial=0, where=own <= _SAME_TERM)
            return np.column_stack([sums, nearest])

        with single_blas_thread:  # A block a core, so that the exponentials run in parallel too.
            found = np.vstack(
                list(threaded_map(block, range(0, len(rows) or 1, _BLOCK))), dtype=float
            )
        lengths = [len(self._texts[row]) for row in rows.tolist()]
        return found[:, :-1], np.column_stack([found[:, -1], lengths])


def _vectors_of(evidence: Evidence, texts: Sequence[str]) -> dict[str, Halves]:
    spelling = spelling_vectors(texts)
    return {"contexts": evidence.vectors, "enriched": evidence.enriched, "spelling": spelling}
