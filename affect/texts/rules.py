"""A language's negators, intensifiers and the like, from its file of rules."""

import functools
import itertools
import math
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from moodex import limits
from moodex.affect.ratings import Ratings
from moodex.affect.texts.composition import Role
from moodex.errors import MoodexError
from moodex.index.reading import StrPath, text_blocks
from moodex.index.tokens import Term, language_code, terms_of

FOLDER = Path(__file__).with_name("languages")

_SUBJECT = 0.3
_TERMS_A_MARKER = 500
_ENOUGH_MARKERS = 10


class _File(msgspec.Struct, forbid_unknown_fields=True):
    markers: list[str] = []
    function_words: list[str] = []
    negators: list[str] = []
    negates_backwards: bool = False
    copulas: list[str] = []
    alternatives: list[str] = []
    cued_words: list[str] = []
    cues: list[str] = []
    reducers: list[str] = []
    modals: list[str] = []
    contrasts: list[str] = []
    concessions: list[str] = []
    conjunctions: list[str] = []
    also_rated: list[str] = []
    degrees: dict[float, list[str]] = {}
    idioms: dict[str, list[str]] = {}


@dataclass(frozen=True)
class Rules:
    roles: dict[Term, Role] = field(default_factory=dict)
    factors: dict[Term, float] = field(default_factory=dict)
    """Of a degree word for what it modifies, and of a copula for its subject."""
    idioms: dict[Term, Term] = field(default_factory=dict)
    """The term that each counts as."""
    negates_backwards: bool = False
    markers: frozenset[Term] = frozenset()
    """Words by which a table of ratings is known to be in this language."""


def languages() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("??.toml"))


@functools.cache
def rules_for(language: str | None) -> Rules:
    return read_rules(FOLDER / f"{language}.toml") if language in languages() else Rules()


def language_of(lexicon: Ratings, given: str | None) -> str | None:
    """The language that is stated or given, or else the one whose markers a table has enough of."""
    code = language_code(given) if given else None
    if code and lexicon.language not in (None, code):
        raise MoodexError(f"{lexicon.origin} is in {lexicon.language!r}: leave out --lang")
    if code or lexicon.language:
        return code or lexicon.language
    present = set(lexicon.terms)
    found = {name: len(rules_for(name).markers & present) for name in languages()}
    best = max(found, key=found.__getitem__)
    needed = min(math.ceil(len(present) / _TERMS_A_MARKER), _ENOUGH_MARKERS)
    return best if found[best] >= needed else None


def read_rules(path: StrPath) -> Rules:
    try:
        content = tomllib.loads("".join(text_blocks(Path(path), "utf-8")))
        file = msgspec.convert(content, _File, str_keys=True)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        hint = ', and write a factor as "1.5"' * ("degrees" in str(error))
        raise MoodexError(f"{path} is not a file of rules ({error}): correct it{hint}") from None
    if not all(0 < factor <= 10 for factor in file.degrees):
        raise MoodexError(f"{path}: a degree is a factor above 0 and up to 10: correct it")

    def terms(patterns: Iterable[str]) -> list[Term]:
        choices = [[words.split("|") for words in pattern.split()] for pattern in patterns]
        if sum(math.prod(map(len, slots)) for slots in choices) > limits.RULE_TERMS:
            raise MoodexError(f"{path}: a list has over {limits.RULE_TERMS:,} terms: shorten it")
        phrases = (" ".join(words) for slots in choices for words in itertools.product(*slots))
        return [term for term in terms_of(phrases) if term]

    degrees = {term: factor for factor, listed in file.degrees.items() for term in terms(listed)}
    listed = {
        Role.FUNCTION: terms(file.function_words) + terms(file.copulas),
        Role.ALTERNATIVE: terms(file.alternatives),
        Role.CUE: terms(file.cues),
        Role.CUED: terms(file.cued_words),
        Role.REDUCER: terms(file.reducers),
        Role.DEGREE: list(degrees),
        Role.DEGREE_OR_WORD: terms(file.also_rated),
        Role.MODAL: terms(file.modals),
        Role.CONJUNCTION: terms(file.conjunctions),
        Role.CONCESSION: terms(file.concessions),
        Role.CONTRAST: terms(file.contrasts),
        Role.NEGATOR: terms(file.negators),
    }
    return Rules(
        {term: role for role, group in listed.items() for term in group},
        dict.fromkeys(terms(file.copulas), _SUBJECT) | degrees,
        {term: terms_of([word])[0] for word, group in file.idioms.items() for term in terms(group)},
        file.negates_backwards,
        frozenset(terms(file.markers)),
    )
