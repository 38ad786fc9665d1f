"""The token column: many texts as one array of token ids."""

import itertools
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex.index.places import run_starts
from moodex.index.tokens import END, SKIN_TONE, token_stream

END_ID = -1
"""The id of the token `END`."""

_FEW_BYTES = 1_000_000
"""So little text is tokenised in less time than Numba takes to load."""


@dataclass(frozen=True)
class Column:
    """Text `i` is `tokens[bounds[i]:bounds[i + 1]]`. Ids index `vocabulary`, commonest first."""

    vocabulary: pl.Series
    tokens: NDArray[np.uint32]
    bounds: NDArray[np.uint32]

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def as_rated(self) -> Column:
        """The column with its emoji under the names by which they are rated: without skin tones."""
        return Column(self.vocabulary.str.replace_all(SKIN_TONE, ""), self.tokens, self.bounds)

    def owners(self) -> NDArray[np.uint32]:
        """For each position, the number of the text that holds it."""
        return np.repeat(np.arange(len(self), dtype=np.uint32), np.diff(self.bounds))

    def only(self, texts: NDArray[np.bool_]) -> Column:
        """The column with all other texts made empty."""
        lengths = np.diff(self.bounds)
        bounds = _bounds(lengths * texts).astype(np.uint32)
        return Column(self.vocabulary, self.tokens[np.repeat(texts, lengths)], bounds)

    def frequencies(self) -> pl.DataFrame:
        """`token`, `occurrences` and `hits` (texts), in id order."""
        size = len(self.vocabulary)
        pairs = self.owners().astype(np.int64) * size + self.tokens
        pairs.sort()
        return pl.DataFrame(
            {
                "token": self.vocabulary,
                "occurrences": np.bincount(self.tokens, minlength=size),
                "hits": np.bincount(pairs[run_starts(pairs)] % size, minlength=size),
            }
        )


def numbered(
    texts: pl.Series, marks: bool = False
) -> tuple[list[str], NDArray[np.int32], NDArray[np.int64]]:
    """The different tokens, each token's id among them, and the texts' bounds. Nulls are empty."""
    numbers = defaultdict(itertools.count().__next__, {END: END_ID})

    def ids_of(tokens: list[str]) -> NDArray[np.int32]:
        return np.fromiter(map(numbers.__getitem__, tokens), np.int32)

    if texts.str.len_bytes().sum() < _FEW_BYTES:
        tokens, bounds = split_at_ends(ids_of(token_stream([t or "" for t in texts], marks)))
    else:
        from moodex.index.pieces import PieceReader

        tokens, bounds = PieceReader(ids_of, marks=marks).read(texts)
    return list(numbers)[1:], tokens, bounds


def encode(texts: pl.Series) -> Column:
    """Tokenise texts. Nulls count as empty."""
    words, tokens, bounds = numbered(texts)
    vocabulary = pl.Series(words, dtype=pl.String)
    ranked = (
        pl.DataFrame({"token": vocabulary, "count": np.bincount(tokens, minlength=len(vocabulary))})
        .with_row_index()
        .sort("count", "token", descending=[True, False])
    )
    ranks = np.argsort(ranked["index"].to_numpy()).astype(np.uint32)
    return Column(ranked["token"], ranks[tokens], bounds.astype(np.uint32))


def split_at_ends(ids: NDArray[np.int32]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """The ids without the `END_ID` after each text, and the texts' bounds."""
    ends = np.flatnonzero(ids == END_ID)
    return ids[ids != END_ID], np.append(0, ends - np.arange(len(ends)))


def _bounds(lengths: NDArray[np.integer]) -> NDArray[np.int64]:
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds
