"""Each term's share of a text's rating, for reading on a terminal."""

import itertools
from collections.abc import Iterable, Iterator

import polars as pl

from moodex.affect.texts.shares import COLUMN, NOTE, ROW, SHARE, TERM
from moodex.cli.output import table_lines

_NOTABLE = 0.02
_GREEN, _RED, _FAINT, _BOLD = 32, 31, 2, 1
_TOTAL = "(total)"


def share_lines(batches: Iterable[pl.DataFrame], coloured: bool) -> Iterator[str]:
    """A table with a total under each text. The first dimension gives a row its colour."""
    shown, styled = itertools.tee(map(_with_totals, batches))
    styles = itertools.chain([_BOLD], (style for batch in styled for style in _styles(batch)))
    for line, style in zip(table_lines(shown), styles, strict=True):
        yield f"\x1b[{style}m{line}\x1b[0m" if coloured else line


def _with_totals(batch: pl.DataFrame) -> pl.DataFrame:
    keys, shares = [k for k in (ROW, COLUMN) if k in batch], pl.col(f"^.*{SHARE}$")
    totals = (
        batch.with_row_index()
        .group_by(keys)
        .agg(pl.col("index").max(), pl.when(shares.count() > 0).then(shares.sum()).name.keep())
        .with_columns(pl.lit(_TOTAL).alias(TERM))
    )
    rows = pl.concat([batch.with_row_index(), totals], how="diagonal")
    return rows.sort("index", maintain_order=True).select(pl.exclude("index", NOTE), NOTE)


def _styles(batch: pl.DataFrame) -> Iterator[int]:
    first = next(name for name in batch.columns if name.endswith(SHARE))
    for term, share in zip(batch[TERM], batch[first].fill_null(0), strict=True):
        colour = _GREEN if share >= _NOTABLE else _RED if share <= -_NOTABLE else _FAINT
        yield _BOLD if term == _TOTAL else colour
