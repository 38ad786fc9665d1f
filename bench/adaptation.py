"""Table 1, Table 2 and Figure 2 of Malandrakis et al. (2014), and the same tasks by default.

A domain is all of a task's texts, without their labels. What is chosen or refitted by labels is so
anew in each fold, from its training texts. Each table is also written as CSV.
"""

import argparse
import functools
from dataclasses import replace
from itertools import repeat
from pathlib import Path

import numpy as np
import polars as pl
from sentences import show
from tasks import accuracy, against, domains

from moodex import affect
from moodex.affect import Recipe
from moodex.affect.adaptation.adapter import Adapter
from moodex.affect.adaptation.choice import Trials, candidates
from moodex.affect.adaptation.domain import Domain
from moodex.affect.adaptation.refit import refitted
from moodex.affect.adaptation.selection import Selector
from moodex.affect.labels.description import CLASSIFIERS, PAPER
from moodex.affect.plots import new_figure, save_figure
from moodex.affect.ratings import asked_terms
from moodex.errors import MoodexError
from moodex.index import Index, tokenize

THRESHOLDS = (100, 300, 1000, 6000)
MIXTURES = (0.2, 0.4, 0.6, 0.8, 0.9, 1)
PLAIN = {"own_texts": False, "mixture": 1, "fallback": 0}
SELECTIONS = [
    *(Recipe(perplexity=most, **PLAIN) for most in THRESHOLDS),
    *(Recipe(top=20, perplexity=most, **PLAIN) for most in (*THRESHOLDS, None)),
]


class Study:
    """One domain's lexica, each made once. With `only_own`, of the texts' words and bigrams."""

    def __init__(self, index, texts, norms, model, only_own):
        terms = asked_terms(affect.terms_in(texts)) if only_own else []
        domain = Domain(index, texts)
        self.selector, self.adapter = Selector(domain), Adapter(domain, norms, model, terms)
        self.rows = np.unique(self.adapter.rows(terms)) if only_own else self.adapter.every
        self.change = functools.cache(self._change)
        self.lexicon = functools.cache(lambda recipe: self.adapter.lexicon(self.change(recipe)))

    def _change(self, recipe):
        return self.adapter.changes(self.selector.select(recipe), [recipe], self.rows)[0]

    def refitted(self, recipe, task):
        """A lexicon for each fold."""
        for rows in task.taught():
            valences = task.valences[rows].astype(float)
            change = refitted(self.adapter, self.change(recipe), task.texts[rows], valences)
            yield self.adapter.lexicon(change)

    def chooser(self, recipes, tasks, **options):
        """Gives the best recipe by some rows of a task."""
        trials = Trials(self.adapter, self.selector, recipes, tasks[0].texts)
        return lambda task, rows: trials.best(
            rows, task.labels[rows], task.groups_of(rows), **options
        )


def setting(recipe):
    return {"keywords": bool(recipe.top), "perplexity": recipe.perplexity}


def paper(index, tasks, norms, tables):
    study = Study(index, tasks[0].texts, norms, "paper", only_own=True)
    unadapted = Recipe(select="none", own_texts=False)
    sizes = {unadapted: index.info().sentences}
    for recipe in SELECTIONS:
        try:
            size = study.selector.select(recipe).corpus.info().sentences
            study.change(recipe)
            sizes[recipe] = size
        except MoodexError as error:
            print(f"{tasks[0].name}, {recipe}: {error}")
    name = tasks[0].name.split()[0]
    tables["table-1"] += ({"domain": name, **setting(r), "sentences": n} for r, n in sizes.items())
    mixed = [replace(recipe, mixture=w) for recipe in list(sizes)[1:] for w in MIXTURES]
    choose = study.chooser(mixed, tasks, margin=0)
    for task in tasks:
        results = {r: task.right(PAPER, repeat(study.lexicon(r))) for r in sizes}
        about, baseline = {"task": task.name}, results[unadapted]
        for recipe, right in results.items():
            kind = "keywords and perplexity" if recipe.top else "perplexity"
            point = {"line": "unadapted" if recipe == unadapted else kind, **setting(recipe)}
            point |= {"sentences": sizes[recipe], **accuracy(right), **against(right, baseline)}
            tables["figure-2"].append(about | point)
        right = task.right(PAPER, study.refitted(unadapted, task))
        point = {"line": "supervised refit", **accuracy(right), **against(right, baseline)}
        tables["figure-2"] += (
            about | point,
            about | {"line": "majority", "accuracy": task.majority()},
        )
        chosen = [choose(task, rows) for rows in task.taught()]
        right, usual = task.right(PAPER, map(study.lexicon, chosen)), max(chosen, key=chosen.count)
        row = {**setting(usual), "w": float(usual.mixture), "unadapted": baseline.mean()}
        tables["table-2"].append(about | row | accuracy(right) | against(right, baseline))


