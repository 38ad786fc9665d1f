"""Rough parts of speech, by the Hanover Tagger (Wartena 2019)."""

import functools
import re
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

CLASSES = ("noun", "verb", "adjective", "adverb")
"""A word's class is its place here, counted from 1. Any other word has 0."""

# Each language's model, and how its tags for those classes begin. Auxiliaries are not among them.
_MODELS = {
    "en": ("morphmodel_en.pgz", (("NN", "NP"), ("VV",), ("AJ",), ("AV0", "XX0"))),
    "de": ("morphmodel_ger.pgz", (("NN", "NE"), ("VV",), ("ADJ",), ("ADV", "PTKNEG"))),
    "nl": ("morphmodel_dutch.pgz", (("N(",), ("WW",), ("ADJ",), ("BW",))),
}
LANGUAGES = tuple(_MODELS)

_CLITIC = re.compile(r"(.+?)(n't|'s|'re|'ve|'ll|'d|'m)")
"""The English model knows `don't` as `do` and `n't`."""
_STOPS, _PAUSES = frozenset(".!?"), frozenset(",;:")
_SENTENCE_TOKENS = 200
_WORD_CHARS = 30
"""Of a longer word only the end is read, since the tagger's time grows with the square."""


def word_classes(tokens: Sequence[str], language: str) -> list[int]:
    """One for each of a text's tokens and marks."""
    tagger, class_of = _tagger(language)
    classes = [0] * len(tokens)
    words: list[str] = []
    places: dict[int, int] = {}
    for place, token in enumerate(tokens):
        if token[0].isalnum():
            places[len(words)] = place
            parts = _CLITIC.fullmatch(token[-_WORD_CHARS:]) if language == "en" else None
            words += parts.groups() if parts else [token[-_WORD_CHARS:]]
        elif token in _STOPS or token in _PAUSES:
            words.append(token)
        if token in _STOPS or len(words) >= _SENTENCE_TOKENS or place == len(tokens) - 1:
            tags = tagger.tag_sent(words, taglevel=0, casesensitive=False)
            for number, owner in places.items():
                classes[owner] = class_of[tags[number]]
            words, places = [], {}
    return classes


@functools.cache
def _tagger(language: str) -> tuple[Any, dict[str, int]]:
    from HanTa.HanoverTagger import HanoverTagger

    name, starts = _MODELS[language]
    # The model is a pickle. Given a bare name, the tagger would try the current folder first.
    tagger = HanoverTagger(str(files("HanTa") / name))
    tagger.analyze_forward = functools.lru_cache(100_000)(tagger.analyze_forward)
    return tagger, {
        tag: next((number for number, start in enumerate(starts, 1) if tag.startswith(start)), 0)
        for tag in tagger.tag2int
    }
