"""Pace, retries and errors that the real servers cannot be made to show."""

import email.utils
import gzip
import ssl
import threading
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest
import servers
import trustme
from servers import snippets_in, wiki_reply

from moodex import MoodexError, limits
from moodex.harvest import MediaWiki, SearXNG, Serper, harvest

KEY = "0123secret4567"


@pytest.fixture
def collect(moodex, write, clock, monkeypatch):
    monkeypatch.setenv("SERPER_API_KEY", KEY)
    return lambda words, server, *options: moodex(
        "harvest", write("words.txt", "\n".join(words)), "--out", "h", "--url", server.url, *options
    )


def scripted(*first):
    """Gives these answers, and then good ones."""
    answers = list(first)
    return lambda request: answers.pop(0) if answers else wiki_reply(request.word)


def gaps(stub, clock, answer, words=("a",), **options):
    """The pauses between a harvest's requests."""
    times = []
    server = stub(lambda request: times.append(clock.now) or answer(request))
    assert harvest(words, "h", MediaWiki(server.url, **options)).complete
    return [round(b - a, 2) for a, b in pairwise(times)]


def wiki_error(code):
    return {"error": {"code": code, "info": "text"}}


def test_wikipedia_is_the_default_and_keeps_its_rules():
    assert MediaWiki(language="de-AT").url == "https://de.wikipedia.org/w/api.php"
    for url in None, "https://EN.Wiktionary.org./w/api.php", "https://x@commons.wikimedia.org/":
        for contact in None, "someone":
            with pytest.raises(MoodexError, match="--contact"):
                MediaWiki(url, contact=contact).check()
        for faster in {"rate": 4}, {"jobs": 2}:
            with pytest.raises(MoodexError, match="one request at a time"):
                MediaWiki(url, **faster)
        assert MediaWiki(url, rate=1).pause_after(1.1) == 5


def test_what_a_wiki_is_sent(collect, stub):
    server = stub(scripted())
    collect(["insource:/x/ -y"], server, "--contact", "Jörg\r\nX: y <j@example.org>")
    (request,) = server.requests
    sent = {"srsearch": '"insource x y"', "srwhat": "text", "srlimit": "500", "maxlag": "5"}
    assert sent.items() <= request.fields.items()
    assert r" (J\xf6rg X: y <j@example.org>) requests/" in request.headers["User-Agent"]
    assert request.headers["User-Agent"].startswith("moodex/")
    assert "gzip" in request.headers["Accept-Encoding"]
    assert snippets_in("h")[0]["contents"] == "The insource x y no. 0"


@pytest.mark.parametrize(("rate", "expected"), [(None, [0.3, 6.5, 0.3]), (10, [0.1, 1.5, 0.1])])
def test_rate_and_the_pause_after_a_slow_reply(moodex, stub, clock, rate, expected):
    def answer(request):
        clock.advance(1.5 if request.word == "slow" else 0)
        return wiki_reply(request.word)

    assert gaps(stub, clock, answer, ["a", "slow", "b", "c"], rate=rate) == expected


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ([(429, b"slow down", {"Retry-After": "40"})], [40]),
        ([(200, wiki_error("maxlag"), {"Retry-After": "7"})], [7]),
        ([(429, b""), (503, b"", {"Retry-After": "soon"})], [5, 5]),
        ([(500, b""), (502, b"<html>"), (200, b'{"query": {"sea'), None], [1, 2, 4, 8]),
        ([wiki_error("cirrussearch-too-busy-error"), wiki_error("unheard-of")], [1, 2]),
        ([{"batchcomplete": True}, {"query": {"search": [{"title": None}]}}, []], [1, 2, 4]),
        ([wiki_reply("a", 1) | {"warnings": {"search": {"warnings": "It timed out."}}}], [1]),
    ],
)
def test_passing_errors_are_sat_out(moodex, stub, clock, answers, expected):
    assert gaps(stub, clock, scripted(*answers)) == expected
    assert len(snippets_in("h")) == 3


def test_retry_after_as_a_date(moodex, stub, clock):
    date = email.utils.formatdate(time.time() + 1000, usegmt=True)
    assert gaps(stub, clock, scripted((503, b"", {"Retry-After": date})))[0] > 500


def test_retry_after_also_holds_the_next_word(collect, stub, clock):
    times = []
    answer = scripted(*[(429, b"", {"Retry-After": "100"})] * 5)
    collect(["a", "b"], stub(lambda request: times.append(clock.now) or answer(request)))
    assert times == [0, 100, 200, 300, 400, 500]


