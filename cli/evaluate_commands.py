"""evaluate words and evaluate seeds."""

from pathlib import Path
from typing import Annotated, Any

import typer

from moodex.cli.groups import with_groups
from moodex.cli.machine import Machine
from moodex.cli.output import FormatOption, IndexArgument, OutOption, OverwriteOption, print_rows
from moodex.cli.overwrite import protect_output, protect_table
from moodex.cli.progress import progress_bar
from moodex.cli.rating_options import ModelOptions, NormsOptions, PaperOptions
from moodex.cli.reporting import renaming
from moodex.cli.selection import WhereOption, open_index
from moodex.errors import MoodexError

FoldsOption = Annotated[int, typer.Option(min=2, help="The number of folds.")]
SeedOption = Annotated[int, typer.Option(min=0, help="Draws the folds and samples.")]
PlotOption = Annotated[Path | None, typer.Option(help="Also draw it, as .png, .svg or .pdf.")]


@with_groups
def evaluate_words(
    context: typer.Context,
    index: IndexArgument,
    norms: NormsOptions,
    *,
    folds: FoldsOption = 10,
    seed: SeedOption = 0,
    test: Annotated[
        Path | None, typer.Option(help="Fit on all of the norms, and test on these ratings.")
    ] = None,
    test_scale: Annotated[
        tuple[float, float] | None, typer.Option(metavar="LOW HIGH", help="The scale of --test.")
    ] = None,
    test_encoding: Annotated[str, typer.Option(help="Of --test.")] = "utf-8",
    against: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL",
            help="Add the t-test and McNemar's against a model: turney, or 'paper seeds=300'.",
        ),
    ] = None,
    sweep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=A,B",
            help="Try several values of a model's option, or shares of the corpus, as in "
            "seeds=50,300 or corpus=0.1,1. Repeatable.",
        ),
    ] = None,
    plot: PlotOption = None,
    predictions: Annotated[
        Path | None, typer.Option(help="Also write each term's held-out estimate.")
    ] = None,
    where: WhereOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    overwrite: OverwriteOption = False,
    model: ModelOptions,
    machine: Machine,
) -> None:
    """Measure word ratings against held-out human ones, by cross-validation or on a test set.

    Example: moodex evaluate words my-index --norms warriner.csv
    """
    from moodex import affect
    from moodex.affect.sweeps import settings_of

    protect_table(out, format, "evaluate words", overwrite, norms.norms, test)
    protect_table(
        predictions, None, "predictions", overwrite, norms.norms, test, option="--predictions"
    )
    _check_plot(plot, overwrite)
    if plot and not sweep:
        raise MoodexError("there is nothing to plot: give a --sweep")
    if model.file():
        raise MoodexError("evaluate fits its own models: give --model default, paper or turney")
    swept = dict(map(_option_values, sweep or ()))
    if len(swept) < len(sweep or ()):
        raise MoodexError("an option is swept twice: give all its values in one --sweep")
    rival = None
    if against is not None:
        name, *pairs = against.split() or [""]
        rival, *others = settings_of({"model": name}, dict(map(_option_values, pairs)))
        if others or rival.corpus < 1:
            raise MoodexError("--against takes one model: write it as 'paper seeds=300'")
    opened, ratings = open_index(context, index, where), norms.read()
    unseen, taught = None, ratings.dimensions if ratings else ["valence"]
    if test:
        with renaming({"--encoding": "--test-encoding", "--scale": "--test-scale"}):
            unseen = affect.read_norms(test, scale=test_scale, encoding=test_encoding, among=taught)
    with progress_bar("Testing") as progress:
        results = affect.run_evaluation(
            opened,
            ratings,
            model=model.given(),
            test=unseen,
            against=rival.method if rival else None,
            sweep=swept,
            folds=folds,
            seed=seed,
            progress=progress,
        )
    summary = results.summary()
    if predictions:
        print_rows([results.predictions()], out=predictions)
    if plot:
        affect.plot_sweep(summary, plot)
    print_rows([summary], format, out)


@with_groups
def evaluate_seeds(
    context: typer.Context,
    index: IndexArgument,
    norms: NormsOptions,
    *,
    deviations: Annotated[
        Path | None, typer.Option(help="A table with the raters' SDs, if the norms lack them.")
    ] = None,
    wordnet: Annotated[
        Path | None, typer.Option(help="WordNet's dict folder. By default Debian's wordnet-base.")
    ] = None,
    folds: FoldsOption = 10,
    seed: SeedOption = 0,
    plot: PlotOption = None,
    where: WhereOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    overwrite: OverwriteOption = False,
    paper: PaperOptions,
    machine: Machine,
) -> None:
    """Show what sets apart the seed words that the paper's wrapper chooses.

    Example: moodex evaluate seeds my-index --norms warriner.csv --plot seeds.png
    """
    from moodex import affect

    protect_table(out, format, "evaluate seeds", overwrite, norms.norms, deviations)
    _check_plot(plot, overwrite)
    method = affect.Method("paper", **vars(paper))
    opened, ratings = open_index(context, index, where), norms.read()
    dimension, source = ratings.dimensions[0] if ratings else "valence", deviations or norms.norms
    spreads = affect.read_deviations(source, dimension, norms.encoding) if source else {}
    if deviations and not spreads:
        raise MoodexError(f"{deviations} has no standard deviations: head them {dimension}_sd")
    with progress_bar("Choosing seeds") as progress:
        ranks = affect.analyse_seeds(
            opened,
            ratings,
            model=method,
            deviations=spreads,
            wordnet=wordnet,
            folds=folds,
            seed=seed,
            progress=progress,
        )
    if plot:
        affect.plot_seed_ranks(ranks, plot)
    print_rows([ranks], format, out)


def _check_plot(plot: Path | None, overwrite: bool) -> None:
    from moodex.affect.plots import plot_format

    if plot:
        plot_format(plot)
        protect_output(plot, "plot", overwrite, option="--plot")


def _option_values(text: str) -> tuple[str, list[Any]]:
    from moodex.affect.sweeps import SWEPT

    name, _, values = (part.strip() for part in text.partition("="))
    try:
        return name, [
            None if name == "encoder" and v == "none" else SWEPT[name](v)
            for v in map(str.strip, values.split(","))
        ]
    except KeyError, ValueError:
        raise MoodexError(
            f"{text[:60]!r} does not give an option's values: write seeds=100,300 or the like, "
            f"for one of {', '.join(SWEPT)}"
        ) from None
