from pathlib import Path

import nltk
import numpy as np
import polars as pl
import pytest
from nltk.sentiment import vader as nltk_vader
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from moodex.affect import build_lexicon, load_lexicon, read_lexicon, read_norms
from moodex.index import Index

LEXICON = """\
term,valence,arousal,hits,source,valence_sd,arousal_sd,language,tokenizer,moodex_lexicon
good,0.75,0.1,900,human,,,en,1,2
Gloomy,-0.6,-0.3,40,estimated,0.1,0.25,en,1,2
'=),0.5,0.2,7,human valence,,0.3,en,1,2
not good,-0.4,0,12,estimated,0.3,0.3,en,1,2
not,-0.1,0,5000,estimated,0.1,0.1,en,1,2
very,0.1,0,800,estimated,0.1,0.1,en,1,2
größe,0.2,0,3,estimated,0.2,0.1,en,1,2
zzqx,,,0,,,,en,1,2
"""


@pytest.mark.parametrize(
    ("filters", "terms"),
    [
        (["valence>=0.5"], "good,=)"),
        (["abs(valence) > .5"], "good,Gloomy"),
        (["valence<0", "words=1", "frequency<100"], "Gloomy"),
        (["valence_sd<0.15", "hits<1000"], "good,Gloomy,=),very"),
        (["uncertainty<=0.2", "length=5"], "größe"),
        (["source=human"], "good,=)"),
        (["Valence<−0.5"], "Gloomy"),
        (["valence>0.9"], ""),
    ],
)
def test_filters_choose_stimuli(write, filters, terms):
    assert ",".join(load_lexicon(write("l.csv", LEXICON)).table(filters)["term"]) == terms


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet", "json", "jsonl", "xlsx"])
@pytest.mark.parametrize("scale", [(1, 9), (-3, 3), (0, 100), (0, 1)])
def test_another_scale_and_format_read_back_unchanged(moodex, write, suffix, scale):
    write("l.csv", LEXICON)
    assert moodex("export", "l.csv", "--to-scale", *scale, "--out", f"o.{suffix}").status == 0
    assert read_lexicon(f"o.{suffix}").values == pytest.approx(read_lexicon("l.csv").values)
    assert moodex("export", f"o.{suffix}", "--to-scale", -1, 1, "--out", "back.csv").status == 0
    back = pl.read_csv("back.csv").drop("corpus_tokens")
    assert back.equals(pl.read_csv("l.csv").with_columns(moodex_lexicon=3))


def test_human_ratings_come_back_on_their_own_scales(moodex, world, write):
    norms = pl.read_csv(world.norms, new_columns=["word", "valence", "arousal"])
    norms = norms.with_columns((pl.col("arousal") * 0.75 + 0.25).round(2))
    norms.write_csv("n.csv")
    options = ["--scale-of", "arousal=1:7", "--scale", 1, 9, "--own-scale", "--filter", "valence>5"]
    assert (
        moodex("lexicon", world.index, "--norms", "n.csv", *options, "--out", "l.csv").status == 0
    )
    lexicon = pl.read_csv("l.csv")
    human = lexicon.filter(source="human").select("term", "valence", "arousal")
    assert sorted(human.rows()) == sorted(norms.filter(pl.col("valence") > 5).rows())
    assert lexicon.select("valence_scale", "arousal_scale").unique().rows() == [
        ("1 to 9", "1 to 7")
    ]


def test_vader_loads_the_export_and_its_rules_still_work(moodex, write):
    write("l.csv", LEXICON)
    for _ in range(2):
        assert moodex("export", "l.csv", "--format", "vader", "--out", "v.txt").status == 0
    vader = SentimentIntensityAnalyzer(str(Path("v.txt").resolve()))
    assert vader.lexicon == {"good": 3, "gloomy": -2.4, "=)": 2, "größe": 0.8}
    negated, plain, boosted = (
        vader.polarity_scores(t)["compound"] for t in ("not good", "good", "very good")
    )
    assert negated < 0 < plain < boosted
    assert read_lexicon("v.txt").values[:, 0].tolist() == [0.75, -0.6, 0.5, 0.2]


def test_a_rare_term_is_less_certain_than_a_common_one(world):
    terms = ["w90", "hapax", "w3", "zzqx"]
    common, rare, human, none = build_lexicon(
        Index(world.index), read_norms(world.norms), terms=terms
    ).deviations[:, 0]
    assert 0 < 2 * common < rare
    assert np.isnan([human, none]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("l.csv --filter mood>1", "no 'mood': choose from valence, arousal"),
        ("l.csv --filter valence", "not one comparison"),
        ("l.csv --filter 0<valence<1", "not one comparison"),
        ("l.csv --filter hits>1,000", "not one comparison"),
        ("l.csv --to-scale 9 1", "low end first"),
        ("l.csv --filter valence>7", "run from -1 to 1"),
        ("l.csv --format parquet", "not a name for parquet"),
        ("n.csv", "give a file from moodex lexicon"),
        ("mixed.csv", "one scale on every row"),
    ],
)
def test_mistakes_get_one_line(moodex, write, options, message):
    write("l.csv", LEXICON)
    write("n.csv", "word,valence\ngood,8\n")
    header = "term,valence,hits,source,valence_scale,moodex_lexicon\n"
    write("mixed.csv", header + "a,3,1,human,1 to 9,2\nb,3,1,human,1 to 5,2\n")
    moodex("export", *options.split(), "--out", "o.csv").fails_with(message)
    assert not Path("o.csv").exists()


def test_a_users_own_columns_are_kept_and_not_overwritten(moodex, write):
    noted = pl.read_csv(write("l.csv", LEXICON)).with_columns(rt=650, note=pl.lit("list A"))
    noted.with_columns(hits=pl.lit("1.921")).write_csv("noted.csv", separator=";")
    assert moodex("export", "noted.csv", "--to-scale", 1, 9, "--out", "o.csv").status == 0
    assert pl.read_csv("o.csv")["valence", "hits", "rt", "note"].row(0) == (8, 1921, 650, "list A")
    moodex("export", "l.csv", "--out", "noted.csv").fails_with("already holds something else")


def test_nltk_loads_the_export(moodex, write, tmp_path, monkeypatch):
    write("l.csv", LEXICON)
    moodex("export", "l.csv", "--format", "vader", "--out", "v.txt")
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    analyzer = nltk_vader.SentimentIntensityAnalyzer("v.txt")
    assert analyzer.lexicon == SentimentIntensityAnalyzer(str(tmp_path / "v.txt")).lexicon
    assert analyzer.polarity_scores("good")["compound"] > 0
