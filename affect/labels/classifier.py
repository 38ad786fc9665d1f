"""Training a classifier, using it, and its file (see docs/formats.md)."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from moodex.affect.labels.bayes_tree import BayesTree, fit_bayes_tree
from moodex.affect.labels.description import CLASSIFIERS, DEFAULT, PAPER, Describer, Description
from moodex.affect.labels.labelled_texts import LabelledTexts
from moodex.affect.labels.linear import Linear, fit_linear
from moodex.affect.model_files import damaged, read_marked, save_marked
from moodex.affect.ratings import CorpusRatings, Ratings
from moodex.affect.texts.ngrams import Rows
from moodex.affect.texts.rules import language_of
from moodex.affect.texts.scoring import free_name
from moodex.affect.texts.screening import ForeignTextReport, LanguageFilter, mask_non_answers
from moodex.affect.texts.sources import Texts, as_lexicon, as_series, open_texts
from moodex.affect.training import Progress, silent
from moodex.errors import MoodexError
from moodex.index import tokens
from moodex.index.reading import StrPath
from moodex.index.tables import Batch, Table
from moodex.index.threads import single_blas_thread, threaded_map

CLASSIFIER_MARK, CLASSIFIER_VERSION = "moodex_classifier", 1
PREDICTED, CONFIDENCE = "predicted", "confidence"

_SOURCE = "from moodex train"
_TEXTS_AT_ONCE = 50_000


@dataclass(frozen=True)
class _Stored:
    labels: list[str]
    fit: Linear | BayesTree
    language: str | None
    trained_on: str
    tokenizer: int
    lexicon: CorpusRatings


class Classifier:
    """It holds its lexicon, so it needs no other file."""

    def __init__(self, stored: _Stored) -> None:
        self._stored, self.labels = stored, stored.labels

    @functools.cached_property
    def _describer(self) -> Describer:
        kind = DEFAULT if isinstance(self._stored.fit, Linear) else PAPER
        return Describer(self._stored.lexicon, self._stored.language, kind)

    def features(self) -> list[str]:
        """The features of affect that it uses."""
        return [self._describer.names[number] for number in self._stored.fit.used()]

    @functools.cached_property
    def _language_filter(self) -> LanguageFilter:
        return LanguageFilter(self._stored.lexicon, self._stored.language)

    def classify(self, texts: Texts, *, any_language: bool = False) -> pl.DataFrame:
        """Each text's label, and the model's confidence in it.

        Both are null for an empty text, a non-answer such as `N/A` and, unless `any_language`, a
        text in another language than the lexicon's.
        """
        texts, report = as_series(texts), ForeignTextReport()
        parts = (texts[i : i + _TEXTS_AT_ONCE] for i in range(0, len(texts) or 1, _TEXTS_AT_ONCE))
        table = pl.concat(threaded_map(lambda p: self._predict(p, any_language, report), parts))
        self._language_filter.log_report(report)
        return table

    def _predict(
        self, texts: pl.Series, any_language: bool, report: ForeignTextReport
    ) -> pl.DataFrame:
        description = self._describer.describe(texts)
        probabilities = self._stored.fit.probabilities(description)
        is_screened_out = (
            mask_non_answers(texts)
            if any_language
            else self._language_filter.mask_screened_out(texts, description.familiarity, report)
        )
        labels = pl.Series(self.labels).gather(probabilities.argmax(axis=1))
        table = pl.DataFrame({PREDICTED: labels, CONFIDENCE: probabilities.max(axis=1).round(4)})
        has_result = (texts.str.strip_chars() != "") & pl.Series(~is_screened_out)
        return table.select(pl.when(has_result).then(pl.all()).name.keep())

    def classify_table(
        self, table: Table, column: str, *, any_language: bool = False
    ) -> Iterator[pl.DataFrame]:
        """Yield the batches of an open table, with the predictions for its `column` added."""
        report = ForeignTextReport()

        def classify_batch(batch: Batch) -> pl.DataFrame:
            added = self._predict(batch.cells[column], any_language, report)
            renamed = [new.alias(free_name(new.name, table.columns)) for new in added]
            return batch.get_typed_cells().hstack(renamed)

        yield from threaded_map(classify_batch, table.batches)
        self._language_filter.log_report(report)

    def classify_file(
        self,
        path: StrPath,
        column: str | None = None,
        encoding: str = "utf-8",
        *,
        any_language: bool = False,
    ) -> Iterator[pl.DataFrame]:
        table, (name,) = open_texts(path, column, encoding, "parquet")
        return self.classify_table(table, name, any_language=any_language)

    def save(self, path: StrPath) -> None:
        save_marked(Path(path), CLASSIFIER_MARK, CLASSIFIER_VERSION, self._stored)


def train_classifier(
    lexicon: Ratings | StrPath,
    data: LabelledTexts,
    classifier: str = DEFAULT,
    *,
    language: str | None = None,
    progress: Progress = silent,
) -> Classifier:
    require_classifier(classifier)
    names, labels = data.numbered()
    rated = as_lexicon(lexicon)
    language = language_of(rated, language)
    texts = Describer(rated, language, classifier).describe(data.texts, progress)
    LanguageFilter(rated, language).validate_training_texts(
        data.texts, texts.familiarity, data.name
    )
    fit = fit_classifier(classifier, texts, labels, len(names), data.group_numbers())
    name = Path(rated.origin).name
    kept = CorpusRatings(**{key: getattr(rated, key) for key in CorpusRatings.__dataclass_fields__})
    kept = replace(kept, origin=name, labels=[])
    return Classifier(_Stored(names, fit, language, data.name, tokens.VERSION, kept))


def require_classifier(name: str) -> None:
    if name not in CLASSIFIERS:
        raise MoodexError(f"there is no classifier {name!r}: choose {' or '.join(CLASSIFIERS)}")


def fit_classifier(
    name: str, texts: Description, labels: Rows, size: int, groups: Rows | None
) -> Linear | BayesTree:
    with single_blas_thread:  # On vectors this short, more threads only wait for each other.
        return (fit_bayes_tree if name == PAPER else fit_linear)(texts, labels, size, groups)


def read_classifier(path: StrPath) -> Classifier:
    stored = read_marked(Path(path), CLASSIFIER_MARK, CLASSIFIER_VERSION, _Stored, _SOURCE)
    lexicon = stored.lexicon
    lexicon = replace(lexicon, hits=lexicon.hits.astype(np.int64), human=lexicon.human.astype(bool))
    classifier = Classifier(replace(stored, lexicon=lexicon))
    try:
        classifier.classify("a trial", any_language=True)
    except LookupError, ValueError, pl.exceptions.PolarsError:
        raise damaged(Path(path), CLASSIFIER_MARK, _SOURCE) from None
    return classifier
