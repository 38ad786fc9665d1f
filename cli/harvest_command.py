"""harvest. Libraries are imported inside, so that --help stays quick."""

import dataclasses
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from moodex.cli.machine import Machine, MemoryOption, SchedulerOption
from moodex.cli.output import FormatOption, print_rows, say
from moodex.cli.overwrite import protect_table
from moodex.cli.progress import duration, progress_bar
from moodex.errors import MoodexError

if TYPE_CHECKING:
    from moodex.harvest.source import Source

INCOMPLETE = 3
"""The exit status when some words failed."""


class SourceName(StrEnum):
    mediawiki = "mediawiki"
    searxng = "searxng"
    serper = "serper"
    local = "local"


def harvest(
    context: typer.Context,
    words: Annotated[
        Path,
        typer.Argument(metavar="WORDS", help="A word list, a spelling dictionary, or norms."),
    ],
    out: Annotated[Path, typer.Option(help="The harvest's folder. Give it again to resume.")],
    corpus: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="For local: files and folders, or an index."),
    ] = None,
    source: Annotated[SourceName, typer.Option(help="Where to look.")] = SourceName.mediawiki,
    url: Annotated[
        str | None, typer.Option(help="The endpoint itself, such as https://HOST/w/api.php.")
    ] = None,
    contact: Annotated[
        str | None, typer.Option(help="Your own e-mail address or user page. Wikimedia needs it.")
    ] = None,
    per_word: Annotated[int, typer.Option(help="The most snippets for one word.")] = 500,
    lang: Annotated[str, typer.Option(help="The language, which also picks the Wikipedia.")] = "en",
    texts: Annotated[
        bool, typer.Option("--texts", help="WORDS holds texts: harvest every word in them.")
    ] = False,
    column: Annotated[str | None, typer.Option(help="The column of WORDS to read.")] = None,
    encoding: Annotated[str, typer.Option(help="Of WORDS, such as cp1252.")] = "utf-8",
    rate: Annotated[
        float | None, typer.Option(help="Requests a second. By default 3.3 for a wiki, or 5.")
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, help="Requests at a time (1 for a wiki, or 4), or local's workers."),
    ] = None,
    memory: MemoryOption = None,
    scheduler: SchedulerOption = None,
    timeout: Annotated[
        float | None, typer.Option(help="Seconds for a whole reply. By default 30.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="For local's sample. By default 0.")] = None,
    presplit: Annotated[
        bool, typer.Option("--presplit", help="For local: each line or record is one sentence.")
    ] = False,
    corpus_column: Annotated[
        str | None, typer.Option(help="For local: a record's text field, if not contents or text.")
    ] = None,
    corpus_encoding: Annotated[str | None, typer.Option(help="Of local's files.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only tell the requests and the time still needed.")
    ] = False,
    report: Annotated[
        Path | None, typer.Option(help="Write each word's snippets and status to this table.")
    ] = None,
    format: FormatOption = None,
) -> None:
    """Collect snippets for each word, from a search service or from files.

    The exit status is 0 when every word is done, and 3 when some failed. After that, or any
    interruption, the same command goes on.

    Example: moodex harvest words.txt --out my-harvest --contact YOUR-EMAIL
    """
    if source == SourceName.local:
        context.with_resource(Machine(jobs, memory, scheduler).applied())
    elif memory is not None or scheduler is not None:
        raise MoodexError(f"--source {source} takes no --memory or --scheduler: leave them out")
    import polars as pl

    from moodex import harvest as library

    web = {"contact": contact, "rate": rate, "timeout": timeout}
    local = {
        "seed": seed,
        "presplit": presplit or None,
        "corpus-column": corpus_column,
        "corpus-encoding": corpus_encoding,
    }
    own_files = [path for path in (None if texts else words, report) if path]
    chosen = _source(source, url, corpus or [], own_files, web, local, language=lang, jobs=jobs)
    if report:
        protect_table(report, None, "harvest report", None, words, *corpus or [], option="--report")
        if out.resolve() in report.resolve().parents:
            raise MoodexError(f"{report} would be indexed with the harvest: put it outside {out}")
    vocabulary = library.read_vocabulary(words, texts=texts, column=column, encoding=encoding)

    if dry_run:
        estimate = library.estimate_harvest(vocabulary, out, chosen, per_word=per_word)
        row = dataclasses.asdict(estimate) | {"seconds": round(estimate.seconds)}
        print_rows([pl.DataFrame([row])], format)
        cost = f"up to {estimate.requests:,} requests, " if estimate.requests else "no requests, "
        pace = ", or longer if replies are slow" if estimate.requests else ""
        say(f"{estimate.words:,} words to do: {cost}about {duration(estimate.seconds)}{pace}")
        return

    try:
        with progress_bar("Harvesting", logged=True) as progress:
            coverage = library.harvest(
                vocabulary, out, chosen, per_word=per_word, progress=progress
            )
    except KeyboardInterrupt:
        say(f"{out}: interrupted; the same command goes on from here")
        raise
    if report:
        print_rows([coverage.table], None, report)
    names = "words", "done", "empty", "thin", "failed", "snippets"
    print_rows([pl.DataFrame([{name: getattr(coverage, name) for name in names}])], format)
    if coverage.complete:
        say(f"{out}: complete: {coverage}")
        return
    word, reason = coverage.table.filter(status="failed").select("word", "reason").row(0)
    say(f"{out}: {coverage}; {word!r} failed with: {reason}. Run the same command again")
    raise typer.Exit(INCOMPLETE)


def _source(
    name: SourceName,
    url: str | None,
    corpus: list[Path],
    own_files: list[Path],
    web: dict[str, Any],
    local: dict[str, Any],
    **shared: Any,
) -> Source:
    """The source with its options. One that it would ignore is a mistake."""
    from moodex import harvest as library

    is_local = name == SourceName.local
    if corpus and not is_local:
        raise MoodexError(
            f"{corpus[0]}: give one file of WORDS, or add --source local to read this"
        )
    own, other = (local, web) if is_local else (web, local)
    for option, value in other.items():
        if value is not None and option != "contact":
            raise MoodexError(f"--source {name} takes no --{option}: leave it out")
    options = {
        key.removeprefix("corpus-"): value for key, value in own.items() if value is not None
    }
    if is_local:
        paths = [*corpus, Path(url)] if url else corpus
        return library.Local(paths, without=own_files, **options, **shared)
    if name == SourceName.mediawiki:
        return library.MediaWiki(url, **options, **shared)
    service = library.SearXNG if name == SourceName.searxng else library.Serper
    return service(url, **options, **shared)
