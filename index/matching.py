"""What a query matches in one segment."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from moodex.index.deadline import require_time
from moodex.index.places import (
    NOWHERE,
    OFFSET,
    SHIFT,
    Places,
    count_sentences,
    gaps,
    run_starts,
    sentences_of,
    shares_sentence,
    union,
)
from moodex.index.query import And, Near, Not, Or, Phrase, Query, Wildcard, Word, count_leaves
from moodex.index.segments import Segment

type Spans = dict[int, Places]
"""Runs of words: for each length, the places where one starts."""

_MAX_PART_OCCURRENCES = 500_000
_MAX_UNSPLIT_LEAVES = 4
_SAMPLE_STEP = 1000
_MAX_UNMERGED_STARTS = 5_000_000


@dataclass(slots=True)
class Matcher:
    """A hit is known by a sentence's number: its own, or that of its document's first."""

    segment: Segment
    query: Query
    words: Mapping[Word, Places]
    by_document: bool
    sentence_range: tuple[int, int] | None = None
    """The start and end of the sentences that `words` covers, if those are not all."""

    def count(self) -> int:
        return sum([count_sentences(part._found()) for part in self.split()])

    def hits(self) -> NDArray[np.int64]:
        return np.concatenate([sentences_of(part._found()) for part in self.split()])

    def split(self) -> list[Matcher]:
        """Return matchers for consecutive ranges of hits, each with few occurrences of the words.

        A query's intermediate results can be hundreds of times as large as its words' occurrences,
        so evaluating it range by range is what bounds its memory.
        """
        sizes = [*map(len, self.words.values())]
        if sum(sizes) <= _MAX_PART_OCCURRENCES:
            return [self]
        # A short query with a rare word, such as `the NEAR/5 zebra`, reads little of the others.
        if min(sizes) <= _MAX_PART_OCCURRENCES and count_leaves(self.query) <= _MAX_UNSPLIT_LEAVES:
            return [self]
        samples = np.sort(np.concatenate([p[::_SAMPLE_STEP] for p in self.words.values()]))
        step = _MAX_PART_OCCURRENCES // _SAMPLE_STEP
        edges = np.unique([0, *self.hit_of(samples[step::step]), self.segment.firsts[-1]])
        parts = {
            word: np.split(places, places.searchsorted(edges[1:-1] << SHIFT))
            for word, places in self.words.items()
        }
        return [
            replace(self, words={w: p[i] for w, p in parts.items()}, sentence_range=sentence_range)
            for i, sentence_range in enumerate(pairwise(edges.tolist()))
        ]

    def every_hit(self) -> NDArray[np.int64]:
        """The sentences or documents that a query can match at all."""
        selected = self.segment.selected
        start, end = self.sentence_range or (0, self.segment.firsts[-1])
        hits = np.arange(start, end)
        hits = hits if selected is None else hits[selected[start:end]]
        if self.by_document:
            hits = self.segment.openers[hits].astype(np.int64)
            return hits[run_starts(hits)]
        return hits

    def hit_of(self, places: Places) -> NDArray[np.int64]:
        sentences = places >> SHIFT
        return self.segment.openers[sentences].astype(np.int64) if self.by_document else sentences

    def selected(self, places: Places) -> Places:
        mask = self.segment.selected
        return places if mask is None else places[mask[places >> SHIFT]]

    def masks(self) -> list[NDArray[np.bool_]]:
        """For each shard, the sentences that are hits or belong to one."""
        mask = np.zeros(self.segment.firsts[-1], bool)
        mask[self.hits()] = True
        whole = mask[self.segment.openers] if self.by_document else mask
        return np.split(whole, self.segment.firsts[1:-1])

    def within(self, hits: NDArray[np.int64]) -> Matcher:
        """A matcher that sees only the words of some hits."""
        wanted = np.zeros(self.segment.firsts[-1], bool)
        wanted[hits] = True
        words = {word: places[wanted[self.hit_of(places)]] for word, places in self.words.items()}
        return Matcher(self.segment, self.query, words, self.by_document)

    def matches(self) -> Iterator[Spans]:
        """The words that make hits of the hits, for each word, phrase, NEAR or AT that has any."""
        return self._matches(self.query, None)

    def spans(self, query: Query) -> Spans:
        """Every occurrence of a part that `has_extent`, selected or not."""
        require_time()
        if isinstance(query, Phrase):
            return self._phrase(query)
        if isinstance(query, Or):
            return _merged(map(self.spans, query.parts))
        assert isinstance(query, (str, Wildcard))
        return {1: self.words[query]}

    def _found(self) -> Places:
        # Filtering the result is quicker than filtering each word, where that gives the same.
        found = self._in_hits(self.query)
        return found if self.by_document else self.selected(found)

    def _in_hits(self, query: Query) -> Places:
        """One or more places for each hit of a part, under the hit's number."""
        require_time()
        if isinstance(query, (str, Wildcard)):
            places = self.words[query]
        elif isinstance(query, And):
            return self._all(query.parts)
        elif isinstance(query, Near):
            places = union(starts for _, starts in self._paired(query, both=False))
        elif isinstance(query, Phrase):
            places = union(self._phrase(query).values())
        elif isinstance(query, Or):
            return union(map(self._in_hits, query.parts))
        else:
            return self._all((query,))
        return self.hit_of(self.selected(places)) << SHIFT if self.by_document else places

    def _all(self, parts: tuple[Query, ...]) -> Places:
        found = None
        for part in parts:
            if not isinstance(part, Not):
                other = self._in_hits(part)
                if found is not None:
                    fewer, more = (found, other) if len(found) < len(other) else (other, found)
                    other = fewer[shares_sentence(fewer, more)]
                found = other
        if found is None:
            found = self.every_hit() << SHIFT
        for part in parts:
            if isinstance(part, Not):
                found = found[~shares_sentence(found, self._in_hits(part.part))]
        return found

    def _paired(self, near: Near, both: bool) -> Iterator[tuple[int, Places]]:
        """The occurrences that have a partner: of `both` sides, or just enough to mark the hits."""
        rights = self.spans(near.right).items()
        for left in self.spans(near.left).items():
            for right in rights:
                require_time()
                fewer, more = (left, right) if len(left[1]) < len(right[1]) else (right, left)
                yield fewer[0], _partnered(*fewer, *more, near)
                if both:
                    yield more[0], _partnered(*more, *fewer, near)

    def _phrase(self, phrase: Phrase) -> Spans:
        """Grown outwards from its rarest word."""
        parts = phrase.parts
        sizes = [len(self.words[p]) if isinstance(p, (str, Wildcard)) else 1 << 62 for p in parts]
        seed = min((i for i, part in enumerate(parts) if part), key=sizes.__getitem__)
        spans = self.spans(parts[seed] or "")
        for i in (*range(seed + 1, len(parts)), *range(seed - 1, -1, -1)):
            grown = _merged(self._extend(spans, parts[i], rightwards=i > seed))
            spans = {length: starts for length, starts in grown.items() if len(starts)}
        return spans

    def _extend(self, spans: Spans, part: Query | None, rightwards: bool) -> Iterator[Spans]:
        """Yield `spans` lengthened on one side by `part`, or by any word if it is None."""
        part_spans = self.spans(part) if part and spans else {}
        for length, starts in spans.items():
            require_time()
            if part is None and rightwards:
                room = self.segment.lengths[starts >> SHIFT] - (starts & OFFSET)
                yield {length + 1: starts[room > length]}
            elif part is None:
                yield {length + 1: starts[starts & OFFSET > 0] - 1}
            for added, others in part_spans.items():
                beside = starts + (length if rightwards else -added)
                fits = gaps(beside, others) == 0
                yield {length + added: (starts if rightwards else beside)[fits]}

    def _matches(self, query: Query, hits: Places | None) -> Iterator[Spans]:
        """`hits` are those for which all enclosing parts hold."""
        if isinstance(query, And):
            held = self._in_hits(query)
            hits = held if hits is None else held[shares_sentence(held, hits)]
        if isinstance(query, And | Or):
            for part in query.parts:
                yield from self._matches(part, hits)
        elif not isinstance(query, Not):
            if isinstance(query, Near):
                spans = _merged(dict([pair]) for pair in self._paired(query, both=True))
            else:
                spans = self.spans(query)
            kept = {}
            for length, starts in spans.items():
                starts = self.selected(starts)
                if hits is not None:
                    starts = starts[shares_sentence(self.hit_of(starts) << SHIFT, hits)]
                kept[length] = starts
            yield kept


