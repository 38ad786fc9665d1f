"""The shell, from a pipe and at a terminal."""

import io
import json
import os
import pty
import re
import select
import subprocess
import sys
from pathlib import Path

import pytest
from processes import PROGRAM, wait_until

from moodex.index import build_index

LINES = ["text,year", "I don't count. It is not good.,1999", "So good!,2005", "A good search.,2005"]


@pytest.fixture
def index(write, tmp_path):
    return build_index(write("a.csv", "\n".join(LINES)), tmp_path / "i", keep=["year"]).path


@pytest.fixture
def shell(moodex, index, monkeypatch):
    def ask(*lines, options=(), path=index):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("\n".join(lines).encode())))
        return moodex("shell", path, *options)

    return ask


def test_queries_are_counted_and_timed(shell):
    queries = ["good", "", "don't count", '"not good"', "count search", "search", "count AND good"]
    result = shell(*queries[:-1], "count count AND good --scope document", "quit", "good")
    assert (result.status, result.out.split()) == (0, ["3", "1", "1", "1", "1", "1"])
    assert len(re.findall(r"^\([0-9.]+ m?s\)$", result.err, re.MULTILINE)) == 6


def test_a_mistake_is_reported_and_the_next_line_is_answered(shell):
    mistakes = [
        "good AND",
        "search good --limit x",
        "search a --where 'b",
        "set scope x",
        "search --limit 1 good",
    ]
    result = shell(*mistakes, "set where yaer=1", "good")
    assert (result.status, result.out) == (1, "3\n")
    assert [line.startswith("moodex: ") for line in result.err.splitlines()] == [True] * 6 + [False]


def test_more_does_not_replace_a_saved_page(shell):
    assert shell("search good --limit 1 --out page.csv", "more").out == "0\n"
    assert "not good" in Path("page.csv").read_text()


def test_settings_last(shell):
    result = shell(
        "good",
        "set where",
        "good",
        "count good --where 'year = 1999'",
        "set scope document",
        "don't AND good",
        "set where don't",
        "count good",
        options=["--where", "year=2005"],
    )
    assert result.out.split() == ["2", "3", "1", "1", "1"]


def test_every_query_command(shell, world, write):
    write("t.txt", "ice")
    result = shell(
        "search ice cream --limit 1",
        "more",
        "more",
        "collocates ice --limit 1",
        "frequencies --ngram 2 --like ice --limit 1",
        "similar nice0 --limit 1",
        "info",
        "matrix --rows t.txt --cols t.txt --out m.csv",
        options=["--format", "jsonl"],
        path=world.index,
    )
    assert result.status == 0, result.err
    *hits, collocate, bigram, neighbour, info = map(json.loads, result.out.splitlines())
    assert [(hit["hit"], hit["match"]) for hit in hits] == [(i, "ice cream") for i in (1, 2, 3)]
    assert (collocate["collocate"], bigram["term"]) == ("cream", "ice cream")
    assert (neighbour["term"][:4], info["language"]) == ("nice", "en")
    assert "m.csv: 1 x 1" in result.err
    assert "--window" in shell("help", "help collocates").out


def test_at_a_terminal(index, write, tmp_path):
    def converse(*turns):
        ours, theirs = pty.openpty()
        settings = {
            "XDG_STATE_HOME": str(tmp_path),
            "TERM": "xterm",
            "PROMPT_TOOLKIT_NO_CPR": "1",
            "NO_COLOR": "",
        }
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
        process = subprocess.Popen([PROGRAM, "shell", index], env=os.environ | settings, **streams)
        try:
            for typed, awaited in [("", "moodex>"), *turns]:
                typed() if callable(typed) else os.write(ours, typed.encode())
                seen = bytearray()

                def has_come(seen=seen, awaited=awaited):
                    if select.select([ours], [], [], 0)[0]:
                        seen += os.read(ours, 1 << 16)
                    return re.search(awaited, seen.decode(errors="replace"), re.DOTALL)

                wait_until(has_come)
            os.write(ours, b"\x04")
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)

    def append():
        build_index(write("b.txt", "Good again."), index, append=True)

    converse(
        ("colloc\t", "collocates|ates"),
        ("\x03", "moodex>"),
        ("search goo\t", "goo.*d"),
        ("\r", r"So \x1b\[1;31mgood.* m?s\).*moodex>"),
        (append, ""),
        ("good\r", r"\D4\r\n\(.*moodex>"),
    )
    converse(("\x1b[A", "good"), ("\r", r"\D4\r\n\(.*moodex>"))
    assert (tmp_path / "moodex/history").stat().st_mode & 0o077 == 0


def test_score_runs_with_a_set_named_or_default_lexicon(shell, write):
    write("l.csv", "term,valence\nday,-0.5\ngood,0.5\n")
    lines = "score what a good day", "score l.csv what a day", "set lexicon l.csv", "score it's day"
    result = shell(*lines, options=["--format", "jsonl"])
    rows = [*map(json.loads, result.out.splitlines())]
    assert [row["text"] for row in rows] == ["what a good day", "what a day", "it's day"]
    assert rows[0]["valence"] > 0 > rows[1]["valence"] == rows[2]["valence"]
    assert "VADER" in result.err
    assert "type the text" in shell("score --explain").err


def test_explain_runs_as_on_the_command_line(shell, moodex, world):
    expected = moodex("explain", world.index, "w90", "ice cream", "--norms", world.norms).out
    for lines, options in (
        (['explain w90 "ice cream"'], ["--norms", world.norms]),
        ([f'explain w90 "ice cream" --norms {world.norms}'], []),
    ):
        assert shell(*lines, options=options, path=world.index).out == expected


@pytest.mark.parametrize("line", ["classify good", "evaluate words", "set scop document"])
def test_command_that_the_shell_lacks_is_not_counted_as_zero(shell, line):
    shell(line).fails_with("no command", "count")
    assert shell(f"count {line}").out == "0\n"
