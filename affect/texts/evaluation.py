"""Measuring scorers against human ratings of sentences, with VADER beside them."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from moodex.affect import significance
from moodex.affect.layouts import VALENCE
from moodex.affect.ratings import Ratings
from moodex.affect.texts.fusion import Fusion
from moodex.affect.texts.rated_texts import RatedTexts
from moodex.affect.texts.rules import language_of
from moodex.affect.texts.scoring import Scorer
from moodex.affect.texts.sources import as_lexicon
from moodex.index.reading import StrPath
from moodex.index.similarity import Numbers

DEFAULT, VADER = "default", "vader"

_VADER_CHARS = 20_000
"""VADER's time grows with the square of a text's length, so it reads only this much."""


def evaluate_sentences(
    lexicon: Ratings | StrPath,
    sentences: RatedTexts,
    fusions: Sequence[Fusion | StrPath] = (),
    *,
    all_words: bool = False,
    language: str | None = None,
    rules: StrPath | None = None,
) -> pl.DataFrame:
    """A row for the default scorer, for each fusion, and for VADER on English valence.

    Each is tested against VADER, or else against the default. A text with no rating counts as 0.
    """
    lexicon = as_lexicon(lexicon)
    truths, language = sentences.on(lexicon), language_of(lexicon, language)
    scorers = [(DEFAULT, Scorer(lexicon, language, rules=rules, warm=False))]
    for fusion in [fusions] if isinstance(fusions, str | Fusion) else fusions:
        name = f"{fusion.scheme} {fusion.ngrams}" if isinstance(fusion, Fusion) else str(fusion)
        scorers.append((name, Scorer(lexicon, language, fusion=fusion, all_words=all_words)))
    scored = [(name, scorer.score(sentences.texts)) for name, scorer in scorers]
    rows = []
    for dimension, truth in truths.items():
        guesses = [(name, scores[dimension].to_numpy()) for name, scores in scored]
        if has_vader := dimension == VALENCE and language == "en":
            guesses.append((VADER, vader_scores(sentences.texts)[:, -1]))
        rated, (against, rival) = ~np.isnan(truth), guesses[-1 if has_vader else 0]
        for name, guess in guesses:
            tests = significance.paired_tests(
                truth[rated], np.nan_to_num(guess[rated]), np.nan_to_num(rival[rated])
            )
            compared = {} if guess is rival else {"against": against} | tests
            rows.append(
                {"scorer": name, "dimension": dimension}
                | significance.agreement(truth[rated], np.nan_to_num(guess[rated]))
                | {"texts": int(rated.sum()), "scored": int((~np.isnan(guess[rated])).sum())}
                | compared
            )
    schema = {
        **dict.fromkeys(("scorer", "dimension"), pl.String),
        **dict.fromkeys(("r", "accuracy"), pl.Float64),
        **dict.fromkeys(("texts", "scored"), pl.Int64),
        **dict.fromkeys(("r_low", "r_high", "accuracy_low", "accuracy_high"), pl.Float64),
        "against": pl.String,
        **dict.fromkeys(("p_t", "p_mcnemar"), pl.Float64),
    }
    return pl.DataFrame(rows, schema).with_columns(pl.col("^(r|accuracy)(_.*)?$").round(4))


def vader_scores(texts: Iterable[str | None]) -> Numbers:
    """For each text: VADER's `neg`, `neu`, `pos` and `compound`."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    score = SentimentIntensityAnalyzer().polarity_scores
    return np.array([[*score((text or "")[:_VADER_CHARS]).values()] for text in texts]).reshape(
        -1, 4
    )
