"""Another engine's operator gives a syntax error with the right form, and never a count."""

import pytest

from moodex import MoodexError
from moodex.index import build_index


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    directory = tmp_path_factory.mktemp("mistyped")
    text = "war and peace\nthe war of 1812\nfish & chips :|\nR&B at 5 near 5 pre-1990 www.a.org/a|b"
    (directory / "a.txt").write_text(text)
    return build_index(directory / "a.txt", directory / "i", presplit=True)


@pytest.mark.parametrize(
    ("query", "hint"),
    [
        *(
            (f"war {operator} peace", "NEAR/5")
            for operator in (
                *("NEAR 5", "NEAR(5)", "NEAR (5)", "NEAR5", "NEAR /5", "NEAR / 5", "NEAR-5"),
                *("NEAR:5", "NEAR=5", "NEAR\\5", "NEAR[5]", "near/5", "Near/5", "near(5)", "W/5"),
                *("/5", "N5", "ADJ5", "AROUND(5)", "WITHIN 5", "PRE/5", "<5>"),
            )
        ),
        ('war NEAR 5 "and peace"', "NEAR/5"),
        ("(war NEAR 5 (peace OR of))", "NEAR/5"),
        ('"war peace"~3', "NEAR/3"),
        ("“war peace” ~3", "NEAR/3"),
        *((f"war {operator} peace", "AT/2") for operator in ("AT2", "AT(2)", "at/2", "AT 2")),
        *((query, "AND") for query in ("war & peace", "war && peace", "war&peace", "+war +peace")),
        *((query, "OR") for query in ("war | peace", "war||peace", "(war|peace) AND and")),
        *((query, "NOT") for query in ("war -peace", "war !peace", '-"and peace" war')),
        *((query, "happ*") for query in ("wa%", "wa.*", "war~", "war~1", "war^2 peace")),
        ("title:war", "--where"),
    ],
)
def test_foreign_operator_is_a_syntax_error(index, query, hint):
    for run in index.count, index.search, index.collocates:
        with pytest.raises(MoodexError, match="▸") as error:
            run(query)
        assert hint in str(error.value).partition("character")[2]


@pytest.mark.parametrize(
    "query",
    [
        *("war NEAR/2 peace", "war NEAR 1812", "(war NEAR 1812) AND the", "war NEAR 1812 OR zzqx"),
        *('"fish & chips"', "chips :|", "R&B", "at 5 near 5", "pre-1990", "www.a.org/a|b"),
        *("fish &amp; chips", "-peace", "war, and peace!", "war - and peace"),
    ],
)
def test_similar_valid_query_is_counted(index, query):
    assert index.count(query) == 1
