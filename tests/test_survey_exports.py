"""Exports of survey tools, non-answers, and summaries by group."""

import csv
import json

import polars as pl
import pytest
import xlsxwriter

from moodex import affect
from moodex.index import Index

LIKED, DISLIKED = "What did you love most?", "What was the worst problem?"
NAMES = ["StartDate", "ResponseId", "Q3", "Q1", "Q2"]
LABELS = ["Start Date", "Response ID", "Which site?", LIKED, DISLIKED]
IMPORT_IDS = [json.dumps({"ImportId": name}) for name in NAMES]
ANSWERS = [
    ["2026-03-01 09:00:00", "R_a", "north", "good tour", "bad guide"],
    ["2026-03-02 09:00:00", "R_b", "north", "bad coffee", ""],
    ["2026-03-03 09:00:00", "R_c", "south", "good garden", "bad queue"],
]
QUALTRICS_EXPORTS = {
    "three rows": [NAMES, LABELS, IMPORT_IDS, *ANSWERS],
    "two rows": [NAMES, LABELS, *ANSWERS],
    "translated": [NAMES, ["Startdatum", "Beantwortungs-ID", *LABELS[2:]], *ANSWERS],
    "legacy": [["V8", "V1", *NAMES[2:]], ["StartDate", "ResponseID", *LABELS[2:]], *ANSWERS],
    "no metadata": [row[2:] for row in (NAMES, LABELS, *ANSWERS)],
    "blank rows": [NAMES, [], LABELS, [""] * 5, IMPORT_IDS, *ANSWERS],
    "with a title": [["Visits"], [], NAMES, LABELS, IMPORT_IDS, *ANSWERS],
}
SURVEYMONKEY_EXPORT = [
    ["Respondent ID", "Site?", "", "How was it?", "Tell us more", "", "Why?", ""],
    ["", "Response", "Other", "Open-Ended Response", "The food", "The staff", "Price", "Other"],
    ["101", "north", "", "bad", "bad", "good", "", ""],
    ["102", "south", "", "good", "good", "bad", "", ""],
]
NON_ANSWERS = [
    *("-99", "99", "999.00", "#NULL!", "#DIV/0!", "NULL", "nan", "None", "<NA>", "N/A", " n.a. "),
    *("No comment", "no comments.", "Not applicable", "(no answer)", "Prefer not to say"),
    *("Nothing to add!", "Don’t know", "k. A.", "Keine Angabe"),
]


@pytest.fixture(autouse=True)
def lexicon(write):
    words = "99 999 00 null div nan none na n a no comment comments not applicable answer prefer"
    words += " nothing add k keine"
    rows = "".join(f"{word},-0.2\n" for word in words.split())
    return write("l.csv", f"term,valence\ngood,0.8\nbad,-0.8\n{rows}")


