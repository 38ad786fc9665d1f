import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.lm import WittenBellInterpolated
from nltk.util import everygrams

from moodex.index.column import encode
from moodex.index.trigrams import UNSEEN_WORDS, TrigramModel


def entropies(taught, tested):
    model = TrigramModel(encode(pl.Series(taught)))
    return model.cross_entropies(encode(pl.Series(tested)))


def by_nltk(taught, tested):
    """NLTK leaves its unigrams unsmoothed, so they alone are supplied."""
    padded = [["<s>", *text.split(), "</s>"] for text in taught if text]
    model = WittenBellInterpolated(3)
    grams = (
        [gram for gram in everygrams(words, max_len=3) if gram != ("<s>",)] for words in padded
    )
    model.fit(grams, [word for words in padded for word in words])
    counts = model.counts.unigrams
    rest = counts.B() / (counts.B() + UNSEEN_WORDS)
    model.estimator.unigram_score = lambda word: (counts[word] + rest) / (counts.N() + counts.B())
    for text in tested:
        words = ["<s>", *text.split(), "</s>"]
        chances = [model.score(words[i], words[max(i - 2, 0) : i]) for i in range(1, len(words))]
        yield -np.mean(np.log(chances)) if text else math.inf


def texts(words):
    return st.lists(st.lists(st.sampled_from(words), max_size=7).map(" ".join), min_size=1)


@settings(max_examples=60)
@given(texts("abcd").filter(any), texts("abcdxy"))
def test_it_agrees_with_nltk(taught, tested):
    assert entropies(taught, tested) == pytest.approx(list(by_nltk(taught, tested)), rel=1e-5)


def test_it_agrees_with_nltk_on_real_dialogue(data):
    turns = pl.read_csv(data / "sentences/meld/dev_sent_emo.csv")["Utterance"]
    plain = turns.str.to_lowercase().str.extract_all("[a-z]+").list.join(" ").to_list()
    taught, tested = plain[:900], plain[900:]
    assert entropies(taught, tested) == pytest.approx(list(by_nltk(taught, tested)), rel=1e-5)


def test_unknown_words_are_a_worse_fit_than_known_ones_in_any_order():
    """Half of these words occur once, which would make a single unknown word the commonest."""
    taught = [f"the plot of w{i} w{i + 100}" for i in range(100)]
    fitting, shuffled, unknown, one = entropies(
        taught, ["the plot of w1 w101", "w7 of w150 the w3", "zz yy xx vv uu", "zz"]
    )
    assert fitting < shuffled < one < unknown
    assert math.exp(unknown) > 100_000
