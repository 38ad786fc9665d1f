"""Published corpora and harvests, through `index` and through a local harvest alike."""

import bz2
import gzip
import io
import json
import tarfile

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from servers import snippets_in

from moodex.index import Index, build_index, documents
from moodex.index.snippets import SeenHashes

TEXTS = ["The café is open. A lantern hangs there.", "Boats come home."]
LEIPZIG = "1\tThe café is open.\n2\tA lantern hangs there.\n3\tBoats come home.\n"
NAME = "eng_news_2023_10K"


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def warc(kind, text, **headers):
    body = text.encode()
    fields = {"WARC-Type": kind, "Content-Length": len(body)}
    fields |= {f"WARC-{name.replace('_', '-')}": value for name, value in headers.items()}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"WARC/1.0\r\n{head}\r\n".encode() + body + b"\r\n\r\n"


WET = [
    warc("warcinfo", "Software-Info: lantern"),
    warc(
        "conversion", TEXTS[0], Target_URI="http://a.test/", Identified_Content_Language="eng,deu"
    ),
    warc(
        "conversion", "Die lantern", Target_URI="http://b.test/", Identified_Content_Language="deu"
    ),
    warc("conversion", TEXTS[1], Target_URI="http://c.test/"),
]


def archive(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def parquet():
    buffer = io.BytesIO()
    pl.DataFrame({"text": TEXTS, "id": ["1", "2"], "url": ["u", "v"]}).write_parquet(buffer)
    return buffer.getvalue()


UNPACKED = {
    f"{NAME}/{NAME}-words.txt": "1\tlantern\t1\n",
    f"{NAME}/{NAME}-sentences.txt": LEIPZIG,
    f"{NAME}/{NAME}-co_s.txt": "1\t2\t3\t4.5\n",
}
DUMP = jsonl(
    *({"index": {"_id": 1}}, {"title": "Old pier?", "text": TEXTS[0], "namespace": 0}),
    *({"index": {"_id": 2}}, {"title": "No text", "namespace": 0}),
    *({"index": {"_id": 3}}, {"title": "Boats", "text": TEXTS[1], "namespace": 0}),
)
CORPORA = {
    "C4": ({"c4.json.gz": gzip.compress(jsonl(*({"text": t, "url": "u"} for t in TEXTS)))}, "u"),
    "FineWeb": ({"000_00000.parquet": parquet()}, "u"),
    "WET": ({"a.warc.wet.gz": b"".join(map(gzip.compress, WET))}, "http://a.test/"),
    "plain WET": ({"a.warc.wet": b"".join(WET)}, "http://a.test/"),
    "Wikipedia": (
        {"enwiki_content-20261101-00000.json.bz2": bz2.compress(DUMP), "_SUCCESS": b""},
        "https://en.wikipedia.org/wiki/Old_pier%3F",
    ),
    "Leipzig archive": ({f"{NAME}.tar.gz": archive(UNPACKED)}, f"{NAME}.tar.gz#2"),
    "Leipzig folder": (UNPACKED, f"{NAME}-sentences.txt#2"),
}


@pytest.mark.parametrize("corpus", CORPORA)
def test_published_layouts(moodex, write, corpus):
    files, url = CORPORA[corpus]
    for name, content in files.items():
        write(f"c/{name}", content)
    assert "3 sentences, 11 tokens" in moodex("index", "c", "--out", "i").err
    assert moodex("count", "i", "café", "lantern", "café AND lantern").out == "1\n1\n0\n"
    moodex("harvest", write("w.txt", "lantern"), "--source", "local", "c", "--out", "h")
    assert [(r["contents"], r["url"]) for r in snippets_in("h")] == [
        ("A lantern hangs there.", url)
    ]


def test_a_web_pages_lines_stay_apart(moodex, write):
    moodex("index", write("a.wet", warc("conversion", "home\nabout\nWARC/1.0")), "--out", "i")
    assert Index("i").info().sentences == 3


def test_wet_in_another_language(moodex, write):
    result = moodex("index", write("a.wet", b"".join(WET)), "--out", "i", "--lang", "de")
    assert "left out 2 page(s)" in result.err
    assert moodex("count", "i", "die", "café").out == "1\n0\n"


def test_only_numbered_sentences_are_leipzig(moodex, write):
    write("c/my-sentences.txt", "3 boats. 4 oars.")
    write("c/my-words.txt", "keel")
    write("c/x-sentences.txt", "7\tIt sank. Nobody came.\n")
    assert "4 sentences, 9 tokens" in moodex("index", "c", "--out", "i").err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.warc.wet.gz", b"".join(map(gzip.compress, WET))[:-20], "cannot be read"),
        ("a.wet", b"".join(WET)[:-10], "record 4: not a whole"),
        ("a.wet", b"".join(WET).replace(b"Length: 41", b"Length: 30"), "record 2: not a whole"),
        ("a.wet", b"just text\n", "record 1: not a whole"),
        ("a.wet", b"".join(WET).replace("é".encode(), b"\xe9 "), "--encoding"),
        ("a.warc", warc("response", "<html>", Target_URI="http://a.test/"), "WET files"),
        ("a.tar.gz", archive({"a.txt": "text"}), "unpack it"),
        ("a.tar.gz", archive(UNPACKED)[:-60], "cannot be read"),
        ("a.tar", gzip.decompress(archive(UNPACKED))[:1560], "cannot be read"),
    ],
    ids=range(9),
)
def test_damaged_corpora_are_named(moodex, write, name, content, message):
    moodex("index", write(name, content), "--out", "i").fails_with(name, message)


