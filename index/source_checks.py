"""Checks on the start of each input file of a build: its language, and that it is new."""

import itertools
import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import xxhash

from moodex.errors import MoodexError
from moodex.index.documents import Document, DocumentReader
from moodex.index.language_id import find_foreign_majority, is_mostly_unspaced
from moodex.index.reading import OnRead
from moodex.index.shard import Shard

_HEAD_CHARS = 20_000
"""Of a file's text without white space. Files that agree so far count as the same."""
_SAME_NAME_HEAD_CHARS = 200
"""A file with the name of an indexed one need only agree so far, since it may have been edited."""
_HEAD_SENTENCE_COUNT = _HEAD_CHARS
"""Enough for that text, since a sentence has at least one character."""
_SAMPLE_CHARS = 50_000
"""So much of a file is read before any of it is indexed."""
_MIN_POOLED_CHARS = 2000
"""Smaller files are identified together, so that one stray answer does not stop a build."""
_MIN_IDENTIFIED_WORDS = 8

_log = logging.getLogger(__name__)


class IndexedSources:
    """The starts of the files that an index holds, read from its sentences.

    White space is ignored, so a file is recognised whatever its name, compression, format or
    sentence splitting.
    """

    def __init__(self, shards: Sequence[Shard], source_names: Sequence[str]) -> None:
        self._name_by_head_hash: dict[int, str] = {}
        self._short_heads_by_name: dict[str, set[str]] = {}
        for source, pieces in itertools.groupby(_read_heads(shards), lambda piece: piece[0]):
            name, head = source_names[source], _build_head(text for _, text in pieces)
            self._name_by_head_hash[xxhash.xxh3_64_intdigest(head.encode())] = name
            short_heads = self._short_heads_by_name.setdefault(Path(name).name, set())
            short_heads.add(head[:_SAME_NAME_HEAD_CHARS])

    def find_name(self, path: Path, texts: Iterable[str]) -> str | None:
        """Return the name under which the file `path`, which starts with `texts`, was indexed."""
        head = _build_head(texts)
        if head.startswith(tuple(self._short_heads_by_name.get(path.name, ()))):
            return path.name
        return self._name_by_head_hash.get(xxhash.xxh3_64_intdigest(head.encode()))


class CheckedReader:
    """Reads with `reader`, and refuses a file in another language or among `indexed_sources`.

    If `is_language_stated`, the user's word holds, and another language only gets a warning.
    `last_path` is the last file that will be read.
    """

    def __init__(
        self,
        reader: DocumentReader,
        is_language_stated: bool,
        indexed_sources: IndexedSources | None,
        last_path: Path | None,
    ) -> None:
        self.keep, self._reader, self._indexed_sources = reader.keep, reader, indexed_sources
        self._is_language_stated, self._last_path = is_language_stated, last_path
        self._pooled_text = ""

    def read(self, path: Path, on_read: OnRead = None) -> Iterator[Document]:
        """Return the documents of `path`, once the first of them have passed the checks."""
        documents, head, char_count = self._reader.read(path, on_read), [], 0
        for document in documents:
            head.append(document)
            if (char_count := char_count + len(document[1])) > _SAMPLE_CHARS:
                break
        texts = [text[:_SAMPLE_CHARS] for _, text, _, _ in head]
        # A harvest's snippets that the index has are skipped one by one.
        is_harvest = any(details and details.snippet_hash for _, _, _, details in head)
        indexed = None if is_harvest else self._indexed_sources
        if indexed and texts and (name := indexed.find_name(path, texts)):
            raise MoodexError(
                f"{path} is already in the index, as {name}: add --dedupe to append only its "
                "new sentences, or --allow-repeats to count it again"
            )
        self._validate_language(path, texts)
        return itertools.chain(head, documents)

    def _validate_language(self, path: Path, texts: list[str]) -> None:
        expected = self._reader.language
        if is_mostly_unspaced("".join(texts)[:_HEAD_CHARS]):
            raise MoodexError(
                f"{path} is in a language written without spaces between words, which moodex "
                "cannot tokenise: leave it out"
            )
        is_pooled = bool(self._pooled_text)
        self._pooled_text = " ".join([self._pooled_text, *texts])
        if len(self._pooled_text) < _MIN_POOLED_CHARS and path != self._last_path:
            return
        words, self._pooled_text = self._pooled_text.split(), ""
        if len(words) < _MIN_IDENTIFIED_WORDS:
            return
        if not (language := find_foreign_majority(words, expected)):
            return
        subject = f"the text up to {path}" if is_pooled else path
        problem = (
            f"{subject} seems to be in the language {language!r}, and the index is in {expected!r}"
        )
        if not self._is_language_stated:
            raise MoodexError(
                f"{problem}: make an index with --lang {language}, or state --lang {expected} to "
                "index it all the same"
            )
        _log.warning(problem)


def _build_head(texts: Iterable[str]) -> str:
    return "".join("".join(texts).split())[:_HEAD_CHARS]


def _read_heads(shards: Sequence[Shard]) -> Iterator[tuple[int, str]]:
    """Yield a source's number with each of its first sentences."""
    last_source, taken_count = -1, 0
    for shard in shards:
        sources = np.repeat(shard.field("source").to_numpy(), shard.document_sizes())
        if not len(sources):
            continue
        ranks = np.arange(len(sources)) - sources.searchsorted(sources)
        ranks[sources == last_source] += taken_count
        last_source, taken_count = int(sources[-1]), int(ranks[-1]) + 1
        indices = np.flatnonzero(ranks < _HEAD_SENTENCE_COUNT)
        yield from zip(sources[indices].tolist(), shard.sentences_at(indices), strict=True)
