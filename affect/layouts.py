"""Which columns of a table hold the terms and the ratings, and on what scale if that is known."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodex.affect.scales import UNIT_SCALE, is_on_unit_scale
from moodex.affect.scales import Scale as Scale
from moodex.errors import MoodexError
from moodex.index.header import as_numbers, find_column, is_number
from moodex.index.terms import is_numeric

VALENCE, AROUSAL = "valence", "arousal"
AFFECT = (VALENCE, AROUSAL, "dominance")
VALENCE_SYNONYMS = {
    *("valence", "valenz", "sentiment", "polarity", "pleasantness", "happiness", "evaluation"),
    *("score", "rating", "value"),
}

LEXICON_MARK = "moodex_lexicon"
"""The column of a moodex lexicon that holds its format version."""
TONE, CORPUS_TOKENS = "embedded_tone", "corpus_tokens"
LEXICON_DETAILS = ("hits", "source", TONE, "language", CORPUS_TOKENS, "tokenizer", LEXICON_MARK)
DOMAIN_HITS = "domain_hits"
"""Only an adapted lexicon has this column."""
SUB_CORPUS = "sub_corpus"
"""Only the lexicon of a sub-corpus has this column."""
LEXICON_VERSION, ADAPTED_VERSION, PLAIN_VERSION = 5, 4, 3
"""A lexicon is written in the earliest version that has all of its columns."""
DEVIATION, SCALE, GENERAL, ESTIMATE = "_sd", "_scale", "_general", "_estimate"
"""In a lexicon, a dimension's name with one of these endings heads a detail of that dimension."""
_OPTIONAL_DETAIL_MARKS = {GENERAL: DOMAIN_HITS, ESTIMATE: SUB_CORPUS}


@dataclass(frozen=True)
class RatingColumn:
    dimension: str
    column: str
    scale: Scale | None = None


def _on(scale: Scale, **columns: str) -> list[RatingColumn]:
    return [RatingColumn(dimension, column, scale) for dimension, column in columns.items()]


# A layout is recognised by its first column. The names with a colon come from `header_for`.
_PUBLISHED = {
    "Warriner": _on((1, 9), valence="V.Mean.Sum", arousal="A.Mean.Sum", dominance="D.Mean.Sum"),
    "Glasgow": _on((1, 9), valence="Valence.M", arousal="Arousal.M", dominance="Dominance.M")
    + _on(
        (1, 7),
        concreteness="Concreteness.M",
        imageability="Imag.M",
        familiarity="Familiarty.M",  # sic
        age_of_acquisition="AoA.M",
        size="Size.M",
        gender="Gender.M",
    ),
    "BAWL-R": _on((-3, 3), valence="EMO_MEAN")
    + _on((1, 5), arousal="AROUSAL_MEAN")
    + _on((1, 7), imageability="IMAGE_MEAN"),
    "Moors": _on((1, 7), valence="M V", arousal="M A", dominance="M P"),
    "ANEW": _on((1, 9), valence="ValMn", arousal="AroMn", dominance="DomMn"),
    "VADER": _on((-4, 4), valence="vader:mean"),
}
_HEADERLESS_LAYOUTS = {
    2: ["word", VALENCE],  # AFINN
    4: ["word", *AFFECT],  # NRC-VAD 1
    9: ["word", "number", "ValMn", "ValSD", "AroMn", "AroSD", "DomMn", "DomSD", "frequency"],
}
"""By their numbers of columns."""
_STADTHAGEN_MARK = "%ValenceRaters"
"""Its rating columns have names that any norms might use, so this column marks the layout."""
_MIN_PUBLISHED_TERMS = 1000

_GLASGOW_HEADS = {
    "AROU": "Arousal",
    "VAL": "Valence",
    "DOM": "Dominance",
    "CNC": "Concreteness",
    "IMAG": "Imag",
    "FAM": "Familiarty",
    "AOA": "AoA",
    "SIZE": "Size",
    "GEND": "Gender",
}
_MEASURES = ["M", "SD", "N"]

