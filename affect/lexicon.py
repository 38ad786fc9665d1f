"""A lexicon with its details, as a table and as a file."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex.affect import layouts
from moodex.affect.filters import passing
from moodex.affect.layouts import DEVIATION, ESTIMATE, GENERAL, LEXICON_MARK, SCALE, Scale
from moodex.affect.norms import (
    counts_of,
    lexicon_details,
    lexicon_language,
    numbers_of,
    read_rated_table,
    read_rows,
    rescale,
)
from moodex.affect.ratings import CorpusRatings, Ratings, rated_terms, with_details
from moodex.affect.scales import UNIT_SCALE, checked_scale
from moodex.affect.vader import VADER_SCALE, vader_lines
from moodex.errors import MoodexError
from moodex.index import tokens
from moodex.index.atomic import atomic_write
from moodex.index.header import find_column
from moodex.index.reading import StrPath
from moodex.index.similarity import Numbers
from moodex.index.tables import Batch
from moodex.index.writing import resolve_format, write_rows

if TYPE_CHECKING:
    from moodex.affect.word_model import WordModel

type Shown = Scale | Literal["own"] | None
"""The scale to show ratings on: its ends, that of the norms, or -1 to 1."""

DECIMALS = 4
FORMATS = ("csv", "tsv", "json", "jsonl", "parquet", "xlsx", "vader")
_REQUIRED = ("term", "hits", "source", LEXICON_MARK)


@dataclass(frozen=True)
class Lexicon(CorpusRatings):
    deviations: Numbers
    """Of the estimates' errors. 90% of human ratings lie within 1.645 of them."""
    model: WordModel | None = None
    added: Sequence[pl.Series] = ()
    """A user's own columns, as text."""
    general: Numbers | None = None
    """In an adapted lexicon, the ratings as they were. `human` then speaks of these."""
    domain_hits: NDArray[np.int64] | None = None
    estimates: Numbers | None = None
    """In the lexicon of a sub-corpus, the model's estimates, for terms with human ratings too."""
    sub_corpus: str | None = None
    """The conditions that chose it."""

    def take(self, rows: NDArray[np.intp], labels: list[str]) -> Lexicon:
        arrays: dict[str, Any] = {
            name: part[rows] for name, part in vars(self).items() if isinstance(part, np.ndarray)
        }
        terms, added = [self.terms[row] for row in rows.tolist()], [c[rows] for c in self.added]
        return replace(self, labels=labels, terms=terms, added=added, **arrays)

    def as_norms(self) -> Ratings:
        """Its human ratings alone."""
        values = self.values if self.general is None else self.general
        return Ratings.as_norms(replace(self, values=np.where(self.human, values, np.nan)))

    def table(self, filters: Sequence[str] = (), scale: Shown = None) -> pl.DataFrame:
        """The lexicon as it is saved. `filters` such as `valence>7` speak of the scale shown."""
        table, kept = self._shown(filters, scale)
        return table.filter(kept)

    def save(
        self,
        path: StrPath,
        filters: Sequence[str] = (),
        scale: Shown = None,
        format: str | None = None,
    ) -> pl.DataFrame:
        """Write `table`, as CSV or as the name or `format` asks, and return the rows written."""
        require_format(format or "csv", self.dimensions)
        format = resolve_format(Path(path), format)
        table, kept = self._shown(filters, scale)
        with atomic_write(Path(path)) as file:
            if format == "vader":
                table, lines = vader_lines(self.table(scale=VADER_SCALE).filter(kept))
                file.write(lines.encode())
            else:
                write_rows([table := table.filter(kept)], file, format)
        return table

    def passing(
        self, table: pl.DataFrame, filters: Sequence[str], scale: Shown = None
    ) -> pl.Series:
        """Which rows of its whole `table` on that scale pass the filters."""
        scales = shown_scales(self.dimensions, self.scales, scale)
        return passing(table, filters, scales, self.terms, self.human & ~self.moved())

    def moved(self, rows: NDArray[np.integer] | slice = slice(None)) -> NDArray[np.bool_]:
        """Which ratings an adaptation has changed."""
        before = self.values if self.general is None else self.general
        return np.not_equal(self.values[rows], before[rows])

    def _shown(self, filters: Sequence[str], scale: Shown) -> tuple[pl.DataFrame, pl.Series]:
        """Every row on a scale, and which of them pass."""
        ratings, general = dict[str, Numbers](), dict[str, Numbers]()
        estimates, deviations, stated = dict[str, Numbers](), {}, {}
        scales = shown_scales(self.dimensions, self.scales, scale)
        for i, (name, (low, high)) in enumerate(scales.items()):
            middle, half = (low + high) / 2, (high - low) / 2
            decimals = DECIMALS - math.ceil(math.log10(half))
            for columns, ending, values in (
                (ratings, "", self.values),
                (general, GENERAL, self.general),
                (estimates, ESTIMATE, self.estimates),
            ):
                if values is not None:
                    shown = (values[:, i] * half + middle).round(decimals).clip(low, high)
                    columns[name + ending] = shown + 0.0
            deviations[name + DEVIATION] = (self.deviations[:, i] * half).round(decimals)
            if (low, high) != UNIT_SCALE:
                stated[name + SCALE] = pl.lit(f"{low:.15g} to {high:.15g}")
        labels = pl.Series(self.labels, dtype=pl.String)
        details = {"hits": self.hits, "source": self._sources(), **deviations}
        version = layouts.PLAIN_VERSION
        if general:
            version = layouts.ADAPTED_VERSION
            details |= {**general, layouts.DOMAIN_HITS: self.domain_hits}
        if estimates:
            version = layouts.LEXICON_VERSION
            details |= estimates
            stated[layouts.SUB_CORPUS] = pl.lit(self.sub_corpus, pl.String)
        if not np.isnan(self.tones).all():
            details[layouts.TONE] = self.tones
        table = pl.DataFrame({"term": labels, **ratings, **details}, nan_to_null=True)
        table = table.with_columns(*self.added, **stated).with_columns(
            language=pl.lit(self.language, pl.String),
            **{layouts.CORPUS_TOKENS: pl.lit(self.corpus_tokens or None, pl.Int64)},
            tokenizer=tokens.VERSION,
            **{LEXICON_MARK: version},
        )
        return table, self.passing(table, filters, scale)

    def _sources(self) -> pl.Series:
        source = np.where(np.isnan(self.values).all(axis=1), "", "estimated").astype(object)
        source[self.human.all(axis=1)] = "human"
        for row in np.flatnonzero(self.human.any(axis=1) & ~self.human.all(axis=1)):
            source[row] = "human " + "+".join(np.array(self.dimensions)[self.human[row]])
        for row in np.flatnonzero((self.human & self.moved()).any(axis=1)):
            source[row] = source[row].replace("human", "adapted", 1)
        return pl.Series(source.tolist(), dtype=pl.String).replace("", None)


