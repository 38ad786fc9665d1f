"""Choosing a recipe by cross-validation on labelled texts."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from moodex.affect.adaptation.adapter import Adapter
from moodex.affect.adaptation.recipe import DIFFERENCE, KEYWORDS, NONE, PERPLEXITY, Recipe
from moodex.affect.adaptation.selection import Selector
from moodex.affect.labels.features import utterance_features
from moodex.affect.labels.labelled_texts import draw_folds
from moodex.affect.texts.default_scorer import DefaultScorer
from moodex.affect.texts.ngrams import NgramFinder
from moodex.affect.texts.rules import rules_for
from moodex.affect.training import Progress, Rows, silent
from moodex.errors import MoodexError
from moodex.index.products import Floats
from moodex.index.similarity import Numbers

_TOPS, _SHARES, _MIXTURES = (20, 200), (0.005, 0.02), (None, 0, 0.5, 0.9)
_FOLDS = 5
_RIDGE = 30
_MARGIN = 2
"""The first recipe gives way only to one that beats it by so many standard errors."""


def candidates(recipe: Recipe) -> list[Recipe]:
    """The recipe, and others that differ only in what it leaves open."""
    selections = [recipe]
    if recipe.selecting() == Recipe(own_texts=recipe.own_texts):
        selections += [replace(recipe, share=share) for share in _SHARES]
        selections += [
            replace(recipe, select=[PERPLEXITY], share=_SHARES[-1]),
            replace(recipe, select=[KEYWORDS], top=_TOPS[0]),
            replace(recipe, select=[KEYWORDS, DIFFERENCE], top=_TOPS[1], share=0.1),
        ]
    elif NONE not in recipe.criteria():
        if recipe.ranking() and not (recipe.share or recipe.perplexity):
            selections += [replace(recipe, share=share) for share in (*_SHARES, 0.1)]
        if KEYWORDS in recipe.criteria() and not (recipe.top or recipe.keywords):
            selections += [replace(other, top=_TOPS[1]) for other in selections]
    mixtures = _MIXTURES if recipe.mixture is None else [recipe.mixture]
    return [replace(one, mixture=mixture) for one in selections for mixture in mixtures]


class Trials:
    """Some texts as each recipe's lexicon describes them. No label has a part in that."""

    def __init__(
        self,
        adapter: Adapter,
        selector: Selector,
        recipes: Sequence[Recipe],
        texts: pl.Series,
        progress: Progress = silent,
    ) -> None:
        self._adapter, self._selector, self._texts = adapter, selector, texts
        everywhere = replace(adapter.general, values=np.zeros(adapter.general.values.shape))
        found = NgramFinder(everywhere, None).find(texts)
        self._rows = np.setdiff1d(np.append(found.words, found.bigrams), -1)
        places = np.full(len(adapter.every) + 1, -1)
        places[self._rows] = np.arange(len(self._rows))
        self._ngrams = replace(found, words=places[found.words], bigrams=places[found.bigrams])
        self.features: dict[Recipe, Floats] = {}
        for selecting, group in itertools.groupby(recipes, Recipe.selecting):
            progress(len(self.features) / len(recipes))
            try:
                self.features |= self._described(selecting, list(group))
            except MoodexError:  # An alternative may select too little, but not the first recipe.
                if not self.features:
                    raise

    def best(
        self, rows: Rows, labels: Rows, groups: Rows | None, margin: float = _MARGIN
    ) -> Recipe:
        """By the `labels` and `groups` of some `rows` of the texts."""
        folds = draw_folds(labels, groups, _FOLDS, 0)
        errors = np.array([_errors(seen[rows], labels, folds) for seen in self.features.values()])
        gains = errors[0] - errors
        sure = gains.mean(axis=1) - margin * gains.std(axis=1) / np.sqrt(len(labels))
        return list(self.features)[int(sure.argmax())]

    def _described(
        self, selecting: Recipe, recipes: list[Recipe]
    ) -> Iterator[tuple[Recipe, Floats]]:
        adapter, language = self._adapter, self._adapter.general.language
        changes = adapter.changes(self._selector.select(selecting), recipes, self._rows)
        for recipe, change in zip(recipes, changes, strict=True):
            lexicon = adapter.lexicon(change)
            scorer = DefaultScorer(lexicon, rules_for(language), language == "en")
            scores = np.nan_to_num(scorer.rate(self._texts)[:, :-1])
            statistics = utterance_features(NgramFinder(lexicon, None), self._ngrams, False)
            yield recipe, np.hstack([scores, abs(scores), statistics], dtype=np.float32)


def _errors(features: Floats, labels: Rows, folds: Rows) -> Numbers:
    """Each text's Brier score under a ridge regression, which is steadier than right or wrong."""
    design = (features - features.mean(axis=0)) / np.maximum(features.std(axis=0), 1e-6)
    design = np.column_stack([design, np.full(len(design), 100.0)])  # The offset is all but free.
    truth, errors = np.eye(labels.max() + 1)[labels], np.zeros(len(labels))
    for fold in np.unique(folds):
        taught, tested = design[folds != fold], folds == fold
        gram = taught.T @ taught + _RIDGE * np.eye(design.shape[1])
        guesses = design[tested] @ np.linalg.solve(gram, taught.T @ truth[~tested])
        errors[tested] = ((guesses - truth[tested]) ** 2).sum(axis=1)
    return errors
