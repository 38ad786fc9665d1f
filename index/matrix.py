"""Counts or similarities for every pair from two term lists, and their files."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex import limits
from moodex.errors import MoodexError
from moodex.index.atomic import atomic_write
from moodex.index.pairs import count_pairs
from moodex.index.query import checked_distance, distance_range
from moodex.index.reading import StrPath
from moodex.index.shard import Shard
from moodex.index.similarity import MEASURES
from moodex.index.tokens import Term, terms_of, without_skin_tones
from moodex.index.writing import parquet_bytes, resolve_format, write_csv

ROW_COLUMN = "row_term"
METRICS = ("hits", *MEASURES)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Matrix:
    rows: list[str]
    cols: list[str]
    values: NDArray[np.signedinteger] | NDArray[np.float32]

    def save(self, path: StrPath) -> None:
        """Write `.npz` (arrays `values`, `rows`, `cols`), `.parquet`, or else CSV."""
        path = Path(path)
        suffix = path.suffix.lower()
        with atomic_write(path) as file:
            if suffix == ".npz":
                np.savez(file, values=self.values, rows=self.rows, cols=self.cols)
            elif suffix == ".parquet":
                if ROW_COLUMN in self.cols:
                    raise MoodexError(f"{path}: a term cannot be {ROW_COLUMN}: name a .npz file")
                # Parquet's names must differ, and a repeated term's columns are equal anyway.
                columns = {term: self.values[:, i] for i, term in enumerate(self.cols)}
                rows = pl.Series(ROW_COLUMN, self.rows)
                file.write(parquet_bytes(pl.DataFrame(columns).insert_column(0, rows)))
            elif resolve_format(path) not in ("csv", "tsv"):
                raise MoodexError(f"{path}: a matrix is not written as {suffix}: name a .csv file")
            else:
                step = max(1, 4_000_000 // len(self.cols))
                batches = (
                    pl.from_numpy(self.values[i : i + step], orient="row").insert_column(
                        0, pl.Series(ROW_COLUMN, self.rows[i : i + step])
                    )
                    for i in range(0, len(self.rows), step)
                )
                write_csv(
                    [ROW_COLUMN, *self.cols], batches, file, tabs=resolve_format(path) == "tsv"
                )


def pair_matrix(
    shards: Sequence[Shard],
    rows: Sequence[str],
    cols: Sequence[str],
    near: int | None,
    at: int | None,
    by_document: bool,
    metric: str,
    window: int | None,
) -> Matrix:
    rows, cols = ([texts] if isinstance(texts, str) else texts for texts in (rows, cols))
    if metric not in METRICS:
        raise MoodexError(f"there is no metric {metric!r}: choose from {', '.join(METRICS)}")
    nearest, farthest = distance_range(near, at)
    if not 0 < len(rows) * len(cols) <= limits.MATRIX_CELLS:
        raise MoodexError(
            f"a matrix has 1 to {limits.MATRIX_CELLS:,} cells, not {len(rows):,} x {len(cols):,}: "
            "change the term lists"
        )
    if metric == "cosine":
        if farthest or by_document:
            raise MoodexError(
                "cosine compares contexts: give --window, not --near, --at or --scope"
            )
        from moodex.index.shared_contexts import count_shared_contexts

        (row_terms, row_ids), (col_terms, col_ids) = (
            _distinct([*map(without_skin_tones, texts)]) for texts in (rows, cols)
        )
        width = checked_distance(1 if window is None else window)
        counts = count_shared_contexts(shards, row_terms, col_terms, width)
    elif window is not None:
        raise MoodexError(f"--window is for the metric cosine: for {metric}, give --near or --at")
    else:
        (row_terms, row_ids), (col_terms, col_ids) = _distinct(rows), _distinct(cols)
        counts = count_pairs(shards, row_terms, col_terms, nearest, farthest, by_document)
    values = counts.joint if metric == "hits" else counts.measured(MEASURES[metric])
    del counts  # So that there are never more than two tables.
    if values.shape != (len(rows), len(cols)):
        values = values[np.ix_(row_ids, col_ids)]
    return Matrix(list(rows), list(cols), values)


def _distinct(texts: Sequence[str]) -> tuple[list[Term], list[int]]:
    terms = terms_of(texts)
    if () in terms:
        _log.warning(f"{texts[terms.index(())]!r} holds no word, so its counts are 0")
    numbers = {term: i for i, term in enumerate(dict.fromkeys(terms))}
    return list(numbers), [numbers[term] for term in terms]
