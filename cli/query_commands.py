"""The commands that query an index. Libraries are imported inside, so that --help stays quick."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from moodex.cli.arguments import reject_file_names
from moodex.cli.groups import with_groups
from moodex.cli.machine import Machine
from moodex.cli.output import (
    EncodingOption,
    Format,
    FormatOption,
    IndexArgument,
    OutOption,
    OverwriteOption,
    chosen_format,
    input_lines,
    print_lines,
    print_rows,
    say,
)
from moodex.cli.overwrite import protect_output, protect_table
from moodex.cli.progress import progress_bar
from moodex.cli.selection import Scope, ScopeOption, WhereOption, open_index
from moodex.errors import MoodexError


class Order(StrEnum):
    corpus = "corpus"
    bm25 = "bm25"
    random = "random"


class Association(StrEnum):
    logdice = "logdice"
    pmi = "pmi"
    log_likelihood = "log-likelihood"


class Metric(StrEnum):
    hits = "hits"
    jaccard = "jaccard"
    dice = "dice"
    pmi = "pmi"
    google = "google"
    cosine = "cosine"


QueryArgument = Annotated[str, typer.Argument(metavar="QUERY", help="As for moodex count.")]
LimitOption = Annotated[int, typer.Option(min=0, help="Show this many. 0 shows all.")]


def count(
    context: typer.Context,
    index: IndexArgument,
    queries: Annotated[
        list[str],
        typer.Argument(metavar="QUERY...", help="Or - for standard input, one query a line."),
    ],
    scope: ScopeOption = Scope.sentence,
    where: WhereOption = None,
) -> None:
    """Count the sentences or documents that match each query.

    A query is words and phrases, wildcards such as happ*, AND, OR, NOT, NEAR/k, AT/k and
    parentheses.

    Example: moodex count my-index good 'not good' '(good OR fine) NEAR/5 film*'
    """
    reject_file_names(queries, "to count its lines, run moodex count INDEX - < FILE")
    opened = open_index(context, index, where, scope)
    # A mistake in the last query should not follow the first's answer.
    for hits in [None if query == "-" else opened.count(query, scope) for query in queries]:
        if hits is not None:
            print(hits, flush=True)
            continue
        for number, line in input_lines():
            try:
                sys.stdout.buffer.write(b"%d\n" % opened.count(line, scope))
            except MoodexError as error:
                raise MoodexError(f"standard input, line {number}: {error}") from None
            sys.stdout.buffer.flush()


def search(
    context: typer.Context,
    index: IndexArgument,
    query: QueryArgument,
    order: Annotated[Order, typer.Option(case_sensitive=False, help="Of the hits.")] = Order.corpus,
    seed: Annotated[int, typer.Option(min=0, help="Draws the random order.")] = 0,
    limit: LimitOption = 20,
    page: Annotated[int, typer.Option(min=1, help="Show a later page of --limit hits.")] = 1,
    width: Annotated[
        int | None, typer.Option(min=20, help="Of the table. By default the terminal's.")
    ] = None,
    scope: ScopeOption = Scope.sentence,
    where: WhereOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Show a query's hits in their context: a concordance.

    Example: moodex search my-index 'good NEAR/3 film*' --order random --limit 50
    """
    from moodex.cli.kwic import kwic_lines, wants_colour

    protect_table(out, format, "search", overwrite)
    chosen = chosen_format(format, out)
    found = open_index(context, index, where, scope).search(
        query, scope=scope, order=order, seed=seed, limit=limit, offset=(page - 1) * limit
    )
    if chosen == Format.table:
        print_lines(kwic_lines(found.lines, width, colour=not out and wants_colour()), out)
    else:
        flat = chosen in ("csv", "tsv", "xlsx")
        print_rows([found.lines.drop("spans") if flat else found.lines], format, out)
    shown = found.lines["hit"]
    part = f"{shown[0]:,} to {shown[-1]:,} of " if 0 < shown.n_unique() < found.hits else ""
    say(f"{part}{found.hits:,} {scope}(s)" + ("; --page and --limit show others" if part else ""))


