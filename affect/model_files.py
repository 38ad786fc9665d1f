"""Fitted models as JSON objects that start with a mark and a version. Nothing in them is run."""

from pathlib import Path

import msgspec
import numpy as np

from moodex.errors import MoodexError
from moodex.index.atomic import atomic_write


def save_marked(path: Path, mark: str, version: int, model: object) -> None:
    with atomic_write(path) as file:
        content = {mark: version} | vars(model)
        file.write(msgspec.json.encode(content, enc_hook=np.ndarray.tolist) + b"\n")


def read_marked[T](path: Path, mark: str, version: int, kind: type[T], source: str) -> T:
    try:
        content = msgspec.json.decode(path.read_text("utf-8-sig"))
        if content[mark] > version:
            raise MoodexError(f"{path} was written by a newer moodex: upgrade moodex to read it")
        return msgspec.convert(content, kind, dec_hook=lambda _, rows: np.array(rows, float))
    except KeyError, TypeError, ValueError, RecursionError, msgspec.MsgspecError:
        raise damaged(path, mark, source) from None


def damaged(path: Path, mark: str, source: str) -> MoodexError:
    name = mark.replace("_", " ")
    return MoodexError(f"{path} is damaged, or is not a {name}: give a file {source}")
