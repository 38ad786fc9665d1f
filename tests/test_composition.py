"""The default scorer, as a linguist would question it."""

import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodex import MoodexError
from moodex.affect import Scorer, build_lexicon, evaluate_sentences, read_rated_texts
from moodex.affect.texts import default_scorer
from moodex.index import pieces

ENGLISH = """term,valence,arousal,concreteness
good,0.7,0.1,-0.5
nice,0.6,0,-0.5
likes,0.5,0,0
like,0.5,0,0
pretty,0.6,0.1,0
eager,0.5,0.5,0
bad,-0.6,0.2,-0.5
poor,-0.5,0,0
awful,-0.8,0.3,0
trouble,-0.6,0.3,0
cancer,-0.9,0.3,0.7
disappointed,-0.6,-0.2,0
plan,0.1,0,0
food,0.2,0,0.9
the,0.3,0.3,-0.9
"""
GERMAN = "term,valence\ngut,0.7\ngefällt,0.6\nschlecht,-0.6\nproblem,-0.5\nspaß,0.8\nfilm,0.1\n"
GERMAN += "war,-0.9\n"


@pytest.fixture(scope="module")
def scorers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lexica")
    for name, content in ("en", ENGLISH), ("de", GERMAN):
        (folder / f"{name}.csv").write_text(content, encoding="utf-8")
    return {name: Scorer(folder / f"{name}.csv") for name in ("en", "de")}


@pytest.mark.parametrize(
    ("language", "rising"),
    [
        ("en", "trouble < 0 < no trouble at all < good"),
        ("en", "nobody likes it < 0 < everybody likes it"),
        ("en", "this is a poor plan < 0 < this isn't a poor plan"),
        ("en", "this is a poor plan < 0 < this isn’t a poor plan"),
        ("en", "really not good < not good < not very good < 0 < a bit good < good < very good"),
        ("en", "very good < extremely good"),
        ("en", "very bad < bad < slightly bad < 0 < not bad < good"),
        ("en", "0 < would be nice < nice < nice!"),
        ("en", "0 < is it good? < it is good"),
        ("en", "good, but bad < 0 < bad, but good"),
        ("en", "although it is good, it is bad < 0 < although it is bad, it is good"),
        ("en", "I don't think it is good < 0 < No, it is good"),
        ("en", "not bad and awful < 0 < not only good"),
        ("en", "far from good < 0 < I can't wait"),
        ("en", "I don't like it < 0 < I like it < I like it very much"),
        ("en", "bad like that < bad, I like that"),
        ("en", "pretty bad < bad, pretty < she is pretty"),
        ("en", "cancer < prevents cancer < 0"),
        ("en", "it wasn´t good < 0 < it isn`t bad"),
        ("en", "no\ngood < 0 < No\nGood"),
        ("en", "not good or nice < not good, zzqx nice"),
        ("en", "the eager was poor < 0 < eager, poor, nice"),
        ("en", "could have been nice < 0 < I've never been so eager"),
        ("en", "nice < no trouble nice"),
        ("en", "baaaad < 0 < gooooood"),
        ("en", "😞 < 0 < 😊 < 😊😊"),
        ("en", "👎🏽 < 0 < 👍🏽"),
        ("en", "💔 < 0 < ❤️"),
        ("en", "🤦‍♀️ < 0 < 😂"),
        ("en", ":'( < 0 < :-)"),
        ("en", "</3 < 0 < <3"),
        ("en", "not 😞 < 0 < :D"),
        ("de", "das ist nicht gut < 0 < das wäre gut < das war gut < das ist sehr gut"),
        ("de", "der Film gefällt mir nicht < 0 < der Film gefällt mir < der Film gefällt mir sehr"),
        ("de", "der Spaß war nicht gut < 0 < SPASS"),
        ("de", "ein Problem < 0 < kein Problem"),
        ("de", "gut, aber schlecht < 0 < nicht schlecht, sondern gut"),
        ("de", "😞 < 0 < :)"),
    ],
)
def test_order(scorers, language, rising):
    texts = rising.split(" < ")
    scores = [0 if text == "0" else scorers[language](text)["valence"] for text in texts]
    assert scores == sorted(set(scores)), dict(zip(texts, scores, strict=True))


def test_function_words_are_known_and_neutral(scorers):
    assert [*scorers["en"]("the zzqx").values()] == [0, 0, None, 0.5]


def test_other_dimensions_are_plain_means_and_emoji_have_them_too(scorers):
    assert scorers["en"]("the food is not very good")["concreteness"] == 0.2
    assert scorers["en"]("😞")["arousal"] < 0


def test_a_long_answer_keeps_its_balance(scorers):
    answer = "The food was good. The plan was poor, though. "
    assert 0 < scorers["en"](answer * 5)["valence"] < scorers["en"](answer * 500)["valence"] < 0.3


def test_a_run_of_emoji(scorers):
    assert scorers["en"]("😞" * 100_000)["valence"] == pytest.approx(-0.877, abs=0.01)
    assert scorers["en"].explain("😞😊")["term"].to_list() == ["😞", "😊"]


