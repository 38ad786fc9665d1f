"""Progress on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from moodex.cli.output import printable, say

_FIRST_LINE_SECONDS, _STUCK_SECONDS, _LINE_SECONDS = 3, 20, 60


class Report(Protocol):
    def __call__(self, share: float, status: str = "", /) -> None: ...


@contextmanager
def progress_bar(title: str, *, logged: bool = False) -> Iterator[Report]:
    """A bar on a terminal. Elsewhere nothing, or if `logged` a line a minute.

    Yields the function to call with the share that is done.
    """
    if not sys.stderr.isatty():
        yield _Lines(title) if logged else lambda share, status="", /: None
        return
    from rich import progress
    from rich.console import Console
    from rich.table import Column

    bar = progress.Progress(
        progress.TextColumn(title),
        progress.BarColumn(20),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left  {task.description}", markup=False, table_column=Column()),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=600,
    )
    with bar:
        task = bar.add_task("", total=1.0)
        yield lambda share, status="", /: bar.update(
            task, completed=share, description=printable(status)
        )


class _Lines:
    def __init__(self, title: str) -> None:
        self._title = title
        self._due = 0.0
        self._first: tuple[float, float] | None = None  # A resumed run does not start at 0.

    def __call__(self, share: float, status: str = "", /) -> None:
        now = time.monotonic()
        began, first_share = self._first = self._first or (now, share)
        gained = share - first_share
        if now >= max(self._due, began + (_FIRST_LINE_SECONDS if gained > 0 else _STUCK_SECONDS)):
            self._due = now + _LINE_SECONDS
            left = duration((now - began) * (1 - share) / gained) if gained > 0 else "unknown time"
            say(f"{self._title}: {share:.0%}, {left} left: {status}")


def duration(seconds: float) -> str:
    for unit, size in ("days", 86400), ("hours", 3600), ("minutes", 60):
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f} {unit}"
    return f"{seconds:.0f} s"
