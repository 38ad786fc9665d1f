"""The scorer that users call, on strings, columns, tables and files."""

import functools
import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, overload

import numpy as np
import polars as pl

from moodex.affect.ratings import Ratings
from moodex.affect.texts.default_scorer import DefaultScorer
from moodex.affect.texts.fusion import SCHEMES, Fusion, FusionScorer, read_fusion
from moodex.affect.texts.rules import Rules, language_of, languages, read_rules, rules_for
from moodex.affect.texts.screening import ForeignTextReport, LanguageFilter, is_non_answer
from moodex.affect.texts.shares import COLUMN, ROW, located, share_table
from moodex.affect.texts.sources import (
    Columns,
    Texts,
    as_lexicon,
    as_series,
    is_pandas,
    listed,
    open_texts,
    require_columns,
)
from moodex.errors import MoodexError
from moodex.index import tables
from moodex.index.header import find_column
from moodex.index.reading import StrPath
from moodex.index.threads import threaded_map
from moodex.index.typed_values import as_cell

COVERAGE = "coverage"
PREFIX = "moodex_"

type Scores = dict[str, float | None]

_EXPLAINED_AT_ONCE = 1000

_log = logging.getLogger(__name__)


class Scorer:
    """Rates texts from -1 to 1 on each dimension of a lexicon. Threads may share one.

    `fusion` picks one of the 2013 paper's models: a scheme's name, a fitted one, or its file.
    `rules` is a file to use in place of the language's own. Unless `warm`, compiled code is loaded
    only once a large batch comes, which suits a process that scores a few texts and ends.

    A non-answer such as `N/A` gets no ratings. Nor does a text in another language than the
    lexicon's, unless `any_language`.
    """

    def __init__(
        self,
        lexicon: Ratings | StrPath,
        language: str | None = None,
        *,
        fusion: Fusion | StrPath | None = None,
        all_words: bool = False,
        rules: Rules | StrPath | None = None,
        warm: bool = True,
        any_language: bool = False,
    ) -> None:
        lexicon = as_lexicon(lexicon)
        self.dimensions = lexicon.dimensions
        self.language = language = language_of(lexicon, language)
        self.columns = [*self.dimensions, COVERAGE]
        self._schema = pl.Schema(dict.fromkeys(self.columns, pl.Float64))
        if COVERAGE in self.dimensions:
            raise MoodexError(f"{lexicon.origin}: scores have their own {COVERAGE}: rename yours")
        self._rater: DefaultScorer | FusionScorer
        if fusion is not None:
            if rules:
                raise MoodexError(
                    "the paper's fusion knows no rules: leave out --rules or --fusion"
                )
            fusion = _chosen(fusion, all_words)
            self._rater = FusionScorer(lexicon, fusion, language)
        elif all_words:
            raise MoodexError("--all-words belongs to the paper's models: add --fusion linear")
        else:
            if not rules and language not in languages():
                _log.warning(
                    f"negation and intensifiers are not read: there are rules for "
                    f"{' and '.join(languages())}, so name one in --lang, or give a file in --rules"
                    if not language
                    else f"there are no rules for {language!r}, so negation and intensifiers are "
                    "not read: give a file in --rules"
                )
            if not isinstance(rules, Rules):
                rules = read_rules(rules) if rules else rules_for(language)
            self._rater = DefaultScorer(lexicon, rules, language == "en")
        stated_language = language or (fusion.language if isinstance(fusion, Fusion) else None)
        self._language_filter = LanguageFilter(lexicon, stated_language, not any_language)
        self._again = functools.partial(
            Scorer,
            lexicon,
            language,
            fusion=fusion,
            rules=rules,
            warm=warm,
            any_language=any_language,
        )
        if warm:
            self._rater.warm()

    def __reduce__(self) -> tuple[Any, ...]:
        return self._again, ()

    @overload
    def __call__(self, texts: str | None) -> Scores: ...
    @overload
    def __call__(self, texts: Iterable[str | None]) -> Any: ...
    def __call__(self, texts: Texts | None) -> Any:
        """A dict for a string, a pandas or Polars frame for such a column, else a list of dicts."""
        if isinstance(texts, str):
            row = self._rate_one(texts, report := ForeignTextReport())
            self._language_filter.log_report(report)
            row = row or [*[math.nan] * len(self.dimensions), 0.0]
            return {k: v if v == v else None for k, v in zip(self.columns, row, strict=True)}
        if not isinstance(texts, Iterable):  # A missing value, as `apply` passes it.
            return self(as_cell(texts))
        if is_pandas(texts):
            import pandas

            index = texts.index if isinstance(texts, pandas.Series) else None
            return pandas.DataFrame(self.score(texts).to_numpy(), index, self.columns)
        return self.score(texts) if isinstance(texts, pl.Series) else self.score(texts).to_dicts()

    def score(self, texts: Texts) -> pl.DataFrame:
        """A row a text: its ratings (null if no term is known) and its share of known tokens."""
        if isinstance(texts, str):
            return pl.DataFrame([[*self(texts).values()]], self._schema, orient="row")
        scores = self._score_series(as_series(texts), report := ForeignTextReport())
        self._language_filter.log_report(report)
        return scores

    def _rate_one(self, text: str, report: ForeignTextReport) -> list[float] | None:
        """Return the ratings and the coverage of `text`, or None if it is screened out."""
        if is_non_answer(text):
            return None
        ((*row, familiarity),) = self._rater.rate_one(text).tolist()
        return None if self._language_filter.is_foreign(text, familiarity, report) else row

    def _score_series(self, texts: pl.Series, report: ForeignTextReport) -> pl.DataFrame:
        rows = self._rater.rate(texts)
        is_screened_out = self._language_filter.mask_screened_out(texts, rows[:, -1], report)
        rows[is_screened_out, :-2], rows[is_screened_out, -2] = np.nan, 0
        return pl.DataFrame(dict(zip(self.columns, rows.T[:-1], strict=True)), nan_to_null=True)

    def score_frame(self, frame: Any, column: Columns = None) -> Any:
        """A Polars or pandas frame with the scores of one or more of its columns added."""
        names = listed(column) or ["text"]
        require_columns(frame, names)
        added = iter(self.added_names(frame.columns, names))
        for name in names:
            scores = {next(added): scored for scored in self.score(frame[name])}
            if is_pandas(frame):
                frame = frame.assign(**{key: scored.to_numpy() for key, scored in scores.items()})
            else:
                frame = frame.with_columns(**scores)
        return frame

    def added_names(self, present: Iterable[object], columns: Sequence[str]) -> list[str]:
        """The scores' names: after their column if there are several, and prefixed if taken."""
        taken = [*map(str, present)]
        names: list[str] = []
        for column in columns:
            for name in self.columns:
                name = f"{column}_{name}" if len(columns) > 1 else name
                names.append(free_name(name, [*taken, *names]))
        return names

    def score_file(
        self, path: StrPath, column: Columns = None, encoding: str = "utf-8"
    ) -> Iterator[pl.DataFrame]:
        """A table, or a text file with one text a line, as scored batches of bounded size."""
        return self.score_table(*open_texts(path, column, encoding, "parquet"))

    def score_table(self, table: tables.Table, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """Yield the batches of an open table, with the scores of its `columns` added."""
        added_names, report = self.added_names(table.columns, columns), ForeignTextReport()

        def score_batch(batch: tables.Batch) -> pl.DataFrame:
            scores = (s for name in columns for s in self._score_series(batch.cells[name], report))
            return batch.get_typed_cells().hstack(
                [*map(pl.Series.alias, scores, added_names, strict=True)]
            )

        yield from threaded_map(score_batch, table.batches)
        self._language_filter.log_report(report)

    def explain(self, texts: Texts) -> pl.DataFrame:
        """A row for each term of each text: its rating, its share of the text's, and why."""
        frame = as_series(texts).to_frame("text")
        return pl.concat(self.explain_batches([frame], ["text"]))

    def locate(self, text: str) -> pl.DataFrame:
        """`explain` for one text, with each term's `start` and `end` in it, in characters."""
        if not isinstance(self._rater, DefaultScorer):
            raise MoodexError("a fusion's terms overlap: use explain, or the default scorer")
        return located(text, self.explain(text).drop(ROW))

    def explain_batches(
        self, batches: Iterable[pl.DataFrame], columns: Sequence[str]
    ) -> Iterator[pl.DataFrame]:
        number, report = 0, ForeignTextReport()
        for batch in batches:
            for start in range(0, len(batch) or 1, _EXPLAINED_AT_ONCE):
                places: list[tuple[int, str]] = []
                shares = []
                for row in batch[columns].slice(start, _EXPLAINED_AT_ONCE).iter_rows():
                    number += 1
                    for column, text in zip(columns, row, strict=True):
                        if text and self._rate_one(text, report) is not None:
                            shares += self._rater.shares(text)
                        places += [(number, column)] * (len(shares) - len(places))
                table = share_table(places, shares, self.dimensions)
                yield table if len(columns) > 1 else table.drop(COLUMN)
        self._language_filter.log_report(report)


def free_name(name: str, taken: Sequence[str]) -> str:
    """A user's column is never overwritten."""
    while find_column(taken, name):
        name = PREFIX + name
    return name


def _chosen(fusion: Fusion | StrPath, all_words: bool) -> Fusion:
    if isinstance(fusion, str) and fusion in SCHEMES:
        return Fusion(fusion, all_words=all_words)
    if not isinstance(fusion, Fusion):
        if not Path(fusion).exists():
            raise MoodexError(
                f"--fusion {fusion} is no file: give one from moodex fit, or {', '.join(SCHEMES)}"
            )
        fusion = read_fusion(fusion)
    if all_words and fusion.weights and not fusion.all_words:
        raise MoodexError("the fusion was fitted on content words: leave out --all-words")
    return replace(fusion, all_words=all_words or fusion.all_words)