def _partnered(
    length: int, starts: Places, other_length: int, others: Places, near: Near
) -> Places:
    """The starts of the runs that have one of the others at the right distance."""
    reach = near.distance - 1  # The most words in between.
    earliest = starts - (other_length + reach)
    span = other_length + length + 2 * reach
    ahead = gaps(earliest, others)
    close = (ahead <= span).nonzero()[0]
    if not len(close):
        return NOWHERE
    starts = starts[close]
    a, b = near.left, near.right
    if isinstance(a, str) and isinstance(b, str) and a != b and not near.exact:
        return starts  # Two different words cannot overlap.
    ahead = ahead[close]
    if near.exact:
        return starts.compress((ahead == 0) | (gaps(starts + (length + reach), others) == 0))
    # Where the first of the others overlaps the run, a later one may still do.
    overlaps = (ahead > reach) & (ahead < span - reach)
    return starts[~overlaps | (gaps(starts + length, others) <= reach)]


def _merged(parts: Iterable[Spans]) -> Spans:
    """Parts are merged on the way, so that thousands of large ones are never held at once."""
    by_length = defaultdict[int, list[Places]](list)
    unmerged_count = 0
    for spans in parts:
        for length, starts in spans.items():
            by_length[length].append(starts)
            unmerged_count += len(starts)
        if unmerged_count > _MAX_UNMERGED_STARTS:
            for held in by_length.values():
                held[:] = [union(held)]
            unmerged_count = -sum(len(held[0]) for held in by_length.values())
    return {length: union(held) for length, held in by_length.items()}


def extents(matches: Iterable[Spans]) -> tuple[Places, Places]:
    """The starts and ends of matches, in order, with those that overlap made one."""
    spans = _merged(matches)
    if list(spans) == [1]:
        return spans[1], spans[1] + 1
    starts = np.concatenate([NOWHERE, *spans.values()])
    ends = np.concatenate([NOWHERE, *(starts + length for length, starts in spans.items())])
    order = np.argsort(starts, kind="stable")
    starts, ends = starts[order], np.maximum.accumulate(ends[order])
    opens = np.ones(len(starts), bool)
    opens[1:] = starts[1:] >= ends[:-1]
    return starts[opens], ends[np.roll(opens, -1)]
