"""Downloading openly published norms into the user's cache."""

import io
import re
import time
import zipfile
import zlib
from pathlib import Path

import pooch
import requests
import xxhash

from moodex import limits
from moodex.affect.layouts import AFFECT
from moodex.affect.norms import read_norms
from moodex.affect.published import Download, openly_published
from moodex.errors import MoodexError
from moodex.index.atomic import atomic_write
from moodex.index.temp_files import create_temp_directory
from moodex.index.user_cache import get_user_cache_directory

_LEEWAY = 5
"""In terms. A publisher's file may differ a little from the copies that go round."""
_SILENT_SECONDS = 30


def download_norms(name: str, *, url: str | None = None, sha256: str | None = None) -> Path:
    """The table's path in the cache. `url` names another copy, and `sha256` its checksum.

    The first download that holds the right table has its checksum recorded, and later ones and
    the cached file must match that.
    """
    _, wanted = openly_published(name := name.lower())
    url = url or wanted.url
    if not url.lower().startswith(("http://", "https://")):
        raise MoodexError("--url must start with https:// or http://: a file needs no download")
    if sha256 is not None and not re.fullmatch(r"[0-9a-fA-F]{64}", sha256):
        raise MoodexError("--sha256 is not a checksum: give 64 hexadecimal digits")
    folder = get_user_cache_directory() / "norms" / xxhash.xxh3_64_hexdigest(url.encode())
    record, table = folder / "sha256", folder / f"{name}{wanted.suffix}"
    recorded = record.read_text().strip() if record.exists() else None
    pooch.get_logger().setLevel("WARNING")
    try:
        fetched = Path(pooch.retrieve(url, sha256 or recorded, "download", folder, None, _fetch))
    except requests.RequestException as error:
        reply = error.response
        cause = type(error).__name__ if reply is None else f"HTTP {reply.status_code}"
        raise MoodexError(
            f"{url} could not be downloaded ({cause}): try again, give another copy in --url, "
            "or save it with a browser and give the file in --norms"
        ) from None
    except ValueError:
        known = (
            "--sha256: check both" if sha256 else f"its first download: delete {record} to go on"
        )
        raise MoodexError(f"the checksum of {url} differs from {known}") from None
    try:
        content = _checked(fetched, wanted)
    except (MoodexError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        fetched.unlink()
        cause = str(error).partition(": ")[0]
        raise MoodexError(
            f"{url} does not hold the {name} norms ({cause}): give another copy in --url"
        ) from None
    for path, data in (table, content), (record, pooch.file_hash(str(fetched)).encode()):
        with atomic_write(path) as file:
            file.write(data)
    return table


class _Bounded(io.BytesIO):
    def __init__(self, url: str) -> None:
        self._url, self._end = url, time.monotonic() + limits.NORMS_SECONDS

    def flush(self) -> None:
        """Pooch calls this after each piece."""
        if self.tell() > limits.NORMS_BYTES or time.monotonic() > self._end:
            raise MoodexError(
                f"{self._url} sends over {limits.NORMS_BYTES:,} bytes, or for over "
                f"{limits.NORMS_SECONDS} s: give another copy in --url"
            )


def _fetch(url: str, path: str, _: object) -> None:
    held = _Bounded(url)
    pooch.HTTPDownloader(timeout=_SILENT_SECONDS, chunk_size=1 << 14)(url, held, None)
    Path(path).write_bytes(held.getvalue())


def _checked(fetched: Path, wanted: Download) -> bytes:
    """The table, as it was published."""
    if wanted.suffix == ".csv" and zipfile.is_zipfile(fetched):
        with zipfile.ZipFile(fetched) as archive:
            tables = [m for m in archive.infolist() if m.filename.lower().endswith(wanted.suffix)]
            largest = max(tables, key=lambda member: member.file_size, default=None)
            if not largest or largest.file_size > limits.NORMS_BYTES:
                raise MoodexError("its archive has no such table")
            content = archive.read(largest)
    else:
        content = fetched.read_bytes()
    with create_temp_directory() as directory:
        (path := directory / f"table{wanted.suffix}").write_bytes(content)
        try:
            norms = read_norms(path, quiet=True, dimensions=AFFECT)
        except MoodexError:
            raise MoodexError("it is no table of valence, arousal and dominance") from None
    if wanted.suffix == ".csv":
        first, *_, last = content.strip().splitlines()
        if last.count(b",") < first.rstrip(b",").count(b","):
            raise MoodexError("its last row is cut short")
    if abs(len(norms.terms) - wanted.terms) > _LEEWAY:
        raise MoodexError(f"it rates {len(norms.terms):,} terms, not {wanted.terms:,}")
    return content
