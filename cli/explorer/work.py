"""The library's work, on threads, so that the server's one loop stays free."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar, copy_context

from starlette.exceptions import HTTPException

from moodex.cli.output import say
from moodex.errors import MoodexError
from moodex.index.allowance import cores, release_memory
from moodex.index.deadline import TimeUp, require_time, time_limit

_WAIT_SECONDS = 20
_LONG_SECONDS = 0.1
_QUICK_SECONDS = 0.3

_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)
_quick_pool = ThreadPoolExecutor(max(4, cores()))
_slow_pool = ThreadPoolExecutor(max(2, cores()))
"""Further requests wait their turn, which bounds the memory."""


class NoteHandler(logging.Handler):
    """The library's notes go to the request that caused them, or else to the terminal."""

    def emit(self, record: logging.LogRecord) -> None:
        notes = _notes.get()
        (say if notes is None else notes.append)(record.getMessage())


async def on_thread[R](work: Callable[[list[str]], R]) -> R:
    """`work` gets the list that collects its notes, and keeps the request's time limit.

    It must be safe to repeat. If it does not finish quickly, it is stopped and starts again in a
    pool of its own, so that cheap requests never queue behind heavy ones.
    """

    def try_quickly(notes: list[str]) -> R:
        with time_limit(_QUICK_SECONDS):
            return work(notes)

    with suppress(TimeUp):
        return await _submit(_quick_pool, try_quickly)
    require_time()
    return await _submit(_slow_pool, work)


def _submit[R](pool: ThreadPoolExecutor, work: Callable[[list[str]], R]) -> asyncio.Future[R]:
    context, notes = copy_context(), list[str]()
    context.run(_notes.set, notes)
    return asyncio.wrap_future(pool.submit(context.run, _tidily, work, notes))


def _tidily[R](work: Callable[[list[str]], R], notes: list[str]) -> R:
    """Otherwise each thread would keep as much memory as its largest request has needed."""
    start = time.monotonic()
    try:
        return work(notes)
    finally:
        if time.monotonic() - start > _LONG_SECONDS:
            release_memory()


class Prepared[T]:
    """Something slow, made once when it is first wanted, and outside any request's time limit."""

    def __init__(self, name: str, make: Callable[[], T]) -> None:
        self._name, self._make, self._lock = name, make, threading.Lock()
        self._future = Future[T]()

    def result(self) -> T:
        if isinstance(error := self._started().exception(), MoodexError):
            raise MoodexError(str(error))  # The old one's traceback would grow with each request.
        return self._future.result()

    async def ready(self, request_seconds: float) -> None:
        """Waiting takes no thread, and leaves the request some of its time."""
        if not self._started().done():
            waiter = asyncio.wrap_future(self._future)
            try:
                await asyncio.wait([waiter], timeout=min(_WAIT_SECONDS, request_seconds * 2 / 3))
            finally:
                waiter.cancel()
        if not self._future.done():
            message = f"still preparing {self._name}, which can take minutes once: ask again"
            raise HTTPException(503, message, {"Retry-After": "1"})

    def _started(self) -> Future[T]:
        with self._lock:
            if not (self._future.running() or self._future.done()):
                self._future.set_running_or_notify_cancel()
                threading.Thread(target=self._run, daemon=True).start()
        return self._future

    def _run(self) -> None:
        try:
            self._future.set_result(self._make())
        except Exception as error:
            self._future.set_exception(error)
        release_memory()
