"""Unicode normalisation in linear time."""

import itertools
import unicodedata

import regex

_MIN_RUN_LENGTH = 32
_LONG_MARK_RUN = regex.compile(rf"(?<!\p{{M}})\p{{M}}{{{_MIN_RUN_LENGTH},}}+")


def normalize_nfc(text: str) -> str:
    """Return `unicodedata.normalize("NFC", text)`.

    CPython orders combining marks by insertion sort, which is quadratic in the length of a run, so
    long runs are put in canonical order first.
    """
    if len(text) >= _MIN_RUN_LENGTH and not unicodedata.is_normalized("NFD", text):
        text = _LONG_MARK_RUN.sub(_order_marks, text)
    return unicodedata.normalize("NFC", text)


def _order_marks(run: regex.Match[str]) -> str:
    marks = "".join([unicodedata.normalize("NFD", mark) for mark in run[0]])
    groups = itertools.groupby(marks, lambda mark: unicodedata.combining(mark) > 0)
    return "".join("".join(sorted(group, key=unicodedata.combining)) for _, group in groups)
