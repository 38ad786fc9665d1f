"""Emoji and emoticons, as the English words that they stand for. Corpora have too few to learn."""

import functools
import re
import tomllib
import unicodedata
from dataclasses import dataclass

import regex

from moodex.affect.texts.rules import FOLDER
from moodex.index.tokens import EMOTICON, PICTURE, without_skin_tones

_IS_EMOTICON = regex.compile(EMOTICON).fullmatch
_BLOCKS = range(0x2000, 0x3300), range(0x1F000, 0x1FB00)


@dataclass(frozen=True)
class Pictures:
    words: dict[str, list[str]]
    """For each emoji of one character."""
    _emoticons: dict[str, str]

    def plain(self, token: str) -> str | None:
        """The emoji that an emoticon, or a joined or tinted emoji, is rated as."""
        if _IS_EMOTICON(token):
            fits = (emoji for emoji, form in self._emoticons.items() if re.fullmatch(form, token))
            return next(fits, None)
        parts = [part for part in without_skin_tones(token) if part in self.words]
        return parts[0] if parts else None


@functools.cache
def pictures() -> Pictures:
    data = tomllib.loads((FOLDER / "pictures.toml").read_text("utf-8"))
    ignored = set(data["ignored"].split())
    glosses = [(f" {part} ", word) for word, parts in data["glosses"].items() for part in parts]
    words = {}
    for emoji in regex.findall(PICTURE, "".join(chr(code) for b in _BLOCKS for code in b)):
        if name := unicodedata.name(emoji[0], "").lower():
            padded = f" {name} "
            gloss = next((word for part, word in glosses if part in padded), name)
            words[emoji[0]] = [word for word in re.split("[ -]", gloss) if word not in ignored]
    return Pictures(words, data["emoticons"])
