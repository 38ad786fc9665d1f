"""A query's text as words, operators and parentheses, each with its place."""

import logging
import re
from typing import NoReturn

import regex

from moodex import limits
from moodex.errors import MoodexError
from moodex.index.foreign_syntax import find_foreign_operator
from moodex.index.query import Wildcard, Word
from moodex.index.tokens import ADDRESS, EMOTICON, PLACEHOLDERS, tokenize

WORDS, END = "words", "end"

type Lexeme = tuple[str, int, list[Word | None]]
"""An operator, a parenthesis, `WORDS` or `END`; where it starts; and the words, if it has any."""

_CHUNK = re.compile(r'["“”„][^"“”„]*["“”„]?|[^\s"“”„]+')
_QUOTES = '"“”„'
_OPERATOR = re.compile(r"AND|OR|NOT|(?:NEAR|AT)(?:/.*)?")
# A parenthesis inside an emoticon or an address is text.
_PIECE = regex.compile(rf"(?i)(?:{ADDRESS}(?<!\))|{EMOTICON}(?:(?<=\()\(+)?|[^()])+|[()]")
_ONE_CHARACTER = re.compile(r"\?(?=\?*\w)")  # At a word's end it is a question mark.
_STAR_ON_A_WORD = re.compile(r"\w\*(?!\w)")
_log = logging.getLogger(__name__)


class QueryError(MoodexError):
    """A mistake at `position` in a query."""

    position = 0


def refuse(query: str, position: int, problem: str) -> NoReturn:
    before, after = query[:position], query[position:]
    before = before if len(before) <= 40 else "..." + before[-37:]
    after = after if len(after) <= 40 else after[:37] + "..."
    error = QueryError(f"query {before + '▸' + after!r}, character {position + 1:,}: {problem}")
    error.position = position
    raise error


def lex(query: str) -> list[Lexeme]:
    if len(query) > limits.QUERY_CHARS:
        refuse(query, 0, f"it has more than {limits.QUERY_CHARS:,} characters: shorten it")
    if mistake := find_foreign_operator(query):
        refuse(query, *mistake)
    lexemes: list[Lexeme] = []
    depth = size = 0
    for chunk in _CHUNK.finditer(query):
        place = chunk.start()
        whole = chunk[0]
        bracketed = ("(" in whole or ")" in whole) and whole[0] not in _QUOTES
        ends_in_sign = False
        for text in _PIECE.findall(whole) if bracketed else (whole,):
            if text == ")" and not depth and ends_in_sign:
                pass  # As in `:))`.
            elif text in "()" or _OPERATOR.fullmatch(text):
                lexemes.append((text, place, []))
                depth += (text == "(") - (text == ")")
                ends_in_sign = False
            elif words := _words(query, place, text):
                lexemes.append((WORDS, place, words))
                ends_in_sign = isinstance(words[-1], str) and not words[-1][-1].isalnum()
                size += len(words)
                if size > limits.QUERY_TOKENS:
                    refuse(query, place, f"it has over {limits.QUERY_TOKENS:,} words: shorten it")
            place += len(text)
    lexemes.append((END, len(query), []))
    return lexemes


def _words(query: str, place: int, text: str) -> list[Word | None]:
    tokens = tokenize(text)
    if text[0] in _QUOTES:
        if len(text) == 1 or text[-1] not in _QUOTES:
            refuse(query, place, "this quotation mark is not closed: add the second one")
        if query.startswith("*", place + len(text)):
            refuse(query, place, "a wildcard cannot be quoted: write it as in very happ*")
        if _STAR_ON_A_WORD.search(text):
            _log.warning(f"* is no wildcard in {text}: for one, leave out the quotation marks")
    elif ("*" in text or "?" in text) and not any("*" in t or t in PLACEHOLDERS for t in tokens):
        return _with_wildcards(text)
    return [*tokens]


def _with_wildcards(text: str) -> list[Word | None]:
    """Two letters that the text lacks stand in for the signs, and so stay inside their tokens."""
    star, mark, *_ = sorted(set(map(chr, range(0x20000, 0x20002 + len(set(text))))) - set(text))
    signs = str.maketrans(star + mark, "*?")
    words: list[Word | None] = []
    for token in tokenize(_ONE_CHARACTER.sub(mark, re.sub(r"\*+", star, text))):
        pattern = token.translate(signs)
        words.append(token if pattern == token else None if pattern == "*" else Wildcard(pattern))
    return words
