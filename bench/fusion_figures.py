"""Redraw Figures 8 and 9 of Malandrakis et al. (2013). Each panel's numbers go beside it as CSV.

Weights and thresholds are fitted on SemEval-2007's trial set, and accuracy is that on its test set.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from figures import METRICS, SEEDS
from sentences import semeval

from moodex import affect
from moodex.affect.plots import draw_sweep, new_figure, save_figure
from moodex.affect.significance import agreement
from moodex.affect.texts import fusion
from moodex.affect.texts.fitting import REJECTIONS, fit_weights, threshold_at
from moodex.index import Index

BEST_SEEDS = {"G": 300, "S1": 600}


def curve(lexicon, trial, test, model, rejections):
    """Each sentence is tagged once for the whole curve."""
    finder = fusion.FusionScorer(lexicon, model, "en").finder
    taught, tested = (fusion.Terms(finder, finder.find(s.texts), 0, model) for s in (trial, test))
    for rejection in rejections:
        _, b = fit_weights(taught, trial.ratings["valence"], threshold_at(taught, rejection))
        guess = tested.design(b.threshold) @ (b.offset, b.unigrams, b.bigrams)
        yield {"rejection": rejection} | agreement(test.ratings["valence"], np.nan_to_num(guess))


def draw(folder, number, tables, x, lines):
    figure, (panels,) = new_figure(1, 2)
    for letter, axes, (name, rows) in zip("ab", panels, tables.items(), strict=True):
        table = pl.DataFrame(rows)
        draw_sweep(axes, table, x, lines, "accuracy")
        axes.set_title(f"({letter}) {name}")
        table.write_csv(folder / f"figure-{number}{letter}.csv")
    save_figure(figure, folder / f"figure-{number}.png")
    print(folder / f"figure-{number}.png", flush=True)


def main(index, data, out):
    anew = data / "norms/anew-words-warriner-ratings.csv"
    norms = affect.read_norms(anew, dimensions=["valence"], quiet=True)
    sets = [semeval(data / "sentences", part) for part in ("trial", "test")]
    terms = affect.terms_in(text for rated in sets for text in rated.texts)
    by_seeds, by_rejection = {}, {}
    for name, metric in METRICS.items():
        eight, nine = by_seeds[name], by_rejection[name] = [], []
        for seeds in SEEDS:
            method = affect.Method("paper", metric=metric, seeds=seeds)
            lexicon = affect.build_lexicon(index, norms, model=method, terms=terms)
            for scheme in fusion.SCHEMES:
                (row,) = curve(lexicon, *sets, affect.Fusion(scheme), [1])
                eight.append({"fusion": scheme, "seeds": seeds} | row)
            if seeds != BEST_SEEDS[name]:
                continue
            for ngrams in fusion.NGRAM_MODELS:
                is_curve = ngrams in fusion.SELECTIVE
                rejections = REJECTIONS if is_curve else [float(ngrams == fusion.UNIGRAM)]
                for criterion in ("ts", "nc") if is_curve else (None,):
                    model = affect.Fusion("linear", ngrams, criterion)
                    for row in curve(lexicon, *sets, model, rejections):
                        level = {} if is_curve else {"rejection": None}
                        nine.append({"ngrams": ngrams, "criterion": criterion} | row | level)
    out.mkdir(parents=True, exist_ok=True)
    draw(out, 8, by_seeds, "seeds", ["fusion"])
    draw(out, 9, by_rejection, "rejection", ["ngrams", "criterion"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("english", type=Index, help="an index")
    parser.add_argument("data", type=Path, help="the folder that holds norms/ and sentences/")
    parser.add_argument("--out", type=Path, default=Path("figures"))
    options = parser.parse_args()
    main(options.english, options.data, options.out)
