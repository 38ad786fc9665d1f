import bz2
import gzip
import json
import lzma
from compression import zstd
from pathlib import Path

import filelock
import polars as pl
import pytest

from moodex import limits
from moodex.index import Index, build_index, reading

TEXT = "It was a good day. Nothing bad happened!\n\nThe café was good.\n"
RECORDS = [
    {"id": 1, "text": "It was a good day. Nothing bad happened!", "year": 1999},
    {"id": 2, "text": "The café was good."},
]
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)


def stored(folder, name):
    return pl.concat(pl.read_parquet(shard.folder / name) for shard in Index(folder).shards)


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "content", "documents"),
    [
        ("a.txt", TEXT, 1),
        ("a.txt", "\ufeff" + TEXT.replace("\n", "\r\n"), 1),
        ("a.txt", TEXT.replace("\n", "\r"), 1),
        ("a.txt.gz", gzip.compress(TEXT.encode(), mtime=0), 1),
        ("a.bz2", bz2.compress(TEXT.encode()), 1),
        ("a.TXT.XZ", lzma.compress(TEXT.encode()), 1),
        ("a.txt.zst", zstd.compress(TEXT.encode()), 1),
        ("a.jsonl", JSONL, 2),
        ("a.jsonl", "\ufeff\n" + JSONL.replace('"text"', '"Contents"') + '\n{"text": null}', 2),
        ("a.json.gz", gzip.compress(JSONL.encode(), mtime=0), 2),
        ("a.csv", pl.DataFrame(RECORDS).write_csv(), 2),
    ],
    ids=lambda value: str(value)[:12].encode("ascii", "ignore").decode(),
)
def test_every_form_gives_the_same_sentences(moodex, write, name, content, documents):
    assert moodex("index", write(name, content), "--out", "i").status == 0
    info = json.loads(moodex("info", "i", "--format", "json").out)
    assert (info["documents"], info["sentences"], info["tokens"]) == (documents, 3, 12)
    assert stored("i", "text.parquet")["text"].to_list() == [
        "It was a good day.",
        "Nothing bad happened!",
        "The café was good.",
    ]
    assert moodex("count", "i", "good", "café", "good AND bad").out == "2\n1\n0\n"


def test_presplit_keeps_lines_and_repeats(moodex, write):
    moodex("index", write("a.txt", "One. Two.\n\n...\nOne. Two."), "--presplit", "--out", "i")
    assert stored("i", "documents.parquet").select("line", "sentences").rows() == [
        (1, 1),
        (3, 1),
        (4, 1),
    ]
    assert moodex("count", "i", "one two").out == "2\n"


def test_kept_fields_and_sources(moodex, write):
    write("in/a.jsonl", JSONL)
    write("in/b/c.txt", "Plain.")
    write("in/picture.png", b"\x89\0")
    write("in/.hidden.txt", "Hidden.")
    result = moodex("index", "in", "--keep", "year", "--out", "in/index")
    assert "picture.png" in result.err
    assert Index("in/index").manifest.sources == ["in/a.jsonl", "in/b/c.txt"]
    documents = stored("in/index", "documents.parquet")
    assert documents.select("source", "line", "sentences", "field:year").rows() == [
        (0, 1, 2, "1999"),
        (0, 2, 1, None),
        (1, 1, 1, None),
    ]
    assert moodex("index", "in", "--out", "in/index", "--overwrite").status == 0
    assert Index("in/index").info().documents == 3


def test_half_an_emoji_in_json_is_not_fatal(moodex, write):
    moodex("index", write("a.jsonl", r'{"text": "so good \ud83d"}'), "--out", "i")
    assert moodex("count", "i", "so good").out == "1\n"


def test_a_stray_nul_is_not_fatal(moodex, write):
    moodex("index", write("a.txt", "so\0good"), "--out", "i")
    assert moodex("count", "i", "so good").out == "1\n"


def test_other_encodings_are_named_not_guessed(moodex, write):
    for encoding in "cp1252", "utf-16", "utf-16-le":
        path = write("a.txt", TEXT.encode(encoding))
        moodex("index", path, "--out", encoding).fails_with(path, "line", "--encoding")
        moodex("index", path, "--out", encoding, "--encoding", encoding)
        assert moodex("count", encoding, "café").out == "1\n"


