"""The whole pipeline on the embedded corpus and norms."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from moodex.affect.embedded import embedded_corpus, embedded_norms
from moodex.affect.evaluation import evaluate_words
from moodex.affect.induction import build_lexicon
from moodex.affect.texts.rules import rules_for
from moodex.affect.texts.scoring import Scorer
from moodex.affect.training import Progress, silent, within
from moodex.index import Index, build_index
from moodex.index.engine import IndexInfo
from moodex.index.manifest import MANIFEST
from moodex.index.reading import StrPath

INDEX, LEXICON = "index", "lexicon.csv"

_QUERIES = ["peace", "civil war", "war AND peace", "war NEAR/5 peace", "war AT/2 peace"]
_SENTENCES = [
    "Our people enjoy peace, prosperity and good health.",
    "The committee will meet on the first of March.",
    "Famine and disease followed the cruel invasion.",
]
_MEASURES = ["dimension", "r", "accuracy", "mae", "terms", "tested", "coverage"]
_SHOWN_WORDS = 6
_SHOWN_HITS = 30


@dataclass(frozen=True)
class Demo:
    index: IndexInfo
    counts: pl.DataFrame
    matrix: pl.DataFrame
    words: pl.DataFrame
    """The highest and lowest estimates among common content words that the norms lack."""
    sentences: pl.DataFrame
    accuracy: pl.DataFrame


def run_demo(out: StrPath, progress: Progress = silent) -> Demo:
    """Leave an index and a lexicon in `out`. Only an earlier demo's index is replaced."""
    folder = Path(out) / INDEX
    again = (folder / MANIFEST).exists() and all(
        Path(source).parent.parts[-3:] == embedded_corpus().parts[-3:]
        for source in Index(folder).manifest.sources
    )
    with build_index(embedded_corpus(), folder, overwrite=again) as index:
        counts = pl.DataFrame({"query": _QUERIES, "hits": [*map(index.count, _QUERIES)]})
    pairs = index.matrix(["trade", "slavery", "children"], ["free", "evil", "protect"], near=10)
    progress(0.25)
    norms = embedded_norms()
    lexicon = build_lexicon(index, norms, progress=within(progress, 0.25, 0.75))
    lexicon.save(Path(out) / LEXICON)
    estimated = (
        lexicon.table()
        .filter(pl.col("source") == "estimated", pl.col("hits") >= _SHOWN_HITS)
        .filter(~pl.col("term").is_in([*map(" ".join, rules_for("en").roles)]))
        .select("term", "valence", "hits")
        .sort("valence", descending=True)
    )
    return Demo(
        index.info(),
        counts,
        pl.DataFrame(pairs.values, pairs.cols).insert_column(0, pl.Series("NEAR/10", pairs.rows)),
        pl.concat([estimated.head(_SHOWN_WORDS), estimated.tail(_SHOWN_WORDS)]),
        Scorer(lexicon, warm=False).score_frame(pl.DataFrame({"text": _SENTENCES}), "text"),
        evaluate_words(index, norms, progress=within(progress, 0.75, 1)).select(_MEASURES),
    )
