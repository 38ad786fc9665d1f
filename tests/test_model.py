import dataclasses
import random

import numpy as np
import pytest
import reviews
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge

from moodex import affect
from moodex.affect import build_lexicon, evaluate_words, explain, read_norms, ridge
from moodex.affect.calibration import INTERVAL_DEVIATIONS, calibrate
from moodex.affect.conjuncts import conjunctions
from moodex.affect.relatives import Relatives
from moodex.affect.spelling import spelling_vectors
from moodex.affect.svd import principal_axes
from moodex.affect.tuning import tune
from moodex.affect.vectors import to_unit_rows
from moodex.index import Index, build_index
from moodex.index.products import Block, Stack, multiply


def sample(size, noise=0.05, seed=0):
    rng = np.random.default_rng(seed)
    vectors = to_unit_rows(rng.normal(size=(size, 12)).astype("f4"))
    return vectors, (0.6 * vectors[:, :2] + rng.normal(0, noise, (size, 2))).astype("f4")


@pytest.fixture(params=["exact", "low rank"])
def solver(request, monkeypatch):
    if request.param == "low rank":
        monkeypatch.setattr(ridge, "MOST_EXACT", 45)
        monkeypatch.setattr(ridge, "LOW_RANK_SEEDS", 40)
        monkeypatch.setattr(ridge, "_BLOCK", 32)
    return ridge.solver


def predicted(solver, vectors, targets, queries):
    weights = solver(vectors, 0.3).weights(targets)
    return ridge.kernel(queries, vectors[: len(weights)]) @ weights


def test_the_fit_equals_scikit_learns_kernel_ridge():
    vectors, targets = sample(260)
    # On unit vectors, exp(g (cos - 1)) is the RBF kernel with half the gamma.
    peer = KernelRidge(alpha=0.3, kernel="rbf", gamma=ridge.GAMMA / 2)
    expected = peer.fit(vectors[:200], targets[:200]).predict(vectors[200:])
    found = predicted(ridge.solver, vectors[:200], targets[:200], vectors[200:])
    assert found == pytest.approx(expected, abs=1e-4)


def test_leave_one_out_estimates_equal_those_of_refits(solver):
    vectors, targets = sample(100, noise=0.3)
    fitted = solver(vectors, 0.3)
    for row, found in enumerate(fitted.held_out(targets, fitted.weights(targets), 5), 95):
        rest = np.delete(vectors, row, 0), np.delete(targets, row, 0)
        assert found == pytest.approx(predicted(solver, *rest, vectors[[row]])[0], abs=1e-3)


def test_influences_add_up_to_the_estimate(solver):
    vectors, targets = sample(103)
    shares = solver(vectors[:100], 0.3).influence(ridge.kernel(vectors[:100], vectors[100:]))
    expected = predicted(solver, vectors[:100], targets[:100], vectors[100:])
    assert shares.T @ targets[:100] == pytest.approx(expected, abs=1e-3)


def test_terms_beyond_the_seeds_still_teach_the_model(monkeypatch):
    monkeypatch.setattr(ridge, "LOW_RANK_SEEDS", 150)
    vectors, targets = sample(2500, noise=0.3)

    def error(size):
        found = predicted(ridge.LowRank, vectors[:size], targets[:size], vectors[2000:])
        return abs(found - 0.6 * vectors[2000:, :2]).mean()

    assert error(2000) < 0.7 * error(150)


def test_equal_vectors_do_not_break_the_fit(solver):
    vectors, targets = sample(10)
    found = predicted(solver, np.tile(vectors, (30, 1)), np.tile(targets, (30, 1)), vectors)
    assert found == pytest.approx(targets, abs=0.02)


def test_a_lexicon_from_either_solver_finds_the_hidden_ratings(solver, world, write):
    """Some terms lack arousal, so that the two dimensions are fitted apart."""
    lines = world.norms.read_text().splitlines()
    lines[1:20] = [line.rpartition(",")[0] + "," for line in lines[1:20]]
    norms, words = read_norms(write("n.csv", "\n".join(lines))), [f"w{i}" for i in range(80, 120)]
    values = build_lexicon(Index(world.index), norms, terms=words).values
    assert abs(values - [[world.valence[w], world.arousal[w]] for w in words]).mean() < 0.13


def test_the_order_of_the_norms_does_not_matter(world, write):
    header, *lines = world.norms.read_text().splitlines()
    backwards = write("n.csv", "\n".join([header, *lines[::-1]]))
    first, second = (
        build_lexicon(Index(world.index), read_norms(path)) for path in (world.norms, backwards)
    )
    assert first.table().equals(second.table())


@pytest.mark.parametrize("useful", ["contexts", "enriched", "encoder"])
def test_tuning_finds_the_vectors_that_matter(useful):
    vectors, targets = sample(300)
    kinds = ["contexts", "enriched", "encoder", "spelling"]
    parts = {k: vectors if k == useful else sample(300, seed=i)[0] for i, k in enumerate(kinds, 1)}
    shares = tune([({kind: part @ part.T for kind, part in parts.items()}, targets)]).shares()
    assert shares[useful] > 0.7


