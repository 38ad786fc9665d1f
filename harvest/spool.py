"""The sentences that may still win a local harvest's sample, kept on disk batch by batch."""

import io
import json
import secrets
import shutil
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import polars as pl

from moodex.harvest.corpus import Position, fingerprint
from moodex.harvest.sampling import Array
from moodex.index.atomic import atomic_write

_FOLDER = ".spool"
_VERSION = 1
"""A spool of another version is dropped, and its pass starts again."""


@dataclass(frozen=True)
class Spooled:
    """One batch. Ticket `i` is for row `rows[i]` of the `length` sentences under `name`."""

    name: str
    length: int
    tickets: Array
    rows: Array
    resume_at: Position


class Spool:
    def __init__(self, out: Path, job: object) -> None:
        """What is spooled serves only a run with an equal `job`."""
        self.folder = out.resolve() / _FOLDER / fingerprint([_VERSION, job])

    def resume(self) -> Iterator[Spooled]:
        """The batches that earlier runs finished, in order."""
        self.folder.mkdir(parents=True, exist_ok=True)
        for other in set(self.folder.parent.iterdir()) - {self.folder}:
            shutil.rmtree(other, ignore_errors=True)
        for number in count():
            try:
                with np.load(self.folder / f"{number}.npz") as saved:
                    name, length, resume_at = json.loads(saved["about"].item())
                    batch = Spooled(name, length, saved["tickets"], saved["rows"], (*resume_at,))
            except FileNotFoundError, zipfile.BadZipFile:
                return
            yield batch

    def put_sentences(self, sentences: pl.DataFrame) -> str:
        """Any process may call this. The name is new, since a killed run's workers can linger."""
        name, buffer = f"{secrets.token_hex(8)}.arrow", io.BytesIO()
        sentences.write_ipc(buffer, compression="lz4", compat_level=pl.CompatLevel.oldest())
        with atomic_write(self.folder / name) as file:
            file.write(buffer.getbuffer())
        return name

    def finish(self, number: int, batch: Spooled) -> None:
        about = json.dumps([batch.name, batch.length, batch.resume_at])
        with atomic_write(self.folder / f"{number}.npz") as file:
            np.savez(file, about=about, tickets=batch.tickets, rows=batch.rows)

    def sentences(self, name: str) -> pl.DataFrame:
        return pl.read_ipc((self.folder / name).read_bytes())

    def remove(self) -> None:
        shutil.rmtree(self.folder.parent, ignore_errors=True)
