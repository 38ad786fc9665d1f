"""How far each term's rating moves. docs/adaptation.md describes the method."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from moodex.affect.adaptation.clues import SURPRISE, Clues, ramp, reading
from moodex.affect.training import Estimates, Rows
from moodex.index.similarity import Numbers

_PLAIN_SURPRISE, _SUPPORT = (1.1, 1.5), (0.2, 0.6)
_HITS, _OWN_HITS, _SELECTED_SHARE = (4, 14), (2, 8), (0.03, 0.15)
"""Over these ranges, a new sense goes from unlikely to certain."""
_WELL_KNOWN_HITS = 20

LEAST_PEERS, _PEERS = 10, 100
_WIDTH = 0.6
"""In log hits, the least width of a band of peers. Bands lie twice as far apart."""


def believed(clues: Clues, own: Clues) -> Estimates:
    """The posterior ratings and their deviations. `own` has the company in the domain's texts.

    A word model can remember a rated term rather than read it, and a selection has strays. So a
    new sense that the company makes plain is believed whatever else is seen, the texts' above all.
    """
    moments = _by_band(clues, _drifted_or_new)
    for company in clues.of_company(), own:
        rows = np.flatnonzero(company.hits > _HITS[0])
        if company[rows].peers().sum() >= LEAST_PEERS:
            chance, *anew = _by_band(company[rows], _plainly_new)
            moments[:, rows] = (1 - chance) * moments[:, rows] + anew
    mean, square = moments
    return Estimates(mean.clip(-1, 1), np.sqrt(np.maximum(square - mean**2, 0)))


def in_mixture(clues: Clues, mixed: Numbers, shares: Numbers) -> Estimates:
    """The ratings, moved as far as a fixed mixture moves the word model's estimates.

    A smaller corpus has other similarities throughout, which moves all terms alike. That is undone.
    """
    outside, inside = clues.outside[:, 0], clues.inside[:, 0]
    peers, shifts = clues.peers() & (clues.hits > 0), mixed - outside
    shifts -= shares * (shifts @ (shares * peers)) / (shares @ (shares * peers) + 1e-12)
    shifts *= clues.general_hits > 0  # Where the corpus lacks a term, d_out is not defined.
    is_new, after = np.isnan(clues.ratings), (clues.ratings + shifts).clip(-1, 1)
    return Estimates(
        np.where(is_new, (inside - (inside - outside)[peers].mean()).clip(-1, 1), after),
        np.where(is_new, np.nanstd(clues.ratings), usual_shifts(clues.hits, after - clues.ratings)),
    )


def usual_shifts(hits: Numbers, shifts: Numbers) -> Numbers:
    """For each term, the shift that two thirds of its peers stay within."""
    usual = np.zeros(len(hits))
    for rows, nearness, parts in _bands(hits, ~np.isnan(shifts)):
        sizes = np.nan_to_num(abs(shifts[rows]))
        usual[rows] += parts * np.quantile(sizes, 0.68, weights=nearness, method="inverted_cdf")
    return usual


def _by_band(clues: Clues, work: Callable[[Clues, Numbers, float], Numbers]) -> Numbers:
    """Rows of results, a column for each term."""
    total, luck = None, np.sqrt(2 * np.log(len(clues.hits)))
    for rows, nearness, parts in _bands(clues.hits, clues.peers()):
        found = work(clues[rows], nearness, luck)
        total = np.zeros((len(found), len(clues.hits))) if total is None else total
        total[:, rows] += parts * found
    return np.asarray(total)


def _bands(hits: Numbers, is_peer: NDArray[np.bool_]) -> Iterator[tuple[Rows, Numbers, Numbers]]:
    """Rows with similar hits, their weights as peers, and the band's part in their results."""
    if not is_peer.any():
        return
    places = np.log(np.maximum(hits, 1)) / (2 * _WIDTH)
    for middle in range(int(places.min()), int(places.max()) + 2):
        distances = abs(places - middle)
        if (parts := np.maximum(1 - distances, 0)).any():
            width = max(np.sort(distances[is_peer])[:_PEERS][-1], 0.5)
            rows = np.flatnonzero(distances <= 3 * width)
            yield rows, np.exp(-((distances[rows] / width) ** 2) / 2) * is_peer[rows], parts[rows]


def _drifted_or_new(clues: Clues, nearness: Numbers, luck: float) -> Numbers:
    """A term has drifted from its general rating, or has a new sense that its company bears out."""
    read, by_company = (reading(some, nearness, luck) for some in (clues, clues.of_company()))
    chance = ramp(abs(read.surprise), SURPRISE) * _sufficiency(clues)
    chance *= ramp(by_company.surprise * np.sign(read.surprise), _SUPPORT)
    # The less of a term's evidence the general corpus had, the less its estimate binds.
    novelty = np.maximum(1 - clues.general_hits / clues.hits, 0) * ~clues.human
    novelty *= _WELL_KNOWN_HITS / (_WELL_KNOWN_HITS + clues.general_hits)
    chance = np.where(np.isnan(clues.ratings), 1, np.maximum(chance, novelty**2))
    return (1 - chance) * read.drifted + chance * read.anew


def _plainly_new(clues: Clues, nearness: Numbers, luck: float) -> Numbers:
    """The chance of a new sense, and its share of the moments."""
    read = reading(clues, nearness, luck)
    chance = ramp(abs(read.surprise), _PLAIN_SURPRISE) * _sufficiency(clues)
    return np.vstack([chance, chance * read.anew])


def _sufficiency(clues: Clues) -> Numbers:
    """From 0 to 1: whether there are the hits to show a new sense.

    A few sentences with a word that the texts lack were selected for their other words, and so
    for its company. They prove nothing.
    """
    own = clues.hits * clues.own_shares
    selected = (clues.hits - own) / np.maximum(clues.general_hits, 1)
    is_typical = np.maximum(ramp(own, _OWN_HITS), ramp(selected, _SELECTED_SHARE))
    return np.asarray(ramp(clues.hits, _HITS) * is_typical)
