"""Running `moodex serve`, and something for it to show."""

import csv
import os
import signal
import socket
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import requests
import reviews
from processes import PROGRAM

from moodex import affect
from moodex.index import build_index

MARKUP = '😞 <img src=x onerror="document.title=1"> &amp; </ol><script>alert(1)</script> größe'
FORMULA = '=HYPERLINK("x") größe'


def make_exhibits(folder):
    rows = [(text, topic) for topic in reviews.TOPICS for text in reviews.texts(topic, 600, 0)]
    with (folder / "corpus.csv").open("w", encoding="utf-8", newline="") as file:
        odd = (MARKUP, "<b>odd</b>"), (FORMULA, "odd")
        csv.writer(file).writerows([("text", "topic"), *rows, *odd])
    index = build_index(
        folder / "corpus.csv", folder / "index", presplit=True, keep=["topic"], jobs=1
    )
    (folder / "norms.csv").write_text(reviews.norms())
    norms = affect.read_norms(folder / "norms.csv", scale=(1, 9))
    affect.build_lexicon(index, norms).save(folder / "general.csv")
    affect.adapt(index, reviews.texts("film"), norms).lexicon.save(
        folder / "films.csv", scale="own"
    )


@dataclass
class Served:
    folder: Path
    url: str
    process: subprocess.Popen

    def ask(self, path, method="GET", headers=None, body=None, auth=None, **parameters):
        with requests.Session() as session:
            session.trust_env = False
            while True:
                options = {"headers": headers, "json": body, "auth": auth, "timeout": 120}
                reply = session.request(method, self.url + path, parameters, **options)
                if "Retry-After" not in reply.headers:
                    return reply

    def rows(self, path, body=None, **parameters):
        reply = self.ask(f"api/{path}", "POST" if body else "GET", body=body, **parameters)
        assert reply.status_code == 200, reply.text
        return reply.json()["rows"]

    def connect(self):
        return socket.create_connection(("127.0.0.1", urlsplit(self.url).port), timeout=120)


@contextmanager
def serving(folder, *options, program=PROGRAM, index="index", **variables):
    """It must stop at Ctrl-C, and never have printed a traceback."""
    process = subprocess.Popen(
        [program, "serve", index, "--port", "0", *options],
        cwd=folder,
        env=os.environ | {"MOODEX_TOKEN": ""} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )
    try:
        url = process.stdout.readline().strip()
        assert url, process.stderr.read()
        yield Served(folder, url, process)
        process.send_signal(signal.SIGINT)
        _, said = process.communicate(timeout=120)
        assert "Traceback" not in said, said
        assert process.returncode == 0
    finally:
        process.kill()
        process.wait()
