"""The speed of scoring beside VADER's: CSV file to CSV file, and one string at a time."""

import argparse
import csv
import itertools
import logging
import sys
import tempfile
import time
from pathlib import Path

from peer_programs import __file__ as PEERS
from timing import MOODEX, measure
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from moodex.affect import Scorer, read_texts

SINGLE_TEXTS = 4000


def write_table(path, texts, size):
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = enumerate(itertools.islice(itertools.cycle(texts), size))
        csv.writer(file).writerows(itertools.chain([("id", "text")], rows))


def compare(lexicon, source, size, folder):
    texts = list(itertools.islice(read_texts(source), size))
    print(f"\n{source.name}: {len(texts):,} texts, repeated as needed")
    table, out = folder / "texts.csv", folder / "scores.csv"
    command = MOODEX, "score", lexicon, "--input", table, "--out", out, "--overwrite"
    write_table(table, texts, 4 * size)
    measure(f"moodex, {4 * size:,} rows", *command)
    write_table(table, texts, size)
    ours = sorted(measure(f"moodex, {size:,} rows", *command).seconds for _ in range(3))[1]
    theirs = measure(f"VADER, {size:,} rows", sys.executable, PEERS, "vader", table, out)
    print(f"The median is {theirs.seconds / ours:.1f} times as fast")
    scorer = Scorer(lexicon)
    calls = {
        "VADER": SentimentIntensityAnalyzer().polarity_scores,
        "scorer(text)": scorer,
        "scorer.score(text)": scorer.score,
    }
    for name, call in calls.items():
        start = time.perf_counter()
        count = len([call(text) for text in texts[:SINGLE_TEXTS]])
        print(f"{name}: {(time.perf_counter() - start) / count * 1e6:.0f} µs a text")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lexicon", type=Path)
    parser.add_argument("texts", type=Path, nargs="+", help="files that moodex score reads")
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    logging.disable(logging.WARNING)  # One for each text in another language
    with tempfile.TemporaryDirectory() as scratch:
        for path in options.texts:
            compare(options.lexicon, path, options.rows, Path(scratch))
