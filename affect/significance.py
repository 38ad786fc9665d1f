"""Confidence intervals and paired tests. Each gives None where it is undefined."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from moodex.index.similarity import Numbers

type Interval = tuple[float | None, float | None]

_Z = special.ndtri(0.975)
"""All intervals are at 95%."""


def agreement(truth: Numbers, guess: Numbers) -> dict[str, float | None]:
    """Correlation and accuracy, with their intervals."""
    r, right, count = correlation(truth, guess), int(same_side(truth, guess).sum()), len(truth)
    names = "r_low", "r_high", "accuracy_low", "accuracy_high"
    ends = *correlation_interval(r, count), *share_interval(right, count)
    return {"r": r, "accuracy": right / count if count else None} | dict(
        zip(names, ends, strict=True)
    )


def paired_tests(truth: Numbers, guess: Numbers, rival: Numbers) -> dict[str, float | None]:
    return {
        "p_t": shown_chance(paired_t_test(truth, guess, rival)),
        "p_mcnemar": shown_chance(mcnemar_test(same_side(truth, guess), same_side(truth, rival))),
    }


def shown_chance(p: float | None) -> float | None:
    return p and float(f"{p:.3g}")


def same_side(truth: Numbers, guess: Numbers) -> NDArray[np.bool_]:
    """Zero counts as positive."""
    return np.equal(truth >= 0, guess >= 0)


def correlation(truth: Numbers, guess: Numbers) -> float | None:
    is_defined = len(truth) and np.ptp(truth) and np.ptp(guess)
    return float(np.corrcoef(truth, guess)[0, 1]) if is_defined else None


def correlation_interval(r: float | None, count: int) -> Interval:
    """By Fisher's transformation."""
    if r is None or count <= 3:
        return None, None
    step = np.tanh(_Z / np.sqrt(count - 3))  # tanh(atanh(r) ± x), which is finite at r = 1
    return float((r - step) / (1 - r * step)), float((r + step) / (1 + r * step))


def share_interval(right: int, count: int) -> Interval:
    """Wilson's."""
    if not count:
        return None, None
    middle, reach = right + _Z**2 / 2, _Z * np.sqrt(right * (count - right) / count + _Z**2 / 4)
    return float((middle - reach) / (count + _Z**2)), float((middle + reach) / (count + _Z**2))


def paired_t_test(truth: Numbers, guess: Numbers, rival: Numbers) -> float | None:
    """Right-sided: the p of `guess` correlating no better than `rival`.

    A pair is one term's two squared errors in standard scores. Their mean is 2 (1 - r), so
    the scale of a model's ratings does not matter.
    """
    if not (len(truth) and all(map(np.ptp, (truth, guess, rival)))):
        return None
    human, ours, theirs = ((v - v.mean()) / v.std() for v in (truth, guess, rival))
    gains = (theirs - human) ** 2 - (ours - human) ** 2
    if np.ptp(gains) < 1e-9:
        return None
    t = gains.mean() / gains.std(ddof=1) * np.sqrt(len(gains))
    return float(special.stdtr(len(gains) - 1, -t))


def mcnemar_test(right: NDArray[np.bool_], rival_right: NDArray[np.bool_]) -> float | None:
    """Exact and two-sided: the p of two classifiers being right equally often."""
    if not len(right):
        return None
    wins, losses = int((right & ~rival_right).sum()), int((rival_right & ~right).sum())
    return min(1.0, 2 * float(special.bdtr(min(wins, losses), wins + losses, 0.5)))
