"""The one document reader: files to documents."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, groupby, repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from moodex import limits
from moodex.errors import MoodexError
from moodex.index import corpora, snippets, tables
from moodex.index.header import find_column
from moodex.index.jsonl import Record, read_json_records
from moodex.index.reading import OnRead, content_suffix, text_blocks
from moodex.index.typed_values import as_cell


class Details(NamedTuple):
    """What a format tells about a document, beyond its text."""

    presplit: bool = False
    """The text is known to be one sentence."""
    title: str | None = None
    """A sentence to stand before the text."""
    snippet_hash: int | None = None
    title_hash: int | None = None


type Document = tuple[int, str, list[str], Details | None]
"""The line on which it starts, its text, and its kept fields (empty where it lacks one)."""

_SNIPPET_FIELDS = frozenset(snippets.FIELDS)
_SNIPPETS_AT_ONCE = 20_000
_log = logging.getLogger(__name__)


class _Snippets:
    """Flat lists, since a tuple for each snippet would keep the garbage collector busy."""

    def __init__(self) -> None:
        self.lines: list[int] = []
        self.texts: list[str] = []
        self.urls: list[str] = []
        self.titles: list[str] = []
        self.presplit: list[bool] = []
        self.cells: list[str] = []


@dataclass(frozen=True)
class DocumentReader:
    """Reads the files of one corpus. It gives a harvest's snippets and titles once each."""

    language: str = "en"
    presplit: bool = False
    column: str | None = None
    keep: Sequence[str] = ()
    encoding: str = "utf-8"
    _snippets: snippets.SeenHashes = field(default_factory=snippets.SeenHashes, init=False)
    _titles: snippets.SeenHashes = field(default_factory=snippets.SeenHashes, init=False)

    def skip(self, snippet_hashes: NDArray[np.uint64], title_hashes: NDArray[np.uint64]) -> None:
        """Take these snippets and titles as read."""
        self._snippets.add(snippet_hashes)
        self._titles.add(title_hashes)

    def read(self, path: Path, on_read: OnRead = None) -> Iterator[Document]:
        """A file's documents, without blank ones. One past the size limit comes in pieces."""
        was_cut, last_line, limit = False, 0, limits.DOCUMENT_CHARS
        for line, text, fields, details in self._whole(path, on_read):
            for piece in cut_text(text, limit) if len(text) > limit else (text,):
                if piece and not piece.isspace():
                    was_cut, last_line = was_cut or line == last_line, line
                    yield line, piece, fields, details
                    details = None
        if was_cut:
            _log.warning(
                f"{path}: text of over {limit:,} characters was cut into several documents"
            )

    def _whole(self, path: Path, on_read: OnRead) -> Iterator[Document]:
        suffix, blank = content_suffix(path), [""] * len(self.keep)
        if suffix in tables.JSONL_SUFFIXES:
            return self._from_jsonl(path, read_json_records(path, self.encoding, on_read))
        if suffix in tables.TABLE_SUFFIXES:
            table = tables.open_text_table(path, self.column, self.encoding, on_read, self.keep)
            return self._from_table(table)
        if suffix in (".wet", ".warc"):
            pages = corpora.wet_pages(path, self.language, self.encoding, on_read)
            return self._from_records(path, pages, "text")
        if corpora.is_leipzig(path):
            sentences = corpora.leipzig_sentences(path, self.encoding, on_read)
            details = Details(presplit=True)
            return ((line, text, blank, details) for line, text in sentences)
        return _from_text(text_blocks(path, self.encoding, on_read), self.presplit, blank)

    def _from_jsonl(self, path: Path, records: Iterator[Record]) -> Iterator[Document]:
        if not (first := next(records, None)):
            return
        records = chain([first], records)
        if corpora.is_dump_action(first[1]):
            records = corpora.dump_pages(path, records)
        for harvested, group in groupby(records, _is_snippet):
            if harvested:
                yield from self._from_snippets(path, group)
            else:
                yield from self._from_records(path, group, self.column)

    def _from_records(
        self, path: Path, records: Iterable[Record], column: str | None
    ) -> Iterator[Document]:
        key = first_choice = column or tables.TEXT_COLUMNS[0]
        for line, record in records:
            if first_choice in record:
                key = first_choice
            elif key not in record:
                key = tables.text_column(record, column, f"{path}, line {line}")
            fields = self._fields(record) if self.keep else []
            yield line, _text(path, line, record, key), fields, None

    def _fields(self, record: dict[str, Any]) -> list[str]:
        return [as_cell(record.get(find_column(record, name) or name)) for name in self.keep]

    def _from_snippets(self, path: Path, records: Iterable[Record]) -> Iterator[Document]:
        key, waiting = self.column or "contents", _Snippets()
        last_text = last_url = object()
        for line, record in records:
            if key not in record:
                key = tables.text_column(record, self.column, f"{path}, line {line}")
            if record[key] == last_text and record["url"] == last_url:
                continue  # A shortcut: in a local harvest, a sentence's repeats follow one another.
            last_text, last_url = record[key], record["url"]
            if (text := _text(path, line, record, key)) and not text.isspace():
                waiting.lines.append(line)
                waiting.texts.append(text)
                waiting.urls.append(as_cell(last_url))
                waiting.titles.append(as_cell(record["title"]).strip() if key == "contents" else "")
                waiting.presplit.append(record["source"] == "local")
                if self.keep:
                    waiting.cells += self._fields(record)
                if len(waiting.lines) == _SNIPPETS_AT_ONCE:
                    yield from self._unseen(waiting)
                    waiting = _Snippets()
        yield from self._unseen(waiting)

    def _unseen(self, found: _Snippets) -> Iterator[Document]:
        hashes = snippets.short_hashes(snippets.snippet_digests(found.urls, found.texts))
        new = self._snippets.add(hashes).tolist()
        titled = [i for i in new if found.titles[i]]
        title_hashes = snippets.text_hashes(found.titles[i] for i in titled)
        firsts = {titled[i]: int(title_hashes[i]) for i in self._titles.add(title_hashes).tolist()}
        width = len(self.keep)
        for i, snippet_hash in zip(new, hashes[new].tolist(), strict=True):
            title = found.titles[i] if i in firsts else None
            details = Details(found.presplit[i], title, snippet_hash, firsts.get(i))
            yield found.lines[i], found.texts[i], found.cells[i * width : (i + 1) * width], details

    def _from_table(self, table: tables.Table) -> Iterator[Document]:
        kept = map(table.find_column, self.keep)
        names = [table.text_column(self.column), *kept]
        for batch in table.batches:
            cells = (repeat("") if name is None else batch.cells[name].to_list() for name in names)
            for line, text, *fields in zip(batch.lines.to_list(), *cells, strict=False):
                yield line, text, fields, None


