"""BM25 scores of a query's hits, by Lucene's formula and constants."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from moodex.index.matching import Matcher
from moodex.index.query import And, Near, Not, Or, Query

_K1, _B = 1.2, 0.75


def bm25(matchers: Sequence[Matcher], hits: Sequence[NDArray[np.int64]]) -> NDArray[np.float64]:
    """The scores of each segment's `hits` in turn. A phrase or a wildcard is one term."""
    lengths = [_lengths(matcher) for matcher in matchers]
    size = sum(map(np.count_nonzero, lengths))
    mean = sum(part.sum() for part in lengths) / max(size, 1)
    length = np.concatenate([part[found] for part, found in zip(lengths, hits, strict=True)])
    damping = _K1 * (1 - _B + _B * length / (mean or 1))
    scores = np.zeros(len(length))
    for term in dict.fromkeys(_terms(matchers[0].query)):
        holders, counts = 0, []
        for matcher, found in zip(matchers, hits, strict=True):
            everywhere = np.zeros(matcher.segment.firsts[-1], np.int64)
            for part in matcher.split():
                for starts in part.spans(term).values():
                    np.add.at(everywhere, part.hit_of(part.selected(starts)), 1)
            holders += int(np.count_nonzero(everywhere))
            counts.append(everywhere[found])
        count = np.concatenate(counts)
        scores += np.log(1 + (size - holders + 0.5) / (holders + 0.5)) * count / (count + damping)
    return scores


def _lengths(matcher: Matcher) -> NDArray[np.float64]:
    """The tokens of each possible hit, under its number."""
    segment = matcher.segment
    lengths = segment.lengths * (1.0 if segment.selected is None else segment.selected * 1.0)
    return np.bincount(segment.openers, lengths) * 1.0 if matcher.by_document else lengths


def _terms(query: Query) -> Iterator[Query]:
    if isinstance(query, And | Or | Near):
        for part in (query.left, query.right) if isinstance(query, Near) else query.parts:
            yield from _terms(part)
    elif not isinstance(query, Not):
        yield query
