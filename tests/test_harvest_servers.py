"""Harvests from a real MediaWiki and a real searx."""

import itertools
import lzma
from collections import Counter

import polars as pl
import pytest
import servers
from servers import snippets_in

from moodex.harvest import MediaWiki, harvest, mediawiki
from moodex.index import Index, tokenize

LONG = " ".join(f"alpha{i:02}x" for i in range(30))
PAGES = {
    **{f"Harbour note {i}": f"Boat {i} came home as the lantern was lit." for i in range(25)},
    "Walrus": "A large sea mammal with tusks and whiskers.",
    "Fish & chips": "A '''bold''' [[Old pier|pier]] sells chips &amp; peas < 5 coins.{{cite|x}}",
    "Long line": f"{LONG} midway {LONG}",
    "Größe": "Die Größe zählt, or not: it's true.",
}
SYNTAX = ["-tusks", "tusks*", '"tusks', "!tusks", "!!tusks", ":tusks", "<tusks", "tusks~", "?tusks"]


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    with servers.mediawiki(tmp_path_factory.mktemp("wiki"), PAGES) as url:
        yield ["--url", url, "--rate", 1000]


@pytest.fixture(scope="module")
def searx(tmp_path_factory):
    with servers.searx(tmp_path_factory.mktemp("searx"), PAGES) as url:
        yield ["--source", "searxng", "--url", url, "--rate", 1000]


@pytest.fixture(params=["wiki", "searx"])
def service(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def collect(moodex, write, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    return lambda words, *options: moodex(
        "harvest", write("words.txt", "\n".join(words)), "--out", "h", *options
    )


def test_hits_and_no_hits(collect, service):
    result = collect(["lantern", "tusks", "zzqx", "Größe", "came home"], *service)
    assert result.status == 0
    assert result.out == "words,done,empty,thin,failed,snippets\n5,5,1,2,0,52\n"
    records = snippets_in("h")
    assert Counter(r["query"] for r in records) == {
        "lantern": 25,
        "came home": 25,
        "tusks": 1,
        "Größe": 1,
    }
    walrus = next(r for r in records if r["query"] == "tusks")
    assert list(walrus) == ["id", "contents", "title", "url", "query", "source"]
    assert (walrus["title"], walrus["contents"]) == ("Walrus", PAGES["Walrus"])


def test_per_word_is_kept_across_pages(collect, service, monkeypatch):
    monkeypatch.setattr(MediaWiki, "page_size", 10)
    assert collect(["lantern"], *service, "--per-word", 23).status == 0
    assert len({r["id"] for r in snippets_in("h")}) == len(snippets_in("h")) == 23


def test_a_word_is_never_syntax(collect, service):
    assert collect([*SYNTAX, "OR", "NOT", "tusk*", "walrus OR lantern", '"'], *service).status == 0
    found = {(r["query"], r["title"]) for r in snippets_in("h")}
    assert found == {(word, "Walrus") for word in SYNTAX} | {("OR", "Größe"), ("NOT", "Größe")}


def test_a_snippet_and_its_title_count_once(collect, service, moodex):
    collect(["tusks", "whiskers", "lantern", "boat"], *service)
    assert moodex("index", "h", "--out", "i").err.startswith("i: 26 documents, 52 sentences")
    queries = ["walrus", "tusks", "walrus AND tusks", "harbour", "lantern"]
    assert moodex("count", "i", *queries).out.split() == ["1", "1", "0", "25", "25"]


def test_wikitext_and_cut_words_are_removed(collect, wiki):
    collect(["peas", "midway"], *wiki)
    peas, midway = snippets_in("h")
    assert peas["contents"] == "A bold pier sells chips & peas < 5 coins."
    assert peas["url"] == wiki[1].replace("api.php", "index.php?title=Fish_%26_chips")
    assert {"midway", "alpha00x"} < set(tokenize(midway["contents"])) < {"midway", *LONG.split()}


def test_a_literal_angle_bracket_survives(collect, searx):
    collect(["peas"], *searx)
    assert "peas < 5 coins" in snippets_in("h")[0]["contents"]


def test_maxlag_is_a_failure_that_waits(collect, wiki, clock, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(mediawiki, "_MAXLAG", -2)  # This wiki reports a lag of -1.
        result = collect(["tusks"], *wiki)
    assert result.status == 3
    assert "maxlag" in result.err
    assert clock.now >= 4 * 5
    assert collect(["tusks"], *wiki).status == 0
    assert len(snippets_in("h")) == 1


def test_an_engine_failure_is_not_no_hits(collect, searx, clock):
    result = collect(["it's", "zzqx", "tusks"], *searx, "--report", "report.csv")
    assert result.status == 3
    report = pl.read_csv("report.csv")
    assert report["status"].to_list() == ["failed", "empty", "thin"]
    assert report["reason"][0].startswith("engines failed (pages: ")


def test_wrong_addresses_are_named(collect, wiki, searx, clock):
    collect(["a"], "--url", wiki[1].replace("api.php", "api.html")).fails_with("404", "--url")
    assert "not searxng's JSON" in collect(["a"], *wiki, "--source", "searxng").err
    collect(["a"], *searx, "--url", searx[3].removesuffix("search")).fails_with("/search")


def test_harvest_to_lexicon(moodex, data, tmp_path_factory):
    with lzma.open(data / "corpus/en-forum-1.txt.xz", "rt", encoding="utf-8") as corpus:
        texts = itertools.batched(itertools.islice(corpus, 24_000), 40, strict=False)
        pages = {f"Page {i}": "".join(lines) for i, lines in enumerate(texts)}
    norms = data / "norms/anew-words-warriner-ratings.csv"
    counts = Counter(token for text in pages.values() for token in tokenize(text))
    words = [word for word in pl.read_csv(norms)["word"] if counts[word] >= 35][:100]
    with servers.mediawiki(tmp_path_factory.mktemp("wiki"), pages) as url:
        coverage = harvest(words, "h", MediaWiki(url, rate=1000), per_word=25)
    assert coverage.complete
    assert coverage.snippets > 0.9 * 25 * len(words)
    assert moodex("index", "h", "--out", "i").status == 0
    assert Index("i").info().documents == len({record["id"] for record in snippets_in("h")})
    assert moodex("lexicon", "i", "--norms", norms, "--out", "l.csv").status == 0
    estimated = pl.read_csv("l.csv").filter(source="estimated")
    assert estimated["valence"].count() > 1000
