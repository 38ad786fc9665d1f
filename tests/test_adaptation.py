import io
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import reviews
from reviews import BLAME, PRAISE, texts

from moodex import affect, limits
from moodex.affect import Method, Recipe, Scorer, adapt, build_lexicon
from moodex.affect.adaptation.choice import candidates
from moodex.affect.adaptation.clues import Clues
from moodex.affect.adaptation.refit import label_valences
from moodex.affect.adaptation.shifts import believed

PAPER = {"own_texts": False, "fallback": 0}


@pytest.fixture
def norms(write):
    return affect.read_norms(write("norms.csv", reviews.norms()), scale=(1, 9))


@pytest.fixture
def run(moodex, reviewed, write, norms):
    """`adapt` to the films, into a.csv."""
    write("films.txt", "\n".join(texts("film", jargon="zorp")))
    given = "--domain", "films.txt", "--norms", "norms.csv", "--scale", 1, 9, "--out", "a.csv"
    return lambda *options: moodex("adapt", reviewed.path, *given, *options)


def valences(lexicon, words):
    return lexicon.values[[lexicon.terms.index((word,)) for word in words.split()], 0]


@pytest.mark.parametrize("model", ["default", "paper"])
@pytest.mark.parametrize("rating", [2.5, 4.3, 7.5])
def test_a_rated_word_gets_each_domains_sign(reviewed, write, model, rating):
    norms = affect.read_norms(write("n.csv", reviews.norms(rating)), scale=(1, 9))
    for topic, sign in ("film", 1), ("car", -1):
        lexicon = adapt(reviewed, texts(topic), norms, model=model).lexicon
        assert sign * valences(lexicon, "unpredictable") > 0.3
        assert sign * Scorer(lexicon)("it was unpredictable")["valence"] > 0
        others, general = f"{PRAISE} {BLAME}", replace(lexicon, values=lexicon.general)
        assert valences(lexicon, others) == pytest.approx(valences(general, others), abs=0.2)


def test_the_index_alone_can_tell_the_sense(reviewed, norms):
    for topic, sign in ("film", 1), ("car", -1):
        without = [text for text in texts(topic) if "unpredictable" not in text]
        assert sign * valences(adapt(reviewed, without, norms).lexicon, "unpredictable") > 0.3


def test_the_command_writes_a_lexicon_a_report_and_a_selection(run, moodex, reviewed, norms):
    before = {path for path in reviewed.path.rglob("*") if "cache" not in path.parts}
    report = pl.read_csv(io.StringIO(run("--save-selection", "s.csv").out))
    assert before == {path for path in reviewed.path.rglob("*") if "cache" not in path.parts}
    rows = {row["term"]: row for row in pl.read_csv("a.csv").iter_rows(named=True)}
    planted, jargon = rows["unpredictable"], rows["zorp"]
    assert (planted["valence_general"], planted["source"]) == (-0.175, "adapted")
    assert (jargon["valence_general"], jargon["hits"], jargon["source"]) == (None, 0, "estimated")
    assert min(planted["valence"], jargon["valence"]) > 0.3
    general = build_lexicon(reviewed, norms).table()
    assert [rows[term]["valence_general"] for term in general["term"]] == list(general["valence"])

    roles = report.partition_by("role", as_dict=True)
    assert (roles["moved",]["term"][0], roles["new",]["term"][0]) == ("unpredictable", "zorp")
    assert all(term in text for term, text in roles["example",].select("term", "text").rows())
    assert set(roles["sample",]["text"]) < set(pl.read_csv("s.csv")["text"])
    selected = moodex("count", reviewed.path, "the", "unpredictable", "--where", "selection=s.csv")
    size, hits = map(int, selected.out.split())
    own = sum("unpredictable" in text for text in texts("film", jargon="zorp"))
    assert (roles["sub-corpus",]["hits"][0], planted["domain_hits"]) == (size, hits + own)

    assert run(*roles["recipe",]["text"][0].split()[1:], "--out", "b.csv").status == 0
    assert pl.read_csv("b.csv").equals(pl.read_csv("a.csv"))


def test_an_adapted_lexicon_is_read_whole_and_as_norms_gives_the_human_ratings(run, moodex, norms):
    assert run("--own-scale").status == run("--own-scale").status == 0
    assert affect.read_lexicon("a.csv").dimensions == ["valence", "arousal"]
    assert moodex("export", "a.csv", "--out", "b.csv").status == 0
    assert pl.read_csv("b.csv").equals(pl.read_csv("a.csv"))
    human = dict(zip(norms.terms, norms.values.tolist(), strict=True))
    for again in affect.read_norms("a.csv"), affect.load_lexicon("a.csv").as_norms():
        assert again.values == pytest.approx(np.array([human[t] for t in again.terms]), abs=1e-3)
        assert len(again.terms) == len(human)
    wanted = "source=adapted", "valence_general<4.5", "valence>6", "domain_hits>9"
    moodex("export", "a.csv", *(f"--filter={one}" for one in wanted), "--out", "c.csv")
    assert pl.read_csv("c.csv")["term"].to_list() == ["unpredictable"]


