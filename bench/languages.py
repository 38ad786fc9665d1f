"""How many texts in each language an English lexicon scores, beside those that it has words of."""

import argparse
import itertools
import logging
from pathlib import Path

import polars as pl

from moodex.affect import Scorer, read_texts

SKIPPED_SENTENCE_COUNT, SENTENCE_COUNT = 100_000, 20_000
"""The thresholds were chosen on sentences among the first of each corpus file."""


def read_sentences(path):
    end = SKIPPED_SENTENCE_COUNT + SENTENCE_COUNT
    return list(itertools.islice(read_texts(path), SKIPPED_SENTENCE_COUNT, end))


def compare_scorers(lexicon, data):
    german = read_sentences(data / "corpus/de-mixed.txt.xz")
    text_sets = {
        "Reddit": read_sentences(data / "corpus/en-forum-2.txt.xz"),
        "MELD": pl.read_csv(data / "sentences/meld/train_sent_emo.csv")["Utterance"],
        "German": german,
        "German, three words": [" ".join(text.split()[:3]) for text in german],
        "Dutch headlines": list(read_texts(data / "sentences/dutch-headlines.csv", "headline")),
    }
    scorers = Scorer(lexicon), Scorer(lexicon, any_language=True)
    for name, texts in text_sets.items():
        kept, total = (scorer.score(texts)["valence"].count() for scorer in scorers)
        print(f"{name}: {total - kept:,} of {total:,} skipped, {1 - kept / total:.2%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lexicon", type=Path)
    parser.add_argument("data", type=Path, help="the directory of corpus/ and sentences/")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    compare_scorers(options.lexicon, options.data)
