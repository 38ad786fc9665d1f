import io
import json
import random
import re
import subprocess
import sys
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import polars as pl
import pytest
import reviews
import xlsxwriter
from scipy import stats

from moodex import affect, limits
from moodex.index import reading

LEXICON = "term,valence\ngood,0.8\nbad,-0.4\nnice,0.3\n"


@pytest.fixture(autouse=True)
def files(write):
    write("l.csv", LEXICON)
    write(
        "s.csv",
        "n,liked,disliked\nb,good,bad\na,nice,\nB ,bad,good\nb,zzqx,\nb,nice,bad\nc,,\n,good,\n",
    )


def scored(moodex, *options):
    return pl.read_csv(moodex("score", "l.csv", "--input", "s.csv", *options).out.encode())


def test_several_columns(moodex):
    both = scored(moodex, "--column", "liked", "--column", "DISLIKED")
    assert both.columns[3:5] == ["liked_valence", "liked_coverage"]
    alone = scored(moodex, "--column", "disliked")["valence"]
    assert both["disliked_valence"].to_list() == alone.to_list()


def test_the_library_scores_a_file_as_the_command_does(moodex):
    batches = affect.Scorer(affect.read_lexicon("l.csv")).score_file("s.csv", "liked")
    expected = scored(moodex, "--column", "liked")["valence"].to_list()
    assert pl.concat(batches)["valence"].to_list() == pytest.approx(expected, abs=1e-4)


def test_summaries_agree_with_scipy_over_many_batches(moodex, monkeypatch):
    scores = scored(moodex, "--column", "liked")["valence"].gather([0, 2, 4]).to_numpy()
    monkeypatch.setattr(reading, "_BLOCK_BYTES", 8)
    summary = scored(moodex, "--column", "liked", "--by", "n", "--ignore-case").filter(
        score="valence"
    )
    assert summary.select("n", "texts", "moodex_n").rows() == [
        ("b", 4, 3),
        ("a", 1, 1),
        ("c", 1, 0),
        (None, 1, 1),
    ]
    interval = stats.ttest_1samp(scores, 0).confidence_interval()
    expected = scores.mean(), scores.std(ddof=1), *interval
    assert summary.row(0)[-4:] == pytest.approx(expected, abs=1e-4)
    assert summary.row(1)[-3:] + summary.row(2)[-4:] == (None,) * 7
    options = "score", "l.csv", "--input", "s.csv", "--column", "liked", "--by"
    moodex(*options, "age").fails_with("'age'", "--by")
    moodex(*options, "n", "--explain").fails_with("exclude")


def test_a_workbook_keeps_numbers_dates_and_text(moodex):
    texts = ["=1+1 good", "<r>bad</r>", "http://a.b/c", "{=A1}"]
    with xlsxwriter.Workbook("s.xlsx") as book:
        sheet, style = book.add_worksheet(), book.add_format({"num_format": "yyyy-mm-dd"})
        sheet.write_row(0, 0, ["id", "age", "day", "answer", "time", "agreed"])
        for row, text in enumerate(texts, 1):
            sheet.write_string(row, 0, f"00{row}")
            sheet.write_number(row, 1, [1 / 3, 3.2e-11, 7, -2.5][row - 1])
            sheet.write_number(row, 4, row / 2.5, book.add_format({"num_format": "[h]:mm"}))
            sheet.write_boolean(row, 5, row > 2)
            sheet.write_datetime(row, 2, datetime(2024, 1, row), style)
            sheet.write_string(row, 3, text)
    options = "score", "l.csv", "--input", "s.xlsx", "--column", "answer", "--out"
    for _ in range(2):
        assert moodex(*options, "o.xlsx").status == 0
    before, after = ([*openpyxl.load_workbook(n).active.values] for n in ("s.xlsx", "o.xlsx"))
    assert [row[:6] for row in after] == before
    row = moodex(*options[:-1]).out.splitlines()[3]
    assert row.startswith("003,7,2024-01-03 00:00:00,http://a.b/c,28:48:00,true,")
    assert after[1][6] > 0 > after[2][6]
    assert not re.search(b"<f[ >]", zipfile.ZipFile("o.xlsx").read("xl/worksheets/sheet1.xml"))
    Path("mine.xlsx").write_bytes(Path("s.xlsx").read_bytes())
    moodex(*options, "mine.xlsx").fails_with("something else")


