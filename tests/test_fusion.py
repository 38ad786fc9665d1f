"""The 2013 paper's sentence models, held to its equations."""

import itertools
import math
import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from moodex.affect import Fusion, Scorer, fit_fusion, read_fusion, read_lexicon, read_rated_texts
from moodex.affect.ratings import Ratings, with_details
from moodex.affect.texts.fusion import ALL, CRITERIA, Weights
from moodex.affect.texts.ngrams import NgramFinder
from moodex.affect.texts.rated_texts import RatedTexts
from moodex.affect.texts.tagging import CLASSES, word_classes

RNG, TOKENS = random.Random(0), 10_000
WORDS = list("abcdefg")
TERMS = [*WORDS, *map(" ".join, itertools.product(WORDS, repeat=2))]
V = {term: round(RNG.uniform(-0.5, 0.5), 4) for term in TERMS}
HITS = {term: RNG.randrange(1, 60) * (1 if " " in term else 20) for term in TERMS}
B0, B1, B2 = 0.05, 0.9, 0.4


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    path = tmp_path_factory.mktemp("fusion") / "l.csv"
    rows = [f"{term},{V[term]},{HITS[term]},{TOKENS},3" for term in TERMS]
    path.write_text("\n".join(["term,valence,hits,corpus_tokens,moodex_lexicon", *rows]))
    return read_lexicon(path)


def criterion(name, a, b):
    p, gap = HITS[f"{a} {b}"] / TOKENS, abs(V[f"{a} {b}"] - (V[a] + V[b]) / 2)
    m = p / (HITS[a] / TOKENS * HITS[b] / TOKENS)
    return {"p": p, "m": m, "nc": gap, "ts": p * math.log(m), "pnc": p * math.log(gap)}[name]


def sentence_rating(words, ngrams, name=None, t=None):
    """Equations 15, 17 and 23."""
    total = B1 / 2 * (V[words[0]] + V[words[-1]])
    for a, b in itertools.pairwise(words):
        one, two = B1 * (V[a] + V[b]) / 2, B2 * V[f"{a} {b}"]
        if ngrams == "interpolation":
            total += one + two
        elif criterion(name, a, b) <= t:
            total += one
        else:
            total += two if ngrams == "backoff" else one + two
    return B0 + total / len(words)


def scored(lexicon, words, scheme, ngrams, name=None, t=ALL):
    fusion = Fusion(scheme, ngrams, name, True, {"valence": Weights(B0, B1, B2, t)})
    scorer, text = Scorer(lexicon, fusion=fusion), " ".join(words)
    rating = scorer(["g a", text, "b"])[1]["valence"]
    assert scorer.explain(text)["valence_share"].sum() == pytest.approx(rating, abs=1e-3)
    return pytest.approx(rating, abs=1e-4)


sentences = st.lists(st.sampled_from(WORDS), min_size=2, max_size=8)


@given(sentences)
def test_equations_10_to_15(lexicon, words):
    v, pairs = (
        np.array([V[w] for w in words]),
        [V[f"{a} {b}"] for a, b in itertools.pairwise(words)],
    )
    fused = {"linear": v.mean(), "weighted": v @ abs(v) / abs(v).sum(), "max": v[abs(v).argmax()]}
    for scheme, rating in fused.items():
        assert B0 + B1 * rating == scored(lexicon, words, scheme, "unigram", t=-ALL)
    assert B0 + B2 * np.mean(pairs) == scored(lexicon, words, "linear", "bigram")
    assert B0 + B2 * max(pairs, key=abs) == scored(lexicon, words, "max", "bigram")
    expected = sentence_rating(words, "interpolation")
    assert expected == scored(lexicon, words, "linear", "interpolation")


@given(
    sentences, st.sampled_from(["backoff", "weighted-interpolation"]), st.sampled_from([*CRITERIA])
)
def test_equations_16_to_23(lexicon, words, ngrams, name):
    t = np.median([criterion(name, *term.split()) for term in TERMS if " " in term]) + 1e-9
    assert sentence_rating(words, ngrams, name, t) == scored(
        lexicon, words, "linear", ngrams, name, t
    )


def test_a_fit_finds_the_weights_and_the_threshold(lexicon):
    texts = [RNG.choices(WORDS, k=RNG.randrange(2, 9)) for _ in range(400)]
    values = [criterion("m", *pair) for words in texts for pair in itertools.pairwise(words)]
    t = np.quantile(values, 0.7, method="lower") * (1 + 1e-9)
    truth = np.array([sentence_rating(words, "backoff", "m", t) for words in texts])
    rated = RatedTexts("made up", pl.Series([*map(" ".join, texts)]), {"valence": truth})
    b = fit_fusion(lexicon, rated, ngrams="backoff", criterion="m", all_words=True).weights[
        "valence"
    ]
    assert (b.offset, b.unigrams, b.bigrams, b.threshold) == pytest.approx(
        (B0, B1, B2, t), abs=1e-4
    )


