"""Nested queries against brute force and SQLite FTS5, by scan and from postings."""

import multiprocessing
import random
import sqlite3
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from oracle import random_corpus, random_query

from moodex import MoodexError
from moodex.index import Index, build_index, locator, matching, places, segments

SCOPES = ["sentence", "document"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return random_corpus(tmp_path_factory.mktemp("queries"))


@pytest.fixture(params=["in memory", "scanned", "cached in segments"])
def index(request, corpus, monkeypatch):
    if request.param != "in memory":
        monkeypatch.setattr(locator, "_SMALL_TOKENS", 0)
        monkeypatch.setattr(locator, "_SCANS", 10**9 if request.param == "scanned" else 5)
    if request.param == "cached in segments":
        monkeypatch.setattr(segments, "_TOKENS", 400)
        monkeypatch.setattr(places, "_BLOCK", 7)
        monkeypatch.setattr(places, "_MANY", 10)
        monkeypatch.setattr(places, "_MERGE_AT", 10)
        monkeypatch.setattr(matching, "_MAX_PART_OCCURRENCES", 60)
        monkeypatch.setattr(matching, "_SAMPLE_STEP", 3)
        monkeypatch.setattr(matching, "_MAX_UNMERGED_STARTS", 10)
    return Index(corpus.index.path)


@pytest.mark.parametrize("scope", SCOPES)
def test_random_queries_equal_brute_force(corpus, index, scope, request):
    rng, units, counts = random.Random(request.node.name), corpus.units(scope), set()
    for _ in range(250):
        query, holds = random_query(rng)
        counts.add(expected := sum(map(holds, units)))
        assert index.count(query, scope) == expected, query
    assert len(counts) > 40


@pytest.mark.parametrize("scope", SCOPES)
def test_random_queries_in_a_sub_corpus(corpus, index, scope):
    rng = random.Random(1)
    part = index.where("year>2000").where("NOT café")
    kept = [
        [s for s in document if "café" not in s]
        for document, year in zip(corpus.documents, corpus.years, strict=True)
        if year > 2000
    ]
    units = [*filter(None, kept)] if scope == "document" else [[s] for d in kept for s in d]
    for _ in range(60):
        query, holds = random_query(rng)
        expected = sum(map(holds, units))
        assert part.count(query, scope) == expected, query
        order = rng.choice(["corpus", "bm25", "random"])
        lines = part.search(query, scope=scope, order=order, limit=0).lines
        assert lines["hit"].unique().sort().to_list() == list(range(1, expected + 1)), query
        assert not lines["text"].str.contains("café").any()


@pytest.mark.parametrize("scope", SCOPES)
def test_a_query_as_a_condition_is_an_and(corpus, index, scope):
    rng = random.Random(2)
    for _ in range(20):
        (a, _), (b, _) = random_query(rng), random_query(rng)
        assert index.where(a, scope=scope).count(b, scope) == index.count(f"{a} AND {b}", scope)


def fts5_query(rng, depth=3):
    """The same query for moodex and for FTS5."""

    def phrase(words):
        chosen = " ".join(rng.choices(words, k=rng.choice([1, 1, 2])))
        return chosen, f'"{chosen}"'

    kind = rng.choice(["phrase", "prefix", "NEAR"] + ["AND", "OR", "NOT"] * depth)
    if kind == "phrase":
        return phrase(["a", "b", "ab", "café", "😞"])
    if kind == "prefix":
        return rng.choice([("ab*", '"ab"*'), ("b a*", '"b a"*')])
    if kind == "NEAR":  # FTS5 lets the two sides overlap, so they share no word here.
        a, b, k = phrase(["a", "ab"]), phrase(["b", "café"]), rng.randint(1, 4)
        return f"{a[0]} NEAR/{k} {b[0]}", f"NEAR({a[1]} {b[1]}, {k - 1})"
    sides = zip(fts5_query(rng, depth - 1), fts5_query(rng, depth - 1), strict=True)
    brackets = rng.choice(["({})", "{}"])  # Without them, the two must agree on precedence.
    return [brackets.format(f"{left} {kind} {right}") for left, right in sides]


@pytest.mark.parametrize("scope", SCOPES)
def test_random_queries_equal_fts5(corpus, scope):
    database = sqlite3.connect(":memory:")
    database.execute("""CREATE VIRTUAL TABLE t USING fts5(x, tokenize="ascii tokenchars ':)'")""")
    texts = (" gap gap gap gap ".join(map(" ".join, unit)) for unit in corpus.units(scope))
    database.executemany("INSERT INTO t VALUES (?)", zip(texts))
    rng = random.Random(3)
    for _ in range(400):
        ours, theirs = fts5_query(rng)
        (expected,) = database.execute("SELECT count(*) FROM t(?)", [theirs]).fetchone()
        assert corpus.index.count(ours, scope) == expected, ours
    database.close()


def test_threads_get_the_serial_counts(corpus, index):
    rng = random.Random(4)
    queries = [random_query(rng)[0] for _ in range(40)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(index.count, queries)) == list(map(corpus.index.count, queries))


def count_in_child(path):
    return Index(path).count("a AND b")


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_gets_an_error_not_a_hang(corpus):
    context = multiprocessing.get_context("fork")
    with context.Pool(4) as pool, pytest.raises(MoodexError, match="fork"):
        pool.apply_async(count_in_child, [corpus.index.path]).get(60)


@pytest.mark.parametrize("before", ["", "index.count('a')"])
def test_a_forked_child_counts_if_polars_is_not_in_the_way(corpus, before):
    script = (
        "import multiprocessing, sys; from moodex.index import Index\n"
        f"index = Index(sys.argv[1]); {before}\n"
        "def count(query): return index.count(query)\n"
        "print(*multiprocessing.get_context('fork').Pool(4).map(count, ['a', 'a NEAR/2 b']))"
    )
    command = [sys.executable, "-c", script, corpus.index.path]
    printed = subprocess.run(command, capture_output=True, timeout=60, check=True).stdout
    assert [*map(int, printed.split())] == [*map(corpus.index.count, ["a", "a NEAR/2 b"])]


def test_counts_go_on_where_nothing_can_be_cached(corpus, tmp_path, monkeypatch, caplog):
    other = random_corpus(tmp_path)
    (other.index.path / "cache").write_text("in the way")
    monkeypatch.setattr(locator, "_SMALL_TOKENS", 0)
    for tokens in 400, 10**8:
        monkeypatch.setattr(segments, "_TOKENS", tokens)
        index = Index(other.index.path)
        index.warm()
        assert index.count("a NEAR/2 b*") == corpus.index.count("a NEAR/2 b*")
    assert "could not be cached" in caplog.text


def test_common_words_in_millions_of_sentences_need_little_memory(write, tmp_path):
    path = write("a.txt", "the end of the day\nof no use\n" * 1_000_000)
    index = build_index(path, tmp_path / "i", presplit=True)
    tracemalloc.start()  # NumPy reports its arrays to it.
    try:
        assert index.count("the NEAR/5 of") == 1_000_000
        assert tracemalloc.get_traced_memory()[1] < 512_000_000
    finally:
        tracemalloc.stop()


def test_thousands_of_alternatives_are_merged_on_the_way(corpus, monkeypatch):
    sizes, merge = [], places._merge
    monkeypatch.setattr(places, "_MERGE_AT", 100)
    monkeypatch.setattr(places, "_merge", lambda p: sizes.append(sum(map(len, p))) or merge(p))
    query = " OR ".join(f"a NOT z{i}" for i in range(2000))
    assert corpus.index.count(query) == corpus.index.count("a")
    assert max(sizes) < corpus.index.info().tokens


@pytest.mark.parametrize(
    "query",
    [
        " OR ".join(["the *"] * 200).join(["(", ") day"]),
        " OR ".join(f"(the OR z{i}) *" for i in range(40)).join(["(", ") NEAR/2 day"]),
        " OR ".join(f"(the OR z{i}) *" for i in range(40)),
        "(the AND " * 45 + "day" + ")" * 45,
    ],
    ids=["repeated", "operand", "alternatives", "nested"],
)
def test_memory_of_a_query_does_not_grow_with_its_parts(repetitive_index, query, monkeypatch):
    monkeypatch.setattr(matching, "_MAX_PART_OCCURRENCES", 20_000)
    monkeypatch.setattr(matching, "_MAX_UNMERGED_STARTS", 100_000)
    monkeypatch.setattr(places, "_MERGE_AT", 100_000)
    tracemalloc.start()
    try:
        assert repetitive_index.count(query) == 100_000
        assert repetitive_index.search(query, order="bm25").hits == 100_000
        assert len(repetitive_index.collocates(query))
        assert tracemalloc.get_traced_memory()[1] < 40_000_000
    finally:
        tracemalloc.stop()


@pytest.fixture(scope="module")
def repetitive_index(tmp_path_factory):
    directory = tmp_path_factory.mktemp("repetitive")
    (directory / "a.txt").write_text("at the long day of the year\n" * 100_000)
    index = build_index(directory / "a.txt", directory / "i", presplit=True)
    index.warm()
    return index


def test_overlapping_wildcards_are_refused_before_they_are_loaded(repetitive_index, monkeypatch):
    monkeypatch.setattr("moodex.limits.WILDCARD_OCCURRENCES", 1000)
    assert repetitive_index.count("th* OR *he") == 100_000
    with pytest.raises(MoodexError, match="occurrences"):
        repetitive_index.count("th* OR *he OR t?e OR t*e")
