"""A fitted word model with what it was made from, and its file (see docs/formats.md)."""

from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from moodex.affect.learners import Fit, Learner, open_learner
from moodex.affect.method import Method, as_method
from moodex.affect.model_files import read_marked, save_marked
from moodex.affect.paper_model import SeedFit
from moodex.affect.ratings import Ratings
from moodex.affect.training import Others, Progress, silent, within
from moodex.errors import MoodexError
from moodex.index import Index, tokens
from moodex.index.reading import StrPath
from moodex.index.similarity import Numbers

MODEL_MARK, MODEL_VERSION = "moodex_model", 1
_WITNESSES = 50
_TOLERANCE = 0.02
"""Another processor rounds differently, and so finds slightly different axes."""


@dataclass(frozen=True)
class Corpus:
    name: str
    where: list[str]
    language: str
    sentences: int
    tokens: int

    def __str__(self) -> str:
        where = "".join(f" --where {condition!r}" for condition in self.where)
        return f"{self.name}{where} ({self.sentences:,} sentences in {self.language!r})"


@dataclass(frozen=True)
class WordModel:
    """It rates terms by what its index says of them, so it is used together with that index."""

    method: Method
    corpus: Corpus
    norms: Ratings
    fit: Fit
    witnesses: Numbers
    """Its estimates for the norms' first terms, by which a changed corpus or encoder is noticed."""
    moodex: str
    tokenizer: int

    def weights(self) -> pl.DataFrame:
        """The seeds of the paper's model, as in its Table III. The offset has no seed."""
        if not isinstance(self.fit, SeedFit):
            raise MoodexError("the default model has no table of seeds: see moodex explain")
        parts = [
            pl.DataFrame(
                {
                    "seed": [*map(" ".join, seeds.terms), None],
                    "rating": np.append(seeds.ratings, 1),
                    "weight": np.append(seeds.weights, seeds.offset),
                }
            ).select(pl.lit(dimension).alias("dimension"), pl.all())
            for dimension, seeds in zip(self.norms.dimensions, self.fit.dimensions, strict=True)
        ]
        table = pl.concat(parts).with_columns(product=pl.col("rating") * pl.col("weight"))
        return table.with_columns(pl.col(pl.Float64).round_sig_figs(6))

    def save(self, path: StrPath) -> None:
        save_marked(Path(path), MODEL_MARK, MODEL_VERSION, self)


type AnyModel = str | Method | WordModel
"""A model to fit, by name or with options, or one that is fitted already."""


def read_model(path: StrPath) -> WordModel:
    return read_marked(Path(path), MODEL_MARK, MODEL_VERSION, WordModel, "from --save-model")


def fit_model(
    index: Index,
    norms: Ratings | None = None,
    *,
    model: str | Method = "default",
    progress: Progress = silent,
) -> WordModel:
    """Fit on all of the norms, or else of the embedded ones."""
    return prepare(index, norms, model, [], progress)[0]


def prepare(
    index: Index,
    norms: Ratings | None,
    model: AnyModel,
    others: Others,
    progress: Progress,
) -> tuple[WordModel, Learner[Any]]:
    """A fitted model, and a learner with which it can rate `others`."""
    size = index.info()
    name = index.path.resolve().name
    corpus = Corpus(name, list(index.conditions), index.language, size.sentences, size.tokens)
    if isinstance(model, WordModel):
        return model, _revive(index, corpus, norms, model, others, progress)
    method = as_method(model)
    learner = open_learner(index, norms, others, method, within(progress, 0, 0.9))
    fit = learner.fit(np.arange(len(learner.norms.terms)), method)
    source = replace(learner.norms, origin=Path(learner.norms.origin).name)
    witnesses = _witnesses(learner, fit)
    fitted = WordModel(method, corpus, source, fit, witnesses, version("moodex"), tokens.VERSION)
    return fitted, learner


def _revive(
    index: Index,
    corpus: Corpus,
    norms: Ratings | None,
    model: WordModel,
    others: Others,
    progress: Progress,
) -> Learner[Any]:
    if norms is not None:
        raise MoodexError(
            f"the saved model has its own norms, {model.norms.origin}: leave out --norms"
        )
    if replace(corpus, name=model.corpus.name, where=model.corpus.where) != model.corpus:
        raise MoodexError(
            f"the model was fitted on {model.corpus}, not on {corpus}: "
            "give that corpus, or fit a new model with --norms"
        )
    try:
        learner = open_learner(index, model.norms, others, model.method, progress)
        np.testing.assert_allclose(_witnesses(learner, model.fit), model.witnesses, 0, _TOLERANCE)
    except AssertionError, AttributeError, LookupError, ValueError:
        raise MoodexError(
            "the model does not give the ratings that it gave when it was saved: "
            "restore its corpus, encoder and file, or fit a new model with --norms"
        ) from None
    return learner


def _witnesses(learner: Learner[Any], fit: Fit) -> Numbers:
    rows = np.flatnonzero(learner.known[: len(learner.norms.terms)])[:_WITNESSES]
    return learner.estimate(fit, rows).values.ravel().round(4)
