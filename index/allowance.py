"""The cores, the memory and the cluster that the work in hand may use."""

import ctypes
import functools
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import loky
import psutil

from moodex.errors import MoodexError

if TYPE_CHECKING:
    from moodex.index.cluster import Cluster

GB = 10**9
LEAST_MEMORY = GB

_USUAL_MEMORY, _USUAL_MEMORY_OF_CORE = 4 * GB, 3 * GB // 2
_MEMORY_OF_THREAD = GB // 2
"""No more threads run than have this much, so that most is left for what they share."""
_LIBRARIES, _SHARD_IN_HAND, _LEAST_SPARE = 0.6 * GB, 0.15 * GB, 0.2 * GB
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
"""Of cgroups version 2: bytes, or `max`."""
_SIZE = re.compile(r"(\d{1,9}(?:\.\d{1,9})?) ?([mgt])(i?)b?")


@dataclass(frozen=True)
class Allowance:
    jobs: int | None = None
    memory: int | None = None
    cluster: Cluster | None = None


_UNSET = Allowance()
allowance = ContextVar("allowance", default=_UNSET)


@contextmanager
def resources(
    *, jobs: int | None = None, memory: int | str | None = None, scheduler: str | None = None
) -> Iterator[None]:
    """Within the block, this thread's calls keep to `jobs` cores and to `memory` (`"4GB"`, or
    bytes), and pass over a corpus on the workers of the Dask `scheduler` at that address."""
    given = allowance.get()
    if jobs is not None and jobs < 1:
        raise MoodexError(f"--jobs cannot be {jobs}: give 1 or more")
    if memory is not None:
        given = replace(given, memory=_in_bytes(memory))
    with ExitStack() as stack:
        if jobs is not None:
            import scipy.linalg  # noqa: F401 (Only a BLAS that is loaded can be limited.)
            from threadpoolctl import threadpool_limits

            given = replace(given, jobs=jobs)
            stack.enter_context(threadpool_limits(min(jobs, _machine()[0])))
        if scheduler is not None:
            from moodex.index.cluster import connected

            given = replace(given, cluster=stack.enter_context(connected(scheduler)))
        stack.callback(allowance.reset, allowance.set(given))
        yield


def cores() -> int:
    return max(1, min(allowance.get().jobs or _machine()[0], memory() // _MEMORY_OF_THREAD))


def memory() -> int:
    """In bytes, for all processes on this machine together."""
    return allowance.get().memory or _machine()[1]


def spare_memory(share: float) -> int:
    """A share of what is left beside the libraries and the shard that each thread has in hand."""
    return int(share * max(memory() - _LIBRARIES - cores() * _SHARD_IN_HAND, _LEAST_SPARE))


def require_memory(size: float, work: str, remedy: str) -> None:
    """For what cannot be done in parts. Only a limit that the user has set refuses it."""
    if size + _LIBRARIES > (allowance.get().memory or float("inf")):
        raise MoodexError(
            f"{work} needs about {(size + _LIBRARIES) / GB + 0.05:.1f} GB: "
            f"raise --memory, or {remedy}"
        )


def release_memory() -> None:
    """Give freed memory back. glibc keeps what a thread has freed, for that thread alone."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


@functools.cache
def _machine() -> tuple[int, int]:
    """The cores, and the memory to use by default."""
    count: int = loky.cpu_count()
    wanted = max(_USUAL_MEMORY, count * _USUAL_MEMORY_OF_CORE)
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        total = min(total, int(_CONTAINER_LIMIT.read_text()))
    return count, max(LEAST_MEMORY, min(wanted, total // 2))


def _in_bytes(size: int | str) -> int:
    if isinstance(size, str):
        if not (match := _SIZE.fullmatch(size.strip().lower())):
            raise MoodexError(f"--memory {size[:40]!r} is not a size: give one such as 4GB")
        size = int(float(match[1]) * (1024 if match[3] else 1000) ** (2 + "mgt".index(match[2])))
    if size < LEAST_MEMORY:
        raise MoodexError(f"--memory cannot be as little as {size:,} bytes: give 1GB or more")
    return int(size)
