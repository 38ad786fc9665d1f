"""From a word to a query, and from pages of results to a harvest's records."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

import regex

from moodex import limits
from moodex.harvest.http import Reply
from moodex.index.documents import cut_text
from moodex.index.snippets import FIELDS, snippet_digests
from moodex.index.tokens import decode_entities
from moodex.index.typed_values import as_cell

# Words, with the marks inside `it's`, `well-being` and `U.S`, and emoji. The rest may be syntax.
_PLAIN = regex.compile(
    r"[\p{L}\p{N}\p{Extended_Pictographic}\p{Regional_Indicator}]"
    r"(?:[\p{L}\p{M}\p{N}\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}"
    r"\u00ad\u200c\u200d]|['’.&-](?=[\p{L}\p{N}]))*"
)


class Result(NamedTuple):
    """One search result, as plain text."""

    title: str
    url: str
    excerpt: str


class Ask(Protocol):
    def __call__[T](self, read: Callable[[Reply], T], method: str, **options: Any) -> T:
        """Send a request at the service's pace, and again while `read` raises `Passing`."""


def as_query(word: str) -> str | None:
    """The word as a quoted phrase in which nothing is an operator. None if nothing is left."""
    plain = " ".join(_PLAIN.findall(decode_entities(word)))
    return f'"{plain}"' if plain else None


def best_results(
    pages: Callable[[str, int], Iterator[list[Result]]], word: str, wanted: int
) -> list[Result]:
    """A word's first results that have an excerpt, one for each address."""
    query = as_query(word)
    seen: set[str] = set()
    kept: list[Result] = []
    for page in pages(query, wanted) if query else ():
        before = len(seen)
        for result in map(_tidy, page):
            if (key := result.url or result.excerpt) not in seen:
                seen.add(key)
                if result.excerpt:
                    kept.append(result)
        # Engines repeat themselves past their end. One might also never give an excerpt.
        if len(kept) >= wanted or len(seen) == before or len(seen) > 2 * wanted + 100:
            break
    return kept[:wanted]


def _tidy(result: Result) -> Result:
    title, url, excerpt = (cut_text(as_cell(part), limits.SNIPPET_CHARS)[0] for part in result)
    return Result(" ".join(title.split()), url.strip(), excerpt.strip())


def json_lines(results: list[Result], word: str, source: str) -> bytes:
    digests = snippet_digests((r.url for r in results), (r.excerpt for r in results))
    rows = (
        (digest.hex(), result.excerpt, result.title, result.url, word, source)
        for digest, result in zip(digests, results, strict=True)
    )
    records = (dict(zip(FIELDS, row, strict=True)) for row in rows)
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()
