import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from moodex.affect import build_lexicon, read_lexicon, read_norms, space
from moodex.index import Index, build_index


def rows(path):
    return {row["term"]: row for row in pl.read_csv(path).iter_rows(named=True)}


def test_words_outside_the_norms_get_their_hidden_ratings(moodex, world):
    assert moodex("lexicon", world.index, "--norms", world.norms, "--out", "l.csv").status == 0
    header = Path("l.csv").read_text(encoding="utf-8").splitlines()[0]
    assert header == (
        "term,valence,arousal,hits,source,valence_sd,arousal_sd,"
        "language,corpus_tokens,tokenizer,moodex_lexicon"
    )
    lexicon, unrated = rows("l.csv"), [f"w{i}" for i in range(80, 120)]
    for dimension, truth in ("valence", world.valence), ("arousal", world.arousal):
        assert np.mean([abs(lexicon[word][dimension] - truth[word]) for word in unrated]) < 0.15
        assert lexicon["w3"][dimension] == pytest.approx(truth["w3"], abs=0.002)
    assert [lexicon[w]["source"] for w in ("w3", "w80", "unseen")] == [
        "human",
        "estimated",
        "human",
    ]
    assert [lexicon[w]["hits"] for w in ("w3", "unseen", "👍")] == [150, 0, 300]
    assert lexicon["'=)"]["valence"] > 0.5
    assert ("=)",) in read_lexicon("l.csv").terms


def test_every_term_asked_for_gets_a_row(moodex, world, write):
    terms = ["W3", "Ice-Cream", "zzqx", "hapax", "loner", "w3", "👍🏿", "👍", "...", "unseen"]
    write("terms.txt", "\n".join(terms))
    options = ["--norms", world.norms, "--terms", "terms.txt", "--out", "l.csv"]
    moodex("lexicon", world.index, *options)
    assert pl.read_csv("l.csv")["term"].to_list() == terms
    valence = {term: row["valence"] for term, row in rows("l.csv").items()}
    assert valence["Ice-Cream"] > 0.5
    assert valence["hapax"] < 0
    assert valence["zzqx"] is valence["loner"] is valence["..."] is None
    assert (valence["W3"], valence["👍🏿"], valence["unseen"]) == (valence["w3"], valence["👍"], 1)
    moodex("lexicon", world.index, *options, "--estimates-only")
    assert (rows("l.csv")["w3"]["source"], rows("l.csv")["unseen"]["valence"]) == (
        "estimated",
        None,
    )


def test_a_term_rated_on_one_dimension_is_estimated_on_the_other(world, write):
    norms = read_norms(write("n.csv", world.norms.read_text() + "w80,1,\n"))
    row = build_lexicon(Index(world.index), norms, terms=["w80"]).table().row(0, named=True)
    assert (row["valence"], row["source"]) == (-1, "human valence")
    assert row["arousal"] == pytest.approx(world.arousal["w80"], abs=0.3)


def test_a_word_counted_on_demand_gets_its_cached_vector(world):
    whole = space.open_space(Index(world.index))
    counted = whole._counted([("w7",)]).vectors
    cached = whole.evidence([("w7",)]).vectors
    assert counted == pytest.approx(cached, abs=1e-3)


def test_statistics_are_reused_and_a_damaged_cache_is_rebuilt(world, tmp_path, monkeypatch):
    shutil.copytree(world.index, tmp_path / "i", ignore=shutil.ignore_patterns("cache"))
    index, norms = Index(tmp_path / "i"), read_norms(world.norms)
    first = build_lexicon(index, norms).table()
    with monkeypatch.context() as patch:
        patch.delattr(space, "_compute")
        patch.delattr(space, "useful_bigrams")
        assert build_lexicon(index, norms).table().equals(first)
    for cache in index.cache_folder().iterdir():
        cache.write_bytes(cache.read_bytes()[:-2000])
        assert build_lexicon(index, norms).table().equals(first)


def test_useful_bigrams_are_rated_as_if_they_were_asked_for(world):
    index, norms = Index(world.index), read_norms(world.norms)
    bigrams = build_lexicon(index, norms).table(["words=2"])
    assert bigrams["term"][0] == "ice cream"
    assert (bigrams["hits"][0], bigrams["corpus_tokens"][0]) == (150, index.info().tokens)
    asked = build_lexicon(index, norms, terms=bigrams["term"].to_list())
    assert asked.values[:, 0] == pytest.approx(bigrams["valence"].to_numpy(), abs=2e-4)


