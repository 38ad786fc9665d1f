"""Mean scores by group, with confidence intervals."""

import logging
import math
from collections.abc import Sequence
from typing import Any

import polars as pl

from moodex.affect.texts.scoring import COVERAGE, free_name
from moodex.affect.texts.sources import (
    Columns,
    build_group_key,
    category_key,
    is_pandas,
    listed,
    require_columns,
)
from moodex.errors import MoodexError

MEASURES = ("score", "texts", "n", "mean", "sd", "low", "high")

_log = logging.getLogger(__name__)


def summarise(
    scored: Any, by: Columns, scores: Sequence[str], *, ignore_case: bool = False
) -> pl.DataFrame:
    """A row for each group and each of the columns `scores`, with Student's 95% interval.

    `scored` is a Polars or pandas frame, or batches. `n` counts the texts that have a score.
    Groups stand in order of appearance, and letter case tells them apart unless `ignore_case`.
    The interval is cut at -1 and 1, and for a coverage at 0, unless the column exceeds those.
    """
    from scipy.special import stdtrit

    by, scores = listed(by), listed(scores)
    if not (by and scores):
        raise MoodexError("a summary needs groups and scores: name a column for each")
    keys = [f"key {i}" for i in range(len(by))]
    build_key = category_key if ignore_case else build_group_key
    same = [build_key(pl.col(key)).alias(f"same {key}") for key in keys]
    parts: list[pl.DataFrame] = []

    def joined(tables: list[pl.DataFrame]) -> pl.DataFrame:
        grouped = pl.concat(tables).group_by(*same, "score", maintain_order=True)
        totals = grouped.agg(
            pl.col(keys).first(), pl.col("texts", "n", "sum", "squares").sum(), pl.col("peak").max()
        )
        return totals.select(tables[0].columns)

    for batch in [scored] if hasattr(scored, "columns") else scored:
        require_columns(batch, [*by, *scores])
        groups = pl.DataFrame({k: _column(batch, name) for k, name in zip(keys, by, strict=True)})
        groups = groups.with_columns(pl.col(pl.String).str.strip_chars())
        parts.append(joined([_counted(groups, name, _column(batch, name)) for name in scores]))
        if sum(map(len, parts)) > 2 * len(parts[0]):  # Memory stays flat, and time linear.
            parts = [joined(parts)]
    totals = joined(parts)

    n = pl.when(pl.col("n") > 0).then("n")
    mean = pl.col("sum") / n
    spread = ((pl.col("squares") - n * mean**2).clip(0) / pl.when(n > 1).then(n - 1)).sqrt()
    factors = pl.Series(stdtrit((totals["n"] - 1).clip(1).to_numpy(), 0.975))
    reach = spread / n.sqrt() * factors
    upper_bound = pl.when(pl.col("peak").max().over("score") <= 1).then(1).otherwise(math.inf)
    lower_bound = pl.when(pl.col("score").str.ends_with(COVERAGE)).then(0).otherwise(-upper_bound)
    low, high = (mean - reach).clip(lower_bound), (mean + reach).clip(None, upper_bound)
    table = (
        totals.with_columns(mean=mean, sd=spread, low=low, high=high)
        .with_row_index()
        .sort(pl.col("index").min().over(same), "index")
    )
    if not ignore_case:
        _warn_of_case_variants(totals.select(same).unique(maintain_order=True))
    measures = table.select(MEASURES).with_columns(pl.col(pl.Float64).round(4) + 0.0)
    named = {name: table[key] for name, key in zip(by, keys, strict=True)}
    return pl.DataFrame(named | {free_name(column.name, by): column for column in measures})


def _warn_of_case_variants(groups: pl.DataFrame) -> None:
    variants = groups.filter(groups.select(category_key(pl.all())).is_duplicated())
    if len(variants):
        _log.warning(
            f"{len(variants):,} groups differ from another only in letter case, such as "
            f"{' '.join(map(str, variants.row(0)))[:40]!r}: --ignore-case merges them"
        )


def _column(batch: Any, name: str) -> pl.Series:
    if is_pandas(batch):
        return pl.Series(batch[name].to_numpy(object, na_value=None).tolist(), strict=False)
    return pl.Series(batch[name])


def _counted(groups: pl.DataFrame, name: str, scores: pl.Series) -> pl.DataFrame:
    scores = scores.cast(pl.Float64).fill_nan(None)
    return groups.with_columns(
        score=pl.lit(name),
        texts=pl.lit(1, pl.Int64),
        n=scores.is_not_null().cast(pl.Int64),
        sum=scores,
        squares=scores**2,
        peak=scores.abs(),
    )
