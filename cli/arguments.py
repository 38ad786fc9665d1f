"""Checks on positional arguments."""

import os
from collections.abc import Iterable
from pathlib import Path

from moodex.errors import MoodexError

_DATA_SUFFIXES = {".txt", ".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xls"}


def reject_file_names(arguments: Iterable[str], hint: str) -> None:
    """Refuse a file's name where a text, term or query is expected. `hint` ends the message."""
    from moodex.index.reading import content_suffix

    for argument in arguments:
        path = Path(argument)
        is_spelt_as_file = argument.split() == [argument] and "://" not in argument
        has_data_suffix = bool(path.name) and content_suffix(path) in _DATA_SUFFIXES
        # A plain word stays a word, even if a file has that name.
        exists = (path.suffix or os.sep in argument) and path.is_file()
        if exists or (is_spelt_as_file and has_data_suffix):
            raise MoodexError(f"{argument} is a file's name: {hint}")
