"""What all search services share: an endpoint, a pace, and the meaning of HTTP statuses."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import ClassVar
from urllib.parse import urlsplit

import requests

from moodex.errors import MoodexError
from moodex.harvest.crawl import Crawl
from moodex.harvest.http import Failure, Passing, Reply
from moodex.harvest.results import Ask, Result
from moodex.harvest.source import Estimate, Job, Progress
from moodex.harvest.store import Settings, Store
from moodex.index.tokens import language_code

_MAX_JOBS = 32


class Service(ABC):
    """A source that is asked over HTTP. `rate` is in requests a second, `timeout` in seconds."""

    name: ClassVar[str]
    page_size: ClassVar[int]
    """The results that a request usually brings."""
    default_rate: ClassVar[float] = 5
    default_jobs: ClassVar[int] = 4

    def __init__(
        self,
        url: str | None = None,
        *,
        language: str = "en",
        contact: str | None = None,
        rate: float | None = None,
        jobs: int | None = None,
        timeout: float = 30,
    ) -> None:
        self.language = language_code(language)
        url = url or self.default_url()
        try:
            # As requests will send it, so that every check sees the host that is really asked.
            self.url = requests.Request("GET", url.strip()).prepare().url or ""
            parts = urlsplit(self.url)
            if parts.scheme not in ("http", "https") or not parts.hostname:
                raise ValueError
        except ValueError:
            raise MoodexError(
                "--url is not a web address: give one that starts with http"
            ) from None
        self.host = parts.hostname.rstrip(".")
        self.endpoint = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        """The address to show and to store: without a password or parameters."""
        self.contact = " ".join((contact or "").split())
        self.has_own_rate = rate is not None
        self.rate = self.default_rate if rate is None else rate
        self.jobs = self.default_jobs if jobs is None else jobs
        self.timeout = timeout
        self.check_pace()

    def check_pace(self) -> None:
        if not (1e-4 <= self.rate < math.inf and 0 < self.timeout <= 3600):
            raise MoodexError("give a --rate of 0.0001 or more, and a --timeout up to 3600")
        if not 1 <= self.jobs <= _MAX_JOBS:
            raise MoodexError(f"--jobs runs from 1 to {_MAX_JOBS}: give such a number")

    @abstractmethod
    def default_url(self) -> str: ...

    @abstractmethod
    def pages(self, ask: Ask, query: str, wanted: int) -> Iterator[list[Result]]:
        """A query's results, page by page. The caller stops at a page with nothing new."""

    def headers(self) -> dict[str, str]:
        contact = self.contact.encode("ascii", "backslashreplace").decode()
        if contact.startswith("(") and contact.endswith(")"):
            contact = contact[1:-1]
        agent = f"moodex/{version('moodex')}" + (f" ({contact})" if contact else "")
        return {"User-Agent": f"{agent} requests/{version('requests')}"}

    def pause_after(self, seconds: float) -> float:
        """The pause that is due after a request that took this long."""
        return 0

    def without_secrets(self, message: str) -> str:
        return message

    def require_success(self, reply: Reply, detail: object = None) -> None:
        """Sort an HTTP status into passing, this word's failure, or the end of the harvest."""
        if reply.status == 200:
            return
        cause = f"HTTP {reply.status}" + (f" ({detail})" if detail else "")
        if 300 <= reply.status < 400:
            target = reply.headers.get("Location", "another address").partition("?")[0]
            raise MoodexError(f"{self.endpoint} redirects to {target}: give the final --url")
        if reply.status in (401, 402, 403, 407):
            raise MoodexError(f"{self.endpoint} refuses access, {cause}: check your right to it")
        if reply.status in (404, 405, 410):
            raise MoodexError(f"{self.endpoint} is no search endpoint, {cause}: check --url")
        if reply.status in (408, 425, 429) or reply.status >= 500:
            raise Passing(cause)
        raise Failure(cause)

    def settings(self, out: Path) -> Settings:
        return {"source": self.name, "url": self.endpoint, "lang": self.language}

    def check(self) -> None:  # noqa: B027
        """Most services need nothing."""

    def estimate(self, job: Job) -> Estimate:
        """For words that all have enough hits, and a server that keeps up with the rate."""
        count = len(job.words) * math.ceil(job.per_word / self.page_size)
        return Estimate(len(job.words), count, count / self.rate)

    def collect(self, job: Job, store: Store, progress: Progress) -> None:
        Crawl(self, job, store).run(progress)
