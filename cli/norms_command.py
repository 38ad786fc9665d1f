"""norms. Libraries are imported inside, so that --help stays quick."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moodex.cli.output import (
    Format,
    FormatOption,
    OverwriteOption,
    chosen_format,
    print_lines,
    print_rows,
    say,
)
from moodex.cli.overwrite import protect_output, protect_table
from moodex.errors import MoodexError

if TYPE_CHECKING:
    import polars as pl


def norms(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Download these. By default, list all.")
    ] = None,
    url: Annotated[str | None, typer.Option(help="Of a copy, in place of the publisher's.")] = None,
    sha256: Annotated[
        str | None, typer.Option(metavar="DIGITS", help="The download's checksum, if you know it.")
    ] = None,
    format: FormatOption = None,
    out: Annotated[
        Path | None, typer.Option(help="Write to this file. For a download, by default NAME.csv.")
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """List the well-known norms with their terms of use, or download openly published ones.

    Example: moodex norms glasgow --out glasgow.csv
    """
    from moodex.affect import known_norms

    if name is not None and format:
        raise MoodexError("a download stays as it was published: leave out --format")
    if name is not None:
        return _download(name.lower(), url, sha256, out, overwrite)
    if url or sha256:
        raise MoodexError("--url and --sha256 are for a download: name the norms")
    table = known_norms()
    protect_table(out, format, "norms list", overwrite)
    if chosen_format(format, out) == Format.table:
        return print_lines(_paragraphs(table), out)
    return print_rows([table], format, out)


def _paragraphs(table: pl.DataFrame) -> Iterator[str]:
    """The rows are too wide for a terminal."""
    for name, language, rows, dimensions, source, terms, access in table.iter_rows():
        yield f"{name} ({language}): {rows:,} rows of {dimensions}"
        yield from (f"  Source: {source}", f"  Terms:  {terms}", f"  To get: {access}", "")


def _download(
    name: str, url: str | None, sha256: str | None, out: Path | None, overwrite: bool
) -> None:
    from moodex.affect import download_norms
    from moodex.affect.published import openly_published
    from moodex.index.atomic import atomic_write

    about, download = openly_published(name)
    out = out or Path(name + download.suffix)
    if out.suffix.lower() != download.suffix:
        raise MoodexError(f"{name} comes as {download.suffix}: give --out a name that ends so")
    content = download_norms(name, url=url, sha256=sha256).read_bytes()
    is_unchanged = out.is_file() and out.read_bytes() == content
    protect_output(out, f"{name} norms", overwrite or is_unchanged)
    with atomic_write(out) as file:
        file.write(content)
    say(f"{out}: {about.dimensions}. Cite {about.source}. Terms: {about.terms_of_use}")
