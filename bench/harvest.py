"""Time a local harvest beside indexing, on one corpus in one run, and kill one again and again.

    .venv/bin/python bench/harvest.py CORPUS... [--kills 50]

The corpus files have one sentence a line. The harvest needs ten times the text's size on disk.
Run nothing else meanwhile.
"""

import argparse
import hashlib
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import MOODEX, measure

from moodex.index import Index

WORDS = 100_000


def checksum(harvest: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(harvest.glob("*.jsonl")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def compare(corpus: list[Path], kills: int, work: Path) -> None:
    index, words, out = work / "index", work / "words.txt", work / "harvest"
    indexing = measure("index", MOODEX, "index", *corpus, "--presplit", "--out", index)
    words.write_text("\n".join(Index(index).vocabulary()["token"][:WORDS]), encoding="utf-8")

    harvest = [MOODEX, "harvest", words, "--source", "local", "--out", out]
    measure(f"harvest, {WORDS:,} x 500, from the index", *harvest, index)
    shutil.rmtree(out)
    harvest += [*corpus, "--presplit"]
    harvesting = measure(f"harvest, {WORDS:,} x 500, from the files", *harvest)
    measure("index of that harvest", MOODEX, "index", out, "--out", work / "second")
    print(f"\nharvest on disk: {sum(p.stat().st_size for p in out.iterdir()) / 1e9:.1f} GB")
    print(f"harvest / index: {harvesting.seconds / indexing.seconds:.2f}")

    whole, rng, finished = checksum(out), random.Random(0), 0
    while kills > 0:
        shutil.rmtree(out)
        while True:
            limit = rng.uniform(0, harvesting.seconds / 2) if kills > 0 else None
            try:
                subprocess.run(harvest, timeout=limit, check=True, capture_output=True)
                break
            except subprocess.TimeoutExpired:  # The process got SIGKILL.
                kills -= 1
        if checksum(out) != whole:
            sys.exit("a killed harvest differs from the whole one")
        finished += 1
    if finished:
        print(f"{finished} killed harvests equal the whole one, byte for byte")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", nargs="+", type=Path)
    parser.add_argument("--kills", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="moodex-bench-") as work:
        compare(arguments.corpus, arguments.kills, Path(work))


if __name__ == "__main__":
    main()