def test_failed_words_are_left_for_the_next_run(collect, stub):
    broken = {"b": (500, b""), "c": wiki_error("cirrussearch-query-too-long")}
    server = stub(lambda r: broken.get(r.word) or wiki_reply(r.word, 0 if r.word == "d" else 3))
    result = collect("abcde", server)
    assert (result.status, result.out.splitlines()[1]) == (3, "5,3,1,2,2,6")
    assert "'b' failed with: HTTP 500" in result.err
    assert Counter(server.words) == {"a": 1, "b": 5, "c": 1, "d": 1, "e": 1}
    broken.clear()
    server.requests.clear()
    assert collect("abcdef", server).status == 0
    assert server.words == ["f", "b", "c"]
    assert Counter(r["query"] for r in snippets_in("h")) == dict.fromkeys("abcef", 3)


def test_a_word_that_fails_on_a_later_page_leaves_nothing(collect, stub):
    first = wiki_reply("a") | {"continue": {"sroffset": 3, "continue": "-||"}}
    server = stub(scripted(first, (400, b"")))
    assert collect("a", server).status == 3
    assert server.requests[1].fields.items() >= {("sroffset", "3"), ("continue", "-||")}
    assert snippets_in("h") == []


def test_paging_ends_at_wikipedias_depth(collect, stub):
    def answer(request):
        offset = int(request.fields.get("sroffset", 0))
        return wiki_reply(f"w{offset}", 1) | {"continue": {"sroffset": offset + 500}}

    server = stub(answer)
    assert collect("a", server, "--per-word", 20_000).status == 0
    assert len(server.requests) == 20


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((403, b"blocked"), "refuses access"),
        (wiki_error("search-text-disabled"), "search-text-disabled"),
        (wiki_error("readapidenied"), "readapidenied"),
        ((429, b"", {"Retry-After": "7200"}), "120 minutes"),
        ((301, b"", {"Location": "http://127.0.0.1:1/w/api.php?x"}), "127.0.0.1:1/w/api.php:"),
    ],
)
def test_what_no_word_can_get_past_stops_at_once(collect, stub, answer, message):
    server = stub(scripted(wiki_reply("a"), answer))
    collect("abc", server).fails_with(message, "1 of 3 words done")
    assert server.words == ["a", "b"]
    assert len(snippets_in("h")) == 3


def test_a_dead_address_stops_after_one_word_and_binds_nobody(collect, stub):
    server, dead = stub(scripted()), f"http://me:hunter2@127.0.0.1:{servers.free_port()}/?t=hunter2"
    result = collect("abc", server, "--url", dead)
    result.fails_with("Connection refused", "--url")
    assert "hunter2" not in result.err + Path("h/moodex.progress").read_text()
    assert collect("abc", server).status == 0


@pytest.mark.parametrize(("hours", "status"), [(0, 1), (1, 3)])
def test_only_a_long_run_sits_out_an_outage(collect, stub, clock, hours, status):
    def answer(request):
        clock.advance(3600 * hours if request.word == "w0" else 0)
        down = request.word != "w0" and clock.now < 3600 * hours + 600
        return (500, b"") if down else wiki_reply(request.word)

    server = stub(answer)
    assert collect([f"w{i}" for i in range(30)], server).status == status
    assert server.words[-1] == ("w29" if hours else "w8")


