"""The options that say how much of the machine, or which cluster, a command may use."""

import logging
import os
import sys
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Annotated

import typer

MemoryOption = Annotated[
    str | None,
    typer.Option(metavar="SIZE", help="Such as 8GB. By default 4GB, or more with many cores."),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Pass over the corpus on this Dask scheduler's workers."),
]


@dataclass(frozen=True)
class Machine:
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Cores to use. By default all that memory allows.")
    ] = None
    memory: MemoryOption = None
    scheduler: SchedulerOption = None

    def applied(self) -> AbstractContextManager[None]:
        if self == Machine():
            return nullcontext()
        from moodex.index.allowance import resources

        if self.jobs and "polars" not in sys.modules:  # It reads this once.
            os.environ["POLARS_MAX_THREADS"] = str(min(self.jobs, os.cpu_count() or 1))
        if self.scheduler is not None:  # Dask would log tracebacks beside the command's one line.
            import moodex.index.cluster  # noqa: F401 (Dask sets its loggers' levels on import.)

            for name in "distributed", "distributed.client":
                logging.getLogger(name).setLevel(logging.CRITICAL)
        return resources(jobs=self.jobs, memory=self.memory, scheduler=self.scheduler)