def test_what_a_sheet_cannot_hold_is_refused_and_not_cut(moodex, monkeypatch):
    moodex("score", "l.csv", "good " * 7000, "--out", "o.xlsx").fails_with("32,767")
    monkeypatch.setattr(limits, "SHEET_ROWS", 2)
    moodex("score", "l.csv", "good", "bad", "--out", "o.xlsx").fails_with("2 rows")
    assert not Path("o.xlsx").exists()


def test_parquet_keeps_the_order_of_its_batches(moodex, write, monkeypatch):
    lines = [f"good {i}" for i in range(300)]
    monkeypatch.setattr(reading, "_BLOCK_BYTES", 100)
    moodex("score", "l.csv", "--input", write("t.txt", "\n".join(lines)), "--out", "o.parquet")
    assert pl.read_parquet(io.BytesIO(Path("o.parquet").read_bytes()))["text"].to_list() == lines


@pytest.mark.parametrize("name", ["o.parquet", "o.xlsx"])
def test_a_full_disk_gets_one_line(write, tmp_path, name):
    """Each batch fits on the disk, and the whole does not."""
    rng = random.Random(0)
    write("t.txt", "".join(f"good {rng.randbytes(40).hex()}\n" for _ in range(5000)))
    script = (
        "import resource, sys; from moodex.index import reading; reading._BLOCK_BYTES = 16_000;"
        "from moodex.cli.main import run;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)); sys.exit(run(sys.argv[1:]))"
    )
    command = sys.executable, "-Bc", script, "score", "l.csv", "--input", "t.txt", "--out", name
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1), result.stderr
    assert "free space" in result.stderr
    assert not (tmp_path / name).exists()


def test_a_concordance_as_a_workbook(moodex, world):
    assert moodex("search", world.index, "hapax", "--out", "o.xlsx").status == 0
    flat = pl.read_csv(moodex("search", world.index, "hapax").out.encode())
    assert [*openpyxl.load_workbook("o.xlsx").active.values][1:] == flat.rows()


@pytest.mark.parametrize("repeats", [1, 2000])
def test_no_answer_gets_no_score(write, repeats):
    scorer = affect.Scorer(write("l.csv", "term,valence\nn,0.9\na,0.9\nna,0.9\n"), "en")
    scores = scorer.score(["N/A", " n/a. ", "#N/A", "NA", "n.a.", "na", "N/A so far"] * repeats)
    assert scores["valence"].is_null()[:7].to_list() == [True] * 5 + [False] * 2


def test_a_long_question_is_named_by_its_start(moodex, write):
    question = "Q1. How did the nurses’ care feel to you,\nall things considered?"
    write("s.csv", f'Survey\n\nid,"{question}",Q10 Why?,Q2.1 Ward,Q2.2 Room\n1,good,bad,a,b\n')
    write("l.csv", "term,valence\ngood,0.5\nbad,-0.5\n")

    def score(name):
        return moodex("score", "l.csv", "--input", "s.csv", "--column", name, "--format", "json")

    listed = "Q1. How did the nurses’ care feel to you…"
    score("Q2").fails_with("no column 'Q2'", listed)
    score("Q").fails_with("no column")
    for name in "q1", "Q1.", listed, question.replace("’", "'").replace("\n", " "):
        assert json.loads(score(name).out)[0]["valence"] > 0
    assert "taken to mean the column 'Q10 Why?'" in score("Q10").err


def test_a_second_column_is_used_or_refused(moodex, reviewed, write):
    answers = zip(reviews.texts("film", 60), reviews.texts("car", 60), strict=True)
    write("s.csv", "\n".join(["a,b", *map(",".join, answers)]))
    write("n.csv", reviews.norms())
    both = "--column", "a", "--column=b", "--out", "o"
    norms = "--norms", "n.csv", "--scale", 1, 9
    assert "domain,,,,,,120," in moodex("adapt", reviewed.path, "--domain=s.csv", *norms, *both).out
    moodex("index", "s.csv", *both).fails_with("one --column")
    moodex("classify", "m.json", "--input", "s.csv", *both).fails_with("one --column")
