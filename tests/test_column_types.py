"""A user's other columns keep their values and types through score and classify."""

import json
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import openpyxl
import polars as pl
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from moodex import affect
from moodex.index import jsonl, row_batches

ADDED = ["valence", "coverage"]
RECORDS = [
    {"id": 10, "meta": {"a": [1]}, "note": None, "ok": False, "size": 1, "text": "good"},
    {"id": 2**70, "meta": "plain", "ok": True, "size": 2.5, "text": None, "code": "007"},
]
FRAME = pl.DataFrame(
    {
        "id": pl.Series([1, None], dtype=pl.UInt8),
        "big": [2**62, 3],
        "code": ["12", None],
        "ok": [True, None],
        "day": [date(2024, 5, 1), date(1850, 1, 1)],
        "moment": [datetime(2024, 5, 1, 12, tzinfo=UTC), None],
        "time": [time(12, 30), None],
        "wait": [timedelta(hours=36), None],
        "price": [Decimal("1.50"), None],
        "ratio": [0.5, float("inf")],
        "tags": [["a"], []],
        "meta": [{"a": 1}, None],
        "bytes": [b"\xff\x00", None],
        "site": pl.Series(["north", "south"], dtype=pl.Categorical),
        "text": ["good", None],
    }
)
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(st.text(), values, max_size=3),
    max_leaves=5,
)


@pytest.fixture(autouse=True)
def lexicon(write):
    return write("l.csv", "term,valence\ngood,0.8\nbad,-0.8\n")


def convert_table(moodex, source, target):
    result = moodex("score", "l.csv", "--input", source, "--out", target, "--overwrite")
    assert result.status == 0, result.err
    return Path(target)


def write_records(write, records):
    return write("in.jsonl", "".join(json.dumps(record) + "\n" for record in records))


def read_records(path):
    records = map(json.loads, path.read_bytes().splitlines())
    return [{key: value for key, value in r.items() if key not in ADDED} for r in records]


def read_sheet_values(path):
    return [row[: -len(ADDED)] for row in openpyxl.load_workbook(path).active.values]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.dictionaries(st.sampled_from("abc"), JSON_VALUES), min_size=1, max_size=4))
def test_any_json_record_passes_through(moodex, write, monkeypatch, records):
    monkeypatch.setattr(row_batches, "BATCH_ROWS", 2)
    monkeypatch.setattr(jsonl, "_TYPE_INFERENCE_BATCH_SIZE", 2)
    records = [record | {"text": "good"} for record in records]
    source = write_records(write, records)
    actual = read_records(convert_table(moodex, source, "o.jsonl"))
    assert json.dumps(actual, sort_keys=True) == json.dumps(records, sort_keys=True)
    rows = pl.read_parquet(convert_table(moodex, source, "o.parquet")).to_dicts()
    for record, row in zip(records, rows, strict=True):
        for key, value in record.items():
            assert row[key] == value or json.loads(row[key]) == value


def test_jsonl_to_parquet_gives_each_column_a_lossless_type(moodex, write):
    records = [{"n": 1, "x": 1, "m": {"a": 1}, "mixed": 1}, {"x": 0.5, "mixed": "a", "text": "bad"}]
    table = pl.read_parquet(convert_table(moodex, write_records(write, records), "o.parquet"))
    assert table["n", "x", "m", "mixed"].rows() == [(1, 1, {"a": 1}, "1"), (None, 0.5, None, "a")]
    assert table.dtypes[:2] == [pl.Int64, pl.Float64]


def test_classify_keeps_types(moodex, write):
    data = affect.labelled_texts(["good", "bad"] * 10, ["glad", "sad"] * 10)
    affect.train_classifier("l.csv", data).save("m.json")
    result = moodex(
        "classify", "m.json", "--input", write_records(write, RECORDS), "--format", "json"
    )
    for row, record, label in zip(json.loads(result.out), RECORDS, ["glad", None], strict=True):
        assert (row.pop("predicted"), row.pop("confidence") is None, row) == (
            label,
            not label,
            record,
        )


def test_parquet_keeps_its_schema(moodex):
    FRAME.write_parquet("in.parquet")
    scored = pl.read_parquet(convert_table(moodex, "in.parquet", "o.parquet"))
    for table in scored, pl.concat(affect.Scorer("l.csv").score_file("in.parquet")):
        assert table.drop(ADDED).schema == FRAME.schema
        assert table.drop(ADDED).equals(FRAME)


def test_parquet_to_other_formats(moodex):
    FRAME.write_parquet("in.parquet")
    first, second = read_records(convert_table(moodex, "in.parquet", "o.jsonl"))
    expected = {"id": 1, "big": 2**62, "code": "12", "ok": True, "meta": {"a": 1}, "bytes": "ff00"}
    assert first.items() >= expected.items()
    assert second["id"] is second["bytes"] is second["text"] is None
    _, first, second = read_sheet_values(convert_table(moodex, "in.parquet", "o.xlsx"))
    assert first[:5] == (1, str(2**62), "12", True, datetime(2024, 5, 1))
    assert first[5:10] == ("2024-05-01 12:00:00+00:00", time(12, 30), timedelta(hours=36), 1.5, 0.5)
    assert second[4] == "1850-01-01"
    assert pl.read_csv(convert_table(moodex, "in.parquet", "o.csv"))["bytes"][0] == "ff00"


@pytest.mark.parametrize("date_1904", [False, True])
def test_workbook_keeps_each_cell(moodex, date_1904):
    values = ["good", "12", 12, date(2024, 5, 1), time(12), datetime(2027, 3, 16, 1, 2, 3, 500_000)]
    values += [timedelta(hours=36), 1e21, "true"]
    codes = [None, None, None, "yyyy-mm-dd", "hh:mm", "yyyy-mm-dd hh:mm:ss", "[h]:mm", None, None]
    with xlsxwriter.Workbook("in.xlsx", {"date_1904": date_1904}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["text", *"abcdefghi"])
        for column, (value, code) in enumerate(zip(values, codes, strict=True)):
            sheet.write(1, column, value, book.add_format({"num_format": code or "General"}))
        sheet.write_formula(1, len(values), "=1/0", None, "#DIV/0!")
    values[3] = datetime(2024, 5, 1)
    assert read_sheet_values(convert_table(moodex, "in.xlsx", "o.xlsx"))[1] == (*values, "#DIV/0!")
    line = convert_table(moodex, "in.xlsx", "o.csv").read_text().splitlines()[1]
    expected = "2024-05-01 00:00:00,12:00:00,2027-03-16 01:02:03.500,36:00:00,1e+21,true,#DIV/0!"
    assert line.startswith(f"good,12,12,{expected}")
    (record,) = read_records(convert_table(moodex, "in.xlsx", "o.jsonl"))
    assert (record["a"], record["b"], record["d"]) == ("12", 12, "12:00:00")
    table = pl.read_parquet(convert_table(moodex, "in.xlsx", "o.parquet"))
    assert table.dtypes[1:5] == [pl.String, pl.Int64, pl.Date, pl.Time]


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_hidden_sheet_is_not_read(moodex, state):
    book = openpyxl.Workbook()
    for sheet, text in (book.active, "bad"), (book.create_sheet(), "good"):
        sheet.append(["text"])
        sheet.append([text])
    book.active.sheet_state = state
    book.active = 1
    book.save("in.xlsx")
    assert pl.read_csv(convert_table(moodex, "in.xlsx", "o.csv"))["text"].to_list() == ["good"]
