"""Test adaptation's defaults where the truth is known, on the English corpus and without labels.

A domain is 2,000 sentences of one part of the corpus, which are left out of it. First, how much of
each criterion's selection is from that part? Second, some rated words take the place of a pleasant
word in books and of an unpleasant one in forums, or the other way round: do they get its sign?
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from sentences import show

from moodex import affect
from moodex.affect import Recipe
from moodex.affect.adaptation.domain import Domain
from moodex.affect.adaptation.selection import Selector
from moodex.index import Index, build_index

GENRES = {name: f"source=en-{name}*" for name in ("books", "forum", "encyclopedia", "dictionary")}
PARTS = {name: [condition] for name, condition in GENRES.items()} | {
    "games": [GENRES["forum"], "game OR games OR players OR team"]
}
DOMAIN_SENTENCES, PLANTED_WORDS, SEED = 2000, 100, 1


def drawn(part, random):
    mask = np.zeros(len(part.mask()), bool)
    mask[random.choice(np.flatnonzero(part.mask()), DOMAIN_SENTENCES, replace=False)] = True
    return mask


def selections(index, random):
    for name, conditions in PARTS.items():
        part = index.where(*conditions)
        own = drawn(part, random)
        selector = Selector(Domain(index.only(~own), index.only(own).sentences()))
        share = selector.select(Recipe()).recipe.share
        row = {"domain": name, "of the corpus": part.mask().mean(), "share chosen": share}
        for criterion in "difference", "perplexity", "keywords":
            recipe = Recipe(select=criterion, share=None if criterion == "keywords" else share)
            row[criterion] = part.mask()[selector.select(recipe).corpus.mask()].mean()
        yield row


def plan(index, norms, random):
    """For books and forums: each planted word, the word that it replaces, and that one's rating."""
    rated = pl.DataFrame({"token": norms.labels, "rating": norms.values[:, 0]})
    rated = rated.filter(pl.col("token").str.contains("^[a-z]+$"))

    def pick(corpus, count, *conditions):
        nonlocal rated
        fitting = rated.join(corpus.vocabulary(), "token").filter(*conditions).sort("token")
        chosen = fitting[random.choice(len(fitting), count, replace=False)]
        rated = rated.join(chosen, "token", "anti")
        return chosen

    planted = pick(index, PLANTED_WORDS, pl.col("hits").is_between(20, 300))["token"]
    for genre, signs in ("books", (1, -1)), ("forum", (-1, 1)):
        part, common = index.where(GENRES[genre]), pl.col("hits").is_between(200, 3000)
        halves = (pick(part, PLANTED_WORDS // 2, common, pl.col("rating") * s > 0.5) for s in signs)
        yield genre, pl.concat(halves).with_columns(planted=planted)


def planted_words(index, norms, random, work):
    plans, texts, corpus = dict(plan(index, norms, random)), {}, []
    for genre, condition in GENRES.items():
        lines = index.where(condition).sentences().str.to_lowercase()
        if genre in plans:
            words, planted = plans[genre]["token"], plans[genre]["planted"]
            lines = lines.str.replace_all(rf"\b({'|'.join(words)})\b", "\0${1}\0")
            lines = lines.str.replace_many(("\0" + words + "\0").to_list(), planted.to_list())
            texts[genre], lines = lines[:DOMAIN_SENTENCES], lines[DOMAIN_SENTENCES:]
        corpus += lines.to_list()
    (work / "corpus.txt").write_text("\n".join(corpus), encoding="utf-8")
    changed = build_index(work / "corpus.txt", work / "index", presplit=True)
    for genre, words in plans.items():
        for recipe in Recipe(), Recipe(mixture=0.8), Recipe(select="perplexity"):
            lexicon = affect.adapt(changed, texts[genre], norms, recipe=recipe).lexicon
            rows = [lexicon.terms.index((word,)) for word in words["planted"]]
            truth, shifts = words["rating"].to_numpy(), abs(lexicon.values - lexicon.general)[:, 0]
            yield {
                "domain": genre,
                "recipe": str(recipe),
                "right sign before": np.mean(lexicon.general[rows, 0] * truth > 0),
                "after": np.mean(lexicon.values[rows, 0] * truth > 0),
                "other terms moved by 0.3": int((np.delete(shifts, rows) > 0.3).sum()),
            }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("english", type=Index, help="an index of files named en-GENRE*")
    parser.add_argument("norms", type=Path)
    options, random = parser.parse_args(), np.random.default_rng(SEED)
    show(
        "Share of the selection from the domain", pl.DataFrame(selections(options.english, random))
    )
    norms = affect.read_norms(options.norms, dimensions=["valence"], quiet=True)
    with tempfile.TemporaryDirectory(prefix="moodex-bench-") as work:
        rows = planted_words(options.english, norms, random, Path(work))
        show("Planted words", pl.DataFrame(rows))
