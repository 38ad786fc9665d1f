"""Measuring word models against human ratings that they have not seen."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from moodex import limits
from moodex.affect import significance
from moodex.affect.calibration import INTERVAL_DEVIATIONS
from moodex.affect.layouts import VALENCE
from moodex.affect.learners import (
    Learner,
    checked_norms,
    learner_key,
    norms_for,
    open_learner,
    rows_of,
)
from moodex.affect.method import Method, as_method
from moodex.affect.ratings import Ratings
from moodex.affect.sweeps import SWEPT, Setting, Sweep, settings_of
from moodex.affect.training import Estimates, Progress, Rows, silent, useful_vocabulary, within
from moodex.errors import MoodexError
from moodex.index import Index
from moodex.index.similarity import Numbers
from moodex.index.tokens import Term

_BINARY_SHARE = 0.9
_OTHER_WORD_SAMPLE_SIZE = 5000
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Evaluation:
    truth: Ratings
    estimates: dict[Setting, dict[str, Estimates]]
    """For each dimension that a setting rates, a value for each term of `truth`."""
    settings: list[Setting]
    swept: list[str]
    against: Setting | None
    other_word_correlations: dict[Setting, dict[str, float]]
    """On a harvest, for each dimension: the expected r of the words that the norms lack."""

    def summary(self) -> pl.DataFrame:
        """A row for each setting and dimension. docs/evaluation.md describes the columns."""
        rows = []
        for setting, dimension, truth, found in self._results():
            row = self._named(setting) | {"dimension": dimension} | _measures(truth, found)
            if self.other_word_correlations:
                row["r_other_words"] = self.other_word_correlations[setting].get(dimension)
            if self.against:
                rival = self.estimates[self.against].get(dimension)
                row |= {"against": str(self.against)} | _tests(truth, found, rival)
            rows.append(row)
        table = pl.DataFrame(rows, infer_schema_length=None)
        table = table.with_columns(pl.selectors.by_dtype(pl.Null).cast(pl.Float64))
        chances = pl.selectors.starts_with("p_")
        measures = pl.selectors.float() - chances - pl.selectors.by_name(self.swept)
        return table.with_columns(measures.round(4))

    def predictions(self) -> pl.DataFrame:
        """Each test term's human rating and held-out estimate, which is null if it has none."""
        parts = []
        for setting, dimension, truth, found in self._results():
            numbers = {"human": truth, "held_out": found.values, "sd": found.deviations}
            table = pl.DataFrame({"term": self.truth.labels, **numbers}, nan_to_null=True)
            named = {k: pl.lit(v).cast(SWEPT[k]) for k, v in self._named(setting).items()}
            table = table.drop_nulls("human").with_columns(pl.col(pl.Float64).round(4))
            table = table.with_columns(**named, dimension=pl.lit(dimension))
            parts.append(table.select(*named, "term", "dimension", *numbers))
        return pl.concat(parts)

    def _results(self) -> Iterator[tuple[Setting, str, Numbers, Estimates]]:
        for setting in self.settings:
            for dimension, truth in zip(self.truth.dimensions, self.truth.values.T, strict=True):
                if found := self.estimates[setting].get(dimension):
                    yield setting, dimension, truth, found

    def _named(self, setting: Setting) -> dict[str, Any]:
        return {name: setting.value(name) for name in self.swept}


def evaluate_words(index: Index, norms: Ratings | None = None, **options: Any) -> pl.DataFrame:
    """The summary of `run_evaluation`."""
    return run_evaluation(index, norms, **options).summary()


def run_evaluation(
    index: Index,
    norms: Ratings | None = None,
    *,
    model: str | Method | Mapping[str, Any] = "default",
    test: Ratings | None = None,
    against: str | Method | None = None,
    sweep: Sweep | None = None,
    folds: int = 10,
    seed: int = 0,
    progress: Progress = silent,
) -> Evaluation:
    """Cross-validate on `norms`, or else fit on them and predict the other terms of `test`.

    Each setting is compared with `against`, or in a sweep with the first. A `model` that is a
    mapping of options may hold some that suit only a part of the swept settings.
    """
    options = model if isinstance(model, Mapping) else as_method(model).options()
    settings = settings_of({"model": "default", **options}, sweep or {})
    rival = Setting(as_method(against)) if against else settings[0] if settings[1:] else None
    todo = list(dict.fromkeys([*settings, *filter(None, [rival])]))
    if not (test and all(setting.method.model == "turney" for setting in todo)):
        norms = norms_for(index, norms)
    truth = _unseen(checked_norms(index, test), norms) if test else norms
    assert truth is not None
    parts = [] if test else draw_folds(truth, folds, seed)

    groups: dict[object, list[Setting]] = {}
    for setting in todo:
        groups.setdefault((setting.corpus, learner_key(setting.method)), []).append(setting)
    estimates: dict[Setting, dict[str, Estimates]] = {}
    correlations: dict[Setting, dict[str, float]] = {}
    is_harvest = index.is_harvest
    for done, group in enumerate(groups.values()):
        report = within(progress, done / len(groups), (done + 1) / len(groups))
        corpus, method = index.sample(group[0].corpus, seed), group[0].method
        has_uncertainty = method.model == "default"
        other_words = _sample_other_words(corpus, norms) if is_harvest and has_uncertainty else []
        terms = [*truth.terms, *other_words]
        learner = open_learner(corpus, norms, terms, method, within(report, 0, 0.5))
        for i, setting in enumerate(group, len(group)):
            share = within(report, i / 2 / len(group), (i + 1) / 2 / len(group))
            estimates[setting] = _held_out(learner, setting.method, truth, parts, share)
            if is_harvest:
                correlations[setting] = _estimate_correlations(learner, setting.method, other_words)
        del learner
    if is_harvest:
        _log.warning(
            f"{index.path} is a harvest, which favours the words that were its queries: r holds "
            "for words like those tested, and r_other_words estimates it for the rest of a lexicon"
        )
    return Evaluation(truth, estimates, settings, list(sweep or {}), rival, correlations)


