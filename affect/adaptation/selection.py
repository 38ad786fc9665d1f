"""Choosing the sentences of a corpus that are like a domain's."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex.affect.adaptation.domain import Domain
from moodex.affect.adaptation.recipe import KEYWORDS, NONE, PAPER_KEYWORDS, PERPLEXITY, Recipe
from moodex.affect.ratings import asked_terms
from moodex.errors import MoodexError
from moodex.index import Index
from moodex.index.allowance import require_memory
from moodex.index.column import Column
from moodex.index.finder import TermFinder
from moodex.index.products import Floats
from moodex.index.trigrams import TrigramModel

_MODEL_TOKENS = 1_000_000
"""The trigram model learns from a sample of at most this size, so that it stays quick."""
_MOST_LOG_RATIO = 4
_CHANCE = 2
"""So many standard deviations of a word's expected count are put down to chance."""
_SHORT = 10
"""A sentence's difference is shrunk as if it had this many ordinary words more."""
_SHARES = np.array([float(f"{0.8 / 2 ** (k / 3):.2g}") for k in range(54)])[::-1]
_FEW_SENTENCES = 50
_BLOCKS, _HELD_OUT = 40, 4
"""The texts are cut into blocks, and every fourth is held out."""
_JUDGED_WORDS = 20_000
_SMOOTHING = 0.01
_SENTENCE_BYTES = 25


@dataclass(frozen=True)
class Selection:
    recipe: Recipe
    """With the keywords' number and the cut filled in."""
    keywords: list[str]
    corpus: Index


class Selector:
    """It keeps the sentences' scores, so that many selections cost little more than one."""

    def __init__(self, domain: Domain) -> None:
        self._domain, self._index = domain, domain.index
        self._known: dict[tuple[str, bool], Floats] = {}
        held = len(self._index.mask()) * _SENTENCE_BYTES
        require_memory(held, f"selecting from {self._index.path}", "index a part of the corpus")
        size = len(domain.corpus.mask())
        self._held_out = np.arange(size) * min(_BLOCKS, size) // size % _HELD_OUT == 1

    def select(self, recipe: Recipe) -> Selection:
        kept, keywords = self._index.mask(), list(recipe.keywords)
        if NONE in recipe.criteria():
            return Selection(recipe, [], self._index.only(kept & False))
        if KEYWORDS in recipe.criteria():
            if not keywords:
                recipe = replace(recipe, top=recipe.top or PAPER_KEYWORDS)
                keywords = self._domain.keywords["token"].head(recipe.top or 0).to_list()
            if not (kept := self._index.holding(asked_terms(keywords))).any():
                raise MoodexError(
                    f"no sentence of {self._index.path} holds one of the keywords, such as "
                    f"{keywords[0][:40]!r}: give others"
                )
        if ranking := recipe.ranking():
            scores = self.scores(ranking)
            kept = kept & np.isfinite(scores)
            if recipe.perplexity is not None:
                cut = float(np.log(recipe.perplexity))
                if (lowest := float(scores[kept].min())) > cut:
                    raise MoodexError(
                        f"no sentence has a perplexity of {recipe.perplexity:g} or less, and the "
                        f"lowest is {np.exp(lowest):,.1f}: raise --perplexity, or give --share"
                    )
            else:
                recipe = replace(recipe, share=recipe.share or self._best_share(ranking, kept))
                if round((share := recipe.share or 0) * kept.sum()) < 1:
                    raise MoodexError(
                        f"{share:g} of {kept.sum():,} sentences is no sentence: raise --share"
                    )
                scores = _untied(scores)
                cut = float(np.quantile(scores[kept], share, method="inverted_cdf"))
            kept &= scores <= cut
        return Selection(recipe, keywords, self._index.only(kept))

    def scores(self, ranking: str, holding_out: bool = False) -> Floats:
        """Of each sentence: the lower, the more like the domain. Infinite for an empty one."""
        if (key := (ranking, holding_out)) not in self._known:
            taught = self._domain.corpus.only(~(self._held_out & holding_out))
            score = self._entropies if ranking == PERPLEXITY else self._differences
            self._known[key] = score(taught)
        return self._known[key]

    def _entropies(self, taught: Index) -> Floats:
        share = min(1, _MODEL_TOKENS / max(taught.info().tokens, 1))
        (model,) = taught.sample(share).each_column(TrigramModel)
        return np.concatenate([*self._index.each_column(model.cross_entropies)])

    def _differences(self, taught: Index) -> Floats:
        """Moore and Lewis's H_in - H_out, by unigrams. The domain's model is half the corpus's."""
        words = self._domain.words(taught)
        finder = TermFinder([*zip(words["token"].to_list())])
        excess = words["ratio"].to_numpy() - 1
        chance = _CHANCE * (words["ratio"] / words["occurrences"]).sqrt().to_numpy()
        excess -= excess.clip(-chance, chance)
        gains = np.log1p(np.append(excess, -1) / 2).clip(max=_MOST_LOG_RATIO)

        def sums(column: Column) -> Floats:
            ids, owners = finder.words(column)[column.tokens], column.owners()
            totals = np.bincount(owners, gains[ids], len(column)).astype(float)
            # One word that the texts lack is free. If not, no such word would ever be adapted.
            totals[owners[ids < 0]] -= gains[-1]
            return np.array([totals, np.diff(column.bounds)], np.float32)

        totals, lengths = np.hstack([*self._index.each_column(sums)])
        usual = np.float32(totals.sum(dtype=float) / lengths.sum(dtype=float))
        return np.where(lengths, (usual * lengths - totals) / (lengths + _SHORT), np.inf)

    def _best_share(self, ranking: str, kept: NDArray[np.bool_]) -> float:
        """Moore and Lewis's rule: the selection whose words best predict held-out texts."""
        shares = _SHARES[_SHARES * kept.sum() >= _FEW_SENTENCES]
        words = self._domain.words(self._domain.corpus.only(self._held_out)).head(_JUDGED_WORDS)
        if not len(shares) or words.is_empty():
            return 1.0
        scores = _untied(self.scores(ranking, holding_out=True))
        cuts = np.quantile(scores[kept], shares, method="inverted_cdf")
        scores[~kept] = np.inf
        finder = TermFinder([*zip(words["token"].to_list())])
        shape = len(shares) + 1, len(words) + 1

        def count(column: Column, own: Floats) -> NDArray[np.intp]:
            cells = (cuts.searchsorted(own) * shape[1]).repeat(np.diff(column.bounds))
            cells += (finder.words(column) + 1)[column.tokens]
            return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)

        counts = np.cumsum(self._index.column_sum(count, scores), axis=0)[:-1]
        inside = counts[:, 1:] / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        occurrences, outside = words.select("occurrences", pl.col("outside").clip(1)).to_numpy().T
        usual = outside / self._index.info().tokens
        likelihoods = np.log((1 - _SMOOTHING) * inside + _SMOOTHING * usual) @ occurrences
        return float(shares[likelihoods.argmax()])


def _untied(scores: Floats) -> Floats:
    return np.asarray(scores + np.random.default_rng(0).random(len(scores), np.float32) / 10_000)
