"""The word model of the 2013 paper (equation 2), and its baseline by Turney and Littman (1).

rating(w) = a_0 + sum_i a_i * rating(seed_i) * kernel(similarity(seed_i, w))
"""

import copy
from collections.abc import Callable, Iterator, Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from moodex import limits
from moodex.affect.bigrams import useful_bigrams
from moodex.affect.method import Method
from moodex.affect.ratings import Ratings
from moodex.affect.seeds import balanced, wrapped
from moodex.affect.training import (
    Estimates,
    Others,
    Pulls,
    Rows,
    Useful,
    numbered,
    require_overlap,
    useful_vocabulary,
)
from moodex.errors import MoodexError
from moodex.index import Index
from moodex.index.pairs import PairCounts
from moodex.index.similarity import MEASURES, Numbers
from moodex.index.tokens import Term

KERNELS: dict[str, Callable[[Numbers], Numbers]] = {
    "linear": lambda d: d,
    "exp": np.exp,
    "log": lambda d: np.log(np.maximum(d, 1e-6)),
    "sqrt": lambda d: np.sign(d) * np.sqrt(abs(d)),  # PMI can be negative.
}
"""Table II."""

TURNEY_SEEDS = {
    1: "good superior positive correct fortunate nice excellent",
    -1: "bad inferior negative wrong unfortunate nasty poor",
}
"""Table I."""
_TURNEY_DISTANCE = 10

_WRAPPER_CANDIDATES = 2000
_SPARE_SEEDS = 1000
_BLOCK = 16_384


class SeedSet(msgspec.Struct, frozen=True):
    """The terms of equation 2 for one dimension."""

    terms: list[Term]
    ratings: Numbers
    weights: Numbers
    offset: float


class SeedFit(msgspec.Struct, frozen=True, tag="seeds"):
    metric: str
    kernel: str
    dimensions: list[SeedSet]
    squashed: bool = False
    """Whether the sums, which then have no bounds, pass through tanh."""


