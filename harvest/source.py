"""What a harvest needs from a source of snippets."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from moodex.harvest.store import Settings, Store

type Progress = Callable[[float, str], None]
"""Told the share of this run's work that is done, and what is going on."""


@dataclass(frozen=True)
class Job:
    words: list[str]
    """Those that are still to do."""
    per_word: int
    out: Path


@dataclass(frozen=True)
class Estimate:
    words: int
    requests: int
    seconds: float


class Source(Protocol):
    def settings(self, out: Path) -> Settings:
        """What decides the snippets, and so must not change when a harvest resumes. No secrets."""

    def check(self) -> None:
        """Refuse to start without what a real run needs, such as a key."""

    def estimate(self, job: Job) -> Estimate:
        """What the job would cost, with no request made and nothing written."""

    def collect(self, job: Job, store: Store, progress: Progress) -> None:
        """Commit each word to the store, or record why it failed."""
