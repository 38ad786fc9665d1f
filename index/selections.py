"""A sub-corpus as a file: a table of its sentences. docs/formats.md specifies it."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl
import xxhash
from numpy.typing import NDArray

from moodex.errors import MoodexError
from moodex.index.atomic import atomic_write
from moodex.index.header import as_numbers, find_column, without_thousands
from moodex.index.reading import UndecodableError
from moodex.index.shard import Shard, first_sentences
from moodex.index.tables import open_table
from moodex.index.writing import resolve_format, write_rows

SELECTION_MARK, SELECTION_VERSION = "moodex_selection", 1
COLUMNS = ("sentence", "text", "corpus", SELECTION_MARK)

_NEEDED = tuple(name for name in COLUMNS if name != "text")
_CORPUS = re.compile(r"n([0-9]{1,18})-[0-9a-f]+")


def save_selection(shards: Sequence[Shard], path: Path) -> None:
    firsts = first_sentences(shards)
    constants = _corpus_name(shards, int(firsts[-1])), SELECTION_VERSION

    def batches() -> Iterator[pl.DataFrame]:
        for shard, first in zip(shards, firsts.tolist(), strict=False):
            rows = shard.sentences().to_frame().with_row_index()
            rows = rows.select(pl.col("index").cast(pl.Int64) + first + 1, "text")
            rows = rows.with_columns(a=pl.lit(constants[0]), b=constants[1]).filter(shard.mask())
            yield rows.rename(dict(zip(rows.columns, COLUMNS, strict=True)))

    format = resolve_format(path)
    with atomic_write(path) as file:
        write_rows(batches(), file, format)


def read_selection(shards: Sequence[Shard], path: Path) -> NDArray[np.bool_]:
    """For each sentence of the index, whether the file lists it."""
    try:
        return _listed(shards, path)
    except UndecodableError:
        raise MoodexError(f"{path} is not UTF-8 text: save it as CSV UTF-8, or as xlsx") from None


def _listed(shards: Sequence[Shard], path: Path) -> NDArray[np.bool_]:
    table = open_table(path, _NEEDED, only_with=())
    numbers, corpus, mark = (find_column(table.columns, name) for name in _NEEDED)
    if not (numbers and corpus and mark):
        raise MoodexError(
            f"{path} lacks one of the columns {', '.join(_NEEDED)}: "
            "give a file from moodex adapt --save-selection"
        )
    mask, sizes = np.zeros(first_sentences(shards)[-1], bool), dict[str, int]()
    for batch in (batch for batch in table.batches if len(batch.cells)):
        names, versions = (batch.cells[name].str.strip_chars() for name in (corpus, mark))
        for line in batch.lines.filter((names == "") | (versions == "")).head(1):
            raise MoodexError(
                f"{path}, line {line}: {corpus} or {mark} is empty: copy them from another row"
            )
        for version in versions.unique():
            if _whole_numbers(pl.Series([version]))[0] != SELECTION_VERSION:
                raise MoodexError(
                    f"{path}: its {SELECTION_MARK} is {version[:20]!r}, and this moodex reads "
                    f"{SELECTION_VERSION}: upgrade moodex, or select again"
                )
        for name in set(names.unique()) - set(sizes):
            sizes[name] = int(match[1]) if (match := _CORPUS.fullmatch(name)) else 0
            if name != _corpus_name(shards, sizes[name]):
                raise MoodexError(
                    f"{path} was selected from another corpus: give that index, or select again"
                )
        found = _whole_numbers(batch.cells[numbers]).fill_null(0)
        odd = (found < 1) | (found > names.replace_strict(sizes, return_dtype=pl.Int64))
        if odd.any():
            raise MoodexError(
                f"{path}, line {batch.lines.filter(odd)[0]}: its corpus has no sentence "
                f"{batch.cells[numbers].filter(odd)[0][:20]!r}: restore or delete the row"
            )
        mask[found.to_numpy() - 1] = True
    return mask


def _whole_numbers(cells: pl.Series) -> pl.Series:
    """A spreadsheet may have added marks for thousands or a decimal zero, and R writes 1e+05."""
    numbers = as_numbers(without_thousands(cells.str.strip_chars()))
    return numbers.set(numbers.fill_null(0.5) % 1 != 0, None).cast(pl.Int64, strict=False)


def _corpus_name(shards: Sequence[Shard], sentences: int) -> str:
    """From the lengths of the first sentences, so that it outlasts an append or a rebuild."""
    digest, left = xxhash.xxh3_64(), sentences
    for shard in shards:
        lengths = np.diff(shard.bounds()[: left + 1]).astype("<u4")
        digest.update(lengths.tobytes())
        left -= len(lengths)
    return f"n{sentences - left}-{digest.hexdigest()[:10]}"
