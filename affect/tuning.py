"""Choosing the default model's settings by leave-one-out error on its own training terms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from moodex.affect.ridge import Exact, kernel_of
from moodex.index.products import Floats

TUNING_TERMS = 1200

type Trial = tuple[Mapping[str, Floats], Floats]
"""Each kind of vector's cosines between some terms, and those terms' centred ratings."""

_ALTERNATIVES: dict[str, tuple[float, ...]] = {
    "enriched": (False,),
    "encoder": (0.0, 0.25, 0.75),
    "spelling": (0.0, 0.15),
    "ridge": (0.1, 0.03, 0.6, 1.5),
}


@dataclass(frozen=True)
class Settings:
    enriched: bool = True
    encoder: float = 0.0
    spelling: float = 0.04
    ridge: float = 0.25

    def shares(self) -> dict[str, float]:
        """Each kind of vector's part in the cosine."""
        meaning = 1 - self.spelling
        shares = {
            "enriched" if self.enriched else "contexts": meaning * (1 - self.encoder),
            "encoder": meaning * self.encoder,
            "spelling": self.spelling,
        }
        return {kind: share for kind, share in shares.items() if share}


def tune(trials: Sequence[Trial]) -> Settings:
    """One setting at a time. A default gives way only to what beats it by a standard error."""
    has_encoder = "encoder" in trials[0][0]
    best = Settings(encoder=0.5 * has_encoder)
    least = _errors(trials, best)
    for name, values in _ALTERNATIVES.items():
        for value in values if has_encoder or name != "encoder" else ():
            rival = replace(best, **{name: value})  # type: ignore[arg-type]
            errors = _errors(trials, rival)
            if (least - errors).mean() > (least - errors).std() / np.sqrt(len(errors)):
                best, least = rival, errors
    return best


def _errors(trials: Sequence[Trial], settings: Settings) -> Floats:
    """Each term's squared errors, as shares of their dimensions' variances."""
    errors = []
    for cosines, targets in trials:
        mixed = sum(cosines[kind] * share for kind, share in settings.shares().items())
        solver = Exact(kernel_of(np.asarray(mixed)), settings.ridge)
        missed = targets - solver.held_out(targets, solver.weights(targets), len(targets))
        errors.append((missed**2 / (targets.var(axis=0) + 1e-6)).sum(axis=1))
    return np.concatenate(errors)
