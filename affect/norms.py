"""Reading rated terms, from norms or from a lexicon, onto the scale [-1, 1]."""

import logging
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex.affect import layouts
from moodex.affect.layouts import Scale
from moodex.affect.long_layout import pivot_long_layout
from moodex.affect.ratings import CorpusRatings, Ratings, rated_terms, survives_tokenising
from moodex.affect.scales import UNIT_SCALE, checked_scale, describe_unknown_scale
from moodex.errors import MoodexError
from moodex.index.header import as_numbers, find_column, without_thousands
from moodex.index.reading import StrPath
from moodex.index.tables import Batch, open_table
from moodex.index.terms import MISSING, TERM_COLUMNS, term_column, without_senses
from moodex.index.tokens import Term

_MAX_SMALL_LEXICON_TERMS = 100

_log = logging.getLogger(__name__)


def read_norms(
    path: StrPath,
    *,
    scale: Scale | None = None,
    scales: Mapping[str, Scale] | None = None,
    dimensions: Sequence[str] = (),
    encoding: str = "utf-8",
    quiet: bool = False,
    among: Collection[str] = (),
) -> Ratings:
    """Read human ratings. `scale` is for every dimension, and `scales` for single ones.

    Without either, the file's layout must have a known scale. That, and rows merged or left out,
    are logged unless `quiet`. If the file has any dimensions that are `among` some names, only
    those are read.
    """
    scales = scales or {}
    return read_rows(Path(path), scale, scales, dimensions, encoding, quiet=quiet, among=among)[0]


def read_lexicon(
    path: StrPath,
    *,
    scale: Scale | None = None,
    scales: Mapping[str, Scale] | None = None,
    dimensions: Sequence[str] = (),
    encoding: str = "utf-8",
) -> Ratings:
    """Read a lexicon, or any table that `read_norms` takes. A small one may lack signs."""
    return read_rows(Path(path), scale, scales or {}, dimensions, encoding, as_lexicon=True)[0]


def read_rows(
    path: Path,
    scale: Scale | None,
    scales: Mapping[str, Scale],
    dimensions: Sequence[str],
    encoding: str,
    *,
    as_lexicon: bool = False,
    quiet: bool = False,
    among: Collection[str] = (),
) -> tuple[Ratings, Batch | None]:
    """The ratings and, of a lexicon that moodex saved, each term's row."""
    table, has_header = read_rated_table(path, encoding)
    language = lexicon_language(path, table.cells)
    table = _with_polarity_as_valence(table)
    table, is_association = pivot_long_layout(table) or (table, False)
    terms = term_column(table.cells)
    columns = layouts.rating_columns(path, table.cells, terms) if terms else []
    if terms is None or not columns or table.cells.is_empty():
        raise MoodexError(f"{path}: no terms with ratings: give rows under a header word,valence")
    unscaled = [column for column in columns if column.scale is None]
    recognised = layouts.recognise_scales(table.cells, unscaled, has_header) if unscaled else {}
    if is_association:
        recognised = {column.dimension: UNIT_SCALE for column in columns}
    available = [column.dimension for column in columns]
    stated = {name.lower(): value for name, value in scales.items()}
    chosen = [name.lower() for name in dimensions] or [d for d in available if d in among]
    for name in {*chosen, *stated}.difference(available):
        raise MoodexError(f"{path}: no dimension {name!r}: choose from {', '.join(available)}")
    columns = [column for column in columns if not chosen or column.dimension in chosen]

    raw = {column.dimension: numbers_of(path, table, column.column) for column in columns}
    if not as_lexicon and find_column(table.cells.columns, "source"):
        for name in raw:  # A rating that was adapted is no longer the one that people gave.
            if general := layouts.find_detail_column(table.cells.columns, name, layouts.GENERAL):
                given = numbers_of(path, table, general)
                raw[name] = np.where(np.isnan(given), raw[name], given)
    known = {c.dimension: s for c in columns if (s := stated.get(c.dimension) or scale or c.scale)}
    recognised = {d: s for d, s in recognised.items() if d in raw and d not in known}
    known |= recognised
    unknown = {d: v for d, v in raw.items() if d not in known and not np.isnan(v).all()}
    if unknown and not (as_lexicon and _is_small_positive_lexicon(unknown)):
        name, unscaled_ratings = next(iter(unknown.items()))
        other_options = f" or --scale-of {name}=LOW:HIGH, or pick other columns with --dimension"
        raise MoodexError(
            f"{path}: {describe_unknown_scale(name, unscaled_ratings, table.lines.to_numpy())}: "
            f"state it with --scale LOW HIGH{other_options if len(raw) > 1 else ''}"
        )
    known = dict.fromkeys(raw, UNIT_SCALE) | known
    values = np.column_stack([rescale(path, table, d, v, known[d]) for d, v in raw.items()])
    if not as_lexicon:
        _drop_estimates(path, table.cells, list(raw), values)
    own = {d: (float(known[d][0]), float(known[d][1])) for d in raw}
    labels, merged_terms, merged, rows, notes = merge_rows(path, table.cells[terms], values)
    if rescaled := {name: ends for name, ends in recognised.items() if ends != UNIT_SCALE}:
        shown = ", ".join(f"{name} {low:g} to {high:g}" for name, (low, high) in rescaled.items())
        notes.insert(0, f"read as {shown}; --scale states another scale")
    for note in () if quiet else notes:
        _log.warning(f"{path}: {note}")
    ratings = Ratings(str(path), labels, merged_terms, list(raw), merged, language, scales=own)
    if as_lexicon and find_column(table.cells.columns, layouts.LEXICON_MARK):
        places = np.array(rows)
        kept = Batch(table.lines[places], table.cells[places])
        details = lexicon_details(path, kept, list(raw), merged)
        return CorpusRatings(**vars(ratings), **details), kept
    return ratings, None


