"""An error in place of a hang, in a process that was forked after Polars started its threads."""

import functools
import os
import threading

import polars as pl

from moodex.errors import MoodexError

REMEDY = "start worker processes with multiprocessing.get_context('spawn'), or use threads"

_IMPORTED_IN = os.getpid()
_PATIENCE_SECONDS = 3


def require_polars() -> None:
    if os.getpid() != _IMPORTED_IN and not _polars_answers(os.getpid()):
        raise MoodexError(f"Polars does not survive a fork: {REMEDY}")


@functools.cache
def _polars_answers(process: int) -> bool:
    """Polars does not tell whether it had started its threads, so it is given a trifle to do."""
    trifle = threading.Thread(target=lambda: pl.Series([1]).is_in([1]), daemon=True)
    trifle.start()
    trifle.join(_PATIENCE_SECONDS)
    return not trifle.is_alive()
