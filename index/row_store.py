"""The rows of a sparse matrix that may be larger than the memory."""

import os
import pickle
import tempfile
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Self

from moodex.errors import name_path_on_full_disk
from moodex.index.products import Block


class RowStore:
    """Blocks of rows. Those past `room` bytes wait in a nameless file, which no crash leaves."""

    def __init__(self, folder: Path, room: int) -> None:
        # The usual folder for temporary files comes second, since it is often in memory.
        self._folder, self._room = folder if os.access(folder, os.W_OK) else None, room
        self._blocks: list[Block | int] = []
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def append(self, block: Block) -> None:
        self._room -= block.nbytes
        if self._room >= 0:
            self._blocks.append(block)
            return
        self._file = self._file or tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
        with name_path_on_full_disk(self._folder or tempfile.gettempdir()):
            self._blocks.append(self._file.seek(0, os.SEEK_END))
            pickle.dump(block, self._file, protocol=5)
            self._file.flush()

    def __iter__(self) -> Iterator[Block]:
        """Threads may do this at once."""
        for block in self._blocks:
            yield self._read(block) if isinstance(block, int) else block

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._blocks.clear()
        if self._file:
            with suppress(OSError):  # On a full disk, closing repeats the failed write.
                self._file.close()

    def _read(self, offset: int) -> Block:
        assert self._file
        with self._lock:
            self._file.seek(offset)
            block: Block = pickle.load(self._file)
        return block
