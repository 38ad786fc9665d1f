"""adapt."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moodex.cli.groups import with_groups
from moodex.cli.label_commands import GroupOption, PositiveOption
from moodex.cli.lexicon_commands import EstimatesOption, Output, OwnScaleOption, TermsOption
from moodex.cli.machine import Machine
from moodex.cli.output import IndexArgument, print_rows
from moodex.cli.overwrite import protect_table
from moodex.cli.progress import progress_bar
from moodex.cli.rating_options import ModelOptions, NormsOptions
from moodex.cli.reporting import renaming
from moodex.cli.selection import WhereOption, open_index
from moodex.cli.text_options import ColumnsOption
from moodex.errors import MoodexError

if TYPE_CHECKING:
    from moodex.affect import Recipe
    from moodex.affect.labels.labelled_texts import LabelledTexts


@dataclass(frozen=True)
class RecipeOptions:
    select: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="By difference (default), perplexity, keywords or none. Repeatable.",
        ),
    ] = None
    top: Annotated[
        int | None, typer.Option(metavar="N", help="Select by the domain's N best keywords (20).")
    ] = None
    keyword: Annotated[
        list[str] | None, typer.Option(metavar="TERM", help="A keyword of your own. Repeatable.")
    ] = None
    keywords: Annotated[Path | None, typer.Option(help="Your own keywords, one a line.")] = None
    perplexity: Annotated[
        float | None, typer.Option(metavar="MOST", help="Select up to this perplexity.")
    ] = None
    share: Annotated[
        float | None, typer.Option(help="Select this share of the sentences, such as 0.05.")
    ] = None
    mixture: Annotated[
        float | None,
        typer.Option(
            metavar="W", help="The sub-corpus's weight. By default each word has its own."
        ),
    ] = None
    fallback: Annotated[
        float | None,
        typer.Option(metavar="HITS", help="A word with so many hits gets half of --mixture (20)."),
    ] = None
    no_own_texts: Annotated[
        bool, typer.Option("--no-own-texts", help="Use the texts only to select by.")
    ] = False

    def read(self, encoding: str) -> Recipe:
        from moodex.affect import Recipe
        from moodex.index import read_terms

        listed = read_terms(self.keywords, encoding) if self.keywords else []
        return Recipe(
            select=[name.strip() for names in self.select or () for name in names.split(",")],
            top=self.top,
            keywords=[*(self.keyword or ()), *listed],
            perplexity=self.perplexity,
            share=self.share,
            mixture=self.mixture,
            fallback=self.fallback,
            own_texts=not self.no_own_texts,
        )


@dataclass(frozen=True)
class LabelOptions:
    label: Annotated[
        str | None, typer.Option(metavar="NAME", help="Choose the recipe by this column of labels.")
    ] = None
    labelled: Annotated[
        Path | None, typer.Option(help="The table that has --label, if --domain does not.")
    ] = None
    labelled_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its column of texts, if not --column.")
    ] = None
    positive: PositiveOption = None
    group: GroupOption = None
    refit: Annotated[
        bool, typer.Option("--refit", help="Also refit the weights of valence on the labels.")
    ] = False
    valence: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL=V", help="For --refit: a label's valence. Repeatable."),
    ] = None

    def read(self, domain: Path, columns: list[str], encoding: str) -> LabelledTexts | None:
        from moodex.affect import read_labelled_texts

        if self.label is None:
            for name in (name for name, value in vars(self).items() if value):
                raise MoodexError(
                    f"--{name.replace('_', '-')} needs labels: name their column in --label"
                )
            return None
        if len(columns) > 1 and not self.labelled_column:
            raise MoodexError("labels go with one column of texts: name it in --labelled-column")
        with renaming({"--column": "--labelled-column"} if self.labelled else {}):
            return read_labelled_texts(
                self.labelled or domain,
                self.labelled_column or next(iter(columns), None),
                self.label,
                group=self.group,
                positive=self.positive,
                encoding=encoding,
            )

    def refitting(self) -> bool | dict[str, float]:
        if not self.valence:
            return self.refit
        if not self.refit:
            raise MoodexError("--valence is for refitting the weights: add --refit")
        try:
            pairs = (stated.rsplit("=", 1) for stated in self.valence)
            return {name: float(value) for name, value in pairs}
        except ValueError:
            raise MoodexError("--valence is not LABEL=V: write it as anger=-1") from None


@with_groups
def adapt(
    context: typer.Context,
    index: IndexArgument,
    *,
    domain: Annotated[Path, typer.Option(help="Your texts: a table, or a file with one a line.")],
    column: ColumnsOption = None,
    domain_encoding: Annotated[
        str | None, typer.Option(help="Of your texts, if it is not --encoding.")
    ] = None,
    norms: NormsOptions,
    output: Output,
    own_scale: OwnScaleOption = False,
    report: Annotated[
        Path | None, typer.Option(help="Write the report here, and not to standard output.")
    ] = None,
    moved: Annotated[int, typer.Option(min=0, help="Terms to report for each dimension.")] = 10,
    save_selection: Annotated[
        Path | None, typer.Option(help="Also write the sub-corpus, for --where selection=FILE.")
    ] = None,
    recipe: RecipeOptions,
    labels: LabelOptions,
    terms: TermsOption = None,
    domain_terms: Annotated[
        bool, typer.Option("--domain-terms", help="Rate all words and bigrams of the texts only.")
    ] = False,
    estimates_only: EstimatesOption = False,
    where: WhereOption = None,
    model: ModelOptions,
    machine: Machine,
) -> None:
    """Make a lexicon for the domain of your own texts, and report what changed.

    Example: moodex adapt my-index --domain reviews.txt --norms warriner.csv --out films.csv
    """
    from moodex import affect
    from moodex.affect.adaptation.domain import read_domain
    from moodex.index import read_terms
    from moodex.index.conditions import selection_files

    if terms and domain_terms:
        raise MoodexError("--terms and --domain-terms exclude each other: give one")
    inputs = [domain, norms.norms, terms, recipe.keywords, labels.labelled, model.file()]
    inputs += (path for condition in where or () for path in selection_files(condition))
    output.check(*inputs)
    protect_table(report, None, "adapt report", output.overwrite, *inputs, option="--report")
    protect_table(
        save_selection, None, "selection", output.overwrite, *inputs, option="--save-selection"
    )
    chosen, wanted_recipe, refit = (
        model.chosen(norms),
        recipe.read(norms.encoding),
        labels.refitting(),
    )
    opened, ratings = open_index(context, index, where), norms.read()
    output.check_content(ratings, chosen, own_scale, is_adapted=True)
    with renaming({"--encoding": "--domain-encoding"}):
        texts = read_domain(domain, column, encoding := domain_encoding or norms.encoding)
        labelled = labels.read(domain, column or [], encoding)
    wanted = read_terms(terms, norms.encoding) if terms else None
    if domain_terms:
        with renaming({"--texts": "--domain-terms"}):
            wanted = affect.terms_in(texts)
    with progress_bar("Adapting") as progress:
        adapted = affect.adapt(
            opened,
            texts,
            ratings,
            model=chosen,
            recipe=wanted_recipe,
            labelled=labelled,
            refit=refit,
            terms=wanted,
            estimates_only=estimates_only,
            name=str(domain),
            progress=progress,
        )
        rows = adapted.report(moved)
    if save_selection:
        adapted.corpus.save_selection(save_selection)
    output.write(adapted.lexicon, own_scale)
    print_rows([rows], out=report)
