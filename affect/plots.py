"""Pictures of a sweep and of the seed analysis."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from moodex.affect.sweeps import CORPUS, SWEPT
from moodex.errors import MoodexError
from moodex.index.atomic import atomic_write
from moodex.index.reading import StrPath

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_METADATA: dict[str, dict[str, str | None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
"""Without dates, the same plot is the same file."""
_LABELS = {"r": "correlation", CORPUS: "share of the corpus"}


def plot_format(path: Path) -> str:
    if (format := path.suffix.lower()[1:]) not in _METADATA:
        raise MoodexError(f"{path}: a plot cannot be written so: name a .png, .svg or .pdf file")
    return format


def plot_sweep(summary: pl.DataFrame, path: StrPath) -> None:
    """The first swept option runs along x, and each combination of the others is a line."""
    swept = [name for name in summary.columns if name in SWEPT]
    if not swept:
        raise MoodexError("there is nothing to plot: give a --sweep")
    dimensions = summary.partition_by("dimension", as_dict=True)
    figure, panels = new_figure(len(dimensions), 2)
    for ((dimension,), rows), pair in zip(dimensions.items(), panels, strict=True):
        for measure, axes in zip(("r", "accuracy"), pair, strict=True):
            draw_sweep(axes, rows, swept[0], swept[1:], measure)
            axes.set_title(_plain(dimension))
    save_figure(figure, path)


def plot_seed_ranks(ranks: pl.DataFrame, path: StrPath) -> None:
    figure, ((axes,),) = new_figure(1, 1)
    draw_seed_ranks(axes, ranks)
    save_figure(figure, path)


def new_figure(rows: int, columns: int) -> tuple[Figure, list[list[Axes]]]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.5 * columns, 4.5 * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False).tolist()


def draw_sweep(axes: Axes, rows: pl.DataFrame, x: str, lines: Sequence[str], measure: str) -> None:
    """With 95% intervals. A setting to which `x` does not apply is a level line."""
    groups = rows.partition_by(*lines, as_dict=True) if lines else {(): rows}
    for number, (key, line) in enumerate(groups.items()):
        pairs = (
            f"{name}={value}" for name, value in zip(lines, key, strict=True) if value is not None
        )
        label, colour = _plain(", ".join(pairs)), f"C{number}"
        for level in line.filter(pl.col(x).is_null())[measure].drop_nulls():
            axes.axhline(level, color=colour, linestyle="--", label=label)
        line = line.drop_nulls([x, measure])
        if len(line):
            is_named = line[x].dtype == pl.String
            line = line if is_named else line.sort(x)
            places = [*map(_plain, line[x])] if is_named else line[x].to_list()
            y, low, high = (line[measure + end].to_numpy() for end in ("", "_low", "_high"))
            style = "o" if is_named else "o-" if number < 10 else "s:"
            axes.plot(places, y, style, color=colour, markersize=4, label=label)
            axes.vlines(places, low, high, colour, alpha=0.3)
    axes.set(xlabel=_LABELS.get(x, x), ylabel=_LABELS.get(measure, measure))
    axes.grid(alpha=0.3)
    if any(axes.get_legend_handles_labels()):
        axes.legend(fontsize="small", loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=2)


def draw_seed_ranks(axes: Axes, ranks: pl.DataFrame) -> None:
    factors, low = ranks["factor"].to_list(), ranks["rank_25"].to_numpy()
    axes.barh(factors, ranks["rank_75"].to_numpy() - low, 0.5, low, alpha=0.5)
    axes.plot(ranks["rank_median"].to_numpy(), factors, "ko")
    axes.axvline(50, color="grey", linewidth=0.5)
    axes.set(xlim=(0, 100), xlabel="the seeds' rank among rated words (%): quartiles")
    axes.invert_yaxis()


def save_figure(figure: Figure, path: StrPath) -> None:
    format = plot_format(Path(path))
    with atomic_write(Path(path)) as file:
        figure.savefig(file, format=format, dpi=150, metadata=_METADATA[format])


def _plain(text: object) -> str:
    """Matplotlib reads what stands between dollar signs as a formula."""
    return str(text).replace("$", r"\$")
