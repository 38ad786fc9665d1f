import json
import random
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.naive_bayes import CategoricalNB

from moodex.affect import evaluate_labels, labelled_texts, read_classifier, read_lexicon
from moodex.affect.labels import bayes_tree, linear
from moodex.affect.labels.description import Describer, Description, without_words
from moodex.affect.labels.features import select_features
from moodex.affect.labels.labelled_texts import draw_folds
from moodex.affect.labels.measures import macro_f1
from moodex.affect.ratings import with_details

MOODS = {
    "angry": (["furious", "hateful", "livid"], -0.7, 0.7),
    "sad": (["gloomy", "lonely", "weary"], -0.7, -0.6),
    "glad": (["happy", "good", "cheerful"], 0.7, 0.1),
}
LEXICON = "term,valence,arousal\ndog,0.2,0\nbarks,-0.1,0.4\nhappy dog,0.5,0\n" + "".join(
    f"{word},{v},{a}\n" for words, v, a in MOODS.values() for word in words
)


@pytest.fixture
def lexicon(write):
    return read_lexicon(write("l.csv", LEXICON))


@pytest.fixture
def turns(lexicon, tmp_path):
    """The third word of each mood never occurs, so only the lexicon can tell of it."""
    rng = random.Random(0)
    moods = rng.choices(list(MOODS), k=120)
    texts = [f"the {rng.choice(['dog', 'cat'])} is {rng.choice(MOODS[m][0][:2])}" for m in moods]
    table = pl.DataFrame({"turn": texts, "mood": moods, "who": [i // 10 for i in range(120)]})
    table.write_csv(tmp_path / "t.csv")
    return "l.csv", "--input", "t.csv", "--column", "turn", "--label", "mood"


def test_the_papers_features(lexicon):
    describer = Describer(with_details(lexicon), "en", "paper")
    rows = describer.describe(
        pl.Series(["", "The happy dog barks at a furious man", "zzqx"])
    ).features
    assert rows.shape == (3, 16 * 2 * 2 * 8)
    assert not rows[[0, 2]].any()
    found, words = (
        dict(zip(describer.names, rows[1], strict=True)),
        np.array([0.7, 0.2, -0.1, -0.7]),
    )
    for name, expected in {
        "count valence of words: all": 4,
        "range valence of words: all": 1.4,
        "sum valence of words: all": words.sum(),
        "mean valence of words: all": words.mean(),
        "sd valence of words: all": words.std(),
        "min valence of words: noun+verb": -0.1,
        "max arousal of words: adjective": 0.7,
        "extremum valence of words: noun+verb": 0.2,
        "mean valence of bigrams: noun": 0.5,
        "count valence of bigrams: adverb": 0,
    }.items():
        assert found[name] == pytest.approx(expected, abs=1e-6), name


def test_selection_skips_noise_copies_and_constants():
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 2000))
    features = np.column_stack([noise, a, a, np.ones(2000), b]).astype("f4")
    assert sorted(select_features(features, (a + b > 0) * 1)) == [1, 4]


def test_a_leaf_is_scikit_learns_naive_bayes(monkeypatch):
    monkeypatch.setattr(bayes_tree, "_MOST_DEPTH", 0)
    labels = np.arange(600) % 3
    features = (np.random.default_rng(0).normal(size=(600, 3)) + labels[:, None]).astype("f4")
    tree = bayes_tree.fit_bayes_tree(texts := without_words(features, 0), labels, 3, None)
    bins = bayes_tree._binned(features[:, tree.features], tree.cuts)
    expected = CategoricalNB().fit(bins, labels).predict_proba(bins)
    assert tree.probabilities(texts) == pytest.approx(expected)


def test_the_tree_splits_where_features_interact():
    rng = np.random.default_rng(0)
    features = (rng.random((1500, 2)) < 0.3).astype("f4")
    labels = (features[:, 0] != features[:, 1]) * 1
    tree = bayes_tree.fit_bayes_tree(texts := without_words(features, 0), labels, 2, None)
    assert isinstance(tree.root, bayes_tree.Split)
    assert (tree.probabilities(texts).argmax(axis=1) == labels).all()


@pytest.mark.parametrize("size", [2, 3])
def test_the_regression_is_scikit_learns(monkeypatch, size):
    monkeypatch.setattr(linear, "_PENALTIES", (1,))
    monkeypatch.setattr(linear, "_BALANCES", (0,))
    labels = np.arange(90) % size
    counts = np.random.default_rng(0).poisson(0.5 + np.eye(6)[labels])
    texts = Description(
        np.zeros((90, 0), "f4"), 0, sparse.csr_array(counts), pl.Series([*"abcdef"]), np.ones(90)
    )
    words = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    expected = LogisticRegression().fit(words, labels).predict_proba(words)
    found = linear.fit_linear(texts, labels, size, None).probabilities(texts)
    assert found == pytest.approx(expected, abs=1e-3)


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 2), min_size=1, max_size=30))
def test_macro_f1_and_folds(pairs):
    first, second = np.array(pairs).T
    assert macro_f1(first, second) == pytest.approx(f1_score(first, second, average="macro"))
    grouped, even = draw_folds(first, second, 3, 0), draw_folds(first, None, 3, 0)
    for k in range(4):
        assert len(set(grouped[second == k])) <= 1
        assert np.ptp(np.bincount(even[first == k], minlength=3)) <= 1


