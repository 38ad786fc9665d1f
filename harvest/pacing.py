"""When the next request may start."""

import threading
import time


class Stopped(Exception):
    """The harvest has ended, and a thread that was waiting should end too."""


class Pacer:
    """Spaces the requests of all threads."""

    def __init__(self, rate: float) -> None:
        self._interval = 1 / rate
        self._next = self.now()
        self._lock = threading.Lock()
        self._stopped = threading.Event()

    def now(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise Stopped

    def take_turn(self) -> None:
        while not self._stopped.is_set():
            with self._lock:
                now = self.now()
                if now >= self._next:
                    self._next = now + self._interval
                    return
                wait = self._next - now
            self.sleep(wait)
        raise Stopped

    def hold(self, seconds: float) -> None:
        """Let no thread start a request for this long."""
        with self._lock:
            self._next = max(self._next, self.now() + seconds)

    def stop(self) -> None:
        self._stopped.set()