@pytest.mark.parametrize(
    "start",
    [b"", b"HTTP/1.1 200 OK\r\nX: ", b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{}"],
    ids=["silence", "headers", "body"],
)
def test_a_reply_that_trickles_for_ever_times_out(collect, stub, start):
    def answer(request):
        request.wire.write(start)
        for _ in range(3000):  # Until the client hangs up.
            request.wire.write(b" " if start else b"")
            time.sleep(0.02)

    result = collect("a", stub(answer), "--timeout", 0.1)
    assert result.status == 3
    assert "no whole reply within 0.1 s" in result.err


def test_https_is_verified_and_times_out_too(collect, stub, monkeypatch):
    def answer(request):
        for _ in range(3000 * (request.word == "slow")):
            request.wire.write(b"H")
            time.sleep(0.02)
        return wiki_reply(request.word)

    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    server = stub(answer, tls)
    collect("ab", server).fails_with("CERTIFICATE_VERIFY_FAILED")
    with authority.cert_pem.tempfile() as bundle:
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", bundle)
        result = collect(["b", "slow", "c"], server, "--timeout", 0.5)
    assert "'slow' failed with: no whole reply" in result.err
    assert len(snippets_in("h")) == 6


@pytest.mark.parametrize("status", [200, 302])
@pytest.mark.parametrize("zipped", [False, True])
def test_an_oversized_reply_is_refused(collect, stub, status, zipped):
    body, headers = b" " * (limits.REPLY_BYTES + 1), {"Location": "/"}
    if zipped:
        body, headers = gzip.compress(body, 1), headers | {"Content-Encoding": "gzip"}
    result = collect("ab", stub(scripted((status, body, headers))))
    assert (result.status, len(snippets_in("h"))) == (3, 3)
    assert "larger than 16,000,000 bytes" in result.err


def searx_page(numbers, *failed):
    results = [{"title": "t", "url": f"u{i}", "content": f"text {i}"} for i in numbers]
    return {"results": results, "unresponsive_engines": [[name, "CAPTCHA"] for name in failed]}


@pytest.mark.parametrize(
    ("pages", "snippets"),
    [
        ([searx_page([1, 2]), searx_page([2, 3]), searx_page([3, 1])], 3),
        ([searx_page([1], "x"), searx_page([], "x")], None),
        ([searx_page([1], "x"), searx_page([2]), searx_page([])], None),
        ([searx_page([1]), searx_page([], "x")], None),
        ([searx_page([1]), searx_page([2], "x"), searx_page([2], "x")], None),
        ([searx_page([], "x")], None),
        ([{"results": [{"url": None, "content": "\ud83d cut"}, {"url": "u", "content": ""}]}], 1),
    ],
)
def test_the_end_of_searxngs_results(moodex, stub, clock, pages, snippets):
    server = stub(lambda request: pages[min(int(request.fields["pageno"]), len(pages)) - 1])
    assert harvest(["a"], "h", SearXNG(server.url)).table["snippets"][0] == snippets


def test_searxng_with_json_turned_off(collect, stub):
    server = stub(lambda request: (403, b"Forbidden"))
    collect("abcdef", server, "--source", "searxng").fails_with("search.formats")
    assert len(server.requests) == 1


def test_concurrency_is_bounded(moodex, stub):
    together, active, peak = threading.Barrier(3, timeout=60), [], []

    def answer(request):
        active.append(1)
        peak.append(len(active))
        if request.word != "first":
            together.wait()
        active.pop()
        return searx_page([])

    source = SearXNG(stub(answer).url, jobs=3, rate=10_000)
    assert harvest(["first", *"abcdefghi"], "h", source).complete
    assert max(peak) == 3


def test_serper_pages_and_keeps_its_key_secret(collect, stub):
    def answer(request):
        if request.word == "bad":
            return 500, {"message": f"no luck for {KEY}"}
        hits = [{"title": "A &amp; B", "link": "u1", "snippet": "<b>1</b> < 2"}, {"link": "u2"}]
        return {"searchParameters": {}} | ({"organic": hits} if request.fields["page"] == 1 else {})

    server = stub(answer)
    result = collect(
        ["a", "bad"], server, "--source", "serper", "--report", "r.csv", "--lang", "de"
    )
    assert result.status == 3
    assert server.requests[0].headers["X-API-KEY"] == KEY
    assert server.requests[0].fields == {"q": '"a"', "hl": "de", "autocorrect": False, "page": 1}
    assert [(r["title"], r["contents"]) for r in snippets_in("h")] == [("A & B", "1 < 2")]
    assert "no luck for [key]" in result.err
    assert not any(KEY.encode() in f.read_bytes() for f in Path().rglob("*") if f.is_file())


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((400, {"message": "Not enough credits", "statusCode": 400}), "credit is spent"),
        ((200, {"message": "Not enough credits", "statusCode": 400}), "credit is spent"),
        ((403, {"message": f"Unauthorized: {KEY}"}), "refuses the key"),
        ((401, b""), "refuses the key"),
        ((307, b"", {"Location": f"/elsewhere/{KEY}"}), "/elsewhere/[key]"),
    ],
)
def test_serper_stops_at_once(collect, stub, answer, message):
    server = stub(lambda request: answer)
    collect("abcdef", server, "--source", "serper").fails_with(message)
    assert len(server.requests) == 1


