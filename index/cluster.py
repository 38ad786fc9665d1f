"""Running work on a dask.distributed cluster. No other module touches Dask.

Dask repeats the tasks of a worker that dies, so a task must be safe to run twice.
"""

import pickle
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from moodex.errors import MoodexError
from moodex.index.allowance import LEAST_MEMORY, Allowance, allowance, memory
from moodex.index.threads import bounded_map

try:
    import cloudpickle
    import dask.config
    import distributed
except ImportError:
    raise MoodexError("--scheduler needs Dask: run pip install 'moodex[dask]'") from None

_CONNECT_SECONDS, _WORKER_SECONDS = 10, 60
_SAME_VERSIONS = ("moodex", "polars", "numpy", "scipy")
"""Their objects travel between the machines."""
_WORKER_SHARE = 0.7
"""Of a worker's memory limit. By default, Dask pauses a worker at 0.8."""
_SETTINGS: dict[str, Any] = {"distributed.admin.large-graph-warning-threshold": "2GB"}
"""A task that writes a shard carries its text."""


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address

    def slots(self) -> int:
        """How many tasks can run at once."""
        with self._translated():
            return max(1, sum(self._client.nthreads().values()))

    def map[T, R](
        self, function: Callable[[T], R], tasks: Iterable[T], folder: Path
    ) -> Generator[R]:
        """Like `map`, on workers that must see `folder`. Dask cancels what is left unread."""
        client, room = self._client, memory()
        with self._translated():
            # As a task's result, it travels once to each worker, and comes back if all of them die.
            shared = client.submit(pickle.loads, cloudpickle.dumps(function), pure=False)

            def submit(task: T) -> Callable[[], R]:
                # Pickled here, so that Dask does not read a tuple or a string as part of a graph.
                sent = cloudpickle.dumps(task)
                future = client.submit(_run, shared, sent, folder, room, pure=False)
                return lambda: self._result(future)

            yield from bounded_map(submit, tasks, self.slots() + 1)

    def require_workers(self) -> None:
        with self._translated():
            self._await_a_worker()
            for name in _SAME_VERSIONS:
                for worker, theirs in self._client.run(version, name, on_error="return").items():
                    # A worker that has just died gives an OSError, and Dask will do without it.
                    if theirs != version(name) and not isinstance(theirs, OSError):
                        has = f"{name} {theirs}" if isinstance(theirs, str) else f"no {name}"
                        raise MoodexError(
                            f"the worker {worker} has {has}: install {name} {version(name)} there"
                        )

    def _result(self, future: Any) -> Any:
        """Dask itself would wait for ever once the last worker has died."""
        while True:
            try:
                future.exception(timeout=_CONNECT_SECONDS)  # This waits, and fetches nothing.
                break
            except TimeoutError:
                self._await_a_worker()
        return future.result()

    def _await_a_worker(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise MoodexError(
                f"the scheduler at {self._address} has no workers: "
                f"start some with dask worker {self._address}"
            ) from None

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except distributed.KilledWorker:
            raise MoodexError(
                "a task has killed several Dask workers, perhaps for memory: "
                "give each of their threads 2 GB or more"
            ) from None
        except Exception as error:
            is_lost = isinstance(error, CancelledError | distributed.comm.core.CommClosedError)
            if is_lost or self._client.status != "running":
                raise MoodexError(
                    f"the scheduler at {self._address} has gone: start it, and run this again"
                ) from None
            raise


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    if not address.strip():  # Dask would start a cluster of its own.
        raise MoodexError("--scheduler is empty: give an address such as tcp://HOST:8786")
    with dask.config.set(_SETTINGS):
        try:
            client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except OSError, RuntimeError, TypeError, ValueError:
            raise MoodexError(
                f"no Dask scheduler answers at {address[:100]!r}: "
                "start one with dask scheduler, and give its address as tcp://HOST:8786"
            ) from None
        try:
            cluster = Cluster(client, address)
            cluster.require_workers()
            yield cluster
        finally:
            client.close()


def _run[R](function: Callable[[Any], R], task: bytes, folder: Path, room: int) -> R:
    """On a worker, where a task has one core and its thread's part of the memory."""
    worker = distributed.get_worker()
    if not folder.is_dir():
        raise MoodexError(
            f"the worker {worker.address} cannot see {folder}: "
            "use a file system that all machines have under the same path"
        )
    if limit := worker.memory_manager.memory_limit:
        room = min(room, max(int(_WORKER_SHARE * limit / worker.state.nthreads), LEAST_MEMORY))
    allowance.set(Allowance(1, room))
    return function(pickle.loads(task))
