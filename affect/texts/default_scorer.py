"""The default way to rate texts, which needs no rated sentences."""

import functools
import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
import regex

from moodex.affect.ratings import CorpusRatings
from moodex.affect.texts import composition
from moodex.affect.texts.composition import Role
from moodex.affect.texts.rules import Rules
from moodex.affect.texts.shares import Share
from moodex.affect.texts.term_table import term_table
from moodex.index.similarity import Numbers
from moodex.index.threads import threaded_map
from moodex.index.tokens import END, line_tokens

if TYPE_CHECKING:
    from moodex.index.pieces import PieceReader

_FEW_BYTES = 20_000
"""So little text is read in less time than Numba takes to load."""
_PART_BYTES = 3_000_000
_NEW_ITEM = r"\n[ \t]*([\p{Lu}\r\n*•-])"
"""A line that starts so is a new sentence, and not the rest of a wrapped one."""

_ROLES = {
    Role.NEGATOR: "negator",
    Role.DEGREE: "degree word",
    Role.DEGREE_OR_WORD: "degree word",
    Role.MODAL: "modal",
    Role.CONCESSION: "concession",
    Role.CONTRAST: "contrast",
}


class DefaultScorer:
    def __init__(self, lexicon: CorpusRatings, rules: Rules, is_english: bool) -> None:
        self._ratings, self._table = lexicon.values, term_table(lexicon, rules, is_english)
        self._compose: Callable[..., Numbers] = composition.compose

    def warm(self) -> None:
        self._compose = composition.compiled()
        self.rate_one("")

    def rate_one(self, text: str) -> Numbers:
        """One row: the ratings, the coverage and the familiarity."""
        if len(text) > _FEW_BYTES:
            self._compose = composition.compiled()
        ids = self._table.ids(_tokens(text))
        return self._compose(ids, np.array((0, len(ids))), *self._table.arrays)

    def rate(self, texts: pl.Series) -> Numbers:
        ends = np.cumsum(texts.str.len_bytes().fill_null(0).to_numpy() + 1, dtype=np.int64)
        if not len(ends) or ends[-1] < _FEW_BYTES:
            rows = [self._table.ids(_tokens(text or "")) for text in texts]
            ids = np.concatenate([self._table.ids([]), *rows])
            return self._compose(ids, np.cumsum([0, *map(len, rows)]), *self._table.arrays)
        cuts = [0, *(np.flatnonzero(np.diff(ends // _PART_BYTES)) + 1).tolist(), len(texts)]
        parts = [texts[start:end] for start, end in itertools.pairwise(cuts)]
        self._compose, reader = composition.compiled(), self._reader

        def rate_part(part: pl.Series) -> Numbers:
            if part.str.contains(END, literal=True).any():
                part = part.str.replace_all(_NEW_ITEM, " . ${1}")
            return self._compose(*reader.read(part), *self._table.arrays)

        return np.vstack([*(threaded_map if len(parts) > 2 else map)(rate_part, parts)])

    @functools.cached_property
    def _reader(self) -> PieceReader:
        from moodex.index.pieces import PieceReader

        return PieceReader(self._table.ids, marks=True)

    def shares(self, text: str) -> list[Share]:
        tokens, (nodes, edges, values, kinds, backwards) = _tokens(text), self._table.arrays
        items = np.empty(len(tokens), composition.ITEM)
        count = composition.read(self._table.ids(tokens), nodes, edges, values, backwards, items)
        parts = np.zeros((len(kinds), count))
        for d, kind in enumerate(kinds):
            _, weight = composition.add_up(items, count, values, d, kind, parts[d])
            parts[d] /= weight
        shares = []
        for item, part in zip(items[:count], parts.T, strict=True):
            node, row = item["node"], self._table.rows[item["node"]]
            role, is_known = nodes[node, composition.ROLE], nodes[node, composition.COVERED]
            if not item["counts"]:
                note = _ROLES.get(role, "function word")
            else:
                note = _note(item, is_named=row < 0) if is_known else "unknown"
            shares.append(
                Share(
                    " ".join(tokens[item["start"] : item["start"] + item["length"]]),
                    np.where(np.isnan(values[node, 1:]), np.nan, part),
                    self._ratings[row] if row >= 0 else np.full(len(kinds), np.nan),
                    note,
                )
            )
        return shares


def _tokens(text: str) -> list[str]:
    if END in text:
        text = regex.sub(_NEW_ITEM, r" . \1", text).replace(END, " ")
    return line_tokens(text, marks=True)


def _note(item: np.void, is_named: bool) -> str:
    notes = {
        "rated by its name": is_named,
        "the subject": item["subject"] < 1,
        "negated": item["negation"],
        "after a reducer": item["reduced"] and not item["negation"],
        "intensified": item["degree"] > 1,
        "softened": item["degree"] < 1,
        "hedged": item["hedge"] < 1,
        "before a contrast": item["contrast"] < 1,
        "after a contrast": item["contrast"] > 1,
        "exclaimed": item["mark"] > 1,
        "in a question": item["mark"] < 1,
    }
    return ", ".join(note for note, holds in notes.items() if holds)