def lexicon_details(
    path: Path, table: Batch, dimensions: Sequence[str], values: NDArray[np.float64]
) -> dict[str, Any]:
    """The fields that `CorpusRatings` adds. A column that is missing counts as empty."""
    tones = _numbers_in(path, table, _cells(table, layouts.TONE))
    return {
        "hits": counts_of(path, table, "hits"),
        "human": ~layouts.estimated_cells(_cells(table, "source"), dimensions) & ~np.isnan(values),
        "tones": rescale(path, table, layouts.TONE, tones, (-1, 1)),
        "corpus_tokens": int(counts_of(path, table, layouts.CORPUS_TOKENS).max(initial=0)),
    }


def counts_of(path: Path, table: Batch, name: str) -> NDArray[np.int64]:
    plain = without_thousands(_cells(table, name))
    return np.nan_to_num(_numbers_in(path, table, plain)).clip(0, 1e18).astype(np.int64)


def _cells(table: Batch, name: str) -> pl.Series:
    found = find_column(table.cells.columns, name)
    return table.cells[found] if found else pl.repeat("", len(table.cells), eager=True)


def _numbers_in(path: Path, table: Batch, column: pl.Series) -> NDArray[np.float64]:
    return numbers_of(path, Batch(table.lines, column.to_frame()), column.name)


def read_rated_table(path: Path, encoding: str) -> tuple[Batch, bool]:
    """Return the whole table of ratings at `path`, and whether it has a header of its own."""
    expected = (*TERM_COLUMNS, *layouts.AFFECT)
    opened = open_table(path, expected, encoding=encoding, headerless=layouts.header_for)
    table = opened.whole()
    if names := layouts.joined_header(table.cells):
        return Batch(table.lines[1:], table.cells[1:].rename(names)), True
    return table, opened.has_names


def lexicon_language(path: Path, cells: pl.DataFrame) -> str | None:
    """The language that a moodex lexicon states, once its version is known to be readable."""
    mark, language = (find_column(cells.columns, n) for n in (layouts.LEXICON_MARK, "language"))
    if not mark:
        return None
    if (cells[mark].cast(pl.Float64, strict=False) > layouts.LEXICON_VERSION).any():
        raise MoodexError(f"{path} was written by a newer moodex: upgrade moodex to read it")
    return (cells[language][0].strip() or None) if language and len(cells) else None


def _drop_estimates(
    path: Path, cells: pl.DataFrame, dimensions: list[str], values: NDArray[np.float64]
) -> None:
    """A lexicon's estimates must not pass for human ratings."""
    source = find_column(cells.columns, "source")
    if source and find_column(cells.columns, layouts.LEXICON_MARK):
        estimated = layouts.estimated_cells(cells[source], dimensions) & ~np.isnan(values)
        values[estimated] = np.nan
        remedy = "to use them as norms, remove the column source"
        if np.isnan(values).all():
            raise MoodexError(f"{path} holds estimates, not human ratings: {remedy}")
        if estimated.any():
            _log.warning(f"{path}: left out {estimated.sum():,} estimate(s); {remedy}")


