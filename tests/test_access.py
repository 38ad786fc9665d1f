"""What the explorer refuses."""

from contextlib import ExitStack
from contextvars import copy_context

import psutil
import pytest
from explorers import serving

from moodex.cli.explorer.access import Access
from moodex.index import Index
from moodex.index.deadline import TimeUp, time_limit

TOKEN = "0123456789abcdef"


@pytest.fixture(scope="module")
def locked(explorer):
    options = "--allow-host", "lab.example", "--time-limit", "2"
    with serving(explorer.folder, *options, MOODEX_TOKEN=TOKEN) as served:
        yield served


def exchange(served, request):
    with served.connect() as connection:
        connection.sendall(request.encode())
        return connection.recv(1 << 16).decode()


def test_it_listens_on_loopback_alone(explorer):
    sockets = psutil.Process(explorer.process.pid).net_connections()
    assert {s.laddr.ip for s in sockets} == {"127.0.0.1"}


@pytest.mark.parametrize("path", ["", "api/info", "page/main.js", "openapi.json"])
def test_only_its_own_names_are_answered(explorer, path):
    for host in "localhost:1", "LOCALHOST", "[::1]:80":
        assert explorer.ask(path, headers={"Host": host}).status_code == 200
    for host in "a.example", "localhost.a.example", "localhost:80@a.example", "192.0.2.1", "":
        assert explorer.ask(path, headers={"Host": host}).status_code == 400
    assert exchange(explorer, f"GET /{path} HTTP/1.0\r\n\r\n").startswith("HTTP/1.1 400")


def test_other_sites_may_only_link_to_the_page(explorer):
    for headers in (
        {"Origin": "http://a.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert explorer.ask("api/count", headers=headers, q="a").status_code == 403
    page = explorer.ask("", headers={"Sec-Fetch-Site": "cross-site"})
    assert page.status_code == 200
    assert page.headers["Content-Security-Policy"].startswith("default-src 'self';")


def test_no_request_names_a_file(explorer):
    selection = explorer.folder / "selection.csv"
    Index(explorer.folder / "index").where("plot").save_selection(selection)
    for where in f"selection={selection}", f'topic=car OR SELECTION != "{selection}"':
        reply = explorer.ask("api/count", q="plot", where=where)
        assert (reply.status_code, "cannot name a file" in reply.text) == (400, True)
    for path in "/page/../app.py", "/page/%2e%2e/app.py", "/norms.csv", f"/page/{selection}":
        assert " 404 " in exchange(explorer, f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n")


def test_it_changes_nothing(explorer):
    def contents():
        return {path: path.read_bytes() for path in explorer.folder.rglob("*") if path.is_file()}

    before = contents()
    assert explorer.rows("explain", term="the plot was")
    assert explorer.rows("search", q="plot", where="topic=film")
    for method in "PUT", "DELETE", "POST":
        assert explorer.ask("api/lexicon", method).status_code == 405
    assert contents() == before


def test_a_request_has_a_size_limit(explorer):
    head = "POST /api/shares HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    refusal = exchange(explorer, f"{head}Content-Length: 1000001\r\n\r\n")
    assert " 413 " in refusal and "application/json" in refusal
    chunked = f"{head}Transfer-Encoding: chunked\r\n\r\n{1_000_001:x}\r\n{' ' * 1_000_001}"
    assert " 413 " in exchange(explorer, chunked)
    assert explorer.ask("api/count", q="a " * 32_100).status_code in (400, 414)


def test_a_request_that_stalls_is_given_up(locked):
    head = f"POST /api/shares HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n"
    with locked.connect() as silent:
        silent.sendall(b"GET / HT")
        assert " 503 " in exchange(locked, f"{head}Content-Length: 9\r\n\r\n{{")
        assert silent.recv(1) == b""


def test_ctrl_c_waits_for_no_request(explorer):
    with ExitStack() as outlasting, serving(explorer.folder, "--time-limit", "3600") as served:
        stalled = outlasting.enter_context(served.connect())
        stalled.sendall(b"POST /api/score HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
        assert served.rows("count", q="plot")


def test_work_stops_when_its_time_is_up(explorer):
    index = Index(explorer.folder / "index")
    works = index.count, index.search, index.collocates, index.where
    for work, query in zip(works, ("plot", "p*", "a NEAR b", "topic=car"), strict=True):
        with time_limit(-1), pytest.raises(TimeUp):
            work(query)
    with time_limit(3600):
        left_behind = copy_context()
    with pytest.raises(TimeUp):
        left_behind.run(index.count, "plot")
    assert index.count("plot")


def test_a_token_is_asked_of_every_request(locked):
    for path in "", "page/main.js", "openapi.json", "api/info":
        for given in None, "Bearer", f"Bearer {TOKEN}0", "Basic é", f"Digest {TOKEN}":
            assert locked.ask(path, headers={"Authorization": given}).status_code == 401
        headers = {"Authorization": f"Bearer {TOKEN}", "Host": "lab.example:8000"}
        assert locked.ask(path, headers=headers).status_code == 200
        assert locked.ask(path, auth=("anyone", TOKEN)).status_code == 200
    assert "--lexicon" in locked.ask("api/ratings", auth=("", TOKEN), term="a").json()["detail"]


def test_starting_is_refused_in_one_line(explorer, moodex, write, monkeypatch):
    monkeypatch.delenv("MOODEX_TOKEN", raising=False)
    serve = "serve", explorer.folder / "index", "--port"
    for option in "--host=0.0.0.0", "--host=::", "--host=", "--allow-host=lab.example":
        moodex(*serve, 0, option).fails_with("MOODEX_TOKEN")
    moodex(*serve, 0, "--token", "secret").fails_with("too weak")
    moodex(*serve, explorer.url.split(":")[2].strip("/")).fails_with("in use", "--port")
    german = write("de.csv", "term,valence,language,moodex_lexicon\ngut,0.5,de,3\n")
    moodex(*serve, 0, "--lexicon", german).fails_with("'de'", "language")
    doubtful = write("l.csv", "word,valence\ngood,4\nbad,3\n")
    moodex(*serve, 0, "--lexicon", doubtful).fails_with("--lexicon-scale")
    assert TOKEN not in repr(Access("0.0.0.0", TOKEN))