def collocates(
    context: typer.Context,
    index: IndexArgument,
    query: QueryArgument,
    window: Annotated[int, typer.Option(help="Words on each side of a match.")] = 5,
    left: Annotated[int | None, typer.Option(help="Words before it, if not --window.")] = None,
    right: Annotated[int | None, typer.Option(help="Words after it, if not --window.")] = None,
    metric: Annotated[
        Association, typer.Option(case_sensitive=False, help="Sort by this.")
    ] = Association.logdice,
    min_count: Annotated[
        int | None, typer.Option(min=1, help="In the windows. By default 1, or 5 for pmi.")
    ] = None,
    limit: LimitOption = 20,
    where: WhereOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """List the words that keep company with a query's matches.

    Example: moodex collocates my-index coffee --left 1 --right 0
    """
    protect_table(out, format, "collocates", overwrite)
    table = open_index(context, index, where).collocates(
        query,
        window=window,
        left=left,
        right=right,
        metric=metric,
        min_count=min_count,
        limit=limit,
    )
    print_rows([table], format, out)


def frequencies(
    context: typer.Context,
    index: IndexArgument,
    ngram: Annotated[int, typer.Option(metavar="N", help="List runs of N words.")] = 1,
    like: Annotated[
        str | None, typer.Option(metavar="PATTERN", help="Only those with a word like happ*.")
    ] = None,
    against: Annotated[
        Path | None, typer.Option(metavar="INDEX", help="List keywords against this index.")
    ] = None,
    against_where: Annotated[
        list[str] | None,
        typer.Option(metavar="CONDITION", help="Against this sub-corpus, of --against or INDEX."),
    ] = None,
    min_count: Annotated[
        int | None, typer.Option(min=1, help="Of occurrences. By default 1, or 5 for key n-grams.")
    ] = None,
    limit: LimitOption = 20,
    where: WhereOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """List the commonest words or n-grams, or the keywords against another corpus.

    Example: moodex frequencies my-index --ngram 2 --limit 100
    """
    protect_table(out, format, "frequencies", overwrite)
    compared = against or against_where
    reference = open_index(context, against or index, against_where) if compared else None
    table = open_index(context, index, where).frequencies(
        ngram, like=like, against=reference, min_count=min_count, limit=limit
    )
    print_rows([table], format, out)


@with_groups
def similar(
    context: typer.Context,
    index: IndexArgument,
    term: Annotated[str, typer.Argument(metavar="TERM", help="A word or phrase.")],
    min_count: Annotated[int, typer.Option(min=1, help="Of a neighbour's hits.")] = 1,
    limit: LimitOption = 20,
    where: WhereOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    overwrite: OverwriteOption = False,
    *,
    machine: Machine,
) -> None:
    """List the words whose contexts are most like a term's.

    Example: moodex similar my-index happy
    """
    from moodex.affect import similar_terms

    protect_table(out, format, "similar", overwrite)
    opened = open_index(context, index, where)
    with progress_bar("Counting contexts") as progress:
        table = similar_terms(opened, term, min_count=min_count, limit=limit, progress=progress)
    print_rows([table], format, out)


@with_groups
def matrix(
    context: typer.Context,
    index: IndexArgument,
    rows: Annotated[Path, typer.Option(help="One word or phrase a line, or a table of them.")],
    cols: Annotated[Path, typer.Option(help="The same, for the columns.")],
    out: Annotated[Path, typer.Option(help="A .csv, .npz or .parquet file.")],
    near: Annotated[int | None, typer.Option(metavar="K", help="Count NEAR/K, not AND.")] = None,
    at: Annotated[int | None, typer.Option(metavar="K", help="Count AT/K, not AND.")] = None,
    metric: Annotated[
        Metric, typer.Option(case_sensitive=False, help="What a cell holds.")
    ] = Metric.hits,
    window: Annotated[
        int | None, typer.Option(metavar="K", help="The context of cosine. By default 1.")
    ] = None,
    scope: ScopeOption = Scope.sentence,
    where: WhereOption = None,
    encoding: EncodingOption = "utf-8",
    overwrite: OverwriteOption = False,
    *,
    machine: Machine,
) -> None:
    """Count or compare every row term with every column term, in one pass.

    Example: moodex matrix my-index --rows words.txt --cols seeds.txt --near 5 --out hits.csv
    """
    from moodex.index import read_terms

    protect_output(out, "matrix", overwrite, rows, cols)
    terms = read_terms(rows, encoding), read_terms(cols, encoding)
    opened = open_index(context, index, where, scope)
    opened.matrix(*terms, near=near, at=at, scope=scope, metric=metric, window=window).save(out)
    say(f"{out}: {len(terms[0]):,} x {len(terms[1]):,} {metric}")
