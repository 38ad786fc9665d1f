"""The explorer's HTTP API gives what the commands give."""

import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import polars as pl
import pytest
from explorers import FORMULA, serving
from reviews import BLAME, PRAISE, TOPICS

from moodex.index import Index, build_index

TEXT = "The plot wasn't very good, but the actor is great!"
TWINS = [
    ("search", {"q": "great NEAR/3 l*", "order": "bm25", "limit": 7}),
    ("search", {"q": "größe", "where": "topic=odd", "scope": "document"}),
    ("collocates", {"q": "plot", "left": 0, "metric": "pmi"}),
    ("similar", {"term": "plot", "limit": 5}),
]


@pytest.mark.parametrize(("name", "parameters"), TWINS)
def test_a_route_answers_as_its_command(explorer, moodex, name, parameters):
    (_, subject), *options = parameters.items()
    command = name, explorer.folder / "index", subject, *(f"--{k}={v}" for k, v in options)
    assert explorer.rows(name, **parameters) == json.loads(moodex(*command, "--format=json").out)
    assert explorer.ask(f"api/{name}", format="csv", **parameters).text == moodex(*command).out


@pytest.mark.parametrize("term", ["plot", "great", "was lovely", "zzqx"])
def test_a_lexicons_human_ratings_give_the_reasons_that_its_norms_do(explorer, moodex, term):
    norms = "--norms", explorer.folder / "norms.csv", "--scale", 1, 9, "--format=json"
    wanted = json.loads(moodex("explain", explorer.folder / "index", term, *norms).out)
    found = explorer.ask("api/explain", term=term).json()
    assert found["notes"] == []
    for row, twin in zip(found["rows"], wanted, strict=True):
        twin |= {"text": "general.csv"} if twin["role"] == "human" else {}
        assert row == pytest.approx(twin, abs=3e-4)


def test_scores_and_shares_are_the_commands(explorer, moodex):
    command = "score", explorer.folder / "films.csv", "--format=json", TEXT
    scores = explorer.rows("score", {"texts": [TEXT, "zzqx"], "lexicon": "films"})
    assert scores == json.loads(moodex(*command, "zzqx").out)
    shares = explorer.rows("shares", {"text": TEXT, "lexicon": "films"})
    assert [TEXT[row.pop("start") : row.pop("end")] for row in shares][1:3] == ["plot", "wasn't"]
    assert [{"row": 1} | row for row in shares] == json.loads(moodex(*command, "--explain").out)


def test_ratings_have_their_uncertainty_and_origin(explorer):
    listed = pl.read_csv(explorer.folder / "general.csv").filter(term="plot").row(0, named=True)
    valence = explorer.rows("ratings", term=" Plot")[0]
    assert (valence["rating"], valence["sd"]) == (listed["valence"], listed["valence_sd"])
    assert valence["high"] - valence["rating"] == pytest.approx(1.645 * valence["sd"], abs=2e-4)
    general, _, films, _ = explorer.rows("ratings", term="unpredictable")
    assert (general["rating"], general["sd"], general["source"]) == (-0.175, None, "human")
    assert (films["lexicon"], films["general"], films["source"]) == ("films", -0.175, "adapted")
    assert explorer.rows("ratings", term="zzqx") == []


def test_a_lexicon_is_searched_filtered_sorted_and_paged(explorer):
    asked = {"filter": "valence>0.5", "sort": "-valence", "column": "term", "offset": 1, "limit": 3}
    pleasant = pl.read_csv(explorer.folder / "general.csv").filter(pl.col("valence") > 0.5)
    pleasant = pleasant.sort("valence", descending=True, maintain_order=True)
    reply = explorer.ask("api/lexicon", **asked).json()
    assert (reply["total"], reply["rows"]) == (len(pleasant), pleasant[1:4, ["term"]].to_dicts())
    found = explorer.rows("lexicon", like=["GREAT", "te?ri*", "c++"], filter="words=1", sort="term")
    assert [row["term"] for row in found] == ["great", "terrible"]


def test_an_adapted_lexicon_is_compared_with_the_general_one_or_its_own_past(explorer):
    both = explorer.ask("api/compare", second="films", limit=0).json()
    moved = next(row for row in both["rows"] if " " not in row["term"])
    assert (moved["term"], moved["first"]) == ("unpredictable", -0.175)
    assert moved["difference"] == pytest.approx(moved["second"] + 0.175)
    assert moved["difference"] > 0.4
    table = pl.DataFrame(both["rows"])
    assert both["summary"]["r"] == pytest.approx(table.select(pl.corr("first", "second")).item())
    assert explorer.rows("compare", first="films", like="unpredictable") == [moved]


