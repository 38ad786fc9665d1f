"""The words that a wildcard stands for."""

from collections.abc import Callable, Iterable

import polars as pl

from moodex import limits
from moodex.errors import MoodexError
from moodex.index.deadline import require_time
from moodex.index.query import Word

_SIGNS = {"*": ".*", "?": "."}


def fits(texts: pl.Series, pattern: str) -> pl.Series:
    """Which texts fit a pattern from start to end. Polars' regular expressions take linear time."""
    body = "".join(_SIGNS.get(character) or pl.escape_regex(character) for character in pattern)
    try:
        return texts.str.contains(f"(?s)^{body}$")
    except pl.exceptions.ComputeError:
        raise MoodexError(f"the pattern {pattern[:40]!r}... is too long: shorten it") from None


def expanded(
    words: Iterable[Word], vocabulary: Callable[[], pl.DataFrame]
) -> dict[Word, str | pl.Series]:
    """Each word as it is, and each wildcard as the words that fit it.

    `vocabulary` returns the corpus's `token` and `occurrences`.
    """
    result: dict[Word, str | pl.Series] = {}
    room, occurrence_count = limits.WILDCARD_WORDS, 0
    for word in words:
        if isinstance(word, str):
            result[word] = word
            continue
        require_time()
        matching = vocabulary().filter(fits(vocabulary()["token"], word.pattern))
        result[word] = matching["token"]
        room -= len(matching)
        occurrence_count += int(matching["occurrences"].sum())
        if occurrence_count > max(limits.WILDCARD_OCCURRENCES, vocabulary()["occurrences"].sum()):
            raise MoodexError(
                f"with {word.pattern[:40]!r} the query's wildcards have over "
                f"{limits.WILDCARD_OCCURRENCES:,} occurrences: give more letters"
            )
        if room < 0:
            raise MoodexError(
                f"with {word.pattern[:40]!r} the query's wildcards stand for over "
                f"{limits.WILDCARD_WORDS:,} words: give more letters"
            )
    return result
