"""A build that is interrupted goes on from its finished shards."""

import subprocess
import sys

import psutil
import pytest
from processes import kill, wait_until

from moodex.errors import MoodexError
from moodex.index import Index, build_index, check_index

OPTIONS = {"presplit": True, "shard_chars": 1000, "jobs": 1}
LINES = [f"line {i % 150} is good" for i in range(200)]


def interrupted(path, out, after, **options):
    """The names of the shards that are left."""
    steps = iter(range(after - 1, -1, -1))

    def progress(share):
        if not next(steps):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_index(path, out, progress=progress, **OPTIONS | options)
    return {folder.name for folder in out.glob("shards/*")}


def names(index):
    """Nothing of the interrupted build may remain beside the index."""
    listed = {shard.entry.name for shard in index.shards}
    assert {folder.name for folder in index.path.glob("shards/*")} == listed
    assert not (index.path / "unfinished").exists()
    return listed


def test_a_killed_build_never_opens_and_goes_on(write, tmp_path, caplog):
    path, out = write("a.txt", "some good words\n" * 1500), tmp_path / "i"
    script = (
        "import sys; from moodex.index import build_index;"
        "build_index(*sys.argv[1:], presplit=True, shard_chars=1000, jobs=2)"
    )
    build = psutil.Popen([sys.executable, "-c", script, path, out], stderr=subprocess.DEVNULL)
    wait_until(lambda: len(list(out.glob("unfinished/*.json"))) >= 3)
    kill(build)
    with pytest.raises(MoodexError, match="unfinished"):
        Index(out)
    finished, left = len(list(out.glob("unfinished/*.json"))), set(out.glob("shards/*"))
    index = build_index(path, out, **OPTIONS)
    assert index.count("good") == 1500
    assert len(names(index) & {folder.name for folder in left}) == finished
    assert f"resumed: {finished} of" in caplog.text


@pytest.mark.parametrize("options", [{}, {"dedupe": True}, {"append": True}, {"overwrite": True}])
def test_the_result_is_that_of_one_run(write, tmp_path, options):
    path, out, whole = write("a.txt", "\n".join(LINES)), tmp_path / "i", tmp_path / "whole"
    if options.keys() & {"append", "overwrite"}:
        for folder in out, whole:
            build_index(write("old.txt", "old words"), folder)
    old = {folder.name for folder in out.glob("shards/*")}
    left = interrupted(path, out, 4, **options) - old
    assert not old or Index(out).info().sentences == 1
    index, expected = (build_index(path, f, **OPTIONS | options) for f in (out, whole))
    assert len(left) == 4
    assert left < names(index)
    assert [s.entry.files for s in index.shards] == [s.entry.files for s in expected.shards]


def test_shards_of_changed_text_and_damaged_ones_are_written_again(write, tmp_path):
    path, out = write("a.txt", "\n".join(LINES)), tmp_path / "i"
    first, second, third, fourth = sorted(interrupted(path, out, 4), key=lambda name: name[-5:])
    write("a.txt", "\n".join(["line 0 is poor", *LINES[1:]]))
    for file in *out.glob(f"*/{second}/tokens.npy"), *out.glob(f"*/{third}/lucene/*.pos"):
        content = bytearray(file.read_bytes())
        content[-20] ^= 1
        file.write_bytes(content)
    index = build_index(path, out, **OPTIONS)
    assert names(index) & {first, second, third, fourth} == {fourth}
    assert (index.count("poor"), index.count("good")) == (1, 199)
    assert set(check_index(out)["status"]) == {"ok"}


def test_other_options_use_none_of_them(write, tmp_path, caplog):
    path, out = write("a.jsonl", '{"text": "Good day. Bad day."}\n' * 100), tmp_path / "i"
    left = interrupted(path, out, 2)
    index = build_index(path, out, **OPTIONS | {"presplit": False})
    assert not left & names(index)
    assert index.info().sentences == 200
    assert "started afresh" in caplog.text


def test_a_bad_line_costs_no_finished_shard(moodex, write, tmp_path, monkeypatch):
    monkeypatch.setattr("moodex.index.source_checks._SAMPLE_CHARS", 100)
    good, out = '{"text": "some good words"}\n' * 200, tmp_path / "i"
    with pytest.raises(MoodexError, match="line 201"):
        build_index(write("a.jsonl", good + "{"), out, **OPTIONS | {"jobs": 2})
    left = {folder.name for folder in out.glob("shards/*")}
    moodex("index", "a.jsonl", "--out", out).fails_with("line 201", f"keeps {len(left)} finished")
    assert set() < left < names(build_index(write("a.jsonl", good), out, **OPTIONS))
