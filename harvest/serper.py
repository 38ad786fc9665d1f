"""Google's results through Serper, a paid API. Written from reports by its users."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import count

import msgspec

from moodex.errors import MoodexError
from moodex.harvest.http import Passing, Reply
from moodex.harvest.markup import without_highlights
from moodex.harvest.results import Ask, Result
from moodex.harvest.service import Service

KEY_VARIABLE = "SERPER_API_KEY"

_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|::1")
_NO_CREDIT = re.compile(r"credit", re.IGNORECASE)
_BAD_KEY = re.compile(r"unauthori[sz]ed|api.?key", re.IGNORECASE)


class _Hit(msgspec.Struct):
    title: str | None = None
    link: str | None = None
    snippet: str | None = None


class _Page(msgspec.Struct):
    organic: list[_Hit]


class Serper(Service):
    """The key is read from the environment variable `SERPER_API_KEY`."""

    name = "serper"
    page_size = 10

    @cached_property
    def _key(self) -> str:
        return os.environ.get(KEY_VARIABLE, "").strip()

    def default_url(self) -> str:
        return "https://google.serper.dev/search"

    def check(self) -> None:
        if not re.fullmatch(r"[!-~]+", self._key):
            raise MoodexError(f"serper needs a key: put it, and nothing else, in {KEY_VARIABLE}")
        if self.url.startswith("http:") and not _LOOPBACK.fullmatch(self.host):
            raise MoodexError(f"{self.endpoint} would get the key unencrypted: use https")

    def headers(self) -> dict[str, str]:
        return super().headers() | {"X-API-KEY": self._key}

    def without_secrets(self, message: str) -> str:
        return message.replace(self._key, "[key]")

    def pages(self, ask: Ask, query: str, wanted: int) -> Iterator[list[Result]]:
        search = {"q": query, "hl": self.language, "autocorrect": False}
        for number in count(1):
            page = ask(self._read, "POST", json=search | {"page": number})
            yield [
                Result(
                    without_highlights(hit.title or ""),
                    hit.link or "",
                    without_highlights(hit.snippet or ""),
                )
                for hit in page.organic
            ]

    def _read(self, reply: Reply) -> _Page:
        body = reply.json
        message = "" if body.get("organic") else str(body.get("message") or body.get("error") or "")
        if reply.status == 200 and isinstance(body.get("statusCode"), int):
            reply = replace(reply, status=body["statusCode"])
        if reply.status == 402 or (reply.status != 429 and _NO_CREDIT.search(message)):
            raise MoodexError("Serper's credit is spent: buy more, then run the same command again")
        if reply.status in (401, 403) or (reply.status != 429 and _BAD_KEY.search(message)):
            raise MoodexError(f"Serper refuses the key: check {KEY_VARIABLE}")
        self.require_success(reply, message)
        if message:
            raise Passing(message)
        if "searchParameters" in body:  # With no hits, `organic` may be left out.
            body.setdefault("organic", [])
        return msgspec.convert(body, _Page)
