"""Groups of options that several commands share."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any

from moodex.cli.machine import Machine


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """A parameter whose type is a dataclass shows Typer that class's fields as options.

    A `Machine` is applied while the command runs.
    """
    shown: list[inspect.Parameter] = []
    groups: dict[str, Any] = {}
    for parameter in inspect.signature(command).parameters.values():
        if isinstance(kind := parameter.annotation, type) and dataclasses.is_dataclass(kind):
            groups[parameter.name] = kind
            shown += inspect.signature(kind).parameters.values()
        else:
            shown.append(parameter)

    @functools.wraps(command)
    def run(**options: Any) -> None:
        built = {
            name: kind(
                **{field.name: options.pop(field.name) for field in dataclasses.fields(kind)}
            )
            for name, kind in groups.items()
        }
        with built.get("machine", Machine()).applied():
            command(**options, **built)

    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in shown]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
