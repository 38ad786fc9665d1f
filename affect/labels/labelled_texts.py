"""Texts with labels, and their folds."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from moodex import limits
from moodex.affect.texts.ngrams import Rows
from moodex.affect.texts.sources import (
    Texts,
    as_series,
    build_group_key,
    category_key,
    open_texts,
    whole_table,
)
from moodex.errors import MoodexError
from moodex.index.reading import StrPath

_NO_LABEL = ["", "na", "n/a", "#n/a", "nan"]
_MIN_TEXTS = 10

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LabelledTexts:
    name: str
    texts: pl.Series
    labels: pl.Series
    groups: pl.Series | None = None
    """Texts of one group, such as one person's, stay in one fold."""

    def numbered(self) -> tuple[list[str], Rows]:
        """The distinct labels, and each text's number among them, if they can be learnt."""
        names, numbers = np.unique(self.labels.to_numpy(), return_inverse=True)
        if not 2 <= len(names) <= min(limits.LABELS, len(numbers) / 2) or len(numbers) < _MIN_TEXTS:
            raise MoodexError(
                f"{self.name} has {len(names):,} distinct label(s) on {len(numbers):,} texts: give "
                f"at least {_MIN_TEXTS} texts, and a --label with 2 to {limits.LABELS} categories"
            )
        return names.tolist(), numbers

    def group_numbers(self) -> Rows | None:
        return None if self.groups is None else self.groups.rank("dense").to_numpy().astype(int) - 1


def labelled_texts(
    texts: Texts,
    labels: Texts,
    groups: Texts | None = None,
    *,
    positive: str | None = None,
    name: str = "the data",
    is_test: bool = False,
) -> LabelledTexts:
    """Rows with no text or no label are left out. `positive` is set against all other labels.

    Only a test set may lack that label.
    """
    columns = [as_series(c).fill_null("") for c in (texts, labels, groups) if c is not None]
    if len({*map(len, columns)}) > 1:
        raise MoodexError(f"{name}: the texts, labels and groups differ in number: give one each")
    rows = pl.DataFrame(dict(zip(("text", "label", "group"), columns, strict=False)))
    rows = rows.with_columns(pl.col("label").str.strip_chars(), build_group_key(pl.col("^group$")))
    kept = rows.filter(
        pl.col("text").str.strip_chars() != "", ~category_key(pl.col("label")).is_in(_NO_LABEL)
    )
    if len(kept) < len(rows):
        _log.warning(f"{name}: left out {len(rows) - len(kept):,} row(s) with no text or no label")
    if groups is not None and (kept["group"] == "").any():
        raise MoodexError(f"{name}: some texts have no group: fill the column of --group")
    # The first spelling stands for all.
    found = kept.select(pl.col("label").first().over(category_key(pl.col("label")))).to_series()
    if positive is not None:
        is_positive = kept.select(
            category_key(pl.col("label")) == category_key(pl.lit(str(positive)))
        )
        if not (chosen := is_positive.to_series()).any() and not is_test:
            present = ", ".join(found.unique(maintain_order=True)[:12].str.head(40))
            raise MoodexError(f"{name} has no label {positive!r}: give --positive one of {present}")
        spelt = str(found.filter(chosen).first() or positive)
        found = pl.Series(np.where(chosen, spelt, f"not {spelt}"))
    return LabelledTexts(name, kept["text"], found, kept.get_column("group", default=None))


def read_labelled_texts(
    path: StrPath,
    column: str | None,
    label: str,
    *,
    group: str | None = None,
    positive: str | None = None,
    encoding: str = "utf-8",
    is_test: bool = False,
) -> LabelledTexts:
    table, (text,) = open_texts(path, column, encoding)
    label = table.column(label, "--label")
    group = table.column(group, "--group") if group else None
    if label == text:
        raise MoodexError(f"{label!r} is named for both texts and labels: change --label")
    cells = whole_table(table).cells
    groups = cells[group] if group else None
    return labelled_texts(
        cells[text], cells[label], groups, positive=positive, name=Path(path).name, is_test=is_test
    )


def draw_folds(labels: Rows, groups: Rows | None, folds: int, seed: int) -> Rows:
    """Each text's fold. Whole groups are dealt out, or else each label's texts evenly."""
    random = np.random.default_rng(seed)
    if groups is not None:
        distinct, places = np.unique(groups, return_inverse=True)
        return random.permutation(len(distinct))[places] % folds
    return np.lexsort((random.random(len(labels)), labels)).argsort() % folds
