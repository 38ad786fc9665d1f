"""Words that are joined as in `cruel and vain` tend to feel alike.

The idea is Hatzivassiloglou and McKeown's (1997). No list of conjunctions is needed: they are the
common words whose two neighbours can swap places (Davidov and Rappoport 2006).
"""

from collections.abc import Sequence

import numpy as np

from moodex.affect.vectors import Halves, to_unit_rows
from moodex.index import Index
from moodex.index.products import Block, Stack, multiply
from moodex.index.tallies import Tallies
from moodex.index.threads import threaded_map

_CANDIDATES = 100
_SAMPLE_TOKENS = 5_000_000
_FEW_PAIRS = 200
_RIVAL_SHARE = 0.4
"""Of the best candidate's symmetry. A false conjunction does less harm than a missed one."""
_BLOCK = 4096
_PULL = 0.5
_WEAK_SUM = 10.0
"""The length of a weighted sum of conjuncts that gets half of the pull."""


def conjunctions(index: Index, words: Sequence[str]) -> list[int]:
    """Their numbers in `words`, which has the commonest first."""
    candidates = [i for i, word in enumerate(words[:_CANDIDATES]) if word.isalpha()]
    tables = index.flanks(words, [[i] for i in candidates], _SAMPLE_TOKENS)
    shares = np.array([*threaded_map(_symmetric_share, tables)])
    return [candidates[i] for i in np.flatnonzero(shares > _RIVAL_SHARE * shares.max(initial=0))]


def with_conjuncts(index: Index, words: Sequence[str], vectors: Halves) -> Halves:
    """Each word's vector, drawn towards those of its conjuncts by their positive PMI."""
    (ordered,) = index.flanks(words, [conjunctions(index, words)])
    pairs = (ordered.astype(np.float32) + ordered.T.astype(np.float32)).tocoo()
    totals = np.bincount(pairs.row, pairs.data, len(words))
    expected = totals**0.75 / max((totals**0.75).sum(), 1)
    ratios = pairs.data / (totals[pairs.row] * expected[pairs.col])
    pairs.data = np.log(np.maximum(ratios, 1), dtype=np.float32) * (pairs.row != pairs.col)
    weights = pairs.tocsr()
    weights.eliminate_zeros()
    blocks = (Block.of(weights[i : i + _BLOCK]) for i in range(0, len(words), _BLOCK))
    drawn = to_unit_rows(multiply(Stack.of(*blocks), vectors), _WEAK_SUM)
    drawn *= _PULL
    drawn += vectors
    return to_unit_rows(drawn).astype(np.float16)


def _symmetric_share(table: Tallies) -> float:
    """The share of pairs of different, rarer words that are also seen the other way round."""
    pairs = table[_CANDIDATES:, _CANDIDATES:]
    seen, doubled = pairs > 0, np.count_nonzero(pairs.diagonal())
    return float((seen.multiply(seen.T).sum() - doubled) / (seen.sum() + _FEW_PAIRS))
