"""Splitting documents into sentences."""

import functools
from collections.abc import Iterator

import polars as pl
import regex
import sentencex

_GOES_ON = regex.compile(r"\n *\p{Ll}")
_FULL_LINE, _NARROWEST_FULL_LINE = 50, 20
_LONG_SENTENCE = 1000
_MARKS = "\"'`«»‹›“”„‘’‚()[]{}"
_MARK = f"[{regex.escape(_MARKS)}]"
_OPENER = regex.compile(rf"(?<!\S){_MARK}")
_CLOSER = regex.compile(rf"{_MARK}(?!\w)|(?<!\w){_MARK}")


def split_documents(
    documents: pl.DataFrame, language: str, presplit: bool
) -> tuple[pl.Series, pl.Series]:
    """The sentences of a batch of documents, and how many each has. A title is one sentence."""
    absent = pl.repeat(None, len(documents), eager=True)
    titles, whole = (documents.get_column(name, default=absent) for name in ("title", "presplit"))
    if not titles.count() and (presplit or whole.cast(pl.Boolean).sum() == len(documents)):
        return documents["text"], pl.repeat(1, len(documents), dtype=pl.UInt32, eager=True)
    flat: list[str] = []
    counts = []
    for title, text, is_whole in zip(titles, documents["text"], whole, strict=True):
        start = len(flat)
        if title:
            flat.append(title)
        flat += [text] if presplit or is_whole else split_sentences(text, language)
        counts.append(len(flat) - start)
    return pl.Series(flat, dtype=pl.String), pl.Series(counts, dtype=pl.UInt32)


def split_sentences(text: str, language: str) -> list[str]:
    """The sentences of a text, with wrapped lines joined and outer white space removed."""
    if "\n" in text:
        text = _unwrapped(text.replace("\r\n", "\n"))
    sentences = []
    for paragraph in text.split("\n"):
        for piece in _cut(paragraph, paragraph, language):
            if len(piece) <= _LONG_SENTENCE:
                sentences.append(piece)
            else:
                # sentencex never splits inside quotes or brackets, so a stray mark can join
                # whole pages. Such a piece is split again with its marks masked.
                sentences += _cut(piece, _CLOSER.sub(" ", _OPENER.sub("A", piece)), language)
    return [sentence for piece in sentences if (sentence := piece.strip())]


def _unwrapped(text: str) -> str:
    """A line end is only a wrap where the next line goes on in lower case, or the line is full.

    Titles, list items and blank lines end a sentence. Where many lines go on in lower case, the
    text is wrapped prose, and its own width tells what a full line is.
    """
    full, lengths = _FULL_LINE, sorted(filter(None, map(len, text.split("\n"))))
    if len(lengths) > 2 and 3 * len(_GOES_ON.findall(text)) >= len(lengths):
        full = min(full, max(lengths[len(lengths) * 9 // 10] * 2 // 3, _NARROWEST_FULL_LINE))
    return _wraps(full).sub(" ", text)


@functools.cache
def _wraps(full: int) -> regex.Pattern[str]:
    return regex.compile(
        rf"\n(?<=\S *\n)(?: *(?=\p{{Ll}})|(?<=(?:^|\n).{{{full},120}}\n) *(?=[^\s*•-]))"
    )


def _cut(text: str, guide: str, language: str) -> Iterator[str]:
    """Cut `text` where `guide`, which is as long, has sentence ends.

    Cuts are made at white space only, so that none parts a URL or an emoticon.
    """
    start = end = 0
    for piece in sentencex.segment(language, guide)[:-1]:
        end += len(piece)
        cut = end
        if not text[end : end + 1].isspace():
            while cut > start and text[cut - 1] in _MARKS:  # These open the next sentence.
                cut -= 1
            if not text[cut - 1].isspace():
                continue
        yield text[start:cut]
        start = cut
    yield text[start:]