def test_terms_get_the_ratings_that_the_whole_lexicon_has(reviewed, norms):
    whole = adapt(reviewed, texts("film"), norms).lexicon
    some = adapt(reviewed, texts("film"), norms, terms=["Plot", "zzqx", "c++", "plot"]).lexicon
    (plot,) = valences(whole, "plot")
    assert some.table()["valence"].to_list() == pytest.approx([plot, None, None, plot], abs=1e-3)


@pytest.mark.parametrize(
    ("metric", "kernel", "w"), [("cosine", "linear", 1), ("dice", "sqrt", 0.8), ("pmi", "exp", 0.3)]
)
def test_the_papers_mixture_keeps_the_weights_and_mixes_similarities(
    reviewed, norms, metric, kernel, w
):
    model = affect.fit_model(
        reviewed, norms, model=Method("paper", metric=metric, kernel=kernel, seeds=6)
    )
    words, recipe = ["plot", "unpredictable", "is", "scene"], Recipe(share=0.5, mixture=w, **PAPER)
    adapted = adapt(
        reviewed, texts("film"), model=model, recipe=recipe, terms=words, estimates_only=True
    )
    seeds = model.fit.dimensions[0]
    inside, outside = (
        corpus.matrix(words, [*map(" ".join, seeds.terms)], metric=metric).values.astype(float)
        for corpus in (adapted.corpus, reviewed)
    )
    similar = {"linear": abs, "sqrt": np.sqrt, "exp": np.exp}[kernel](
        w * inside + (1 - w) * outside
    )
    offsets = adapted.lexicon.values[:, 0] - similar @ (seeds.weights * seeds.ratings)
    assert np.ptp(offsets) < 1e-3


def test_a_fixed_mixture_falls_back_smoothly(reviewed, norms):
    def shifts(**options):
        recipe = Recipe(share=0.3, own_texts=False, **options)
        lexicon = adapt(reviewed, texts("film"), norms, recipe=recipe).lexicon
        return (lexicon.values - lexicon.general)[:, 0], lexicon.domain_hits

    (whole, hits), (cautious, _) = shifts(mixture=1, fallback=0), shifts(mixture=0.5)
    assert abs(whole).max() > 0.2
    assert not cautious[hits == 0].any()
    offsets = (cautious * (hits + 20) / np.maximum(hits, 1) * 2 - whole)[hits > 20]
    assert np.median(abs(offsets - np.median(offsets))) < 1e-3
    assert not shifts(mixture=0)[0].any()


@pytest.mark.parametrize("seed", range(3))
def test_noise_and_a_domains_mood_move_little_and_a_new_sense_far(seed):
    """The measures shrink and blur as hits get fewer, and all of them are 0.5 too low."""
    rng, size = np.random.default_rng(seed), 3000
    ratings, hits = rng.uniform(-0.7, 0.7, size), np.exp(rng.uniform(1.7, 7, size))
    ratings[0], hits[0], truth = -0.6, 400, np.append(0.6, ratings[1:])
    inside = (truth * hits / (hits + 50) - 0.5)[:, None] + rng.normal(0, 0.15, (size, 3))
    outside, yes = ratings[:, None] + rng.normal(0, 0.1, (size, 3)), np.ones(size, bool)
    clues = Clues(ratings, yes, yes, 5 * hits, hits, 0 * hits, outside, inside)
    shifts = believed(clues, replace(clues, hits=0 * hits)).values - ratings
    assert shifts[0] > 1 and abs(shifts[1:]).max() < 0.4 and abs(shifts[1:].mean()) < 0.01
    assert shifts[hits < 10].std() < shifts[1:][hits[1:] > 300].std() / 2


def labelled(topic, count=300):
    return affect.labelled_texts(*zip(*reviews.reviews(topic, count, 1), strict=True))


def test_labels_choose_only_what_is_left_open():
    assert {r.criteria() for r in candidates(Recipe())} > {("keywords",), ("perplexity",)}
    assert {(r.top, r.perplexity) for r in candidates(Recipe(top=5, perplexity=90))} == {(5, 90)}
    assert candidates(fixed := Recipe(share=0.1, mixture=0.5)) == [fixed]


def test_labels_turn_down_a_harmful_adaptation_and_keep_a_helpful_one(reviewed, write):
    path = write("n.csv", reviews.norms(7.5))
    norms, words = (
        affect.read_norms(path, scale=(1, 9), dimensions=["valence"]),
        f"{PRAISE} {BLAME}",
    )
    for label, sign in ("up", 1), ("down", -1):
        labels = ["up"] * 10 + ["down"] * 10 + [label] * 3
        given = [f"it is {word}" for word in words.split() + ["unpredictable"] * 3]
        data = affect.labelled_texts(given * 10, labels * 10)
        adapted = adapt(reviewed, texts("car"), norms, labelled=data)
        assert sign * valences(adapted.lexicon, "unpredictable") > 0.3