def snippet(contents, title, url, query="q"):
    fields = {"id": "0", "contents": contents, "title": title, "url": url}
    return fields | {"query": query, "source": "searxng"}


@pytest.mark.parametrize("presplit", [False, True])
def test_a_harvests_repeats_count_once(moodex, write, monkeypatch, presplit):
    monkeypatch.setattr(documents, "_SNIPPETS_AT_ONCE", 2)
    first = snippet("old pier", "Harbour. News", "u1")
    others = [
        snippet("new pier", "Harbour. News", "u1"),
        snippet("old pier", "Harbour. News", "u2"),
    ]
    blank, plain = snippet(" ", "Keel", "u3"), {"contents": "boat", "title": "Unread"}
    write("h/a.jsonl", jsonl(first, *others, first | {"query": "other"}, blank))
    write("h/b.jsonl", jsonl(plain, plain, first, snippet("oak", "Keel", "u3")))
    index = build_index("h", "i", presplit=presplit, keep=["url"], shard_chars=100, jobs=1)
    queries = ["harbour AND news", "old", "pier", "news AND old", "keel", "boat", "unread"]
    assert [*map(index.count, queries)] == [1, 2, 3, 0, 1, 2, 0]
    urls = [url for shard in index.shards for url in shard.documents()["field:url"]]
    assert urls == ["u1", "u1", "u2", None, None, "u3"]


@given(st.lists(st.lists(st.integers(0, 40) | st.integers(0, 2**64 - 1), max_size=30)))
def test_seen_hashes_is_a_set(batches):
    seen, known = SeenHashes(), set()
    for batch in batches:
        new = [i for i, value in enumerate(batch) if not (value in known or known.add(value))]
        assert seen.add(np.array(batch, np.uint64)).tolist() == new


def test_pyserini_reads_a_harvest_as_it_is(moodex, write):
    words, corpus = write("w.txt", "lantern\nboats"), write("c.txt", " ".join(TEXTS))
    moodex("harvest", words, "--source", "local", corpus, "--out", "h")
    moodex("index", "h", "--out", "i")  # Starts Java.
    from jnius import autoclass

    folder = autoclass("java.io.File")(str(corpus.with_name("h"))).toPath()
    segments = autoclass("io.anserini.collection.JsonCollection")(folder)
    read = [(document.id(), document.contents()) for segment in segments for document in segment]
    assert read == [(record["id"], record["contents"]) for record in snippets_in("h")] != []


@pytest.mark.parametrize("ending", ["tagged", "tagged_ud17"])
def test_tagged_copy_of_a_leipzig_corpus_is_skipped(moodex, write, ending):
    write(f"c/{NAME}-sentences.txt", LEIPZIG)
    write(f"c/{NAME}-sentences_{ending}.txt", "1\tThe|DT café|NN is|VBZ open|JJ\n")
    assert f"sentences_{ending}.txt" in moodex("index", "c", "--out", "i").err
    assert moodex("count", "i", "café", "nn").out == "1\n0\n"


def test_redirects_of_a_search_dump_are_skipped(write, tmp_path):
    pages = [
        {"title": "Harbour", "text": "Boats come home.", "page_type": "primary"},
        {"title": "Harbor", "text": "REDIRECT Harbour", "page_type": "redirect"},
        {"title": "Pier", "text": "A lantern hangs there."},
    ]
    records = [record for page in pages for record in ({"index": {"_id": "1"}}, page)]
    index = build_index(write("enwiki-content.json", jsonl(*records)), tmp_path / "i")
    assert index.sentences().to_list() == [pages[0]["text"], pages[2]["text"]]