def _with_polarity_as_valence(table: Batch) -> Batch:
    """The General Inquirer marks words as positive or negative, which become 1 and -1."""
    if not {"Entry", "Positiv", "Negativ"}.issubset(table.cells.columns):
        return table
    sign = (pl.col("Positiv") != "").cast(pl.Int8) - (pl.col("Negativ") != "").cast(pl.Int8)
    cells = table.cells.select("Entry", valence=sign.cast(pl.String).replace("0", ""))
    return Batch(table.lines, cells)


def numbers_of(path: Path, table: Batch, column: str) -> NDArray[np.float64]:
    cells = table.cells[column].str.strip_chars()
    # No rating reaches a thousand, so a comma can only be a decimal one.
    numbers = as_numbers(cells)
    others = (~numbers.is_finite().fill_null(False)).arg_true()
    for row in others.filter(~cells[others].str.to_lowercase().is_in(MISSING)).head(1):
        raise MoodexError(
            f"{path}, line {table.lines[row]}: {cells[row][:40]!r} under {column!r} "
            "is not a number: correct it, or leave the cell empty"
        )
    return numbers.to_numpy()


def _is_small_positive_lexicon(ratings: Mapping[str, NDArray[np.float64]]) -> bool:
    """Whether a few terms are rated from 0 to 1, with a valence that is positive either way."""
    return all(
        len(values) < _MAX_SMALL_LEXICON_TERMS
        and np.nanmin(values) >= (0.5 if name in layouts.VALENCE_SYNONYMS else 0)
        and np.nanmax(values) <= 1
        for name, values in ratings.items()
    )


def rescale(
    path: Path, table: Batch, dimension: str, values: NDArray[np.float64], scale: Scale
) -> NDArray[np.float64]:
    low, high = checked_scale(scale)
    for row in np.flatnonzero((values < low) | (values > high))[:1].tolist():
        raise MoodexError(
            f"{path}, line {table.lines[row]}: {dimension} {values[row]:g} lies outside the scale "
            f"{low:g} to {high:g}: correct it, or state the scale with --scale LOW HIGH"
        )
    return (values - (low + high) / 2) / ((high - low) / 2)


def merge_rows(
    path: Path, written: pl.Series, values: NDArray[np.float64]
) -> tuple[list[str], list[Term], NDArray[np.float64], list[int], list[str]]:
    """One row a term: the lower-case row with no sense if there is one, or else the rows' mean.

    Gives the labels, terms and values, each term's first row, and notes for the user.
    """
    written = written.str.strip_chars()
    labels = without_senses(written).str.to_lowercase()
    plain = (labels == written).to_numpy()
    names = labels.to_list()
    terms = rated_terms(names)

    rows: dict[Term, int] = {}
    collisions: dict[int, list[int]] = {}
    lost = []
    for row in np.flatnonzero(~np.isnan(values).all(axis=1)).tolist():
        name, term = names[row], terms[row]
        if not (term and " ".join(term) == name) and not survives_tokenising(name, term):
            lost.append(name)
        elif (first := rows.setdefault(term, row)) != row:
            collisions.setdefault(first, [first]).append(row)
    if not rows:
        raise MoodexError(f"{path}: no word has a rating: give rows under a header word,valence")
    firsts, result = list(rows.values()), values.copy()
    for i, group in collisions.items():
        winners = values[[row for row in group if plain[row]] or group]
        counts = (~np.isnan(winners)).sum(axis=0)
        result[i] = np.nansum(winners, axis=0) / np.where(counts, counts, np.nan)
    notes = []
    if lost:
        notes.append(f"left out {len(lost):,} row(s) that are not words, such as {lost[0]!r}")
    if collisions:
        example = " and ".join(repr(written[row]) for row in collisions[min(collisions)][:2])
        notes.append(f"merged the rows of {len(collisions):,} term(s), such as {example}")
    return [names[row] for row in firsts], list(rows), result[firsts], firsts, notes