def write_table(path, rows):
    if path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for i, row in enumerate(rows):
                sheet.write_row(i, 0, row)
    else:
        with path.open("w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",").writerows(rows)
    return path


def score_table(moodex, path, *options):
    result = moodex("score", "l.csv", "--input", path, *options)
    assert result.status == 0, result.err
    return pl.read_csv(result.out.encode())


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
@pytest.mark.parametrize("layout", QUALTRICS_EXPORTS)
def test_qualtrics_header_rows_are_not_answers(moodex, tmp_path, layout, suffix):
    path = write_table(tmp_path / f"q.{suffix}", QUALTRICS_EXPORTS[layout])
    for name in "Q1", LIKED, "what did you love":
        assert score_table(moodex, path, "--column", name)["valence"].sign().to_list() == [1, -1, 1]
    summary = score_table(moodex, path, "--column", "Q1", "--by", "Which site?")
    assert summary.filter(score="valence")["Q3", "texts"].rows() == [("north", 2), ("south", 1)]


def test_qualtrics_export_is_indexed_by_its_wording(moodex, tmp_path):
    path = write_table(tmp_path / "q.csv", QUALTRICS_EXPORTS["three rows"])
    moodex("index", path, "--column", LIKED, "--keep", "Which site?", "--out", "i")
    assert Index("i").sentences().to_list() == [row[3] for row in ANSWERS]
    assert Index("i").where("Which site?=south").info().documents == 1


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_surveymonkey_sub_questions_name_columns(moodex, tmp_path, suffix):
    path = write_table(tmp_path / f"s.{suffix}", SURVEYMONKEY_EXPORT)
    for name, signs in {
        "How was it?": [-1, 1],
        "The staff": [1, -1],
        "Tell us more - The food": [-1, 1],
    }.items():
        assert score_table(moodex, path, "--column", name)["valence"].sign().to_list() == signs
    result = moodex("score", "l.csv", "--input", path, "--column", "Other")
    result.fails_with("'Site? - Other'", "'Why? - Other'")


@pytest.mark.parametrize(
    "rows",
    [
        [NAMES, *ANSWERS],
        [NAMES, ["unknown", *ANSWERS[0][1:]], *ANSWERS[1:]],
        [["Q1", "Q2"], ["Why so bad?", "good"], ["good", "bad"], ["bad", "bad"]],
        [["Respondent ID", "Q1"], ["", "good"], ["2", "bad"], ["3", "good"]],
    ],
)
def test_first_answer_is_not_taken_for_a_header(moodex, tmp_path, rows):
    assert len(score_table(moodex, write_table(tmp_path / "t.csv", rows), "--column", "Q1")) == 3


@pytest.mark.parametrize("repeats", [1, 300])
@pytest.mark.parametrize("fusion", [None, "linear", "weighted", "max"])
def test_non_answers_get_no_score_from_any_scorer(lexicon, fusion, repeats):
    scorer = affect.Scorer(lexicon, "en", fusion=fusion, all_words=bool(fusion))
    assert scorer.score(NON_ANSWERS * repeats).unique().rows() == [(None, 0)]
    assert {scorer(text)["valence"] for text in NON_ANSWERS} == {None}
    assert scorer.explain(NON_ANSWERS).is_empty()
    answers = ["No comment on the bad food", "99 good things", "not good"]
    assert scorer.score(answers * repeats)["valence"].null_count() == 0


def test_groups_are_merged_by_case_only_on_request(moodex, write):
    path = write("t.csv", "user,text\naB3,good\nAb3,bad\naB3 ,good\n")
    summary = score_table(moodex, path, "--by", "user").filter(score="valence")
    assert summary["user", "texts"].rows() == [("aB3", 2), ("Ab3", 1)]
    assert "--ignore-case" in moodex("score", "l.csv", "--input", path, "--by", "user").err
    merged = score_table(moodex, path, "--by", "user", "--ignore-case").filter(score="valence")
    assert merged["user", "texts"].rows() == [("aB3", 3)]


def test_condition_that_spans_letter_cases_says_so(moodex, write):
    moodex(
        "index", write("t.csv", "user,text\naB3,good\nAb3,good\n"), "--keep", "user", "--out", "i"
    )
    assert "'Ab3', 'aB3'" in moodex("count", "i", "good", "--where", "user=aB3").err
    assert moodex("count", "i", "good", "--where", 'user="aB3"').out == "1\n"


def test_intervals_of_small_groups_stay_within_the_scale(moodex, write):
    path = write("t.csv", "site,a,b\nx,good,good\nx,bad zzqx zzqx,bad zzqx\n")
    summary = score_table(moodex, path, "--column", "a", "--column", "b", "--by", "site")
    assert summary["low", "high"].rows() == [(-1, 1), (0, 1)] * 2


def test_interval_of_another_scale_is_not_cut():
    frame = pl.DataFrame({"site": ["x"] * 3, "stars": [4, 5, 3]})
    assert affect.summarise(frame, "site", ["stars"])["high"][0] == pytest.approx(6.4841)
