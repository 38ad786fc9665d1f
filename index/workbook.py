"""The cell values of an xlsx workbook, and their text."""

import logging
from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from io import BytesIO
from pathlib import Path
from typing import Any

from moodex.errors import MoodexError
from moodex.index.header import TITLE_ROWS, named_row
from moodex.index.reading import seekable
from moodex.index.typed_values import MAX_EXACT_INTEGER

_log = logging.getLogger(__name__)


def read_sheet(path: Path, expected: Collection[str]) -> list[list[Any]]:
    """Return the rows of the first visible sheet with an `expected` header, or else with content.

    An empty cell is None, a whole number an int, and an error its text, such as `#DIV/0!`.
    """
    import python_calamine as calamine

    def convert(value: Any) -> Any:
        if type(value) is float:
            return int(value) if value.is_integer() and abs(value) <= MAX_EXACT_INTEGER else value
        return value.value if type(value) is calamine.CellError else value

    def read_rows(name: str, row_limit: int | None) -> list[list[Any]]:
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
            skip_empty_area=False, nrows=row_limit, preserve_errors=True, empty_as_none=True
        )
        first_column = min(
            (
                next(i for i, v in enumerate(row) if v is not None)
                for row in rows
                if _has_value(row)
            ),
            default=0,
        )
        return [[*map(convert, row[first_column:])] for row in rows]

    source = seekable(path)
    names_with_header: list[str] = []
    chosen: list[list[Any]] = []
    try:
        with calamine.load_workbook(
            BytesIO(source) if isinstance(source, bytes) else source
        ) as book:
            for sheet in book.sheets_metadata:
                is_visible = sheet.visible == calamine.SheetVisibleEnum.Visible
                if not is_visible or sheet.typ != calamine.SheetTypeEnum.WorkSheet:
                    continue
                # Once a sheet is chosen, only the other sheets' headers matter.
                rows = read_rows(sheet.name, TITLE_ROWS if names_with_header else None)
                if named_row(([*map(format_value, row)] for row in rows), expected) is not None:
                    chosen = chosen if names_with_header else rows
                    names_with_header.append(sheet.name)
                elif not any(map(_has_value, chosen)):
                    chosen = rows
    except calamine.CalamineError:
        raise MoodexError(f"{path} is not a readable workbook: save it again as .xlsx") from None
    if len(names_with_header) > 1:
        first, *others = map(repr, names_with_header)
        _log.warning(
            f"{path}: read the sheet {first}, and not {', '.join(others)}: "
            "to use those, save each as a file"
        )
    return chosen


def format_value(value: object) -> str:
    """Return the text of a cell's value. Times have milliseconds only if these are not zero."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case datetime() | time():
            text = value.isoformat(timespec="milliseconds").replace("T", " ")
            return text.removesuffix(".000")
        case date():
            return f"{value} 00:00:00"
        case timedelta():
            hours, rest = divmod(abs(value), timedelta(hours=1))
            sign = "-" if value < timedelta() else ""
            return f"{sign}{hours:02}{format_value((datetime.min + rest).time())[2:]}"
    return str(value)


def _has_value(row: list[Any]) -> bool:
    return row.count(None) < len(row)
