"""Sparse tables of exact counts."""

import numpy as np
from scipy import sparse

type Tallies = sparse.csr_array[np.signedinteger, tuple[int, int]]
"""Of 32 bits, until a count may need more."""


def added(first: Tallies, second: Tallies) -> Tallies:
    if int(first.data.max(initial=0)) + int(second.data.max(initial=0)) >= 2**31:
        first = first.astype(np.int64)
    table = first + second
    # SciPy leaves a sum in arrays of up to twice its size.
    table.data, table.indices = table.data.copy(), table.indices.copy()
    return table


def bytes_of(table: Tallies) -> int:
    return table.data.nbytes + table.indices.nbytes + table.indptr.nbytes
