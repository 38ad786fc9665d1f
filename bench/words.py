"""The accuracy of word ratings on every set of norms, with each model."""

import argparse
from pathlib import Path

import polars as pl

from moodex.affect import Method, evaluate_words, read_norms
from moodex.affect.embedded import embedded_norms
from moodex.affect.layouts import AFFECT
from moodex.cli.output import table_lines
from moodex.index import Index

ANEW = "anew-words-warriner-ratings.csv"
ENCODERS = {
    "en": "sentence-transformers/all-mpnet-base-v2",
    "de": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("english", type=Index, help="an index")
    parser.add_argument("german", type=Index, help="an index")
    parser.add_argument("norms", type=Path, help="the folder of the norms")
    parser.add_argument("--encoders", action="store_true", help="also download and use two")
    options = parser.parse_args()

    def read(name):
        return read_norms(options.norms / name, quiet=True)

    for name, index, norms, test in (
        *(
            (name, options.english, read(name), None)
            for name in (ANEW, "glasgow.csv", "warriner.csv")
        ),
        ("BAWL-R", options.german, read("bawl-r.xlsx"), None),
        ("General Inquirer", options.english, read(ANEW), read("general-inquirer.txt")),
        ("VADER", options.english, embedded_norms(), None),
    ):
        methods = [Method("turney")] * (index.language == "en") + [Method("paper"), Method()]
        for method in methods + [Method(encoder=ENCODERS[index.language])] * options.encoders:
            results = evaluate_words(index, norms, model=method, test=test)
            shown = results.filter(pl.col("dimension").is_in([*AFFECT, "concreteness"]))
            shown = shown.select("dimension", "r", "accuracy", "terms", "tested", "in_interval")
            print(f"\n{name}: {method}", *table_lines([shown]), sep="\n", flush=True)
