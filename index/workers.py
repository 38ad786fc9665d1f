"""Running work on large batches in other processes, here or on a cluster."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor
from itertools import chain, islice
from pathlib import Path

import loky

from moodex.errors import MoodexError
from moodex.index.allowance import GB, allowance, cores, memory
from moodex.index.threads import bounded_map

_READER_BYTES, _WORKER_BYTES = GB // 2, GB * 9 // 10
_ENVIRONMENT = {
    "POLARS_MAX_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "LOKY_MAX_MEMORY_LEAK_SIZE": "2e9",  # By default, it takes the JVM's heap for a leak.
}


def worker_count(jobs: int | None) -> int:
    """By default one a core, as far as the memory allows. Only a stated limit cuts `jobs`."""
    given = allowance.get()
    if given.cluster:
        return given.cluster.slots()
    jobs, fitting = jobs or given.jobs, max(1, (memory() - _READER_BYTES) // _WORKER_BYTES)
    return jobs if jobs and not given.memory else min(jobs or cores(), fitting)


def process_map[T, R](
    function: Callable[[T], R], tasks: Iterator[T], jobs: int | None, folder: Path
) -> Generator[R]:
    """Like `map`, with only a few tasks in memory at a time. Close it to stop the workers.

    They write in `folder`.
    """
    if cluster := allowance.get().cluster:
        yield from cluster.map(function, tasks, folder)
        return
    first = deque(islice(tasks, worker_count(jobs)))
    jobs = len(first)
    tasks = chain((first.popleft() for _ in range(jobs)), tasks)
    if jobs <= 1:
        yield from map(function, tasks)
        return
    # Unlike multiprocessing, loky neither forks a JVM nor runs the caller's script again.
    pool = loky.ProcessPoolExecutor(
        jobs,
        initializer=_start_worker,
        initargs=(os.getpid(),),
        env=_ENVIRONMENT,
    )
    finished = False
    try:
        yield from bounded_map(lambda task: pool.submit(function, task).result, tasks, jobs + 1)
        finished = True
    except BrokenExecutor:
        raise MoodexError("a worker was killed, perhaps for memory: try fewer --jobs") from None
    finally:
        pool.shutdown(kill_workers=not finished)


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
