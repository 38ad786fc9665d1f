"""Operators of other search engines, and mistyped ones, which would be counted as plain words."""

import regex

from moodex.index.tokens import ADDRESS, EMOTICON

_QUOTES = '"“”„'
_START, _END = rf"(?<![^\s(){_QUOTES}])", rf"(?![^\s(){_QUOTES}])"
_SPACE = r"\s{1,9}"
_DISTANCE = r"(?P<distance>[0-9]{1,7})"
_OPENER = r"[/\\:=~(\[{<]"
_BEFORE_OPERAND = rf"(?={_SPACE}(?!(?:AND|OR|NOT)\b)[^\s)])"
_TERM_START = rf"(?=[\p{{L}}{_QUOTES}(])"

_PATTERNS_BY_HINT = {
    "write NEAR/{distance}": [
        # NEAR5, NEAR-5, NEAR(3), near/5, AROUND(3), PRE/3
        rf"{_START}(?!NEAR/[0-9])(?i:(?:o?near|adj|within)[-_]?|(?:o?near|adj|within|around|pre)"
        rf"{_OPENER}){_DISTANCE}",
        # `NEAR 5 b`, `NEAR /5 b`, `NEAR (5) b`, but not `a NEAR 1812`
        rf"{_START}(?:NEAR|AROUND|WITHIN){_SPACE}(?:{_OPENER} ?)?{_DISTANCE}[)\]}}>]?+"
        + _BEFORE_OPERAND,
        # `a W/5 b`, `a /5 b`, `a N5 b`, `a <2> b`
        rf"(?<=\S{_SPACE})(?:[NWnw]?/|[NW<]){_DISTANCE}>?{_BEFORE_OPERAND}",
    ],
    "write a NEAR/{distance} b": [rf"(?<=[{_QUOTES})] ?)~ ?{_DISTANCE}"],
    "write AT/{distance}": [rf"{_START}(?!AT/[0-9])(?:(?i:at)/|AT[-_]?|AT{_OPENER}){_DISTANCE}"],
    "write the words in a row, or NEAR/1": [rf"{_START}(?:ADJ|ONEAR|<->){_BEFORE_OPERAND}"],
    "write AND between the terms": [
        rf"{_START}[&+]{_END}|&&|(?<=\p{{L}}{{3}})&(?=\p{{L}}{{3}})(?!\w+;)",
        rf"{_START}\+{_TERM_START}",
    ],
    "write OR": [r"\|+"],
    "write NOT": [rf"{_START}[-!]{_TERM_START}(?:(?<=\S{_SPACE}.)|(?=\S{{1,99}}{_SPACE}\S))"],
    "write a wildcard as in happ*": [
        r"(?<=\p{L})(?:%|\.[*+])",
        r"(?<=\w)(?:~[0-9.]*+|\^[0-9.]++)(?![^\s)])",  # Lucene's fuzzy and boosted terms
    ],
    "select by a field with --where FIELD=VALUE": [rf"{_START}\p{{L}}++:(?=[\w{_QUOTES}(\[])"],
}
_RULES = [(regex.compile(p), hint) for hint, group in _PATTERNS_BY_HINT.items() for p in group]
_LITERAL_TEXT = regex.compile(rf"[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]?|(?i:{ADDRESS}|{EMOTICON})")
_ANY_SIGN = regex.compile(r"\b(?:NEAR|AT)/[0-9]+(*SKIP)(*FAIL)|[^\p{L}\s*()'\"]|ADJ|ONEAR")
"""A query without one of these matches no rule, and is spared their cost."""


def find_foreign_operator(query: str) -> tuple[int, str] | None:
    """Return the offset of the first such operator in `query`, and a message with the right form.

    Quoted phrases, URLs and emoticons are text, and are not searched.
    """
    if not _ANY_SIGN.search(query):
        return None
    masked = _LITERAL_TEXT.sub(_mask_literal, query)
    matches = [(match, hint) for pattern, hint in _RULES if (match := pattern.search(masked))]
    if not matches:
        return None
    match, hint = min(matches, key=lambda pair: pair[0].start())
    hint = hint.format_map(match.groupdict())
    return (
        match.start(),
        f"{match[0][:40]!r} is no operator: {hint}, or put text in quotation marks",
    )


def _mask_literal(match: regex.Match[str]) -> str:
    """Return a placeholder of the same length. A quoted phrase keeps its quotation marks."""
    text = match[0]
    if text[0] in _QUOTES and len(text) > 1:
        return '"' + "x" * (len(text) - 2) + '"'
    return "x" * len(text)