def test_texts_give_all_their_words_and_bigrams(moodex, world, write):
    write("t.csv", 'id,answer\n1,"Ice cream, w1!"\n2,w1 zzqx\n')
    options = ["lexicon", world.index, "--norms", world.norms, "--out", "l.csv", "--texts", "t.csv"]
    assert moodex(*options, "--column", "answer").status == 0
    assert ",".join(rows("l.csv")) == "ice,cream,w1,zzqx,ice cream,cream w1,w1 zzqx"
    assert rows("l.csv")["ice cream"]["valence"] > 0.5
    moodex(*options, "--terms", "t.csv").fails_with("either")


def test_a_replaced_index_does_not_use_the_old_statistics(world, tmp_path, write):
    shutil.copytree(world.index, tmp_path / "i")
    space.open_space(Index(tmp_path / "i"))
    index = build_index(write("a.txt", "b c b c b c"), tmp_path / "i", overwrite=True)
    assert space.open_space(index).words == ["b", "c"]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet", "jsonl"])
def test_a_saved_lexicon_reads_back(world, tmp_path, suffix):
    lexicon = build_lexicon(Index(world.index), read_norms(world.norms), terms=["w90", "=)", "w1"])
    lexicon.save(tmp_path / f"l.{suffix}")
    back = read_lexicon(tmp_path / f"l.{suffix}")
    assert (back.terms, back.language) == (lexicon.terms, "en")
    assert np.array_equal(back.values, lexicon.values)


def test_bad_input_overwrites_nothing(moodex, world, write):
    write("mine.csv", "years,of,work\n")
    write("few.csv", "word,ValMn\nw1,1\nw2,9\nother,5\n")
    shutil.copy(world.norms, "n.csv")
    moodex("lexicon", world.index, "--norms", "n.csv", "--out", "l.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for norms, out, message in [
        ("few.csv", "l.csv", "few.csv: only 3 terms"),
        ("gone.csv", "l.csv", "gone.csv: no such file"),
        ("n.csv", "mine.csv", "mine.csv already holds something else"),
        ("n.csv", "n.csv", "also an input"),
        ("n.csv", "l.xls", ".xls"),
        ("n.csv", ".", "not a regular file"),
    ]:
        moodex("lexicon", world.index, "--norms", norms, "--out", out).fails_with(message)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_embedded_norms_are_for_english_only(moodex, write):
    moodex("index", write("a.txt", "Ein guter Tag."), "--lang", "de", "--out", "de")
    moodex("lexicon", "de", "--out", "l.csv").fails_with("English", "--norms")
    moodex("index", "a.txt", "--out", "en")
    moodex("lexicon", "en", "--out", "l.csv").fails_with("the embedded norms: only 0 terms")


def test_a_lexicon_as_norms_teaches_its_human_ratings_alone(moodex, world):
    index, norms = Index(world.index), read_norms(world.norms)
    lexicon = build_lexicon(index, norms, terms=["W3", "w90", *norms.labels])
    lexicon.save("l.csv")
    expected = build_lexicon(index, norms).table()
    for source in lexicon, read_norms("l.csv"):
        assert build_lexicon(index, source).table().equals(expected)
    build_lexicon(index, norms, estimates_only=True).save("l.csv")
    moodex("lexicon", world.index, "--norms", "l.csv", "--out", "o.csv").fails_with("estimates")


def test_a_term_does_not_get_the_rating_of_the_word_inside_it(world):
    terms = iter(["w90++", "w90", '"w90"', "W90!"])
    values = build_lexicon(Index(world.index), read_norms(world.norms), terms=terms).values
    assert np.isnan(values[0]).all()
    assert (values[1:] == values[1]).all()


def test_a_dimension_with_few_ratings_is_named(moodex, world):
    size = pl.when(pl.col("word") < "w12").then("valence")
    norms = pl.read_csv(world.norms, new_columns=["word", "valence", "arousal"])
    norms.with_columns(size=size).write_csv("n.csv")
    for command in ["lexicon", "--out", "l.csv"], ["evaluate", "words"]:
        result = moodex(*command, world.index, "--norms", "n.csv", "--scale", 1, 9)
        result.fails_with("only 5 terms have a rating of size", "--dimension")
