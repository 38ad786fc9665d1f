"""Texts and lexica from files, and from Python's own containers."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import polars as pl

from moodex import limits
from moodex.affect.norms import read_lexicon
from moodex.affect.ratings import CorpusRatings, Ratings, with_details
from moodex.errors import MoodexError
from moodex.index import tables
from moodex.index.reading import StrPath, content_suffix, text_blocks, text_lines, whole_lines
from moodex.index.tables import Batch, Table
from moodex.index.tokens import decode_entities
from moodex.index.typed_values import as_cell

type Texts = str | Iterable[str | None]
type Columns = str | Sequence[str] | None

_INSTANCE = re.compile(r'\s*<instance id="([^"]+)">(.*)</instance>\s*')


def is_pandas(value: object) -> bool:
    return any(kind.__module__.partition(".")[0] == "pandas" for kind in type(value).__mro__)


def as_lexicon(lexicon: Ratings | StrPath) -> CorpusRatings:
    return with_details(read_lexicon(lexicon) if isinstance(lexicon, str | Path) else lexicon)


def as_series(texts: Texts) -> pl.Series:
    """A missing text is null or empty."""
    if isinstance(texts, pl.Series):
        if not texts.dtype.is_nested() and texts.dtype != pl.Object:
            return texts.cast(pl.String)
    elif isinstance(texts, str):
        return pl.Series([as_cell(texts)])
    elif isinstance(texts, Iterable) and not (
        isinstance(texts, bytes | Mapping) or len(getattr(texts, "shape", ())) > 1
    ):
        listed: Any = texts.tolist() if hasattr(texts, "tolist") else texts
        return pl.Series([*map(as_cell, listed)], dtype=pl.String)
    raise MoodexError(
        f"a {type(texts).__name__} is not texts: give a string, a list, or one column of a table"
    )


def build_group_key(cell: pl.Expr) -> pl.Expr:
    """What tells groups apart: `north ` is `north` and `1.0` is `1`, but `aB3` is not `Ab3`."""
    plain = cell.cast(pl.String).str.normalize("NFKC").str.strip_chars()
    return plain.str.replace(r"^(-?\d+)[.,]0$", "${1}")


def category_key(cell: pl.Expr) -> pl.Expr:
    """What tells labels apart: as `build_group_key`, and `Anger` is `anger` too."""
    return build_group_key(cell).str.to_lowercase()


def listed(columns: Columns) -> list[str]:
    if columns is None:
        return []
    is_one = isinstance(columns, str) or not isinstance(columns, Iterable)  # pandas has numbers.
    return [cast(str, columns)] if is_one else list(dict.fromkeys(columns))


def open_texts(
    path: StrPath, columns: Columns, encoding: str, output_format: str | None = None
) -> tuple[Table, list[str]]:
    """A table, or a text file with one text a line, and the names of its columns of texts.

    `output_format` is the one that its rows are passed through to, if any.
    """
    path, names = Path(path), listed(columns)
    if content_suffix(path) == ".xml":
        table = Table(
            path, ["id", "text"], tables.batched(_headlines(path, encoding), ["id", "text"])
        )
    elif names or content_suffix(path) in tables.TABLE_SUFFIXES:
        table = tables.open_text_table(
            path, next(iter(names), None), encoding, keep_empty=True, output_format=output_format
        )
    else:
        table = Table(path, ["text"], _lines(path, encoding))
    return table, listed([*map(table.text_column, names)] or table.text_column(None))


def require_columns(frame: Any, names: Iterable[str]) -> None:
    for name in names:
        if name not in frame.columns:
            raise MoodexError(f"the table has no column {name!r}: name one of its own")


def whole_table(table: Table) -> Batch:
    """For texts that are learnt from, or tested on, all at once."""
    batches, rows = [], 0
    for batch in table.batches:
        batches.append(batch)
        if (rows := rows + len(batch.cells)) > limits.TRAINING_TEXTS:
            raise MoodexError(
                f"{table.path} has over {limits.TRAINING_TEXTS:,} texts: give a sample of them"
            )
    return Table(table.path, table.columns, iter(batches)).whole()


def read_texts(path: StrPath, columns: Columns = None, encoding: str = "utf-8") -> Iterator[str]:
    table, names = open_texts(path, columns, encoding)
    return (text for batch in table.batches for name in names for text in batch.cells[name])


def _lines(path: Path, encoding: str) -> Iterator[Batch]:
    blocks, first = whole_lines(path, text_blocks(path, encoding)), 1
    for block in itertools.chain([next(blocks, "")], blocks):
        cells = pl.DataFrame({"text": block.split("\n")[:-1]}, {"text": pl.String})
        yield Batch(pl.int_range(first, first := first + len(cells), eager=True), cells)


def _headlines(path: Path, encoding: str) -> Iterator[tuple[int, list[str]]]:
    """SemEval-2007's files have one `instance` a line."""
    for number, line in enumerate(text_lines(path, encoding), 1):
        if match := _INSTANCE.fullmatch(line):
            yield number, [match[1], decode_entities(match[2])]
        elif not re.fullmatch(r"\s*(<\?xml.*\?>)?\s*(</?corpus[^<]*>)?\s*", line):
            raise MoodexError(
                f"{path}, line {number}: this is not SemEval-2007's XML: "
                "give a table, or a .txt file with one text a line"
            )
