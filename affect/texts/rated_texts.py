"""Sentences with human ratings, to fit a fusion on or to test a scorer with."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from moodex.affect.layouts import AFFECT, VALENCE, Scale
from moodex.affect.norms import numbers_of, rescale
from moodex.affect.ratings import Ratings
from moodex.affect.scales import UNIT_SCALE, describe_unknown_scale, is_on_unit_scale
from moodex.affect.texts.sources import open_texts, whole_table
from moodex.affect.vader import VADER_SCALE
from moodex.errors import MoodexError
from moodex.index.header import find_column
from moodex.index.reading import StrPath, content_suffix, text_lines
from moodex.index.similarity import Numbers
from moodex.index.tables import Batch, Table

_GOLD, _GOLD_SCALE = ".valence.gold", (-100.0, 100.0)
_VADER_COLUMNS = ["id", "rating", "text"]
_EMOBANK_COLUMNS, _EMOBANK_SCALE = ["id", "split", "V", "A", "D", "text"], (1.0, 5.0)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RatedTexts:
    name: str
    texts: pl.Series
    ratings: dict[str, Numbers]
    """For each dimension, in [-1, 1]. NaN where a text has none."""

    def on(self, lexicon: Ratings) -> dict[str, Numbers]:
        """The ratings on the dimensions that the lexicon has too."""
        if shared := {d: values for d, values in self.ratings.items() if d in lexicon.dimensions}:
            return shared
        raise MoodexError(
            f"{self.name} rates {', '.join(self.ratings)}, and {lexicon.origin} "
            f"{', '.join(lexicon.dimensions)}: pair them with --rating DIMENSION=COLUMN"
        )


def read_rated_texts(
    path: StrPath,
    column: str | None = None,
    ratings: str | Mapping[str, str] | None = None,
    *,
    scale: Scale | None = None,
    encoding: str = "utf-8",
) -> RatedTexts:
    """`ratings` names the column of valence, or each dimension's column."""
    path = Path(path)
    table, (text,) = open_texts(path, column, encoding)
    named = {VALENCE: ratings} if isinstance(ratings, str) else dict(ratings or {})
    rows = whole_table(table)
    if content_suffix(path) == ".xml" and not named:
        rows, named = _with_gold(path, rows, encoding), {VALENCE: VALENCE}
        scale = scale or _GOLD_SCALE
    elif named:
        named = {d.lower(): table.column(name, "--rating") for d, name in named.items()}
    else:
        named = {d: found for d in AFFECT if (found := find_column(table.columns, d))}
        named = named or {VALENCE: table.column("rating", "--rating")}
    values = {}
    for dimension, name in named.items():
        numbers = numbers_of(path, rows, name)
        if np.isnan(numbers).all():
            raise MoodexError(f"{path} has no ratings under {name!r}: name others in --rating")
        ends = scale or _recognise_scale(table, rows, name, numbers)
        values[dimension] = rescale(path, rows, name, numbers, ends)
    return RatedTexts(path.name, rows.cells[text], values)


def _recognise_scale(table: Table, rows: Batch, name: str, numbers: Numbers) -> Scale:
    """Return the scale of the column `name`, if the layout of `table` has a known one."""
    is_headerless = not table.has_names and table.columns == _VADER_COLUMNS
    if is_on_unit_scale({name: numbers}):
        return UNIT_SCALE
    if is_headerless and np.nanmin(numbers) < 0 and np.nanmax(abs(numbers)) <= VADER_SCALE[1]:
        low, high = VADER_SCALE
    elif table.columns == _EMOBANK_COLUMNS:
        low, high = _EMOBANK_SCALE
    else:
        problem = describe_unknown_scale(name, numbers, rows.lines.to_numpy())
        raise MoodexError(f"{table.path}: {problem}: state it with --scale LOW HIGH")
    _log.warning(f"{table.path}: read {name} as {low:g} to {high:g}; --scale states another scale")
    return low, high


def _with_gold(path: Path, rows: Batch, encoding: str) -> Batch:
    """SemEval-2007 keeps the ratings in a file of their own, as an id and a number a line."""
    gold = path.with_name(path.name[: path.name.lower().rindex(".xml")] + _GOLD)
    pairs = (line.split(maxsplit=1) for line in text_lines(gold, encoding))
    valence = {pair[0]: pair[-1] for pair in pairs if len(pair) == 2}
    if missing := [name for name in rows.cells["id"] if name not in valence]:
        raise MoodexError(f"{gold} has no rating for the id {missing[0]}: check that it is whole")
    column = pl.Series(VALENCE, [valence[name] for name in rows.cells["id"]], pl.String)
    return Batch(rows.lines, rows.cells.with_columns(column))
