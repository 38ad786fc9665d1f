"""serve. Libraries are imported inside, so that --help stays quick."""

import os
from pathlib import Path
from typing import Annotated

import typer

from moodex import limits
from moodex.cli.groups import with_groups
from moodex.cli.output import IndexArgument, say
from moodex.cli.progress import progress_bar
from moodex.cli.rating_options import ModelOptions, NormsOptions
from moodex.cli.reporting import renaming, say_notes
from moodex.cli.selection import WhereOption, open_index


@with_groups
def serve(
    context: typer.Context,
    index: IndexArgument,
    *,
    lexicon: Annotated[
        list[Path] | None, typer.Option(help="A lexicon to show. Repeat it to compare several.")
    ] = None,
    lexicon_scale: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="LOW HIGH", help="Of lexica that state no scale."),
    ] = None,
    lexicon_encoding: Annotated[str, typer.Option(help="Of the lexica.")] = "utf-8",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    open_browser: Annotated[bool, typer.Option("--open", help="Open it in your browser.")] = False,
    host: Annotated[
        str, typer.Option(help="Listen here. Any but loopback needs MOODEX_TOKEN or --token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(help="Ask for this password. MOODEX_TOKEN keeps it from other users' eyes."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Also answer under this name. Repeatable."),
    ] = None,
    time_limit: Annotated[
        float, typer.Option(min=0.1, max=3600, metavar="SECONDS", help="For one request.")
    ] = limits.REQUEST_SECONDS,
    where: WhereOption = None,
    norms: NormsOptions,
    model: ModelOptions,
) -> None:
    """Explore an index and its lexica in a browser, or through an HTTP API.

    A rating's reasons come from the first lexicon's human ratings, or from --norms or --model.

    Example: moodex serve my-index --lexicon lexicon.csv --open
    """
    import webbrowser

    from moodex.cli.explorer.access import Access
    from moodex.cli.explorer.holdings import Holdings, read_lexica
    from moodex.cli.explorer.server import listening, serve_until_stopped

    token = token or os.environ.get("MOODEX_TOKEN") or None
    access = Access(host, token, tuple(allow_host or ()))
    with listening(access, port) as (listener, url):
        opened = open_index(context, index, where)
        with renaming({"--scale": "--lexicon-scale", "--encoding": "--lexicon-encoding"}):
            lexica = read_lexica(opened, lexicon or [], lexicon_scale, lexicon_encoding)
        holdings = Holdings(opened, lexica, model.chosen(norms), norms.read())
        with progress_bar("Preparing queries") as progress:
            opened.warm(progress)
        say_notes()

        def announce() -> None:
            print(url, flush=True)
            login = " Sign in with any name, and the token as the password." * bool(token)
            say(f"Open that address in a browser.{login} Ctrl-C stops the explorer.")
            if open_browser:
                webbrowser.open(url)

        serve_until_stopped(holdings, access, listener, time_limit, announce)