def require_format(format: str, dimensions: Sequence[str]) -> None:
    if format not in FORMATS:
        raise MoodexError(f"there is no format {format!r}: choose from {', '.join(FORMATS)}")
    if format == "vader" and "valence" not in dimensions:
        raise MoodexError("VADER's format holds valence, which is not rated here: write CSV")


def shown_scales(
    dimensions: Sequence[str], own: Mapping[str, Scale], scale: Shown
) -> dict[str, Scale]:
    if isinstance(scale, str):
        if scale != "own":
            raise MoodexError(f"there is no scale {scale!r}: give 'own', or its two ends")
        return {name: own.get(name, UNIT_SCALE) for name in dimensions}
    return dict.fromkeys(dimensions, checked_scale(scale or UNIT_SCALE))


def load_lexicon(path: StrPath, encoding: str = "utf-8") -> Lexicon:
    """A lexicon that moodex saved, row by row, with its details and any columns added since."""
    path = Path(path)
    table, _ = read_rated_table(path, encoding)
    language = lexicon_language(path, table.cells)
    added = layouts.added_columns(table.cells.columns)
    cells = table.cells[[name for name in table.cells.columns if name not in added]]
    term, hits, source, mark = (find_column(cells.columns, name) for name in _REQUIRED)
    rated = layouts.rating_columns(path, cells, term) if term and mark else []
    if not (term and hits and source and rated):
        raise MoodexError(
            f"{path} lacks ratings or one of the columns {', '.join(_REQUIRED)}: "
            "give a file from moodex lexicon"
        )
    scales = {column.dimension: column.scale or UNIT_SCALE for column in rated}
    values = np.column_stack(
        [
            rescale(path, table, name, numbers_of(path, table, column.column), scale)
            for column, (name, scale) in zip(rated, scales.items(), strict=True)
        ]
    )
    used = {term, *(column.column for column in rated), *(name + SCALE for name in scales)}
    others = (
        c
        for c in table.cells
        if c.name not in used and not layouts.is_lexicon_detail(c.name, cells.columns)
    )
    return Lexicon(
        origin=str(path),
        labels=(labels := cells[term].to_list()),
        terms=rated_terms(labels),
        dimensions=list(scales),
        values=values,
        language=language,
        scales=scales,
        **lexicon_details(path, table, list(scales), values),
        **_estimate_details(path, table, scales),
        added=[column for column in others if (column != "").any()],
    )


def open_lexicon(path: StrPath, *, scale: Scale | None = None, encoding: str = "utf-8") -> Lexicon:
    """The ratings that `score` reads from any table, with whatever details it has of them."""
    ratings, rows = read_rows(Path(path), scale, {}, (), encoding, as_lexicon=True)
    if rows is None:
        return Lexicon(**vars(with_details(ratings)), deviations=ratings.values * np.nan)
    return Lexicon(**vars(ratings), **_estimate_details(Path(path), rows, ratings.scales))


def _estimate_details(path: Path, table: Batch, scales: Mapping[str, Scale]) -> dict[str, Any]:
    """The uncertainties, and the columns of an adapted lexicon or of a sub-corpus's."""
    names = table.cells.columns
    deviations, general, estimates = np.full((3, len(table.cells), len(scales)), np.nan)
    details: dict[str, Any] = {"deviations": deviations}
    for i, (name, (low, high)) in enumerate(scales.items()):
        for key, suffix, values in (
            ("general", GENERAL, general),
            ("estimates", ESTIMATE, estimates),
        ):
            if column := layouts.find_detail_column(names, name, suffix):
                ratings = numbers_of(path, table, column)
                values[:, i] = rescale(path, table, name, ratings, (low, high))
                details[key] = values
        if stated := find_column(names, name + DEVIATION):
            deviations[:, i] = numbers_of(path, table, stated) / ((high - low) / 2)
    if "general" in details:
        details["domain_hits"] = counts_of(path, table, layouts.DOMAIN_HITS)
    if "estimates" in details and (column := find_column(names, layouts.SUB_CORPUS)):
        details["sub_corpus"] = table.cells[column].first()
    return details
