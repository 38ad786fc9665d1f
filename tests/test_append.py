"""Adding to an index, and leaving out repeats."""

import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from moodex import MoodexError
from moodex.index import Index, build_index, check_index, locator, segments

STORED = Path(__file__).parent / "stored"


def test_an_append_adds_text_sources_and_fields(moodex, write):
    write("a.csv", "text,year\nGuten Tag,1999\n")
    write("b.csv", "text,Year,genre\nGuten Abend,2005,news\n")
    moodex("index", "a.csv", "--out", "i", "--keep", "year", "--lang", "de", "--append")
    assert moodex("index", "b.csv", "--out", "i", "--append", "--keep", "genre").status == 0
    files = write("c.txt", "Guten Morgen"), "a.csv"
    assert moodex("index", *files, "--out", "i", "--append", "--allow-repeats").status == 0
    index = Index("i")
    assert (index.language, index.info().sources) == ("de", 4)
    assert index.search("guten").lines.select("source", "year", "genre").rows() == [
        ("a.csv", "1999", None),
        ("b.csv", "2005", "news"),
        (str(Path("c.txt").absolute()), None, None),
        ("a.csv", "1999", None),
    ]
    assert index.where("genre!=news").count("guten") == 3
    before = Path("i/manifest.json").read_bytes()
    moodex("index", "b.csv", "--out", "i", "--append", "--lang", "en").fails_with("is in 'de'")
    moodex("index", "b.csv", "--out", "i", "--append", "--overwrite").fails_with("exclude")
    files = write("d.txt", "Gute Nacht"), write("bad.jsonl", "{")
    moodex("index", *files, "--out", "i", "--append").fails_with("line 1")
    assert Path("i/manifest.json").read_bytes() == before
    assert len(list(Path("i/shards").iterdir())) == 3


def test_dedupe_keeps_the_first_of_each_sentence(moodex, write):
    texts = ["Share this! A café.", "Share  this!", "A cafe\u0301. Something new.", "A CAFÉ."]
    path = write("a.jsonl", "\n".join(json.dumps({"text": text}) for text in texts))
    index = build_index(path, "i", dedupe=True, shard_chars=40, jobs=2)
    assert index.search("NOT zzqx").lines.select("line", "text").rows() == [
        (1, "Share this!"),
        (1, "A café."),
        (3, "Something new."),
        (4, "A CAFÉ."),
    ]
    assert index.info().documents == 3
    result = moodex(
        "index", write("b.txt", "Share this! The end."), "--out", "i", "--append", "--dedupe"
    )
    assert "left out 1 repeated" in result.err
    assert moodex("count", "i", "share", "end").out == "1\n1\n"
    assert "as it was" in moodex("index", path, "--out", "i", "--append", "--dedupe").err


def test_a_grown_harvest_adds_only_its_new_snippets(tmp_path):
    folder = shutil.copytree(STORED / "index-1-harvest", tmp_path / "i")

    def snippet(url, text):
        fields = {"id": "", "query": "pier", "source": "searxng", "title": "Kept title"}
        return json.dumps(fields | {"url": url, "contents": text}) + "\n"

    path, before = tmp_path / "h.jsonl", Index(folder).count("pier")
    path.write_text(snippet("a", "A pier."))
    build_index(path, folder, append=True)
    path.write_text(snippet("a", "A pier.") + snippet("b", "A pier."))
    index = build_index(path, folder, append=True)
    assert (index.count("pier"), index.count("kept title")) == (before + 2, 1)


def test_readers_go_on_and_a_second_writer_is_refused(write, tmp_path, monkeypatch):
    monkeypatch.setattr(locator, "_SMALL_TOKENS", 0)
    monkeypatch.setattr(segments, "_TOKENS", 100)
    path, out = write("a.txt", "some good words\n" * 50), tmp_path / "i"
    options = {
        "presplit": True,
        "append": True,
        "allow_repeats": True,
        "shard_chars": 1000,
        "jobs": 1,
    }
    early = build_index(path, out, **options)
    early.warm()
    cached, steps = set(out.glob("cache/*/*")), []
    stale, foreign = write(early.cache_folder() / "space", ""), write("i/cache/mine/notes", "")

    def meanwhile(share):
        steps.append(Index(out).count("good"))
        with pytest.raises(MoodexError, match="another process"):
            build_index(path, out, **options)
        with pytest.raises(MoodexError, match="another process"):
            check_index(out, repair=True)

    assert build_index(path, out, progress=meanwhile, **options).count("good") == 100
    assert steps == [50] * 3
    assert (stale.exists(), foreign.exists()) == (False, True)
    assert early.count("good") == early.search("good").hits == 50
    assert len(cached & set(out.glob("cache/*/*"))) == len(cached) - 1 > 0


