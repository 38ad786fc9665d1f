"""Files written by released versions must go on opening. Never regenerate them."""

import shutil
from pathlib import Path

import polars as pl
import pytest
from servers import snippets_in

from moodex.affect import (
    Scorer,
    build_lexicon,
    load_lexicon,
    read_classifier,
    read_lexicon,
    read_model,
    read_norms,
)
from moodex.harvest import Local, SearXNG, harvest
from moodex.index import Index, build_index

STORED = Path(__file__).parent / "stored"


def test_index_version_1():
    with Index(STORED / "index-1") as index:
        info = index.info()
        assert (info.documents, info.sentences, info.tokens, info.shards) == (2, 3, 12, 2)
        assert [index.count(q) for q in ("good", "café AT/2 😞", "not good")] == [2, 1, 1]
        assert index.matrix(["good", "café"], ["day", "😞"]).values.tolist() == [[1, 0], [0, 1]]
        documents = pl.concat(pl.read_parquet(s.folder / "documents.parquet") for s in index.shards)
        assert documents["field:year"].to_list() == ["1999", None]


def test_lexicon_version_1():
    lexicon = read_lexicon(STORED / "lexicon-1.csv")
    assert (lexicon.language, lexicon.dimensions) == ("en", ["valence", "arousal"])
    assert load_lexicon(STORED / "lexicon-1.csv").table()["valence"][0] == 0.7
    scorer = Scorer(lexicon, fusion="max", all_words=True)
    assert scorer.score(["good", "=)", "zzqx"]).rows() == [
        (0.7, -0.3, 1),
        (0.5, 0.1, 1),
        (None, None, 0),
    ]
    assert lexicon.values[lexicon.terms.index(("well", "being"))].tolist() == [0.6, -0.4]
    assert Scorer(lexicon)("good")["valence"] > 0.3


def test_harvest_version_1(tmp_path):
    """It was killed with `oak` committed to a draft, and `keel` not."""
    folder = shutil.copytree(STORED / "harvest-1", tmp_path / "h")
    coverage = harvest(
        ["Café", "pier", "oak", "zzqx"], folder, SearXNG("http://127.0.0.1:1/search")
    )
    assert coverage.table["snippets"].to_list() == [1, 2, 1, 0]
    assert [record["query"] for record in snippets_in(folder)] == ["café", "pier", "pier", "oak"]
    with build_index(folder, tmp_path / "i") as new, Index(STORED / "index-1-harvest") as old:
        for index in new, old:
            assert [index.count(q) for q in ("café", "pier", "harbour")] == [1, 2, 1]
        assert new.shards[0].documents().equals(old.shards[0].documents())


def test_local_harvest_version_1(tmp_path):
    """It resumes, and a seed goes on giving the same sample with the same ids."""
    stored, source = STORED / "harvest-1-local", Local(STORED / "corpus.txt", presplit=True)
    folder = shutil.copytree(stored, tmp_path / "h")
    assert harvest(["boat", "7"], folder, source, per_word=3).snippets == 4
    harvest(["boat"], tmp_path / "new", source, per_word=3)
    assert snippets_in(tmp_path / "new") == snippets_in(stored) == snippets_in(folder)[:3]


@pytest.mark.parametrize("name", ["default", "paper"])
def test_model_version_1_gives_its_lexicon_of_version_2(tmp_path, name):
    folder = STORED / "models-1"
    index = build_index(folder / "corpus.txt", tmp_path / "i", presplit=True)
    stored = load_lexicon(folder / f"{name}.csv")
    again = build_lexicon(index, model=read_model(folder / f"{name}.json"), terms=stored.labels)
    assert stored.human[:, 0].tolist() == [True] + [False] * 7
    assert again.values == pytest.approx(stored.values, abs=5e-3, nan_ok=True)
    assert again.deviations == pytest.approx(stored.deviations, abs=5e-3, nan_ok=True)


TEXTS = ["not a good dog", "the food is superb!", "a gloomy day 😞", "zzqx"]


def test_lexicon_version_3_and_fusion_version_1():
    folder = STORED / "texts-1"
    stored = load_lexicon(folder / "lexicon-3.csv")
    assert (stored.corpus_tokens, stored.tones[0], stored.hits[0]) == (1_000_000, 0.475, 900)
    assert stored.table().equals(pl.read_csv(folder / "lexicon-3.csv"))
    scores = Scorer(stored, fusion=folder / "fusion.json").score(TEXTS)
    assert scores["valence"].to_list() == [0.0311, 0.4885, -0.8837, None]


@pytest.mark.parametrize(
    ("name", "confidences"), [("default", [0.973, 0.988, 0.9809]), ("paper", [1.0, 1.0, 1.0])]
)
def test_classifier_version_1(name, confidences):
    found = read_classifier(STORED / "texts-1" / f"{name}.json").classify(TEXTS[:3])
    assert found["predicted"].to_list() == ["sad", "glad", "sad"]
    assert found["confidence"].to_list() == pytest.approx(confidences, abs=1e-3)


def test_lexicon_version_4():
    path = STORED / "adapted-1" / "lexicon-4.csv"
    assert load_lexicon(path).table().equals(pl.read_csv(path))
    assert read_norms(path).labels == ["unpredictable", "great", "awful"]
    assert read_norms(path).values[0].tolist() == [-0.175, 0.25]
    scores = Scorer(path).score(["unpredictable", "zorp", "awful"])["valence"]
    assert (scores > 0).to_list() == [True, True, False]


def test_lexicon_version_5():
    path = STORED / "sub-corpus-1" / "lexicon-5.csv"
    stored = load_lexicon(path)
    assert stored.table().equals(pl.read_csv(path))
    assert (stored.dimensions, stored.sub_corpus) == (["valence", "arousal"], "topic=film")
    assert stored.estimates[0, 0] > stored.values[0, 0] == -0.175
    assert read_norms(path).labels == ["unpredictable", "awful"]


def test_selection_version_1():
    part = Index(STORED / "index-1").where(f"selection={STORED / 'adapted-1' / 'selection.csv'}")
    assert (part.mask() == Index(STORED / "index-1").where("good").mask()).all()
