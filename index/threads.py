"""Running work on the cores allowed. Threads suit NumPy and `nogil` Numba functions."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

from moodex.index.allowance import Allowance, allowance, cores
from moodex.index.deadline import require_time


def bounded_map[T, R](
    submit: Callable[[T], Callable[[], R]], items: Iterable[T], ahead: int
) -> Iterator[R]:
    """The results in order. It draws only `ahead` items beyond the one whose result is due.

    `submit` starts on an item, and gives a function that waits for the result. This stands in for
    `Executor.map(buffersize=)` with Dask and with loky, which ignores that argument and cannot
    kill its workers once a future has been cancelled.
    """
    running: deque[Callable[[], R]] = deque()
    for item in items:
        running.append(submit(item))
        if len(running) > ahead:
            yield running.popleft()()
    while running:
        yield running.popleft()()


def threaded_map[T, R](function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, with at most one result a core waiting to be taken."""
    items = map(_in_time, items)
    if cores() == 1:
        yield from map(function, items)
        return
    with _pool() as pool:
        yield from pool.map(function, items, buffersize=cores())


def threaded_each[T](function: Callable[[T], object], items: Iterable[T]) -> None:
    if cores() == 1:
        deque(map(function, items), maxlen=0)
        return
    with _pool() as pool:
        deque(pool.map(function, items), maxlen=0)


class _SingleBlasThread:
    """Holds BLAS to one thread while any thread is inside a `with` block.

    The limit is the whole process's. Were each block to restore what it found, two that overlap
    would leave it at one for good.
    """

    def __init__(self) -> None:
        self._lock, self._inside, self._limit = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        from threadpoolctl import threadpool_limits

        with self._lock:
            if not self._inside:
                self._limit.enter_context(threadpool_limits(1, "blas"))
            self._inside += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._limit.close()


single_blas_thread = _SingleBlasThread()


def _in_time[T](item: T) -> T:
    require_time()
    return item


def _pool() -> ThreadPoolExecutor:
    """Its threads have a core each, and so start no threads of their own."""
    return ThreadPoolExecutor(cores(), initializer=partial(allowance.set, Allowance(jobs=1)))
