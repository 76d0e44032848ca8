"""Peeling: drop the vertices with the least evidence, again and again, and score what is left at each size."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.graphs.motifs import Motif, pair_crowding
from planted.graphs.residual import Floats, Residual, Vector, surprise
from planted.runtime import summing_kernel

ONE_BY_ONE = 160
"""From this size down, vertices leave singly and the sums are updated in full matrices."""


@dataclass(frozen=True)
class Candidate:
    """A set of vertices with its signed count and the surprise of that count."""

    vertices: NDArray[Any]
    count: float
    score: float


def peel(residual: Residual, motif: Motif, ranking: Vector, sizes: list[int], exact: bool) -> list[Candidate]:
    """One candidate for each of the falling `sizes`, starting from the top of `ranking`.

    Among the small sizes a candidate is the best from its size up to the one before, unless `exact`.
    """
    vertices, found = np.arange(residual.n), []
    for size in [size for size in sizes if size > ONE_BY_ONE]:
        keep = _top(ranking, size)
        vertices, residual = vertices[keep], residual.restrict(keep)
        count, score, tally = motif.total(residual)
        ranking = tally.evidence
        found.append(Candidate(vertices, count, score))
    small = [size for size in sizes if size <= ONE_BY_ONE]
    if small:
        keep = _top(ranking, min(ONE_BY_ONE, residual.n))
        vertices, residual = vertices[keep], residual.restrict(keep)
        counts, scores = np.zeros((2, residual.n + 1))
        matrices, sums = np.array(residual.matrices()), np.zeros((6, residual.n))
        sums[_LEAN], sums[_JUMP] = residual.lean, motif.jump(residual)
        _peel_singly(matrices, motif.order, sums, vertices, counts, scores)
        for above, size in zip([residual.n + 1, *small], small, strict=False):
            best = size if exact else size + int(scores[size:above].argmax())
            found.append(Candidate(vertices[:best], float(counts[best]), float(scores[best])))
    return found


def _top(ranking: Vector, size: int) -> NDArray[np.intp]:
    chosen = np.zeros(len(ranking), bool)
    chosen[np.argpartition(-ranking, size - 1)[:size]] = True
    return np.flatnonzero(chosen)


_EDGES, _EDGE_VARIANCE, _TRIANGLES, _TRIANGLE_VARIANCE, _LEAN, _JUMP = range(6)


@summing_kernel
def _update(matrices: Floats, order: int, last: int, sign: float, sums: Vector) -> None:
    """Add to the sums (or take from them) the motifs that vertex `last` makes with those before it."""
    for layer in range(2):
        edges = triangles = 0.0
        for i in range(last):
            edge, paths = matrices[layer, last, i], np.float32(0)
            if order == 3:
                for j in range(last):
                    paths += matrices[layer, i, j] * matrices[layer, last, j]
            sums[_EDGES + layer, i] += sign * edge
            sums[_TRIANGLES + layer, i] += sign * edge * paths
            edges, triangles = edges + edge, triangles + edge * paths
        sums[_EDGES + layer, last], sums[_TRIANGLES + layer, last] = edges, triangles / 2


@summing_kernel
def _peel_singly(
    matrices: Floats, order: int, sums: Vector, vertices: NDArray[Any], counts: Vector, scores: Vector
) -> None:
    """Reorder `vertices` so that each prefix is what peeling leaves, and record its count and surprise.

    `matrices` holds B and its variances; the same sums over the second give the variances of the first's.
    """
    for last in range(len(vertices)):
        _update(matrices, order, last, 1.0, sums)
    for size in range(len(vertices), order - 1, -1):
        count = variance = step = 0.0
        worst, least = 0, np.inf
        for i in range(size):
            excess, spread, lean = sums[_EDGES, i], max(sums[_EDGE_VARIANCE, i], 1e-9), sums[_LEAN, i]
            if order == 3:
                crowding = pair_crowding(max(1 + lean * excess / spread, 0.0), lean * lean / spread)
                excess, spread = sums[_TRIANGLES, i], max(sums[_TRIANGLE_VARIANCE, i], 1e-12) * crowding
            count, variance, step = count + excess, variance + spread, step + spread * sums[_JUMP, i]
            # A cheap stand-in for `surprise`, which only has to order the vertices.
            evidence = excess * abs(excess) / (spread + sums[_JUMP, i] * max(excess, 0.0) / 3)
            if evidence < least:
                worst, least = i, evidence
        counts[size] = count / order
        scores[size] = surprise(count / order, variance / order, step / variance)
        last = size - 1
        vertices[worst], vertices[last] = vertices[last], vertices[worst]
        for row in range(len(sums)):
            sums[row, worst] = sums[row, last]
        for layer in range(2):
            matrix = matrices[layer]
            for j in range(size):
                matrix[worst, j], matrix[last, j] = matrix[last, j], matrix[worst, j]
            for j in range(size):
                matrix[j, worst], matrix[j, last] = matrix[j, last], matrix[j, worst]
        _update(matrices, order, last, -1.0, sums)
