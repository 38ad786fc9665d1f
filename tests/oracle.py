"""Random corpora and queries, with what they mean worked out word by word."""

import json
import random
from dataclasses import dataclass
from fnmatch import fnmatchcase

from moodex.index import Index, build_index

WORDS = ["a", "a", "a", "b", "b", "ab", "abb", "and", "café", "😞", ":)", "abcdefghi", "abcdefghj"]
PATTERNS = ["a*", "*b", "a?b", "*é", "zz*", "abcdefgh*"]


@dataclass
class Corpus:
    index: Index
    documents: list
    """For each document, the tokens of each sentence."""
    years: list

    @property
    def sentences(self):
        return [sentence for document in self.documents for sentence in document]

    def units(self, scope):
        return self.documents if scope == "document" else [[s] for s in self.sentences]


def random_corpus(folder, seed=0, size=120):
    rng = random.Random(seed)
    documents = [
        [
            rng.choices(WORDS, k=rng.choice([0, 1, 2, 3, 5, 12]))
            for _ in range(rng.choice([1, 2, 4]))
        ]
        for _ in range(size)
    ]
    years = [rng.choice([1999, 2005, 2020]) for _ in documents]
    texts = ("\n\n".join(" ".join(s) or "--" for s in document) for document in documents)
    lines = (json.dumps({"text": t, "year": y}) for t, y in zip(texts, years, strict=True))
    (folder / "a.jsonl").write_text("\n".join(lines))
    index = build_index(folder / "a.jsonl", folder / "i", keep=["year"], shard_chars=1200, jobs=1)
    assert index.info().shards > 4
    assert index.info().sentences == sum(map(len, documents))
    return Corpus(index, documents, years)


def random_run(rng, depth=2):
    """A query's text, and a function from a sentence to the (start, end) of its matches."""
    kind = rng.choice(["word"] * 4 + ["wildcard"] + ["phrase", "either"] * bool(depth))
    if kind in ("word", "wildcard"):
        text = rng.choice([*WORDS, "absent"] if kind == "word" else PATTERNS)
        return text, lambda s: {(i, i + 1) for i, w in enumerate(s) if fnmatchcase(w, text)}
    parts = [random_run(rng, depth - 1) for _ in range(rng.choice([2, 2, 3]))]
    if kind == "either":
        text = f"({' OR '.join(text for text, _ in parts)})"
        return text, lambda s: set().union(*(find(s) for _, find in parts))
    if rng.random() < 0.3:
        parts.insert(
            rng.randint(0, len(parts)), ("*", lambda s: {(i, i + 1) for i in range(len(s))})
        )

    def in_a_row(sentence):
        spans = parts[0][1](sentence)
        for _, find in parts[1:]:
            spans = {(a, d) for a, b in spans for c, d in find(sentence) if b == c}
        return spans

    return " ".join(text for text, _ in parts), in_a_row


def random_query(rng, depth=3):
    """A query's text, and a function from a unit's sentences to whether it is a hit."""
    kind = rng.choice(["run", "NEAR", "AT"] + ["AND", "OR", "NOT", "AND NOT", "not"] * bool(depth))
    if kind == "run":
        text, find = random_run(rng)
        return text, lambda unit: any(map(find, unit))
    if kind in ("NEAR", "AT"):
        (left, lefts), (right, rights) = random_run(rng), random_run(rng)
        k = rng.choice([1, 2, 3, 20])
        wanted = range(1 if kind == "NEAR" else k, k + 1)
        return f"{left} {kind}/{k} {right}", lambda unit: any(
            max(c - b, a - d) + 1 in wanted for s in unit for a, b in lefts(s) for c, d in rights(s)
        )
    (left, first), (right, second) = random_query(rng, depth - 1), random_query(rng, depth - 1)
    if kind == "not":
        return f"(NOT {left})", lambda unit: not first(unit)
    if kind == "OR":
        return f"({left} OR {right})", lambda unit: first(unit) or second(unit)
    return f"({left} {kind} {right})", lambda unit: first(unit) and second(unit) == (kind == "AND")
