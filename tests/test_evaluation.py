import dataclasses
import io
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from moodex.affect import Method, evaluate_words, read_deviations, read_norms, run_evaluation
from moodex.affect import significance as ours
from moodex.harvest import Local, harvest
from moodex.index import Index, build_index


@pytest.fixture
def evaluate(moodex, world):
    def run(*options, command="words"):
        return moodex("evaluate", command, world.index, "--norms", world.norms, *options)

    return run


def table(result):
    assert result.status == 0, result.err
    return pl.read_csv(io.StringIO(result.out))


def test_cross_validation_is_seeded_and_counts_missing_words(evaluate):
    results = table(evaluate("--predictions", "p.csv"))
    assert results.select("dimension", "terms", "tested").rows() == [
        ("valence", 81, 80),
        ("arousal", 81, 80),
    ]
    assert results["r"].min() > 0.95
    assert results["accuracy_all"][0] == pytest.approx(results["accuracy"][0] * 80 / 81, abs=1e-4)
    each = pl.read_csv("p.csv").filter(dimension="valence")
    assert each.filter(pl.col("held_out").is_null())["term"].to_list() == ["unseen"]
    assert each.select(pl.corr("human", "held_out")).item() == pytest.approx(
        results["r"][0], abs=1e-3
    )
    assert evaluate().out == evaluate("--seed", 0).out != evaluate("--seed", 1).out


@pytest.mark.parametrize(
    "model", ["default", "paper", Method("paper", selection="wrapper", seeds=5)], ids=str
)
def test_no_rating_reaches_the_model_that_predicts_it(world, model):
    index, norms = Index(world.index), read_norms(world.norms)
    changed = dataclasses.replace(norms, values=norms.values.copy())
    changed.values[7] = -1
    before, after = (
        run_evaluation(index, one, model=model, folds=3).predictions().filter(dimension="valence")
        for one in (norms, changed)
    )
    assert after["held_out", "sd"].row(7) == before["held_out", "sd"].row(7)
    assert 26 < (after["held_out"] != before["held_out"]).sum() <= 54


def test_a_binary_test_set_leaves_out_the_norms_and_mixed_senses(evaluate, world, write):
    rows = [(f"W{i}", world.valence[f"w{i}"] > 0) for i in range(75, 120)]
    rows += [("ZZQX", True), ("NICE1#1", True), ("NICE1#2", False)]
    lines = [f"{word}\t{'Positiv' * good}\t{'Negativ' * (not good)}" for word, good in rows]
    write("gi.txt", "\n".join(["Entry\tPositiv\tNegativ", *lines, "NICE2\t\t"]))
    result = evaluate("--test", "gi.txt", "--against", "paper seeds=10 window=2")
    (row,) = table(result).iter_rows(named=True)
    assert (row["terms"], row["tested"], row["in_interval"]) == (41, 40, None)
    assert row["accuracy_low"] < 0.9 < row["accuracy"]
    assert row["against"] == "paper window=2 seeds=10"
    assert row["p_t"] < 0.01
    assert "5 term(s) of the norms" in result.err
    assert "1 term(s) of mixed polarity" in result.err


def test_a_sweep_gives_what_single_runs_give_and_a_plot(evaluate, world):
    options = ["--model", "paper", "--dimension", "valence", "--window", 2, "--folds", 4]
    sweep = ["--sweep", "seeds=5,20", "--sweep", "metric=cosine,dice", "--plot", "s.svg"]
    results = table(evaluate(*options, *sweep))
    assert results.select("seeds", "metric").rows() == [
        (5, "cosine"),
        (20, "cosine"),
        (5, "dice"),
        (20, "dice"),
    ]
    assert results["p_t"].is_null().to_list() == [True, False, True, True]
    assert results["tested"].to_list() == [80, 80, 0, 0]  # No two rated words share a sentence.
    assert results["r"][1] == table(evaluate(*options, "--seeds", 20))["r"][0]
    assert "metric=cosine" in Path("s.svg").read_text()
    assert evaluate(*options, *sweep).status == 0


def test_a_sweep_over_the_corpus_size_leaves_no_cache(world):
    index, norms = Index(world.index), read_norms(world.norms)
    evaluate_words(index, norms, folds=2)
    cached = set(world.index.rglob("*"))
    small, whole = evaluate_words(index, norms, sweep={"corpus": [0.1, 1]}).filter(
        dimension="valence"
    )["r"]
    assert 0.5 < small < whole
    assert set(world.index.rglob("*")) == cached
    sizes = [index.sample(share).info().sentences for share in (0.1, 0.5, 1)]
    assert np.divide(sizes, sizes[-1]) == pytest.approx([0.1, 0.5, 1], abs=0.02)


