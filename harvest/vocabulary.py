"""The words to harvest: from a list, a spelling dictionary, norms, or texts."""

import logging
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import batched, chain, islice
from pathlib import Path

from moodex import limits
from moodex.errors import MoodexError
from moodex.harvest import dictionaries
from moodex.index import tables
from moodex.index.documents import DocumentReader
from moodex.index.files import find_files
from moodex.index.reading import StrPath, content_suffix, text_lines
from moodex.index.tokens import END, PLACEHOLDERS, token_stream
from moodex.index.word_lists import is_tabular, table_terms

_SAMPLE = 10_000
"""Entries by which a file's kind is told, so that a corpus given by mistake is not read whole."""
_PHRASE_WORDS = 4
_log = logging.getLogger(__name__)


def read_vocabulary(
    path: StrPath, *, texts: bool = False, column: str | None = None, encoding: str = "utf-8"
) -> list[str]:
    """The entries of a word list, a Hunspell or Aspell dictionary, or a table such as norms.

    With `texts`, the file or folder holds texts, and these are the words in them. `column` names
    a table's column of words or texts.
    """
    path = Path(path)
    entries: Iterable[str]
    if texts:
        reader = DocumentReader(column=column, encoding=encoding)
        entries = words_of_texts(d[1] for file in find_files([path]) for d in reader.read(file))
    elif content_suffix(path) == ".dic":
        entries = dictionaries.hunspell_words(path, encoding)
    elif content_suffix(path) in tables.TABLE_SUFFIXES:
        entries = table_terms(path, column, encoding)
    else:
        entries = _listed_words(path, column, encoding)
    rest = filter(None, map(str.strip, entries))
    words = list(islice(rest, _SAMPLE))
    if not words:
        raise MoodexError(f"{path} has no words: give one word or phrase a line")
    if statistics.median(len(word.split()) for word in words) > _PHRASE_WORDS:
        raise MoodexError(f"{path} holds texts, not words: add --texts to harvest their words")
    words += islice(rest, limits.HARVEST_WORDS)
    if len(words) > limits.HARVEST_WORDS:
        raise MoodexError(f"{path} has over {limits.HARVEST_WORDS:,} words: harvest it in parts")
    return words


def words_of_texts(texts: Iterable[str]) -> list[str]:
    """The distinct tokens of texts, commonest first, without numbers and addresses."""
    counts: Counter[str] = Counter()
    for batch in batched(texts, 100, strict=False):
        counts.update(token_stream(batch))
    skipped = {END, *PLACEHOLDERS}
    return [word for word, _ in counts.most_common() if word not in skipped and not word.isdigit()]


def _listed_words(path: Path, column: str | None, encoding: str) -> Iterator[str]:
    rest = filter(None, map(str.strip, text_lines(path, encoding)))
    head = list(islice(rest, _SAMPLE))
    if column or is_tabular(head):
        return table_terms(path, column, encoding)
    if head and dictionaries.has_affix_flags(head):
        _log.warning(f"{path}: read as a spelling dictionary, without the flags after each /")
        return (entry.partition("/")[0] for entry in chain(head[head[0].isdigit() :], rest))
    return chain(head, rest)
