"""The tutorial's commands, in order. In CI, MOODEX_INSTALLED is the wheel's program."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import polars as pl
import pytest
from explorers import serving
from processes import PROGRAM
from servers import snippets_in

ROOT = Path(__file__).parents[1]
INSTALLED = os.environ.get("MOODEX_INSTALLED", PROGRAM)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tutorial")


@pytest.fixture(scope="module")
def outputs(folder):
    """Each command's result, by the command's name. That of `serve` is its arguments."""
    page, found, last = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), {}, None
    for before, kind, block in re.findall(r"(.*?)^```(\w+)\n(.*?)^```", page, re.S | re.M):
        if kind == "csv":
            (folder / re.findall(r"`(\w+\.csv)`", before)[-1]).write_text(block)
        elif kind == "text":
            assert last.stdout == block
        for _, name, *arguments in map(shlex.split, block.splitlines() if kind == "sh" else ()):
            if name == "serve":
                found[name] = arguments
                continue
            command = [INSTALLED, name, *arguments]
            last = found[name] = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            assert last.returncode == 0, last.stderr
    return found


def test_the_demo(outputs, folder, moodex):
    shown, demo = outputs["demo"].stdout, folder / "moodex-demo"
    assert outputs["demo"].stderr == ""
    accuracy = shown.split("cross-validation)")[1].splitlines()[2].split()
    assert accuracy[0] == "valence"
    assert float(accuracy[1]) > 0.6
    hits = moodex("count", demo / "index", "war NEAR/5 peace").out.strip()
    assert ["war", "NEAR/5", "peace", hits] in map(str.split, shown.splitlines())
    liberty = [r["contents"] for r in snippets_in(demo / "harvest") if r["query"] == "liberty"]
    assert len(liberty) == 50
    assert all("liberty" in text.lower() for text in liberty)
    assert ["liberty", "50", "done"] in [line.split()[:3] for line in shown.splitlines()]
    assert "arousal and dominance" in moodex("lexicon", demo / "index", "--out", "again.csv").err
    assert Path("again.csv").read_bytes() == (demo / "lexicon.csv").read_bytes()


def test_the_survey_is_scored_as_it_reads(outputs, folder):
    kind, not_bad, empty, awful, _ = pl.read_excel(folder / "scores.xlsx", engine="openpyxl")[
        "valence"
    ]
    assert min(kind, not_bad) > 0 > awful
    assert empty is None
    assert "moved" in pl.read_csv(folder / "report.csv")["role"]


def test_the_explorer_has_its_page_and_both_lexica(outputs, folder):
    index, *options = outputs["serve"]
    with serving(folder, *options, program=INSTALLED, index=index) as served:
        for file in (ROOT / "cli/explorer/page").iterdir():
            path = "" if file.name == "index.html" else f"page/{file.name}"
            assert served.ask(path).content == file.read_bytes()
        assert served.rows("compare", second="health-lexicon")
