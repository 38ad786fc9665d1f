"""Which word model to fit, and its options. docs/models.md explains them."""

import dataclasses
import operator
from dataclasses import dataclass
from typing import Any

from moodex import limits
from moodex.errors import MoodexError
from moodex.index.query import checked_distance, distance_range

CHOICES = {
    "model": ("default", "paper", "turney"),
    "metric": ("cosine", "jaccard", "dice", "pmi", "google"),
    "kernel": ("linear", "exp", "log", "sqrt"),
    "selection": ("rating", "frequency", "wrapper"),
    "scope": ("sentence", "document"),
}
"""The first of each is the default."""
NUMBERS = ("seeds", "window", "near", "at")
_DISTANCE = {"near", "at", "scope"}
_PAPER = {"metric", "kernel", "seeds", "selection"}


@dataclass(frozen=True)
class Method:
    """An option that is None has its default."""

    model: str = "default"
    _: dataclasses.KW_ONLY
    encoder: str | None = None
    metric: str | None = None
    window: int | None = None
    near: int | None = None
    at: int | None = None
    scope: str | None = None
    kernel: str | None = None
    seeds: int | None = None
    selection: str | None = None

    def __post_init__(self) -> None:
        for name, value in self.options().items():  # Paths and NumPy's numbers become plain.
            plain = operator.index(value) if name in NUMBERS else str(value)
            object.__setattr__(self, name, plain)
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise MoodexError(f"there is no {name} {value!r}: choose from {', '.join(choices)}")
        for name in unused_options(self.options()):
            raise MoodexError(f"--{name} {_misplaced(name, self.model)}")
        distance_range(self.near, self.at)
        if self.window is not None:
            checked_distance(self.window)
        if self.seeds is not None and not 1 <= self.seeds <= limits.SEEDS:
            raise MoodexError(f"give 1 to {limits.SEEDS:,} --seeds, not {self.seeds}")
        if self.encoder is not None and not self.encoder.strip():
            raise MoodexError("--encoder is empty: name a Hugging Face model or a folder")

    def options(self) -> dict[str, Any]:
        """The model, and the options that were given."""
        return {name: value for name, value in vars(self).items() if value is not None}

    def __str__(self) -> str:
        _, *options = self.options().items()
        return " ".join([self.model, *(f"{name}={value}" for name, value in options)])


def as_method(model: str | Method) -> Method:
    if not isinstance(model, (str, Method)):
        raise MoodexError(
            f"a model cannot be a {type(model).__name__} here: give a name or a Method"
        )
    return Method(model) if isinstance(model, str) else model


def unused_options(options: dict[str, Any]) -> list[str]:
    """Those that mean nothing to the model and metric among them."""
    counted = {"window"} if options.get("metric", "cosine") == "cosine" else _DISTANCE
    used = {"paper": _PAPER | counted, "turney": _DISTANCE}.get(options["model"], {"encoder"})
    return [name for name in options if name not in {"model", *used}]


def _misplaced(option: str, model: str) -> str:
    if option == "encoder":
        return f"is for the default model: leave out it or --model {model}"
    if model != "paper":
        metric = " --metric google" * (option in _DISTANCE)
        return f"is not an option of the {model} model: add --model paper{metric}"
    if option == "window":
        return "is for the metric cosine: for the others, give --near or --at"
    return "is for a co-occurrence metric: add --metric google, or give --window"
