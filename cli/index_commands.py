"""index, info and check. Libraries are imported inside, so that --help stays quick."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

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
    print_rows,
    say,
)
from moodex.cli.overwrite import protect_table
from moodex.cli.progress import progress_bar
from moodex.cli.selection import WhereOption, open_index
from moodex.errors import MoodexError


@with_groups
def index(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files and folders.")],
    out: Annotated[Path, typer.Option(help="The index folder to make.")],
    lang: Annotated[
        str | None, typer.Option(help="Of the text. By default en, or as the index has.")
    ] = None,
    presplit: Annotated[
        bool, typer.Option("--presplit", help="Each line or record is one sentence.")
    ] = False,
    column: Annotated[
        str | None, typer.Option(help="A record's text field, if not contents or text.")
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Store this field. Repeatable.")
    ] = None,
    encoding: EncodingOption = "utf-8",
    append: Annotated[bool, typer.Option("--append", help="Add to the index in --out.")] = False,
    dedupe: Annotated[
        bool, typer.Option("--dedupe", help="Leave out sentences that came before.")
    ] = False,
    allow_repeats: Annotated[
        bool, typer.Option("--allow-repeats", help="Index a file even if the index already has it.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the index in --out.")
    ] = False,
    *,
    machine: Machine,
) -> None:
    """Index text, JSONL and table files, plain or compressed.

    After an interruption, the same command goes on from the shards that were finished.

    Example: moodex index reviews/ news.jsonl.gz --out my-index
    """
    from moodex.index import build_index

    with _telling_what_is_kept(out), progress_bar("Indexing") as progress:
        built = build_index(
            paths,
            out,
            language=lang,
            presplit=presplit,
            column=column,
            keep=keep or (),
            encoding=encoding,
            append=append,
            dedupe=dedupe,
            allow_repeats=allow_repeats,
            overwrite=overwrite,
            progress=progress,
        ).info()
    say(
        f"{out}: {built.documents:,} documents, {built.sentences:,} sentences, "
        f"{built.tokens:,} tokens"
    )


@contextmanager
def _telling_what_is_kept(out: Path) -> Iterator[None]:
    from moodex.index.journal import Journal

    try:
        yield
    except (KeyboardInterrupt, MoodexError, SystemExit) as error:
        if count := len(Journal(out).names()):
            note = f"{out} keeps {count:,} finished shard(s) for the next run"
            if isinstance(error, MoodexError):
                raise MoodexError(f"{error} ({note})") from None
            say(f"interrupted; {note}")
        raise


def info(
    context: typer.Context,
    index: IndexArgument,
    where: WhereOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Show an index's size, language and format version.

    Example: moodex info my-index --format json
    """
    import polars as pl

    protect_table(out, format, "info", overwrite)
    facts = dataclasses.asdict(open_index(context, index, where).info())
    chosen = chosen_format(format, out)
    if chosen in (Format.json, Format.jsonl):
        format = Format.jsonl  # One object, not a list of one.
    else:
        facts["fields"] = " ".join(facts["fields"])
    if chosen == Format.table and not out:
        values = [f"{value:,}" if isinstance(value, int) else value for value in facts.values()]
        print_rows([pl.DataFrame({"property": list(facts), "value": values})], Format.table)
    else:
        print_rows([pl.DataFrame([facts])], format, out)


def check(
    index: IndexArgument,
    repair: Annotated[
        bool, typer.Option("--repair", help="Rebuild damaged Lucene parts and postings.")
    ] = False,
    format: FormatOption = None,
    out: OutOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Verify every file of an index, and that Lucene's counts agree with moodex's.

    Example: moodex check my-index --repair
    """
    from moodex.index.check import DAMAGED, REPAIRED, check_index

    protect_table(out, format, "check", overwrite)
    with progress_bar("Checking") as progress:
        parts = check_index(index, repair=repair, progress=progress)
    print_rows([parts], format, out)
    damaged = parts.filter(status=DAMAGED)["part"]
    if len(damaged):
        derived = damaged.str.contains("/lucene$|^cache/").all() and not repair
        remedy = "run moodex check --repair" if derived else "restore it, or index again"
        raise MoodexError(
            f"{index}: {len(damaged)} damaged part(s), such as {damaged[0]}: {remedy}"
        )
    repaired = len(parts.filter(status=REPAIRED))
    say(f"{index} is sound" + (f", with {repaired} part(s) repaired" if repaired else ""))
