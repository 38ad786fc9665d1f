"""The options of the commands that read a lexicon and texts."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moodex.cli.arguments import reject_file_names
from moodex.cli.rating_options import ScaleOptions
from moodex.cli.reporting import renaming
from moodex.errors import MoodexError

if TYPE_CHECKING:
    from moodex.affect import Ratings
    from moodex.affect.texts.rated_texts import RatedTexts
    from moodex.affect.texts.sources import Columns
    from moodex.index.tables import Table

TextsArgument = Annotated[list[str] | None, typer.Argument(metavar="[TEXT]...")]
TextsOption = Annotated[
    Path | None, typer.Option(help="A table, or a text file with one text a line.")
]
ColumnOption = Annotated[str | None, typer.Option(metavar="NAME", help="The column of texts.")]
ColumnsOption = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="A column of texts. Repeatable.")
]
InputEncodingOption = Annotated[str, typer.Option(help="Of --input, such as cp1252.")]
AllWordsOption = Annotated[
    bool, typer.Option("--all-words", help="Let the paper's fusion count function words too.")
]
AnyLanguageOption = Annotated[
    bool,
    typer.Option(
        "--any-language", help="Do not skip texts in another language than the lexicon's."
    ),
]
RulesOption = Annotated[
    Path | None, typer.Option(help="Negators, intensifiers and the like of your own, as TOML.")
]


def open_input(
    texts: list[str] | None,
    input: Path | None,
    columns: Columns,
    encoding: str,
    output_format: str | None,
) -> tuple[Table, list[str]]:
    """The arguments, a file or standard input as a table, and its columns of texts."""
    from moodex.affect.texts.sources import open_texts
    from moodex.index.tables import Table, batched

    if texts and (input or columns):
        raise MoodexError("give either texts, or a file in --input with its --column")
    if texts:
        reject_file_names(texts, "pass the file in --input, or this text on standard input")
        return Table(Path("the arguments"), ["text"], batched(enumerate(zip(texts)), ["text"])), [
            "text"
        ]
    if not input and sys.stdin.isatty():
        raise MoodexError("there is nothing to read: give texts, or a file in --input")
    return open_texts(
        "/dev/stdin" if input in (None, Path("-")) else input, columns, encoding, output_format
    )


@dataclass(frozen=True)
class _LexiconFile:
    lexicon: Annotated[
        Path, typer.Argument(metavar="LEXICON", help="Any table of terms and ratings.")
    ]
    lang: Annotated[str | None, typer.Option(help="For a lexicon that states none.")] = None
    lexicon_encoding: Annotated[str, typer.Option(help="Of the lexicon.")] = "utf-8"


@dataclass(frozen=True)
class LexiconOptions(ScaleOptions, _LexiconFile):
    def read(self) -> Ratings:
        from moodex.affect import read_lexicon

        with renaming({"--encoding": "--lexicon-encoding"}):
            return self.ratings(read_lexicon, self.lexicon, self.lexicon_encoding)


@dataclass(frozen=True)
class RatedOptions:
    input: Annotated[Path, typer.Option(help="A table of rated texts, or SemEval-2007's XML.")]
    column: ColumnOption = None
    rating: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[DIMENSION=]NAME", help="The column of valence, or of a dimension. Repeatable."
        ),
    ] = None
    rating_scale: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="LOW HIGH", help="The ends of the scale of the texts' ratings."),
    ] = None
    encoding: InputEncodingOption = "utf-8"

    def read(self) -> RatedTexts:
        from moodex.affect import read_rated_texts

        pairs = (stated.rpartition("=") for stated in self.rating or ())
        columns = {dimension or "valence": name for dimension, _, name in pairs}
        with renaming({"--scale": "--rating-scale"}):
            return read_rated_texts(
                self.input, self.column, columns, scale=self.rating_scale, encoding=self.encoding
            )
