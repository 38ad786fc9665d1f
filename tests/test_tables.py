"""Tables of texts and of terms, as users save them."""

import gzip
import io
import textwrap
from datetime import datetime, timedelta

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from moodex import MoodexError
from moodex.index import build_index, delimited, read_terms, reading, tables
from moodex.index.documents import DocumentReader

ROWS = [["Good; very good, “they” said.", "3.5"], ['"Bad" is bad', "1"], ["null", "2"]]
FRAME = pl.DataFrame(ROWS, ["text", "stars"], orient="row")


def workbook():
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        for i, row in enumerate([["Survey"], [], ["Text", "STARS"], ROWS[0], [], *ROWS[1:]]):
            sheet.write_row(i, 0, row)
    return buffer.getvalue()


def parquet():
    buffer = io.BytesIO()
    FRAME.write_parquet(buffer)
    return buffer.getvalue()


FORMS = {
    "plain.csv": FRAME.write_csv(),
    "excel.CSV": "\ufeff"
    + FRAME.write_csv(separator=";", line_terminator="\r\n").replace("3.5", "3,5"),
    "titled.csv": "Survey of 2020\n\n"
    + FRAME.write_csv().replace("text,", "TEXT,").replace("\n", "\n,\n"),
    "quoted.tsv": FRAME.write_csv(separator="\t"),
    "unquoted.tsv": FRAME.write_csv(separator="\t", quote_style="never"),
    "a.jsonl": FRAME.write_ndjson(),
    "a.xlsx": workbook(),
    "a.parquet": parquet(),
}


@pytest.mark.parametrize("packed", ["", ".gz"])
@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_index(write, tmp_path, name, packed):
    content = FORMS[name] if isinstance(FORMS[name], bytes) else FORMS[name].encode()
    path = write(name + packed, gzip.compress(content) if packed else content)
    index = build_index(path, tmp_path / "i", keep=["stars"], presplit=True)
    assert index.search("NOT zzqx").lines["text"].to_list() == FRAME["text"].to_list()
    assert index.where("stars=3.5").count("good") == index.where("stars>2").count("NOT zzqx") == 1


def texts(path):
    return [document[1] for document in DocumentReader().read(path)]


@pytest.mark.parametrize(
    "late", [['"Hi" she said'], ['"I open', "between", 'I close"'], ['"Never closed']]
)
@pytest.mark.parametrize("first", [True, False])
def test_a_late_quotation_mark_in_unquoted_tsv_is_text(write, late, first):
    cells = ["plain"] * 1500 + late + ["last"]
    rows = ([cell, "id"] if first else ["id", cell] for cell in ["text", *cells])
    assert texts(write("a.tsv", "\n".join(map("\t".join, rows)))) == cells


@pytest.mark.parametrize("columns", [["text"], ["id", "text"], ["id", "text", "more"]])
def test_a_late_cell_of_several_lines_in_quoted_tsv(write, columns):
    cells = ["plain"] * 1500 + ['one\n"two"\nthree', "last"]
    frame = pl.DataFrame(
        {name: cells if name == "text" else ["x"] * len(cells) for name in columns}
    )
    assert texts(write("a.tsv", frame.write_csv(separator="\t"))) == cells


def test_a_comma_means_nothing_in_a_tsv_of_one_column(write):
    cells = ['he said,"hi" to me', 'then,"a",b']
    assert texts(write("a.tsv", "\n".join(["text", *cells]))) == cells


