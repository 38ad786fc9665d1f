"""How to adapt. docs/adaptation.md explains the options."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace

from moodex.errors import MoodexError

KEYWORDS, PERPLEXITY, DIFFERENCE, NONE = CRITERIA = ("keywords", "perplexity", "difference", "none")
PAPER_KEYWORDS = 20


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What is left out is chosen by a rule, or by cross-validation if there are labels."""

    select: Sequence[str] = ()
    top: int | None = None
    keywords: Sequence[str] = ()
    perplexity: float | None = None
    share: float | None = None
    mixture: float | None = None
    fallback: float | None = None
    own_texts: bool = True

    def __post_init__(self) -> None:
        for name in "select", "keywords":
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))
        for name in set(self.select).difference(CRITERIA):
            raise MoodexError(f"there is no criterion {name!r}: choose from {', '.join(CRITERIA)}")
        for is_wrong, message in self._mistakes():
            if is_wrong:
                raise MoodexError(message)

    def criteria(self) -> tuple[str, ...]:
        """Those named, and those that the other options imply."""
        named = {*self.select}
        named |= {KEYWORDS} if self.top is not None or self.keywords else set()
        named |= {PERPLEXITY} if self.perplexity is not None else set()
        if not named or (self.share is not None and PERPLEXITY not in named):
            named.add(DIFFERENCE)
        return tuple(name for name in CRITERIA if name in named)

    def ranking(self) -> str | None:
        return next((name for name in self.criteria() if name in (PERPLEXITY, DIFFERENCE)), None)

    def selecting(self) -> Recipe:
        """Only what bears on the sub-corpus."""
        return replace(self, mixture=None, fallback=None)

    def __str__(self) -> str:
        """As options of the command. The user's keywords are listed elsewhere."""
        numbers = {name: getattr(self, name) for name in _NUMBERS}
        return " ".join(
            [f"--select {name}" for name in self.criteria()]
            + [f"--{name} {value:.15g}" for name, value in numbers.items() if value is not None]
            + ["--no-own-texts"] * (not self.own_texts)
        )

    def _mistakes(self) -> list[tuple[bool, str]]:
        def outside(value: float | None, low: float, high: float = math.inf) -> bool:
            return value is not None and not (low <= value <= high and math.isfinite(value))

        criteria = self.criteria()
        return [
            (self.top is not None and operator.index(self.top) < 1, "give --top 1 or more"),
            (outside(self.perplexity, 1), "give a --perplexity of 1 or more, such as 1000"),
            (
                outside(self.share, 0, 1) or self.share == 0,
                "give a --share above 0 and up to 1, such as 0.05 for 5%",
            ),
            (outside(self.mixture, 0, 1), "give a --mixture from 0 to 1, such as 0.8"),
            (outside(self.fallback, 0), "give a --fallback of 0 hits or more"),
            (
                self.fallback is not None and self.mixture is None,
                "--fallback is for a fixed mixture: add --mixture",
            ),
            (
                self.top is not None and bool(self.keywords),
                "--top finds keywords: give either it, or your own",
            ),
            (
                self.perplexity is not None and self.share is not None,
                "--perplexity and --share both say where to cut: give one",
            ),
            (
                {PERPLEXITY, DIFFERENCE} <= {*criteria},
                "sentences are ranked by perplexity or by difference: give one",
            ),
            (
                NONE in criteria and len(criteria) > 1,
                "--select none takes no sentence of the index: leave out it, or the other criteria",
            ),
        ]


_NUMBERS = ("top", "perplexity", "share", "mixture", "fallback")
