"""The bigrams that a lexicon has by default."""

from collections.abc import Sequence

import numpy as np

from moodex.affect.texts.composition import Role
from moodex.affect.texts.rules import rules_for
from moodex.index import Index
from moodex.index.contexts import Window
from moodex.index.tokens import Term

_MOST = 10_000
_MIN_OCCURRENCES = 10
_MIN_RATIO = 2
_WORDS = 50_000
_FUNCTION_WORDS = 50
"""In a language that has no rules, its commonest words stand in for them."""


def useful_bigrams(index: Index, words: Sequence[str]) -> list[Term]:
    """The best by the 2013 paper's criterion c_ts, p log(p / expected), of `words`' pairs.

    `words` has the commonest first. Only a negator or a degree word may stand for a content word,
    and only in first place.
    """
    roles = rules_for(index.language).roles or {
        (word,): Role.FUNCTION for word in words[:_FUNCTION_WORDS]
    }
    spelt = [word for word in words[:_WORDS] if word[0].isalpha()]
    seconds = [word for word in spelt if roles.get((word,), Role.WORD) >= Role.CUED]
    firsts = seconds + [word for word in spelt if roles.get((word,)) in (Role.NEGATOR, Role.DEGREE)]
    if not seconds:
        return []
    hits, found = np.empty(0), []
    for block in index.contexts([(word,) for word in firsts], seconds, [Window(1, sided=True)]):
        pairs = block.windows[0].tocoo()
        kept = (pairs.col >= len(seconds)) & (pairs.data >= _MIN_OCCURRENCES)
        found.append(
            [pairs.row[kept] + len(hits), pairs.col[kept] - len(seconds), pairs.data[kept]]
        )
        hits = np.append(hits, block.hits)
    first, second, counts = np.hstack(found)
    ratios = counts * float(index.info().tokens) / (hits[first] * hits[second])
    best = np.lexsort((second, first, -counts * np.log(ratios)))
    best = best[ratios[best] >= _MIN_RATIO][:_MOST]
    return [(firsts[a], seconds[b]) for a, b in zip(first[best], second[best], strict=True)]
