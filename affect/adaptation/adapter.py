"""A general lexicon, and what sub-corpora make of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from moodex.affect.adaptation.clues import Clues
from moodex.affect.adaptation.company import Company, Sums
from moodex.affect.adaptation.domain import Domain
from moodex.affect.adaptation.recipe import Recipe
from moodex.affect.adaptation.selection import Selection
from moodex.affect.adaptation.shifts import LEAST_PEERS, believed, in_mixture
from moodex.affect.bigrams import useful_bigrams
from moodex.affect.induction import rated, require_free_names
from moodex.affect.layouts import GENERAL, VALENCE
from moodex.affect.learners import rows_of
from moodex.affect.lexicon import DECIMALS, Lexicon
from moodex.affect.ratings import Ratings
from moodex.affect.tone import shifted_tones
from moodex.affect.training import Progress, Rows, Useful, silent, useful_vocabulary
from moodex.affect.word_model import AnyModel, prepare
from moodex.errors import MoodexError
from moodex.index import Index
from moodex.index.similarity import Numbers
from moodex.index.tokens import Term

_LEAST_HITS = 5
"""With fewer, a general rating would hardly move."""
_FALLBACK_HITS = 20


@dataclass(frozen=True)
class Change:
    """Of some rows of the general lexicon."""

    rows: Rows
    hits: NDArray[np.int64]
    values: Numbers
    deviations: Numbers
    """Of the shifts, or of a rating that is new. NaN where nothing was learnt."""


class Adapter:
    """It covers the useful terms of the index and of the domain, the norms' terms, and `more`."""

    def __init__(
        self,
        domain: Domain,
        norms: Ratings | None,
        model: AnyModel,
        more: Sequence[Term] = (),
        estimates_only: bool = False,
        progress: Progress = silent,
    ) -> None:
        require_free_names(norms, GENERAL)
        self.domain, self._index = domain, domain.index
        own = Useful([*_useful_terms(domain.corpus), *more])
        self.model, self.learner = prepare(self._index, norms, model, own, progress)
        self.general = rated(self._index, self.model, self.learner, None, estimates_only)
        self._numbers = {term: row for row, term in enumerate(self.general.terms)}
        self.learner_rows = rows_of(self.learner, self.general.terms)
        self.every = np.arange(len(self.general.terms))
        self._company = Company(self._index, self.general)

    def rows(self, terms: Sequence[Term]) -> Rows:
        """-1 for a term that it does not cover."""
        return np.array([self._numbers.get(term, -1) for term in terms], np.intp)

    def changes(self, selection: Selection, recipes: Sequence[Recipe], rows: Rows) -> list[Change]:
        """What each recipe's mixture makes of some distinct rows. They share the counting."""
        corpus, own = selection.corpus, self.domain.corpus
        if not selection.recipe.own_texts:
            own = own.only(~own.mask())
        selected, in_texts = (self._company.within(part, rows) for part in (corpus, own))
        inside, general = Sums(selected.table + in_texts.table), self.general.values[rows]
        changes = [Change(rows, inside.hits, general.copy(), general * np.nan) for _ in recipes]
        if not (corpus := corpus.joined(own)).mask().any():
            return changes
        is_new = np.isnan(general).all(axis=1)
        is_usable = ~np.isnan(inside.means()[:, 0]) & ((inside.hits >= _LEAST_HITS) | is_new)
        shares = np.array([_shares(recipe, inside.hits) for recipe in recipes])
        read = np.flatnonzero(is_usable | (shares.any(axis=0) & ~is_new))
        usable, rest = np.flatnonzero(is_usable[read]), self._company.usual.table[rows]
        clues = self._clues(rows, Sums(rest - selected.table), inside, in_texts)
        if (peers := min(one[read[usable]].peers().sum() for one in clues)) < LEAST_PEERS:
            raise MoodexError(
                f"the sub-corpus has only {peers} rated word(s) that occur {_LEAST_HITS} times, "
                f"and {LEAST_PEERS} are needed: select more, or give more texts"
            )
        asked = np.vstack([np.zeros(len(read)), np.ones(len(read)), shares[:, read]])
        mixed = self.learner.mixed(self.model.fit, self.learner_rows[rows[read]], corpus, asked)
        for d, of_texts in enumerate(self._clues(rows, Sums(rest), in_texts, in_texts)):
            there, here, *mixtures = mixed[:, :, d]
            seen = clues[d][read].led_by(there, here)
            for i, change in enumerate(changes):
                if recipes[i].mixture is None:
                    changed = read[usable]
                    found = believed(seen[usable], of_texts[changed])
                else:
                    changed, found = read, in_mixture(seen, mixtures[i], shares[i, read])
                change.values[changed, d] = found.values
                change.deviations[changed, d] = found.deviations
        return changes

    def lexicon(self, change: Change) -> Lexicon:
        rows = change.rows
        old = self.general.take(rows, [self.general.labels[row] for row in rows.tolist()])
        values, tones = change.values.round(DECIMALS) + 0.0, old.tones
        if VALENCE in old.dimensions:
            d = old.dimensions.index(VALENCE)
            tones = shifted_tones(tones, old.values[:, d], values[:, d]).round(DECIMALS) + 0.0
        deviations = np.hypot(*np.nan_to_num([old.deviations, change.deviations]))
        is_stated = (values != old.values) & ~np.isnan(values)
        is_stated &= self.model.method.model == "default"
        return replace(
            old,
            origin=f"{old.origin}, adapted to {self.domain.name}",
            values=values,
            tones=tones,
            deviations=np.where(is_stated, deviations.round(DECIMALS), old.deviations),
            general=old.values,
            domain_hits=change.hits,
            model=None,
        )

    def _clues(self, rows: Rows, outside: Sums, inside: Sums, own: Sums) -> list[Clues]:
        """For each dimension, those of company."""
        general, size = self.general, len(self.general.dimensions)
        is_word = np.array([len(general.terms[row]) == 1 for row in rows.tolist()], bool)
        known_hits = (general.hits * self.learner.known[self.learner_rows])[rows].astype(float)
        hits, own_shares = inside.hits.astype(float), own.hits / np.maximum(inside.hits, 1)
        there, here = outside.means(), inside.means()
        return [
            Clues(
                general.values[rows, d],
                general.human[rows, d],
                is_word,
                known_hits,
                hits,
                own_shares,
                there[:, d::size],
                here[:, d::size],
            )
            for d in range(size)
        ]


def _useful_terms(corpus: Index) -> list[Term]:
    words = useful_vocabulary(corpus)["token"].to_list()
    return [*zip(words), *useful_bigrams(corpus, words)]


def _shares(recipe: Recipe, hits: NDArray[np.int64]) -> Numbers:
    """Each term's w in a fixed mixture."""
    half = _FALLBACK_HITS if recipe.fallback is None else recipe.fallback
    return (recipe.mixture or 0) * (hits / (hits + half) if half else np.ones(len(hits)))
