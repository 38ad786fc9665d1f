"""A limit on the time of the work in hand. Nothing can stop a thread, so long loops ask here."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class TimeUp(Exception):
    """The work was given up between two of its steps."""


@dataclass
class _Deadline:
    end: float
    outer: _Deadline | None = None


_NEVER = _Deadline(math.inf)
_deadline = ContextVar("deadline", default=_NEVER)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """For this context and its copies. When the block is left, their time is up too.

    An enclosing limit stays in force.
    """
    token = _deadline.set(deadline := _Deadline(time.monotonic() + seconds, _deadline.get()))
    try:
        yield
    finally:
        deadline.end = -math.inf
        _deadline.reset(token)


def require_time() -> None:
    deadline, now = _deadline.get(), time.monotonic()
    while deadline.outer:
        if now > deadline.end:
            raise TimeUp
        deadline = deadline.outer
