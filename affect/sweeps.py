"""The settings of a sweep: every combination of some options' values."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from moodex import limits
from moodex.affect.method import NUMBERS, Method, unused_options
from moodex.errors import MoodexError

type Sweep = Mapping[str, Sequence[Any]]

CORPUS = "corpus"
"""The share of the index's sentences."""
SWEPT: dict[str, type] = {
    **dict.fromkeys(("model", "encoder", "metric", "kernel", "selection", "scope"), str),
    **dict.fromkeys(NUMBERS, int),
    CORPUS: float,
}


@dataclass(frozen=True)
class Setting:
    method: Method
    corpus: float = 1.0

    def value(self, name: str) -> Any:
        return self.corpus if name == CORPUS else getattr(self.method, name)

    def __str__(self) -> str:
        return str(self.method) + f" {CORPUS}={self.corpus:g}" * (self.corpus < 1)


def settings_of(options: Mapping[str, Any], sweep: Sweep) -> list[Setting]:
    """The first option changes fastest. One that suits only some settings is left out of others."""
    for name, values in sweep.items():
        if name not in SWEPT or np.ndim(values) != 1 or not len(values):
            raise MoodexError(
                f"--sweep {name}: give values, as in seeds=100,300, for one of {', '.join(SWEPT)}"
            )
    if math.prod(map(len, sweep.values())) > limits.SWEEP_SETTINGS:
        raise MoodexError(
            f"a sweep has at most {limits.SWEEP_SETTINGS:,} settings: give fewer values"
        )
    names = list(sweep)[::-1]
    combinations = [
        {**options, **dict(zip(names, values, strict=True))}
        for values in itertools.product(*(sweep[name] for name in names))
    ]
    combinations = [{k: v for k, v in one.items() if v is not None} for one in combinations]
    shares = [float(combination.pop(CORPUS, 1)) for combination in combinations]
    if not all(0 < share <= 1 for share in shares):
        raise MoodexError("--sweep corpus takes shares of the index: give them as corpus=0.1,0.5,1")
    # An option that suits none stays, for `Method` to say why.
    never = set.intersection(*(set(unused_options(one)) for one in combinations))
    methods = (
        Method(**{k: v for k, v in one.items() if k in never or k not in unused_options(one)})
        for one in combinations
    )
    return list(dict.fromkeys(map(Setting, methods, shares, strict=True)))