@pytest.mark.parametrize("presplit", [False, True])
def test_a_huge_document_is_cut_between_words(write, tmp_path, monkeypatch, caplog, presplit):
    monkeypatch.setattr(limits, "DOCUMENT_CHARS", 1000)
    monkeypatch.setattr(reading, "_BLOCK_BYTES", 701)
    index = build_index(write("a.txt", "größe " * 2000), tmp_path / "i", presplit=presplit)
    assert index.info().documents > 10
    assert index.vocabulary().select("token", "occurrences").rows() == [("größe", 2000)]
    assert "cut into several" in caplog.text


def test_workers_build_the_same_shards_as_one_process(write, tmp_path):
    path = write("a.txt", "\n".join(f"line {i} of {i % 7}" for i in range(3000)))
    shares = []
    serial, parallel = (
        build_index(
            path,
            tmp_path / f"{n}",
            presplit=True,
            shard_chars=20_000,
            jobs=n,
            progress=shares.append,
        )
        for n in (1, 2)
    )
    assert serial.info().shards > 5
    assert [s.entry.files for s in serial.shards] == [s.entry.files for s in parallel.shards]
    assert parallel.count("line 2999 of") == 1
    assert shares[-1] == 1


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.jsonl", JSONL + '{"text": "oops\n', [], "a.jsonl, line 3: broken JSON"),
        ("a.jsonl", JSONL + "[1]\n", [], "a.jsonl, line 3: not a JSON object"),
        ("a.jsonl", JSONL + '{"body": "x"}\n', [], "a.jsonl, line 3: no column"),
        ("a.jsonl", '{"text": ["x"]}\n', [], "a.jsonl, line 1: 'text' is not text"),
        ("a.jsonl", JSONL, ["--keep", "yaer"], "'yaer'"),
        ("a.txt", "", [], "a.txt: no words"),
        ("a.txt", "\n ... \n", [], "a.txt: no words"),
        ("a.txt", b"fine\nfine\ncaf\xe9\n", [], "a.txt, line 3"),
        ("a.txt", TEXT, ["--lang", "zh"], "without spaces"),
        ("a.txt", TEXT, ["--encoding", "hex"], "unknown encoding"),
        ("a.txt.xz", lzma.compress(TEXT.encode())[:-20], [], "a.txt.xz cannot be read"),
        ("a.txt.gz", TEXT, [], "a.txt.gz cannot be read"),
        ("a.parquet", TEXT, [], "a.parquet is not readable"),
    ],
    ids=lambda value: str(value)[:12].encode("ascii", "ignore").decode(),
)
def test_bad_input_gets_one_line_and_leaves_nothing(moodex, write, name, content, options, message):
    write(name, content)
    moodex("index", name, "--out", "i", *options).fails_with(message)
    assert list(Path().iterdir()) == [Path(name)]


def test_a_missing_file(moodex):
    moodex("index", "nowhere.txt", "--out", "i").fails_with("nowhere.txt", "no such")
    moodex("info", "nowhere").fails_with("nowhere", "does not exist")
    assert not any(Path().iterdir())


def test_nothing_in_out_is_overwritten(moodex, write):
    write("a.txt", TEXT)
    write("bad.jsonl", "{")
    write("mine/manifest.json", "{}")
    write("mine/shards/thesis.txt", "years of work")
    moodex("index", "a.txt", "--out", "i")
    before = snapshot(".")
    for out in "mine", "a.txt":
        moodex("index", "a.txt", "--out", out, "--overwrite").fails_with(out, "something else")
    moodex("index", "a.txt", "--out", "i").fails_with("already holds an index")
    moodex("index", "bad.jsonl", "--out", "i", "--overwrite").fails_with("line 1")
    with filelock.FileLock("i/moodex.lock", preserve_lock_file=True):
        moodex("index", "a.txt", "--out", "i", "--overwrite").fails_with("another process")
    assert snapshot(".") == before
