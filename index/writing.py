"""Writing rows as CSV, JSON, JSONL, Parquet or xlsx."""

import errno
import io
import itertools
import json
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from moodex.errors import MoodexError
from moodex.index.temp_files import create_temp_directory
from moodex.index.typed_values import ABSENT
from moodex.index.workbook import format_value

# A spreadsheet runs a cell that starts with one of these as a formula, unless an apostrophe comes
# first. Cells that already look guarded get another, so that `unguard` is an exact inverse.
_FORMULA = r"^'*[=+\-@\t\r]"
_NUMBER = r"^[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?$"

_SUFFIX_FORMATS = {f".{name}": name for name in ("csv", "tsv", "json", "jsonl", "parquet", "xlsx")}
_SUFFIX_FORMATS[".ndjson"] = "jsonl"
_PLAIN_TEXT_SUFFIXES = {"", ".txt"}
_BINARY_SUFFIXES = {".xls", ".gz", ".bz2", ".xz", ".zst", ".zip", ".npz"}


def resolve_format(path: Path, format: str | None = None) -> str:
    """The `format` to write `path` in, by default that of its suffix. The two must not conflict."""
    suffix = path.suffix.lower()
    named = _SUFFIX_FORMATS.get(suffix)
    if suffix in _BINARY_SUFFIXES or not (format or named or suffix in _PLAIN_TEXT_SUFFIXES):
        raise MoodexError(
            f"{path}: this cannot be written as {suffix}: "
            "name a .csv, .tsv, .json, .jsonl, .parquet or .xlsx file"
        )
    # JSON Lines is often named .json, and VADER's format is tab-separated.
    if (
        named
        and format
        and (format, named) not in {(named, named), ("jsonl", "json"), ("vader", "tsv")}
    ):
        raise MoodexError(f"{path} is not a name for {format}: change --out or --format")
    return format or named or "csv"


def write_rows(batches: Iterable[pl.DataFrame], file: BinaryIO, format: str) -> None:
    """Write one or more batches of rows that share their columns."""
    if format == "parquet":
        _write_parquet(batches, file)
    elif format == "xlsx":
        from moodex.index.workbook_writing import write_sheet

        write_sheet(batches, file)
    elif format == "json":
        file.write(b"[")
        for i, batch in enumerate(filter(len, batches)):
            file.write(b",\n" if i else b"")
            file.write(_encode_json_lines(batch)[:-1].replace(b"\n", b","))
        file.write(b"]\n")
    elif format == "jsonl":
        file.writelines(map(_encode_json_lines, batches))
    else:
        rest = iter(batches)
        first = next(rest)
        write_csv(first.columns, itertools.chain([first], rest), file, format == "tsv")


def _encode_json_lines(batch: pl.DataFrame) -> bytes:
    if pl.Object not in batch.dtypes:
        return batch.write_ndjson().encode()
    encode = json.JSONEncoder(
        ensure_ascii=False, separators=(",", ":"), default=format_value
    ).encode
    names, lines = batch.columns, []
    for row in zip(*(column.to_list() for column in batch), strict=True):
        record = {
            name: value for name, value in zip(names, row, strict=True) if value is not ABSENT
        }
        lines.append(encode(record) + "\n")
    return "".join(lines).encode(errors="backslashreplace")  # Half an emoji stays a JSON escape.


def _write_parquet(batches: Iterable[pl.DataFrame], file: BinaryIO) -> None:
    """Polars cannot add to a Parquet file, so the batches wait on disk."""
    with create_temp_directory() as directory:
        parts: list[Path] = []
        for batch in batches:
            parts.append(directory / f"{len(parts)}.parquet")
            parts[-1].write_bytes(parquet_bytes(batch, compression="lz4"))
        whole = directory / "whole.parquet"
        try:
            pl.scan_parquet(parts, glob=False).sink_parquet(whole)
        except (OSError, pl.exceptions.ComputeError) as error:  # As it reports a full disk.
            raise OSError(errno.ENOSPC, str(error)) from None
        finished = whole.open("rb")
    with finished:
        shutil.copyfileobj(finished, file)


def parquet_bytes(frame: pl.DataFrame, **options: Any) -> bytes:
    """Polars reports a full disk or a closed pipe in its own words, so Python does all writing."""
    buffer = io.BytesIO()
    frame.write_parquet(buffer, **options)
    return buffer.getvalue()


def write_csv(
    header: list[str], batches: Iterable[pl.DataFrame], file: BinaryIO, tabs: bool = False
) -> None:
    """CSV whose text stays text in a spreadsheet. The header may repeat a name."""
    separator = "\t" if tabs else ","

    def render(frame: pl.DataFrame, line_end: str = "\n") -> bytes:
        buffer = io.BytesIO()
        _guard(frame).write_csv(
            buffer, include_header=False, separator=separator, line_terminator=line_end
        )
        return buffer.getvalue()

    file.write(render(pl.DataFrame({"name": header}), separator)[:-1] + b"\n")
    for batch in batches:
        file.write(render(batch))


def _guard(frame: pl.DataFrame) -> pl.DataFrame:
    cell = pl.col(pl.String)
    risky = cell.str.contains(_FORMULA) & ~cell.str.contains(_NUMBER)
    return frame.with_columns(
        pl.when(risky).then("'" + cell).when(cell != "").then(cell).name.keep()
    )


def unguard(frame: pl.DataFrame) -> pl.DataFrame:
    """Remove the apostrophes that keep text from being run as a formula."""
    guarded = [column.name for column in frame if column.str.starts_with("'").any()]
    cells = pl.selectors.by_name(guarded)
    return frame.with_columns(cells.str.replace(f"^'({_FORMULA[1:]})", "${1}"))
