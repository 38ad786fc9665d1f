"""The 2013 paper's model against its equations, worked out here from the plain text."""

import math
import random
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moodex.affect import Method, Ratings, build_lexicon, fit_model
from moodex.affect.paper_model import TURNEY_SEEDS
from moodex.affect.seeds import balanced, forward_selection
from moodex.index import Index, build_index

WORDS = [f"w{i}" for i in range(40)]
RATED = {word: random.Random(word).uniform(-1, 1) for word in WORDS[:30]}
NORMS = Ratings(
    "n", [*RATED], [(w,) for w in RATED], ["valence"], np.array([[*RATED.values()]]).T, None
)
KERNELS = {
    "linear": lambda d: d,
    "exp": math.exp,
    "log": lambda d: math.log(max(d, 1e-6)),
    "sqrt": lambda d: math.copysign(abs(d) ** 0.5, d),
}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    rng, folder = random.Random(0), tmp_path_factory.mktemp("paper")
    pool = WORDS + [f"x{i}" for i in range(60)]
    documents = [[rng.choices(pool, k=rng.randint(3, 9)) for _ in range(2)] for _ in range(150)]
    documents += [[["w35", "w1", "w36", *rng.choices(pool, k=3)]] for _ in range(12)]
    texts = [" ".join(" ".join(s).capitalize() + "." for s in document) for document in documents]
    pl.DataFrame({"text": texts}).write_ndjson(folder / "c.jsonl")
    index = build_index(folder / "c.jsonl", folder / "i")
    assert index.info().sentences == sum(map(len, documents))
    return index, documents


def spans(sentence, term):
    words = term.split()
    starts = (i for i in range(len(sentence)) if sentence[i : i + len(words)] == words)
    return [(start, start + len(words) - 1) for start in starts]


def similarity(documents, a, b, method):
    sentences = [sentence for document in documents for sentence in document]
    if method.metric == "cosine":
        k = method.window
        one, other = (
            {
                w
                for s in sentences
                for i, j in spans(s, t)
                for w in s[max(i - k, 0) : i] + s[j + 1 :][:k]
            }
            for t in (a, b)
        )
        return len(one & other) / math.sqrt(len(one) * len(other))
    units = documents if method.scope else [[sentence] for sentence in sentences]
    with_a, with_b = ([u for u in units if any(spans(s, t) for s in u)] for t in (a, b))
    both = [unit for unit in with_a if any(spans(s, b) for s in unit)]
    if method.near or method.at:
        allowed = range(method.at or 1, (method.near or method.at) + 1)
        both = [
            unit
            for unit in both
            if any(
                max(k - j, i - m) in allowed
                for s in unit
                for i, j in spans(s, a)
                for k, m in spans(s, b)
            )
        ]
    x, y, joint, total = len(with_a), len(with_b), len(both), len(units)
    if method.metric == "pmi":
        return math.log2((joint or min(0.5, x * y / total)) * total / (x * y))
    if method.metric == "google":
        return joint and math.exp(-2 * math.log(max(x, y) / joint) / math.log(total / min(x, y)))
    return joint / (x + y - joint) if method.metric == "jaccard" else 2 * joint / (x + y)


@pytest.mark.parametrize(
    "options",
    [
        {"metric": "cosine", "window": 1, "kernel": "linear"},
        {"metric": "cosine", "window": 2, "kernel": "exp"},
        {"metric": "cosine", "window": 5, "kernel": "log"},
        {"metric": "cosine", "window": 10, "kernel": "sqrt"},
        {"metric": "jaccard", "kernel": "log"},
        {"metric": "dice", "scope": "document", "kernel": "sqrt"},
        {"metric": "pmi", "near": 3, "kernel": "sqrt"},
        {"metric": "google", "at": 2, "kernel": "linear"},
        {"metric": "google", "near": 4, "scope": "document", "kernel": "exp"},
    ],
    ids=str,
)
def test_ratings_follow_equations_2_to_9(corpus, options):
    (index, documents), method = corpus, Method("paper", seeds=8, **options)
    terms = ["w35", "w36", "w1 w36", "w35 w1 w36"]
    lexicon = build_lexicon(index, NORMS, model=method, terms=terms)
    table = lexicon.model.weights()
    seeds, kernel = table["seed"].drop_nulls(), KERNELS[method.kernel]

    def row(term):
        return [kernel(similarity(documents, term, s, method)) * RATED[s] for s in seeds] + [1]

    weights = np.linalg.lstsq([*map(row, RATED)], [*RATED.values()])[0]
    assert table["weight"].to_numpy() == pytest.approx(weights, rel=1e-3, abs=1e-4)
    expected = np.clip([*map(row, terms)] @ weights, -1, 1)
    rated = ~np.isnan(lexicon.values[:, 0])
    assert rated.sum() >= 2
    assert lexicon.values[rated, 0] == pytest.approx(expected[rated], abs=2e-4)


