import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from moodex.affect import Method, explain, fit_model, read_model, read_norms
from moodex.index import Index

MODELS = ["", "--model paper --seeds 20", "--model paper --metric pmi --near 3 --kernel sqrt"]


@pytest.mark.parametrize("options", MODELS)
def test_a_saved_model_rates_new_terms_as_a_fresh_fit_does(moodex, world, write, options):
    fitting = ["--norms", world.norms, *options.split()]
    assert (
        moodex("lexicon", world.index, *fitting, "--out", "l.csv", "--save-model", "m.json").status
        == 0
    )
    write("t.txt", "w90\nice cream\nw3\nzzqx\nnice1 nice2")
    moodex("lexicon", world.index, *fitting, "--terms", "t.txt", "--out", "fresh.csv")
    shutil.copytree(world.index, "moved", ignore=shutil.ignore_patterns("cache"))
    later = ["--terms", "t.txt", "--out", "later.csv", "--save-model", "again.json"]
    assert moodex("lexicon", "moved", "--model", "m.json", *later).status == 0
    assert Path("later.csv").read_bytes() == Path("fresh.csv").read_bytes()
    assert Path("again.json").read_bytes() == Path("m.json").read_bytes()


def test_it_says_what_it_was_made_from_and_no_more(world, tmp_path):
    index = Index(world.index).where("NOT hapax")
    fit_model(index, read_norms(world.norms), model=Method("paper", seeds=np.int64(9))).save(
        tmp_path / "m"
    )
    text = (tmp_path / "m").read_text()
    content = json.loads(text)
    assert (content["moodex_model"], content["norms"]["origin"]) == (1, "norms.csv")
    assert (content["corpus"]["where"], content["method"]["seeds"]) == (["NOT hapax"], 9)
    assert str(world.index.parent) not in text
    assert len(read_model(tmp_path / "m").weights()) == 20


def test_a_model_that_cannot_be_trusted_is_refused(moodex, world, write):
    moodex(
        "lexicon", world.index, "--norms", world.norms, "--out", "l.csv", "--save-model", "m.json"
    )
    text = Path("m.json").read_text()
    swapped, short = json.loads(text), json.loads(text)
    swapped["fit"]["weights"].reverse()
    short["fit"]["weights"].pop()
    for content, options, message in [
        (text, ["--where", "NOT hapax"], "was fitted on index"),
        (text, ["--norms", world.norms], "leave out --norms"),
        (text, ["--seeds", 5], "leave out --seeds"),
        (text, ["--dimension", "valence"], "leave out --dimension"),
        (text[:-100], [], "damaged"),
        (world.norms.read_text(), [], "not a moodex model"),
        ("[1]", [], "not a moodex model"),
        (text.replace(":1,", ":2,", 1), [], "newer moodex"),
        (json.dumps(swapped), [], "does not give the ratings"),
        (json.dumps(short), [], "does not give the ratings"),
    ]:
        arguments = ["--model", write("other.json", content), *options, "--out", "new.csv"]
        moodex("lexicon", world.index, *arguments).fails_with(message)
    assert not Path("new.csv").exists()


@pytest.mark.parametrize("options", MODELS[:2])
def test_an_explanation_adds_up_to_the_lexicons_rating(moodex, world, write, options):
    terms, fitting = ["w90", "=)", "ice cream", "w3"], ["--norms", world.norms, *options.split()]
    write("t.txt", "\n".join(terms))
    moodex(
        "lexicon", world.index, *fitting, "--terms", "t.txt", "--estimates-only", "--out", "l.jsonl"
    )
    assert (
        moodex("explain", world.index, *terms, *fitting, "--top", 3, "--out", "e.jsonl").status == 0
    )
    rows, lexicon = pl.read_ndjson("e.jsonl"), pl.read_ndjson("l.jsonl")
    for term, *ratings in lexicon.select("term", "valence", "arousal").iter_rows():
        for dimension, rating in zip(["valence", "arousal"], ratings, strict=True):
            about = rows.filter(term=term, dimension=dimension)
            assert about.filter(role="estimate")["rating"][0] == pytest.approx(rating, abs=2e-4)
            assert about["pull"].sum() == pytest.approx(rating, abs=1e-3)
        examples = rows.filter(term=term, role="example")["text"]
        assert examples.str.contains(term, literal=True).to_list() == [True] * 3
    assert rows.filter(role="human")["term"].to_list() == ["w3", "w3"]


def test_a_pleasant_word_is_pulled_up_by_pleasant_words(world):
    rows = explain(Index(world.index), ["👍", "zzqx", '"', "loner"], read_norms(world.norms))
    valence = rows.filter(dimension="valence")
    assert valence.filter(role="up")["rating"].min() > 0.3
    assert abs(valence.filter(role="adjustment")["pull"][0]) < 0.1
    assert valence.filter(role="no evidence")["term"].to_list() == ["zzqx", '"', "loner"]