WORDS = [
    "good",
    "bad",
    "not",
    "very",
    "pretty",
    "but",
    "would",
    "like",
    "I",
    "the",
    "zzqx",
    ",",
    ".",
    "!",
    "?",
    "can't",
    "wait",
    "😞",
    ":)",
    "no",
    "one",
    "café",
    "1.5",
    "prevents",
    "cancer",
    "although",
    "and",
    "&amp;",
    "www.a.b",
    "@me",
    "-",
    "\n",
    "\t",
    "\x00",
    "goooood is or \nGood isn´t",
]
texts = st.lists(st.sampled_from([*WORDS, *"     "]), max_size=14).map("".join)
texts |= st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)


@given(st.lists(texts, min_size=1, max_size=5))
def test_every_path_gives_the_same_scores_and_shares_add_up(scorers, given):
    scorer = scorers["en"]
    expected = [scorer(text) for text in given]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scorer._rater, "_compose", default_scorer.composition.compose)
        assert scorer(given) == expected
        patch.setattr(default_scorer, "_FEW_BYTES", 0)
        patch.setattr(default_scorer, "_PART_BYTES", 20)
        patch.setattr(pieces, "_MOST_PIECES", 30)
        assert scorer(given) == expected
    shares = scorer.explain(given)
    for row, scores in enumerate(expected, 1):
        assert -1 < (total := shares.filter(row=row)["valence_share"].sum()) < 1
        assert total == pytest.approx(scores["valence"] or 0, abs=1e-3)


def test_mildly_pleasant_words_are_neutral(write):
    rng = random.Random(0)
    rows = [f"w{i}x,{rng.gauss(0.15, 0.2):.3f},{rng.randrange(1, 99)}" for i in range(2000)]
    path = write(
        "l.csv", "\n".join(["term,valence,hits,moodex_lexicon", *(r + ",3" for r in rows)])
    )
    sentences = [" ".join(f"w{rng.randrange(2000)}x" for _ in range(10)) for _ in range(500)]
    assert 0.4 < (Scorer(path, "en").score(sentences)["valence"] > 0).mean() < 0.6


def test_tone_tells_praise_from_a_topic_and_yields_to_the_lexicon(write):
    rows = "food,0.7,0.01\nsuperb,0.7,0.7\nsick,0.8,-0.55\nmine,,\nscrummy,0.7,\n"
    content = "term,valence,embedded_tone,moodex_lexicon\n" + rows.replace("\n", ",3\n")
    food, superb, sick, scrummy = Scorer(write("l.csv", content), "en").score(
        ["food", "superb", "sick", "scrummy"]
    )["valence"]
    assert 0 < food < 0.15 < 0.35 < min(superb, sick, scrummy)


def test_a_language_without_rules_is_not_read_as_english(moodex, write):
    write("pt.csv", "term,valence\nparaíso,0.8\n")
    plain = moodex("score", "pt.csv", "no paraíso")
    assert "--rules" in plain.err
    assert float(plain.out.split(",")[-2]) > 0
    write("pt.toml", '\ufeffnegators = ["não|nem é"]\r\n[degrees]\r\n"1.3" = ["muito"]\r\n')
    ruled = moodex("score", "pt.csv", "Não é paraíso", "--rules", "pt.toml", "--lang", "pt")
    assert (ruled.err, float(ruled.out.split(",")[-2]) < 0) == ("", True)
    for content in "negator = []", "negators = 3", "negators = [", '[degrees]\n"0" = ["a"]':
        with pytest.raises(MoodexError, match=r"bad\.toml"):
            Scorer("pt.csv", rules=write("bad.toml", content))


def test_explain(moodex, write, monkeypatch):
    arguments = "score", write("l.csv", ENGLISH), "--explain", "not very good, but nice zzqx"
    rows = pl.read_csv(moodex(*arguments).out.encode())
    assert rows.select("term", "note").rows() == [
        ("not", "negator"),
        ("very", "degree word"),
        ("good", "negated, softened, before a contrast"),
        ("but", "contrast"),
        ("nice", "after a contrast"),
        ("zzqx", "unknown"),
    ]
    assert rows["valence_rating"][2] == 0.7
    assert "\x1b" not in moodex(*arguments, "--format", "table").out
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    lines = moodex(*arguments).out.splitlines()
    assert [lines[3][:5], lines[5][:5]] == ["\x1b[31m", "\x1b[32m"]
    assert f"{rows['valence_share'].sum():.3f}" in lines[-1]


def test_accuracy_floor_on_real_text(dictionary, data):
    lexicon = build_lexicon(*dictionary)
    trial = read_rated_texts(data / "sentences/semeval2007/affectivetext_trial.xml")
    ours, vader = evaluate_sentences(lexicon, trial).iter_rows(named=True)
    assert ours["r"] > vader["r"] + 0.04 > 0.65
    assert ours["accuracy"] > 0.74
    scorer = Scorer(lexicon)
    assert abs(scorer("The food is on the table.")["valence"]) < 0.1
    signs = np.sign(scorer.score(["no trouble at all", "nobody likes it", "😞"])["valence"])
    assert signs.to_list() == [1, -1, -1]