class SeedLearner:
    """The norms' terms and `others`, counted against seed words.

    Methods that have the same `counting` can share one.
    """

    def __init__(self, index: Index, norms: Ratings, others: Others, method: Method) -> None:
        self.norms, self._index, self._counting = norms, index, counting(method)
        if isinstance(others, Useful):
            words = useful_vocabulary(index)["token"].to_list()
            others = [*zip(words), *useful_bigrams(index, words), *others.more]
        self._start(others, numbered(norms, others))
        if method.model == "paper":
            require_overlap(index, norms, self.known)

    def _start(self, others: Sequence[Term], numbers: dict[Term, int]) -> None:
        self.others, self.numbers = others, numbers
        self.hits = self._index.hits(list(numbers))
        self.known = self.hits > 0
        self._columns: dict[Term, int] = {}
        self._counts: PairCounts | None = None

    def including(self, terms: Sequence[Term]) -> SeedLearner:
        """A fit holds its seeds, so the norms' terms need not be counted again."""
        if all(term in self.numbers for term in terms):
            return self
        alone = copy.copy(self)
        alone._start(terms, {term: row for row, term in enumerate(terms)})
        return alone

    def fit(self, rows: Rows, method: Method) -> SeedFit:
        if method.model == "turney":
            return self._turney()
        fit = SeedFit(method.metric or "cosine", method.kernel or "linear", [])
        rows = np.array(sorted(rows[self.known[rows]], key=self.norms.terms.__getitem__))
        plans = [self._plan(rows, ratings, method) for ratings in self.norms.values.T]
        needed = [self.norms.terms[row] for _, ranked, size, _ in plans for row in ranked[:size]]
        # A learner that is asked a second time is in a cross-validation or a sweep.
        spare = [self.norms.terms[row] for plan in plans for row in plan[1] if self._columns]
        self._count(needed, spare)
        for ratings, (taught, ranked, size, count) in zip(self.norms.values.T, plans, strict=True):
            seeds = ranked[:size]
            design = _features(fit, self._between(taught, [self.norms.terms[r] for r in seeds]))
            if method.selection == "wrapper":
                chosen = wrapped(design, ratings[taught], taught[:, None] == seeds, count)
                seeds, design = seeds[chosen], design[:, chosen]
            offset, weights = _least_squares(design * ratings[seeds], ratings[taught])
            terms = [self.norms.terms[row] for row in seeds]
            fit.dimensions.append(SeedSet(terms, ratings[seeds], weights, offset))
        return fit

    def estimate(self, fit: SeedFit, rows: Rows, leave_one_out: bool = False) -> Estimates:
        """A term that shares nothing with any seed gets no rating. It ignores `leave_one_out`."""
        values, deviations = np.full((2, len(rows), len(fit.dimensions)), np.nan)
        self._count([term for seeds in fit.dimensions for term in seeds.terms])
        for start in range(0, len(rows), _BLOCK):
            block = slice(start, start + _BLOCK)
            for d, seeds in enumerate(fit.dimensions):
                counts = self._between(rows[block], seeds.terms)
                found = _rated(fit, seeds, _measured(fit, counts)).clip(-1, 1)
                values[block, d] = np.where(counts.joint.any(axis=1), found, np.nan)
        return Estimates(values, deviations)

    def mixed(self, fit: SeedFit, rows: Rows, corpus: Index, shares: Numbers) -> Numbers:
        terms, every = list(self.numbers), dict.fromkeys(t for s in fit.dimensions for t in s.terms)
        there = self._counted(corpus, [terms[row] for row in rows.tolist()], list(every))
        columns = {term: column for column, term in enumerate(every)}
        values = np.empty((*shares.shape, len(fit.dimensions)))
        for block in np.array_split(np.arange(len(rows)), 1 + len(rows) // _BLOCK):
            for d, seeds in enumerate(fit.dimensions):
                inside = _measured(fit, _part(there, block, [columns[t] for t in seeds.terms]))
                outside = self.similarities(fit, rows[block], seeds.terms)
                for i, w in enumerate(shares[:, block, None]):
                    values[i, block, d] = _rated(fit, seeds, w * inside + (1 - w) * outside)
        return values

    def refitted(self, fit: SeedFit, d: int, taught: Rows, targets: Numbers, rows: Rows) -> Numbers:
        """The seeds stay."""
        old = fit.dimensions[d]
        if len(taught) < 2 * len(old.terms):
            raise MoodexError(
                f"the labelled texts have {len(taught):,} usable words, too few to refit "
                f"{len(old.terms):,} weights: label more texts, or lower --seeds"
            )
        design = _features(fit, self._between(taught, old.terms)) * old.ratings
        offset, weights = _least_squares(design, targets)
        seeds = SeedSet(old.terms, old.ratings, weights, offset)
        return self.estimate(SeedFit(fit.metric, fit.kernel, [seeds]), rows).values[:, 0]

    def tones(self, rows: Rows) -> Numbers:
        """None, so that texts are scored by this model's ratings alone."""
        return np.full(len(rows), np.nan)

    def pulls(self, fit: SeedFit, rows: Rows) -> Iterator[tuple[int, int, Pulls]]:
        """For each place in `rows` and each dimension."""
        for d, seeds in enumerate(fit.dimensions):
            for i, found in enumerate(self.similarities(fit, rows, seeds.terms)):
                parts = KERNELS[fit.kernel](found) * seeds.ratings * seeds.weights
                yield i, d, Pulls(seeds.offset, seeds.terms, seeds.ratings, found, parts)

    def relatives(self, fit: SeedFit, row: int) -> list[str]:
        """These models know nothing of spelling."""
        return []

    def similarities(self, fit: SeedFit, rows: Rows, seeds: Sequence[Term]) -> Numbers:
        return _measured(fit, self._between(rows, seeds))

    def _plan(self, rows: Rows, ratings: Numbers, method: Method) -> tuple[Rows, Rows, int, int]:
        """The rated rows; seeds in order; how many of those are candidates; how many are wanted."""
        rows, is_wrapper = rows[~np.isnan(ratings[rows])], method.selection == "wrapper"
        usual = 150 if is_wrapper else 600 if method.metric in (None, "cosine") else 300
        count = method.seeds or min(usual, 2 * len(rows) // 3)
        size = max(count, _WRAPPER_CANDIDATES * is_wrapper)
        merit = self.hits[rows] if method.selection == "frequency" else abs(ratings[rows])
        ranked = rows[balanced(ratings[rows], merit.astype(float), size + _SPARE_SEEDS)]
        most = min(len(ranked), len(rows) - 1)
        if most < (method.seeds or 1):
            raise MoodexError(
                f"{self.norms.origin}: the {len(rows):,} training terms of a dimension allow "
                f"{most:,} seeds, not {count:,}: lower --seeds, or use other norms"
            )
        return rows, ranked, size, min(count, most)

    def _turney(self) -> SeedFit:
        signs: dict[Term, int] = {
            (w,): sign for sign, words in TURNEY_SEEDS.items() for w in words.split()
        }
        terms, ratings = list(signs), np.array(list(signs.values()), float)
        present = self._between(np.arange(0), terms).of_cols > 0
        if len(set(ratings[present])) < 2:
            raise MoodexError(
                f"{self._index.path} lacks Turney and Littman's positive or negative seed words, "
                "such as good and bad: use a larger corpus, or another --model"
            )
        weights = np.full(len(terms), 1 / len(terms))
        return SeedFit("pmi", "linear", [SeedSet(terms, ratings, weights, 0.0)], squashed=True)

    def _between(self, rows: Rows, seeds: Sequence[Term]) -> PairCounts:
        return _part(self._count(seeds), rows, [self._columns[term] for term in seeds])

    def _count(self, needed: Sequence[Term], spare: Sequence[Term] = ()) -> PairCounts:
        """Every term against all seeds so far. A pass costs much the same for few and for many."""
        if self._counts and all(term in self._columns for term in needed):
            return self._counts
        seeds = list(dict.fromkeys([*self._columns, *needed, *spare]))
        if len(seeds) * len(self.numbers) > limits.MATRIX_CELLS:
            raise MoodexError(
                f"{len(self.numbers):,} terms by {len(seeds):,} seeds is over "
                f"{limits.MATRIX_CELLS:,} pairs: give fewer --terms, --seeds or dimensions"
            )
        self._counts = None
        self._counts = self._counted(self._index, list(self.numbers), seeds)
        self._columns = {term: column for column, term in enumerate(seeds)}
        return self._counts

    def _counted(self, corpus: Index, terms: Sequence[Term], seeds: Sequence[Term]) -> PairCounts:
        window, near, at, scope = self._counting
        if window:
            return corpus.shared_contexts(terms, seeds, window)
        return corpus.cooccurrences(terms, seeds, near, at, scope)


def counting(method: Method) -> tuple[int | None, int | None, int | None, str]:
    """The context window, or else the distances and the scope of a co-occurrence."""
    if method.model == "paper" and method.metric in (None, "cosine"):
        return method.window or 1, None, None, "sentence"
    is_plain = method.model == "turney" and not (method.near or method.at or method.scope)
    near = _TURNEY_DISTANCE if is_plain else method.near
    return None, near, method.at, method.scope or "sentence"


def _part(counts: PairCounts, rows: Rows, columns: Sequence[int]) -> PairCounts:
    joint: NDArray[np.signedinteger] = counts.joint[np.ix_(rows, columns)]
    return PairCounts(joint, counts.of_rows[rows], counts.of_cols[columns], counts.total)


def _measured(fit: SeedFit, counts: PairCounts) -> Numbers:
    return counts.measured(MEASURES[fit.metric]).astype(float)


def _features(fit: SeedFit, counts: PairCounts) -> Numbers:
    return KERNELS[fit.kernel](_measured(fit, counts))


def _rated(fit: SeedFit, seeds: SeedSet, similarities: Numbers) -> Numbers:
    sums = KERNELS[fit.kernel](similarities) @ (seeds.ratings * seeds.weights) + seeds.offset
    return np.tanh(sums) if fit.squashed else sums


def _least_squares(design: Numbers, targets: Numbers) -> tuple[float, Numbers]:
    """Equation 3. Where the seeds' columns depend on each other, the shortest solution."""
    ones = np.ones(len(design))
    solution = linalg.lstsq(np.column_stack([ones, design]), targets, 1e-9, lapack_driver="gelsy")
    return float(solution[0][0]), solution[0][1:]
