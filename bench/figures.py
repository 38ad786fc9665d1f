"""Redraw Figures 2 to 7 of Malandrakis et al. (2013). Each panel's numbers go beside it as CSV.

The paper's web counts cannot be had. In place of its three corpora stand the whole index, a random
12% of it (14M is to 116M sentences), and a harvest from it for the words of the tasks alone.
"""

import argparse
import tempfile
from pathlib import Path

import polars as pl

from moodex.affect import Method, analyse_seeds, evaluate_words, read_deviations, read_norms
from moodex.affect.embedded import embedded_corpus
from moodex.affect.plots import draw_seed_ranks, draw_sweep, new_figure, save_figure
from moodex.harvest import Local, harvest
from moodex.index import Index, build_index

SEEDS = [10, 25, 50, 100, 150, 200, 300, 400, 500, 600, 700, 800]
FEW_SEEDS = [5, 14, 25, 40, 70, 100, 150]
METRICS = {"G": "google", "S1": "cosine"}


def curves(index, norms, options, test=None, **sweep):
    results = evaluate_words(
        index, norms, model={"model": "paper", **options}, test=test, sweep=sweep
    )
    return results.drop("against", "p_t", "p_mcnemar", strict=False)


def by_corpus(corpora, norms, metrics, test=None):
    parts = (
        curves(index, norms, {}, test, seeds=SEEDS, metric=metrics).with_columns(text=pl.lit(name))
        for name, index in corpora.items()
    )
    return pl.concat(parts, how="diagonal_relaxed")


def with_levels(rows, index, norms, models, test=None):
    """Models that have no number of seeds to vary."""
    levels = evaluate_words(index, norms, test=test, sweep={"model": models})
    return pl.concat(
        [rows, levels.drop("against", "p_t", "p_mcnemar", strict=False)], how="diagonal_relaxed"
    )


def draw(folder, number, panels):
    """A panel is a title, its rows, and what runs along x and y, if it is not a seed analysis."""
    figure, grid = new_figure((len(panels) + 1) // 2, 2)
    for letter, (title, rows, *axes), place in zip(
        "abcd", panels, [a for row in grid for a in row], strict=False
    ):
        if axes:
            names = ("model", "metric", "window", "selection", "text", "apart", "scope")
            draw_sweep(place, rows, axes[0], [name for name in names if name in rows], axes[1])
        else:
            draw_seed_ranks(place, rows)
        place.set_title(f"({letter}) {title}")
        rows.write_csv(folder / f"figure-{number}{letter}.csv")
    save_figure(figure, folder / f"figure-{number}.png")
    print(folder / f"figure-{number}.png", flush=True)


def main(options, scratch):
    english, german, out = Index(options.english), Index(options.german), options.out
    anew, inquirer, bawl = (
        read_norms(options.norms / name, dimensions=["valence"], quiet=True)
        for name in ("anew-words-warriner-ratings.csv", "general-inquirer.txt", "bawl-r.xlsx")
    )
    harvest(
        [*anew.labels, *inquirer.labels], scratch / "harvest", Local(options.english), per_word=1000
    )
    corpora = {
        "all": english,
        "12%": english.sample(0.12),
        "task harvest": build_index(scratch / "harvest", scratch / "task"),
    }
    out.mkdir(parents=True, exist_ok=True)

    panels = []
    for kernel in "linear", "sqrt":
        rows = curves(
            english,
            anew,
            {"kernel": kernel},
            seeds=SEEDS,
            metric=["jaccard", "dice", "pmi", "google"],
        )
        panels.append(
            (f"{kernel} kernel", with_levels(rows, english, anew, ["turney"]), "seeds", "r")
        )
    draw(out, 2, panels)

    distances = pl.concat(
        curves(english, anew, {"metric": "google", "seeds": 150}, **{name: range(1, 11)})
        .rename({name: "distance"})
        .with_columns(apart=pl.lit(label))
        for name, label in (("near", "up to"), ("at", "exactly"))
    )
    sizes = by_corpus(corpora, anew, [*METRICS.values()])
    speeches = build_index(embedded_corpus(), scratch / "speeches")
    scopes = curves(
        speeches, anew, {"metric": "google"}, seeds=SEEDS[:7], scope=["sentence", "document"]
    )
    draw(
        out,
        3,
        [
            ("G, 150 seeds", distances, "distance", "r"),
            ("G", sizes.filter(metric="google").drop("metric"), "seeds", "r"),
            ("G, State of the Union addresses", scopes, "seeds", "r"),
            (
                "G, 150 seeds",
                curves(
                    english,
                    anew,
                    {"metric": "google", "seeds": 150},
                    corpus=[0.03, 0.12, 0.3, 0.6, 1],
                ),
                "corpus",
                "r",
            ),
        ],
    )
    windows = curves(english, anew, {}, seeds=SEEDS, window=[1, 2, 5, 10])
    draw(
        out,
        4,
        [
            ("context windows", windows, "seeds", "r"),
            ("S1", sizes.filter(metric="cosine").drop("metric"), "seeds", "r"),
        ],
    )

    selections, ranks = [], []
    deviations = read_deviations(options.norms / "warriner.csv")
    for name, metric in METRICS.items():
        rows = curves(
            english,
            anew,
            {"metric": metric},
            seeds=FEW_SEEDS,
            selection=["rating", "frequency", "wrapper"],
        )
        selections.append((name, with_levels(rows, english, anew, ["turney"]), "seeds", "r"))
        found = analyse_seeds(
            english, anew, model=Method("paper", metric=metric), deviations=deviations
        )
        ranks.append((f"{name}: the wrapper's first 50 seeds", found))
    draw(out, 5, selections + ranks)

    on_anew = with_levels(sizes, english, anew, ["turney", "default"])
    on_inquirer = by_corpus(corpora, anew, [*METRICS.values()], inquirer)
    on_inquirer = with_levels(on_inquirer, english, anew, ["turney", "default"], inquirer)
    draw(
        out,
        6,
        [
            ("ANEW's words", on_anew, "seeds", "accuracy"),
            ("General Inquirer", on_inquirer, "seeds", "accuracy"),
        ],
    )
    on_bawl = curves(german, bawl, {}, seeds=SEEDS, metric=[*METRICS.values()])
    on_bawl = with_levels(on_bawl, german, bawl, ["default"])
    draw(out, 7, [("ANEW's words", on_anew, "seeds", "r"), ("BAWL-R", on_bawl, "seeds", "r")])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("english", type=Path, help="an index")
    parser.add_argument("german", type=Path, help="an index")
    parser.add_argument("norms", type=Path, help="the folder of the norms")
    parser.add_argument("--out", type=Path, default=Path("figures"))
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args(), Path(folder))
