"""Index, count and rate synthetic corpora up to the papers' size, and check the counts.

    .venv/bin/python bench/scale.py CORPUS... --norms NORMS.csv [--millions 4 40 116]

It needs 0.3 GB of temporary files for each million sentences, and cuts a size that does not fit.
Other options, such as --memory and --scheduler, go to the commands. Run nothing else meanwhile.
"""

import argparse
import contextlib
import io
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import synthetic
from speed import write_term_lists
from timing import MOODEX, Cost, cost, measure

from moodex.index import Index

DISK_A_MILLION, MOST_ADAPTED = 0.3e9, 40
PAIRS = [("good", "bad"), ("the", "of"), tuple(synthetic.MARK.split())]


def require(fact: bool, claim: str) -> None:
    if not fact:
        sys.exit(f"wrong: {claim}")


def compare(files: list[Path], norms: Path, domain: Path | None, more: list[str]) -> None:
    def timed(title: str, command: str, *arguments: object) -> Cost:
        arguments += (*more,) * (command != "count")
        return measure(f"{len(files)}M synthetic: {title}", MOODEX, command, *arguments)

    costs = [timed("index", "index", *files, "--presplit", "--out", "index")]
    write_term_lists(Path("index"))
    queries = [f"{a} NEAR/5 {b}" for a, b in PAIRS]
    costs.append(timed("count, 4 queries", "count", "index", "the", *queries))
    the, *counts = map(int, costs[-1].output.split())
    terms = "--rows", "rows.txt", "--cols", "cols.txt"
    costs.append(timed("matrix", "matrix", "index", *terms, "--near", 5, "--out", "matrix.npz"))
    costs.append(timed("lexicon", "lexicon", "index", "--norms", norms, "--out", "lexicon.csv"))
    timed("refit", "lexicon", "index", "--norms", norms, "--out", "lexicon.csv")
    if domain and len(files) <= MOST_ADAPTED:
        timed("adapt", "adapt", "index", "--domain", domain, "--norms", norms, "--out", "new.csv")

    index, lexicon = Index("index"), pl.read_csv("lexicon.csv")
    info, vocabulary = index.info(), index.vocabulary()
    require(info.sentences == len(files) * synthetic.FILE_SENTENCES, "the number of sentences")
    require(vocabulary["occurrences"].sum() == info.tokens, "the number of tokens")
    require(counts[-1] == info.sentences // synthetic.MARKED_EVERY, "the marked sentences")
    bulk = index.matrix(*zip(*PAIRS, strict=True), near=5).values
    require(np.diag(bulk).tolist() == counts, "the matrix agrees with count")
    require(lexicon.filter(term="the")["hits"].item() == the, "the lexicon agrees with count")
    last = index.search(synthetic.MARK, limit=1, offset=counts[-1] - 1).lines.row(0, named=True)
    require((Path(last["source"]).name, last["line"]) == (files[-1].name, 10**6), "the last hit")
    tested = cost(MOODEX, "evaluate", "words", "index", "--norms", norms, "--dimension", "valence")
    print(
        f"{info.tokens:,} tokens, {len(vocabulary):,} different, {info.bytes / 1e9:.1f} GB; "
        f"{len(lexicon):,} terms, valence r {pl.read_csv(io.StringIO(tested.output))['r'][0]:.3f}\n"
        f"index, counts and lexicon: {sum(c.seconds for c in costs) / 60:.1f} minutes, "
        f"{max(c.gigabytes for c in costs):.2f} GB\n",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", nargs="+", type=Path, help="with one sentence a line")
    parser.add_argument("--norms", type=Path, required=True)
    parser.add_argument("--millions", nargs="+", type=int, default=[4, 40, 116])
    parser.add_argument("--domain", type=Path, help=f"also adapt to it, up to {MOST_ADAPTED}M")
    options, more = parser.parse_known_args()
    paths = options.norms.resolve(), options.domain and options.domain.resolve()
    with tempfile.TemporaryDirectory(prefix="moodex-bench-") as work:
        most = min(max(options.millions), int(shutil.disk_usage(work).free // DISK_A_MILLION))
        if most < max(options.millions):
            print(f"{work} has room for only {most} million sentences")
        require(most > 0, "the disk has room")
        command = sys.executable, synthetic.__file__, *options.corpus, "--out", f"{work}/corpus"
        measure(f"generating {most}M synthetic sentences", *command, "--millions", most)
        files = sorted(Path(work, "corpus").iterdir())
        for size in sorted({min(size, most) for size in options.millions}):
            with tempfile.TemporaryDirectory(dir=work) as folder, contextlib.chdir(folder):
                compare(files[:size], *paths, more)
