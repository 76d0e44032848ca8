"""A sequential code for a sparse set rich in triangles, in time that grows with its paths of two edges.

The pairs are taken in order, (i, j) with j < i, and each is put in a class by its number of common neighbours before
j. Those are known from earlier pairs, so multiplying the odds in each class by a factor t gives a probability law. By
Jensen's inequality its log ratio is at least x log t - N log(1 + (E / N) (t - 1)) in each class of N pairs, of which x
are joined and E were expected to be.
"""

import math

import numpy as np

from planted.counting.residual import Indices, Vector
from planted.data import Graph
from planted.data.graph import Offsets, Vertices
from planted.runtime import kernel

_CLASSES = 6
"""No common neighbour, one, two, and so on. The last class takes all the rest."""

_LOG_FACTORS = np.arange(-6, 18, 0.25)
_MOST_PATHS = 20_000_000
"""Vertices are coded until they have so many paths among them, and the others keep the null's law."""


def log_ratio(inside: Graph, classes: Indices, table: Vector) -> tuple[float, float]:
    """log q / p with its factors paid for, and the share of the pairs that it covers. P = table[classes, classes]."""
    counts, scratch = np.zeros((3, _CLASSES)), np.zeros((2, inside.n), np.int32)
    coded = _classify(*inside.csr, classes, table, _MOST_PATHS, scratch, counts)
    sizes = np.bincount(classes[:coded], minlength=len(table))
    everything = counts[0].sum(), (sizes @ table @ sizes - sizes @ table.diagonal()) / 2, math.comb(coded, 2)
    counts[:, 0] = everything - counts[:, 1:].sum(axis=1)
    joined, expected, pairs = counts[:, counts[2] > 0, None]
    ratios = joined * _LOG_FACTORS - pairs * np.log1p(np.clip(expected / pairs, 0, 1) * np.expm1(_LOG_FACTORS))
    ratio = ratios.max(axis=1).sum() - len(pairs) * math.log(len(_LOG_FACTORS))
    return float(ratio), (coded / inside.n) ** 2


@kernel
def _classify(
    offsets: Offsets, indices: Vertices, classes: Indices, table: Vector, paths: int, scratch: Vertices, counts: Vector
) -> int:
    """Count the edges in every class, and the expected edges and pairs in all but the first. Returns the vertices."""
    common, touched = scratch[0], scratch[1]
    for i in range(len(classes)):
        if paths < 0:
            return i
        count = 0
        for h in indices[offsets[i] : offsets[i + 1]]:
            if h < i:
                for j in indices[offsets[h] : offsets[h + 1]]:
                    if h < j < i:
                        touched[count] = j
                        count, paths = count + (common[j] == 0), paths - 1
                        common[j] += 1
        for j in indices[offsets[i] : offsets[i + 1]]:
            counts[0, min(common[j], _CLASSES - 1)] += j < i
        for j in touched[:count]:
            counts[1, min(common[j], _CLASSES - 1)] += table[classes[i], classes[j]]
            counts[2, min(common[j], _CLASSES - 1)] += 1
            common[j] = 0
    return len(classes)
