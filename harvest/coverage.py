"""How well a harvest covers its vocabulary."""

from dataclasses import dataclass

import polars as pl

from moodex.harvest.store import Ledger

THIN = 20
"""A word with fewer snippets than this, and than were asked for, is thin."""


@dataclass(frozen=True)
class Coverage:
    """Over all runs. `done` includes the `empty` and the `thin` words."""

    words: int
    done: int
    empty: int
    thin: int
    failed: int
    snippets: int
    table: pl.DataFrame
    """For each `word`, its `snippets`, its `status`, and the `reason` if it failed."""

    @property
    def complete(self) -> bool:
        return self.done == self.words

    def __str__(self) -> str:
        return (
            f"{self.done:,} of {self.words:,} words done ({self.empty:,} empty, "
            f"{self.thin:,} thin), {self.failed:,} failed, {self.snippets:,} snippets"
        )


def coverage(words: dict[str, str], ledger: Ledger, per_word: int) -> Coverage:
    """`words` holds each word under its key."""
    snippets = pl.Series("snippets", [*map(ledger.done.get, words)], pl.Int64)
    reasons = pl.Series("reason", [*map(ledger.failed.get, words)], pl.String)
    status = pl.select(
        status=pl.when(snippets == 0)
        .then(pl.lit("empty"))
        .when(snippets < min(THIN, per_word))
        .then(pl.lit("thin"))
        .when(snippets.is_not_null())
        .then(pl.lit("done"))
        .when(reasons.is_not_null())
        .then(pl.lit("failed"))
        .otherwise(pl.lit("waiting"))
    ).to_series()
    table = pl.DataFrame([pl.Series("word", [*words.values()]), snippets, status, reasons])
    empty, thin, failed = (int((status == name).sum()) for name in ("empty", "thin", "failed"))
    return Coverage(len(words), snippets.count(), empty, thin, failed, int(snippets.sum()), table)
