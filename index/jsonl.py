"""Reading JSON Lines as records, and as a table."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from moodex.errors import MoodexError
from moodex.index.reading import OnRead, text_lines
from moodex.index.row_batches import Batch, Row, add_values, batched
from moodex.index.typed_values import ABSENT, ColumnTypes, as_cell

type Record = tuple[int, dict[str, Any]]
"""A JSON object and its line number."""

_TYPE_INFERENCE_BATCH_SIZE = 1000


def open_jsonl(
    path: Path, encoding: str, on_read: OnRead, typed_format: str | None
) -> tuple[list[str], Iterator[Batch]]:
    """Return the columns and batches. A first pass finds the keys, and for Parquet their types."""
    keys: dict[str, Any] = {}
    column_types = ColumnTypes() if typed_format == "parquet" else None
    records = (record for _, record in read_json_records(path, encoding))
    for chunk in itertools.batched(records, _TYPE_INFERENCE_BATCH_SIZE, strict=False):
        keys |= dict.fromkeys(itertools.chain.from_iterable(chunk))
        if column_types:
            for key in keys:
                column_types.observe(key, [record.get(key) for record in chunk])
    pending_rows: list[list[Any]] = []

    def read_cells() -> Iterator[Row]:
        for line, record in read_json_records(path, encoding, on_read):
            values = [record.get(key, ABSENT) for key in keys]
            if typed_format:
                pending_rows.append(values)
            yield line, [*map(as_cell, values)]

    def read_batches() -> Iterator[Batch]:
        for batch in batched(read_cells(), list(keys)):
            yield add_values(batch, pending_rows, column_types) if typed_format else batch
            pending_rows.clear()

    return list(keys), read_batches()


def read_json_records(path: Path, encoding: str, on_read: OnRead = None) -> Iterator[Record]:
    decode = msgspec.json.Decoder(dict).decode
    for number, line in enumerate(text_lines(path, encoding, on_read), 1):
        try:
            record = decode(line)
        except ValueError, RecursionError:
            if line.strip():
                yield from ((number, r) for r in _parse_leniently(f"{path}, line {number}", line))
        else:
            yield number, record


def _parse_leniently(location: str, line: str) -> list[dict[str, Any]]:
    """Python's slower parser also takes NaN and half an emoji, which strict JSON forbids.

    An array of objects is taken too, since that is how a lexicon is saved as `.json`.
    """
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = f"broken JSON ({getattr(error, 'msg', 'too deep or too long')})"
    else:
        records = record if isinstance(record, list) else [record]
        if all(isinstance(one, dict) for one in records):
            return records
        cause = "not a JSON object"
    raise MoodexError(f"{location}: {cause}: each line must be one whole object")
