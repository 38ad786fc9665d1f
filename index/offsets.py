"""Where a text's tokens stand in the text as it was written."""

import unicodedata
from itertools import chain

import numpy as np
import regex
from numpy.typing import NDArray

from moodex.index.tokens import ADDRESSES, END, ENTITY, TOKEN, normalize, with_apostrophes

_UNIT = regex.compile(rf"{ENTITY.pattern}|\X")


def token_offsets(text: str, scored: bool = False) -> NDArray[np.int64]:
    """The start and end in `text` of each token that `tokenize` gives, or that is `scored`."""
    text = text.replace(END, " ")
    plain = normalize(text)
    origins = _origins(text, plain)
    plain, spans = with_apostrophes(plain) if scored else plain, []

    def blank(address: regex.Match[str]) -> str:
        spans.append(address.span())
        return " " * len(address[0])

    for pattern, _, signs in ADDRESSES:
        if any(sign in plain for sign in signs):
            plain = pattern.sub(blank, plain)
    # By default regex gives up the GIL for each match, and threads then mostly wait for it.
    spans += (match.span() for match in TOKEN.finditer(plain, concurrent=False))
    offsets = np.fromiter(chain.from_iterable(sorted(spans)), np.int64).reshape(-1, 2)
    if origins:
        offsets[:, 0] = np.take(origins[0], offsets[:, 0], mode="clip")
        offsets[:, 1] = np.take(origins[1], offsets[:, 1] - 1, mode="clip")
    return offsets


def _origins(text: str, plain: str) -> tuple[list[int], list[int]] | None:
    """Where what each character of `plain` came from starts and ends, unless none has moved."""
    if len(plain) == len(text) and plain == text.lower().replace("’", "'"):
        return None
    starts: list[int] = []
    ends: list[int] = []
    units: list[tuple[int, int, str | None]] = []  # The form is None where units were joined.
    for unit in _UNIT.finditer(text, concurrent=False):
        form = normalize(unit[0])
        if form and units and unicodedata.combining(form[0]):  # As in `e&#769;`.
            units[-1] = units[-1][0], unit.end(), None
        elif form:
            units.append((*unit.span(), form))
    for start, end, known_form in units:
        length = len(known_form or normalize(text[start:end]))
        starts += [start] * length
        ends += [end] * length
    return (starts, ends) if starts else None
