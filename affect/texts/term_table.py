"""A lexicon and a language's rules, joined into the arrays that `composition` reads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from moodex.affect.embedded import embedded_valence
from moodex.affect.ratings import CorpusRatings
from moodex.affect.texts import composition
from moodex.affect.texts.composition import Ids, Role
from moodex.affect.texts.pictures import pictures
from moodex.affect.texts.rules import Rules
from moodex.affect.texts.screening import mask_familiar_terms
from moodex.affect.texts.weights import evidence_of, kind_of
from moodex.index.column import END_ID
from moodex.index.finder import Trie
from moodex.index.similarity import Numbers
from moodex.index.tokens import END, MARKS, PLACEHOLDERS, Term, without_skin_tones

_STOPS = {".": 1.0, "…": 1.0, "।": 1.0, "!": 1.5, "?": 0.5, "؟": 0.5}
"""Each scales its sentence. The other marks only end a clause."""
_PICTURE_GAIN = 1.5
_FAULT = -0.2
"""A negation ends at a word whose evidence of valence is this low: "no problems great food"."""
_STRETCHED = re.compile(r"([^\W\d])\1{2,}")
"""As in `goooood`."""


class _Numbers(dict[str, int]):
    """Each token's node. One that is not listed may be another form of one that is."""

    def __missing__(self, token: str) -> int:
        if token.isalnum():
            if not _STRETCHED.search(token):
                return 0
            forms = _STRETCHED.sub(r"\1\1", token), _STRETCHED.sub(r"\1", token)
        elif token[0].isalnum() and "'" in token:
            return self.get(token.removesuffix("'s"), 0)
        else:
            forms = without_skin_tones(token), pictures().plain(token) or ""
        return self.get(forms[0]) or self.get(forms[1], 0)


@dataclass(frozen=True)
class TermTable:
    numbers: _Numbers
    arrays: tuple[Ids, Ids, Numbers, Ids, bool]
    """The arguments of `compose` that follow the texts."""
    rows: Ids
    """Each node's row in the lexicon, or -1."""

    def ids(self, tokens: Sequence[str]) -> Ids:
        return np.fromiter(map(self.numbers.__getitem__, tokens), np.int32, len(tokens))


