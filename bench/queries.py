"""Time moodex's queries beside SQLite FTS5 and Tantivy, on one corpus in one run.

    make setup-bench
    .venv/bin/python bench/queries.py CORPUS... --words NORMS.csv

The corpus files have one sentence a line. Run nothing else meanwhile.
"""

import argparse
import itertools
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import peers
from timing import MOODEX, measure

from moodex.index import Index, read_terms

type Pair = tuple[str, str]
type Counter = Callable[[str, str, int | None], int]

PAIRS, ROWS, COLS, MATRIX_SAMPLE, REPEATS = 2_000, 135_000, 600, 50_000, 5


def as_query(a: str, b: str, near: int | None) -> str:
    return f"{a} NEAR/{near} {b}" if near else f"{a} AND {b}"


@contextmanager
def conversation(command: list[object]) -> Iterator[Counter]:
    """Counts from a running program: a line to it, then a line from it."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*map(str, command)], **pipes) as process:

        def count(a: str, b: str, near: int | None) -> int:
            process.stdin.write(f"{as_query(a, b, near)}\n".encode())
            answer = b""
            while not answer.endswith(b"\n"):
                answer += process.stdout.read(64) or sys.exit(f"{command} ended")
            return int(answer)

        yield count


def compare_counts(title: str, engines: dict[str, Counter], draw: Callable[[], list[Pair]]) -> None:
    """Each engine warms up on other pairs. They take turns, so that drift is shared."""
    for near in None, 5:
        for count, pair in itertools.product(engines.values(), draw()):
            count(*pair, near)
        times: dict[str, list[float]] = {name: [] for name in engines}
        answers: dict[str, list[int]] = {name: [] for name in engines}
        for turn in itertools.batched(draw(), 100, strict=False):
            for (name, count), pair in itertools.product(engines.items(), turn):
                start = time.perf_counter()
                answers[name].append(count(*pair, near))
                times[name].append(time.perf_counter() - start)
        if answers["moodex"] != answers["fts5"]:
            sys.exit(f"{title}: the counts differ from FTS5's")
        medians = {name: statistics.median(seconds) for name, seconds in times.items()}
        shown = (f"{n} {s * 1e3:.3f} ms ({s / medians['moodex']:.2f})" for n, s in medians.items())
        print(f"{title}, {as_query('a', 'b', near):<12}", *shown, sep="   ", flush=True)


def median_call(title: str, call: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    print(f"{title:<55}{statistics.median(times):8.2f} s", flush=True)
    return statistics.median(times)


def median_run(title: str, command: list[object], stdin: str = "") -> float:
    options = {"input": stdin.encode(), "capture_output": True, "check": True}
    return median_call(title, lambda: subprocess.run([*map(str, command)], **options))


def single_commands(index: Path, state: str) -> None:
    for command, *arguments in (
        ["count", "good NEAR/5 bad"],
        ["count", "happ* AND the"],
        ["search", "the"],
        ["search", "the", "--order", "bm25"],
        ["collocates", "good"],
        ["collocates", "the"],
    ):
        median_run(
            f"{command} {' '.join(arguments)}, {state}", [MOODEX, command, index, *arguments]
        )


def matrices(index: Index, tantivy: Counter, work: Path, rng: random.Random) -> None:
    words = index.words().filter(index.words().str.contains(r"^[\w']+$")).to_list()
    rows, cols = words[:ROWS], words[500 : 500 + COLS]
    sample = [(rng.choice(rows), rng.choice(cols)) for _ in range(MATRIX_SAMPLE)]
    start = time.perf_counter()
    for pair in sample:
        tantivy(*pair, 5)
    peer = (time.perf_counter() - start) / len(sample) * len(rows) * len(cols)
    print(f"{'matrix, Tantivy pair by pair, extrapolated':<55}{peer:8.0f} s")
    for name, terms in ("rows", rows), ("cols", cols):
        (work / name).write_text("\n".join(terms), encoding="utf-8")
    options = ["--rows", work / "rows", "--cols", work / "cols", "--near", 5]
    command = [MOODEX, "matrix", index.path, *options, "--out", work / "matrix.npz"]
    library = median_call("matrix, library", lambda: index.matrix(rows, cols, near=5))
    program = median_run("matrix, command", command)
    print(f"Tantivy / library: {peer / library:.0f}, Tantivy / command: {peer / program:.0f}")
    median_call("matrix of cosines, library", lambda: index.matrix(rows, cols, metric="cosine"))


def one_long_line(index: Index, work: Path) -> None:
    with (work / "line.txt").open("w", encoding="utf-8") as file:
        for shard in index.shards:
            if file.tell() < 100_000_000:
                file.write(shard.sentences().str.join(" ").item()[: 100_000_000 - file.tell()])
    measure(
        "index, 100 MB with no line break",
        MOODEX,
        "index",
        work / "line.txt",
        "--out",
        work / "line",
    )


def compare(corpus: list[Path], words: list[str], work: Path) -> None:
    path, rng = work / "index", random.Random(0)
    measure("index", MOODEX, "index", *corpus, "--presplit", "--out", path)
    for name, peer in peers.PEERS.items():
        peer.build(work / name, peers.token_lines(path))
    single_commands(path, "no cache")
    index = Index(path)
    start = time.perf_counter()
    index.warm()
    seconds, size = (
        time.perf_counter() - start,
        sum(f.stat().st_size for f in path.glob("cache/*/*")),
    )
    print(f"{'building the postings':<55}{seconds:8.2f} s{size / 1e6:7.0f} MB")
    single_commands(path, "cached")
    for word in "good", "the":
        median_call(f"search {word}, library", lambda word=word: index.search(word))
        median_call(f"collocates {word}, library", lambda word=word: index.collocates(word))

    def rated(size: int = PAIRS) -> list[Pair]:
        return [tuple(rng.sample(words, 2)) for _ in range(size)]

    def common() -> list[Pair]:
        return [tuple(rng.sample(index.words()[:20].to_list(), 2)) for _ in range(30)]

    libraries = {"moodex": lambda *pair: index.count(as_query(*pair))}
    libraries |= {name: peer(work / name).count for name, peer in peers.PEERS.items()}
    commands = {"moodex": [MOODEX, "count", path, "-"]}
    commands |= {name: [sys.executable, peers.__file__, name, work / name] for name in peers.PEERS}
    compare_counts("rated words, library", libraries, rated)
    compare_counts("common words, library", libraries, common)
    with ExitStack() as stack:
        programs = {name: stack.enter_context(conversation(c)) for name, c in commands.items()}
        compare_counts("rated words, command", programs, rated)
        compare_counts("common words, command", programs, common)
    batch = "\n".join(as_query(*pair, rng.choice([None, 5])) for pair in rated(50_000))
    for name, command in commands.items():
        median_run(f"50,000 queries from a file, {name}", command, batch)

    matrices(index, libraries["tantivy"], work, rng)
    median_run("frequencies --ngram 3", [MOODEX, "frequencies", path, "--ngram", 3])
    measure("check", MOODEX, "check", path)
    one_long_line(index, work)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", nargs="+", type=Path)
    parser.add_argument("--words", type=Path, required=True)
    arguments = parser.parse_args()
    words = sorted({word.lower() for word in read_terms(arguments.words) if word.isalpha()})
    with tempfile.TemporaryDirectory(prefix="moodex-bench-") as work:
        compare(arguments.corpus, words, Path(work))


if __name__ == "__main__":
    main()
