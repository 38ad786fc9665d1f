"""The layouts in which large corpora are published: Common Crawl, Wikipedia and Leipzig.

C4 and FineWeb need nothing here, being plain JSONL and Parquet.
"""

import logging
import re
import tarfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from moodex import limits
from moodex.errors import MoodexError
from moodex.index import reading
from moodex.index.jsonl import Record
from moodex.index.language_id import find_foreign_majority, is_mostly_unspaced, is_same_language
from moodex.index.reading import OnRead

# Of a dump's `wiki`: `enwiki`, `zh_min_nanwiki` and `simplewiki`, but not `commonswiki`.
_WIKIPEDIA = re.compile(r"(simple|[a-z]{2,3}(?:_[a-z]+)*)wiki")
_LEIPZIG_ARCHIVE = re.compile(r"[a-z]{3}[-_].*_\d+[KM]\.tar\b")
_LEIPZIG_SENTENCES = re.compile(r"(?:.*[-/])?sentences\.txt(?:\.\w+)?", re.IGNORECASE)
_LEIPZIG_TABLE = re.compile(
    r"(.*-)?(?:words\w*|sentences_\w+|sources|inv_w|inv_so|co_n|co_s|meta)(\.txt.*)"
)
_PAGE_SAMPLE_CHARS = 20_000
_NUMBERED = re.compile(r"\d+\t")
_log = logging.getLogger(__name__)


def wet_pages(path: Path, language: str, encoding: str, on_read: OnRead) -> Iterator[Record]:
    """The numbered pages of a Common Crawl WET file, but for those in another language.

    A page without the crawl's language tag has its language identified.
    """
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    def damaged(number: int) -> MoodexError:
        return MoodexError(f"{path}, record {number}: not a whole WET record: download it again")

    number = foreign = 0
    with reading.open_bytes(path, on_read) as stream:
        records = ArchiveIterator(stream, no_record_parse=True)
        records.INC_RECORD = ""  # What warcio would print about a wrong length.
        try:
            for number, record in enumerate(records, 1):
                if record.rec_type == "response":
                    raise MoodexError(f"{path} holds raw web pages: use the crawl's WET files")
                if (record.length or 0) > limits.LINE_CHARS:
                    raise MoodexError(
                        f"{path}, record {number}: over {limits.LINE_CHARS:,} bytes: remove it"
                    )
                body = record.raw_stream.read(record.length or 0)
                records.read_to_end()
                if len(body) != record.length or records.err_count:
                    raise damaged(number)
                if record.rec_type != "conversion":
                    continue
                header = record.rec_headers.get_header
                tag = header("WARC-Identified-Content-Language", "").split(",")[0].strip()
                if tag and not is_same_language(tag, language):
                    foreign += 1
                    continue
                # Each line is a block of the page, such as a menu item, and never a wrap.
                text = body.decode(encoding).replace("\n", "\n\n")
                if not tag and _is_foreign_page(text, language):
                    foreign += 1
                    continue
                page = {"url": header("WARC-Target-URI"), "date": header("WARC-Date")}
                yield number, {"text": text, **page}
        except ArchiveLoadFailed:
            raise damaged(number + 1) from None
        except UnicodeError, LookupError:
            raise reading.undecodable(f"{path}, record {number}", encoding) from None
    if foreign:
        _log.warning(f"{path}: left out {foreign:,} page(s) in other languages than {language!r}")


def _is_foreign_page(text: str, language: str) -> bool:
    sample = text[:_PAGE_SAMPLE_CHARS]
    return is_mostly_unspaced(sample) or find_foreign_majority([sample], language) is not None


def is_dump_action(record: dict[str, Any]) -> bool:
    """Wikipedia's search dumps have such a line before each page."""
    return record.keys() == {"index"} and isinstance(record["index"], dict)


def dump_pages(path: Path, records: Iterable[Record]) -> Iterator[Record]:
    """The pages of a Wikipedia search dump, each with its address where that can be told.

    Redirects are skipped: their text is only the target's title.
    """
    named_wiki = re.sub(r"(?<=wiki)[-_].*", "", path.name)
    for line, page in records:
        if is_dump_action(page) or page.get("page_type") == "redirect":
            continue
        page.setdefault("text", "")
        wiki = _WIKIPEDIA.fullmatch(str(page.get("wiki") or named_wiki))
        if wiki and page.get("title") and not page.get("namespace"):
            host = wiki[1].replace("_", "-")
            page.setdefault("url", f"https://{host}.wikipedia.org/wiki/{wiki_name(page['title'])}")
        yield line, page


def wiki_name(title: object) -> str:
    """A page's title as it stands in an address."""
    return quote(str(title).replace(" ", "_"), safe="/:(),", errors="replace")


def has_leipzig_name(archive: Path) -> bool:
    return bool(_LEIPZIG_ARCHIVE.match(archive.name))


def is_leipzig_table(path: Path) -> bool:
    """Whether this is a word list, a number table or a tagged copy beside a Leipzig corpus."""
    table = _LEIPZIG_TABLE.fullmatch(path.name)
    if not table:
        return False
    sentences = path.with_name(f"{table[1] or ''}sentences{table[2]}")
    return sentences.is_file() and is_leipzig(sentences)


def is_leipzig(path: Path) -> bool:
    """Whether this is an archive, or a `sentences.txt` that starts with a number and a tab."""
    if reading.content_suffix(path) == ".tar":
        return True
    if not (_LEIPZIG_SENTENCES.fullmatch(path.name) and path.is_file()):
        return False
    with reading.open_bytes(path) as stream:
        return bool(_NUMBERED.match(stream.read(64).decode("utf-8-sig", "replace").lstrip()))


def leipzig_sentences(path: Path, encoding: str, on_read: OnRead) -> Iterator[tuple[int, str]]:
    """The sentences of a Leipzig corpus, with their line numbers."""
    if reading.content_suffix(path) == ".tar":
        lines = _archived_lines(path, encoding, on_read)
    else:
        lines = reading.text_lines(path, encoding, on_read)
    for line, text in enumerate(lines, 1):
        number = _NUMBERED.match(text)
        yield line, text[number.end() :] if number else text


def _archived_lines(path: Path, encoding: str, on_read: OnRead) -> Iterator[str]:
    found = False
    try:
        with reading.open_bytes(path, on_read) as stream, tarfile.open(None, "r|", stream) as tar:
            for member in tar:
                hidden = Path(member.name).name.startswith(".")
                if member.isfile() and _LEIPZIG_SENTENCES.fullmatch(member.name) and not hidden:
                    found, inner = True, tar.extractfile(member)
                    assert inner
                    yield from reading.split_lines(path, reading.decode(path, inner, encoding))
    except tarfile.TarError as error:
        raise reading.unreadable(path, error) from None
    if not found:
        raise MoodexError(f"{path} has no Leipzig sentences.txt: unpack it, and name the folder")