def defaults(index, tasks, norms, general, tables):
    study = Study(index, tasks[0].texts, norms, "default", only_own=False)
    choose = study.chooser(candidates(Recipe()), tasks)
    print(f"{tasks[0].name}: {study.selector.select(Recipe()).recipe}", flush=True)
    for task in tasks:
        lexica = {
            "unadapted": repeat(general),
            "adapted": repeat(study.lexicon(Recipe())),
            "with --label": [study.lexicon(choose(task, rows)) for rows in task.taught()],
            "with --refit": list(study.refitted(Recipe(), task)),
        }
        for classifier in CLASSIFIERS:
            results = {name: task.right(classifier, made) for name, made in lexica.items()}
            tables["defaults"] += (
                {"task": task.name, "classifier": classifier, "lexicon": name}
                | accuracy(right)
                | against(right, results["unadapted"])
                for name, right in results.items()
            )
        tables["scores"].append(
            {"task": task.name}
            | {name: task.correlation(made) for name, made in lexica.items()}
            | {"tokens moved by 0.1": moved(study.lexicon(Recipe()), task.texts)}
        )


def moved(lexicon, texts):
    """The share of the texts' tokens whose valence moved by 0.1 or more."""
    shifts = dict(zip(lexicon.terms, abs(lexicon.values - lexicon.general)[:, 0], strict=True))
    return np.mean([shifts.get((token,), 0) >= 0.1 for text in texts for token in tokenize(text)])


def draw(points, path):
    figure, panels = new_figure(2, 2)
    for axes, rows in zip(np.ravel(panels), points.partition_by("task"), strict=True):
        for number, line in enumerate(rows.partition_by("line")):
            name, colour = line["line"][0], f"C{number}"
            if "perplexity" in name:
                axes.plot(line["sentences"], line["accuracy"], "o-", color=colour, label=name)
                axes.vlines(line["sentences"], line["low"], line["high"], colour, alpha=0.3)
                for most, *place in line.select("perplexity", "sentences", "accuracy").rows():
                    axes.annotate(f" {most or '∞'}", place, fontsize="small")
            else:
                axes.axhline(line["accuracy"][0], color=colour, linestyle="--", label=name)
        axes.set(title=rows["task"][0], xscale="log", xlabel="sentences", ylabel="accuracy")
        axes.legend(fontsize="small")
    save_figure(figure, path)


def main(index, data, out):
    tables = {name: [] for name in ("table-1", "figure-2", "table-2", "defaults", "scores")}
    anew, warriner = (
        affect.read_norms(data / f"norms/{name}.csv", quiet=True)
        for name in ("anew-words-warriner-ratings", "warriner")
    )
    general = affect.build_lexicon(index, warriner)
    for tasks in domains(data / "sentences"):
        paper(index, tasks, anew, tables)
        defaults(index, tasks, warriner, general, tables)
    out.mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        show(name, table := pl.DataFrame(rows))
        table.write_csv(out / f"adaptation-{name}.csv")
    draw(pl.DataFrame(tables["figure-2"]), out / "adaptation-figure-2.png")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("english", type=Index, help="an index")
    parser.add_argument("data", type=Path, help="the folder that holds norms/ and sentences/")
    parser.add_argument("--out", type=Path, default=Path("figures"))
    options = parser.parse_args()
    main(options.english, options.data, options.out)
