"""The concordance."""

import json
import math
import unicodedata

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import random_corpus
from rich.cells import cell_len

from moodex.cli.kwic import kwic_lines
from moodex.index import build_index, lucene, shard, tokenize
from moodex.index.offsets import token_offsets

RECORDS = [
    {"text": "A GOOD film. The plot was not good, but bad!", "year": 1999},
    {"text": "So glum 😞 café", "year": 2005, "match": "mine"},
    {"text": "=İ fish &amp; cafe\u0301 @bob: good\x1b[2J. Bad, so very very very good."},
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    (folder / "a.jsonl").write_text("\n".join(map(json.dumps, RECORDS)))
    return build_index(
        folder / "a.jsonl", folder / "i", keep=["year", "match"], shard_chars=60, jobs=1
    )


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shard, "_TEXT_ROWS", 7)
        yield random_corpus(tmp_path_factory.mktemp("pages"))


def marked(index, query, **options):
    lines = index.search(query, **options).lines
    return [[text[a:b] for a, b in spans] for text, spans in lines.select("text", "spans").rows()]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("good film", [["GOOD film"]]),
        ("café", [["café"], ["cafe\u0301"]]),
        ("fish café", [["fish &amp; cafe\u0301"]]),
        ("@anyone", [["@bob"]]),
        ("good NEAR/2 bad", [["good", "bad"]]),
        ("very NEAR/1 good", [["very", "good"]]),
        ("very very", [["very very very"]]),
        ("(plot AND film) OR (was AND b*)", [["was", "but", "bad"]]),
        ("good AND film NOT plot", [["GOOD", "film"]]),
        ("NOT good", [[]]),
        ("zzqx", []),
    ],
)
def test_just_what_makes_the_hit_is_marked(index, query, expected):
    assert marked(index, query) == expected


def test_text_source_and_fields_come_back_unchanged(index):
    (row,) = index.search("😞").lines.to_dicts()
    assert row.pop("source").endswith("a.jsonl")
    assert row == {
        "hit": 1,
        "line": 2,
        "left": "So glum ",
        "match": "😞",
        "right": " café",
        "text": "So glum 😞 café",
        "spans": [[8, 9]],
        "year": "2005",
        "field:match": "mine",
    }


def test_a_document_is_shown_by_the_evidence_for_each_part(index):
    found = index.search("good AND plot", scope="document")
    assert (found.hits, found.lines["hit"].to_list()) == (1, [1, 1])
    assert marked(index, "good AND plot", scope="document") == [["GOOD"], ["plot", "good"]]


@given(
    st.lists(
        st.sampled_from(
            [
                *"aİß.,:)(@'’ \n😞🏽\u0301\u00ad\u200d\ufe0fΣ",
                "&amp;",
                "&#769;",
                "&eacute;",
                "www.",
                "한",
                "\u1112\u1161",
            ]
        )
    )
)
def test_each_token_is_found_in_the_text_as_written(pieces):
    text = "".join(pieces)
    tokens, offsets = tokenize(text), token_offsets(text).tolist()
    assert len(offsets) == len(tokens)
    assert offsets == sorted(offsets)
    for token, (start, end) in zip(tokens, offsets, strict=True):
        if token.isalpha():
            assert token.replace("ς", "σ") in " ".join(tokenize(text[start:end])).replace("ς", "σ")


@pytest.mark.parametrize("order", ["corpus", "bm25", "random"])
def test_pages_add_up_to_all_hits(corpus, order):
    whole = corpus.index.search("a OR b", order=order, limit=0).lines
    pages = [
        corpus.index.search("a OR b", order=order, limit=40, offset=i).lines
        for i in range(0, 280, 40)
    ]
    assert pl.concat(pages).equals(whole)
    expected = [" ".join(s) for s in corpus.sentences if {"a", "b"} & set(s)]
    assert sorted(whole["text"]) == sorted(expected)
    assert (whole["text"].to_list() == expected) == (order == "corpus")


def test_the_seed_draws_the_sample(corpus):
    first, again, other = (
        corpus.index.search("a", order="random", seed=s).lines for s in (1, 1, 2)
    )
    assert first.equals(again)
    assert not first.equals(other)


def test_bm25_scores_equal_lucenes(corpus, write, tmp_path):
    texts = [" ".join(sentence) or "--" for sentence in corpus.sentences]
    index = build_index(write("a.txt", "\n".join(texts)), tmp_path / "i", presplit=True)
    from jnius import cast

    java = lucene._lucene
    reader = java("index.DirectoryReader").open(
        lucene._directory(index.shards[0].folder / "lucene")
    )
    searcher = java("search.IndexSearcher")(cast("org.apache.lucene.index.IndexReader", reader))
    query = java("search.BooleanQuery$Builder")()
    for word in "a", "café":
        query.add(lucene._phrase((word,)), java("search.BooleanClause$Occur").SHOULD)
    theirs = {hit.doc + 1: hit.score for hit in searcher.search(query.build(), 1000).scoreDocs}
    ours = index.search("a OR café", order="bm25", limit=0).lines
    assert dict(ours.select("line", "score").rows()) == pytest.approx(theirs, rel=1e-5)
    assert ours["score"].is_sorted(descending=True)


def test_bm25_of_documents(index):
    (score,) = index.search("glum", scope="document", order="bm25").lines["score"]
    mean = index.info().tokens / 3
    assert score == pytest.approx(math.log(1 + 2.5 / 1.5) / (1 + 1.2 * (0.25 + 0.75 * 4 / mean)))


@pytest.mark.parametrize("width", [30, 60, 200])
def test_matches_are_aligned_within_the_width(index, width):
    lines = index.search("good OR café").lines
    shown = list(kwic_lines(lines, width, colour=False))
    assert len({cell_len(line[: line.index("[")]) for line in shown}) == 1
    assert max(map(cell_len, shown)) <= width
    assert not any(unicodedata.category(c) == "Cc" for line in shown for c in line)
    assert "\x1b[1;31mGOOD\x1b[0m" in next(kwic_lines(lines, width, colour=True))


def test_the_command(moodex, index):
    result = moodex("search", index.path, "good", "--limit", 1, "--page", 2, "--format", "table")
    assert result.out.split() == [
        "a.jsonl:1",
        "The",
        "plot",
        "was",
        "not",
        "[good],",
        "but",
        "bad!",
    ]
    assert result.err.startswith("2 to 2 of 4 sentence")
    for _ in range(2):
        assert moodex("search", index.path, "fish", "--out", "hits.csv").status == 0
    assert pl.read_csv("hits.csv")["left"].to_list() == ["'=İ "]
    (row,) = json.loads(moodex("search", index.path, "plot", "--format", "json").out)
    assert row["spans"] == [[4, 8]]
    assert moodex("search", index.path, "zzqx").out.startswith("hit,source,line,left,match,right")
    moodex("search", index.path, "good AND").fails_with("▸", "character 9")


@pytest.mark.parametrize("name", ["o.csv", "o.tsv", "o.json", "o.jsonl", "o.parquet"])
def test_only_its_own_output_is_replaced(moodex, index, write, name):
    for query, order in ("zzqx", "corpus"), ("bad", "corpus"), ("good", "bm25"):
        assert moodex("search", index.path, query, "--order", order, "--out", name).status == 0
    moodex("collocates", index.path, "good", "--out", name).fails_with("something else")
    coded = index.search("good").lines.drop("spans").with_columns(score=1).write_csv()
    for content in coded, "home,match,text\nA,1,Great game.\n":
        moodex("search", index.path, "good", "--out", write("mine.csv", content)).fails_with("else")