_MEAN = re.compile(r"^(?:mean|m)[ ._-]+|[ ._-]*mean$|[ ._-]+m$")
_NOT_A_RATING = re.compile(
    r"^(?:column_\d+|no\.?|nr\.?|number|row|rank|hits|length|letters|tokenizer)$|%"
    r"|(?:^|[ ._(-])(?:id|index|n|count|se|var|variance)(?:$|[ ._)-])"
    r"|(?:sd|std|stdev|raters)(?:$|[ ._)-])|^(?:sd|std)|freq"
)


def header_for(row: list[str]) -> list[str] | None:
    """Column names for a table of ratings with no header, if `row` is a row of one.

    Only the columns of the published layouts get names that make them dimensions.
    """
    names = [f"column_{i}" for i in range(1, len(row) + 1)]
    indices = [i for i, cell in enumerate(row) if cell.strip()]
    if len(row) in _HEADERLESS_LAYOUTS and row[-1].strip() and is_number(row[1]):
        indices = [*range(len(row))]  # An empty cell here is a missing value, not a spare column.
    cells = [row[i] for i in indices]
    if len(cells) == 3 and not is_number(cells[1]) and is_number(cells[2]):
        known = ["word", "category"]  # NRC EmoLex
    elif len(cells) < 2 or not is_number(cells[1]):
        return None
    elif len(cells) == 4 and cells[3].startswith("["):
        known = ["word", "vader:mean", "sd", "ratings"]
    else:
        known = _HEADERLESS_LAYOUTS.get(len(cells), ["word"])
    for i, name in zip(indices, known, strict=False):
        names[i] = name
    return names


def joined_header(cells: pl.DataFrame) -> dict[str, str]:
    """New names, if the header is the publisher's of the Glasgow norms: `VAL` over `M, SD, N`."""
    names, below = cells.columns, [c.strip().upper() for row in cells[:1].rows() for c in row]
    return {
        names[i + step]: f"{head}.{measure}"
        for i, name in enumerate(names)
        if (head := _GLASGOW_HEADS.get(name.upper())) and below[i : i + 3] == _MEASURES
        for step, measure in enumerate(_MEASURES)
    }


def rating_columns(path: Path, cells: pl.DataFrame, terms: str) -> list[RatingColumn]:
    names = [name for name in cells.columns if name != terms]
    if find_column(names, LEXICON_MARK):
        if is_lexicon_detail(terms, names):
            raise MoodexError(f"{path} has lost its column term: put it back")
        return [
            RatingColumn(name.lower(), name, _stated_scale(path, cells, name))
            for name in names
            if not is_lexicon_detail(name, names) and is_numeric(cells[name], name[:7] != "column_")
        ]
    for layout in _PUBLISHED.values():
        if find_column(names, layout[0].column):
            return [
                RatingColumn(known.dimension, found, known.scale)
                for known in layout
                if (found := find_column(names, known.column))
            ]
    plain: dict[str, RatingColumn] = {}
    for name in names:
        dimension = _MEAN.sub("", name.lower()) or "valence"
        if dimension in AFFECT or (is_numeric(cells[name]) and not _NOT_A_RATING.search(dimension)):
            plain.setdefault(dimension, RatingColumn(dimension, name))
    return [plain[name] for name in dict.fromkeys([*AFFECT, *plain]) if name in plain]


def recognise_scales(
    cells: pl.DataFrame, columns: Sequence[RatingColumn], has_header: bool
) -> dict[str, Scale]:
    """Return the scales of those plainly named `columns` whose layout has a known one."""
    ratings = {
        column.dimension: as_numbers(cells[column.column].str.strip_chars()).to_numpy()
        for column in columns
    }
    if find_column(cells.columns, _STADTHAGEN_MARK):
        return dict.fromkeys((VALENCE, AROUSAL), (1, 9))
    scales = {
        name: UNIT_SCALE
        for name, values in ratings.items()
        if is_on_unit_scale({name: values}) or _is_category_flag(name, values)
    }
    if is_on_unit_scale(ratings):
        return dict.fromkeys(ratings, UNIT_SCALE)
    values = np.concatenate([*ratings.values()])
    values = values[~np.isnan(values)]
    low, high = values.min(initial=np.inf), values.max(initial=-np.inf)
    is_afinn = not has_header and low < 0 and max(-low, high) == 5 and not (values % 1).any()
    if list(ratings) == [VALENCE] and is_afinn:
        return {VALENCE: (-5, 5)}
    if tuple(ratings) == AFFECT:
        is_whole_set = len(cells) >= _MIN_PUBLISHED_TERMS
        if low >= 0 and high <= 1 and (is_whole_set or not has_header):  # NRC-VAD 1
            return dict.fromkeys(AFFECT, (0, 1))
        # The three scales of ANEW under a plain header. Many ratings must lie near both ends.
        if is_whole_set and low >= 1 and high <= 9:
            valence = ratings[VALENCE]
            if min(len({*valence[valence < 2]}), len({*valence[valence > 8]})) >= 5:
                return dict.fromkeys(AFFECT, (1, 9))
    return scales


