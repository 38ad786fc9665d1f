"""A corpus on disk, files or an index, as batches of sentences that can become snippets."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from urllib.parse import quote

import numpy as np
import polars as pl
import xxhash

from moodex import limits
from moodex.errors import MoodexError
from moodex.index import Index, manifest
from moodex.index.batches import shard_batches
from moodex.index.column import Column, encode
from moodex.index.documents import DocumentReader, cut_text
from moodex.index.files import find_files, source_name
from moodex.index.header import find_column
from moodex.index.manifest import FIELD_PREFIX
from moodex.index.sentences import split_documents
from moodex.index.shard import Shard

type Position = tuple[int, int]
"""A file's number and a line in it, or a shard's number and 0."""
type Sentences = tuple[pl.DataFrame, Column]
"""`contents`, `title` and `url` of each sentence, and the sentences' tokens."""

KEPT = ("title", "url")


@dataclass(frozen=True)
class Batch:
    load: Callable[[], Sentences]
    """The costly part, for a worker to call."""
    resume_at: Position
    """All before this is in this batch or an earlier one."""
    share: float


class FileCorpus:
    def __init__(self, files: list[Path], reader: DocumentReader) -> None:
        self._files, self._reader = files, reader
        self._names = _short_names([*map(source_name, files)])
        stats = [file.stat() for file in files]
        self.identity = fingerprint([self._names.to_list(), [stat.st_size for stat in stats]])
        self.version = fingerprint([stat.st_mtime_ns for stat in stats])

    def batches(self, start: Position, chars: int) -> Iterator[Batch]:
        reader = self._reader
        source, line = start
        for documents, share in shard_batches(self._files, replace(reader), chars, source):
            documents = documents.filter((pl.col("source") > source) | (pl.col("line") >= line))
            if len(documents):
                # A harvest's titles stay titles here, and do not become snippets.
                documents = _located(documents.drop("title", strict=False), self._names)
                load = partial(_file_sentences, documents, reader.language, reader.presplit)
                yield Batch(load, (documents["source"][-1], documents["line"][-1]), share)


class IndexCorpus:
    def __init__(self, index: Index) -> None:
        self._shards = index.shards
        self._names = _short_names(index.manifest.sources)
        sizes = [(shard.entry.sentences, shard.entry.tokens) for shard in index.shards]
        self.identity = fingerprint([self._names.to_list(), sizes])
        self.version = fingerprint([shard.entry.files for shard in index.shards])

    def batches(self, start: Position, chars: int) -> Iterator[Batch]:
        for done, shard in enumerate(self._shards[start[0] :], start[0] + 1):
            load = partial(_shard_sentences, shard, self._names)
            yield Batch(load, (done, 0), done / len(self._shards))


def open_corpus(
    paths: list[Path], reader: DocumentReader, without: list[Path]
) -> FileCorpus | IndexCorpus:
    if any((path / manifest.LOCK).is_file() for path in paths):
        if len(paths) > 1:
            raise MoodexError("an index is harvested alone: give one index, or else files")
        return IndexCorpus(Index(paths[0]))
    files = find_files(paths, without)
    if not files:
        raise MoodexError("local has no text to read: name files, folders or an index after WORDS")
    return FileCorpus(files, reader)


def fingerprint(facts: object) -> str:
    return xxhash.xxh3_64_hexdigest(ascii(facts).encode())


def _short_names(sources: list[str]) -> pl.Series:
    """Paths below their common folder, so that a harvest shows nothing else of the machine."""
    paths = [Path(os.path.abspath(source)) for source in sources]  # noqa: PTH100
    common = os.path.commonpath([path.parent for path in paths])
    return pl.Series([quote(path.relative_to(common).as_posix()) for path in paths])


def _located(documents: pl.DataFrame, names: pl.Series) -> pl.DataFrame:
    """The documents with their files' names, which a worker needs only for these."""
    return documents.with_columns(file=names.gather(documents["source"]))


def _file_sentences(documents: pl.DataFrame, language: str, presplit: bool) -> Sentences:
    texts, counts = split_documents(documents, language, presplit)
    return _sentences(documents.with_columns(sentences=counts), texts, None)


def _shard_sentences(shard: Shard, names: pl.Series) -> Sentences:
    return _sentences(_located(shard.documents(), names), shard.sentences(), shard.column())


def _sentences(documents: pl.DataFrame, texts: pl.Series, column: Column | None) -> Sentences:
    def kept(name: str) -> pl.Expr:
        found = find_column(documents.columns, FIELD_PREFIX + name)
        cells = pl.col(found) if found else pl.lit(None, pl.String)
        return cells.str.head(limits.SNIPPET_CHARS)

    pages = documents.select(
        url=kept("url").fill_null(pl.format("{}#{}", "file", "line")),
        title=kept("title").fill_null(""),
    )
    owners = np.repeat(np.arange(len(pages), dtype=np.uint32), documents["sentences"].to_numpy())
    sentences = pages[owners].with_columns(contents=texts)
    long = texts.str.len_chars() > limits.SNIPPET_CHARS
    if long.any():
        pieces = [cut_text(text, limits.SNIPPET_CHARS) for text in texts.filter(long)]
        cut = sentences.filter(long).with_columns(contents=pl.Series(pieces)).explode("contents")
        sentences, column = pl.concat([sentences.filter(~long), cut]), None
    sentences = sentences.select(pl.col("contents").str.strip_chars(), "title", "url")
    return sentences, column or encode(sentences["contents"])
