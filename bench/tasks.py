"""The four labelled tasks on which adaptation is measured, and classifiers' results on them."""

import functools
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from moodex import affect
from moodex.affect import significance
from moodex.affect.labels.classifier import fit_classifier
from moodex.affect.labels.description import PAPER, Describer, without_words
from moodex.affect.labels.features import utterance_features
from moodex.affect.labels.labelled_texts import draw_folds
from moodex.affect.ratings import with_details
from moodex.affect.texts.ngrams import NgramFinder

FOLDS = 10
TUNING_STEP = 5
"""Every fifth tweet and every fifth writer of essays served to choose constants. Those texts are
learnt from, and never tested."""
NEUTRAL = 0.5 / 4
"""A tweet is neutral if its mean rating, from -4 to 4, rounds to 0."""


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    texts: pl.Series
    labels: np.ndarray
    valences: np.ndarray
    groups: np.ndarray | None
    folds: np.ndarray
    """-1 for a text that is never tested."""

    def taught(self):
        """The rows of each fold's training texts."""
        return [np.flatnonzero(self.folds != fold) for fold in range(self.folds.max() + 1)]

    def groups_of(self, rows):
        return None if self.groups is None else self.groups[rows]

    def right(self, classifier, lexica):
        """For each tested text. There is a lexicon for each fold."""
        guesses, latest, seen = np.zeros(len(self.labels), int), None, None
        for fold, (taught, lexicon) in enumerate(zip(self.taught(), lexica, strict=False)):
            if lexicon is not latest:
                latest, seen = lexicon, self.described(classifier, lexicon)
            tested = np.flatnonzero(self.folds == fold)
            size, groups = self.labels.max() + 1, self.groups_of(taught)
            fit = fit_classifier(classifier, seen[taught], self.labels[taught], size, groups)
            guesses[tested] = fit.probabilities(seen[tested]).argmax(axis=1)
        return (guesses == self.labels)[self.folds >= 0]

    def correlation(self, lexica):
        """Of the tested texts' scores with their labels' valences."""
        scores = np.zeros(len(self.labels))
        for fold, lexicon in zip(range(self.folds.max() + 1), lexica, strict=False):
            rows = np.flatnonzero(self.folds == fold)
            scores[rows] = affect.Scorer(lexicon).score(self.texts[rows])["valence"].fill_null(0)
        return significance.correlation(self.valences[self.folds >= 0], scores[self.folds >= 0])

    def described(self, classifier, lexicon):
        if classifier != PAPER:
            return Describer(lexicon, "en", classifier).describe(self.texts)
        finder = NgramFinder(lexicon, None)  # The texts are tagged only once.
        ngrams = replace(finder.find(self.texts), classes=self.classes)
        return without_words(utterance_features(finder, ngrams, True), 0)

    @functools.cached_property
    def classes(self):
        nothing = affect.Ratings("", [], [], ["valence"], np.empty((0, 1)), "en")
        return NgramFinder(with_details(nothing), "en").find(self.texts).classes

    def majority(self):
        return np.bincount(self.labels[self.folds >= 0]).max() / (self.folds >= 0).sum()


def domains(folder):
    """Lists of tasks that have the same texts."""
    train, test = (pl.read_csv(folder / f"meld/{part}_sent_emo.csv") for part in ("train", "test"))
    meld, folds = pl.concat([train, test]), np.repeat([-1, 0], [len(train), len(test)])
    anger = (meld["Emotion"] == "anger").to_numpy().astype(int)
    mood = meld["Sentiment"].replace_strict({"negative": 0, "neutral": 1, "positive": 2}).to_numpy()
    yield [
        Task("MELD anger", meld["Utterance"], anger, -anger, None, folds),
        Task("MELD sentiment", meld["Utterance"], mood, mood - 1, None, folds),
    ]
    essays = affect.read_labelled_texts(
        folder / "empathic-reactions.csv", "essay", "distress_bin", group="response_id"
    )
    distress, groups = essays.numbered()[1], essays.group_numbers()
    folds = np.where((groups + 1) % TUNING_STEP, draw_folds(distress, groups, FOLDS, 0), -1)
    yield [Task("distress", essays.texts, distress, 1 - 2 * distress, groups, folds)]
    tweets = affect.read_rated_texts(folder / "vader-tweets.tsv", scale=(-4, 4))
    ratings = tweets.ratings["valence"]
    mood = 1 + (ratings >= NEUTRAL) - (ratings <= -NEUTRAL)
    folds = np.where(np.arange(len(mood)) % TUNING_STEP, draw_folds(mood, None, FOLDS, 0), -1)
    yield [Task("tweets", tweets.texts, mood, mood - 1, None, folds)]


def accuracy(right):
    low, high = significance.share_interval(int(right.sum()), len(right))
    return {"accuracy": right.mean(), "low": low, "high": high}


def against(right, baseline):
    """The share of errors saved, its 95% interval by a paired bootstrap, and McNemar's test."""
    draws = np.random.default_rng(0).integers(len(right), size=(2000, len(right)))
    low, high = np.quantile(1 - (~right)[draws].sum(1) / (~baseline)[draws].sum(1), (0.025, 0.975))
    return {
        "errors_saved": 1 - (~right).sum() / (~baseline).sum(),
        "saved_low": low,
        "saved_high": high,
        "p": significance.mcnemar_test(right, baseline),
    }
