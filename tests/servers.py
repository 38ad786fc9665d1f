"""Servers on loopback: a real MediaWiki, a real searx, and a stub for what they cannot do."""

import json
import os
import shutil
import socket
import sqlite3
import subprocess
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
import yaml

MEDIAWIKI = Path("/usr/share/mediawiki")
SEARX_SETTINGS = Path("/usr/share/doc/searx/examples/settings.yml")
PHP = ["php", "-d", "opcache.enable_cli=1"]


def require(present, packages):
    if not present:
        refuse = pytest.fail if os.environ.get("MOODEX_REQUIRE_ALL") else pytest.skip
        refuse(f"needs a real program: apt-get install --no-install-recommends {packages}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def listening(command, port, folder, **variables):
    with (folder / "server.log").open("wb") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | variables)
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert process.poll() is None, (folder / "server.log").read_text()
            time.sleep(0.1)
        yield
    finally:
        process.kill()
        process.wait()


@contextmanager
def mediawiki(folder, pages):
    """Yields the API's address. `pages` maps titles to wikitext."""
    modules = subprocess.getoutput("php -m").split()
    present = (MEDIAWIKI / "api.php").exists() and "pdo_sqlite" in modules
    require(present, "mediawiki php-cli php-sqlite3")
    port, settings = free_port(), folder / "LocalSettings.php"
    for name in "data", "pages":
        (folder / name).mkdir()
    for title, text in pages.items():
        (folder / "pages" / f"{title}.txt").write_text(text, encoding="utf-8")

    def maintain(script, *arguments, **variables):
        command = [*PHP, MEDIAWIKI / "maintenance" / script, *arguments]
        done = subprocess.run(command, env=os.environ | variables, capture_output=True, cwd=folder)
        assert done.returncode == 0, done.stdout + done.stderr

    maintain(
        "install.php",
        *("--dbtype", "sqlite", "--dbpath", folder / "data", "--dbname", "wiki"),
        *("--confpath", folder, "--server", f"http://127.0.0.1:{port}", "--scriptpath", ""),
        *("--pass", "throwaway-test-pass-1", "Test", "Admin"),
    )
    config = {"MW_CONFIG_FILE": str(settings)}
    maintain("importTextFiles.php", *(f"pages/{title}.txt" for title in pages), **config)
    with listening([*PHP, "-S", f"127.0.0.1:{port}", "-t", MEDIAWIKI], port, folder, **config):
        yield f"http://127.0.0.1:{port}/api.php"


@contextmanager
def searx(folder, pages):
    """Yields the search address. Its only engine is a table, and fails on the word `it's`."""
    require(shutil.which("searx-run") and SEARX_SETTINGS.exists(), "searx")
    port = free_port()
    with closing(sqlite3.connect(folder / "pages.db")) as database, database:
        database.execute("CREATE VIRTUAL TABLE docs USING fts5(title, url UNINDEXED, body)")
        rows = [(t, f"http://127.0.0.1/{i}", text) for i, (t, text) in enumerate(pages.items())]
        database.executemany("INSERT INTO docs VALUES (?, ?, ?)", rows)
    engine = {
        "name": "pages",
        "engine": "sqlite",
        "shortcut": "pg",
        "categories": "general",
        "database": str(folder / "pages.db"),
        "limit": 10,
        "result_template": "default.html",
        "query_str": "SELECT title, url, body AS content FROM docs "
        "WHERE docs MATCH replace(:query, '''', '\"') ORDER BY rowid",
    }
    settings = yaml.safe_load(SEARX_SETTINGS.read_bytes())
    settings["server"] |= {"port": port, "bind_address": "127.0.0.1", "secret_key": "throwaway"}
    settings["engines"] = [engine]  # In place of all the outside services.
    del settings["checker"]
    (folder / "settings.yml").write_text(yaml.safe_dump(settings))
    with listening(["searx-run"], port, folder, SEARX_SETTINGS_PATH=str(folder / "settings.yml")):
        yield f"http://127.0.0.1:{port}/search"


@dataclass
class Request:
    fields: dict
    headers: dict
    wire: object
    """For a reply that is written byte by byte."""

    @property
    def word(self):
        return self.fields.get("srsearch", self.fields.get("q")).strip('"')


class Stub(ThreadingHTTPServer):
    """`answer(request)` returns a body, `(status, body[, headers])`, or None to hang up."""

    def __init__(self, answer, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.requests = answer, []
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}/api"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def words(self):
        return [request.word for request in self.requests]

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.reply(dict(parse_qsl(urlsplit(self.path).query, keep_blank_values=True)))

    def do_POST(self):
        self.reply(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def reply(self, fields):
        self.server.requests.append(request := Request(fields, dict(self.headers), self.wfile))
        answer = self.server.answer(request)
        if answer is None:
            self.close_connection = True
            return
        status, body, *headers = answer if isinstance(answer, tuple) else (200, answer)
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in dict(*headers, **{"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def wiki_reply(word, count=3):
    hits = [
        {"title": f"{word} {i}", "snippet": f'The <span class="searchmatch">{word}</span> no. {i}'}
        for i in range(count)
    ]
    return {"batchcomplete": True, "query": {"search": hits}}


def snippets_in(folder):
    """Every record of a harvest. Fails on a torn line."""
    records = []
    for path in sorted(Path(folder).glob("*.jsonl")):
        *lines, rest = path.read_bytes().split(b"\n")
        assert rest == b""
        records += map(json.loads, lines)
    return records
