"""Collocates, frequency lists, keywords, similarities and neighbours."""

import math
from collections import Counter

import numpy as np
import polars as pl
import pytest
from oracle import random_corpus
from scipy.stats import chi2_contingency

from moodex import MoodexError
from moodex.index import frequencies, similarity

TERMS = ["a", "b", "a b", "café", "absent", "A"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return random_corpus(tmp_path_factory.mktemp("statistics"), seed=5)


def spans(sentence, term):
    words = term.lower().split()
    return [
        (i, i + len(words)) for i in range(len(sentence)) if sentence[i:][: len(words)] == words
    ]


def g_squared(joint, a, b, total):
    table = [[joint, a - joint], [b - joint, total - a - b + joint]]
    size = chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
    return math.copysign(size, joint * total - a * b)


@pytest.mark.parametrize(("term", "left", "right"), [("café", 2, 2), ("a b", 0, 1), ("a", 30, 3)])
def test_collocates(corpus, term, left, right):
    near, nodes = Counter(), 0
    for sentence in corpus.sentences:
        found = spans(sentence, term)
        covered = {i for a, b in found for i in range(a - left, b + right)}
        covered -= {i for a, b in found for i in range(a, b)}
        near.update(word for i, word in enumerate(sentence) if i in covered)
        nodes += len(found)
    alone = Counter(word for sentence in corpus.sentences for word in sentence)
    table = corpus.index.collocates(term, left=left, right=right, limit=0)
    assert dict(table.select("collocate", "count").rows()) == near
    for word, joint, occurrences, *scores in table.rows():
        assert occurrences == alone[word]
        assert scores == pytest.approx(
            [
                14 + math.log2(2 * joint / (nodes + occurrences)),
                math.log2(joint * alone.total() / (near.total() * occurrences)),
                g_squared(joint, near.total(), occurrences, alone.total()),
            ]
        )
    for metric, column in (
        ("logDice", "log_dice"),
        ("pmi",) * 2,
        ("log-likelihood", "log_likelihood"),
    ):
        top = corpus.index.collocates(
            term, left=left, right=right, metric=metric, min_count=1, limit=3
        )
        assert top[column].to_list() == table[column].sort(descending=True)[:3].to_list()


def ngrams(sentences, size):
    runs = [[" ".join(s[i : i + size]) for i in range(len(s) - size + 1)] for s in sentences]
    return Counter(r for s in runs for r in s), Counter(r for s in runs for r in set(s))


@pytest.mark.parametrize("bits", [3, 6, 26])
@pytest.mark.parametrize("size", [1, 2, 3, 10])
def test_frequencies_are_exact_however_the_hashes_collide(corpus, monkeypatch, size, bits):
    monkeypatch.setattr(frequencies, "_MOST_BITS", bits)
    occurrences, hits = ngrams(corpus.sentences, size)
    rows = sorted(((t, n, hits[t]) for t, n in occurrences.items()), key=lambda r: (-r[1], r[0]))

    def listed(**options):
        return corpus.index.frequencies(size, **options).drop("per_million").rows()

    assert listed(limit=0) == rows
    assert listed(limit=3) == rows[:3]
    assert listed(limit=0, min_count=4) == [row for row in rows if row[1] >= 4]
    assert listed(like="CAF*") == [row for row in rows if "café" in row[0]][:20]


@pytest.mark.parametrize("size", [1, 2])
def test_keywords(corpus, size):
    halves = [[s for s in corpus.sentences if ("café" in s) == side] for side in (True, False)]
    (own, _), (other, _) = (ngrams(half, size) for half in halves)
    totals = [sum(map(len, half)) for half in halves]
    focus, reference = corpus.index.where("café"), corpus.index.where("NOT café")
    table = focus.frequencies(size, against=reference, min_count=2, limit=0)
    assert "café" in table["term"][0]
    assert set(table["term"]) == {term for term in own if own[term] >= 2}
    for term, here, per_million, there, _, g2, ratio in table.rows():
        assert (here, there) == (own[term], other[term])
        assert per_million == pytest.approx(1e6 * here / totals[0])
        assert g2 == pytest.approx(g_squared(here, totals[0], here + there, sum(totals)))
        assert 2**ratio == pytest.approx(here / totals[0] / (max(there, 0.5) / totals[1]))


@pytest.mark.parametrize("scope", ["sentence", "document"])
@pytest.mark.parametrize(
    ("operator", "options"), [("AND", {}), ("NEAR/9", {"near": 9}), ("AT/2", {"at": 2})]
)
def test_matrix_metrics_follow_the_papers_equations(corpus, scope, operator, options):
    index = corpus.index.where("year>2000")
    total = index.count("NOT absent", scope)

    def cell(row, col):
        joint, a, b = (index.count(q, scope) for q in (f"{row} {operator} {col}", row, col))
        if not joint:
            return [0, 0, 0, min(0, math.log2(0.5 * total / (a * b))) if a * b else 0, 0]
        distance = math.log(max(a, b) / joint) / math.log(total / min(a, b))
        pmi = math.log2(joint * total / (a * b))
        return [joint, joint / (a + b - joint), 2 * joint / (a + b), pmi, math.exp(-2 * distance)]

    for rows, cols in (TERMS, TERMS[:3]), (TERMS[2:4], TERMS):
        expected = np.array([[cell(row, col) for col in cols] for row in rows])
        for i, metric in enumerate(["hits", "jaccard", "dice", "pmi", "google"]):
            values = index.matrix(rows, cols, scope=scope, metric=metric, **options).values
            assert values == pytest.approx(expected[..., i], abs=1e-5), metric


@pytest.mark.parametrize("window", [None, 3])
def test_context_cosine(tmp_path, window):
    corpus = random_corpus(tmp_path, size=90)
    sentences = [s for s in corpus.sentences if len(s) > 0 and "abb" in s and "and" not in s]
    width, terms = window or 1, [*TERMS, "😞 a", "abcdefghi b"]
    sets = [
        {w for s in sentences for a, b in spans(s, t) for w in s[:a][-width:] + s[b:][:width]}
        for t in terms
    ]
    expected = np.array(
        [[len(a & b) / math.sqrt(len(a) * len(b) or 1) for b in sets] for a in sets]
    )
    assert len(np.unique(expected)) > 3
    index = corpus.index.where("abb NOT and")
    values = index.matrix(terms[:4], terms, metric="cosine", window=window).values
    assert values == pytest.approx(expected[:4], abs=1e-6)


@pytest.mark.parametrize("name", [*similarity.MEASURES, "log_dice", "log_likelihood"])
def test_measures_are_finite_at_the_edges(name):
    joint, a, b = np.array(
        [[0, 0, 0], [0, 0, 4], [0, 2, 2], [4, 4, 4], [1, 4, 4], [1, 1, 4]], float
    ).T
    with np.errstate(all="raise"):
        values = getattr(similarity, name)(joint, a, b, 4)
    assert np.isfinite(values).all()
    assert values[:2].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "cosine", "near": 2}, "give --window"),
        ({"metric": "pmi", "window": 2}, "for the metric cosine"),
        ({"metric": "lift"}, "no metric"),
        ({"scope": "page"}, "no scope"),
    ],
)
def test_options_that_do_not_fit(corpus, options, message):
    with pytest.raises(MoodexError, match=message):
        corpus.index.matrix(["a"], ["b"], **options)


