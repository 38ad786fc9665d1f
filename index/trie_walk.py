"""The compiled loop that finds terms in a token column."""

import numba
import numpy as np
from numpy.typing import NDArray

type Ids = NDArray[np.int32]


@numba.njit(nogil=True, cache=True)
def walk(
    tokens: NDArray[np.uint32],
    bounds: NDArray[np.uint32],
    node_of: Ids,
    term_at: Ids,
    edges: tuple[NDArray[np.int64], Ids, Ids],
    starts: NDArray[np.int64],
    terms: Ids,
) -> int:
    """The number of occurrences. If that is less than their length, the last two arrays hold them.

    `edges` has each node's first edge, and each edge's word and child. An occurrence is always
    written and only then counted or not, since a branch there would often be guessed wrongly.
    """
    firsts, words, children = edges
    found, last = 0, len(starts) - 1
    term_of, opens = term_at[node_of], firsts[node_of] < firsts[node_of + 1]
    for sentence in range(len(bounds) - 1):
        end = np.int64(bounds[sentence + 1])
        for start in range(np.int64(bounds[sentence]), end):
            token = tokens[start]
            starts[min(found, last)], terms[min(found, last)] = start, term_of[token]
            found += term_of[token] >= 0
            if not opens[token]:
                continue
            node = node_of[token]
            for place in range(start + 1, end):
                word, edge = node_of[tokens[place]], firsts[node]
                size = firsts[node + 1] - edge
                if not word or not size:
                    break
                while size > 1:
                    half = size // 2
                    edge += half * (words[edge + half] <= word)
                    size -= half
                if words[edge] != word:
                    break
                node = children[edge]
                starts[min(found, last)], terms[min(found, last)] = start, term_at[node]
                found += term_at[node] >= 0
    return found