@pytest.mark.parametrize("width", [40, 60, 72, 100])
def test_hard_wrapped_prose_keeps_its_sentences(write, tmp_path, width):
    sentences = [
        "When the boats came in, Mary and I went down to the harbour to see what they had caught.",
        "It was not a good day for Captain Reed, whose nets had torn on the rocks off North Point.",
        "Nobody laughed.",
    ] * 4
    path = write("a.txt", textwrap.fill(" ".join(sentences), width))
    assert build_index(path, tmp_path / "i").search("NOT zzqx").lines["text"].to_list() == sentences


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeffnull\r\n\r\n not good \r\n=)"),
        ("a.csv", "null\nnot good\n=)\n"),
        ("a.csv", "Stimuli\n\nid;Word;valence\n1;null;3,5\n2;not good;2\n3;'=);8\n"),
        ("a.txt", "null\t3\nnot good\t2\n=)\t1\n"),
        ("a.jsonl", '{"term": "null"}\n{"term": "not good"}\n{"term": "=)"}'),
    ],
)
def test_lists_of_terms(write, name, content):
    assert read_terms(write(name, content)) == ["null", "not good", "=)"]


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.tsv", "a.jsonl"])
def test_another_encoding_is_asked_for(write, name):
    path = write(name, ('{"text": "café"}' if "json" in name else "text\ncafé").encode("cp1252"))
    for read in read_terms, texts:
        with pytest.raises(MoodexError, match="--encoding"):
            read(path)
    assert read_terms(path, "cp1252")[-1] == "café"


def test_a_first_row_that_may_be_a_text_is_not_dropped_silently(moodex, write, caplog):
    path = write("a.csv", "Good film\nBad film\n")
    moodex("index", path, "--out", "i").fails_with("'Good film'", "--column")
    assert moodex("index", path, "--out", "i", "--column", "Good film").status == 0
    assert texts(write("b.csv", "answer\nBad film\n")) == ["Bad film"]
    assert "'answer', is read as the header" in caplog.text


def test_other_sheets_with_texts_are_named(tmp_path, caplog):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        for name, cells in (
            ("about", ["A survey"]),
            ("2019", ["text", "a"]),
            ("2020", ["text", "b"]),
        ):
            book.add_worksheet(name).write_column(0, 0, cells)
    assert texts(tmp_path / "a.xlsx") == ["a"]
    assert "read the sheet '2019', and not '2020'" in caplog.text


def test_parquet_with_pictures_and_times(tmp_path):
    when, took = datetime(2020, 6, 1, 12), timedelta(seconds=3)
    columns = {"Text": ["a"], "picture": [b"\xff\xd8"], "when": [when], "took": [took]}
    pl.DataFrame(columns).write_parquet(tmp_path / "a.parquet")
    index = build_index(tmp_path / "a.parquet", tmp_path / "i", keep=["when", "took"])
    assert index.where("when=2020-06-01", "when>2020-06-01T10:00").count("a") == 1


def test_each_record_chooses_its_own_text_field(write):
    both = '{"text": "t", "contents": "c"}\n'
    assert texts(write("a.jsonl", both + '{"text": "t"}\n' + both)) == ["c", "t", "c"]


def test_a_format_that_is_not_read_is_named(write):
    with pytest.raises(MoodexError, match=r"\.docx files are not read"):
        texts(write("a.docx", FORMS["a.xlsx"]))


cell = st.text(alphabet='ab é\ufeff,;\t"\n\x1c#', max_size=4)
line = st.lists(cell | cell.map(lambda c: '"' + c.replace('"', '""') + '"'), max_size=4)


@settings(max_examples=400)
@given(st.lists(line, max_size=6), st.sampled_from(",;\t"), st.integers(1, 3), st.booleans())
def test_the_quick_parser_agrees_with_pythons(tmp_path_factory, rows, mark, width, keep_empty):
    path = tmp_path_factory.getbasetemp() / "quick.csv"
    head = [["text", "b", "c"][:width]] + [["x"] * width] * 30
    path.write_text("".join(mark.join(row) + "\n" for row in head + rows), encoding="utf-8")

    def read():
        try:
            whole = tables.open_table(path, ["text"], keep_empty=keep_empty).whole()
        except MoodexError as error:
            return str(error)
        return whole.lines.to_list(), whole.cells.rows()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reading, "_BLOCK_BYTES", 16)
        patch.setattr(delimited, "_SAMPLE_LINES", 5)
        quick = read()
        patch.setattr(delimited.DelimitedReader, "_plain_cells", lambda *_: None)
        assert quick == read()