def _is_snippet(numbered: Record) -> bool:
    return "query" in numbered[1] and numbered[1].keys() >= _SNIPPET_FIELDS


def _text(path: Path, line: int, record: dict[str, Any], key: str) -> str:
    if isinstance(record[key], dict | list):
        raise MoodexError(
            f"{path}, line {line}: {key!r} is not text: name the text's field in --column"
        )
    return as_cell(record[key])


def _from_text(blocks: Iterable[str], presplit: bool, fields: list[str]) -> Iterator[Document]:
    line, rest = 1, ""
    for block in blocks:
        rest += block
        if presplit:
            *lines, rest = rest.split("\n")
            yield from zip(count(line), lines, repeat(fields), repeat(None))
            line += len(lines)
        # So that a file with no line break is never held whole.
        *pieces, rest = cut_text(rest, limits.DOCUMENT_CHARS)
        yield from zip(repeat(line), pieces, repeat(fields), repeat(None))
    yield line, rest, fields, None


def cut_text(text: str, size: int) -> list[str]:
    """Pieces of up to `size` characters, each ending at the best break in its second half."""
    pieces, start = [], 0
    while len(text) - start > size:
        breaks = (
            found + len(mark)
            for mark in ("\n\n", ".\n", ". ", "\n", " ", "\t")
            if (found := text.rfind(mark, start + size // 2, start + size)) >= 0
        )
        end = next(breaks, start + size)
        pieces.append(text[start:end])
        start = end
    return [*pieces, text[start:]]
