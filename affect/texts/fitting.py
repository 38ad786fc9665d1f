"""Fitting a fusion's weights and threshold on rated sentences, by least squares."""

from dataclasses import replace

import numpy as np

from moodex import limits
from moodex.affect.ratings import Ratings
from moodex.affect.texts import fusion as model
from moodex.affect.texts.fusion import Fusion, FusionScorer, Terms, Weights
from moodex.affect.texts.rated_texts import RatedTexts
from moodex.affect.texts.rules import language_of
from moodex.affect.texts.screening import LanguageFilter
from moodex.affect.texts.sources import as_lexicon
from moodex.errors import MoodexError
from moodex.index.reading import StrPath
from moodex.index.similarity import Numbers

REJECTIONS = np.linspace(0, 1, 21)
"""The shares of bigrams to reject, among which a threshold is chosen."""


def fit_fusion(
    lexicon: Ratings | StrPath,
    sentences: RatedTexts,
    scheme: str = "linear",
    *,
    ngrams: str | None = None,
    criterion: str | None = None,
    rejection: float | None = None,
    all_words: bool = False,
    language: str | None = None,
) -> Fusion:
    """By default the paper's best, interpolation, if the lexicon has bigrams."""
    lexicon = as_lexicon(lexicon)
    ngrams = ngrams or (model.INTERPOLATION if 2 in map(len, lexicon.terms) else model.UNIGRAM)
    if ngrams in model.SELECTIVE:
        criterion = criterion or "ts"
    elif rejection is not None:
        raise MoodexError(f"--rejection needs --ngrams {' or '.join(model.SELECTIVE)}: add that")
    if not 0 <= (rejection or 0) <= 1:
        raise MoodexError("--rejection is a share of the bigrams: give 0 to 1")
    language = language_of(lexicon, language)
    fusion = Fusion(scheme, ngrams, criterion, all_words, {}, language, sentences.name)
    finder = FusionScorer(lexicon, fusion, language).finder
    found = finder.find(sentences.texts)
    LanguageFilter(lexicon, language).validate_training_texts(
        sentences.texts, finder.compute_familiarity(found), sentences.name
    )
    weights = {}
    for name, truth in sentences.on(lexicon).items():
        terms = Terms(finder, found, lexicon.dimensions.index(name), fusion)
        if ngrams in model.SELECTIVE:
            rates = REJECTIONS if rejection is None else [rejection]
            thresholds = [threshold_at(terms, rate) for rate in rates]
        else:
            thresholds = [model.NONE if ngrams == model.UNIGRAM else model.ALL]
        _, weights[name] = min(
            (fit_weights(terms, truth, t) for t in thresholds), key=lambda f: f[0]
        )
    return replace(fusion, weights=weights)


def threshold_at(terms: Terms, rejection: float) -> float:
    """The value of the criterion that this share of the texts' bigrams do not exceed."""
    criteria = terms.criteria[~np.isnan(terms.criteria)]
    if rejection >= 1 or not len(criteria):
        return model.NONE
    return float(np.quantile(criteria, rejection, method="lower")) if rejection else model.ALL


def fit_weights(terms: Terms, truth: Numbers, threshold: float) -> tuple[float, Weights]:
    """The squared error, in which a text that gets no rating counts as 0, and the weights."""
    design, rated = terms.design(threshold), ~np.isnan(truth)
    used = rated & ~np.isnan(design[:, 0])
    if used.sum() < limits.MIN_RATED_TERMS:
        raise MoodexError(
            f"only {used.sum()} rated sentences have terms of the lexicon, and "
            f"{limits.MIN_RATED_TERMS} are needed: give more, or check the language"
        )
    factors = np.linalg.lstsq(design[used], truth[used])[0].round(6) + 0.0
    offset, words, bigrams = factors.tolist()
    errors = (truth - np.nan_to_num(design @ factors))[rated]
    return float(errors @ errors), Weights(offset, words, bigrams, threshold)
