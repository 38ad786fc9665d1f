"""The options that choose a corpus, and opening it."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from moodex.index import Index


class Scope(StrEnum):
    sentence = "sentence"
    document = "document"


ScopeOption = Annotated[Scope, typer.Option(help="What one hit is.")]
WhereOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="CONDITION",
        help="Only this sub-corpus: year>=1990, genre=news, source=FILE or a query. Repeatable.",
    ),
]

type Opener = Callable[[Path, tuple[str, ...], Scope], "Index"]
"""The shell puts one in the context, to lend commands the index that it holds open."""


def open_index(
    context: typer.Context, path: Path, where: Sequence[str] | None, scope: Scope = Scope.sentence
) -> Index:
    from moodex.index import Index

    opener: Opener | None = context.obj
    conditions = tuple(where or ())
    return (
        opener(path, conditions, scope) if opener else Index(path).where(*conditions, scope=scope)
    )