def draw_folds(norms: Ratings, folds: int, seed: int) -> list[Rows]:
    """They depend on the norms' terms alone, so that every model meets the same ones."""
    fewest = np.count_nonzero(~np.isnan(norms.values), axis=0).min()
    if not 2 <= folds <= fewest or seed < 0:
        raise MoodexError(f"give 2 to {fewest} --folds, and a --seed of 0 or more")
    order = sorted(range(len(norms.terms)), key=norms.terms.__getitem__)
    return np.array_split(np.random.default_rng(seed).permutation(order), folds)


def _held_out(
    learner: Learner[Any], method: Method, truth: Ratings, folds: list[Rows], progress: Progress
) -> dict[str, Estimates]:
    """Each term's estimates from a model that was fitted and tuned without it."""
    dimensions, rated = learner.norms.dimensions, np.arange(len(learner.norms.terms))
    rows = rows_of(learner, truth.terms)
    values, deviations = np.empty((2, len(dimensions), len(rows)))
    for done, fold in enumerate(folds or [np.arange(len(rows))], 1):
        found = learner.estimate(learner.fit(np.setdiff1d(rated, rows[fold]), method), rows[fold])
        values[:, fold], deviations[:, fold] = found.values.T, found.deviations.T
        progress(done / (len(folds) or 1))
    return dict(zip(dimensions, map(Estimates, values, deviations, strict=True), strict=True))


def _sample_other_words(index: Index, norms: Ratings | None) -> list[Term]:
    """Return a sample, even over all frequencies, of a lexicon's words that `norms` lacks."""
    rated = set(norms.terms if norms else ())
    words = [(word,) for word in useful_vocabulary(index)["token"] if word.isalpha()]
    words = [word for word in words if word not in rated]
    return [*words[:: len(words) // _OTHER_WORD_SAMPLE_SIZE + 1]]


def _estimate_correlations(
    learner: Learner[Any], method: Method, terms: list[Term]
) -> dict[str, float]:
    """Return for each dimension the r that human ratings of `terms` are expected to give.

    A calibrated estimate is uncorrelated with its error, so r² = var(estimate) / (var(estimate) +
    mean squared error), and the model's uncertainties give the last.
    """
    rows = rows_of(learner, terms)
    if len(rows := rows[learner.known[rows]]) < limits.MIN_RATED_TERMS:
        return {}
    estimates = learner.estimate(learner.fit(np.arange(len(learner.norms.terms)), method), rows)
    variances = estimates.values.var(axis=0)
    correlations = np.sqrt(variances / (variances + (estimates.deviations**2).mean(axis=0)))
    return dict(zip(learner.norms.dimensions, correlations.tolist(), strict=True))


def _unseen(test: Ratings, norms: Ratings | None) -> Ratings:
    """The part of a test set that the norms can be tested on."""
    taught = norms.dimensions if norms else [VALENCE]
    shared = [name for name in test.dimensions if name in taught]
    if not shared:
        raise MoodexError(
            f"{test.origin} rates {', '.join(test.dimensions)}, and the model {', '.join(taught)}: "
            "give a dimension the same name in both"
        )
    values = test.values[:, [test.dimensions.index(name) for name in shared]]
    for column in values.T:
        mixed = abs(column) < 1
        if 0 < mixed.sum() <= (1 - _BINARY_SHARE) * np.count_nonzero(~np.isnan(column)):
            column[mixed] = np.nan
            _log.warning(f"{test.origin}: left out {mixed.sum():,} term(s) of mixed polarity")
    seen, rated = set(norms.terms if norms else ()), np.flatnonzero(~np.isnan(values).all(axis=1))
    rows = [row for row in rated.tolist() if test.terms[row] not in seen]
    if not rows:
        raise MoodexError(
            f"every term of {test.origin} is in the norms: leave out --test, to cross-validate"
        )
    if len(rows) < len(rated):
        _log.warning(f"{test.origin}: left out {len(rated) - len(rows):,} term(s) of the norms")
    return replace(test, dimensions=shared, values=values).only(rows)


def _measures(ratings: Numbers, found: Estimates) -> dict[str, float | None]:
    terms, tested = int((~np.isnan(ratings)).sum()), ~np.isnan(ratings + found.values)
    truth, guess, deviations = ratings[tested], found.values[tested], found.deviations[tested]
    count, errors, agreement = len(truth), abs(truth - guess), significance.agreement(truth, guess)
    inside = errors <= INTERVAL_DEVIATIONS * deviations
    has_intervals = not (np.isnan(deviations).all() or (abs(truth) == 1).all())
    return {
        "r": agreement.pop("r"),
        "accuracy": agreement.pop("accuracy"),
        "mae": errors.mean() if count else None,
        "terms": terms,
        "tested": count,
        "coverage": count / terms if terms else None,
        "accuracy_all": significance.same_side(truth, guess).sum() / terms if terms else None,
        **agreement,
        "in_interval": inside.mean() if has_intervals else None,
    }


def _tests(ratings: Numbers, found: Estimates, rival: Estimates | None) -> dict[str, float | None]:
    """On the terms that both rate."""
    if rival is None or rival is found:
        return {"p_t": None, "p_mcnemar": None}
    both = ~np.isnan(ratings + found.values + rival.values)
    return significance.paired_tests(ratings[both], found.values[both], rival.values[both])
