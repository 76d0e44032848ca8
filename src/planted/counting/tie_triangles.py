"""Sums over a network's triangles of the product of their ties' values."""

import numpy as np

from planted.data.ties import Floats, Numbers, Ties
from planted.runtime import kernel


def triangle_sum(ties: Ties, values: Floats) -> float:
    """The sum over triangles ijk of x_ij x_jk x_ik. With centred signs it is the signed-triangle statistic."""
    ordered = values[ties.upward[1], None]
    return float(_sums(ties.upward[0], ties.upward[2], ordered, ordered)[0])


def triads(ties: Ties) -> dict[str, float]:
    """A directed network's triangles: feed-forward loops, cycles, and those with a mutual pair (Milo et al., 2002)."""
    offsets, order, high = ties.upward
    rising = np.where(ties.v[order] == high, 1, -1) * ties.values[order]
    path = np.c_[np.ones(len(ties)), rising != 0, rising > 0, rising < 0]
    total, one_way, *cycles = _sums(offsets, high, path, np.ascontiguousarray(path[:, [0, 1, 3, 2]]))
    return {"feed-forward": one_way - sum(cycles), "cycles": sum(cycles), "mutual-triangles": total - one_way}


@kernel
def _sums(offsets: Numbers, high: Numbers, path: Floats, closing: Floats) -> Floats:
    """For each column, the sum over i < j < k in the order of degree of path_ij path_jk closing_ik."""
    place, sums = np.full(len(offsets) - 1, -1), np.zeros(path.shape[1])
    for i in range(len(offsets) - 1):
        for ik in range(offsets[i], offsets[i + 1]):
            place[high[ik]] = ik
        for ij in range(offsets[i], offsets[i + 1]):
            for jk in range(offsets[high[ij]], offsets[high[ij] + 1]):
                ik = place[high[jk]]
                if ik >= offsets[i]:
                    for column in range(len(sums)):
                        sums[column] += path[ij, column] * path[jk, column] * closing[ik, column]
    return sums
