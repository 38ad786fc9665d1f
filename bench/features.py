"""Every feature as a command, as a library call, and as its peers do it. Each needs the earlier."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Feature:
    name: str
    command: str
    call: str
    """Python. `SETUP` is run before it, and is not timed."""
    peers: dict[str, str] = field(default_factory=dict)
    """Arguments of peer_programs.py."""
    without: str = ""
    """A folder that is removed before each run."""


SETUP = """
from pathlib import Path
import polars as pl
from moodex.affect import *
from moodex.harvest import Local, harvest
from moodex.index import Index, build_index, check_index, read_terms
def labelled(): return read_labelled_texts("labelled.csv", "text", "label")
def rated(): return read_rated_texts("rated.csv", "text", "valence", scale=(-4, 4))
"""
_LABELLED = "lexicon.csv --input labelled.csv --column text --label label"
_RATED = "lexicon.csv --input rated.csv --column text --rating valence --rating-scale -4 4"


def _lexicon(name: str, norms: str, out: str = "out.csv", **more) -> Feature:
    call = f"build_lexicon(Index('index'), read_norms('{norms}')).save('{out}')"
    return Feature(name, f"lexicon index --norms {norms} --out {out} --overwrite", call, **more)


FEATURES = [
    Feature(
        "index",
        "index corpus --presplit --out index",
        "build_index('corpus', 'index', presplit=True)",
        {
            "Pyserini": "pyserini {jar} documents pyserini",
            "Tantivy": "tantivy_index corpus tantivy",
        },
        without="index",
    ),
    Feature("check", "check index", "check_index('index')"),
    Feature(
        "count, one query",
        "count index 'good AND bad'",
        "Index('index').count('good AND bad')",
        {"Tantivy": "tantivy_count tantivy query.txt"},
    ),
    Feature(
        "search",
        "search index good --order bm25",
        "Index('index').search('good', order='bm25')",
        {"Tantivy": "tantivy_search tantivy good"},
    ),
    Feature("collocates", "collocates index good", "Index('index').collocates('good')"),
    Feature(
        "frequencies",
        "frequencies index",
        "Index('index').frequencies()",
        {"Counter": "counter tokens.txt"},
    ),
    Feature(
        "matrix",
        "matrix index --rows rows.txt --cols cols.txt --out out.npz --overwrite",
        "Index('index').matrix(read_terms('rows.txt'), read_terms('cols.txt')).save('out.npz')",
        {"scikit-learn": "sklearn_matrix tokens.txt rows.txt cols.txt"},
    ),
    Feature(
        "harvest",
        "harvest words.txt corpus --source local --presplit --out harvest",
        "harvest(read_terms('words.txt'), 'harvest', Local('corpus', presplit=True))",
        without="harvest",
    ),
    _lexicon("first lexicon, ANEW", "anew.csv", without="index/cache"),
    _lexicon(
        "first lexicon, Warriner",
        "warriner.csv",
        "lexicon.csv",
        peers={"word2vec": "word2vec tokens.txt vectors"},
        without="index/cache",
    ),
    _lexicon("refit, 1,000 other words", "other.csv"),
    _lexicon("refit, Warriner", "warriner.csv"),
    Feature(
        "paper's S1, 600 seeds",
        "lexicon index --norms anew.csv --dimension valence --model paper --seeds 600 "
        "--terms rows.txt --out out.csv --overwrite",
        "build_lexicon(Index('index'), read_norms('anew.csv', dimensions=['valence']), "
        "model=Method('paper', seeds=600), terms=read_terms('rows.txt')).save('out.csv')",
    ),
    Feature(
        "similar",
        "similar index good",
        "similar_terms(Index('index'), 'good')",
        {"gensim": "most_similar vectors good"},
    ),
    Feature(
        "explain",
        "explain index good --norms anew.csv",
        "explain(Index('index'), 'good', read_norms('anew.csv'))",
    ),
    Feature(
        "evaluate words",
        "evaluate words index --norms anew.csv",
        "evaluate_words(Index('index'), read_norms('anew.csv'))",
    ),
    Feature(
        "export",
        "export lexicon.csv --to-scale 1 9 --out out.csv --overwrite",
        "load_lexicon('lexicon.csv').save('out.csv', scale=(1, 9))",
    ),
    Feature(
        "adapt",
        "adapt index --domain labelled.csv --norms anew.csv --out out.csv --overwrite",
        "made = adapt(Index('index'), list(read_texts('labelled.csv')), read_norms('anew.csv'))\n"
        "made.report(), made.lexicon.save('out.csv')",
    ),
    Feature(
        "score",
        "score lexicon.csv --input texts.csv --out scores.csv --overwrite",
        "Scorer('lexicon.csv', warm=False).score_frame(pl.read_csv('texts.csv'), ['text'])"
        ".write_csv('scores.csv')",
        {"VADER": "vader texts.csv vader.csv"},
    ),
    Feature(
        "fit",
        f"fit {_RATED} --out fusion.json --overwrite",
        "fit_fusion('lexicon.csv', rated(), 'linear').save('fusion.json')",
    ),
    Feature(
        "evaluate sentences",
        f"evaluate sentences {_RATED}",
        "evaluate_sentences('lexicon.csv', rated())",
    ),
    Feature(
        "train",
        f"train {_LABELLED} --out model.json --overwrite",
        "train_classifier('lexicon.csv', labelled()).save('model.json')",
        {"scikit-learn": "sklearn_train labelled.csv model.joblib"},
    ),
    Feature(
        "classify",
        "classify model.json --input texts.csv --out classes.csv --overwrite",
        "list(read_classifier('model.json').classify_file('texts.csv', 'text'))",
        {"scikit-learn": "sklearn_classify model.joblib texts.csv classes.txt"},
    ),
    Feature(
        "evaluate labels",
        f"evaluate labels {_LABELLED}",
        "evaluate_labels('lexicon.csv', labelled())",
    ),
]
