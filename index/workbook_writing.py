"""Writing rows as an xlsx workbook, in which text stays text and numbers can be computed with."""

import math
import shutil
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, BinaryIO

import polars as pl
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from moodex import limits
from moodex.errors import MoodexError
from moodex.index.temp_files import create_temp_directory
from moodex.index.typed_values import MAX_EXACT_INTEGER, as_cell

# A column of text, as from CSV, gets a type only where reading it back gives the same text.
_NUMBER = r"^(0|-?[1-9][0-9]*|-?(0|[1-9][0-9]*)\.[0-9]*[1-9])$"
_NUMBER_DIGITS = 15
_DURATION = r"^([0-9]{2}|[1-9][0-9]{2}):([0-5][0-9]):([0-5][0-9])$"
_DATETIME = "%Y-%m-%d %H:%M:%S"
_FIRST_DAY = datetime(1900, 3, 1)
"""Excel's calendar is wrong before it."""
_NUMBER_FORMATS = {
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
    time: "hh:mm:ss",
    timedelta: "[hh]:mm:ss",
}


def write_sheet(batches: Iterable[pl.DataFrame], file: BinaryIO) -> None:
    """Write a workbook of one sheet. Rows wait in a temporary directory, not in memory."""
    with create_temp_directory() as directory:
        temp_path = directory / "workbook.xlsx"
        options = {"constant_memory": True, "tmpdir": directory, "use_zip64": True}
        book = xlsxwriter.Workbook(temp_path, options)
        sheet = book.add_worksheet()
        try:
            _fill_sheet(book, sheet, batches)
            book.close()
        except FileCreateError as error:  # XlsxWriter wraps the OSError of a full disk.
            raise error.args[0] from None
        finally:
            # After an error XlsxWriter leaves these open, and their finalisers would repeat it.
            for open_file in sheet.row_data_fh, sheet.fh:
                with suppress(OSError):
                    open_file.close()
        finished = temp_path.open("rb")
    with finished:
        shutil.copyfileobj(finished, file)


def _fill_sheet(book: Any, sheet: Any, batches: Iterable[pl.DataFrame]) -> None:
    sheet.freeze_panes(1, 0)
    styles = {cls: book.add_format({"num_format": code}) for cls, code in _NUMBER_FORMATS.items()}
    row_count = 0
    for batch in batches:
        header = [] if row_count else [tuple(batch.columns)]
        _require_room(row_count + len(header) + len(batch), batch.width)
        for row in (*header, *zip(*map(_typed, batch), strict=True)):
            for column, value in enumerate(row):
                _write_cell(sheet, row_count, column, value, styles)
            row_count += 1


def _require_room(rows: int, columns: int) -> None:
    if rows > limits.SHEET_ROWS or columns > limits.SHEET_COLUMNS:
        raise MoodexError(
            f"a sheet holds {limits.SHEET_ROWS:,} rows of {limits.SHEET_COLUMNS:,} columns, "
            "and there are more: name a .csv file"
        )


def _typed(column: pl.Series) -> list[object]:
    cells: list[object] = column.to_list()
    if column.dtype != pl.String:
        return cells
    text = pl.first()
    number, moment = (
        text.cast(pl.Float64, strict=False),
        text.str.to_datetime(_DATETIME, strict=False),
    )
    is_short = text.str.contains(_NUMBER) & (text.str.count_matches("[0-9]") <= _NUMBER_DIGITS)
    is_fraction = (number.cast(pl.String) == text) & (number % 1 > 0) & number.is_finite()
    hours, minutes, seconds = (text.str.extract(_DURATION, i).cast(pl.Int64) for i in (1, 2, 3))
    for restored in (
        pl.when(is_short | is_fraction).then(number),
        pl.when(moment.dt.to_string(_DATETIME) == text, moment >= _FIRST_DAY).then(moment),
        pl.duration(hours=hours, minutes=minutes, seconds=seconds),
        pl.when(text.is_in(["true", "false"])).then(text == "true"),
    ):
        found = (
            column.to_frame("cell").select(restored.alias("value")).with_row_index().drop_nulls()
        )
        for row, value in found.iter_rows():
            cells[row] = value
    return cells


def _write_cell(sheet: Any, row: int, column: int, value: object, styles: dict[type, Any]) -> None:
    """Write `value` with its own type if a sheet can hold it exactly, and otherwise as text."""
    match value:
        case bool():
            sheet.write_boolean(row, column, value)
        case float() if math.isfinite(value):
            sheet.write_number(row, column, value)
        case int() if abs(value) <= MAX_EXACT_INTEGER:
            sheet.write_number(row, column, value)
        case Decimal() if Decimal(str(float(value))) == value:
            sheet.write_number(row, column, float(value))
        case datetime():
            if value.tzinfo or value < _FIRST_DAY:
                _write_text(sheet, row, column, str(value))
            else:
                style = styles[date if value.time() == time.min else datetime]
                sheet.write_datetime(row, column, value, style)
        case date() if value >= _FIRST_DAY.date():
            sheet.write_datetime(row, column, value, styles[date])
        case time():
            sheet.write_datetime(row, column, value, styles[time])
        case timedelta():
            sheet.write_number(row, column, value / timedelta(days=1), styles[timedelta])
        case date() | Decimal():
            _write_text(sheet, row, column, str(value))
        case _:
            _write_text(sheet, row, column, as_cell(value))


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if len(text) > limits.SHEET_CELL_CHARS:
        raise MoodexError(
            f"row {row + 1} has a text of over {limits.SHEET_CELL_CHARS:,} characters, "
            "which a sheet cannot hold: name a .csv file"
        )
    if text:
        sheet.write_string(row, column, text)
