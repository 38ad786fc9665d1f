"""Counts of senses and parts of speech, from WordNet's index files (see wndb(5))."""

from collections import Counter
from pathlib import Path

from moodex.affect.ratings import rated_terms
from moodex.errors import MoodexError
from moodex.index.reading import text_lines
from moodex.index.tokens import Term

DEBIAN_FOLDER = Path("/usr/share/wordnet")
_PARTS = ("noun", "verb", "adj", "adv")


def read_wordnet(folder: Path) -> tuple[Counter[Term], Counter[Term]]:
    """Each term's number of parts of speech, and of senses."""
    parts: Counter[Term] = Counter()
    senses: Counter[Term] = Counter()
    for path in (folder / f"index.{part}" for part in _PARTS):
        try:  # The licence's lines start with spaces. The others: lemma, part, synsets, ...
            rows = [line.split() for line in text_lines(path, "utf-8") if line[:1].strip()]
            counts = [int(row[2]) for row in rows]
        except IndexError, ValueError:
            raise MoodexError(
                f"{path} is not a WordNet index: give WordNet's dict folder"
            ) from None
        terms = rated_terms(row[0].replace("_", " ") for row in rows)
        parts.update(set(terms))
        for term, count in zip(terms, counts, strict=True):
            senses[term] += count
    return parts, senses
