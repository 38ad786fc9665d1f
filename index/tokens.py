"""The one tokeniser, shared by the index, queries, norms and scoring.

No rule looks across white space. `pieces` relies on that to tokenise each distinct run of
non-space characters only once.
"""

import html
import html.entities
from collections.abc import Iterable

import regex

from moodex.errors import MoodexError
from moodex.index.normalization import normalize_nfc

VERSION = 1
"""Stored in indexes and lexica. Raise it with any change to the tokens of any text."""

type Term = tuple[str, ...]
"""A word or a phrase, as tokens."""

URL, EMAIL, USER = PLACEHOLDERS = ("<url>", "<email>", "<user>")
END = "\n"
"""Closes each text's tokens in `token_stream`."""

_ALNUM = r"[\p{L}\p{M}\p{N}]"
# Persian and the Indic scripts put zero-width joiners and non-joiners inside words.
_WORD = rf"[\p{{L}}\p{{N}}]{_ALNUM}*+(?:['\u200c\u200d]{_ALNUM}++)*+"
SKIN_TONE = r"[\U0001F3FB-\U0001F3FF]"
PICTURE = rf"(?![©®™])\p{{Extended_Pictographic}}{SKIN_TONE}?"
_EMOJI = (
    r"[\U0001F1E6-\U0001F1FF]{1,2}"  # a flag
    rf"|{PICTURE}[\U000E0020-\U000E007F]*+(?:\u200d{PICTURE})*+"
)
_KEYCAP = r"[0-9#*]\u20e3"
EMOTICON = (
    rf"(?<!{_ALNUM})(?:"
    r">?[:;=]'?[-^]?(?:[)(\]\[dpos|*@$]|[/\\](?![/\\]))"
    r"|(?::|</?)3(?![.,:]\d)"
    r"|\^[_.-]?\^|-[_.]-|>[_.]<|;_;|t_t|o_o"
    r"|(?<!\S)[()]-?:(?!\S)"  # Mirrored faces count only alone: "(see this!):" has none.
    rf")(?!{_ALNUM})"
)
# The first branch is a shortcut for the commonest case: a plain word before a space or a stop.
TOKEN = regex.compile(
    rf"[a-z]++(?=[ \n,.!?])|{END}|{'|'.join(PLACEHOLDERS)}|{_KEYCAP}|{EMOTICON}|{_WORD}|{_EMOJI}"
)
MARKS = frozenset(".!?…।؟,;:()—–-،")
"""Punctuation that ends a sentence or a clause. It is no token, but is kept on request."""
_TOKEN_OR_MARK = regex.compile(
    rf" ?([.,](?!\d)|{TOKEN.pattern}|[!?…।؟;()—–،]|(?<!\d)[.,:]|:(?!\d)|-(?=-)|(?<!\S)-(?!\S))"
)

ADDRESS = r"""(?:https?://|ftp://|(?<![\w.@])www\.(?=\w))[^\s<>"\p{Extended_Pictographic}]+"""
_URL = regex.compile(ADDRESS)
_EMAIL = regex.compile(r"(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)++")
_USER = regex.compile(r"@(?<!\w@)\w+")
ADDRESSES = ((_URL, URL, ("://", "www.")), (_EMAIL, EMAIL, ("@",)), (_USER, USER, ("@",)))
"""Each kind's pattern and placeholder, and signs that are quicker to look for than the pattern."""
ENTITY = regex.compile(r"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z0-9]{2,32};)")
# Soft hyphens, direction marks, word joiners, variation selectors and stray byte-order marks.
_INVISIBLE = regex.compile(r"[\u00ad\u200e\u200f\u2060\ufe0e\ufe0f\ufeff]")
_TYPED_APOSTROPHE = regex.compile(r"[`´‘ʼ](?<=\p{L}.)(?=\p{L})")
_SKIN_TONES = regex.compile(SKIN_TONE)

_UNSPACED_LANGUAGES = {
    "bo",
    "cmn",
    "dz",
    "ja",
    "jpn",
    "km",
    "lo",
    "my",
    "th",
    "tha",
    "yue",
    "zh",
    "zho",
}


def tokenize(text: str) -> list[str]:
    """The tokens of a text: words, emoji, emoticons and placeholders for addresses."""
    if text.isascii() and text.isalnum():  # One plain word, as in most queries.
        return [text.lower()]
    return token_stream([text])[:-1]


def token_stream(texts: Iterable[str], marks: bool = False) -> list[str]:
    """The tokens of many texts in one list, with `END` after each text's."""
    return line_tokens(END.join([*[text.replace(END, " ") for text in texts], ""]), marks)


def line_tokens(text: str, marks: bool = False) -> list[str]:
    """The tokens of a text, among which each line feed stays as an `END`.

    `marks` is for scoring, which also needs `didn´t` to be one word.
    """
    text = with_apostrophes(normalize(text)) if marks else normalize(text)
    for pattern, placeholder, signs in ADDRESSES:
        for sign in signs:
            if sign in text:
                text = pattern.sub(f" {placeholder} ", text)
                break
    # Giving up the interpreter's lock for each match would take longer than the match.
    return (_TOKEN_OR_MARK if marks else TOKEN).findall(text, concurrent=False)


def with_apostrophes(text: str) -> str:
    """In place of the accents that people type for them."""
    return _TYPED_APOSTROPHE.sub("'", text) if "`" in text or not text.isascii() else text


def terms_of(texts: Iterable[str]) -> list[Term]:
    """Each text as a term. A text with no token gives the empty term."""
    texts = list(texts)
    is_plain = [text.isascii() and text.isalnum() for text in texts]
    others = token_stream(text for text, plain in zip(texts, is_plain, strict=True) if not plain)
    lines = iter(" ".join(others).split(END))
    return [
        (text.lower(),) if plain else tuple(next(lines).split())
        for text, plain in zip(texts, is_plain, strict=True)
    ]


def normalize(text: str) -> str:
    """Lower-case NFC text, with HTML entities decoded and one kind of apostrophe."""
    text = decode_entities(text)
    if text.isascii():
        return text.lower()
    return normalize_nfc(_INVISIBLE.sub("", text).lower()).replace("’", "'")


def decode_entities(text: str) -> str:
    """Unlike `html.unescape`, this leaves `&copy` alone, which has no semicolon."""
    return ENTITY.sub(_decode_entity, text) if "&" in text else text


def _decode_entity(match: regex.Match[str]) -> str:
    name = match[1]
    if name.startswith("#"):
        return html.unescape(f"&{name}").replace(END, " ")
    return html.entities.html5.get(name, f"&{name}").replace(END, " ")


def without_skin_tones(text: str) -> str:
    """A skin tone does not change a rating, though counts keep the tones apart."""
    return text if text.isascii() else _SKIN_TONES.sub("", text)


def language_code(language: str) -> str:
    """The primary code of a language tag (`en` for `en-GB`), if the tokeniser can serve it."""
    match = regex.fullmatch(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*", language.strip().lower())
    if not match:
        raise MoodexError(f"{language!r} is not a language code: give one such as en, de or pt")
    if match[1] in _UNSPACED_LANGUAGES:
        raise MoodexError(
            f"the language {language!r} is written without spaces between words, "
            "which moodex cannot tokenise: use a language written with spaces"
        )
    return match[1]
