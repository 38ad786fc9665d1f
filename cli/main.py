"""The `moodex` program and its commands."""

import gc
import os
import signal
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from moodex.cli import (
    adapt_command,
    demo_command,
    evaluate_commands,
    harvest_command,
    index_commands,
    label_commands,
    lexicon_commands,
    norms_command,
    query_commands,
    score_command,
    sentence_commands,
    serve_command,
    shell_command,
)
from moodex.cli.reporting import reported
from moodex.errors import MoodexError


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Some commands take several columns. The others must not quietly keep just the last."""
        options = args[: args.index("--")] if "--" in args else args
        given = sum(option.partition("=")[0] == "--column" for option in options)
        if given > 1 and any(p.name == "column" and not p.multiple for p in self.params):
            raise MoodexError(f"{self.name} takes one --column: give only that")
        return super().parse_args(ctx, args)


app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
evaluate = typer.Typer(help="Measure accuracy.\n\nExample: moodex evaluate words my-index")
evaluate.command("words")(evaluate_commands.evaluate_words)
evaluate.command("seeds")(evaluate_commands.evaluate_seeds)
evaluate.command("sentences", cls=_Command)(sentence_commands.evaluate_sentences)
evaluate.command("labels", cls=_Command)(label_commands.evaluate_labels)
app.add_typer(evaluate, name="evaluate")
for command in (
    demo_command.demo,
    harvest_command.harvest,
    index_commands.index,
    index_commands.info,
    index_commands.check,
    query_commands.count,
    query_commands.search,
    query_commands.collocates,
    query_commands.frequencies,
    query_commands.similar,
    query_commands.matrix,
    shell_command.shell,
    serve_command.serve,
    norms_command.norms,
    lexicon_commands.lexicon,
    lexicon_commands.explain,
    lexicon_commands.export,
    adapt_command.adapt,
    score_command.score,
    sentence_commands.fit,
    label_commands.train,
    label_commands.classify,
):
    app.command(cls=_Command)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"moodex {version('moodex')}")
        raise typer.Exit


@app.callback()
def _moodex(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """How words and texts feel, learnt from your own corpus. Start with: moodex demo"""


def run(arguments: list[str]) -> int:
    """Run a command line and return its exit status."""

    def work() -> int | None:
        "".join(arguments).encode()
        status: int | None = app(arguments or ["--help"], prog_name="moodex", standalone_mode=False)
        return status

    try:
        return reported(work)
    except BrokenPipeError:  # As in `moodex score ... | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def main() -> None:
    # Unwind on a plain `kill` as on Ctrl-C, so that unfinished files are removed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    gc.set_threshold(100_000)  # Importing the libraries makes many objects, and no garbage.
    status = run(sys.argv[1:])
    gc.freeze()  # Spares the exit a walk through every object of the libraries.
    sys.exit(status)
