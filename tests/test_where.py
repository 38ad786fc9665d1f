"""Sub-corpora."""

import json
from pathlib import Path

import polars as pl
import pytest
import reviews

from moodex import MoodexError, affect
from moodex.index import build_index

TABLE = """text;Year;genre;date;id
one good;1999;news;1999-12-31;1234567890123456789
two good :);2005.0;News ;2005-06-01T10:00;1234567890123456788
three;2010;science fiction;2010-01-01;3
four <3;;a OR b;;4,5
"""


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("where")
    (folder / "in/more").mkdir(parents=True)
    (folder / "in/a.csv").write_text(TABLE)
    (folder / "in/more/[b] a.txt").write_text("Five good. Six.")
    keep = ["year", "genre", "date", "id"]
    return build_index(folder / "in", folder / "i", keep=keep, shard_chars=100, jobs=1)


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        (["year=1999"], "one"),
        (["YEAR = 2005"], "two"),
        (["year>=2005"], "two three"),
        (["year<2005"], "one"),
        (["year>1999 AND year<2010"], "two"),
        (["year=1999 OR year=2010 AND genre=news"], "one"),
        (["year="], "four five six"),
        (["genre=news"], "one two"),
        (['genre="News"'], "two"),
        (["genre!=news"], "three four five six"),
        (["genre=science fiction"], "three"),
        (["genre=sci*"], "three"),
        (['genre="a OR b"'], "four"),
        (["date>=2005"], "two three"),
        (["date<=2005-06"], "one two"),
        (["date>2005-06-01"], "three"),
        (["date=2005-06-01"], "two"),
        (["date=2005"], "two"),
        (["date>2005-06-01 09:00"], "two three"),
        (["date=2010-01-01T00:00"], "three"),
        (["id=1234567890123456789"], "one"),
        (["id=4.5"], "four"),
        (["id<3.5"], "three"),
        (["source=a.csv"], "one two three four"),
        (["source=in/a.csv", "good"], "one two"),
        (["source!=*.csv"], "five six"),
        (["file=more"], "five six"),
        (["source=[b] a.txt"], "five six"),
        (["good NOT one"], "two five"),
        (["four <3"], "four"),
        (["=) OR :) OR <url>"], "two"),
        (["year=3000"], ""),
    ],
)
def test_conditions(index, conditions, expected):
    part = index.where(*conditions)
    texts = part.search("NOT zzqx").lines["text"]
    assert " ".join(text.lower().split()[0].strip(".") for text in texts) == expected
    assert part.info().sentences == len(texts)
    assert part.matrix(["good"], ["good"]).values[0, 0] == part.count("good")
    assert part.vocabulary()["occurrences"].sum() == part.info().tokens


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("yaer=1999", "one of the fields year, genre, date, id, source"),
        ("good AND year=1999", "its own --where"),
        ("year=1999 AND good", "its own --where"),
        ("year>recent", "a number or a date"),
        ("year>2005-06", "cannot be compared"),
        ("source=c.txt", "no indexed file"),
        ("source=in*", "no indexed file"),
        ("source>a", "no order"),
        ("good AND", "needs a word"),
    ],
)
def test_bad_conditions(index, condition, message):
    with pytest.raises(MoodexError, match=message):
        index.where(condition)


def test_commands_take_a_sub_corpus(moodex, index):
    assert (
        moodex("count", index.path, "good", "--where", "genre=news", "--where", "two").out == "1\n"
    )
    assert moodex("count", index.path, "six", "--where", "five").out == "0\n"
    assert moodex("count", index.path, "six", "--where", "five", "--scope", "document").out == "1\n"
    info = json.loads(moodex("info", index.path, "--where", "source=more", "--format", "json").out)
    assert (info["documents"], info["sentences"], info["tokens"]) == (1, 2, 3)
    typo = moodex("count", index.path, "good", "--where", "genre=nwes")
    assert (typo.out, "'science fiction'" in typo.err) == ("0\n", True)


def test_an_empty_sub_corpus_gives_empty_results(moodex, index, write):
    terms = write("t.txt", "good")
    for command in (
        ["search", "good", "--order", "bm25"],
        ["collocates", "good"],
        ["frequencies", "--ngram", 2],
        ["frequencies", "--against-where", "good"],
    ):
        result = moodex(command[0], index.path, *command[1:], "--where", "zzqx")
        assert (result.status, len(result.out.splitlines())) == (0, 1)
        assert "no sentence meets" in result.err
    for metric in "pmi", "google", "cosine":
        options = ["--rows", terms, "--cols", terms, "--metric", metric, "--out", "m.csv"]
        moodex("matrix", index.path, *options, "--where", "zzqx")
        assert pl.read_csv("m.csv").rows() == [("good", 0)]
    moodex("lexicon", index.path, "--out", "l.csv", "--where", "zzqx").fails_with("--where")


def test_a_sub_corpus_gives_the_lexicon_of_its_own_index(moodex, world, write):
    lines = world.index.with_name("corpus.txt").read_text(encoding="utf-8").splitlines()
    moodex(
        "index",
        write("a.txt", "\n".join(x for x in lines if "nice0" not in x)),
        "--presplit",
        "--out",
        "i",
    )
    options = ["--norms", world.norms, "--out"]
    moodex("lexicon", "i", *options, "own.csv")
    moodex("lexicon", world.index, *options, "whole.csv")
    moodex("lexicon", world.index, *options, "part.csv", "--where", "NOT nice0")
    own, whole, part = (pl.read_csv(Path(f"{name}.csv")) for name in ("own", "whole", "part"))
    assert part.select("term", "hits").equals(own.select("term", "hits"))
    assert (part["valence"] - own["valence"]).abs().max() < 0.01
    assert "nice0" in set(whole["term"]) - set(part["term"])


def test_sub_corpus_lexicon_shows_estimates_beside_human_ratings(moodex, reviewed, write):
    options = "--norms", write("n.csv", reviews.norms()), "--own-scale"
    rows = {}
    for topic in "film", "car":
        command = "lexicon", reviewed.path, *options, "--where", f"topic={topic}"
        moodex(*command, "--out", f"{topic}.csv")
        table = pl.read_csv(f"{topic}.csv")
        estimated = table.filter(source="estimated")
        assert estimated["valence_estimate"].equals(estimated["valence"])
        rows[topic] = table.filter(term="unpredictable").row(0, named=True)
    assert rows["film"]["valence"] == rows["car"]["valence"] == 4.3
    assert rows["film"]["valence_estimate"] > 5 > rows["car"]["valence_estimate"]
    assert rows["car"]["sub_corpus"] == "topic=car"
    for read in affect.read_lexicon, affect.read_norms:
        assert read("car.csv").dimensions == ["valence", "arousal"]
    moodex("export", "car.csv", "--out", "again.csv")
    assert pl.read_csv("again.csv").equals(table)
