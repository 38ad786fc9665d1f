"""Single counts, bulk counts and brute force must agree."""

import itertools
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from moodex.index import build_index, contexts, tokenize
from moodex.index.contexts import Window

WORDS = ["a", "a", "a", "b", "b", "the", "😞", "👍🏽", "café", ":)", "x" * 300, "x" * 301]


def starts(sentence, term):
    return [i for i in range(len(sentence)) if sentence[i : i + len(term)] == term]


def brute_force(sentences, left, right, near=None, at=None):
    left, right = tokenize(left), tokenize(right)
    hits = 0
    for sentence in sentences:
        apart = {
            max(j - (i + len(left) - 1), i - (j + len(right) - 1))
            for i in starts(sentence, left)
            for j in starts(sentence, right)
        }
        if near:
            hits += any(1 <= distance <= near for distance in apart)
        else:
            hits += at in apart if at else bool(apart)
    return hits


@pytest.fixture(scope="module", params=range(4))
def corpus(request, tmp_path_factory):
    rng = random.Random(request.param)
    words = WORDS[: 5 if request.param == 0 else None]
    lines = [
        rng.choice([" ", ", "]).join(rng.choices(words, k=rng.choice([0, 1, 2, 4, 7, 12, 30])))
        for _ in range(250)
    ]
    lines += ["", "...", "  "] * 5
    rng.shuffle(lines)
    folder = tmp_path_factory.mktemp("random")
    (folder / "text.txt").write_text("\n".join(lines), encoding="utf-8")
    size = sum(len(line) + 20 for line in lines) // 4
    index = build_index(folder / "text.txt", folder / "i", presplit=True, shard_chars=size, jobs=1)
    assert index.info().shards > 3
    terms = ["a", "b", "a a", "a b", "a b a", "a a a", "absent", "a absent"]
    terms += [" ".join(rng.choices(words, k=rng.choice([1, 1, 2]))) for _ in range(6)]
    return index, [tokenize(line) for line in lines], terms


OPERATORS = [("AND", {})]
OPERATORS += [(f"NEAR/{k}", {"near": k}) for k in (1, 2, 3, 4, 5, 40)]
OPERATORS += [(f"AT/{k}", {"at": k}) for k in (1, 2, 3, 7)]


@pytest.mark.parametrize(("operator", "options"), OPERATORS)
def test_pairs(corpus, operator, options):
    index, sentences, terms = corpus
    expected = [[brute_force(sentences, a, b, **options) for b in terms] for a in terms]
    assert np.any(expected)
    assert [[index.count(f'"{a}" {operator} "{b}"') for b in terms] for a in terms] == expected
    assert index.matrix(terms, terms, **options).values.tolist() == expected
    assert index.matrix(terms[:2], terms[::-1], **options).values.tolist() == [
        row[::-1] for row in expected[:2]
    ]


def test_words_and_phrases(corpus):
    index, sentences, terms = corpus
    for term in terms:
        assert index.count(term) == sum(bool(starts(s, tokenize(term))) for s in sentences)
    occurrences = Counter(itertools.chain(*sentences))
    assert {row[0]: row[1:] for row in index.vocabulary().rows()} == {
        token: (count, index.count(token)) for token, count in occurrences.items()
    }


def test_and_joins_any_number_of_parts(corpus):
    index, sentences, _ = corpus
    expected = sum(
        bool(brute_force([s], "a", "b", at=2) and starts(s, ["b", "b"]) and "a" in s)
        for s in sentences
    )
    assert index.count("a AT/2 b AND b b AND a") == expected > 0


@pytest.mark.parametrize("spare", [0, 400, 15_000, 10**9])
def test_context_counts_in_any_memory(corpus, monkeypatch, spare):
    monkeypatch.setattr(contexts, "spare_memory", lambda share: int(share * spare))
    index, sentences, _ = corpus
    sentences = [[token.replace("🏽", "") for token in s] for s in sentences]
    terms, words = [["b"], ["absent"], ["a", "b"], ["👍"], ["a"]], ["b", "👍", "a"]
    windows = [Window(2, sided=True), Window(5, sided=False)]
    blocks = list(index.contexts([tuple(term) for term in terms], words, windows))
    hits = np.concatenate([block.hits for block in blocks])
    assert hits.tolist() == [sum(bool(starts(s, t)) for s in sentences) for t in terms]
    for i, window in enumerate(windows):
        matrix = np.vstack([block.windows[i].toarray() for block in blocks])
        for term, row in zip(terms, matrix, strict=True):
            left, right = Counter(), Counter()
            for sentence in sentences:
                for i in starts(sentence, term):
                    left.update(sentence[max(i - window.width, 0) : i])
                    right.update(sentence[i + len(term) :][: window.width])
            sides = [left, right] if window.sided else [left + right]
            assert row.tolist() == [side[word] for side in sides for word in words]


def test_more_distinct_words_than_two_bytes_can_number(write, tmp_path):
    lines = [f"w{i} and w{i + 1}" for i in range(70_000)]
    index = build_index(write("a.txt", "\n".join(lines)), tmp_path / "i", presplit=True)
    rows, cols = [f"w{i}" for i in range(70_000)], ["and", "w9999"]
    values = index.matrix(rows, cols, at=2).values
    assert np.flatnonzero(values[:, 1]).tolist() == [9998, 10_000]
    assert index.matrix(rows, cols, at=1).values[1:, 0].tolist() == [2] * 69_999
    assert index.collocates("w9999", limit=0).select("collocate", "count").sort(
        "collocate"
    ).rows() == [("and", 2), ("w10000", 1), ("w9998", 1)]
    cosines = index.matrix(["w9997", "w9998"], ["w9999"], metric="cosine", window=2).values
    assert cosines.ravel() == pytest.approx([2 / 3, 1 / 3])


def test_threads_get_the_serial_counts(corpus):
    index, _, terms = corpus
    queries = [f"{a} NEAR/3 {b}" for a in terms for b in terms]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(index.count, queries)) == list(map(index.count, queries))
