"""Tokenising many texts by way of their pieces, the runs of characters between spaces.

Texts have some twenty times fewer distinct pieces than pieces, and no rule of the tokeniser looks
across a space. So it reads each distinct piece once, and compiled loops do the rest. To halve the
distinct pieces, `Word,` is first made the two pieces `word` and `,`, which have the same tokens.
"""

import threading
from collections.abc import Callable

import numba
import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex.index.column import split_at_ends
from moodex.index.tokens import line_tokens

type Bytes = NDArray[np.uint8]
type Ids = NDArray[np.int32]
type Bounds = NDArray[np.int64]

_SPACE, _LINE_FEED = b" \n"
_LOWER_CASE_BIT, _LOWER_A, _LOWER_Z = 0x20, *b"az"
_SPLIT_MARKS = tuple(b",.!?")
_FIRST_SLOTS = 1 << 12
_MOST_PIECES, _MOST_BYTES = 900_000, 30_000_000
_SHORT = 7
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class PieceReader:
    """Texts to token ids. It remembers the pieces of earlier calls. Threads may share one."""

    def __init__(self, ids_of: Callable[[list[str]], Ids], marks: bool = False) -> None:
        self._ids_of, self._marks, self._lock = ids_of, marks, threading.Lock()
        self._memory: _Memory | None = None

    def read(self, texts: pl.Series) -> tuple[Ids, Bounds]:
        """Text `i` is `ids[bounds[i]:bounds[i + 1]]`. Nulls count as empty."""
        texts = texts.fill_null("")
        joined = np.append(
            np.frombuffer(texts.str.join(" ").cast(pl.Binary).item(), np.uint8), np.uint8(_SPACE)
        )
        ends = np.cumsum(texts.str.len_bytes().to_numpy().astype(np.int64) + 1)
        with self._lock:
            # It is put back only when it is whole again, and while it is small enough.
            memory, self._memory = self._memory or _Memory(), None
            pieces, bounds, new = memory.number(joined, ends)
            ids, starts = memory.learn(
                self._ids_of(line_tokens(str(new.data, "utf-8"), self._marks))
            )
            if memory.count < _MOST_PIECES and memory.size < _MOST_BYTES:
                self._memory = memory
        return _spell_out(pieces, bounds, ids, starts)


class _Memory:
    """Distinct pieces and their token ids. What its arrays hold never changes: they only grow."""

    def __init__(self) -> None:
        self.count = self.size = 0
        self._slots = np.zeros((_FIRST_SLOTS, 2), np.int64)
        self._spelling: Bytes = np.empty(0, np.uint8)
        self._ids: Ids = np.empty(0, np.int32)
        self._starts: Bounds = np.zeros(1, np.int64)

    def number(self, text: Bytes, ends: Bounds) -> tuple[Ids, Bounds, Bytes]:
        """The pieces' numbers, the texts' bounds among them, and the new pieces, one a line."""
        old, self._spelling = (
            self.size,
            _with_room(self._spelling, self.size + len(text) + 2 * len(_SPLIT_MARKS)),
        )
        pieces, bounds, self._slots, self.size = _number(
            text, ends, self._slots, self._spelling, old, self.count
        )
        return pieces, bounds, self._spelling[old : self.size]

    def learn(self, new: Ids) -> tuple[Ids, Bounds]:
        """Take the new pieces' ids. Gives all pieces' ids, and where each piece's start."""
        new, bounds = split_at_ends(new)
        first, used = self.count, int(self._starts[self.count])
        self.count += len(bounds) - 1
        self._starts = _with_room(self._starts, self.count + 1)
        self._starts[first : self.count + 1] = used + bounds
        self._ids = _with_room(self._ids, used + len(new))
        self._ids[used : used + len(new)] = new
        return self._ids, self._starts


def _with_room[T: np.generic](array: NDArray[T], size: int) -> NDArray[T]:
    return array if size <= len(array) else np.pad(array, (0, size))