def test_a_matrix_has_a_limit(corpus):
    with pytest.raises(MoodexError, match="1,000,000,000 cells"):
        corpus.index.matrix(["a"] * 40_000, ["b"] * 40_000)


def table(result):
    assert result.status == 0, result.err
    return pl.read_csv(result.out.encode())


def test_the_commands(moodex, world, write):
    assert table(moodex("collocates", world.index, "ice", "--window", 1))["collocate"][0] == "cream"
    assert table(moodex("collocates", world.index, "zzqx")).is_empty()
    moodex("collocates", world.index, "ice", "--window", 0).fails_with("a window takes")
    assert (
        table(moodex("frequencies", world.index, "--ngram", 2, "--like", "ice"))["term"][0]
        == "ice cream"
    )
    moodex("frequencies", world.index, "--ngram", 11).fails_with("1 to 10 words")
    moodex("index", write("a.txt", "w1 w1 zebra zebra"), "--out", "i")
    assert table(moodex("frequencies", "i", "--against", world.index))["term"].to_list() == [
        "zebra",
        "w1",
    ]
    key = table(moodex("frequencies", world.index, "--where", "w7", "--against-where", "NOT w7"))
    assert key["term"][0] == "w7"
    terms = write("terms.csv", "Word;valence\nice;7,5\ncream;6\n")
    moodex(
        "matrix",
        world.index,
        "--rows",
        terms,
        "--cols",
        terms,
        "--metric",
        "dice",
        "--out",
        "m.csv",
    )
    assert pl.read_csv("m.csv").rows() == [("ice", 1, 1), ("cream", 1, 1)]


def test_similar_words_keep_the_same_company(moodex, world):
    found = table(moodex("similar", world.index, "Nice0", "--limit", 5))
    assert sorted(found["term"]) == [f"nice{i}" for i in range(1, 6)]
    assert found["cosine"].is_sorted(descending=True)
    of_phrase = table(moodex("similar", world.index, "ice cream", "--limit", 10))["term"]
    assert np.mean([world.valence[word] for word in of_phrase if word in world.valence]) > 0.5
    moodex("similar", world.index, "zzqx").fails_with("does not occur")
    moodex("similar", world.index, "loner").fails_with("never stands among")


def test_a_string_is_one_term(corpus):
    assert corpus.index.matrix("café", "ab").values.tolist() == [
        [corpus.index.count("café AND ab")]
    ]
