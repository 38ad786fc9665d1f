"""train, classify and evaluate labels."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moodex.cli.evaluate_commands import FoldsOption, SeedOption
from moodex.cli.groups import with_groups
from moodex.cli.output import (
    FormatOption,
    OutOption,
    OverwriteOption,
    chosen_format,
    print_rows,
    say,
)
from moodex.cli.overwrite import protect_output, protect_table
from moodex.cli.progress import progress_bar
from moodex.cli.text_options import (
    AnyLanguageOption,
    ColumnOption,
    InputEncodingOption,
    LexiconOptions,
    TextsArgument,
    TextsOption,
    open_input,
)

if TYPE_CHECKING:
    from moodex.affect.labels.labelled_texts import LabelledTexts

PositiveOption = Annotated[
    str | None, typer.Option(metavar="LABEL", help="Tell this label from all others.")
]
GroupOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Keep texts that share this column's value in one fold."),
]


@dataclass(frozen=True)
class LabelledOptions:
    input: Annotated[Path, typer.Option(help="A table of labelled texts.")]
    label: Annotated[str, typer.Option(metavar="NAME", help="The column of labels.")]
    column: ColumnOption = None
    positive: PositiveOption = None
    group: GroupOption = None
    encoding: InputEncodingOption = "utf-8"

    def read(self, test: Path | None = None) -> LabelledTexts:
        from moodex.affect import read_labelled_texts

        return read_labelled_texts(
            test or self.input,
            self.column,
            self.label,
            group=None if test else self.group,
            positive=self.positive,
            encoding=self.encoding,
            is_test=bool(test),
        )


@with_groups
def train(
    lexicon: LexiconOptions,
    labelled: LabelledOptions,
    *,
    out: Annotated[Path, typer.Option(help="The file to write, for classify.")],
    classifier: Annotated[
        str, typer.Option(metavar="NAME", help="default, or paper for its Naive Bayes tree.")
    ] = "default",
    overwrite: OverwriteOption = False,
) -> None:
    """Learn any label of texts, such as anger or distress, from their affect and their words.

    Example: moodex train lexicon.csv --input turns.csv --column turn --label mood --out mood.json
    """
    from moodex.affect import train_classifier

    protect_output(out, "classifier", overwrite, lexicon.lexicon, labelled.input)
    data = labelled.read()
    with progress_bar("Training") as progress:
        trained = train_classifier(
            lexicon.read(), data, classifier, language=lexicon.lang, progress=progress
        )
    trained.save(out)
    say(f"{out}: {len(data.texts):,} texts; {', '.join(trained.labels)}")


def classify(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="From moodex train.")],
    texts: TextsArgument = None,
    input: TextsOption = None,
    column: ColumnOption = None,
    any_language: AnyLanguageOption = False,
    encoding: InputEncodingOption = "utf-8",
    format: FormatOption = None,
    out: OutOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Label texts: one row out for each text in. With no text, reads standard input.

    Example: moodex classify mood.json --input new.csv --column turn
    """
    from moodex.affect import read_classifier

    protect_table(out, format, "classify", overwrite, model, input)
    table, (name,) = open_input(texts, input, column, encoding, chosen_format(format, out))
    batches = read_classifier(model).classify_table(table, name, any_language=any_language)
    print_rows(batches, format, out)


@with_groups
def evaluate_labels(
    lexicon: LexiconOptions,
    labelled: LabelledOptions,
    test: Annotated[
        Path | None, typer.Option(help="Train on all of --input, and test on this table.")
    ] = None,
    folds: FoldsOption = 10,
    seed: SeedOption = 0,
    classifier: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only default, or only paper.")
    ] = None,
    format: FormatOption = None,
    out: OutOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Measure the classifiers beside the majority, VADER's features and tf-idf.

    Example: moodex evaluate labels lexicon.csv --input turns.csv --column turn --label mood
    """
    from moodex import affect
    from moodex.affect.labels.description import CLASSIFIERS

    protect_table(out, format, "evaluate labels", overwrite, lexicon.lexicon, labelled.input, test)
    data, unseen = labelled.read(), labelled.read(test) if test else None
    with progress_bar("Testing") as progress:
        results = affect.evaluate_labels(
            lexicon.read(),
            data,
            classifier or CLASSIFIERS,
            test=unseen,
            folds=folds,
            seed=seed,
            language=lexicon.lang,
            progress=progress,
        )
    print_rows([results], format, out)
