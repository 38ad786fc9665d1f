"""Why a term got its rating."""

import threading
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from moodex import limits
from moodex.affect.learners import rows_of
from moodex.affect.ratings import Ratings, asked_terms
from moodex.affect.training import Progress, Pulls, silent
from moodex.affect.word_model import AnyModel, prepare
from moodex.errors import MoodexError
from moodex.index import Index
from moodex.index.deadline import require_time
from moodex.index.tokens import Term

COLUMNS = pl.Schema(
    {
        "term": pl.String(),
        "dimension": pl.String(),
        "role": pl.String(),
        "rating": pl.Float64(),
        "sd": pl.Float64(),
        "similarity": pl.Float64(),
        "pull": pl.Float64(),
        "text": pl.String(),
    }
)

type _Row = dict[str, Any]


def explain(
    index: Index,
    terms: str | Sequence[str],
    norms: Ratings | None = None,
    *,
    model: AnyModel = "default",
    top: int = 5,
    examples: int = 3,
    progress: Progress = silent,
) -> pl.DataFrame:
    """Each term's estimates, the rated words that pulled them up and down, and some sentences.

    A dimension's `pull` column adds up to its estimate. docs/lexica.md lists the roles of the rows.
    """
    labels, wanted = _asked(terms, top, examples)
    return Explainer(index, norms, model=model, terms=wanted, progress=progress)._rows(
        labels, wanted, top, examples
    )


class Explainer:
    """`explain`, for one term after another. It fits once. Threads may share it, and take turns."""

    def __init__(
        self,
        index: Index,
        norms: Ratings | None = None,
        *,
        model: AnyModel = "default",
        terms: Sequence[Term] = (),
        progress: Progress = silent,
    ) -> None:
        self.model, self._learner = prepare(index, norms, model, terms, progress)
        self._index, self._lock = index, threading.Lock()

    def __call__(
        self, terms: str | Sequence[str], *, top: int = 5, examples: int = 3
    ) -> pl.DataFrame:
        with self._lock:
            require_time()
            return self._rows(*_asked(terms, top, examples), top, examples)

    def _rows(self, labels: list[str], wanted: list[Term], top: int, examples: int) -> pl.DataFrame:
        learner, fit = self._learner.including(list(dict.fromkeys(wanted))), self.model.fit
        rows, norms = rows_of(learner, wanted), learner.norms
        estimates = learner.estimate(fit, rows)
        parts = {
            (i, d): list(_parts(pulls, estimates.values[i, d], top))
            for i, d, pulls in learner.pulls(fit, rows)
        }
        found: list[_Row] = []
        for i, (label, term, row) in enumerate(zip(labels, wanted, rows.tolist(), strict=True)):
            hits = f"in {learner.hits[row]:,} sentence(s)"
            own = self._learner.numbers.get(term, len(norms.terms))
            for d, dimension in enumerate(norms.dimensions):
                value, sd, about = estimates.values[i, d], estimates.deviations[i, d], []
                if own < len(norms.terms) and not np.isnan(human := norms.values[own, d]):
                    origin = self.model.norms.origin
                    about.append({"role": "human", "rating": human, "text": origin})
                if np.isnan(value):
                    about.append({"role": "no evidence", "text": hits})
                else:
                    about += [
                        {"role": "estimate", "rating": value, "sd": sd, "text": hits},
                        *parts[i, d],
                    ]
                found += ({"term": label, "dimension": dimension, **one} for one in about)
            for role, texts in (
                ("relative", learner.relatives(fit, row)[:top]),
                ("example", _examples(self._index, term, examples) if learner.hits[row] else []),
            ):
                found += ({"term": label, "role": role, "text": text} for text in texts)
        return pl.DataFrame(found, COLUMNS).with_columns(pl.col(pl.Float64).fill_nan(None).round(4))


def _asked(terms: str | Sequence[str], top: int, examples: int) -> tuple[list[str], list[Term]]:
    labels = [terms] if isinstance(terms, str) else list(terms)
    if not 1 <= len(labels) <= limits.EXPLAINED_TERMS or min(top, examples) < 0:
        raise MoodexError(
            f"give 1 to {limits.EXPLAINED_TERMS:,} terms, and 0 or more for --top and --examples"
        )
    return labels, asked_terms(labels)


def _parts(pulls: Pulls, estimate: float, top: int) -> Iterator[_Row]:
    yield {"role": "baseline", "pull": pulls.baseline}
    rest = total = pulls.parts.sum()
    for role, sign in ("up", 1), ("down", -1):
        for i in np.argsort(-sign * pulls.parts, kind="stable")[:top].tolist():
            if sign * pulls.parts[i] > 0:
                rest -= pulls.parts[i]
                yield {
                    "role": role,
                    "rating": pulls.ratings[i],
                    "similarity": pulls.similarities[i],
                    "pull": pulls.parts[i],
                    "text": " ".join(pulls.terms[i]),
                }
    yield {"role": "other words", "pull": rest}
    yield {"role": "adjustment", "pull": estimate - pulls.baseline - total}


def _examples(index: Index, term: Term, count: int) -> list[str]:
    query = '"' + " ".join(term) + '"'
    return index.search(query, order="random", limit=count).lines["text"].to_list() if count else []