def _is_category_flag(dimension: str, values: NDArray[np.float64]) -> bool:
    """Whether `values` mark a category such as anger with 1, and its absence with 0."""
    is_affect = dimension in AFFECT or dimension in VALENCE_SYNONYMS
    return not is_affect and bool(np.isin(values[~np.isnan(values)], (0, 1)).all())


def is_lexicon_detail(name: str, names: Collection[str] = ()) -> bool:
    """In a lexicon with the columns `names`."""
    name = name.lower()
    return (
        name in LEXICON_DETAILS or name.endswith(DEVIATION) or name in _find_optional_details(names)
    )


def _find_optional_details(names: Collection[str]) -> set[str]:
    return {name for suffix in _OPTIONAL_DETAIL_MARKS for name in _find_detail_group(names, suffix)}


def _find_detail_group(names: Collection[str], suffix: str) -> set[str]:
    """Return the columns with `suffix` and the column that marks them, if `names` has both."""
    lower, mark = {name.lower() for name in names}, _OPTIONAL_DETAIL_MARKS[suffix]
    details = lower & {name + suffix for name in lower}
    return details | {mark} if details and mark in lower else set()


def find_detail_column(names: Collection[str], dimension: str, suffix: str) -> str | None:
    """Return the column of `dimension` with the `suffix` GENERAL or ESTIMATE, if there is one."""
    return find_column(names, dimension + suffix) if _find_detail_group(names, suffix) else None


def added_columns(names: Collection[str]) -> list[str]:
    """Those that a user has added to a lexicon. In version 1 they look like dimensions."""
    rated = {
        name.lower().removesuffix(DEVIATION) for name in names if name.lower().endswith(DEVIATION)
    }
    own = {"term", *LEXICON_DETAILS, *(d + end for d in rated for end in ("", DEVIATION, SCALE))}
    return [
        name for name in names if rated and name.lower() not in own | _find_optional_details(names)
    ]


def estimated_cells(sources: pl.Series, dimensions: Sequence[str]) -> NDArray[np.bool_]:
    """Rows by dimensions, from a lexicon's column `source`. A row that a user typed has none."""
    sources = sources.str.strip_chars().str.to_lowercase().str.replace("^adapted", "human")
    listed = "+" + sources.str.strip_prefix("human ") + "+"
    is_mixed = sources.str.starts_with("human ")
    return np.column_stack(
        [
            (sources == "estimated") | (is_mixed & ~listed.str.contains(f"+{name}+", literal=True))
            for name in dimensions
        ]
    )


def _stated_scale(path: Path, cells: pl.DataFrame, dimension: str) -> Scale:
    """A lexicon that is not on the scale -1 to 1 says so on every row."""
    column = find_column(cells.columns, dimension + SCALE)
    if column is None or is_numeric(cells[column], True):
        return -1, 1
    try:
        (stated,) = set(cells[column].str.strip_chars()) - {""}
        low, high = map(float, stated.split(" to "))
    except ValueError:
        raise MoodexError(
            f"{path}: {column!r} must state one scale on every row: write it as 1 to 9"
        ) from None
    return low, high


def deviation_column(cells: pl.DataFrame, dimension: str) -> str | None:
    """The column of the raters' standard deviations, as the published layouts name it."""
    published = (
        c.column for layout in _PUBLISHED.values() for c in layout if c.dimension == dimension
    )
    names = [re.sub(r"Mean|MEAN|Mn$|\bM\b", "SD", name) for name in published if ":" not in name]
    usual = (f"{dimension}{mark}{sd}" for mark in ("_", "", ".", " ") for sd in ("sd", "std"))
    return find_column(
        cells.columns, *names, *(n.replace("SD", "STD") for n in names), *usual, "sd"
    )