def test_replies_have_the_shapes_that_openapi_states(explorer):
    document = explorer.ask("openapi.json").json()
    asked = {
        **dict(TWINS),
        "info": {},
        "count": {"q": "great"},
        "explain": {"term": "plot"},
        "ratings": {"term": "great"},
        "tokens": {"term": "c++"},
        "lexicon": {},
        "compare": {"second": "films", "like": "zzqx"},
        "score": {"body": {"texts": [TEXT, None, "\ud83d great"]}},
        "shares": {"body": {"text": TEXT}},
    }
    assert set(document["paths"]) == {f"/api/{name}" for name in asked}
    for name, parameters in asked.items():
        ((method, operation),) = document["paths"][f"/api/{name}"].items()
        shape = operation["responses"]["200"]["content"]["application/json"]["schema"]
        reply = explorer.ask(f"api/{name}", method, **parameters).json()
        jsonschema.validate(reply, shape | {"components": document["components"]})


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("count?q=good+AND", "needs a word"),
        ("count?q=good&scop=document", "scop"),
        ("count?q=caf%E9", "UTF-8"),
        ("count", "q: Field required"),
        ("info?format=csv", "format"),
        ("search?q=the&limit=10001", "limit"),
        ("collocates?q=the&window=99999999999999999999", "a window takes"),
        ("similar?term=zzqx", "does not occur"),
        ("lexicon?lexicon=../norms.csv", "choose from general, films"),
        ("lexicon?sort=colour", "no column 'colour'"),
        ("lexicon?filter=valence>7", "from -1 to 1"),
        ("compare", "not adapted"),
        ("compare?second=films&dimension=size", "choose valence or arousal"),
    ],
)
def test_a_mistake_gets_its_cause(explorer, path, cause):
    reply = explorer.ask(f"api/{path}")
    assert reply.status_code in (400, 422)
    assert cause in reply.json()["detail"]


@pytest.mark.parametrize(("name", "parameters"), TWINS[::2] + TWINS[3:])
def test_the_total_is_that_of_all_pages(explorer, name, parameters):
    whole = explorer.rows(name, **parameters | {"limit": 10_000})
    assert explorer.ask(f"api/{name}", **parameters | {"limit": 2}).json()["total"] == len(whole)


def test_notes_go_to_the_request_that_caused_them(explorer):
    assert "no sentence meets" in explorer.ask("api/count", q="a", where="zzqx").json()["notes"][0]
    assert explorer.ask("api/count", q="a").json()["notes"] == []


def test_a_formula_stays_text_in_csv(explorer):
    text = explorer.ask("api/search", q="hyperlink", format="csv").text
    assert pl.read_csv(text.encode())["text"].to_list() == [f"'{FORMULA}"]


def test_many_clients_get_right_counts(explorer):
    rng, index = random.Random(0), Index(explorer.folder / "index")
    words = " ".join([PRAISE, BLAME, *TOPICS.values(), "d*"]).split()
    joins = "AND", "OR", "NOT", "NEAR/3", "AT/2"
    queries = [f"{rng.choice(words)} {rng.choice(joins)} {rng.choice(words)}" for _ in range(320)]
    with ThreadPoolExecutor(32) as clients:
        found = clients.map(lambda query: explorer.rows("count", q=query)[0]["hits"], queries)
        assert [*found] == [*map(index.count, queries)]


def test_reasons_from_another_model_than_the_lexicons_say_so(explorer):
    options = "--lexicon", "general.csv", "--model", "paper", "--where", "NOT topic"
    with serving(explorer.folder, *options) as served:
        assert "other estimates" in served.ask("api/explain", term="plot").json()["notes"][0]


def test_plain_norms_get_their_hits_and_a_replaced_index_is_named(explorer, tmp_path):
    shutil.copytree(explorer.folder / "index", tmp_path / "index")
    options = "--lexicon", explorer.folder / "norms.csv", "--lexicon-scale", "1", "9"
    with serving(tmp_path, *options) as served:
        (listed,), (counted,) = (
            served.rows("lexicon", like="great"),
            served.rows("count", q="great"),
        )
        assert listed["hits"] == counted["hits"] > 0
        build_index(explorer.folder / "corpus.csv", tmp_path / "index", overwrite=True, jobs=1)
        assert "was moved or replaced" in served.ask("api/count", q="great").json()["detail"]
