"""Which of many overlapping sets to list: those that together have most evidence."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from planted.counting.residual import Indices, Vector

_COVERED = 1 / 4
"""A set is part of another that holds this share of its pairs, which is half of its members."""


def select(sets: Sequence[Indices], values: Vector, n: int, rows: int) -> dict[int, list[int]]:
    """The places of the chosen sets, each with those of the sets that it replaced.

    Sets are taken from the smallest up. One replaces the chosen sets that are parts of it if it has more evidence
    than they have together, plus their share in any that it only overlaps. So a group beats its fragments, and
    separate groups beat their union. The first `rows` of the n vertices are a table's rows, or all of a network.
    """
    if not sets:
        return {}
    sizes = np.array([len(members) for members in sets])
    starts = np.r_[0, sizes.cumsum()]
    held = sparse.csr_array((np.ones(starts[-1], np.float32), np.concatenate(sets), starts), shape=(len(sets), n))
    sides = [held[:, :rows], held[:, rows:]] if rows < n else [held]
    shares = [(side @ side.T).multiply(1 / np.maximum(side.sum(axis=1), 1)) for side in sides]
    pairs = sparse.csr_array(shares[0].multiply(shares[-1]))  # Row g, column h: the share of h's pairs that g holds.
    is_chosen, chosen = np.zeros(len(sets), bool), dict[int, list[int]]()
    for at in np.lexsort((-values, sizes)).tolist():
        row = slice(pairs.indptr[at], pairs.indptr[at + 1])
        met = is_chosen[pairs.indices[row]]
        others, share = pairs.indices[row][met], pairs.data[row][met]
        if values[at] > values[others] @ np.where(share > _COVERED, 1, share):
            parts = others[share > _COVERED].tolist()
            is_chosen[parts], is_chosen[at] = False, True
            chosen[at] = [inner for part in parts for inner in (part, *chosen.pop(part))]
    return chosen