APPEND = """
import itertools, shutil, sys, threading
from moodex.index import build_index
text, index, copies = sys.argv[1:]
steps, copying = itertools.count(100), threading.Lock()
def copy():
    # In this process: filelock forbids starting another while it opens its lock file.
    with copying:
        shutil.copytree(index, f"{copies}/{next(steps)}")
def before_a_step(event, arguments):
    is_read = event == "open" and arguments[1] == "r"
    if not is_read and not copying.locked() and index in str(arguments[:1]):
        copy()
sys.addaudithook(before_a_step)
build_index(text, index, presplit=True, append=True, allow_repeats=True, jobs=1)
copy()
"""


def test_a_kill_at_any_step_leaves_the_old_index_or_the_new(write, tmp_path):
    """A copy made before each of the append's steps on disk is what a kill there would leave."""
    path = write("a.txt", "some good words\n" * 100)
    start = build_index(path, tmp_path / "start", presplit=True).path
    (copies := tmp_path / "copies").mkdir()
    subprocess.run([sys.executable, "-c", APPEND, path, start, copies], check=True)
    counts = []
    for out in sorted(copies.iterdir()):
        counts.append(Index(out).count("good"))
        assert set(check_index(out)["status"]) == {"ok"}
        again = build_index(path, out, presplit=True, append=True, allow_repeats=True)
        assert again.count("good") == counts[-1] + 100
        assert len(list(out.glob("shards/*"))) == again.info().shards
    assert counts == sorted(counts)
    assert counts.count(100) > 20
    assert counts.count(200) == len(counts) - counts.count(100) > 1


REPORT = "".join(f"The harbour was quiet on day {i}. Few boats came home.\n" for i in range(2000))


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.txt", REPORT, []),
        ("a.txt", REPORT, ["--presplit"]),
        ("copy.txt.gz", gzip.compress(REPORT.encode()), []),
        ("copy.csv", f"text\n{REPORT}", []),
        ("grown.txt", REPORT + "One more day.", []),
        ("a.txt", REPORT.replace("day 9.", "day nine."), []),
        ("short-copy.txt", "Only one line.\r\n", []),
        ("short.txt", "Only one line. And a second.", []),
    ],
    ids=range(8),
)
def test_file_already_in_the_index_is_refused(moodex, write, name, content, options):
    files = write("old/short.txt", "Only one line."), write("old/a.txt", REPORT)
    build_index(files, "i")
    manifest, command = Path("i/manifest.json").read_bytes(), ["index", "--append", "--out", "i"]
    command += [write("new.txt", "A new day."), write(name, content), *options]
    moodex(*command).fails_with(name, "already in the index", "--allow-repeats")
    assert Path("i/manifest.json").read_bytes() == manifest
    assert moodex(*command, "--allow-repeats").status == 0


def test_repeated_file_is_recognised_across_shards_and_in_a_stored_index(write, tmp_path):
    options = {"presplit": True, "append": True, "shard_chars": 20_000, "jobs": 1}
    build_index(write("a.txt", REPORT[:30_000]), tmp_path / "i", **options)
    with pytest.raises(MoodexError, match="already in the index"):
        build_index(write("b.txt", REPORT[:30_000]), tmp_path / "i", **options)
    stored = shutil.copytree(STORED / "index-1", tmp_path / "stored")
    with pytest.raises(MoodexError, match="already in the index"):
        build_index(write("c.txt", "\n".join(Index(stored).sentences())), stored, append=True)


def test_new_text_is_appended_under_an_old_name_or_after_shared_boilerplate(moodex, write):
    moodex("index", write("export.txt", f"{REPORT[:500]} Monday."), "--out", "i")
    for name, text in ("export.txt", "Tuesday."), ("other.txt", f"{REPORT[:500]} Wednesday."):
        assert moodex("index", write(name, text), "--append", "--out", "i").status == 0
    assert Index("i").count("monday OR tuesday OR wednesday") == 3


def test_file_named_twice_is_indexed_once(moodex, write):
    path = write("texts/a.txt", "Few boats came home.")
    assert "named a second time" in moodex("index", "texts", path, "--out", "i").err
    assert Index("i").count("boats") == 1
