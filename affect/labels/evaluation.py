"""Measuring classifiers on texts that they have not seen, beside three baselines."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from moodex.affect import significance
from moodex.affect.labels.classifier import fit_classifier, require_classifier
from moodex.affect.labels.description import CLASSIFIERS, DEFAULT, Describer, without_words
from moodex.affect.labels.labelled_texts import LabelledTexts, draw_folds
from moodex.affect.labels.measures import macro_f1
from moodex.affect.ratings import Ratings
from moodex.affect.texts.evaluation import VADER, vader_scores
from moodex.affect.texts.ngrams import Rows
from moodex.affect.texts.rules import language_of
from moodex.affect.texts.screening import LanguageFilter
from moodex.affect.texts.sources import as_lexicon, category_key
from moodex.affect.training import Progress, silent, within
from moodex.errors import MoodexError
from moodex.index.reading import StrPath

MAJORITY, TF_IDF = "majority", "tf-idf"


def evaluate_labels(
    lexicon: Ratings | StrPath,
    data: LabelledTexts,
    classifiers: Sequence[str] = CLASSIFIERS,
    *,
    test: LabelledTexts | None = None,
    folds: int = 10,
    seed: int = 0,
    language: str | None = None,
    progress: Progress = silent,
) -> pl.DataFrame:
    """By cross-validation, or on `test`. Each is compared with the first by McNemar's test.

    The baselines VADER and tf-idf are the default's regression, on those features alone.
    """
    classifiers = [classifiers] if isinstance(classifiers, str) else list(classifiers)
    for name in classifiers:
        require_classifier(name)
    (names, labels), groups = data.numbered(), data.group_numbers()
    texts = data.texts if test is None else pl.concat([data.texts, test.texts])
    if test is None:
        most, unit = (len(labels), "texts") if groups is None else (groups.max() + 1, "groups")
        if not 2 <= folds <= most or seed < 0:
            raise MoodexError(
                f"{folds} folds cannot be drawn from {most:,} {unit}: "
                "give at least 2 --folds and no more than that, and a --seed of 0 or more"
            )
        drawn, truth = draw_folds(labels, groups, folds, seed), labels
        splits = [(np.flatnonzero(drawn != k), np.flatnonzero(drawn == k)) for k in range(folds)]
    else:
        truth = np.append(labels, _numbers_among(names, test))
        splits = [(np.arange(len(labels)), np.arange(len(labels), len(truth)))]

    rated = as_lexicon(lexicon)
    language = language_of(rated, language)
    described = {
        name: Describer(rated, language, name).describe(texts, within(progress, 0, 0.2))
        for name in dict.fromkeys([*classifiers, DEFAULT])
    }
    LanguageFilter(rated, language).validate_training_texts(
        texts, described[DEFAULT].familiarity, data.name
    )
    words = replace(described[DEFAULT], features=described[DEFAULT].features[:, :0], fixed=0)
    described = {name: described[name] for name in classifiers} | {TF_IDF: words}
    if language == "en":
        scores = vader_scores(texts).astype(np.float32)
        described[VADER] = without_words(scores, scores.shape[1])
    guesses = {name: np.zeros(len(truth), np.intp) for name in (*described, MAJORITY)}
    for done, (taught, tested) in enumerate(splits):
        progress(0.2 + 0.8 * done / len(splits))
        guesses[MAJORITY][tested] = np.bincount(labels[taught]).argmax()
        inner = None if groups is None else groups[taught]
        for name, seen in described.items():
            fit = fit_classifier(name, seen[taught], labels[taught], len(names), inner)
            guesses[name][tested] = fit.probabilities(seen[tested]).argmax(axis=1)
    tested = np.concatenate([tested for _, tested in splits])
    return _summary(truth[tested], {name: guess[tested] for name, guess in guesses.items()})


def _numbers_among(names: list[str], test: LabelledTexts) -> Rows:
    """A label that only the test has gets a number of its own, and is never predicted."""
    keys = pl.select(category_key(pl.lit(pl.concat([pl.Series(names), test.labels])))).to_series()
    numbers = {key: number for number, key in enumerate(keys.unique(maintain_order=True))}
    found = np.array([numbers[key] for key in keys[len(names) :]], np.intp)
    if not (found < len(names)).any():
        raise MoodexError(f"{test.name} has none of the labels {', '.join(names[:12])}: check it")
    return found


def _summary(truth: Rows, guesses: dict[str, Rows]) -> pl.DataFrame:
    first, rows = next(iter(guesses)), []
    for name, guess in guesses.items():
        right = guess == truth
        low, high = significance.share_interval(int(right.sum()), len(truth))
        chance = significance.mcnemar_test(right, guesses[first] == truth)
        rows.append(
            {
                "classifier": name,
                "accuracy": right.mean(),
                "macro_f1": macro_f1(truth, guess),
                "texts": len(truth),
                "accuracy_low": low,
                "accuracy_high": high,
                "against": None if name == first else first,
                "p_mcnemar": None if name == first else significance.shown_chance(chance),
            }
        )
    return pl.DataFrame(rows).with_columns(pl.col("^(accuracy|macro).*$").round(4))
