"""The query language's grammar. From the loosest bond to the tightest:

either = all {OR all}
all    = maybe {AND maybe | NOT maybe}
maybe  = NOT maybe | run [(NEAR | NEAR/k | AT/k) run]
run    = (words | "(" either ")") {words | "(" either ")"}
"""

import re
from typing import NoReturn

from moodex import limits
from moodex.errors import MoodexError
from moodex.index.lexer import END, WORDS, Lexeme, lex, refuse
from moodex.index.query import And, Near, Not, Or, Phrase, Query, Word, checked_distance, has_extent

DEFAULT_NEAR = 10

_PLAIN_PAIR = re.compile(r"([a-z]{1,99}) (?:AND|NEAR/([1-9][0-9]?)) ([a-z]{1,99})")
"""A shortcut for what scripts ask by the thousand: parsing it takes a fifth of a count's time."""
_DISTANCE = re.compile(r"(?:NEAR|AT)/([0-9]{1,18})")


def parse(query: str) -> tuple[Query, list[Word]]:
    """A query's tree, and its words and wildcards."""
    if pair := _PLAIN_PAIR.fullmatch(query):
        a, k, b = pair.groups()
        return Near(a, b, int(k), exact=False) if k else And((a, b)), [a, b]
    lexemes = lex(query)
    words = {word: None for _, _, some in lexemes for word in some if word}
    return _Parser(query, lexemes).group(END, 0), list(words)


class _Parser:
    def __init__(self, query: str, lexemes: list[Lexeme]) -> None:
        self._query, self._lexemes, self._depth = query, iter(lexemes), -1
        self._kind = ""
        self._advance()

    def _advance(self) -> None:
        self._previous = self._kind
        self._kind, self._place, self._words = next(self._lexemes)

    def _refuse(self, problem: str, place: int | None = None) -> NoReturn:
        refuse(self._query, self._place if place is None else place, problem)

    def _descend(self, place: int) -> None:
        self._depth += 1
        if self._depth > limits.QUERY_DEPTH:
            self._refuse(f"it is nested over {limits.QUERY_DEPTH} deep: simplify it", place)

    def group(self, closer: str, opened_at: int) -> Query:
        self._descend(opened_at)
        parts = [self._all()]
        while self._kind == "OR":
            self._advance()
            parts.append(self._all())
        if self._kind != closer:
            if closer == END:
                self._refuse("this ) closes nothing: remove it, or put it in quotation marks")
            self._refuse("this ( is not closed: add a )", opened_at)
        self._depth -= 1
        return parts[0] if len(parts) == 1 else Or(tuple(dict.fromkeys(parts)))

    def _all(self) -> Query:
        parts = [self._maybe()]
        while self._kind in ("AND", "NOT"):
            if self._kind == "AND":
                self._advance()
            parts.append(self._maybe())
        return parts[0] if len(parts) == 1 else And(tuple(dict.fromkeys(parts)))

    def _maybe(self) -> Query:
        if self._kind == "NOT":
            self._descend(self._place)
            self._advance()
            negated = Not(self._maybe())
            self._depth -= 1
            return negated
        left_at, left = self._place, self._run()
        if not self._kind.startswith(("NEAR", "AT")):
            return left
        distance, exact = self._distance(), self._kind.startswith("AT")
        self._advance()
        right_at, right = self._place, self._run()
        if self._kind.startswith(("NEAR", "AT")):
            self._refuse("NEAR and AT join two terms only: write a NEAR b AND b NEAR c")
        return Near(self._extent(left, left_at), self._extent(right, right_at), distance, exact)

    def _run(self) -> Query:
        start = self._place
        parts: list[tuple[Query | None, int]] = []
        while self._kind in (WORDS, "("):
            place = self._place
            if self._kind == WORDS:
                for word in self._words:
                    parts.append((word, place))
            else:
                self._advance()
                parts.append((self.group(")", place), place))
            self._advance()
        if len(parts) == 1 and parts[0][0] is not None:
            return parts[0][0]
        if not parts:
            where = f" after {self._previous}" if self._previous else ""
            where = where or ("" if self._kind == END else f" before {self._kind}")
            self._refuse(f"it needs a word{where} (operators are upper case; words need not be)")
        if all(part is None for part, _ in parts):
            self._refuse("a lone * is any word inside a phrase: write a * b, or happ*", start)
        return Phrase(tuple(part and self._extent(part, place) for part, place in parts))

    def _extent(self, part: Query, place: int) -> Query:
        if not has_extent(part):
            problem = "only words, phrases and OR can stand beside a word, NEAR or AT"
            self._refuse(f"{problem}: join this group with AND", place)
        return part

    def _distance(self) -> int:
        if self._kind == "NEAR":
            return DEFAULT_NEAR
        if not (match := _DISTANCE.fullmatch(self._kind)):
            name = self._kind.partition("/")[0]
            self._refuse(f"{name} needs a distance: write {name}/2, for example")
        try:
            return checked_distance(int(match[1]))
        except MoodexError as error:
            self._refuse(str(error))
