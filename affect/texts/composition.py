"""How the default scorer reads a text and adds up its terms. docs/scoring.md gives the method.

These functions run as they are for a few texts, and compiled for many: loading Numba takes as long
as reading some thousands of tokens.
"""

import functools
from collections.abc import Callable
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moodex.index.similarity import Numbers

type Ids = NDArray[np.int32]
type Items = NDArray[Any]


class Role(IntEnum):
    """What a term does in a text. From `CUED` on, its own rating can count."""

    NONE = 0
    """Only a part of some phrase."""
    FUNCTION = 1
    ALTERNATIVE = 2
    CUE = 3
    NEGATOR = 4
    DEGREE = 5
    MODAL = 6
    CONJUNCTION = 7
    CONCESSION = 8
    CONTRAST = 9
    COMMA = 10
    STOP = 11
    CUED = 12
    DEGREE_OR_WORD = 13
    WORD = 14
    REDUCER = 15
    PICTURE = 16


PLAIN, AFFECT, VALENCE = range(3)
"""Kinds of dimension: a plain mean; all rules but the reducers; all rules."""

NODE_COLUMNS = ROLE, COVERED, FAMILIAR, UNFAMILIAR, FIRST_EDGE, LAST_EDGE = range(6)
"""The columns of `nodes`, of which the second to fourth count tokens. A row of `edges` is a token
and the node that it leads to. A row of `values` is a node's factor, and then its evidence on each
dimension. Degree words, copulas and full stops have factors. That of a content word is 0 if it uses
up a negation."""

ITEM = np.dtype(
    [(name, np.int64) for name in ("start", "length", "node")]
    + [
        (name, np.float64)
        for name in ("negation", "degree", "hedge", "contrast", "mark", "subject")
    ]
    + [(name, np.bool_) for name in ("counts", "reduced")],
    align=True,
)
"""A term in a text, with the factors that its neighbours give it."""

_REACH = 3
"""A negator or a reducer bears on this many content words."""
_FADING = 0.5
_NEGATED_POSITIVE, _NEGATED_NEGATIVE = -0.75, -0.3
_REDUCED = 0.3
_MOST_DEGREE = 2.5
_HEDGED = 0.6
_BEFORE_CONTRAST, _AFTER_CONTRAST = 0.6, 1.35
_RESERVE, _RESERVE_A_WORD = 1.0, 0.11


def compose(
    ids: Ids,
    bounds: NDArray[np.int64],
    nodes: Ids,
    edges: Ids,
    values: Numbers,
    kinds: Ids,
    backwards: bool,
) -> Numbers:
    """For each text, its ratings, its coverage and its familiarity (see `screening`)."""
    longest = 0
    for text in range(len(bounds) - 1):
        longest = max(longest, bounds[text + 1] - bounds[text])
    items, shares = np.empty(longest, ITEM), np.empty(longest)
    scores = np.empty((len(bounds) - 1, len(kinds) + 2))
    for text in range(len(bounds) - 1):
        count = read(ids[bounds[text] : bounds[text + 1]], nodes, edges, values, backwards, items)
        for d in range(len(kinds)):
            total, weight = add_up(items, count, values, d, kinds[d], shares)
            scores[text, d] = _rounded(total / weight)
        tokens = covered = familiar = unfamiliar = 0
        for i in range(count):
            tokens += items[i]["length"]
            covered += nodes[items[i]["node"], COVERED]
            familiar += nodes[items[i]["node"], FAMILIAR]
            unfamiliar += nodes[items[i]["node"], UNFAMILIAR]
        scores[text, len(kinds)] = _rounded(covered / max(tokens, 1))
        scores[text, len(kinds) + 1] = 1 - unfamiliar / max(familiar + unfamiliar, 1)
    return scores