def test_serper_needs_a_key_and_a_safe_way_for_it(monkeypatch):
    for key, url in ("", None), ("two\nlines", None), (KEY, "http://example.org/"):
        monkeypatch.setenv("SERPER_API_KEY", key)
        with pytest.raises(MoodexError, match="key") as refusal:
            Serper(url).check()
        assert "lines" not in str(refusal.value)


def test_a_dry_run_asks_and_writes_nothing(collect, stub):
    server = stub(scripted())
    words = [f"w{i}" for i in range(330)]
    assert collect(words, server, "--dry-run").out == "words,requests,seconds\n330,330,100\n"
    paid = collect(words, server, "--dry-run", "--source", "serper", "--per-word", 95)
    assert "3,300 requests, about 11.0 minutes" in paid.err
    assert (server.requests, Path("h").exists()) == ([], False)
    collect(words[:33], server)
    assert collect(words, server, "--dry-run").out.endswith("297,297,90\n")


def test_mistakes_in_the_options(collect, stub):
    server = stub(scripted())
    collect("a", server, "--seed", 1).fails_with("takes no --seed")
    collect("a", server, "other.txt").fails_with("--source local")
    collect("a", server, "--url", "localhost:80/api.php").fails_with("not a web address")
    collect("a", server, "--rate", "nan").fails_with("--rate")
    collect("a", server, "--per-word", 0).fails_with("--per-word")
    collect("a", server, "--report", "words.txt").fails_with("also an input")
    collect("a", server, "--report", "h/r.csv").fails_with("outside")
    assert (server.requests, Path("h").exists()) == ([], False)


@pytest.mark.parametrize("lists_suspended_engines", [True, False], ids=["SearXNG", "searx"])
@pytest.mark.usefixtures("moodex", "clock")
def test_words_cut_short_by_a_blocked_engine_stay_unfinished(stub, lists_suspended_engines):
    """The large engine is suspended after the first word, and is back for the second run."""
    is_blocked, failed_words = True, []

    def answer(request):
        page = int(request.fields["pageno"])
        is_suspended = is_blocked and request.word != "first"
        engines = ["small"] * (page <= 2) + ["large"] * (not is_suspended)
        results = [
            {"url": f"{engine}/{page}/{i}", "content": request.word, "engines": [engine]}
            for engine in engines
            for i in range(10)
        ]
        is_reported = is_suspended and (lists_suspended_engines or not failed_words)
        failed_words.extend([request.word] * is_suspended)
        reply = {"results": results, "unresponsive_engines": [["large", "429"]] * is_reported}
        return reply if lists_suspended_engines else reply | {"number_of_results": 0}

    url, words = stub(answer).url, ["first", "a", "b", "c"]
    coverage = harvest(words, "h", SearXNG(url, jobs=1), per_word=60)
    assert coverage.table["status"].to_list() == ["done", "failed", "failed", "failed"]
    assert "large: 429" in coverage.table["reason"][-1]
    assert harvest(words, "enough", SearXNG(url, jobs=1), per_word=20).complete
    is_blocked = False
    coverage = harvest(words, "h", SearXNG(url, jobs=1), per_word=60)
    assert (coverage.complete, coverage.table["snippets"].to_list()) == (True, [60] * 4)


@pytest.mark.parametrize(
    ("contact", "expected"),
    [
        ("ann@example.org", "(ann@example.org)"),
        ("https://example.org/ann", "(https://example.org/ann)"),
        ("(wikipedia:en; User:Ann Lee)", " (wikipedia:en; User:Ann Lee) "),
        ("wikipedia:de; User:Ann", " (wikipedia:de; User:Ann) "),
        ("[[User:Ann]]", "[[User:Ann]]"),
    ],
)
def test_contact_is_sent_in_a_form_that_wikimedia_recognises(contact, expected):
    source = MediaWiki(contact=contact)
    source.check()
    assert expected in source.headers()["User-Agent"]


@pytest.mark.parametrize(
    "contact",
    [
        *("User:Example", "en.wikipedia.org/wiki/User:Example", "example.org", "ann@localhost"),
        *("HTTPS://EXAMPLE.ORG", "(wikipedia:en; User:Jörg)", "ann@example.org " + "x" * 500),
    ],
)
def test_contact_that_wikimedia_would_not_recognise_is_refused(contact):
    with pytest.raises(MoodexError, match=r"--contact.*\(wikipedia:en; User:NAME\)"):
        MediaWiki(contact=contact).check()
