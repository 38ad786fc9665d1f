"""The headers of several rows with which Qualtrics and SurveyMonkey export answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_QUALTRICS_METADATA = {
    *("startdate", "enddate", "recordeddate", "responseid", "progress", "durationinseconds"),
    *("ipaddress", "locationlatitude", "locationlongitude"),
}
"""Folded names of columns whose answers have a digit or are a response id, unlike their labels."""
_QUALTRICS_QUESTION = re.compile(r"Q(?:ID)?\d+(?:[._#]\w+)*")
_QUALTRICS_LEGACY_NAME = re.compile(r"V\d+")
_QUALTRICS_ANSWER = re.compile(r"^R_|\d|^\*+$")
_IMPORT_ID = re.compile(r"""\{["']ImportId["']\s*:""")
_SURVEYMONKEY_IDS = ("respondentid", "collectorid")
_OPEN_ENDED = "openendedresponse"
_SURVEYMONKEY_ANSWER_TYPES = ("", "response", _OPEN_ENDED)


@dataclass(frozen=True)
class SurveyHeader:
    row_count: int
    names: list[str]
    labels: list[str]
    """For each column, its second name, if any: the question's wording or the sub-question."""


def find_survey_header(rows: Sequence[list[str]]) -> SurveyHeader | None:
    """Return the survey header with which `rows`, none of them blank, begin, if there is one."""
    names = [cell.strip() for cell in rows[0]]
    second, third = (_pad_row(rows, i, len(names)) for i in (1, 2))
    if _has_import_ids(second):
        return SurveyHeader(2, names, [""] * len(names))
    if _has_import_ids(third):
        return SurveyHeader(3, names, second)
    if _has_qualtrics_labels(names, second, third):
        return SurveyHeader(2, names, second)
    width = max(map(len, rows[:2]))
    names, second = (_pad_row(rows, i, width) for i in (0, 1))
    if _has_sub_questions(names, second):
        return _join_sub_questions(names, second)
    return None


def _pad_row(rows: Sequence[list[str]], index: int, width: int) -> list[str]:
    cells = [cell.strip() for cell in rows[index][:width]] if index < len(rows) else []
    return cells + [""] * (width - len(cells))


def _fold(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _has_import_ids(row: list[str]) -> bool:
    return any(map(_IMPORT_ID.match, row))


def _has_qualtrics_labels(names: list[str], labels: list[str], answers: list[str]) -> bool:
    """Whether `labels` is the second header row, as in xlsx exports, which have no import ids."""
    translated_count, question_labels = 0, []
    for name, label, answer in zip(names, labels, answers, strict=True):
        if _fold(label) in _QUALTRICS_METADATA and (
            _fold(label) == _fold(name) or _QUALTRICS_LEGACY_NAME.fullmatch(name)
        ):
            return True
        if _fold(name) in _QUALTRICS_METADATA and label and not _QUALTRICS_ANSWER.search(label):
            translated_count += bool(_QUALTRICS_ANSWER.search(answer))
        if _QUALTRICS_QUESTION.fullmatch(name):
            question_labels.append(label)
    # With the metadata columns deleted, only the question marks are left to go by.
    are_questions = len(question_labels) > 1 and all("?" in label for label in question_labels)
    return all(labels[: len(names) - (not names[-1])]) and (translated_count > 1 or are_questions)


def _has_sub_questions(names: list[str], row: list[str]) -> bool:
    """Whether `row` is SurveyMonkey's second header row, which is empty under the ids."""
    under_ids = [c for name, c in zip(names, row, strict=True) if _fold(name) in _SURVEYMONKEY_IDS]
    if _OPEN_ENDED in map(_fold, row):
        return True
    has_own_signs = len(under_ids) > 1 or "Response" in row or not all(names)
    return bool(under_ids) and not any(under_ids) and any(row) and has_own_signs


def _join_sub_questions(questions: list[str], row: list[str]) -> SurveyHeader:
    """A question stands only above the first of its columns."""
    names, labels, question = [], [], ""
    for cell, sub_question in zip(questions, row, strict=True):
        question = cell or question
        label = "" if _fold(sub_question) in _SURVEYMONKEY_ANSWER_TYPES else sub_question
        names.append(f"{question} - {label}" if label else cell)
        labels.append(label)
    return SurveyHeader(2, names, labels)