@pytest.mark.parametrize(
    ("language", "text", "classes"),
    [
        ("en", "watching cute puppies makes me happy", "verb adjective noun verb - adjective"),
        ("en", "they don't book the book , sadly 😞", "- - verb - noun - adverb -"),
        ("de", "der kleine hund schläft oft", "- adjective noun verb adverb"),
        ("nl", "de kleine hond slaapt", "- adjective noun verb"),
    ],
)
def test_the_tagger_reads_words_in_context(language, text, classes):
    assert " ".join(("-", *CLASSES)[c] for c in word_classes(text.split(), language)) == classes


def test_only_content_words_count(write):
    path = write("l.csv", "term,valence\nthe,-0.9\ngood,0.6\ndog,0.2\n")
    assert Scorer(path, fusion="linear")("The good dog")["valence"] == 0.4
    assert Scorer(path, fusion="max", all_words=True)("The good dog")["valence"] == -0.9


def test_fit_score_and_evaluate(moodex, write):
    write("l.csv", "term,valence,arousal\ngood,0.8,0.1\nbad,-0.4,0.5\ndog,0.2,0\ngood dog,0.1,0\n")
    texts, ratings = ["good dog", "bad dog", "bad", "good", "zzqx"] * 6, [7, 3, 1, 9, 4] * 6
    pl.DataFrame({"text": texts, "mood": ratings}).write_csv("r.csv")
    rated = "l.csv", "--input", "r.csv", "--rating", "mood", "--rating-scale", 1, 9
    for _ in range(2):
        assert "linear interpolation" in moodex("fit", *rated, "--out", "f.json").err
    b = read_fusion("f.json").weights["valence"]
    row = pl.read_csv(moodex("score", "l.csv", "bad", "--fusion", "f.json").out.encode()).row(0)
    assert row[1:3] == pytest.approx((b.offset - 0.4 * b.unigrams, 0.5), abs=1e-4)

    table = pl.read_csv(moodex("evaluate", "sentences", *rated, "--fusion", "f.json").out.encode())
    assert table.select("scorer", "texts", "scored", "accuracy", "against").rows() == [
        ("default", 30, 24, 0.8, "vader"),
        ("f.json", 30, 24, 0.8, "vader"),
        ("vader", 30, 30, 0.8, None),
    ]
    vader = [SentimentIntensityAnalyzer().polarity_scores(text)["compound"] for text in texts[:5]]
    assert table["r"][2] == pytest.approx(stats.pearsonr(vader, ratings[:5])[0], abs=1e-4)

    for options, message in [
        (["--ngrams", "trigram"], "choose from"),
        (["--criterion", "nc"], "--ngrams backoff"),
        (["--rejection", "0.5"], "--ngrams backoff"),
        (["--ngrams", "backoff"], "no hits"),
        (["--rating-scale", 1, 5], "--rating-scale"),
        (["--lang", "fi"], "--all-words"),
        (["--dimension", "arousal"], "DIMENSION=COLUMN"),
    ]:
        moodex("fit", *rated, *options, "--out", "g.json").fails_with(message)
    moodex("score", "l.csv", "a", "--fusion", "r.csv").fails_with("not a moodex fusion")
    moodex("score", "l.csv", "a", "--fusion", "mean").fails_with("linear")
    moodex("score", "l.csv", "a", "--fusion", "f.json", "--lang", "de").fails_with("'en'")


def test_semevals_files_load(write):
    lines = '<instance id="2">Fish &amp; chips</instance>\r\n<instance id="1">A & B</instance>\r\n'
    write("t.valence.gold", "1 -50\n2 10\n")
    rated = read_rated_texts(write("t.xml", f'<corpus task="affective text">\n{lines}</corpus>\n'))
    assert rated.texts.to_list() == ["Fish & chips", "A & B"]
    assert rated.ratings["valence"].tolist() == [0.1, -0.5]


@settings(max_examples=40)
@given(
    st.lists(st.lists(st.sampled_from(["a", "b", "c", ",", "👍🏽", "\n"])).map(" ".join)),
    st.booleans(),
)
def test_words_and_bigrams_are_found_as_by_hand(texts, is_long):
    terms = [("a",), ("👍",), ("a", "b"), ("c", "a"), ("b", "b"), ("a", "b", "c")]
    ratings = Ratings("made up", [], terms, ["valence"], np.zeros((6, 1)), None)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("moodex.index.column._FEW_BYTES", 0 if is_long else 10**9)
        found = NgramFinder(with_details(ratings), None).find(texts)
    rows, expected = {term: row for row, term in enumerate(terms)}, []
    for owner, text in enumerate(texts):
        own = text.replace("🏽", "").replace(",", "").split()
        for pair in zip(own, [*own[1:], None], strict=False):
            expected.append((owner, pair[0], rows.get(pair[:1], -1), rows.get(pair, -1)))
    assert [*zip(found.owners, found.tokens, found.words, found.bigrams, strict=True)] == expected
