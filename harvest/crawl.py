"""Asking a search service for word after word, through its bad moments."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any

import msgspec

from moodex import limits
from moodex.errors import MoodexError
from moodex.harvest.http import Connection, Failure, Passing, Reply, Unreachable
from moodex.harvest.pacing import Pacer, Stopped
from moodex.harvest.results import Ask, best_results, json_lines
from moodex.harvest.source import Job, Progress
from moodex.harvest.store import Store

if TYPE_CHECKING:
    from moodex.harvest.service import Service

_BACKOFF = (1, 2, 4, 8)
"""Seconds before each further try of a request."""
_OVERLOAD_BACKOFF = 5
"""The least pause after a 429 or 503 that names none, as Wikimedia asks."""
_OUTAGE_WORDS = 8
_FIRST_REST, _LONGEST_REST = 60, 1800


class Crawl:
    """One run. Each thread commits a word before it takes the next, so a kill costs it only one."""

    def __init__(self, service: Service, job: Job, store: Store) -> None:
        self._service, self._job, self._store = service, job, store
        self._pacer = Pacer(service.rate)
        self._lock = store.lock  # Also guards all that follows.
        self._waiting = deque(job.words)
        self._settled = self._failed = self._failed_in_a_row = 0
        self._began = self._pacer.now()
        self._last_answer: float | None = None
        self._trouble = ""
        self._error: BaseException | None = None
        self._ended = threading.Event()
        self._connections: list[Connection] = []

    def run(self, progress: Progress) -> None:
        total = len(self._job.words)
        try:
            with self._lock:
                if total:
                    self._start_thread()  # The others join once the service has answered.
            while total and not self._ended.wait(0.25):
                status = f"{self._settled:,} of {total:,} words, {self._failed:,} failed"
                progress(self._settled / total, status + self._trouble)
        finally:
            self._end()
            for connection in self._connections:
                connection.close()
        if self._error:
            raise self._error

    def _start_thread(self) -> None:
        connection = Connection(self._service.headers(), self._service.timeout)
        self._connections.append(connection)
        threading.Thread(target=self._work, args=[connection], daemon=True).start()

    def _end(self, error: BaseException | None = None) -> None:
        if not self._ended.is_set():
            self._error = error
            self._pacer.stop()
            self._ended.set()

    def _work(self, connection: Connection) -> None:
        try:
            with closing(connection):
                while word := self._take():
                    self._harvest(word, partial(self._ask, connection))
        except Stopped:
            pass
        except BaseException as error:
            with self._lock:
                self._end(error)

    def _take(self) -> str | None:
        with self._lock:
            return self._waiting.popleft() if self._waiting else None

    def _harvest(self, word: str, ask: Ask) -> None:
        service = self._service
        try:
            results = best_results(partial(service.pages, ask), word, self._job.per_word)
        except (Failure, MoodexError) as failure:
            self._settle(partial(self._fail, word, failure))
            return
        lines = json_lines(results, word, service.name)

        def commit() -> None:
            if lines:
                self._store.add(lines)
            self._store.commit({word: len(results)})
            self._failed_in_a_row = 0

        self._settle(commit)

    def _settle(self, write: Callable[[], None]) -> None:
        """Record a word's outcome. After an error, no thread gets to the store again."""
        with self._lock:
            if self._ended.is_set():
                raise Stopped
            try:
                write()
            except BaseException as error:
                self._end(error)
            self._settled += 1
            if self._settled == len(self._job.words):
                self._end()

    def _fail(self, word: str, failure: Exception) -> None:
        reason = self._describe(failure)
        self._store.fail(word, reason)
        self._failed += 1
        self._failed_in_a_row += 1
        if isinstance(failure, MoodexError):
            raise MoodexError(reason)
        if isinstance(failure, Unreachable):
            self._failed_in_a_row = max(self._failed_in_a_row, _OUTAGE_WORDS)
        if self._failed_in_a_row >= _OUTAGE_WORDS and self._waiting:
            # A run of days sits out an outage, but never rests for longer than it has worked.
            rests = (self._failed_in_a_row - _OUTAGE_WORDS) // self._service.jobs
            rest = _FIRST_REST * 2**rests
            if rest > min((self._last_answer or self._began) - self._began, _LONGEST_REST):
                raise MoodexError(
                    f"{self._service.endpoint} keeps failing, last with: {reason}: "
                    "check --url and the service, then run the same command again"
                )
            self._pacer.hold(rest)

    def _describe(self, failure: Exception) -> str:
        """A service's own words can be long, and can quote the key."""
        reason = " ".join(self._service.without_secrets(str(failure)).split())
        return reason if len(reason) <= 400 else f"{reason[:250]} ... {reason[-145:]}"

    def _ask[T](
        self, connection: Connection, read: Callable[[Reply], T], method: str, **options: Any
    ) -> T:
        backoffs = deque(_BACKOFF)
        while True:
            try:
                answer = self._try(connection, read, method, options)
                break
            except Passing as failure:
                self._trouble = f"; {self._describe(failure)}"
                if not backoffs:
                    raise
            self._pacer.sleep(backoffs.popleft())
        with self._lock:
            if self._last_answer is None and not self._ended.is_set():
                for _ in range(min(self._service.jobs - 1, len(self._waiting))):
                    self._start_thread()
            self._last_answer, self._trouble = self._pacer.now(), ""
        return answer

    def _try[T](
        self, connection: Connection, read: Callable[[Reply], T], method: str, options: Any
    ) -> T:
        self._pacer.take_turn()
        start = self._pacer.now()
        try:
            reply = connection.exchange(method, self._service.url, **options)
        finally:
            self._pacer.hold(self._service.pause_after(self._pacer.now() - start))
        pause = reply.retry_after or (_OVERLOAD_BACKOFF if reply.status in (429, 503) else 0)
        self._pacer.hold(pause)
        if pause > limits.RETRY_AFTER_SECONDS:
            raise MoodexError(
                f"{self._service.endpoint} asks for a pause of {pause / 60:,.0f} minutes or more: "
                "run the same command after that"
            )
        try:
            return read(reply)
        except msgspec.ValidationError, UnicodeError:
            raise Passing(f"the reply is not {self._service.name}'s JSON (check --url)") from None
