"""`moodex serve`: the time of each request, counts beside Datasette's, and a minute under load.

    make setup-bench
    .venv/bin/python bench/explorer.py INDEX --lexicon GENERAL.csv ADAPTED.csv --words NORMS.csv

Both servers are started here, on loopback. Run nothing else meanwhile.
"""

import argparse
import http.client
import json
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import peers
import psutil
from queries import as_query, compare_counts
from timing import MOODEX

from moodex.index import Index, read_terms

CLIENTS, SECONDS, PAIRS, REPEATS = 32, 60, 1000, 9
TEXT = "The food wasn't very good, but the staff were lovely! " * 20


class Client:
    def __init__(self, port):
        self._port, self._last = port, 0

    def __call__(self, path, body=None, **parameters):
        if time.monotonic() - self._last > 2:  # The servers close an idle connection.
            self._connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=600)
        self._connection.request(
            "POST" if body else "GET",
            f"{path}?{urlencode(parameters, doseq=True)}",
            body and json.dumps(body).encode(),
            {"Content-Type": "application/json"},
        )
        reply = self._connection.getresponse()
        content, self._last = reply.read(), time.monotonic()
        if reply.getheader("Retry-After"):
            return self(path, body, **parameters)
        if reply.status != 200:
            sys.exit(f"{path} {parameters}: {reply.status} {content[:200]}")
        return content

    def count(self, query):
        return json.loads(self("/api/count", q=query))["rows"][0]["hits"]


@contextmanager
def server(*command):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    process = psutil.Popen([*map(str, command), "--port", str(port)], **quiet)
    try:
        while not any(c.status == "LISTEN" for c in process.net_connections()):
            if process.poll() is not None:
                sys.exit(f"{command} ended")
            time.sleep(0.05)
        yield process, port
    finally:
        process.kill()


def own_gigabytes(process):
    """Without the index's mapped files, which the system takes back as it needs to."""
    memory = process.memory_info()
    return (memory.rss - memory.shared) / 1e9


def requests(second):
    """For a word, the path and parameters of each kind of request that the page makes."""
    return {
        "concordance": lambda w: ("search", {"q": w, "limit": 25}),
        "collocates": lambda w: ("collocates", {"q": w}),
        "neighbours": lambda w: ("similar", {"term": w}),
        "reasons": lambda w: ("explain", {"term": w, "examples": 0}),
        "ratings": lambda w: ("ratings", {"term": w}),
        "map, search": lambda w: ("lexicon", {"like": w[:3] + "*", "sort": "-hits"}),
        "map, all points": lambda w: (
            "lexicon",
            {"limit": 0, "column": ["term", "valence", "arousal", "hits"]},
        ),
        "comparison": lambda w: ("compare", {"second": second}),
        "text of 200 words": lambda w: ("shares", {"body": {"text": TEXT + w}}),
    }


def single_requests(client, kinds, draw):
    for title, kind in kinds.items():
        times = []
        for path, parameters in (kind(draw()) for _ in range(1 + REPEATS)):
            start = time.perf_counter()
            client(f"/api/{path}", **parameters)
            times.append(time.perf_counter() - start)
        print(f"{title:<20} first {times[0]:6.2f} s, then {statistics.median(times[1:]):.3f} s")


def beside_datasette(client, index, draw):
    with tempfile.TemporaryDirectory() as folder:
        peers.Fts5.build(path := Path(folder, "corpus.db"), peers.token_lines(index))
        with server(MOODEX.with_name("datasette"), "--immutable", path) as (_, port):
            peer, sql = Client(port), "select count(*) from corpus where corpus match :q"

            def fts5(*pair):
                reply = peer("/corpus.json", sql=sql, q=peers.Fts5.query(*pair))
                return json.loads(reply)["rows"][0][0]

            engines = {"moodex": lambda *pair: client.count(as_query(*pair)), "fts5": fts5}
            compare_counts("HTTP", engines, lambda: [draw(2) for _ in range(PAIRS)])


def under_load(title, process, port, expected, kinds, words):
    """Every other request is a count, which is checked, and the rest are of the other `kinds`."""
    end, queries, memory = time.monotonic() + SECONDS, list(expected), []

    def visit(seed):
        rng, client, times = random.Random(seed), Client(port), []
        while time.monotonic() < end:
            start = time.perf_counter()
            if kinds and rng.random() < 0.5:
                path, parameters = rng.choice(kinds)(rng.choice(words))
                client(f"/api/{path}", **parameters)
            elif client.count(query := rng.choice(queries)) != expected[query]:
                sys.exit(f"a wrong count for {query}")
            times.append(time.perf_counter() - start)
        return times

    with ThreadPoolExecutor(CLIENTS) as pool:
        visits = pool.map(visit, range(CLIENTS))
        while time.monotonic() < end:
            memory.append(own_gigabytes(process))
            time.sleep(0.25)
        times = sorted(seconds for some in visits for seconds in some)
    step = len(memory) // 6
    peaks = " ".join(f"{max(memory[i * step : (i + 1) * step]):.2f}" for i in range(6))
    print(
        f"{title}: {len(times):,} requests, no error; median {times[len(times) // 2]:.3f} s, "
        f"slowest {times[-1]:.2f} s; peak GB in each sixth: {peaks}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path)
    parser.add_argument("--lexicon", type=Path, nargs=2, required=True)
    parser.add_argument("--words", type=Path, required=True)
    arguments, rng = parser.parse_args(), random.Random(0)
    index = Index(arguments.index)
    words = [w for w in read_terms(arguments.words) if w.isalpha() and index.count(w) > 5]
    common = index.words()[:200].filter(index.words()[:200].str.contains("^[a-z]+$")).to_list()
    queries = (
        as_query(rng.choice(words), rng.choice(rng.choice([words, common])), rng.choice([None, 5]))
        for _ in range(5000)
    )
    expected = {query: index.count(query) for query in queries}
    kinds, start = requests(arguments.lexicon[1].stem), time.perf_counter()
    lexica = (f"--lexicon={path}" for path in arguments.lexicon)
    with server(MOODEX, "serve", arguments.index, *lexica) as (process, port):
        (client := Client(port))("/api/info")
        size = own_gigabytes(process)
        print(f"Ready after {time.perf_counter() - start:.1f} s, in {size:.2f} GB")
        beside_datasette(client, arguments.index, lambda size: rng.sample(words, size))
        under_load("Counts", process, port, expected, [], words)
        single_requests(client, kinds, lambda: rng.choice(words))
        for _ in range(2):
            under_load("All kinds", process, port, expected, list(kinds.values()), words)


if __name__ == "__main__":
    main()