def test_seeds_are_extreme_or_frequent_and_balanced(corpus):
    ratings = np.array([0.9, 0.8, 0.7, -0.5, -0.4, -0.3, -0.2, 0.0, 0.1])
    assert balanced(ratings, abs(ratings), 6).tolist() == [3, 0, 4, 5, 1, 6]
    assert sorted(balanced(ratings, abs(ratings), 99)) == [0, 1, 2, 3, 4, 5, 6, 8]
    index, _ = corpus
    table = fit_model(index, NORMS, model=Method("paper", seeds=6, selection="frequency")).weights()
    for sign in 1, -1:
        chosen = [index.count(s) for s in table["seed"].drop_nulls() if RATED[s] * sign > 0]
        counts = sorted((index.count(w) for w in RATED if RATED[w] * sign > 0), reverse=True)
        assert chosen == counts[: len(chosen)] != []


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_the_wrapper_equals_a_refit_for_every_candidate_and_fold(seed):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(43, 12)) + rng.normal(size=(43, 1))
    targets = features @ rng.normal(size=12) + rng.normal(size=43)

    def error(columns):
        design, total = np.column_stack([np.ones(43), features[:, columns]]), 0
        for held in np.arange(43) % 10 == np.arange(10)[:, None]:
            weights = np.linalg.lstsq(design[~held], targets[~held])[0]
            total += ((design[held] @ weights - targets[held]) ** 2).sum()
        return total

    chosen = []
    for _ in range(7):
        chosen.append(min(set(range(12)) - set(chosen), key=lambda c: error([*chosen, c])))
    assert forward_selection(features, targets, 7).tolist() == chosen


def test_the_wrapper_bears_equal_and_empty_columns():
    column = np.random.default_rng(0).normal(size=30)
    features = np.column_stack([np.zeros(30), column, column, np.ones(30)])
    chosen = forward_selection(features, column, 4).tolist()
    assert (chosen[0], sorted(chosen)) == (1, [0, 1, 2, 3])


def test_turney_needs_no_norms(moodex, write):
    lines = ["sunny and good", "sunny nice day", "rain is bad", "nasty poor rain", "alone at home"]
    lines += ["far a b c d e f g h i j good"]
    moodex("index", write("c.txt", "\n".join(lines * 3)), "--presplit", "--out", "i")
    result = moodex("lexicon", "i", "--model", "turney", "--out", "l.csv", "--weights", "w.csv")
    assert "embedded" not in result.err
    valence = dict(pl.read_csv("l.csv").select("term", "valence").iter_rows())
    seeds = {word: sign for sign, words in TURNEY_SEEDS.items() for word in words.split()}
    pmi = Index("i").matrix(["sunny"], [*seeds], near=10, metric="pmi").values[0]
    assert valence["sunny"] == pytest.approx(math.tanh(pmi @ [*seeds.values()] / 14), abs=1e-4)
    assert valence["rain"] < 0 < valence["sunny"]
    assert valence["alone"] is valence["far"] is None
    assert pl.read_csv("w.csv")["seed"].to_list() == [*seeds, None]
    moodex("lexicon", "i", "--model", "turney", "--scope", "sentence", "--out", "l.csv")
    assert pl.read_csv("l.csv").filter(term="far")["valence"][0] is not None


@pytest.mark.parametrize("metric", ["cosine", "pmi"])
def test_a_term_that_meets_no_seed_gets_no_rating(moodex, world, write, metric):
    write("t.txt", "loner\nzzqx\n...\nnice1\nw90")
    options = ["--model", "paper", "--metric", metric, "--terms", "t.txt", "--out", "l.csv"]
    assert moodex("lexicon", world.index, "--norms", world.norms, *options).status == 0
    rated = pl.read_csv("l.csv")["valence"].is_not_null().to_list()
    assert rated == [False, False, False, True, metric == "cosine"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--model papr", "no model 'papr'"),
        ("--seeds 10", "add --model paper"),
        ("--model paper --near 3", "co-occurrence metric"),
        ("--model paper --metric pmi --window 2", "for the metric cosine"),
        ("--model paper --metric pmi --near 2 --at 2", "exclude each other"),
        ("--model paper --window 0", "a distance runs from 1"),
        ("--model paper --seeds 80", "allow 79 seeds"),
        ("--model paper --seeds 0", "1 to 5,000 --seeds"),
        ("--model paper --encoder x", "for the default model"),
        ("--model paper --filter uncertainty<1", "no uncertainty"),
        ("--model turney", "lacks Turney and Littman's"),
        ("--model turney --dimension arousal", "lacks valence"),
        ("--weights w.csv", "add --model paper"),
    ],
)
def test_options_that_do_not_fit_are_refused(moodex, world, options, message):
    arguments = ["--norms", world.norms, "--out", "l.csv", *options.split()]
    moodex("lexicon", world.index, *arguments).fails_with(message)
    assert not list(Path().iterdir())