def read(ids: Ids, nodes: Ids, edges: Ids, values: Numbers, backwards: bool, items: Items) -> int:
    """Fill `items` with one text's terms, and return their number."""
    count = at = sentence = part = clause = 0
    negated = reduced = _REACH  # The content words since the last negator, and reducer.
    last_negated = _REACH
    degree = hedge = contrast = 1.0
    cued = False
    while at <= len(ids):
        node, length, role, factor = 0, 1, Role.STOP.value, 1.0
        if at < len(ids):
            node, length = _longest_term(ids, at, nodes, edges)
            role, factor = nodes[node, ROLE], values[node, 0]
        if role == Role.DEGREE_OR_WORD.value:
            modifies = at + length < len(ids) and _is_rated(ids[at + length], nodes)
            role = Role.DEGREE.value if modifies else Role.WORD.value
        elif role == Role.CUED.value:
            role = Role.WORD.value if cued else Role.FUNCTION.value
        elif role == Role.NONE.value:
            role = Role.WORD.value
        cued = Role.CUE.value <= role <= Role.MODAL.value

        if Role.CONJUNCTION.value <= role <= Role.STOP.value:
            # A word that found nothing after it bears on what came before: "I like it very much".
            if degree != 1 or (backwards and negated == 0):
                _look_back(items, clause, count, degree, backwards and negated == 0, nodes)
            clause, degree = count, 1.0
            negated = last_negated = reduced = _REACH
            if role != Role.CONJUNCTION.value:
                hedge = _HEDGED if role == Role.CONCESSION.value else 1.0
        if role <= Role.NEGATOR.value and factor < 1 and count > clause:
            items[count - 1]["subject"] = factor if items[count - 1]["counts"] else 1.0
        if role == Role.ALTERNATIVE.value:
            negated = min(negated, last_negated)  # "Not clear or helpful" denies both alike.
        elif role == Role.CONTRAST.value:
            for i in range(part, count):
                items[i]["contrast"] = _BEFORE_CONTRAST
            part, contrast = count, _AFTER_CONTRAST
        elif role == Role.STOP.value:
            for i in range(sentence, count):
                items[i]["mark"] = factor
            sentence, part, contrast = count, count, 1.0
        elif role == Role.NEGATOR.value:
            negated = 0
        elif role == Role.MODAL.value:
            hedge = _HEDGED
        elif role == Role.DEGREE.value:  # "Not very good" is milder than "not good".
            degree = min(
                degree * (min(factor, 1 / factor) if negated == 0 else factor), _MOST_DEGREE
            )

        if role != Role.COMMA.value and role != Role.STOP.value:
            item, is_word = items[count], Role.WORD.value <= role < Role.PICTURE.value
            item["start"], item["length"], item["node"] = at, length, node
            item["counts"] = role >= Role.WORD.value
            item["negation"] = _FADING**negated if is_word and negated < _REACH else 0.0
            item["reduced"] = is_word and reduced < _REACH
            item["degree"] = degree if is_word else 1.0
            item["hedge"], item["contrast"], item["subject"] = hedge, contrast, 1.0
            count += 1
            if is_word:
                last_negated, negated, degree = negated, negated + 1 if factor else _REACH, 1.0
                reduced = 0 if role == Role.REDUCER.value else reduced + 1
        at += length
    return count


def add_up(
    items: Items, count: int, values: Numbers, d: int, kind: int, shares: Numbers
) -> tuple[float, float]:
    """Fill `shares` for dimension `d`. Gives their sum and its divisor, which may be NaN."""
    total, weight, known = 0.0, 0.0 if kind == PLAIN else _RESERVE, False
    for i in range(count):
        item = items[i]
        share = values[item["node"], 1 + d]
        known = known or not np.isnan(share)
        if np.isnan(share) or not item["counts"]:
            share = 0.0
        elif kind == PLAIN:
            weight += 1
        else:
            if item["negation"]:
                share *= item["negation"] * (_NEGATED_POSITIVE if share > 0 else _NEGATED_NEGATIVE)
            elif item["reduced"] and share < 0 and kind == VALENCE:
                share *= _REDUCED
            elif share > 0 and kind == VALENCE:
                share *= item["subject"]
            share *= item["degree"] * item["hedge"] * item["contrast"] * item["mark"]
            weight += abs(share) + _RESERVE_A_WORD
        shares[i] = share
        total += share
    return total, weight if known and weight else np.nan


def _longest_term(ids: Ids, at: int, nodes: Ids, edges: Ids) -> tuple[int, int]:
    """The node and the length of the longest term that starts at a place."""
    node = found = ids[at]
    length = 1
    for end in range(at + 1, len(ids)):
        low, high = nodes[node, FIRST_EDGE], nodes[node, LAST_EDGE]
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if edges[middle, 0] <= ids[end] else (low, middle)
        if low == high or edges[low, 0] != ids[end]:
            break
        node = edges[low, 1]
        if nodes[node, ROLE] != Role.NONE.value:
            found, length = node, end + 1 - at
    return found, length


def _is_rated(node: int, nodes: Ids) -> bool:
    return bool(Role.CUED.value <= nodes[node, ROLE] <= Role.REDUCER.value and nodes[node, COVERED])


def _look_back(items: Items, first: int, end: int, degree: float, negate: bool, nodes: Ids) -> None:
    seen = 0
    for i in range(end - 1, first - 1, -1):
        if items[i]["counts"] and _is_rated(items[i]["node"], nodes):
            if not seen:
                items[i]["degree"] = min(items[i]["degree"] * degree, _MOST_DEGREE)
            if not negate or seen == _REACH:
                break
            items[i]["negation"] = _FADING**seen
            seen += 1


def _rounded(number: float) -> float:
    return float(np.rint(number * 1e4)) / 1e4 + 0.0  # Adding zero turns -0.0 into 0.0.


@functools.cache
def compiled() -> Callable[..., Numbers]:
    """`compose` as machine code."""
    import numba.extending

    for part in read, add_up, _longest_term, _is_rated, _look_back, _rounded:
        numba.extending.register_jitable(_nrt=False, forceinline=True)(part)
    return numba.njit(nogil=True, cache=True)(compose)