@pytest.mark.parametrize("seed", range(3))
def test_intervals_hold_nine_tenths_and_widen_where_errors_do(seed):
    rng = np.random.default_rng(seed)
    first, hits = rng.uniform(-0.5, 0.5, (6000, 1)), 10 ** rng.uniform(2, 5, 6000)
    ratings = 1.3 * first + rng.laplace(0, 0.2 / np.log10(hits))[:, None]
    facts = np.zeros((3000, 1))
    calibration = calibrate(first[:3000], facts, hits[:3000], ratings[:3000])
    found, truth, rare = (
        calibration.apply(first[3000:], facts, hits[3000:]),
        ratings[3000:],
        hits[3000:] < 1000,
    )
    inside = abs(found.values - truth) <= INTERVAL_DEVIATIONS * found.deviations
    assert [inside[rare].mean(), inside[~rare].mean()] == pytest.approx([0.9, 0.9], abs=0.03)
    assert found.deviations[rare].mean() > 1.3 * found.deviations[~rare].mean()
    assert found.values == pytest.approx(1.3 * first[3000:], abs=0.05)
    seen_once = calibration.apply(first[3000:], facts, np.ones(3000))
    assert seen_once.deviations.min() > found.deviations.max()


def test_norms_that_all_agree_give_that_rating(world):
    norms = read_norms(world.norms)
    norms = dataclasses.replace(norms, values=np.full_like(norms.values, 0.5))
    assert build_lexicon(Index(world.index), norms, terms=["w90"]).values.tolist() == [[0.5, 0.5]]


def test_relatives_begin_alike_and_keep_like_company():
    words = ["gloomy", "gloom", "ungloomy", "globe", "gloomier", "größe", "größer", "gloomless"]
    vectors = np.eye(2, dtype="f2")[[0, 0, 0, 1, 0, 0, 0, 0]]
    relatives = Relatives(words, np.full(len(words), 100), vectors, "en")
    asked = ["gloom", "gloomily", "größten", "gloomlessly", "a"]
    weights = relatives.weights(asked, np.eye(2, dtype="f2")[[0] * len(asked)]).toarray()
    assert [[words[i] for i in np.argsort(-row) if row[i]] for row in weights] == [
        ["gloomy", "gloomier"],
        ["gloom", "gloomier", "gloomy"],
        ["größe", "größer"],
        ["gloomless"],
        [],
    ]


def test_spelling_vectors_follow_shared_letters():
    vectors = spelling_vectors(["hopeless", "helpless", "banana", "", "x" * 500]).astype(float)
    assert vectors[0] @ vectors[1] > 0.3 > abs(vectors[0] @ vectors[2])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-2)


def test_conjunctions_are_found_without_a_list(tmp_path):
    rng, fillers = random.Random(0), [f"f{i}" for i in range(100)]
    lines = [" ".join(rng.choices(fillers, k=20)) for _ in range(1000)]
    for _ in range(1500):
        a, b = rng.sample(range(40), 2)
        lines += [f"n{a} ja n{b}", f"n{min(a, b)} von n{max(a, b)}", f"n{a} um n{a}"]
    (tmp_path / "c.txt").write_text("\n".join(lines))
    index = build_index(tmp_path / "c.txt", tmp_path / "i", presplit=True)
    words = ["von", "ja", "um", *fillers, *(f"n{i}" for i in range(40))]
    assert conjunctions(index, words) == [1]
    (pairs,) = index.flanks(words, [[0, 2]])
    assert pairs.sum() == 3000
    assert pairs[103, 104] == index.count("n0 von n1")


def test_sparse_products_and_axes_equal_dense_ones():
    rng = np.random.default_rng(0)
    dense = (rng.random((300, 150)) * (rng.random((300, 150)) < 0.1)).astype(np.float32)
    matrix = Stack.of(*(Block.of(sparse.csr_array(part)) for part in np.split(dense, [1, 120])))
    other = rng.random((150, 95), np.float32)
    assert multiply(matrix, other) == pytest.approx(dense @ other, rel=1e-4)
    axes, spread, mean = principal_axes(matrix, 200)
    assert spread == pytest.approx(np.linalg.svd(dense - dense.mean(0))[1], rel=1e-2)
    assert mean == pytest.approx(dense.mean(0) @ axes, abs=1e-4)


def test_accuracy_floor_on_real_text(dictionary, data):
    results = evaluate_words(*dictionary, sweep={"model": ["paper", "default"]})
    paper, default = results.filter(dimension="valence").iter_rows(named=True)
    assert paper["r"] > 0.6
    assert default["r"] > 0.8
    assert default["p_t"] < 0.001
    assert results["in_interval"].drop_nulls().is_between(0.87, 0.93).all()
    inquirer = evaluate_words(*dictionary, test=read_norms(data / "norms/general-inquirer.txt"))
    assert inquirer["accuracy"][0] > 0.8


def test_rare_and_inflected_words_gain_from_their_relatives(dictionary):
    index, norms = dictionary
    rows = explain(index, ["murderers", "cheerfully"], norms, examples=0)
    relatives = rows.filter(role="relative")["text"].to_list()
    assert {"murderer", "cheerful"} <= set(relatives)
    low, high = rows.filter(role="estimate", dimension="valence")["rating"]
    assert low < -0.4 < 0.4 < high


def test_twenty_rated_words_already_point_the_right_way(dictionary):
    index, norms = dictionary
    for start in range(4):
        assert evaluate_words(index, norms.only(range(start, 1000, 45)), test=norms)["r"][0] > 0.3


def test_adapting_to_a_sense_planted_in_a_real_corpus(dictionary):
    """It is in the domain's texts only, and contradicts the embedded tone as well as the norms."""
    index, norms = dictionary
    own = reviews.texts("film", 400, jargon="sick")
    lexicon = affect.adapt(index, own, norms, terms=["sick", "murder", "joy"]).lexicon
    assert lexicon.general[0, 0] < -0.5 and lexicon.values[0, 0] > 0.3
    assert affect.Scorer(lexicon)("that was sick")["valence"] > 0.1
    assert lexicon.values[1:] == pytest.approx(lexicon.general[1:], abs=0.15)