@pytest.mark.parametrize("model", ["default", Method("paper", metric="pmi", seeds=12)])
def test_a_refit_learns_valence_from_labels(reviewed, norms, model):
    rows = [*reviews.reviews("film", 200, 1), *reviews.reviews("car", 200, 1)]
    data = affect.labelled_texts([text for text, _ in rows], ["film"] * 200 + ["car"] * 200)
    alone = Recipe(select="none", own_texts=False, mixture=0)
    options = {"recipe": alone, "labelled": data, "refit": {"Film": 1, "car": -1}}
    lexicon = adapt(reviewed, data.texts, norms, model=model, **options).lexicon
    shifts = replace(lexicon, values=lexicon.values - lexicon.general)
    films, cars = (valences(shifts, reviews.TOPICS[topic]).mean() for topic in ("film", "car"))
    assert films > 0.1 and cars < -0.1
    assert not np.nan_to_num(shifts.values[:, 1]).any()


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["Negative", "neutral", "POS"], [-1, 0, 1]),
        (["1", "3,5", "5"], [-1, 0.25, 1]),
        (["-4", "0", "−1"], [-1, 0, -0.25]),
    ],
)
def test_labels_that_need_no_stated_valence(labels, expected):
    assert label_valences(affect.labelled_texts(["a"] * 3, labels), {}).tolist() == expected


def test_labels_on_the_command_line(run, write):
    rows = (f"{text},{label[:3]}s" for text, label in reviews.reviews("film", 200, 1))
    table = write("t.csv", "\n".join(["text,mood", *rows]))
    given = "--labelled", table, "--label", "mood", "--refit", "--mixture", 0.5, "--share", 0.3
    run(*given).fails_with("--valence 'negs=V'")
    run(*given, "--valence", "nags=-1").fails_with("no label 'nags'")
    assert run(*given, "--valence", "negs=-1", "--valence", "poss=1", "--domain-terms").status == 0
    assert {"zorp", "the plot"} < set(terms := pl.read_csv("a.csv")["term"]) and "car" not in terms


@pytest.mark.parametrize(
    "content",
    [
        "",
        "\n\n",
        "a great film",
        "\n".join(texts("film", 10)),
        texts("film")[0] + "\n" * 2,
        "!\n" * 500,
    ],
)
def test_a_domain_that_is_too_small_gets_no_lexicon(run, write, tmp_path, content):
    write("films.txt", content * (500 if content.endswith("\n\n") else 1))
    run().fails_with("films.txt is too small", "at least 150")
    assert not (tmp_path / "a.csv").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--perplexity 1.5", "the lowest is"),
        ("--keyword zzqx", "no sentence"),
        ("--share 0.00001", "raise --share"),
        ("--share 0.0003 --no-own-texts", "select more"),
        ("--share 5", "up to 1"),
        ("--mixture nan", "from 0 to 1"),
        ("--select topic", "no criterion 'topic'"),
        ("--select difference --perplexity 100", "give one"),
        ("--select none --top 5", "--select none"),
        ("--select none --no-own-texts", "nothing to adapt"),
        ("--fallback 3", "add --mixture"),
        ("--refit", "--label"),
        ("--where zzqx", "loosen --where"),
        ("--report films.txt", "also an input"),
        ("--save-selection a.csv", "two outputs"),
    ],
)
def test_an_empty_selection_or_a_mistake_gets_no_lexicon(run, tmp_path, options, message):
    run(*options.split()).fails_with(message)
    assert not (tmp_path / "a.csv").exists()


def test_a_selection_that_is_read_is_not_replaced(run, reviewed):
    reviewed.where("plot").save_selection("s.csv")
    run("--where", "topic=car OR selection=s.csv", "--save-selection", "s.csv").fails_with("input")


def test_ratings_serve_as_labels(run, write):
    rows = [
        f"{t},{(1 + i / 100) * (1 if y == 'positive' else -1)}"
        for i, (t, y) in enumerate(reviews.reviews("film", 200, 1))
    ]
    given = "--labelled", write("t.csv", "\n".join(["review,stars", *rows])), "--label", "stars"
    run(*given).fails_with("--labelled-column")
    assert run(*given, "--labelled-column", "review", "--refit", "--share", 0.3).status == 0
    assert valences(affect.load_lexicon("a.csv"), "unpredictable") > 0.3


def test_too_many_texts_are_refused(run, monkeypatch):
    monkeypatch.setattr(limits, "DOMAIN_CHARS", 1000)
    run().fails_with("films.txt has over 1,000 characters")
