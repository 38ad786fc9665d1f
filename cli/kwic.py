"""A concordance as lines of text, with each hit's first match in one column."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import PurePath

import polars as pl
from rich.cells import cell_len, set_cell_size

from moodex.cli.output import printable

_MATCH, _FAINT, _PLAIN = "\x1b[1;31m", "\x1b[2m", "\x1b[0m"
_SOURCE_CELLS = 24


def wants_colour() -> bool:
    return (
        sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )


def kwic_lines(lines: pl.DataFrame, width: int | None, colour: bool) -> Iterator[str]:
    """Without colour, matches stand in brackets."""
    width = width or shutil.get_terminal_size((120, 24)).columns
    labels = [
        _tail(printable(f"{PurePath(source).name}:{line}"), min(_SOURCE_CELLS, width // 4))
        for source, line in lines.select("source", "line").iter_rows()
    ]
    margin = max(map(cell_len, labels), default=0)
    left_cells = (width - margin - 2) * 9 // 20
    right_cells = width - margin - 2 - left_cells
    marks = (_MATCH, _PLAIN) if colour else ("[", "]")
    for label, text, spans in zip(
        labels, lines["text"], lines["spans"].list.head(width).to_list(), strict=True
    ):
        start = spans[0][0] if spans else 0
        left = _tail(printable(text[max(start - 4 * width, 0) : start]), left_cells)
        right = _marked(printable(text[: start + 4 * width]), start, spans, right_cells, marks)
        label = set_cell_size(label, margin)
        padding = " " * (left_cells - cell_len(left) + 2)
        yield f"{_FAINT + label + _PLAIN if colour else label}{padding}{left}{right}"


def _tail(text: str, cells: int) -> str:
    if cell_len(text) <= cells:
        return text
    while cell_len(text) >= cells:
        text = text[max((cell_len(text) - cells) // 2, 1) :]
    return "…" + text


def _marked(
    text: str, start: int, spans: list[list[int]], cells: int, marks: tuple[str, str]
) -> str:
    """The text from `start` on, as far as it fits."""
    shown, extra = "", 0 if marks[0] == _MATCH else 2
    for low, high in [*spans, [len(text), len(text)]]:
        for piece, is_match in (text[start:low], False), (text[low:high], True):
            room = cells - 1 - extra * is_match
            cut = cell_len(piece) > room
            piece = set_cell_size(piece, max(room, 0)).rstrip() if cut else piece
            shown += piece.join(marks) if is_match and piece else piece
            cells -= cell_len(piece) + extra * is_match
            if cut:
                return shown + "…" * bool(text[start:])
        start = high
    return shown