@numba.njit(nogil=True, cache=True)
def _number(
    text: Bytes, ends: Bounds, slots: Bounds, spelling: Bytes, size: int, count: int
) -> tuple[Ids, Bounds, Bounds, int]:
    """Each piece's number, each text's bounds among those, the table, and the spelling's size.

    The spelling has a line for each of the `count` distinct pieces. A slot of the hash table has
    a piece's key, and its offset in the spelling plus one beside its number. The key of a short
    piece is its bytes, so only a long one must be compared with the spelling. The ASCII letters
    that start a piece are lower-cased in `text`.
    """
    pieces, bounds = np.empty(len(text) * 2 // 3 + 1, np.int32), np.zeros(len(ends) + 1, np.int64)
    total = at = 0
    for row in range(len(ends)):
        while len(slots) < 2 * count + (ends[row] - at) // 2 + 1 + len(_SPLIT_MARKS):
            slots = _grown(slots)
        while at < ends[row]:
            start, mixed = at, np.uint64(0)
            # Unsigned indices spare Numba the test for negative ones.
            while True:
                letter = text[np.uint64(at)] | _LOWER_CASE_BIT
                if letter < _LOWER_A or letter > _LOWER_Z:
                    break
                text[np.uint64(at)] = letter
                mixed = mixed * np.uint64(257) + np.uint64(letter + 1)
                at += 1
            if at > start and text[at] in _SPLIT_MARKS and text[at + 1] == _SPACE:
                length = at - start
            else:
                while text[at] != _SPACE and text[at] != _LINE_FEED:
                    mixed = mixed * np.uint64(257) + np.uint64(text[at] + 1)
                    at += 1
                length, at = at - start, at + 1
            if not length:
                continue
            key = np.int64(mixed if length <= _SHORT else mixed | np.uint64(1 << 63))
            slot = _home(key, len(slots))
            while slots[slot, 1]:
                if slots[slot, 0] == key:
                    if length <= _SHORT:
                        break
                    offset, same = (slots[slot, 1] >> 32) - 1, 0
                    while same < length and spelling[offset + same] == text[start + same]:
                        same += 1
                    if same == length and spelling[offset + same] == _LINE_FEED:
                        break
                slot = (slot + 1) & (len(slots) - 1)
            if not slots[slot, 1]:
                slots[slot, 0], slots[slot, 1] = key, (size + 1) << 32 | count
                for i in range(length):
                    spelling[size + i] = text[start + i]
                spelling[size + length] = _LINE_FEED
                size, count = size + length + 1, count + 1
            pieces[total] = slots[slot, 1] & 0xFFFFFFFF
            total += 1
        bounds[row + 1] = total
    return pieces[:total], bounds, slots, size


@numba.njit(nogil=True, cache=True)
def _home(key: np.int64, slots: int) -> np.int64:
    return np.int64(np.uint64(key) * _MIXER >> np.uint64(32)) & (slots - 1)


@numba.njit(nogil=True, cache=True)
def _grown(slots: Bounds) -> Bounds:
    grown = np.zeros((2 * len(slots), 2), np.int64)
    for old in range(len(slots)):
        if slots[old, 1]:
            slot = _home(slots[old, 0], len(grown))
            while grown[slot, 1]:
                slot = (slot + 1) & (len(grown) - 1)
            grown[slot, 0], grown[slot, 1] = slots[old, 0], slots[old, 1]
    return grown


@numba.njit(nogil=True, cache=True)
def _spell_out(pieces: Ids, bounds: Bounds, ids: Ids, starts: Bounds) -> tuple[Ids, Bounds]:
    total = 0
    for piece in pieces:
        total += starts[piece + 1] - starts[piece]
    tokens, token_bounds = np.empty(total, np.int32), np.zeros(len(bounds), np.int64)
    total = 0
    for row in range(len(bounds) - 1):
        for at in range(bounds[row], bounds[row + 1]):
            for i in range(starts[pieces[at]], starts[pieces[at] + 1]):
                tokens[total] = ids[i]
                total += 1
        token_bounds[row + 1] = total
    return tokens, token_bounds
