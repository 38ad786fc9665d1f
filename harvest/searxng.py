"""General web results from the user's own SearXNG, or its ancestor searx."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Any

import msgspec

from moodex.errors import MoodexError
from moodex.harvest.http import Failure, Passing, Reply
from moodex.harvest.results import Ask, Result
from moodex.harvest.service import Service

_CRASH = "unexpected crash"


class _Hit(msgspec.Struct):
    title: str | None = None
    url: str | None = None
    content: str | None = None
    engines: list[str] = []


class _Page(msgspec.Struct):
    results: list[_Hit]
    unresponsive_engines: list[list[Any]] = []
    number_of_results: float | None = None
    """Only searx and early SearXNG send it. searx omits a suspended engine from that list."""

    def has_only(self, seen: set[str | None]) -> bool:
        """Whether no result is new, which ends the query's pages."""
        return all((hit.url or hit.content) in seen for hit in self.results)


class SearXNG(Service):
    """The instance whose search page is at `url`, such as `http://localhost:8888/search`."""

    name = "searxng"
    page_size = 10

    def __init__(self, url: str | None = None, **options: Any) -> None:
        super().__init__(url, **options)
        self._suspended: dict[str, str] = {}
        """With searx: the engines that have failed and given no result since, and the reasons."""

    def default_url(self) -> str:
        raise MoodexError(
            "searxng needs your own instance: give --url, such as http://localhost:8888/search"
        )

    def pages(self, ask: Ask, query: str, wanted: int) -> Iterator[list[Result]]:
        """The end of the results counts only if no engine has failed on any page."""
        search = {"q": query, "format": "json", "language": self.language}
        seen: set[str | None] = set()
        earlier_failure = ""
        for number in count(1):
            page = ask(partial(self._read, seen), "GET", params=search | {"pageno": number})
            if earlier_failure and page.has_only(seen):
                raise Failure(earlier_failure)
            earlier_failure = earlier_failure or self._describe_failure(page)
            seen.update(hit.url or hit.content for hit in page.results)
            yield [
                Result(hit.title or "", hit.url or "", hit.content or "") for hit in page.results
            ]

    def _read(self, seen: set[str | None], reply: Reply) -> _Page:
        error = reply.json.get("error")
        if reply.status == 403:
            raise MoodexError(
                f"{self.endpoint} refuses JSON, HTTP 403: add json to search.formats in its "
                "settings.yml"
            )
        if reply.status == 400 and "language" in str(error):
            raise MoodexError(f"{self.endpoint} says {error}: check --lang")
        self.require_success(reply, error)
        if error:
            raise Passing(str(error))
        page = msgspec.convert(reply.json, _Page)
        if page.has_only(seen) and (failure := self._describe_failure(page)):
            raise Passing(failure)
        return page

    def _describe_failure(self, page: _Page) -> str:
        """Return the engines that are missing from `page` with the reasons, or an empty string."""
        failed = {str(pair[0]): str(pair[-1]) for pair in page.unresponsive_engines if pair}
        if page.number_of_results is not None:
            for engine in {engine for hit in page.results for engine in hit.engines}:
                self._suspended.pop(engine, None)
            # A crash on one query is the only failure after which searx suspends nothing.
            self._suspended.update({e: r for e, r in failed.items() if not r.startswith(_CRASH)})
            failed = self._suspended | failed
        if not failed:
            return ""
        reasons = ", ".join(f"{engine}: {reason}" for engine, reason in failed.items())
        return f"engines failed ({reasons}); if that lasts, add ?engines=NAME,NAME to --url"