@given(st.integers(0, 1000), st.integers(8, 200))
def test_intervals_and_tests_equal_scipys(seed, size):
    rng = np.random.default_rng(seed)
    truth = rng.normal(size=size)
    guess, rival = truth + rng.normal(size=size), 5 * (truth + 2 * rng.normal(size=size))
    interval = ours.correlation_interval(ours.correlation(truth, guess), size)
    assert interval == pytest.approx(stats.pearsonr(truth, guess).confidence_interval())
    right, rival_right = truth * guess > 0, truth * rival > 0
    wilson = stats.binomtest(right.sum(), size).proportion_ci(method="wilson")
    assert ours.share_interval(right.sum(), size) == pytest.approx(wilson)
    errors = [(stats.zscore(one) - stats.zscore(truth)) ** 2 for one in (rival, guess)]
    expected = stats.ttest_rel(*errors, alternative="greater").pvalue
    assert ours.paired_t_test(truth, guess, rival) == pytest.approx(expected)
    differing = (right != rival_right).sum()
    expected = stats.binomtest((right > rival_right).sum(), differing).pvalue if differing else 1
    assert ours.mcnemar_test(right, rival_right) == pytest.approx(expected)


def test_the_seed_analysis_ranks_the_chosen_seeds(evaluate, world, write):
    for part in "noun", "verb", "adj", "adv":
        lines = [f"w{i} n {1 + int(9 * abs(world.valence[f'w{i}']))} 0 1 0 01" for i in range(80)]
        write(f"dict/index.{part}", "\n".join(["  1 This software is provided", *lines]))
    write(
        "sd.csv",
        "\n".join(["Word,V.SD.Sum", *(f"{w},{2 - abs(v)}" for w, v in world.valence.items())]),
    )
    options = ["--wordnet", "dict", "--deviations", "sd.csv", "--seeds", 8, "--plot", "s.png"]
    ranks = table(evaluate(*options, "--selection", "rating", command="seeds"))
    medians = dict(ranks.select("factor", "rank_median").iter_rows())
    assert len(medians) == 8
    assert min(medians["absolute rating"], medians["senses"], 100 - medians["rating sd"]) > 85
    assert medians["frequency"] == medians["parts of speech"] == 50
    assert Path("s.png").read_bytes().startswith(b"\x89PNG")
    assert table(evaluate(*options, command="seeds"))["seeds"].to_list() == [80] * 8


@pytest.mark.parametrize(
    ("name", "word", "expected"),
    [("warriner.csv", "aardvark", 2.21), ("glasgow.csv", "abattoir", 1.74)],
)
def test_published_deviations_are_found(data, name, word, expected):
    assert read_deviations(data / "norms" / name)[word,] == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--sweep seeds=5,10", "add --model paper"),
        ("--sweep size=1", "for one of model"),
        ("--sweep seeds=a", "seeds=100,300"),
        ("--sweep corpus=0.5,2", "shares of the index"),
        ("--sweep corpus=1 --sweep corpus=0.5", "swept twice"),
        ("--plot p.png", "give a --sweep"),
        ("--sweep corpus=1 --plot p.gif", ".png"),
        ("--sweep corpus=1 --plot mine.png", "already holds something else"),
        ("--out a.csv --predictions a.csv", "two outputs"),
        ("--against nothing", "no model 'nothing'"),
        ("--test same.csv", "every term of same.csv is in the norms"),
        ("--test other.csv", "rates size, and the model valence, arousal"),
        ("--test narrow.csv", "--test-scale"),
        ("--folds 200", "2 to 81 --folds"),
    ],
)
def test_mistakes_get_one_line(evaluate, write, options, message):
    write("mine.png", "a photograph")
    write("same.csv", "word,ValMn\nw1,1\nw2,9")
    write("other.csv", "word,size\nw90,-1\nw91,1")
    write("narrow.csv", "word,valence\nw90,4\nw91,5")
    evaluate(*options.split()).fails_with(message)


def test_the_order_of_the_rows_does_not_change_the_folds(world):
    index, norms = Index(world.index), read_norms(world.norms)
    backwards = norms.only(range(80, -1, -1))
    assert evaluate_words(index, norms).equals(evaluate_words(index, backwards))


def test_a_test_sets_other_columns_are_not_read(evaluate, write):
    result = evaluate("--test", write("t.csv", "word,valence,rt\nw90,-1,650\nw91,1,702"))
    assert table(result)["dimension", "tested"].rows() == [("valence", 2)]
    result = evaluate("--test", write("afinn.txt", "w90\t-5\nw91\t3"))
    assert "afinn.txt: read as valence -5 to 5; --test-scale" in result.err


def test_harvest_also_gets_an_estimate_for_words_that_were_not_queries(data, dictionary, tmp_path):
    corpus, norms = dictionary
    harvest(norms.labels, tmp_path / "h", Local(corpus.path), per_word=100)
    index = build_index(tmp_path / "h", tmp_path / "i")
    (row,) = evaluate_words(index, norms, folds=3).filter(dimension="valence").to_dicts()
    others = evaluate_words(index, norms, test=read_norms(data / "norms/warriner.csv"))
    assert row["r_other_words"] == pytest.approx(others["r"][0], abs=0.1)
    assert row["r_other_words"] < row["r"] - 0.1
    assert "r_other_words" not in evaluate_words(corpus, norms, folds=2)
