"""lexicon, export and explain. Libraries are imported inside, so that --help stays quick."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moodex.cli.arguments import reject_file_names
from moodex.cli.groups import with_groups
from moodex.cli.machine import Machine
from moodex.cli.output import (
    EncodingOption,
    FormatOption,
    IndexArgument,
    OutOption,
    OverwriteOption,
    print_rows,
    say,
)
from moodex.cli.overwrite import LEXICON_KIND, protect_output, protect_table
from moodex.cli.progress import progress_bar
from moodex.cli.rating_options import ModelOptions, NormsOptions
from moodex.cli.selection import WhereOption, open_index
from moodex.errors import MoodexError

if TYPE_CHECKING:
    from moodex.affect import Method, WordModel
    from moodex.affect.lexicon import Lexicon, Shown
    from moodex.affect.ratings import Ratings

TermsOption = Annotated[
    Path | None, typer.Option(help="Rate these words and phrases, one a line, and no others.")
]
EstimatesOption = Annotated[
    bool, typer.Option("--estimates-only", help="Estimate the norms' own terms too.")
]
OwnScaleOption = Annotated[
    bool, typer.Option("--own-scale", help="Give ratings on the norms' own scales.")
]


class LexiconFormat(StrEnum):
    csv = "csv"
    tsv = "tsv"
    json = "json"
    jsonl = "jsonl"
    parquet = "parquet"
    xlsx = "xlsx"
    vader = "vader"


@dataclass(frozen=True)
class Output:
    out: Annotated[Path, typer.Option(help="The lexicon file to write.")]
    format: Annotated[
        LexiconFormat | None, typer.Option(help="By default CSV, or as --out is named.")
    ] = None
    filter: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CONDITION",
            help="Only rows with 'valence>0.5', 'uncertainty<0.2', 'hits>=100', 'length<=8' and "
            "the like. Repeatable.",
        ),
    ] = None
    to_scale: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="LOW HIGH", help="Give ratings on this scale, such as 1 9."),
    ] = None
    overwrite: OverwriteOption = False

    def check(self, *inputs: Path | None) -> None:
        protect_table(self.out, self.format, LEXICON_KIND, self.overwrite, *inputs)

    def check_content(
        self,
        norms: Ratings | None,
        chosen: Method | WordModel,
        own_scale: bool,
        is_adapted: bool = False,
    ) -> None:
        """What would otherwise fail only after the fit."""
        from moodex.affect import WordModel
        from moodex.affect.filters import parse_filters
        from moodex.affect.lexicon import require_format, shown_scales
        from moodex.affect.vader import VADER_SCALE

        if own_scale and self.to_scale:
            raise MoodexError("--own-scale and --to-scale exclude each other: give one")
        if isinstance(chosen, WordModel):
            norms, chosen = chosen.norms, chosen.method
        model = chosen.model
        dimensions = norms.dimensions if norms and model != "turney" else ["valence"]
        own = norms.scales if norms else {} if model == "turney" else {"valence": VADER_SCALE}
        scales = shown_scales(dimensions, own, self._scale(own_scale))
        parse_filters(self.filter or (), scales, model == "default", is_adapted)
        require_format(self.format or "csv", dimensions)

    def _scale(self, own_scale: bool) -> Shown:
        return self.to_scale or ("own" if own_scale else None)

    def write(self, lexicon: Lexicon, own_scale: bool) -> None:
        rows = lexicon.save(self.out, self.filter or (), self._scale(own_scale), self.format)
        human = rows["source"].str.contains("^(human|adapted)").sum()
        shown = ["valence"] if self.format == LexiconFormat.vader else lexicon.dimensions
        say(f"{self.out}: {len(rows):,} terms, {human:,} with human ratings; {', '.join(shown)}")


@with_groups
def lexicon(
    context: typer.Context,
    index: IndexArgument,
    norms: NormsOptions,
    *,
    terms: TermsOption = None,
    texts: Annotated[
        list[Path] | None,
        typer.Option(help="Rate all words and bigrams of these texts, and no others. Repeatable."),
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A column of --texts. Repeatable.")
    ] = None,
    estimates_only: EstimatesOption = False,
    where: WhereOption = None,
    output: Output,
    own_scale: OwnScaleOption = False,
    save_model: Annotated[
        Path | None, typer.Option(help="Also save the fitted model, for a later --model.")
    ] = None,
    weights: Annotated[
        Path | None, typer.Option(help="Paper, turney: also write the seeds and their weights.")
    ] = None,
    model: ModelOptions,
    machine: Machine,
) -> None:
    """Rate an index's vocabulary on every dimension of the norms.

    Example: moodex lexicon my-index --norms warriner.csv --out lexicon.csv
    """
    from moodex.affect import WordModel, build_lexicon, read_texts, terms_in
    from moodex.index import read_terms

    if (terms and texts) or (column and not texts):
        raise MoodexError("give either --terms, or --texts with its --column")
    inputs = norms.norms, terms, model.file(), *(texts or ())
    output.check(*inputs)
    protect_output(save_model, "word model", output.overwrite, *inputs, option="--save-model")
    protect_table(weights, None, "seed weights", output.overwrite, *inputs, option="--weights")
    chosen = model.chosen(norms)
    if weights and (chosen.method if isinstance(chosen, WordModel) else chosen).model == "default":
        raise MoodexError("--weights needs seeds: add --model paper, or see moodex explain")
    opened, ratings = open_index(context, index, where), norms.read()
    output.check_content(ratings, chosen, own_scale)
    wanted = read_terms(terms, norms.encoding) if terms else None
    if texts:
        wanted = terms_in(t for path in texts for t in read_texts(path, column, norms.encoding))
    with progress_bar("Rating") as progress:
        built = build_lexicon(
            opened,
            ratings,
            model=chosen,
            terms=wanted,
            estimates_only=estimates_only,
            progress=progress,
        )
    output.write(built, own_scale)
    if built.model and save_model:
        built.model.save(save_model)
    if built.model and weights:
        print_rows([built.model.weights()], out=weights)


@with_groups
def export(
    lexicon: Annotated[Path, typer.Argument(metavar="LEXICON", help="From moodex lexicon.")],
    output: Output,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Choose rows of a lexicon, change its scale, or write it in another format.

    Example: moodex export lexicon.csv --to-scale 1 9 --filter 'valence>7' --out stimuli.csv
    """
    from moodex.affect import load_lexicon

    output.check(lexicon)
    output.write(load_lexicon(lexicon, encoding), own_scale=True)


@with_groups
def explain(
    context: typer.Context,
    index: IndexArgument,
    terms: Annotated[list[str], typer.Argument(metavar="TERM...", help="Words or phrases.")],
    norms: NormsOptions,
    *,
    top: Annotated[int, typer.Option(min=0, help="Rated words to show in each direction.")] = 5,
    examples: Annotated[int, typer.Option(min=0, help="Sentences to show.")] = 3,
    where: WhereOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    overwrite: OverwriteOption = False,
    model: ModelOptions,
    machine: Machine,
) -> None:
    """Show the rated words that pulled a term's ratings up and down, and example sentences.

    Example: moodex explain my-index gloomy --norms warriner.csv
    """
    from moodex.affect import explanation

    reject_file_names(terms, "pass the terms themselves, or rate a list with lexicon --terms")
    protect_table(out, format, "explain", overwrite, norms.norms, model.file())
    chosen, opened = model.chosen(norms), open_index(context, index, where)
    ratings = norms.read()
    with progress_bar("Rating") as progress:
        rows = explanation.explain(
            opened, terms, ratings, model=chosen, top=top, examples=examples, progress=progress
        )
    print_rows([rows], format, out)
