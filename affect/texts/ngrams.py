"""The words and the overlapping bigrams of texts, with their ratings and parts of speech."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from moodex import limits
from moodex.affect.ratings import CorpusRatings
from moodex.affect.texts.marked import Marked, marked
from moodex.affect.texts.screening import mask_familiar_terms
from moodex.affect.texts.tagging import word_classes
from moodex.errors import MoodexError
from moodex.index.similarity import Numbers
from moodex.index.tokens import MARKS, Term

type Rows = NDArray[np.intp]

_TEXTS_AT_ONCE = 1000


@dataclass(frozen=True)
class Ngrams:
    """An entry for each token of some texts. Its bigram is the one that it starts."""

    texts: int
    tokens: NDArray[np.object_]
    owners: Rows
    classes: Rows
    """See `tagging.CLASSES`. 1 for every word, if they are not tagged."""
    words: Rows
    bigrams: Rows
    """Rows of the lexicon, or -1."""

    def total(self, parts: Numbers | NDArray[np.bool_]) -> Numbers:
        return np.bincount(self.owners, parts, self.texts).astype(float)


class NgramFinder:
    """`tagged` is the language whose parts of speech are wanted, if any."""

    def __init__(self, lexicon: CorpusRatings, tagged: str | None) -> None:
        rated = np.flatnonzero(~np.isnan(lexicon.values).all(axis=1))[::-1].tolist()
        rows = {lexicon.terms[row]: row for row in rated}
        self._rows = {term[0]: row for term, row in rows.items() if len(term) == 1}
        self._bigrams = _Bigrams({term: row for term, row in rows.items() if len(term) == 2})
        self._tagged = tagged
        # A last row serves the row -1.
        self.values = np.pad(lexicon.values, ((0, 1), (0, 0)), constant_values=np.nan)
        self.shares = np.append(lexicon.hits / lexicon.corpus_size(), 0)
        self._is_familiar = np.append(mask_familiar_terms(lexicon), False)

    def compute_familiarity(self, ngrams: Ngrams) -> Numbers:
        """For each text, the fraction of its tokens that are familiar (see `screening`)."""
        unfamiliar = ngrams.total(~self._is_familiar[ngrams.words])
        return 1 - unfamiliar / np.maximum(ngrams.total(ngrams.owners >= 0), 1)

    def find(self, texts: Iterable[str | None] | Marked) -> Ngrams:
        texts = texts if isinstance(texts, Marked) else marked(texts)
        is_token = np.array([word not in MARKS for word in texts.words], bool)[texts.ids]
        ids, owners = texts.ids[is_token], texts.owners()[is_token]
        classes = np.ones(len(ids), np.intp)
        if self._tagged:
            tags = (word_classes(tokens, self._tagged) for tokens in texts.each())
            classes = np.fromiter(itertools.chain.from_iterable(tags), np.intp)[is_token]
        return Ngrams(
            len(texts),
            np.array(texts.words, object)[ids],
            owners,
            classes,
            _looked_up(self._rows, texts.words)[ids],
            self._bigrams.rows(texts.words, ids, owners),
        )


class _Bigrams:
    def __init__(self, rows: Mapping[Term, int]) -> None:
        words = dict.fromkeys(itertools.chain.from_iterable(rows))
        self._numbers = {word: number for number, word in enumerate(words)}
        pairs = _looked_up(self._numbers, [word for term in rows for word in term])
        keys = np.append(pairs[::2] << 32 | pairs[1::2], 1 << 62)  # The last is past any other.
        order = keys.argsort()
        self._keys, self._rows = keys[order], np.array([*rows.values(), -1])[order]

    def rows(self, words: Sequence[str], ids: NDArray[np.int32], owners: Rows) -> Rows:
        """Of the bigram that each token starts, or -1."""
        numbers, found = _looked_up(self._numbers, words)[ids], np.full(len(ids), -1)
        firsts, seconds = numbers[:-1], numbers[1:]
        at = np.flatnonzero((firsts >= 0) & (seconds >= 0) & (owners[:-1] == owners[1:]))
        slots = self._keys.searchsorted(keys := firsts[at] << 32 | seconds[at])
        found[at] = np.where(self._keys[slots] == keys, self._rows[slots], -1)
        return found


def _looked_up(numbers: Mapping[str, int], words: Sequence[str]) -> Rows:
    return np.fromiter(map(numbers.get, words, itertools.repeat(-1)), np.intp, len(words))


def terms_in(texts: Iterable[str | None]) -> list[str]:
    """Every word and bigram of the texts: the words first, each kind in order of appearance."""
    words: dict[Term, None] = {}
    bigrams: dict[Term, None] = {}
    batches = map(marked, itertools.batched(texts, _TEXTS_AT_ONCE, strict=False))
    for tokens in itertools.chain.from_iterable(batch.each() for batch in batches):
        own = [token for token in tokens if token not in MARKS]
        words |= dict.fromkeys(zip(own))
        bigrams |= dict.fromkeys(itertools.pairwise(own))
        if len(words) + len(bigrams) > limits.TEXT_TERMS:
            raise MoodexError(
                f"the texts have over {limits.TEXT_TERMS:,} distinct words and bigrams: "
                "give fewer, or leave out --texts to rate the useful ones"
            )
    return [" ".join(term) for term in (*words, *bigrams)]
