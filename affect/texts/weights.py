"""What each term of a lexicon is worth in a text, before its neighbours bear on it."""

import numpy as np

from moodex.affect import layouts
from moodex.affect.ratings import CorpusRatings
from moodex.affect.texts.composition import AFFECT, PLAIN, VALENCE
from moodex.index.similarity import Numbers

TOPIC_SHARE, _OWN_SHARE = 1.5e-5, 5e-4
"""Shares of the corpus's tokens, beyond which a word's weight falls off."""

_REPRESENTATIVE_TERMS = 1000
_CENTRES = {VALENCE: (0.0, 0.25), AFFECT: (-0.3, 0.3)}
"""Bounds on the usual word's rating, for a lexicon that was filtered."""
_MILD, _COMMON_WORDS_RANK = 0.3, 0.62
_GAIN, _POWER = 1.25, 1.5
_PLEASANT_TOPIC, _UNPLEASANT_TOPIC = 0.16, 0.46
_DISSENT_FROM, _DISSENT_TO = 0.05, 0.25


def kind_of(dimension: str) -> int:
    if dimension in layouts.VALENCE_SYNONYMS:
        return VALENCE
    return AFFECT if dimension in layouts.AFFECT else PLAIN


def rarity(shares: Numbers, limit: float) -> Numbers:
    return 1 / np.sqrt(1 + shares / limit)


def evidence_of(lexicon: CorpusRatings) -> Numbers:
    """Terms by dimensions. On the affective ones, 0 is what the ordinary word has."""
    evidence, shares = lexicon.values.copy(), lexicon.hits / lexicon.corpus_size()
    weights = rarity(shares, _OWN_SHARE)
    # How much of an ordinary text's weight each word has.
    presence = (lexicon.hits + 1) * rarity(shares, TOPIC_SHARE)
    for d, dimension in enumerate(lexicon.dimensions):
        if (kind := kind_of(dimension)) == PLAIN:
            continue
        ratings = lexicon.values[:, d]
        if lexicon.hits.any():
            usual = _quantile(ratings, 0.5, presence)
        else:
            usual = _usual_without_counts(ratings, dimension)
        offsets = ratings - np.clip(usual, *_CENTRES[kind])
        own = _GAIN * np.sign(offsets) * abs(offsets) ** _POWER * weights
        if dimension == layouts.VALENCE:
            topic = offsets * np.where(offsets > 0, _PLEASANT_TOPIC, _UNPLEASANT_TOPIC)
            toned = lexicon.tones + topic * rarity(shares, TOPIC_SHARE)
            dissent = _dissent(ratings, lexicon.tones, lexicon.human[:, d])
            own = np.where(np.isnan(toned), own, (1 - dissent) * toned + dissent * own)
        evidence[:, d] = own
    return evidence


def _usual_without_counts(ratings: Numbers, dimension: str) -> float:
    """Common words are pleasanter than most. A list of emotional words has no usual one."""
    if _quantile(abs(ratings), 0.5) > _MILD:
        return 0
    return _quantile(ratings, 0.5 if dimension == layouts.AROUSAL else _COMMON_WORDS_RANK)


def _quantile(ratings: Numbers, share: float, weights: Numbers | None = None) -> float:
    """0 for a lexicon that is too small to stand for a language."""
    rated = ~np.isnan(ratings)
    if rated.sum() < _REPRESENTATIVE_TERMS:
        return 0
    weights = None if weights is None else weights[rated]
    return float(np.quantile(ratings[rated], share, weights=weights, method="inverted_cdf"))


def _dissent(ratings: Numbers, tones: Numbers, human: np.typing.NDArray[np.bool_]) -> Numbers:
    """From 0 to 1: how plainly the lexicon contradicts the tone, and so overrules it.

    An estimate must have the other sign. A human rating counts sooner.
    """
    gap = tones * (tones * human / 4 - ratings)
    return np.interp(gap, (_DISSENT_FROM, _DISSENT_TO), (0, 1))
