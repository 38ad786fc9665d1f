"""Wikipedia, or any other wiki, through the Action API's `list=search`."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin

import msgspec

from moodex import limits
from moodex.errors import MoodexError
from moodex.harvest.http import Failure, Passing, Reply
from moodex.harvest.markup import wiki_excerpt
from moodex.harvest.results import Ask, Result
from moodex.harvest.service import Service
from moodex.harvest.source import Estimate, Job
from moodex.index.corpora import wiki_name

# Wikimedia's robot policy and rate limits, for a client that is named but not logged in.
WIKIMEDIA_RATE = 3.3  # Just under 200 a minute.
_SLOW_SECONDS, _PAUSE_SECONDS = 1, 5
_MAXLAG = 5
_DEEPEST = 10_000
_WIKIMEDIA = re.compile(
    r"(?:.+\.)?(?:wiki(?:pedia|media|books|data|functions|news|quote|source|versity|voyage)"
    r"|wiktionary|mediawiki)\.org"
)
# What Wikimedia's proxies recognise in a User-Agent (contact_info.lua in its Puppet repository).
_CONTACT = re.compile(
    r"[\w.+-]@(?=[\w-]*[A-Za-z])[\w-]+\.[A-Za-z]{2}"
    r"|https?://[\w/.%-]"
    r"|\([A-Za-z0-9]+:[A-Za-z0-9-]+; [Uu]ser:[\w .()-]+\)"
    r"|\[\[[Uu]ser:[\w .()-]+\]\]",
    re.ASCII,
)
_MAX_USER_AGENT_CHARS = 512

# Every other error is taken to be passing, since the search extension's codes are not documented.
_ENDS_THE_HARVEST = re.compile(r"search-\w+-disabled|readapidenied|permissiondenied|.*blocked")
_FAILS_THE_WORD = re.compile(r".*(?:query-too-long|parse-error)|missingparam|bad(?:integer|value)")
_PARTIAL = re.compile(r"timed?[ -]?out|partial", re.IGNORECASE)


class _Hit(msgspec.Struct):
    title: str
    snippet: str = ""


class _Query(msgspec.Struct):
    search: list[_Hit]


class _Page(msgspec.Struct):
    query: _Query
    more: dict[str, str | int] = msgspec.field(name="continue", default_factory=dict)
    warnings: dict[str, Any] = {}


class MediaWiki(Service):
    """Wikipedia in `language`, or the wiki whose api.php is at `url`.

    Wikimedia's pace holds for every wiki, until `rate` sets that of another host.
    """

    name = "mediawiki"
    page_size = 500
    default_rate = WIKIMEDIA_RATE
    default_jobs = 1

    @property
    def _is_wikimedia(self) -> bool:
        return bool(_WIKIMEDIA.fullmatch(self.host))

    def default_url(self) -> str:
        return f"https://{'no' if self.language == 'nb' else self.language}.wikipedia.org/w/api.php"

    def check_pace(self) -> None:
        super().check_pace()
        if self._is_wikimedia and (self.rate > WIKIMEDIA_RATE or self.jobs > 1):
            raise MoodexError(
                f"Wikimedia allows one request at a time and {WIKIMEDIA_RATE} a second: "
                "leave out --jobs and --rate, or harvest its dumps with --source local"
            )

    def check(self) -> None:
        user_agent = self.headers()["User-Agent"]
        is_recognised = len(user_agent) <= _MAX_USER_AGENT_CHARS and _CONTACT.search(user_agent)
        if self._is_wikimedia and not is_recognised:
            raise MoodexError(
                "Wikimedia must be able to reach whoever runs a harvest: give --contact your own "
                "e-mail address, a URL that starts with https://, or '(wikipedia:en; User:NAME)'"
            )

    def pause_after(self, seconds: float) -> float:
        pauses = self._is_wikimedia or not self.has_own_rate
        return _PAUSE_SECONDS if pauses and seconds > _SLOW_SECONDS else 0

    def estimate(self, job: Job) -> Estimate:
        return super().estimate(Job(job.words, min(job.per_word, _DEEPEST), job.out))

    def pages(self, ask: Ask, query: str, wanted: int) -> Iterator[list[Result]]:
        search = {
            "action": "query",
            "list": "search",
            "format": "json",
            "formatversion": 2,
            "maxlag": _MAXLAG,
            "srsearch": query,
            "srwhat": "text",  # Without this, a plain wiki searches titles only.
            "srprop": "snippet",
            "srinfo": "",
        }
        site = urljoin(self.endpoint, "/wiki/" if self._is_wikimedia else "index.php?title=")
        offset, wanted = 0, min(wanted, _DEEPEST)
        more: dict[str, Any] = {}
        while offset < wanted:
            limit = {"srlimit": min(wanted - offset, self.page_size)}
            page = ask(self._read, "GET", params=more | search | limit)
            if page.query.search:  # A wiki leaves out hits that were deleted, and goes on.
                yield [_result(hit, site) for hit in page.query.search]
            more, next_offset = page.more, str(page.more.get("sroffset"))
            if not next_offset.isdecimal() or int(next_offset) <= offset:
                return
            offset = int(next_offset)

    def _read(self, reply: Reply) -> _Page:
        self.require_success(reply)
        error = reply.json.get("error")
        if isinstance(error, dict):
            code = str(error.get("code"))
            cause = f"{code} ({error.get('info')})"
            if code.endswith("offset-too-large"):
                return _Page(_Query([]))
            if _ENDS_THE_HARVEST.fullmatch(code):
                raise MoodexError(f"{self.endpoint} says {cause}: use another wiki or source")
            raise (Failure if _FAILS_THE_WORD.fullmatch(code) else Passing)(cause)
        page = msgspec.convert(reply.json, _Page)
        if _PARTIAL.search(str(page.warnings)):
            raise Passing("the search timed out with partial results")
        return page


def _result(hit: _Hit, site: str) -> Result:
    excerpt = wiki_excerpt(hit.snippet[: 2 * limits.SNIPPET_CHARS])
    return Result(hit.title, site + wiki_name(hit.title), excerpt)
