import collections
import shutil

import numpy as np
import polars as pl
import pytest
from reviews import texts

from moodex import MoodexError
from moodex.affect import Recipe
from moodex.affect.adaptation.domain import Domain
from moodex.affect.adaptation.selection import Selector
from moodex.index import Index, build_index


@pytest.fixture(scope="module")
def selector(reviewed):
    return Selector(Domain(reviewed, texts("film")))


def test_keywords_follow_equation_2(reviewed):
    own = [text.split() for text in texts("film", jargon="zorp")]
    inside = collections.Counter(word for words in own for word in words)
    outside = collections.Counter(" ".join(reviewed.sentences()).split())
    expected = {
        word: sum(word in words for words in own)
        * (inside[word] / inside.total())
        / (outside[word] / outside.total())
        for word in inside.keys() & outside.keys()
    }
    found = Domain(reviewed, map(" ".join, own)).keywords
    assert dict(found.select("token", "score").iter_rows()) == pytest.approx(expected)
    assert found["score"].is_sorted(descending=True)


def test_keywords_keep_the_sentences_that_hold_one(reviewed, selector):
    assert len(selector.select(Recipe(select="keywords")).keywords) == 20
    own = selector.select(Recipe(keywords=["Plot", "the car", "zzqx"])).corpus
    assert (own.mask() == reviewed.where('plot OR "the car"').mask()).all()


@pytest.mark.parametrize("criterion", ["difference", "perplexity"])
def test_the_cut_that_is_chosen_keeps_the_domain_and_little_else(reviewed, selector, criterion):
    kept, films = selector.select(Recipe(select=criterion)).corpus, reviewed.where("topic=film")
    assert films.mask()[kept.mask()].mean() > 0.97
    assert kept.info().sentences > 500


def test_a_threshold_a_share_and_both_filters(reviewed, selector):
    perplexities = np.exp(selector.scores("perplexity").astype(float))
    most, holds = round(np.median(perplexities), 1), reviewed.where("great").mask()
    assert (selector.select(Recipe(perplexity=most)).corpus.mask() == (perplexities <= most)).all()
    both = selector.select(Recipe(keywords="great", perplexity=most)).corpus.mask()
    assert (both == holds & (perplexities <= most)).all()
    tenth = selector.select(Recipe(select="perplexity", share=0.1)).corpus.mask()
    assert tenth.sum() == pytest.approx(450, abs=3)
    assert perplexities[tenth].max() < perplexities[~tenth].min()
    half = selector.select(Recipe(keywords="great", share=0.5)).corpus.mask()
    assert (half.sum(), (half & ~holds).sum()) == (pytest.approx(holds.sum() / 2, abs=3), 0)


@pytest.mark.parametrize("criterion", ["difference", "perplexity"])
def test_a_sentence_of_unknown_words_or_none_ranks_last(reviewed, criterion):
    corpus = reviewed.of_texts(pl.Series([*texts("film", 50, 2), "zz yy xx vv", "qq rr", "..."]))
    scores = Selector(Domain(corpus, texts("film"))).scores(criterion)
    assert scores[:50].max() < scores[50:].min()


def test_a_selection_stays_inside_where(reviewed):
    part = reviewed.where("topic!=home", "great")
    kept = Selector(Domain(part, texts("film"))).select(Recipe(share=1)).corpus
    assert (kept.mask() == part.mask()).all()


def test_texts_in_memory_count_as_an_index_does(reviewed):
    own = reviewed.of_texts(pl.Series(["A good plot. Not good 👍🏽!", "good"]))
    assert (own.info().sentences, own.count("good"), own.count("not good")) == (3, 3, 1)
    assert own.joined(reviewed).count("plot") == reviewed.count("plot") + 1
    assert own.examples([("👍",), ("zzqx",)], 2) == [["Not good 👍🏽!"], []]


@pytest.mark.parametrize("name", ["s.csv", "s.tsv", "s.jsonl", "s.parquet", "s.xlsx"])
def test_a_saved_selection_serves_as_where(moodex, reviewed, name):
    (part := reviewed.where("plot AND great")).save_selection(name)
    assert (reviewed.where(f"selection={name}").mask() == part.mask()).all()
    rest = moodex("count", reviewed.path, "plot", "--where", f"selection!={name} AND topic=film")
    assert int(rest.out) == reviewed.count("plot NOT great")


def test_a_selection_outlasts_edits_an_append_and_a_rebuild(reviewed, tmp_path, write):
    (part := reviewed.where("plot")).save_selection(path := tmp_path / "s.csv")
    rows = pl.read_csv(path)
    assert rows["text"].equals(part.sentences())
    rows = rows[10:].reverse().drop("text").rename(str.upper)
    rows = rows.with_columns(pl.col("SENTENCE").map_elements("{:,}".format, pl.String))
    rows.write_csv(path, separator=";", include_bom=True, line_terminator="\r\n")
    longer = shutil.copytree(reviewed.path, tmp_path / "longer")
    build_index(write("more.txt", "a plot"), longer, append=True, jobs=1)
    rebuilt = build_index(
        reviewed.path.parent / "corpus.csv", tmp_path / "i", presplit=True, jobs=1
    )
    for index in Index(longer), rebuilt:
        assert index.where(f"selection={path}").sentences().equals(part.sentences()[10:])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"corpus": pl.lit("n4500-0123456789")}, "another corpus"),
        ({"sentence": 4501}, "line 2: its corpus has no sentence '4501'"),
        ({"sentence": 1.5}, "no sentence '1.5'"),
        ({"sentence": pl.lit("")}, "no sentence ''"),
        ({"corpus": pl.lit("")}, "line 2: corpus or moodex_selection is empty"),
        ({"moodex_selection": 2}, "upgrade moodex"),
    ],
)
def test_a_selection_that_does_not_fit_is_refused(moodex, reviewed, change, message):
    reviewed.where("plot").save_selection("s.csv")
    pl.read_csv("s.csv").with_columns(**change).write_csv("s.csv")
    moodex("info", reviewed.path, "--where", "selection=s.csv").fails_with("s.csv", message)


def test_numbers_as_r_and_pandas_write_them(reviewed, tmp_path):
    reviewed.save_selection(path := tmp_path / "s.csv")
    pl.read_csv(path)[:2].with_columns(sentence=pl.Series(["1e+03", "7.0"])).write_csv(path)
    assert np.flatnonzero(reviewed.where(f"selection={path}").mask()).tolist() == [6, 999]


def test_a_selection_of_no_rows_is_empty(moodex, reviewed):
    reviewed.where("zzqx").save_selection("s.csv")
    assert moodex("count", reviewed.path, "the", "--where", "selection=s.csv").out == "0\n"


def test_other_files_are_no_selection(moodex, reviewed, write):
    write("t.csv", "text\nplot\n")
    moodex("info", reviewed.path, "--where", "selection=t.csv").fails_with("--save-selection")
    write("u.csv", "sentence,corpus".encode("utf-16"))
    moodex("info", reviewed.path, "--where", "selection=u.csv").fails_with("save it as CSV UTF-8")
    moodex("info", reviewed.path, "--where", "selection=none.csv").fails_with("none.csv")


def test_texts_of_another_language_are_refused(reviewed):
    foreign = [f"was ist der satz nummer {i} von sehr vielen hier" for i in range(40)]
    with pytest.raises(MoodexError, match=r"only 10% of the words .* language"):
        Domain(reviewed, foreign)
