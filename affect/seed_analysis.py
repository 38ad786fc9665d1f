"""What makes a good seed word: section V C of the 2013 paper."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from moodex.affect import layouts
from moodex.affect.evaluation import draw_folds
from moodex.affect.learners import norms_for
from moodex.affect.method import Method, as_method
from moodex.affect.norms import merge_rows, numbers_of, read_rated_table
from moodex.affect.paper_model import SeedFit, SeedLearner
from moodex.affect.ratings import Ratings
from moodex.affect.training import Progress, silent
from moodex.affect.wordnet import DEBIAN_FOLDER, read_wordnet
from moodex.errors import MoodexError
from moodex.index import Index
from moodex.index.reading import StrPath
from moodex.index.similarity import Numbers
from moodex.index.terms import term_column
from moodex.index.tokens import Term

_TOP_SEEDS = 50
_REFERENCE_TERMS = 1200
_log = logging.getLogger(__name__)


def read_deviations(
    path: StrPath, dimension: str = "valence", encoding: str = "utf-8"
) -> dict[Term, float]:
    """The raters' standard deviation for each term, or nothing if the table has no such column."""
    table, _ = read_rated_table(path := Path(path), encoding)
    terms, column = term_column(table.cells), layouts.deviation_column(table.cells, dimension)
    if not (terms and column):
        return {}
    numbers = numbers_of(path, table, column)
    if np.isnan(numbers).all():
        return {}
    _, merged, deviations, *_ = merge_rows(path, table.cells[terms], numbers[:, None])
    return dict(zip(merged, deviations[:, 0].tolist(), strict=True))


def analyse_seeds(
    index: Index,
    norms: Ratings | None = None,
    *,
    model: str | Method = "paper",
    deviations: Mapping[Term, float] | None = None,
    wordnet: StrPath | None = None,
    folds: int = 10,
    seed: int = 0,
    progress: Progress = silent,
) -> pl.DataFrame:
    """Where the seeds of all folds rank among the rated words, in percent, on each of some factors.

    The seeds are the wrapper's first 50 for the norms' first dimension, unless `model` differs.
    """
    norms, model = norms_for(index, norms), as_method(model)
    if model.model != "paper":
        raise MoodexError("only the paper's model chooses seeds: use --model paper")
    norms = replace(norms, dimensions=norms.dimensions[:1], values=norms.values[:, :1]).as_norms()
    parts, factors = draw_folds(norms, folds, seed), _lexical_factors(index, norms, wordnet)
    learner = SeedLearner(index, norms, [], model)
    rated = np.flatnonzero(learner.known)
    count = model.seeds or min(_TOP_SEEDS, len(rated) // 3)
    model = replace(model, seeds=count, selection=model.selection or "wrapper")
    chosen: list[int] = []
    for done, fold in enumerate(parts, 1):
        fit = learner.fit(np.setdiff1d(rated, fold), model)
        chosen += (learner.numbers[term] for term in fit.dimensions[0].terms)
        progress(done / len(parts))

    factors["frequency"] = learner.hits.astype(float)
    reference = np.random.default_rng(seed).permutation(rated)[:_REFERENCE_TERMS]
    factors |= _similarity_factors(learner, fit, [norms.terms[row] for row in reference])
    if deviations:
        factors["rating sd"] = np.array([deviations.get(term, np.nan) for term in norms.terms])
    else:
        _log.warning("the raters' standard deviations are not known: give them in --deviations")
    factors |= {"absolute rating": abs(norms.values[:, 0]), "rating": norms.values[:, 0]}

    rows = []
    for name, values in factors.items():
        population, picked = np.sort(values[rated]), values[chosen]
        population, picked = population[~np.isnan(population)], picked[~np.isnan(picked)]
        if len(picked):
            ranks = population.searchsorted(picked) + population.searchsorted(picked, "right")
            quartiles = np.percentile(50 * ranks / len(population), [25, 50, 75]).round(1)
            rows.append((name, len(picked), *quartiles))
        else:
            _log.warning(f"the factor {name!r} is known for none of the seeds")
    return pl.DataFrame(
        rows, ["factor", "seeds", "rank_25", "rank_median", "rank_75"], orient="row"
    )


def _lexical_factors(index: Index, norms: Ratings, wordnet: StrPath | None) -> dict[str, Numbers]:
    if wordnet is None and not (index.language == "en" and DEBIAN_FOLDER.is_dir()):
        _log.warning("senses and parts of speech need WordNet: give its folder in --wordnet")
        return {}
    counts = read_wordnet(Path(wordnet or DEBIAN_FOLDER))
    return {
        name: np.array([count[term] or np.nan for term in norms.terms])
        for name, count in zip(("parts of speech", "senses"), counts, strict=True)
    }


def _similarity_factors(
    learner: SeedLearner, fit: SeedFit, others: list[Term]
) -> dict[str, Numbers]:
    values = learner.similarities(fit, np.arange(len(learner.numbers)), others)
    values[[learner.numbers[term] for term in others], np.arange(len(others))] = np.nan
    return {
        "similarity mean": np.nanmean(values, axis=1),
        "similarity sd": np.nanstd(values, axis=1),
    }
