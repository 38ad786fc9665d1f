"""Search excerpts to plain text."""

import html

import regex

from moodex.index.tokens import decode_entities

_HIGHLIGHT = regex.compile(r"</?(?:b|strong|em|i|mark)>", regex.IGNORECASE)
_TAG = regex.compile(r"<[^<>]*>")

# A wiki with no search extension cuts wikitext at a fixed length, through words and markup alike
# (SearchHighlighter::highlightSimple). Parsers take the halves for text, so these are rules.
_PLAIN_WIKI_MATCH = "<span class='searchmatch'>"
_CUT_AFTER_BYTES = 76
_CUT_START = regex.compile(r"^(?:\.\.\.|…)[^\s<]*")
_CUT_END = regex.compile(r"(?r)\S+$")
_WIKITEXT = [
    (regex.compile(pattern, regex.IGNORECASE), replacement)
    for pattern, replacement in [
        (r"<!--.*?(?:-->|$)", ""),
        (r"<(?:ref|references)\b[^<>]*/>|<(ref|math)\b.*?(?:</\1>|$)", " "),
        (r"(\{\{(?:[^{}]++|(?1))*+\}\})|\{\{.*", " "),
        (r"^.*(?:\}\}|-->|</ref>|</math>)|^\{\|.*|^\|[-}].*", " "),
        (r"\[\[(?:category|kategorie|catégorie|categoría):[^\[\]]*(?:\]\]|$)", " "),
        # A link shows what follows its last bar. Those in a picture's caption go first.
        (r"\[\[(?:[^\[\]]*\|)?([^\[\]|]*)\]\]", r"\1"),
        (r"\[\[(?:[^\[\]]*\|)?([^\[\]|]*)(?:\]\]|$)", r"\1"),
        (r"^(?:[^\[\]]*\|)?([^\[\]|]*)\]\]", r"\1"),
        (r"\[(?:https?:)?//[^\s\]]*([^\]]*)\]?", r"\1"),
        (r"</?(?:br|hr|p|div|li|td|th|tr)\b[^<>]*>", " "),
        (r"</?[a-z][a-z0-9]*(?:\s+[\w-]+=[^<>]*)?\s*/?>", ""),
        (r"'{2,}|\[\[|\]\]|__[a-z]+__|^\s*(?:[*#:;|!]+|=+)|==+\s*$", ""),
        (r"\|\||!!(?=\s)", " "),
    ]
]


def without_highlights(text: str) -> str:
    """For text that is meant to be plain, and so may hold a literal `<`."""
    return decode_entities(_HIGHLIGHT.sub("", text))


def wiki_excerpt(snippet: str) -> str:
    """A MediaWiki snippet as text. Its lines need not be neighbours, so each is a paragraph."""
    is_wikitext = snippet.endswith("\n") or _PLAIN_WIKI_MATCH in snippet
    read = _wikitext_line if is_wikitext else _html_line
    lines = (" ".join(read(line).split()) for line in snippet.split("\n"))
    return "\n\n".join(filter(None, lines))


def _html_line(line: str) -> str:
    return html.unescape(_TAG.sub("", line))  # In this order, or `&lt;b&gt;` would vanish.


def _wikitext_line(line: str) -> str:
    line = _CUT_START.sub("", line)
    head, mark, tail = line.rpartition("</span>")
    tail = _html_line(tail)
    if mark and len(tail.encode(errors="replace")) >= _CUT_AFTER_BYTES:
        tail = _CUT_END.sub("", tail)
    text = _html_line(head) + tail
    for pattern, replacement in _WIKITEXT:
        text = pattern.sub(replacement, text)
    return decode_entities(text)
