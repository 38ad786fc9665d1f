"""The well-known norms, with their terms of use and where to get them."""

from dataclasses import dataclass

import polars as pl

from moodex.errors import MoodexError

_SPRINGER = "https://static-content.springer.com/esm/art%3A10.3758%2F"
_UNSTATED = "no licence known: cite them, and ask the authors before any use but research"
_VA, _VAD = "valence, arousal", "valence, arousal, dominance"


@dataclass(frozen=True)
class Download:
    url: str
    suffix: str
    """Of the table, which may come in a zip archive."""
    terms: int
    """Once rows are merged. No publisher's checksum is known, so the content is checked."""


@dataclass(frozen=True)
class Published:
    language: str
    rows: int
    dimensions: str
    source: str
    terms_of_use: str
    access: Download | str
    """Or else how to come by them."""


_NORMS = {
    "warriner": Published(
        "en",
        13_915,
        _VAD,
        "Warriner, Kuperman and Brysbaert 2013, doi:10.3758/s13428-012-0314-x",
        "CC BY-NC-ND: no commercial use, and no altered copies passed on",
        Download(
            f"{_SPRINGER}s13428-012-0314-x/MediaObjects/13428_2012_314_MOESM1_ESM.zip",
            ".csv",
            13_905,
        ),
    ),
    "glasgow": Published(
        "en",
        5_553,
        f"{_VAD} and six more",
        "Scott et al. 2019, doi:10.3758/s13428-018-1099-3",
        "CC BY 4.0: any use, with credit",
        Download(
            f"{_SPRINGER}s13428-018-1099-3/MediaObjects/13428_2018_1099_MOESM2_ESM.csv",
            ".csv",
            4_682,
        ),
    ),
    "moors": Published(
        "nl",
        4_299,
        _VAD,
        "Moors et al. 2013, doi:10.3758/s13428-012-0243-8",
        _UNSTATED,
        Download(
            f"{_SPRINGER}s13428-012-0243-8/MediaObjects/13428_2012_243_MOESM1_ESM.xlsx",
            ".xlsx",
            4_299,
        ),
    ),
    "vader": Published(
        "en",
        7_520,
        "valence",
        "Hutto and Gilbert 2014",
        "MIT licence: any use, with its notice",
        "they come with moodex: leave out --norms",
    ),
    "anew": Published(
        "en",
        1_034,
        _VAD,
        "Bradley and Lang 1999",
        "for non-profit research, and not to be passed on",
        "ask its authors at the University of Florida",
    ),
    "nrc-vad": Published(
        "en",
        55_133,
        _VAD,
        "Mohammad 2018; version 2, 2025",
        "free for research; commercial use needs the NRC's consent",
        "read the terms at saifmohammad.com/WebPages/lexicons.html, and download them there",
    ),
    "bawl-r": Published(
        "de",
        2_902,
        f"{_VA}, imageability",
        "Võ et al. 2009",
        _UNSTATED,
        "see the authors' article in Behavior Research Methods",
    ),
    "stadthagen": Published(
        "es",
        14_031,
        _VA,
        "Stadthagen-Gonzalez et al. 2017",
        _UNSTATED,
        "see the authors' article in Behavior Research Methods; they need --encoding cp1252",
    ),
}


def known_norms() -> pl.DataFrame:
    """A row for each, with its size, its source, its terms of use and how to get it."""
    return pl.DataFrame(
        {"name": name, **vars(norms)}
        | {"access": norms.access if isinstance(norms.access, str) else f"moodex norms {name}"}
        for name, norms in _NORMS.items()
    )


def openly_published(name: str) -> tuple[Published, Download]:
    if not (norms := _NORMS.get(name)):
        raise MoodexError(f"there are no norms {name[:40]!r}: choose from {', '.join(_NORMS)}")
    if isinstance(norms.access, str):
        raise MoodexError(f"moodex does not download {name}: {norms.access}")
    return norms, norms.access
