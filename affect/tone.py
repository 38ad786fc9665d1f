"""How much praise or blame an English term expresses, as against how pleasant its subject is.

Norms such as Warriner's rate `food` as highly as `superb`. The embedded ratings were collected for
sentiment, so a term's tone is its rating there, or else a cautious estimate of that.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from moodex.affect.embedded import embedded_valence
from moodex.affect.space import Space
from moodex.affect.texts.weights import TOPIC_SHARE, rarity
from moodex.affect.vectors import Halves
from moodex.index.similarity import Numbers
from moodex.index.threads import threaded_map
from moodex.index.tokens import Term

_MIN_RATED_WORDS = 100
_RIDGE = 10
_ORDINARY_WORDS = 20_000
"""Zero is the median estimate of this many of the commonest words."""
_TRUST = 0.67
_FOLLOWS, _NEW_SENSE_SHIFTS = 0.4, (0.25, 0.45)
_BLOCK = 4096


def tones(space: Space, terms: Sequence[Term], vectors: Halves, hits: NDArray[np.int64]) -> Numbers:
    """All NaN if the corpus has too few of the embedded words to learn from."""
    rated = embedded_valence()
    ratings = np.array([rated.get((word,), np.nan) for word in space.words])
    taught = ~np.isnan(ratings)
    if taught.sum() < _MIN_RATED_WORDS:
        return np.full(len(terms), np.nan)
    design = space.of_words.enriched[taught].astype(float)
    design -= design.mean(axis=0)
    gram = design.T @ design + _RIDGE * np.eye(design.shape[1])
    weights = np.linalg.solve(gram, design.T @ ratings[taught])

    def estimates(rows: Halves) -> Numbers:
        starts = range(0, len(rows) or 1, _BLOCK)
        return np.hstack([*threaded_map(lambda i: rows[i : i + _BLOCK] @ weights, starts)])

    zero = np.median(estimates(space.of_words.enriched[:_ORDINARY_WORDS]))
    trust = _TRUST * rarity(hits / space.index.info().tokens, TOPIC_SHARE)
    found = np.where(hits > 0, trust * (estimates(vectors) - zero), np.nan).clip(-1, 1)
    given = np.array([rated.get(term, np.nan) for term in terms])
    return np.where(np.isnan(given), found, given)


def shifted_tones(tones: Numbers, before: Numbers, after: Numbers) -> Numbers:
    """A tone follows a small shift of valence in part. A large one means another sense."""
    shifts = np.nan_to_num(after - before)
    gone = np.interp(abs(shifts), _NEW_SENSE_SHIFTS, (0, 1))
    kept = (1 - gone) * (tones + _FOLLOWS * shifts)
    return (kept + gone * _TRUST * np.nan_to_num(after)).clip(-1, 1)
