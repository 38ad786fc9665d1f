"""What an adaptation did, as a table. docs/adaptation.md lists the roles of its rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from moodex.affect.adaptation.domain import Domain
from moodex.affect.adaptation.recipe import PAPER_KEYWORDS
from moodex.affect.adaptation.selection import Selection
from moodex.affect.calibration import INTERVAL_DEVIATIONS
from moodex.affect.lexicon import Lexicon
from moodex.affect.texts.composition import Role
from moodex.affect.texts.rules import rules_for
from moodex.index.similarity import Numbers

COLUMNS = pl.Schema(
    {
        "role": pl.String(),
        "term": pl.String(),
        "dimension": pl.String(),
        "general": pl.Float64(),
        "adapted": pl.Float64(),
        "sd": pl.Float64(),
        "hits": pl.Int64(),
        "text": pl.String(),
    }
)
_SAMPLES, _EXAMPLES = 5, 2
_LEAST_SHIFT = 0.05

type _Row = dict[str, Any]


def report(
    domain: Domain, selection: Selection, lexicon: Lexicon, deviations: Numbers, top: int
) -> pl.DataFrame:
    """`deviations` are those of the lexicon's shifts."""
    listed = list(_terms(lexicon, deviations, top))
    terms = list(dict.fromkeys(lexicon.terms[row] for row, _ in listed))
    own, others = (c.examples(terms, _EXAMPLES) for c in (domain.corpus, selection.corpus))
    examples = {t: [*dict.fromkeys(a + b)] for t, a, b in zip(terms, own, others, strict=True)}
    rows = list(_overview(domain, selection))
    for row, about in listed:
        name = {"term": lexicon.labels[row]}
        rows.append(about | name)
        texts = examples[lexicon.terms[row]][:_EXAMPLES]
        rows += ({"role": "example", "text": text} | name for text in texts)
    return pl.DataFrame(rows, COLUMNS).with_columns(pl.col(pl.Float64).fill_nan(None).round(4))


def _overview(domain: Domain, selection: Selection) -> Iterator[_Row]:
    yield {"role": "recipe", "text": f"adapt {selection.recipe}"}
    for role, corpus in (
        ("corpus", domain.index),
        ("domain", domain.corpus),
        ("sub-corpus", selection.corpus),
    ):
        size = corpus.info()
        yield {"role": role, "hits": size.sentences, "text": f"{size.tokens:,} tokens"}
    hits = dict(domain.keywords.select("token", "hits").iter_rows())
    role = "keyword" if selection.keywords else "typical word"
    for word in selection.keywords or list(hits)[:PAPER_KEYWORDS]:
        yield {"role": role, "term": word, "hits": hits.get(word)}
    numbers = np.flatnonzero(mask := selection.corpus.mask())
    mask[:] = False
    mask[np.random.default_rng(0).choice(numbers, min(_SAMPLES, len(numbers)), False)] = True
    yield from ({"role": "sample", "text": text} for text in domain.index.only(mask).sentences())


def _terms(lexicon: Lexicon, deviations: Numbers, top: int) -> Iterator[tuple[int, _Row]]:
    assert lexicon.general is not None and lexicon.domain_hits is not None
    general, hits, roles = lexicon.general, lexicon.domain_hits, rules_for(lexicon.language).roles
    has_content = np.array([roles.get(term, Role.WORD) >= Role.CUED for term in lexicon.terms])
    is_first = pl.Series([*map(" ".join, lexicon.terms)], dtype=pl.String).is_first_distinct()
    hits = hits * is_first.to_numpy()
    shifts = np.nan_to_num(abs(lexicon.values - general))
    beyond = (shifts - INTERVAL_DEVIATIONS * np.nan_to_num(deviations)) * (shifts >= _LEAST_SHIFT)
    is_new = np.isnan(general[:, 0]) & ~np.isnan(lexicon.values[:, 0])
    lists = [("moved", d, merits * has_content * (hits > 0)) for d, merits in enumerate(beyond.T)]
    for role, d, merits in *lists, ("new", 0, hits * is_new):
        for row in np.argsort(-merits, kind="stable")[:top].tolist():
            if merits[row] > 0:
                numbers = general[row, d], lexicon.values[row, d], deviations[row, d], hits[row]
                cells = role, None, lexicon.dimensions[d], *(number.item() for number in numbers)
                yield row, dict(zip(COLUMNS, cells, strict=False))
