"""The installed program, as users run it."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from processes import program


def test_usage_mistakes_get_one_line(moodex):
    moodex("index", "a.txt").fails_with("--out")
    moodex("lexicn").fails_with("lexicn")
    moodex("info", "i", "--format", "xml").fails_with("xml")


def test_demo_leaves_a_users_index_alone(moodex, write):
    moodex("index", write("a.txt", "mine"), "--out", "d/index")
    moodex("demo", "--out", "d").fails_with("already holds an index")
    assert moodex("count", "d/index", "mine").out == "1\n"


@pytest.mark.parametrize("arguments", [["--help"], ["score", "l.csv", "good"]])
def test_light_commands_load_nothing_heavy(write, tmp_path, arguments):
    write("l.csv", "term,valence\ngood,0.5\n")
    script = (
        "import sys, moodex.affect; from moodex.cli.main import run;"
        "sys.addaudithook(lambda event, _: event.startswith('socket.') and sys.exit(9));"
        "assert run(sys.argv[1:]) == 0;"
        "assert not {'jnius', 'pyserini', 'torch', 'numba', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, *arguments], cwd=tmp_path, check=True)


def test_count_reads_a_pipe(world):
    queries = "\ufeffw1\r\n\r\nice NEAR/1 cream\n👍🏽\n"
    result = program("count", world.index, "hapax", "-", input=queries)
    assert (result.stdout, result.stderr) == ("1\n150\n150\n150\n", "")


def test_queries_start_neither_java_nor_numba(world):
    script = (
        "import sys; from moodex.cli.main import run;"
        "assert not any(run([c, sys.argv[1], 'w1']) for c in ('count', 'search', 'collocates'));"
        "assert not {'jnius', 'numba', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, world.index], check=True, capture_output=True)


def test_score_reads_a_pipe(write):
    result = program("score", write("l.csv", "term,valence\ngood,0.5\n"), input="good\nzzqx\n")
    assert result.stdout == "text,valence,coverage\ngood,0.2848,1.0\nzzqx,,0.0\n"


def test_matrix_files(moodex, world, write):
    write("rows.txt", "\ufeffice\r\n\r\n=)\r\nIce\r\n")
    write("cols.txt", "cream\n=)\ncream\n")
    options = ["matrix", world.index, "--rows", "rows.txt", "--cols", "cols.txt", "--out"]
    for name in ["m.csv", "m.npz", "m.parquet"] * 2:
        assert moodex(*options, name).status == 0
    assert Path("m.csv").read_text().splitlines() == [
        "row_term,cream,'=),cream",
        "ice,150,0,150",
        "'=),0,150,0",
        "Ice,150,0,150",
    ]
    with np.load("m.npz") as arrays:
        assert arrays["rows"].tolist() == ["ice", "=)", "Ice"]
        assert arrays["values"][0].tolist() == [150, 0, 150]
    assert pl.read_parquet("m.parquet").row(1, named=True) == {
        "row_term": "=)",
        "cream": 0,
        "=)": 150,
    }
    moodex(*options, "m.csv", "--near", 1, "--at", 1).fails_with("exclude")
    moodex(*options, "m.csv", "--near", 0).fails_with("runs from 1")
    moodex(*options, "rows.txt").fails_with("also an input")
