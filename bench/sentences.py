"""The accuracy of text scores and of the classifiers, on the public test sets."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from moodex import affect
from moodex.cli.output import table_lines

TUNING_STEP = 5
"""Rows 1, 6, 11 and so on of VADER's sets chose the constants, and are not reported."""


def semeval(folder, part):
    return affect.read_rated_texts(folder / f"semeval2007/affectivetext_{part}.xml")


def held_out(path):
    rated = affect.read_rated_texts(path, scale=(-4, 4))
    rows = np.flatnonzero(np.arange(len(rated.texts)) % TUNING_STEP)
    return replace(
        rated, texts=rated.texts[rows], ratings={"valence": rated.ratings["valence"][rows]}
    )


def show(title, table):
    print(f"\n{title}", *table_lines([table]), sep="\n", flush=True)


def scores(folder, path):
    lexicon = affect.read_lexicon(path)
    fusion = affect.fit_fusion(lexicon, semeval(folder, "trial"))
    for rated in semeval(folder, "test"), *map(held_out, sorted(folder.glob("vader-*.tsv"))):
        results = affect.evaluate_sentences(lexicon, rated, [fusion])
        show(f"{path.name} on {rated.name}", results.drop("dimension", "^accuracy_.*$"))


def labels(folder, path):
    for label, positive in ("Emotion", "anger"), ("Sentiment", None):
        train, test = (
            affect.read_labelled_texts(
                folder / f"meld/{part}_sent_emo.csv", "Utterance", label, positive=positive
            )
            for part in ("train", "test")
        )
        show(f"MELD: {positive or label}", affect.evaluate_labels(path, train, test=test))
    essays = affect.read_labelled_texts(
        folder / "empathic-reactions.csv", "essay", "distress_bin", group="response_id"
    )
    show("Distress", affect.evaluate_labels(path, essays))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path, help="the folder of the rated and labelled texts")
    parser.add_argument(
        "lexica", type=Path, nargs="+", help="the first also serves the classifiers"
    )
    options = parser.parse_args()
    for lexicon in options.lexica:
        scores(options.sentences, lexicon)
    labels(options.sentences, options.lexica[0])
