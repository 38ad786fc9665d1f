"""What all commands share: options, messages, and where and how rows are printed."""

import io
import itertools
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from moodex import limits
from moodex.errors import MoodexError

if TYPE_CHECKING:
    import polars as pl


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    jsonl = "jsonl"


IndexArgument = Annotated[Path, typer.Argument(metavar="INDEX", help="An index folder.")]
FormatOption = Annotated[
    Format | None,
    typer.Option(help="By default a table on a terminal, CSV in a pipe, or as --out is named."),
]
OutOption = Annotated[Path | None, typer.Option(help="Write to this file.")]
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Replace --out even if it holds something else.")
]
EncodingOption = Annotated[str, typer.Option(help="Of the input files, such as cp1252.")]

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """One line with no control characters, so that a user's text cannot steer the terminal."""
    return _CONTROL.sub(" ", text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def chosen_format(format: Format | None, out: Path | None) -> str:
    from moodex.index.writing import resolve_format

    if out:
        return resolve_format(out, format)
    return format or ("table" if sys.stdout.isatty() else "csv")


def input_lines() -> Iterator[tuple[int, str]]:
    """Queries from standard input as they arrive, so that a program can hold a conversation."""
    stream = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig")
    for number, line in enumerate(iter(lambda: stream.readline(limits.QUERY_CHARS + 2), ""), 1):
        if len(line) > limits.QUERY_CHARS + 1:
            raise MoodexError(
                f"standard input, line {number}: over {limits.QUERY_CHARS:,} characters: "
                "give one query a line"
            )
        if query := line.strip():
            yield number, query


def print_lines(lines: Iterable[str], out: Path | None) -> None:
    with _output(out) as file:
        file.writelines(f"{line}\n".encode() for line in lines)
        file.flush()


def _output(out: Path | None) -> AbstractContextManager[BinaryIO]:
    from moodex.index.atomic import atomic_write

    sys.stdout.flush()
    return atomic_write(out) if out else nullcontext(sys.stdout.buffer)


def print_rows(
    batches: Iterable[pl.DataFrame], format: Format | None = None, out: Path | None = None
) -> None:
    from moodex.index.writing import write_rows

    chosen = chosen_format(format, out)
    if chosen == Format.table:
        print_lines(table_lines(batches), out)
    else:
        with _output(out) as file:
            write_rows(batches, file, chosen)
            file.flush()


def table_lines(batches: Iterable[pl.DataFrame]) -> Iterator[str]:
    """Aligned columns, numbers to the right. The first batch sets the widths."""
    from rich.cells import cell_len

    def show(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.3f}"
        if isinstance(value, int):
            return f"{value:,}"
        return "" if value is None else printable(str(value))

    rest = iter(batches)
    first = next(rest)
    head = [[*map(show, row)] for row in [first.columns, *first.rows()]]
    widths = [min(max(map(cell_len, column)), 60) for column in zip(*head, strict=True)]
    numeric = [dtype.is_numeric() for dtype in first.dtypes]
    later = ([*map(show, row)] for batch in rest for row in batch.iter_rows())
    for row in itertools.chain(head, later):
        cells = []
        for cell, width, right in zip(row, widths, numeric, strict=True):
            padding = " " * (width - cell_len(cell))
            cells.append(padding + cell if right else cell + padding)
        yield "  ".join(cells).rstrip()
