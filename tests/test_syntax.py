"""What queries mean, case by case, and how mistakes are reported."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodex import MoodexError, limits
from moodex.index import build_index
from moodex.index.lexer import QueryError


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    lines = ["not good", "good not", "not very good", "a a x b", "we will be running and near"]
    lines += ["glum 😞 café :)", "well-being", "p 1 2 3 4 5 6 7 8 9 q r"]
    (folder / "a.txt").write_text("\n".join(lines), encoding="utf-8")
    return build_index(folder / "a.txt", folder / "i", presplit=True)


@pytest.mark.parametrize(
    ("query", "hits"),
    [
        ('"not good"', 1),
        ("“not good”", 1),
        ("not good", 1),
        ("Good AND good", 3),
        ("good NEAR/5 good", 0),
        ("a AT/3 b", 1),
        ("will", 1),
        ("running and near", 1),
        ('"running AND near"', 1),
        ("run", 0),
        ("zzqx", 0),
        ("😞 NEAR/1 CAFÉ", 1),
        (":)", 1),
        ("well-being", 1),
        ("good AND a", 0),
        ("good NEAR/2 a", 0),
        ("p NEAR q", 1),
        ("p NEAR r", 0),
        ('"contents:good"', 0),
        ('"+not -good"', 1),
        ("-good", 3),
        ("/go.d/", 0),
        ('"goo*"', 0),
        ("good?", 3),
        ("goo*", 3),
        ("*ING", 2),
        ("r*n*g", 1),
        ("go?d", 3),
        ("?ood", 3),
        ("g??d", 3),
        ("g?d", 0),
        ("CAF*", 1),
        ("well-be*", 1),
        ("not * good", 1),
        ("* good", 2),
        ("good *", 1),
        ("not (good OR very)", 2),
        ("good OR will", 4),
        ("good or will", 0),
        ("good NOT very", 2),
        ("good AND NOT very", 2),
        ("NOT good", 5),
        ("NOT NOT good", 3),
        ("will OR good AND very", 2),
        ("(will OR good) AND very", 1),
        ("good NOT very AND will", 0),
        ("NOT not NEAR/1 good AND good", 1),
        ("(will)OR(very)", 2),
        ("(will OR :))", 2),
        (":))", 1),
        (":((", 0),
        (":*", 0),
        ("(will OR http://a.test/b_(c)?d=*)", 1),
        ("„not good“", 1),
    ],
)
def test_queries(small, query, hits):
    assert small.count(query) == hits


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("", "needs a word"),
        ("!!", "needs a word"),
        ("good AND", "'good AND▸', character 9: it needs a word after AND"),
        ("good OR OR bad", "OR ▸OR bad.*after OR"),
        ("NEAR/2 good", "▸NEAR/2.*before NEAR/2"),
        ('a "not good', '▸"not good.*not closed'),
        ("a AT b", "needs a distance"),
        ("a NEAR/x b", "needs a distance"),
        ("a NEAR/0 b", "runs from 1"),
        ("a NEAR/99999999999 b", "runs from 1"),
        ("a NEAR b NEAR c", "two terms only"),
        ("a AND (b OR (c)", r"AND ▸\(b.*not closed"),
        ("a AND b)", r"b▸\).*closes nothing"),
        ("a AND ()", r"\(▸\).*needs a word"),
        ("a NEAR (b AND c)", r"▸\(b.*only words, phrases and OR"),
        ("a (NOT b)", r"▸\(NOT.*only words, phrases and OR"),
        ("a AND *", r"▸\*.*a lone"),
        ('"not goo"*', "cannot be quoted"),
        ("a " * 5001, "over 5,000 words"),
        ("a" * 100_001, "more than 100,000 characters"),
        ("(" * 5000 + "a" + ")" * 5000, "nested over 50"),
        ("NOT " * 5000 + "a", "nested over 50"),
        ("a?" * 40_000 + "b", "too long"),
    ],
    ids=lambda value: value[:20].encode("ascii", "ignore").decode(),
)
def test_bad_queries(small, query, message):
    with pytest.raises(MoodexError, match=message):
        small.count(query)


def test_the_longest_query_runs(small):
    assert small.count(" AND ".join(f"a NEAR/{k} b" for k in range(2, 2502))) == 1
    assert small.count("(zz OR a AND " * 50 + "a" + ")" * 50) == 1
    assert small.search("(zz OR " * 50 + "a" + ")" * 50 + " x", order="bm25").hits == 1


def test_wildcards_have_a_limit(small, monkeypatch):
    monkeypatch.setattr(limits, "WILDCARD_WORDS", 3)
    assert small.count("*ing") == 2
    with pytest.raises(MoodexError, match=r"'w\*'.*over 3 words"):
        small.count("*ing OR w*")


@given(st.lists(st.sampled_from([*'()"*?:-/ a', " AND ", " OR ", " NOT ", " NEAR ", " AT/2 "])))
def test_any_text_gets_a_count_or_a_place(small, pieces):
    query = "".join(pieces)
    try:
        assert 0 <= small.count(query) <= 8
    except QueryError as error:
        assert 0 <= error.position <= len(query)
        assert "▸" in str(error)
