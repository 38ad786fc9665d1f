"""Time every feature as a command and in the library, beside its peers, with peak memory.

    make setup-bench
    .venv/bin/python bench/speed.py DATA

DATA holds corpus/, norms/ and sentences/. It takes half an hour and 8 GB of temporary files. Run
nothing else meanwhile. Numba compiles each loop once after installing, so run the tests first.
"""

import argparse
import contextlib
import itertools
import shlex
import shutil
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import peer_programs
import polars as pl
from features import FEATURES, SETUP, Feature
from peers import token_lines
from timing import MOODEX, Cost, cost

from moodex.affect import read_rated_texts
from moodex.index import Index, lucene
from moodex.index.reading import text_lines


@dataclass(frozen=True)
class Size:
    sentences: int | None
    """From the start of each corpus file."""
    texts: int
    labelled: int | None


SIZES = {"small": Size(2_500, 100, 500), "large": Size(None, 1_000_000, None)}
ROWS, COLS, HARVEST_WORDS, OTHER_WORDS = 135_000, 600, 100_000, 1_000
GENSIM_PYTHON = Path(__file__).resolve().parents[1] / ".venv-gensim/bin/python"
"""gensim has no wheel for moodex's Python, so `make setup-bench` gives it an environment."""
GENSIM_PEERS = ("word2vec", "gensim")
TIMED = "import time\nstart = time.perf_counter()\n{}\nprint(time.perf_counter() - start)"


def write_lines(name: str | Path, lines) -> None:
    with Path(name).open("w", encoding="utf-8") as file:
        file.writelines(line + "\n" for line in lines)


def write_inputs(data: Path, size: Size) -> None:
    for folder in "corpus", "documents":
        Path(folder).mkdir()
    for path in sorted(data.glob("corpus/en-*")):
        texts = pl.Series(itertools.islice(text_lines(path, "utf-8"), size.sentences))
        write_lines(f"corpus/{path.stem}", texts)
        numbers = pl.format(path.stem + "-{}", pl.int_range(len(texts)))
        pl.select(id=numbers, contents=texts).write_ndjson(f"documents/{path.stem}.jsonl")
    forum = itertools.chain(
        *(text_lines(p, "utf-8") for p in sorted(Path().glob("corpus/*forum*")))
    )
    pl.DataFrame({"text": itertools.islice(forum, size.texts)}).write_csv("texts.csv")
    meld = pl.read_csv(data / "sentences/meld/train_sent_emo.csv")
    meld.select(text="Utterance", label="Sentiment")[: size.labelled].write_csv("labelled.csv")
    tweets = read_rated_texts(data / "sentences/vader-tweets.tsv")
    rated = pl.DataFrame({"text": tweets.texts, "valence": 4 * tweets.ratings["valence"]})
    rated[: size.labelled].write_csv("rated.csv")
    anew = pl.read_csv(shutil.copy(data / "norms/anew-words-warriner-ratings.csv", "anew.csv"))
    warriner = pl.read_csv(
        shutil.copy(data / "norms/warriner.csv", "warriner.csv"), infer_schema=False
    )
    others = warriner.filter(~pl.col("Word").is_in(anew.to_series().implode()))
    others.sample(OTHER_WORDS, seed=0).write_csv("other.csv")
    write_lines("query.txt", ["good AND bad"])


def write_term_lists(index: Path) -> None:
    words = Index(index).words()
    words = words.filter(words.str.contains(r"^[\w']+$"))
    write_lines("rows.txt", words[:ROWS])
    write_lines("cols.txt", words[500 : 500 + COLS])
    write_lines("words.txt", words[:HARVEST_WORDS])


def run(feature: Feature) -> dict[str, Cost]:
    def afresh(*command: object) -> Cost:
        if feature.without:
            shutil.rmtree(feature.without, ignore_errors=True)
        return cost(*command)

    called = afresh(sys.executable, "-c", SETUP + TIMED.format(feature.call))
    costs = {"command": afresh(MOODEX, *shlex.split(feature.command))}
    costs["library"] = replace(called, seconds=float(called.output))
    for name, arguments in feature.peers.items():
        filled = (part.format(jar=lucene.jar()) for part in arguments.split())
        python = GENSIM_PYTHON if name in GENSIM_PEERS else sys.executable
        costs[name] = cost(python, peer_programs.__file__, *filled)
    if feature.name == "index":
        write_term_lists(Path("index"))
        write_lines("tokens.txt", token_lines(Path("index")))
    return costs


def compare(data: Path, size: Size) -> None:
    with tempfile.TemporaryDirectory(prefix="moodex-bench-") as work, contextlib.chdir(work):
        write_inputs(data, size)
        seconds = {}
        for feature in FEATURES:
            costs = run(feature)
            seconds[feature.name] = {name: found.seconds for name, found in costs.items()}
            cells = (f"{n} {c.seconds:.2f} s, {c.gigabytes:.2f} GB" for n, c in costs.items())
            print(f"{feature.name:<28}", " | ".join(cells), flush=True)
        print_ratios(seconds)


def print_ratios(seconds: dict[str, dict[str, float]]) -> None:
    index, word2vec = seconds["index"], seconds["first lexicon, Warriner"]["word2vec"]
    for norms in "ANEW", "Warriner":
        whole = index["command"] + seconds[f"first lexicon, {norms}"]["command"]
        print(f"word2vec / (index + first lexicon, {norms}): {word2vec / whole:.2f}")
    print(f"word2vec / S1: {word2vec / seconds["paper's S1, 600 seeds"]['command']:.1f}")
    print(f"Pyserini / index: {index['Pyserini'] / index['command']:.2f}")
    for folder in "index/shards", "pyserini", "tantivy":
        size = sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file())
        print(f"{folder} on disk: {size / 1e6:.1f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    options = parser.parse_args()
    for name in options.sizes:
        print(f"\n{name}")
        compare(options.data.resolve(), SIZES[name])