@pytest.mark.parametrize("classifier", ["default", "paper"])
def test_train_and_classify(moodex, write, turns, classifier):
    for _ in range(2):
        assert moodex("train", *turns, "--classifier", classifier, "--out", "m.json").status == 0
    Path("l.csv").unlink()
    write("new.csv", "predicted,turn\n1,the cat is livid\n2,the dog is weary\n3,\n4,so cheerful\n")
    out = moodex("classify", "m.json", "--input", "new.csv", "--column", "turn").out
    rows = pl.read_csv(out.encode())
    assert rows["moodex_predicted"].to_list() == ["angry", "sad", None, "glad"]
    assert rows["predicted"].to_list() == [1, 2, 3, 4]
    trained = read_classifier("m.json")
    assert next(trained.classify_file("new.csv", "turn"))["confidence"].equals(rows["confidence"])
    assert any("arousal of words" in name for name in trained.features())
    assert moodex("classify", "m.json", "--input", write("e.txt", "")).out.count("\n") == 1

    stored = json.loads(Path("m.json").read_text())
    for change, message in ({"moodex_classifier": 2}, "newer"), ({"labels": []}, "damaged"):
        moodex("classify", write("x.json", json.dumps(stored | change)), "a").fails_with(message)


def test_evaluate_labels(moodex, turns):
    options = "evaluate", "labels", *turns, "--folds", 3
    table = pl.read_csv(moodex(*options, "--group", "who", "--positive", "Angry").out.encode())
    accuracy = dict(table.select("classifier", "accuracy").rows())
    assert list(accuracy) == ["default", "paper", "tf-idf", "vader", "majority"]
    assert accuracy["default"] == accuracy["paper"] == 1
    assert accuracy["majority"] == round((pl.read_csv("t.csv")["mood"] != "angry").mean(), 4)
    assert table["p_mcnemar"][-1] < 0.001
    pl.DataFrame({"turn": ["it is livid", "it is weary"], "mood": ["ANGRY", "odd"]}).write_csv(
        "u.csv"
    )
    assert pl.read_csv(moodex(*options, "--test", "u.csv").out.encode())["accuracy"][0] == 0.5
    moodex(*options, "--positive", "calm").fails_with("--positive", "angry")
    moodex(*options, "--group", "who", "--folds", 13).fails_with("12 groups")
    moodex(*options, "--label", "feeling").fails_with("--label", "'mood'")
    moodex(*options, "--classifier", "svm").fails_with("default or paper")


def test_nothing_leaks_between_groups(lexicon):
    """Each person has a word of their own and one label, which nothing else predicts."""
    people = np.repeat(np.arange(40), 4)
    texts, labels = [f"dog p{person}" for person in people], people % 2

    def accuracy(groups):
        data = labelled_texts(texts, labels, groups)
        return evaluate_labels(lexicon, data, "default", folds=4)["accuracy"][0]

    assert accuracy(people) < 0.6 < 0.85 < accuracy(None)


def test_labels_as_people_type_them():
    data = labelled_texts(
        ["a", "b", "c", "d", " ", "f"], ["Sad", "sad ", "1.0", np.int8(1), "sad", "n/a"]
    )
    assert data.labels.to_list() == ["Sad", "Sad", "1.0", "1.0"]
