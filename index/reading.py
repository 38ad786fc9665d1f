"""Files to text: decompression, decoding and line ends, for every reader."""

import bz2
import codecs
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator
from compression import zstd
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

from moodex import limits
from moodex.errors import MoodexError

type StrPath = str | Path
type OnRead = Callable[[int], None] | None
"""Told how many bytes of the file on disk have been read."""

_BLOCK_BYTES = 1 << 21
_NOT_TEXT = {".doc", ".docx", ".ods", ".odt", ".pdf", ".xls", ".zip"}
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
}


def content_suffix(path: Path) -> str:
    """The suffix that tells what a file holds: `.jsonl` for `a.JSONL.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in _DECOMPRESSORS else path).suffix.lower()


def require_file(path: Path) -> None:
    if not path.exists():
        raise MoodexError(f"{path}: no such file: check the path")
    if path.is_dir():
        raise MoodexError(f"{path} is a folder: name a file")


class _Decompressed(io.RawIOBase):
    """A stream whose errors are moodex's, so that no library takes a cut file for a short one."""

    def __init__(self, path: Path, raw: BinaryIO, on_read: OnRead) -> None:
        self._path, self._raw, self._on_read = path, raw, on_read if raw.seekable() else None
        decompress = _DECOMPRESSORS.get(path.suffix.lower())
        self._stream = decompress(raw) if decompress else raw

    def read(self, size: int = -1) -> bytes:
        try:
            data: bytes = self._stream.read(size)
        except (EOFError, OSError, lzma.LZMAError, zlib.error, zstd.ZstdError) as error:
            raise unreadable(self._path, error) from None
        if self._on_read:
            self._on_read(self._raw.tell())
        return data


def unreadable(path: Path, error: Exception) -> MoodexError:
    return MoodexError(
        f"{path} cannot be read ({error}): check that it is readable, whole, "
        "and compressed as its name says"
    )


@contextmanager
def open_bytes(path: Path, on_read: OnRead = None) -> Iterator[IO[bytes]]:
    """A file's content, decompressed as its name says."""
    require_file(path)
    try:
        raw = path.open("rb")
    except OSError as error:
        raise unreadable(path, error) from None
    with raw:
        yield cast(IO[bytes], _Decompressed(path, raw, on_read))


def seekable(path: Path) -> Path | bytes:
    """For a format that is read out of order: the file, or its content if it is compressed."""
    with open_bytes(path) as stream:
        return stream.read() if path.suffix.lower() in _DECOMPRESSORS else path


class UndecodableError(MoodexError):
    """For the reader of a file that has no --encoding."""


def undecodable(place: str, encoding: str) -> MoodexError:
    return UndecodableError(
        f"{place}: not {encoding} text: "
        "name the file's encoding with --encoding, such as cp1252 or utf-16"
    )


def text_blocks(path: Path, encoding: str, on_read: OnRead = None) -> Iterator[str]:
    """A file's text in blocks, with `\\n` line ends and no byte-order mark."""
    with open_bytes(path, on_read) as stream:
        yield from decode(path, stream, encoding)


def decode(path: Path, stream: IO[bytes], encoding: str) -> Iterator[str]:
    """`text_blocks` of an open stream, which messages call `path`."""
    try:
        "".encode(encoding)  # Unlike codecs.lookup, this refuses codecs that are not for text.
    except LookupError:
        raise MoodexError(
            f"unknown encoding {encoding!r}: give --encoding a name such as cp1252 or utf-16"
        ) from None
    name = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(name)(), translate=True)
    line = 1

    def fault(lines_before: int) -> MoodexError:
        if (suffix := content_suffix(path)) in _NOT_TEXT:
            return MoodexError(
                f"{path}: {suffix} files are not read: save it as .txt, .csv or .xlsx"
            )
        return undecodable(f"{path}, line {line + lines_before}", encoding)

    for data in chain(iter(lambda: stream.read(_BLOCK_BYTES), b""), [b""]):
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeDecodeError as error:
            raise fault(error.object.count(b"\n", 0, error.start)) from None
        # UTF-16 and binary files can be valid UTF-8. Web text has a stray NUL now and then.
        if "\0" in text and text.count("\0") > 1 + len(text) // 100:
            raise fault(text.count("\n", 0, text.index("\0")))
        line += text.count("\n")
        yield text


def text_lines(path: Path, encoding: str, on_read: OnRead = None) -> Iterator[str]:
    """A file's lines, without their ends."""
    return split_lines(path, text_blocks(path, encoding, on_read))


def split_lines(path: Path, blocks: Iterable[str]) -> Iterator[str]:
    return chain.from_iterable(part[:-1].split("\n") for part in whole_lines(path, blocks))


def whole_lines(path: Path, blocks: Iterable[str]) -> Iterator[str]:
    """The text in blocks again, each of which ends with a line feed."""
    held: list[str] = []
    number, held_chars = 1, 0
    for block in blocks:
        lines, end, rest = block.rpartition("\n")
        if held_chars + (block.index("\n") if end else len(rest)) > limits.LINE_CHARS:
            raise MoodexError(
                f"{path}, line {number}: longer than {limits.LINE_CHARS:,} characters: split it"
            )
        if end:
            yield "".join([*held, lines, end])
            number, held, held_chars = number + block.count("\n"), [], 0
        held.append(rest)
        held_chars += len(rest)
    if held_chars:
        yield "".join([*held, "\n"])
