"""Which existing files a command may replace, and under which names it writes."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from processes import PROGRAM

from moodex.affect import Scorer
from moodex.cli import overwrite
from moodex.index.atomic import atomic_write
from moodex.index.temp_files import create_temp_directory

SCORE = "score", "l.csv", "--input", "in.csv"


@pytest.fixture(autouse=True)
def input_files(write):
    write("l.csv", "word,valence\ngood,0.8\nbad,-0.8\n")
    write("in.csv", "id,text\n1,good day\n2,bad day\n")


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "jsonl", "parquet", "xlsx", "txt"])
def test_unchanged_output_is_replaced_and_one_changed_byte_protects_it(moodex, suffix):
    path = Path(f"o.{suffix}")
    assert moodex(*SCORE, "--out", path).status == 0
    assert moodex("score", "l.csv", "bad", "--out", path.absolute()).status == 0
    status, content = path.stat(), bytearray(path.read_bytes())
    content[-2] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    moodex(*SCORE, "--out", path).fails_with("last wrote", "--overwrite")
    assert path.read_bytes() == content
    assert moodex(*SCORE, "--out", path, "--overwrite").status == 0
    assert moodex(*SCORE, "--out", path).status == 0


@pytest.mark.parametrize(
    ("arguments", "content"),
    [
        (SCORE, "id,text,my_coding,valence,coverage\n1,good day,mine,0.38,1.0\n"),
        (SCORE, "country,prevalence,vaccine_coverage\nnorth,1,2\n"),
        (("classify", "model.json", "good"), "text,mine,predicted,confidence\na,b,c,1\n"),
        (("evaluate", "sentences", "l.csv", "--input", "in.csv"), "essay,scorer,mark\na,b,1\n"),
        (("matrix", "i", "--rows", "l.csv", "--cols", "l.csv"), "term,notes\ngood,mine\n"),
        (("lexicon", "i"), "term,valence,hits,source,moodex_lexicon\ngood,1,1,human,3\n"),
        (("search", "i", "good"), "hit,source,line,left,match,right,text\n"),
    ],
)
def test_file_with_a_matching_header_is_kept(moodex, write, arguments, content):
    path = write("mine.csv", content)
    moodex(*arguments, "--out", "mine.csv").fails_with("something else", "--overwrite")
    assert path.read_text() == content


def test_copy_of_an_output_and_output_of_another_command_are_kept(moodex):
    moodex(*SCORE, "--out", "o.csv")
    Path("o.csv").copy("archived.csv")
    moodex(*SCORE, "--out", "archived.csv").fails_with("something else")
    moodex(*SCORE, "--by", "id", "--out", "o.csv").fails_with("something else")


def test_workbook_with_an_edited_cell_is_kept(moodex):
    moodex(*SCORE, "--out", "o.xlsx")
    book = openpyxl.load_workbook("o.xlsx")
    book.active["C2"] = 1
    book.save("o.xlsx")
    moodex(*SCORE, "--out", "o.xlsx").fails_with("last wrote")


def test_lexicon_is_rebuilt_until_a_rating_is_edited(moodex, world):
    command = "lexicon", world.index, "--norms", world.norms, "--out", "lexicon.csv"
    assert moodex(*command).status == moodex(*command, "--estimates-only").status == 0
    Path("lexicon.csv").write_text(Path("lexicon.csv").read_text().replace("w1,", "w1,0", 1))
    moodex(*command).fails_with("last wrote")


def test_file_saved_while_the_command_runs_is_kept(moodex, monkeypatch):
    score_table = Scorer.score_table

    def save_and_score(*arguments):
        Path("o.csv").write_text("mine")
        return score_table(*arguments)

    monkeypatch.setattr(Scorer, "score_table", save_and_score)
    moodex(*SCORE, "--out", "o.csv").fails_with("something else")
    assert Path("o.csv").read_text() == "mine"
    assert not list(Path().glob(".*"))


def test_unwritable_cache_still_writes_the_output(moodex, monkeypatch):
    monkeypatch.setenv("MOODEX_CACHE", "in.csv")
    result = moodex(*SCORE, "--out", "o.csv")
    assert (result.status, "MOODEX_CACHE" in result.err) == (0, True)
    moodex(*SCORE, "--out", "o.csv").fails_with("something else")


def test_checksum_records_are_bounded(moodex, monkeypatch):
    monkeypatch.setenv("MOODEX_CACHE", "cache")
    monkeypatch.setattr(overwrite, "_MAX_RECORD_COUNT", 4)
    for i in range(12):
        moodex(*SCORE, "--out", f"{i}.csv")
    assert len(list(Path("cache/outputs").iterdir())) <= 4
    assert moodex(*SCORE, "--out", "11.csv").status == 0


@pytest.mark.parametrize("name", ["r.html", "r.pdf", "r.sav", "r.ODS", "r.csv.gz"])
def test_unknown_suffix_is_refused(moodex, name):
    for command in SCORE, ("frequencies", "i"), ("info", "i"), ("lexicon", "i"):
        moodex(*command, "--out", name).fails_with(name, ".csv")
    assert not Path(name).exists()


def test_format_must_not_contradict_the_suffix(moodex):
    moodex(*SCORE, "--format", "csv", "--out", "o.xlsx").fails_with("not a name for csv")
    assert moodex(*SCORE, "--format", "csv", "--out", "o.dat").status == 0


@pytest.mark.parametrize("argument", ["survey.xlsx", "in.csv", "data/answers.txt.gz", "./notes"])
def test_file_name_is_not_taken_as_text(moodex, write, argument):
    write("notes", "good")
    moodex("score", "l.csv", argument).fails_with(argument, "--input")
    moodex("classify", "model.json", argument).fails_with(argument, "--input")
    moodex("count", "i", argument).fails_with(argument, "< FILE")


def test_text_that_resembles_a_file_name_is_scored(moodex, write):
    write("good", "")
    result = moodex("score", "l.csv", "good", "see in.csv", "good/bad", "good.bad", ".", "/", "")
    assert (result.status, len(result.out.splitlines())) == (0, 8)


def test_killed_writer_leaves_nothing_after_the_next_run(moodex, tmp_path, monkeypatch):
    (temp_directory := tmp_path / "temp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temp_directory))
    script = (
        "import os, pathlib; from moodex.index import atomic, temp_files\n"
        "with atomic.atomic_write(pathlib.Path('o.xlsx')) as file, "
        "temp_files.create_temp_directory() as directory:\n"
        "    file.write(b'part'); file.flush(); (directory / 'rows').touch()\n"
        f"    os.kill(os.getpid(), {signal.SIGKILL})"
    )
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"TMPDIR": temp_directory})
    assert len([*Path().glob(".o.xlsx.*.tmp"), *temp_directory.iterdir()]) == 2
    assert moodex(*SCORE, "--out", "o.xlsx").status == 0
    assert list(Path().glob(".*")) == list(temp_directory.iterdir()) == []


def test_live_writer_keeps_its_temporary_files(moodex):
    with atomic_write(Path("o.xlsx")) as file, create_temp_directory() as directory:
        file.write(b"slower")
        file.flush()
        (directory / "rows").touch()
        assert moodex(*SCORE, "--out", "o.xlsx").status == 0
        assert (directory / "rows").exists()
    assert Path("o.xlsx").read_bytes() == b"slower"


@pytest.mark.parametrize(
    ("arguments", "max_file_bytes", "expected_path"),
    [
        (["score", "l.csv", "--input", "t.txt", "--out", "o.csv"], 5000, "o.csv"),
        (["score", "l.csv", "--input", "t.txt", "--out", "o.parquet"], 500, "spill"),
        (["score", "l.csv", "good", "--out", "o.xlsx"], 100, "spill"),
        (["score", "l.csv", "good", "--out", "o.xlsx"], 3000, "spill"),
        (["index", "t.txt", "--out", "my-index"], 5000, "my-index"),
        (
            ["harvest", "l.csv", "--source", "local", "t.txt", "--out", "my-harvest"],
            50,
            "my-harvest",
        ),
    ],
)
def test_full_disk_error_names_the_path(write, tmp_path, arguments, max_file_bytes, expected_path):
    write("t.txt", "".join(f"good {i}\n" for i in range(5000)))
    (temp_directory := tmp_path / "spill").mkdir()
    result = subprocess.run(
        [PROGRAM, *arguments],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": temp_directory, "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes,) * 2),
        capture_output=True,
        text=True,
    )
    (message,) = result.stderr.splitlines()
    assert expected_path in message
    assert "free space" in message
