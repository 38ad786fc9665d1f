"""Choosing a lexicon's rows by conditions such as `valence>7`, for experimental stimuli."""

import functools
import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex.affect.layouts import DEVIATION, DOMAIN_HITS, GENERAL, Scale, find_detail_column
from moodex.errors import MoodexError
from moodex.index.tokens import Term

_FILTER = re.compile(r"([^<>=!]+)(<=?|>=?|==?|!=)([^<>=!]+)")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)")
_COMPARISONS: dict[str, Callable[..., pl.Series]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
}
_SOURCES = ("human", "adapted", "estimated")
_OF_TERMS = ("hits", "frequency", "length", "words", "source")


@dataclass(frozen=True)
class _Filter:
    name: str
    compare: Callable[..., pl.Series]
    value: float | str


def parse_filters(
    filters: Sequence[str], scales: Mapping[str, Scale], has_deviations: bool, is_adapted: bool
) -> list[_Filter]:
    """They are checked against the lexicon's dimensions, on the scales that it is shown on."""
    uncertain = ["uncertainty", *(name + DEVIATION for name in scales)]
    adapted = [DOMAIN_HITS, *(name + GENERAL for name in scales)] * is_adapted
    known = [*adapted, *scales, *(f"abs({name})" for name in scales), *uncertain, *_OF_TERMS]
    parsed = []
    for text in [filters] if isinstance(filters, str) else filters:
        match, place = _FILTER.fullmatch(text.lower().replace("−", "-")), f"--filter {text[:60]!r}"
        name, sign, value = map(str.strip, match.groups()) if match else ("", "", "")
        if name and name not in known:
            choices = ", ".join([*scales, *uncertain[:2], *_OF_TERMS, *adapted[:2]])
            raise MoodexError(f"{place}: there is no {name[:40]!r}: choose from {choices}")
        if name in uncertain and not has_deviations:
            raise MoodexError(
                f"{place}: these estimates have no uncertainty: use the default model"
            )
        if name == "source" and value in _SOURCES and sign in ("=", "==", "!="):
            parsed.append(_Filter(name, _COMPARISONS[sign], value))
            continue
        if name == "source" or not _NUMBER.fullmatch(value):
            raise MoodexError(
                f"{place} is not one comparison: "
                "write it as 'valence>=0.5', 'hits>1000' or 'source=human', in quotation marks"
            )
        low, high = scales.get(name, (-math.inf, math.inf))
        if not low <= float(value) <= high:
            raise MoodexError(
                f"{place}: the ratings run from {low:g} to {high:g}: "
                "change the number, or the scale with --to-scale LOW HIGH"
            )
        parsed.append(_Filter(name, _COMPARISONS[sign], float(value)))
    return parsed


def passing(
    table: pl.DataFrame,
    filters: Sequence[str],
    scales: Mapping[str, Scale],
    terms: Sequence[Term],
    human: NDArray[np.bool_],
) -> pl.Series:
    """Which rows pass every filter. A human rating counts as certain."""
    if not filters:
        return pl.repeat(True, len(table), eager=True)
    facts = {
        "hits": table["hits"],
        "frequency": table["hits"],
        "length": table["term"].str.normalize().str.len_chars(),
        "words": pl.Series([*map(len, terms)], dtype=pl.Int64),
        "source": table["source"].str.replace(" .*", ""),
    }
    for i, (name, ends) in enumerate(scales.items()):
        facts[name] = table[name]
        facts[f"abs({name})"] = (table[name] - sum(ends) / 2).abs().round(9)
        certain = np.flatnonzero(human[:, i])
        facts[name + DEVIATION] = table[name + DEVIATION].clone().scatter(certain, 0)
    facts["uncertainty"] = pl.DataFrame([facts[d + DEVIATION] for d in scales]).max_horizontal()
    if is_adapted := bool(find_detail_column(table.columns, next(iter(scales)), GENERAL)):
        facts = table.to_dict() | facts
    lacks_deviations = (facts["source"] == "estimated") & facts["uncertainty"].is_null()
    parsed = parse_filters(filters, scales, not lacks_deviations.any(), is_adapted)
    return functools.reduce(operator.and_, (f.compare(facts[f.name], f.value) for f in parsed))
