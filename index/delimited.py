"""Lines of CSV or TSV to rows, whichever separator and quoting they use."""

import csv
import itertools
from collections import Counter, deque
from collections.abc import Collection, Generator, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from moodex import limits
from moodex.errors import MoodexError
from moodex.index.header import named_row
from moodex.index.reading import OnRead, content_suffix, text_blocks, text_lines, whole_lines
from moodex.index.row_batches import Batch, Row

_SAMPLE_LINES = 1000
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))


class DelimitedReader:
    """Python's parser settles what a file means. Polars, which is far quicker, is given
    the blocks on which the two cannot differ."""

    def __init__(
        self, path: Path, encoding: str, expected: Collection[str], on_read: OnRead
    ) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARS))
        self._path = path
        self._blocks = whole_lines(path, text_blocks(path, encoding, on_read))
        self._waiting: deque[str] = deque()
        self._lines_read = 0
        for block in self._blocks:
            *lines, rest = block.split("\n", _SAMPLE_LINES - len(self._waiting))
            self._waiting += lines
            if len(self._waiting) == _SAMPLE_LINES:
                self._blocks = itertools.chain(filter(None, [rest]), self._blocks)
                break
        self._separator = _separator(list(self._waiting), expected)
        self._delimiter = self._separator or ("\t" if content_suffix(path) == ".tsv" else ",")
        # Tab-separated files are often written with no quoting, and then `"` is a plain character.
        self._quoted = True
        if self._delimiter == "\t" and path.is_file():
            self._quoted = _is_quoted(text_lines(path, encoding))
        elif self._delimiter == "\t":  # A pipe cannot be read twice.
            self._wait("".join(self._blocks))
            self._quoted = _is_quoted(iter(self._waiting))

    def rows(self, to_block_end: bool = False) -> Iterator[Row]:
        """To the end of the file, or else until a row that has content ends with its block."""
        reader = csv.reader(
            self._lines(),
            delimiter=self._delimiter,
            quoting=csv.QUOTE_MINIMAL if self._quoted else csv.QUOTE_NONE,
            strict=True,
        )
        line = self._lines_read + 1
        try:
            for cells in reader:
                yield line, cells if self._separator or not cells else [self._delimiter.join(cells)]
                if to_block_end and not self._waiting and any(map(str.strip, cells)):
                    break
                line = self._lines_read + 1
        except csv.Error as error:
            raise MoodexError(
                f"{self._path}, line {line}: a quotation mark is out of place ({error}): "
                'quote the whole cell, and write "" for each mark inside it'
            ) from None

    def plain_batches(self, columns: list[str]) -> Generator[Batch, None, bool]:
        """Those that come next. Returns whether anything is left for `rows`."""
        if self._waiting:
            return True
        for block in self._blocks:
            if (cells := self._plain_cells(block, columns)) is None:
                return self._wait(block)
            lines = pl.int_range(len(cells), eager=True) + self._lines_read + 1
            if (height := block.count("\n")) > len(cells):
                breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
                lines += cells.select(breaks.cum_sum() - breaks).to_series()
            self._lines_read += height
            yield Batch(lines, cells)
        return False

    def _plain_cells(self, block: str, columns: list[str]) -> pl.DataFrame | None:
        """None unless quotation marks only enclose whole cells, and no row is empty or too wide."""
        mark, names = self._delimiter, [str(i) for i in range(len(columns))]
        data = f"{mark.join(names)}\n".encode() + block.encode()
        if self._quoted and not _quotes_enclose_cells(data, mark):
            return None
        try:
            cells = pl.read_csv(
                data,
                separator=mark,
                quote_char='"' if self._quoted else None,
                infer_schema=False,
            ).fill_null("")
        except pl.exceptions.PolarsError:
            return None
        is_empty = pl.all_horizontal(pl.all().str.strip_chars_start(_SPACES) == "")
        if cells.select(is_empty.any()).item():
            return None
        return cells.rename(dict(zip(names, columns, strict=True)))

    def _lines(self) -> Iterator[str]:
        while self._waiting or self._wait(next(self._blocks, "")):
            self._lines_read += 1
            yield self._waiting.popleft() + "\n"

    def _wait(self, block: str) -> bool:
        self._waiting.extend(block.split("\n")[:-1])
        return bool(block)


def _quotes_enclose_cells(data: bytes, delimiter: str) -> bool:
    """They open and close in turn, at a cell's ends or against each other."""
    codes, allowed = np.frombuffer(data, np.uint8), list(f'{delimiter}\n"'.encode())
    quotes = np.flatnonzero(codes == ord('"'))
    outside = codes[np.append(quotes[::2] - 1, quotes[1::2] + 1)]
    return len(quotes) % 2 == 0 and bool(np.isin(outside, allowed).all())


def _separator(sample: list[str], expected: Collection[str]) -> str | None:
    """The separator that reveals the header, or else gives even rows. None for one column."""
    parsed = {separator: list(csv.reader(sample, delimiter=separator)) for separator in "\t;,"}
    headers = [
        (i, -len(rows[i]), separator)
        for separator, rows in parsed.items()
        if (i := named_row(rows, expected)) is not None
    ]
    if headers:
        _, negative_width, separator = min(headers)
        return separator if negative_width < -1 else None
    parsed = {separator: list(filter(any, rows)) for separator, rows in parsed.items()}
    for separator, rows in parsed.items():
        for width, count in Counter(map(len, rows)).most_common(1):
            if width > 1 and count > len(rows) / 2:
                return separator
    return next((s for s, rows in parsed.items() if rows and len(rows[0]) > 1), None)


def _is_quoted(lines: Iterator[str]) -> bool:
    """Whether tab-separated lines obey CSV's quoting, with no whole row inside a quotation.

    Any line may be the first to tell, so all are read.
    """
    tabs: list[int] = []  # On each line of the current row.

    def tallied() -> Iterator[str]:
        for line in lines:
            if tabs or '"' in line:
                tabs.append(line.count("\t"))
                yield line + "\n"

    try:
        for cells in csv.reader(tallied(), delimiter="\t", strict=True):
            # The lines of a row share its tabs out. These two each have enough for a row.
            if len(tabs) > 1 and min(tabs[0], tabs[-1]) >= len(cells) - 1 > 0:
                return False
            tabs.clear()
    except csv.Error:
        return False
    return True
