"""score. Libraries are imported inside, so that --help stays quick."""

from pathlib import Path
from typing import Annotated

import typer

from moodex.cli.groups import with_groups
from moodex.cli.output import (
    Format,
    FormatOption,
    OutOption,
    OverwriteOption,
    chosen_format,
    print_lines,
    print_rows,
)
from moodex.cli.overwrite import protect_table
from moodex.cli.text_options import (
    AllWordsOption,
    AnyLanguageOption,
    ColumnsOption,
    InputEncodingOption,
    LexiconOptions,
    RulesOption,
    TextsArgument,
    TextsOption,
    open_input,
)
from moodex.errors import MoodexError


@with_groups
def score(
    lexicon: LexiconOptions,
    texts: TextsArgument = None,
    input: TextsOption = None,
    column: ColumnsOption = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Give means for this column's groups. Repeatable."),
    ] = None,
    ignore_case: Annotated[
        bool, typer.Option("--ignore-case", help="Merge groups that differ only in letter case.")
    ] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Give each term's share of the ratings.")
    ] = False,
    fusion: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The paper's linear, weighted or max, or a file from fit."
        ),
    ] = None,
    all_words: AllWordsOption = False,
    rules: RulesOption = None,
    any_language: AnyLanguageOption = False,
    encoding: InputEncodingOption = "utf-8",
    format: FormatOption = None,
    out: OutOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Rate texts: one row out for each text in. With no text, reads standard input.

    Example: moodex score lexicon.csv "what a lovely day"
    """
    from moodex import affect
    from moodex.cli.kwic import wants_colour
    from moodex.cli.share_view import share_lines

    if by and explain:
        raise MoodexError("--by and --explain exclude each other: give one")
    if ignore_case and not by:
        raise MoodexError("--ignore-case merges groups: name their column in --by")
    kind = "score --by" if by else "score --explain" if explain else "score"
    inputs = lexicon.lexicon, input, rules, Path(fusion) if fusion else None
    protect_table(out, format, kind, overwrite, *inputs)
    output_format = chosen_format(format, out)
    table, names = open_input(
        texts, input, column, encoding, None if by or explain else output_format
    )
    by = [table.column(name, "--by") for name in by or ()]
    scorer = affect.Scorer(
        lexicon.read(),
        lexicon.lang,
        fusion=fusion,
        all_words=all_words,
        rules=rules,
        warm=False,
        any_language=any_language,
    )
    if explain:
        shares = scorer.explain_batches((batch.cells for batch in table.batches), names)
        if output_format == Format.table:
            print_lines(share_lines(shares, not out and wants_colour()), out)
        else:
            print_rows(shares, format, out)
    elif by:
        scores = scorer.added_names(table.columns, names)
        scored = scorer.score_table(table, names)
        print_rows([affect.summarise(scored, by, scores, ignore_case=ignore_case)], format, out)
    else:
        print_rows(scorer.score_table(table, names), format, out)
