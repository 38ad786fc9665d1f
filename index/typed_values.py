"""The typed values of a table's cells, for an output that passes the user's columns through.

JSON and xlsx have a type for each cell, so values bound for them travel as Python objects in
columns of dtype Object. Parquet has a type for each column, which `ColumnTypes` infers.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

TYPED_FORMATS = ("json", "jsonl", "parquet", "xlsx")

ABSENT: Any = type("Absent", (), {})()
"""The value of a key that a JSON record lacks, as opposed to null."""

MAX_EXACT_INTEGER = 2**53
"""A float64, as which a sheet stores every number, holds the integers up to this exactly."""

_SMALL_INTEGERS = pl.Int32()
"""Stands for a batch of integers up to `MAX_EXACT_INTEGER`."""
_SUPERTYPES: dict[frozenset[pl.DataType | None], pl.DataType | None] = {
    frozenset({_SMALL_INTEGERS}): pl.Int64(),
    frozenset({_SMALL_INTEGERS, pl.Int64()}): pl.Int64(),
    frozenset({_SMALL_INTEGERS, pl.Float64()}): pl.Float64(),
}


def as_cell(value: object) -> str:
    """Return the text of any value: empty if it is missing, and JSON if it is not a string."""
    if isinstance(value, str) and value.isascii():
        return value
    # pandas marks a missing value as NaN, NaT or NA.
    if value is None or value is ABSENT or type(value).__name__ == "NAType" or value != value:
        return ""
    value = value.item() if isinstance(value, np.generic) else value
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    # JSON can escape half an emoji, as truncated tweets do, and that is not valid Unicode.
    return text.encode(errors="replace").decode()


def build_object_column(name: str, values: Sequence[Any]) -> pl.Series:
    """Return a column that holds each value as the Python object that it is."""
    return pl.Series(name, values, pl.Object)


class ColumnTypes:
    """Finds for each column one dtype that holds all of its values without loss."""

    def __init__(self) -> None:
        self._batch_dtypes = defaultdict[str, set[pl.DataType | None]](set)

    def observe(self, name: str, values: Sequence[Any]) -> None:
        """Take account of one batch of a column's values."""
        if present := [value for value in values if value is not None and value is not ABSENT]:
            self._batch_dtypes[name].add(_infer_lossless_dtype(present))

    def build_column(self, values: Sequence[Any], texts: pl.Series) -> pl.Series:
        """Return observed `values` in their column's dtype, or their `texts` if it has none."""
        values = [None if value is ABSENT else value for value in values]
        dtype = _SUPERTYPES.get(dtypes := frozenset(self._batch_dtypes[texts.name]))
        if dtype is None and len(dtypes) == 1:
            (dtype,) = dtypes
        if dtype is not None:
            return pl.Series(texts.name, values, dtype, strict=False)
        return texts.set(pl.Series([value is None for value in values], dtype=pl.Boolean), None)


def _infer_lossless_dtype(values: list[Any]) -> pl.DataType | None:
    """None for text, and for values that only text can hold."""
    classes = set(map(type, values))
    if classes == {int} and max(map(abs, values)) <= MAX_EXACT_INTEGER:
        return _SMALL_INTEGERS
    if classes == {float}:
        return pl.Float64()
    if classes == {str} or (len(classes) > 1 and classes != {int, float}):
        return None
    try:
        series = pl.Series(values, strict=classes != {int, float})
    except OverflowError, TypeError, ValueError, pl.exceptions.PolarsError:
        return None
    # Parquet has no struct without fields.
    is_storable = series.dtype != pl.Object and "Struct({})" not in repr(series.dtype)
    return series.dtype if is_storable and series.to_list() == values else None
