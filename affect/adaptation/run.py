"""A whole adaptation, from a domain's texts to its lexicon."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from moodex.affect.adaptation import report
from moodex.affect.adaptation.adapter import Adapter
from moodex.affect.adaptation.choice import Trials, candidates
from moodex.affect.adaptation.domain import Domain
from moodex.affect.adaptation.recipe import NONE, Recipe
from moodex.affect.adaptation.refit import label_numbers, label_valences, refitted
from moodex.affect.adaptation.selection import Selection, Selector
from moodex.affect.induction import as_labels
from moodex.affect.labels.labelled_texts import LabelledTexts
from moodex.affect.layouts import VALENCE
from moodex.affect.lexicon import Lexicon
from moodex.affect.ratings import Ratings, asked_terms
from moodex.affect.texts.sources import Texts
from moodex.affect.training import Progress, Rows, silent, within
from moodex.affect.word_model import AnyModel, WordModel
from moodex.errors import MoodexError
from moodex.index import Index
from moodex.index.similarity import Numbers

_TRIAL_TEXTS = 10_000
_RATING_BANDS = 5
_UNSETTLED = 0.05

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Adaptation:
    lexicon: Lexicon
    _domain: Domain
    _selection: Selection
    _deviations: Numbers

    @property
    def recipe(self) -> Recipe:
        """With all that was chosen filled in. It gives the same lexicon again."""
        return self._selection.recipe

    @property
    def corpus(self) -> Index:
        """The sentences that were selected."""
        return self._selection.corpus

    def report(self, top: int = 10) -> pl.DataFrame:
        """The selection, and the `top` terms that moved most or are new, with examples."""
        if top < 0:
            raise MoodexError("a report cannot list fewer than 0 terms: give 0 or more")
        return report.report(self._domain, self._selection, self.lexicon, self._deviations, top)


def adapt(
    index: Index,
    texts: Texts,
    norms: Ratings | None = None,
    *,
    model: AnyModel = "default",
    recipe: Recipe | None = None,
    labelled: LabelledTexts | None = None,
    refit: bool | Mapping[str, float] = False,
    terms: Sequence[str] | None = None,
    estimates_only: bool = False,
    name: str = "the domain",
    progress: Progress = silent,
) -> Adaptation:
    """A lexicon for the domain of some `texts`. The other options are as in `build_lexicon`.

    `labelled` texts choose what the recipe leaves open. With `refit`, which may give the labels'
    valences, they also refit the weights.
    """
    recipe, valences = recipe or Recipe(), None
    if refit is not False:
        given = model.norms if isinstance(model, WordModel) else norms
        if labelled is None or (isinstance(given, Ratings) and VALENCE not in given.dimensions):
            raise MoodexError(
                "--refit learns valence from labels: give --label, and norms of valence"
            )
        valences = label_valences(labelled, {} if refit is True else refit)
    elif NONE in recipe.criteria() and not recipe.own_texts:
        raise MoodexError("there is nothing to adapt to: leave out --no-own-texts, or add --refit")
    recipes = candidates(recipe) if labelled else [recipe]
    numbers = _classes(labelled) if labelled else None
    selector = Selector(domain := Domain(index, texts, name))
    selection = selector.select(recipe)

    labels = as_labels(terms)
    asked = asked_terms(labels or [])
    adapter = Adapter(domain, norms, model, asked, estimates_only, within(progress, 0.05, 0.5))
    if labelled and numbers is not None and len(recipes) > 1:
        some = np.sort(np.random.default_rng(0).permutation(len(numbers))[:_TRIAL_TEXTS])
        trials = Trials(
            adapter, selector, recipes, labelled.texts[some], within(progress, 0.6, 0.8)
        )
        groups = labelled.group_numbers()
        best = trials.best(
            np.arange(len(some)), numbers[some], None if groups is None else groups[some]
        )
        selection = selection if best == recipe else selector.select(best)
    progress(0.8 if labelled else 0.6)
    (change,) = adapter.changes(selection, [selection.recipe], adapter.every)
    if labelled and valences is not None:
        change = refitted(adapter, change, labelled.texts, valences)
    lexicon, deviations = adapter.lexicon(change), change.deviations
    if selection.recipe.mixture:
        _warn_if_unsettled(change.values - adapter.general.values)
    if labels is not None:
        rows = adapter.rows(asked)
        lexicon, deviations = lexicon.take(rows, labels), deviations[rows]
    progress(1.0)
    return Adaptation(lexicon, domain, selection, deviations)


def _classes(labelled: LabelledTexts) -> Rows:
    """Ratings with many values are put in bands."""
    values = label_numbers(labelled)
    if values is not None and len(np.unique(values)) > 2 * _RATING_BANDS:
        bands = np.quantile(values, np.linspace(0, 1, _RATING_BANDS + 1)[1:-1]).searchsorted(values)
        labelled = replace(labelled, labels=pl.Series(bands).cast(pl.String))
    return labelled.numbered()[1]


def _warn_if_unsettled(shifts: Numbers) -> None:
    """The paper's least-squares weights can be huge, and fit only their own corpus."""
    if (share := (abs(shifts) > 0.5).mean()) > _UNSETTLED:
        _log.warning(
            f"the mixture has moved {share:.0%} of the ratings by over 0.5, which is mostly noise: "
            "lower --mixture, or leave it out"
        )
