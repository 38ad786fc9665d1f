"""A synthetic corpus of any size, recombined from a real one with a seed.

    .venv/bin/python bench/synthetic.py CORPUS... --millions 116 --out DIR

A sentence starts as a real one. After each word it may jump to another place where that word
stands, so new neighbours keep appearing. Rare words often get a coined beginning, so the vocabulary
keeps growing. Each file has a million sentences, and a smaller corpus is a larger one's first
files. Every thousandth sentence ends in `MARK`, whose counts are therefore known.
"""

import argparse
from compression import zstd
from pathlib import Path

import numba
import numpy as np

from moodex.index.reading import text_blocks
from moodex.index.threads import threaded_map

FILE_SENTENCES = 1_000_000
MARK, MARKED_EVERY = "zqfirst zqsecond", 1000

_JUMP, _COINAGE, _RARE = 0.12, 0.5, 3
_BUCKET_BITS = 24
_LONGEST = 2000
"""In bytes. A sentence ends once it has passed this, and a word is cut to it."""


def generate(corpus: list[Path], millions: int, out: Path, seed: int = 0) -> list[Path]:
    read = (block.encode() for path in corpus for block in text_blocks(path, "utf-8"))
    text = np.frombuffer(b"".join(read) + b"\n", np.uint8)
    starts, buckets, openers = _words(text)
    order = np.argsort(buckets, kind="stable").astype(np.uint32)
    bounds = np.append(0, np.bincount(buckets, minlength=1 << _BUCKET_BITS).cumsum())
    is_rare = (np.diff(bounds) <= _RARE)[buckets]
    mark = np.frombuffer(f" {MARK}".encode(), np.uint8)
    out.mkdir(parents=True, exist_ok=True)

    def write(number: int) -> Path:
        path, rng = out / f"synthetic-{number:05}.txt.zst", np.random.default_rng([seed, number])
        made = _sentences(rng, text, starts, buckets, order, bounds, is_rare, openers, mark)
        path.write_bytes(zstd.compress(made.data, 1))
        return path

    return list(threaded_map(write, range(millions)))


@numba.njit(cache=True)
def _words(text):
    """Where each word starts, a hash of it with its closing byte, and each line's first word."""
    size = ((text == 32) | (text == 10)).sum()
    starts, buckets = np.zeros(size + 1, np.int64), np.empty(size, np.uint32)
    openers, word, mixed = [0], 0, np.uint64(0)
    for place, byte in enumerate(text):
        mixed = (mixed + np.uint64(byte)) * np.uint64(0x9E3779B97F4A7C15)
        if byte == 32 or byte == 10:
            buckets[word], starts[word + 1] = mixed >> np.uint64(64 - _BUCKET_BITS), place + 1
            word, mixed = word + 1, np.uint64(0)
            if byte == 10 and place + 1 < len(text) and text[place + 1] > 32:
                openers.append(word)
    return starts, buckets, np.array(openers)


@numba.njit(nogil=True, cache=True)
def _sentences(rng, text, starts, buckets, order, bounds, is_rare, openers, mark):
    out, size = np.empty(100 * FILE_SENTENCES, np.uint8), 0
    for number in range(1, FILE_SENTENCES + 1):
        if size + 3 * _LONGEST > len(out):
            out = np.concatenate((out, out[: len(out) // 2]))
        word, first = openers[int(rng.random() * len(openers))], size
        while True:
            if is_rare[word] and rng.random() < _COINAGE:
                coin = int(min((1 - rng.random()) ** -2, 1e9))
                while coin:
                    out[size], size, coin = 97 + coin % 26, size + 1, coin // 26
            for place in range(starts[word], min(starts[word + 1] - 1, starts[word] + _LONGEST)):
                out[size], size = text[place], size + 1
            if text[starts[word + 1] - 1] == 10 or size - first > _LONGEST:
                break
            out[size], size = 32, size + 1
            if rng.random() < _JUMP:
                low, high = bounds[buckets[word]], bounds[buckets[word] + 1]
                other = order[low + int(rng.random() * (high - low))]
                word = other if text[starts[other + 1] - 1] == 32 else word
            word += 1
        if number % MARKED_EVERY == 0:
            out[size : size + len(mark)] = mark
            size += len(mark)
        out[size], size = 10, size + 1
    return out[:size]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", nargs="+", type=Path, help="with one sentence a line")
    parser.add_argument("--millions", type=int, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=0)
    generate(**vars(parser.parse_args()))