def term_table(lexicon: CorpusRatings, rules: Rules, is_english: bool) -> TermTable:
    evidence = evidence_of(lexicon)
    kinds = np.array([*map(kind_of, lexicon.dimensions)], np.int32)
    rows, odd = _usable_rows(lexicon)
    named = _named_emoji(rows, evidence, kinds, is_english)
    drawn = [term for term in odd if pictures().plain(term[0])]
    for term in drawn:  # A name says more than the few contexts of an estimate.
        if not lexicon.human[rows[term]].any() and (pictures().plain(term[0]),) in named:
            del rows[term]
    named = {term: values for term, values in named.items() if term not in rows}
    idioms = {term: rows[word] for term, word in rules.idioms.items() if word in rows}
    rows |= {
        t: row for t, row in idioms.items() if not (t in rows and lexicon.human[rows[t]].any())
    }
    marks = {(mark,): Role.STOP if mark in _STOPS else Role.COMMA for mark in sorted(MARKS)}
    roles = (
        rules.roles
        | marks
        | dict.fromkeys([*named, *filter(rows.__contains__, drawn)], Role.PICTURE)
    )
    roles |= {term: Role.FUNCTION for term in odd if term in rows and term[0].isdigit()}

    terms = list(rows | roles | dict.fromkeys(zip(PLACEHOLDERS)))
    trie = Trie(terms)
    nodes = np.zeros((len(trie.term_at), len(composition.NODE_COLUMNS)), np.int32)
    values = np.full((len(nodes), 1 + len(kinds)), np.nan)
    lexicon_rows = np.full(len(nodes), -1, np.int32)
    rated = trie.ends[: len(rows)]
    lexicon_rows[rated] = list(rows.values())
    values[:, 0], values[rated, 1:] = 1, evidence[lexicon_rows[rated]]
    values[(values[:, 1:][:, kinds == composition.VALENCE] <= _FAULT).any(axis=1), 0] = 0
    nodes[rated, composition.ROLE] = Role.WORD
    nodes[rated, composition.COVERED] = trie.lengths[: len(rows)]
    is_familiar = mask_familiar_terms(lexicon)[lexicon_rows[rated]]
    nodes[rated, composition.FAMILIAR] = nodes[rated, composition.COVERED] * is_familiar
    for i in [i for i, term in enumerate(terms) if term in roles]:
        term, role, node = terms[i], roles[terms[i]], trie.ends[i]
        nodes[node, composition.ROLE], nodes[node, composition.FAMILIAR] = role, len(term)
        values[node, 0] = _STOPS.get(term[0]) or rules.factors.get(term, 1)
        if term in named:
            nodes[node, composition.COVERED], values[node, 1:] = 1, named[term]
        elif term not in rows and (known := [rows[(w,)] for w in term if (w,) in rows]):
            nodes[node, composition.COVERED], values[node, 1:] = len(known), 0 * evidence[known[0]]
        if role == Role.PICTURE:
            values[node, 1:] *= np.where(kinds == composition.PLAIN, 1, _PICTURE_GAIN)
    nodes[:, composition.UNFAMILIAR] = nodes[:, composition.FAMILIAR] == 0
    # Numbers, emoji and addresses belong to no language.
    symbols = (token for (token,) in (*odd, *named, *zip(PLACEHOLDERS)) if not token[0].isalpha())
    neutral = [trie.numbers[token] for token in symbols if token in trie.numbers]
    nodes[neutral, composition.FAMILIAR] = nodes[neutral, composition.UNFAMILIAR] = 0
    starts = np.searchsorted(trie.keys // trie.width, np.arange(len(nodes) + 1))
    nodes[:, composition.FIRST_EDGE], nodes[:, composition.LAST_EDGE] = starts[:-1], starts[1:]
    edges = np.column_stack([trie.keys % trie.width, trie.children]).astype(np.int32)
    swiss = {word.replace("ß", "ss"): node for word, node in trie.numbers.items() if "ß" in word}
    numbers = _Numbers(swiss | trie.numbers | {END: END_ID})
    return TermTable(numbers, (nodes, edges, values, kinds, rules.negates_backwards), lexicon_rows)


def _usable_rows(lexicon: CorpusRatings) -> tuple[dict[Term, int], list[Term]]:
    """Each term's row, and the single tokens that are not plain words.

    An estimated phrase is left out: the rules read its words better than contexts rate it.
    """
    rated, human = ~np.isnan(lexicon.values).all(axis=1), lexicon.human.any(axis=1)
    lengths = np.fromiter(map(len, lexicon.terms), int, len(lexicon.terms))
    usable = np.flatnonzero(rated & ((lengths == 1) | (human & (lengths > 1))))[::-1].tolist()
    rows = dict(zip(map(lexicon.terms.__getitem__, usable), usable, strict=True))
    return rows, [term for term in rows if not term[0].isalpha() and len(term) == 1]


def _named_emoji(
    rows: dict[Term, int], evidence: Numbers, kinds: Ids, is_english: bool
) -> dict[Term, Numbers]:
    """The evidence of the strongest word of each name. For valence, the embedded ratings lead."""
    embedded = embedded_valence()
    named: dict[Term, Numbers] = {}
    for emoji, words in pictures().words.items():
        found = np.full(len(kinds), np.nan)
        if is_english and (known := [rows[(word,)] for word in words if (word,) in rows]):
            strongest = np.nan_to_num(abs(evidence[known]), nan=-1).argmax(axis=0)
            found = evidence[known][strongest, np.arange(len(kinds))]
        if tones := [embedded[(word,)] for word in words if (word,) in embedded]:
            found[kinds == composition.VALENCE] = max(tones, key=abs)
        if not np.isnan(found).all():
            named[(emoji,)] = found
    return named
