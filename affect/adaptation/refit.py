"""Refitting the weights of valence on labelled texts (section 5 of the 2014 paper)."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from moodex.affect.adaptation.adapter import Adapter, Change
from moodex.affect.adaptation.shifts import usual_shifts
from moodex.affect.labels.labelled_texts import LabelledTexts
from moodex.affect.layouts import VALENCE
from moodex.affect.paper_model import SeedFit
from moodex.affect.texts.sources import category_key
from moodex.affect.training import Rows
from moodex.errors import MoodexError
from moodex.index.column import encode
from moodex.index.header import as_numbers
from moodex.index.similarity import Numbers

_NAMED = {"negative": -1, "neg": -1, "neutral": 0, "neu": 0, "positive": 1, "pos": 1}
_MOST_WORDS = 8000
_TRUSTED_TEXTS = 30
"""A word in so many texts has half of its mean's surprise believed."""
_GAIN = 2
"""A word has only a part in its texts' valence."""


def label_valences(data: LabelledTexts, given: Mapping[str, float]) -> Numbers:
    """Each text's valence: as `given` for its label, by the label's name, or by its number."""
    if not all(-1 <= value <= 1 for value in given.values()):
        raise MoodexError("a label's valence runs from -1 to 1: change --valence")
    keys, named = (
        pl.select(category_key(pl.lit(labels))).to_series()
        for labels in (data.labels, pl.Series([*map(str, given)], dtype=pl.String))
    )
    for name in set(named) - set(keys):
        raise MoodexError(f"{data.name} has no label {name!r}: change --valence")
    if not given and (values := label_numbers(data)) is not None:
        low, high = values.min(), values.max()
        ends = (low, high) if low >= 0 else (-abs(values).max(), abs(values).max())
        return np.asarray(np.interp(values, ends, (-1, 1)))
    known = _NAMED | dict(zip(named, given.values(), strict=True))
    for name in sorted(set(keys) - set(known)):
        raise MoodexError(
            f"--refit needs the valence of the label {name[:40]!r}: "
            f"add --valence '{name[:40]}=V', with V from -1 to 1"
        )
    return np.array([known[key] for key in keys], float)


def label_numbers(data: LabelledTexts) -> Numbers | None:
    """The labels, if they are numbers and not all the same."""
    values = as_numbers(data.labels).to_numpy()
    return values if len(values) and np.isfinite(values).all() and np.ptp(values) else None


def refitted(adapter: Adapter, change: Change, texts: pl.Series, valences: Numbers) -> Change:
    """A word's target is the mean valence of the texts that hold it.

    The paper's model learns those means alone. The default model keeps what it knows, and learns
    by how much they differ from what its ratings foretell.
    """
    d, learner, fit = adapter.general.dimensions.index(VALENCE), adapter.learner, adapter.model.fit
    words, counts, means = _word_means(adapter, texts, valences)
    taught, rows = adapter.learner_rows[words], adapter.learner_rows[change.rows]
    if isinstance(fit, SeedFit):
        shifts = learner.refitted(fit, d, taught, means, rows)
        shifts -= learner.estimate(fit, rows).values[:, d]
    else:
        trust = counts / (counts + _TRUSTED_TEXTS)
        design = np.column_stack([np.ones(len(words)), adapter.general.values[words, d]])
        line = np.linalg.lstsq(design * trust[:, None], means * trust)[0]
        shifts = learner.refitted(fit, d, taught, _GAIN * trust * (means - design @ line), rows)
    shifts = np.where(learner.known[rows], shifts, np.nan)
    values, deviations = change.values.copy(), change.deviations.copy()
    values[:, d] = (values[:, d] + np.nan_to_num(shifts)).clip(-1, 1)
    usual = usual_shifts(change.hits.astype(float), shifts)
    deviations[:, d] = np.hypot(np.nan_to_num(deviations[:, d]), usual)
    return replace(change, values=values, deviations=deviations)


def _word_means(
    adapter: Adapter, texts: pl.Series, valences: Numbers
) -> tuple[Rows, Numbers, Numbers]:
    """The rows of the texts' commonest words that the model knows, their texts, and their means."""
    column, d = encode(texts).as_rated(), adapter.general.dimensions.index(VALENCE)
    rows = adapter.rows([*zip(column.vocabulary.to_list())])
    usable = adapter.learner.known[adapter.learner_rows] & ~np.isnan(adapter.general.values[:, d])
    pairs = pl.DataFrame({"row": rows[column.tokens], "text": column.owners()})
    pairs = pairs.filter(np.append(usable, False)[pairs["row"].to_numpy()]).unique().sort("text")
    words = (
        pairs.with_columns(valence=valences[pairs["text"].to_numpy()])
        .group_by("row")
        .agg(pl.len(), pl.col("valence").mean())
        .sort("len", "row", descending=[True, False])
        .head(_MOST_WORDS)
    )
    if words.is_empty():
        raise MoodexError("the corpus has no word of the labelled texts: check --column")
    return (
        words["row"].to_numpy(),
        words["len"].to_numpy().astype(float),
        words["valence"].to_numpy(),
    )
