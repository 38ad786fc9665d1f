"""Building a lexicon: fit on the norms, then rate the vocabulary or the terms asked for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from moodex.affect.layouts import ESTIMATE, SCALE, is_lexicon_detail
from moodex.affect.learners import Learner, rows_of
from moodex.affect.lexicon import DECIMALS, Lexicon
from moodex.affect.ratings import Ratings, asked_terms
from moodex.affect.training import Progress, Useful, silent, within
from moodex.affect.word_model import AnyModel, WordModel, prepare
from moodex.errors import MoodexError
from moodex.index import Index


def build_lexicon(
    index: Index,
    norms: Ratings | None = None,
    *,
    model: AnyModel = "default",
    terms: Sequence[str] | None = None,
    estimates_only: bool = False,
    progress: Progress = silent,
) -> Lexicon:
    """Rate `terms`, or else the index's useful words and bigrams and the norms' own terms.

    Human ratings are kept, unless `estimates_only`. Without `norms`, the embedded ones are used.
    For a sub-corpus, the lexicon also has the estimates of the terms with human ratings.
    """
    require_free_names(norms, *([ESTIMATE] if index.conditions else []))
    labels = as_labels(terms)
    asked = Useful() if labels is None else asked_terms(labels)
    fitted, learner = prepare(index, norms, model, asked, within(progress, 0, 0.85))
    lexicon = rated(index, fitted, learner, labels, estimates_only)
    if index.conditions and not estimates_only:
        lexicon = _add_estimates(lexicon, learner, fitted, index.conditions)
    progress(1.0)
    return lexicon


def _add_estimates(
    lexicon: Lexicon, learner: Learner[Any], fitted: WordModel, conditions: Sequence[str]
) -> Lexicon:
    """A human rating is the same in every sub-corpus, so only an estimate can show a difference."""
    estimates, has_human = lexicon.values.copy(), lexicon.human.any(axis=1)
    rows = rows_of(learner, lexicon.terms)[has_human]
    held_out = learner.estimate(fitted.fit, rows, leave_one_out=True)
    estimates[has_human] = held_out.values.round(DECIMALS) + 0.0
    return replace(lexicon, estimates=estimates, sub_corpus="; ".join(conditions))


def as_labels(terms: Sequence[str] | None) -> list[str] | None:
    return None if terms is None else [terms] if isinstance(terms, str) else list(terms)


def rated(
    index: Index,
    fitted: WordModel,
    learner: Learner[Any],
    labels: list[str] | None,
    estimates_only: bool,
) -> Lexicon:
    """The learner's other terms under their `labels`, or else each of all its terms once."""
    norms, wanted = learner.norms, list(learner.others)
    if labels is None:
        named = {term: " ".join(term) for term in wanted}
        for term, label in zip(norms.terms, norms.labels, strict=True):
            named.setdefault(term, label)
        wanted, labels = list(named), list(named.values())
    rows = rows_of(learner, wanted)
    values, deviations = np.full((2, len(rows), len(norms.dimensions)), np.nan)
    if not estimates_only:
        values[rows < len(norms.terms)] = norms.values[rows[rows < len(norms.terms)]]
    human = ~np.isnan(values)
    needed = ~human.all(axis=1)
    estimates = learner.estimate(fitted.fit, rows[needed])
    values[needed] = np.where(human[needed], values[needed], estimates.values)
    deviations[needed] = np.where(human[needed], np.nan, estimates.deviations)
    return Lexicon(
        origin=f"the lexicon of {index.path}",
        labels=labels,
        terms=wanted,
        dimensions=norms.dimensions,
        values=values.round(DECIMALS) + 0.0,  # Adding zero turns -0.0 into 0.0.
        language=index.language,
        scales=norms.scales,
        hits=learner.hits[rows],
        human=human,
        tones=learner.tones(rows).round(DECIMALS) + 0.0,
        corpus_tokens=fitted.corpus.tokens,
        deviations=deviations.round(DECIMALS),
        model=fitted,
    )


def require_free_names(norms: Ratings | None, *endings: str) -> None:
    if not isinstance(norms, Ratings):
        return
    taken = {"term", *(name + end for name in norms.dimensions for end in (SCALE, *endings))}
    for name in norms.dimensions:
        if name in taken or is_lexicon_detail(name):
            raise MoodexError(
                f"{norms.origin}: a lexicon has its own column {name!r}: rename yours"
            )
