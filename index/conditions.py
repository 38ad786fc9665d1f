"""Conditions on a source file, a kept field or a saved selection, such as `year>=1990`."""

import functools
import logging
import operator
import re
from collections.abc import Callable, Sequence
from pathlib import Path, PurePath

import numpy as np
import polars as pl
import regex
from numpy.typing import NDArray

from moodex.errors import MoodexError
from moodex.index.deadline import require_time
from moodex.index.header import find_column
from moodex.index.manifest import FIELD_PREFIX, Manifest
from moodex.index.shard import Shard
from moodex.index.tokens import EMOTICON, PLACEHOLDERS
from moodex.index.wildcards import fits

_CONDITION = re.compile(r'([^"<>=!]+)(==?|!=|<=?|>=?)(.*)', re.DOTALL)
_ONLY_IN_QUERIES = regex.compile(rf"(?i)\S+://\S*|{'|'.join(PLACEHOLDERS)}|{EMOTICON}")
_SELECTION = "selection"
_BUILT_IN = ("source", "file", _SELECTION)
_ORDERS: dict[str, Callable[..., pl.Series]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_DATE = r"^[0-9]{4}-(?:0[1-9]|1[0-2])(?:$|-[0-3][0-9](?:$|[ Tt]))"
_EXACT_NUMBERS = 2**53
"""Longer ids would be rounded to the same float."""
_log = logging.getLogger(__name__)


def is_condition(text: str, manifest: Manifest) -> bool:
    """Whether a `--where` speaks of fields. `love <3` and `see <url>` are queries."""
    match = _CONDITION.fullmatch(text)
    if match and find_column([*manifest.fields, *_BUILT_IN], match[1]):
        return True
    return any(sign in _ONLY_IN_QUERIES.sub("", re.sub('"[^"]*"', "", text)) for sign in "<=>")


def meeting(
    text: str, shards: Sequence[Shard], manifest: Manifest, files: bool
) -> NDArray[np.bool_]:
    """For each sentence of the index, whether it meets conditions joined by AND and OR."""
    met = np.zeros(sum(shard.entry.sentences for shard in shards), bool)
    for alternative in _split("OR", text):
        parts = (_met(part, shards, manifest, files) for part in _split("AND", alternative))
        met |= functools.reduce(operator.and_, parts)
    return met


def selection_files(text: str) -> list[Path]:
    """Those that a `--where` may read."""
    parts = (_CONDITION.fullmatch(part) for part in _split("(?:AND|OR)", text))
    named = (match[3] for match in parts if match and find_column([_SELECTION], match[1]))
    return [Path(name.strip().strip('"')).expanduser() for name in named]


def _split(word: str, text: str) -> list[str]:
    return regex.split(rf'"[^"]*"(*SKIP)(*FAIL)|\s{word}\s', text)


def _met(
    condition: str, shards: Sequence[Shard], manifest: Manifest, files: bool
) -> NDArray[np.bool_]:
    require_time()
    match = _CONDITION.fullmatch(condition)
    name = match and find_column([*manifest.fields, *_BUILT_IN], match[1])
    if not match or not name:
        raise MoodexError(
            f"--where {condition.strip()[:60]!r}: expected FIELD=VALUE with one of the fields "
            f"{', '.join(dict.fromkeys([*manifest.fields, 'source']))}: index with --keep to store "
            "another, and give a query its own --where"
        )
    sign, value = match[2], match[3].strip()
    literal = len(value) > 1 and value[0] == value[-1] == '"'
    value = value[1:-1] if literal else value
    if name in manifest.fields:
        cells = pl.concat(shard.field(FIELD_PREFIX + name) for shard in shards).str.strip_chars()
        values = cells.fill_null("").unique().alias(name)
        fitting = (
            _ordered(values, sign, value) if sign in _ORDERS else _equal(values, value, literal)
        )
        met = cells.fill_null("").is_in(values.filter(fitting).implode()).to_numpy()
    elif sign in _ORDERS:
        raise MoodexError(f"--where {condition.strip()}: files have no order: use = or !=")
    elif name == _SELECTION and not files:
        raise MoodexError("a request cannot name a file: give the selection to serve --where")
    elif name == _SELECTION:
        from moodex.index.selections import read_selection  # Plain counts need no table reader.

        return read_selection(shards, Path(value).expanduser()) ^ (sign == "!=")
    else:
        numbers = pl.concat(shard.field("source") for shard in shards).to_numpy()
        met = _named_sources(manifest.sources, value, literal)[numbers]
    sizes = np.concatenate([shard.document_sizes() for shard in shards])
    return np.repeat(~met if sign == "!=" else met, sizes)


def _equal(values: pl.Series, wanted: str, literal: bool) -> pl.Series:
    """Unless the value is `literal`, case is ignored, `*` is a wildcard, and 1999.0 is 1999."""
    fitting = values == wanted
    if not literal:
        plain, pattern = _folded(values), _folded(pl.Series([wanted]))[0]
        fitting = fits(plain, pattern) if "*" in pattern else plain == pattern
        if sides := _comparable(values, wanted):
            known, bound = sides
            if isinstance(bound, str) or abs(bound) < _EXACT_NUMBERS:
                fitting |= (known == bound).fill_null(False)
    if not literal and "*" not in wanted and len(spellings := values.filter(plain == pattern)) > 1:
        examples = ", ".join(map(repr, spellings.sort().head(8)))
        _log.warning(
            f"{values.name}={wanted} keeps the spellings {examples}: "
            "put the value in quotation marks to keep one"
        )
    if not fitting.any():
        examples = ", ".join(repr(value[:30]) for value in values.sort().head(8))
        _log.warning(
            f"no document has the {values.name} {wanted!r}: there are, for example, {examples}"
        )
    return fitting


def _comparable(values: pl.Series, bound: str) -> tuple[pl.Series, str | float] | None:
    """Values and bound as numbers, or as ISO dates cut to the bound's length. Others are null."""
    is_date, asked = values.str.contains(_DATE), pl.Series([bound])
    if re.match(_DATE, bound):
        cut = _with_time(values).str.head(len(bound))
        return cut.set(~is_date, None), _with_time(asked)[0][: len(bound)]
    if (number := _numbers(asked)[0]) is None:
        return None
    return _numbers(values.str.head(4).zip_with(is_date, values)), number


def _with_time(dates: pl.Series) -> pl.Series:
    """Each day followed by a space and its time, which is midnight if it had none."""
    return dates.str.replace(r"^(.{10})$", "${1} 00:00:00").str.replace(r"^(.{10})[Tt]", "${1} ")


def _ordered(values: pl.Series, sign: str, bound: str) -> pl.Series:
    if not (sides := _comparable(values, bound)):
        raise MoodexError(f"--where {values.name}{sign}{bound}: compare with a number or a date")
    odd = values.filter(sides[0].is_null() & (values != ""))
    unclear = odd.filter(odd.str.contains("[0-9]"))
    if len(unclear):
        raise MoodexError(
            f"the {values.name} {unclear.min()!r} cannot be compared with {bound}: "
            "store plain numbers or dates like 2020-12-31, or select with ="
        )
    if len(odd):
        _log.warning(f"left out documents whose {values.name} is no number, such as {odd.min()!r}")
    return _ORDERS[sign](*sides).fill_null(False)


def _folded(texts: pl.Series) -> pl.Series:
    return texts.str.normalize("NFKC").str.to_lowercase()


def _numbers(texts: pl.Series) -> pl.Series:
    """A comma is a decimal one, except before three digits, where it could also mark thousands."""
    pointed = _folded(texts).str.replace("−", "-").str.replace(r",([0-9]{1,2}|[0-9]{4,})$", ".${1}")
    return pointed.cast(pl.Float64, strict=False).fill_nan(None)


def _named_sources(sources: list[str], wanted: str, literal: bool) -> NDArray[np.bool_]:
    """The files that a path, the end of a path, a folder or a pattern names."""
    names = pl.Series([f"/{PurePath(source).as_posix()}" for source in sources])
    path = f"/{PurePath(wanted).as_posix()}"
    named = names.str.ends_with(path) | names.str.contains(path + "/", literal=True)
    if not literal and "*" in wanted:
        tails = names.str.extract(f"((?:/[^/]*){{{path.count('/')}}})$")  # As many parts as it has.
        named |= fits(tails, path).fill_null(False)
    if not named.any() or not wanted:
        raise MoodexError(f"no indexed file is {wanted!r}: they are named like {sources[0]!r}")
    return named.to_numpy()
