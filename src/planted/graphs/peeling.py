"""Peeling: drop the vertices with the least evidence, again and again, and score what is left at each size."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.graphs.motifs import Motif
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
        count, score, ranking = motif.total(residual)
        found.append(Candidate(vertices, count, score))
    small = [size for size in sizes if size <= ONE_BY_ONE]
    if small:
        keep = _top(ranking, min(ONE_BY_ONE, residual.n))
        vertices, residual = vertices[keep], residual.restrict(keep)
        counts, scores = np.zeros((2, residual.n + 1))
        matrices, sums = np.array(residual.matrices()), np.zeros((2, residual.n))
        _peel_singly(matrices, motif.order, motif.jump(residual).copy(), sums, vertices, counts, scores)
        for above, size in zip([residual.n + 1, *small], small, strict=False):
            best = size if exact else size + int(scores[size:above].argmax())
            found.append(Candidate(vertices[:best], float(counts[best]), float(scores[best])))
    return found


def _top(ranking: Vector, size: int) -> NDArray[np.intp]:
    chosen = np.zeros(len(ranking), bool)
    chosen[np.argpartition(-ranking, size - 1)[:size]] = True
    return np.flatnonzero(chosen)


@summing_kernel
def _tally(matrices: Floats, order: int, last: int, sign: float, sums: Vector) -> None:
    """Add to the sums (or take from them) the motifs that vertex `last` makes with those before it."""
    for layer in range(2):
        total = 0.0
        for i in range(last):
            share = matrices[layer, last, i]
            if order == 3:
                paths = np.float32(0)
                for j in range(last):
                    paths += matrices[layer, i, j] * matrices[layer, last, j]
                share *= paths
            sums[layer, i] += sign * share
            total += share
        sums[layer, last] = total / (order - 1)


@summing_kernel
def _peel_singly(
    matrices: Floats,
    order: int,
    jump: Vector,
    sums: Vector,
    vertices: NDArray[Any],
    counts: Vector,
    scores: Vector,
) -> None:
    """Reorder `vertices` so that each prefix is what peeling leaves, and record its count and surprise.

    `matrices` holds B and its variances; the same sums over the second give the variances of the first's.
    """
    for last in range(len(vertices)):
        _tally(matrices, order, last, 1.0, sums)
    for size in range(len(vertices), order - 1, -1):
        count = variance = step = 0.0
        worst, least = 0, np.inf
        for i in range(size):
            spread = max(sums[1, i], 1e-9)
            count, variance, step = count + sums[0, i], variance + spread, step + spread * jump[i]
            # A cheap stand-in for `surprise`, which only has to order the vertices.
            evidence = sums[0, i] * abs(sums[0, i]) / (spread + jump[i] * max(sums[0, i], 0.0) / 3)
            if evidence < least:
                worst, least = i, evidence
        counts[size] = count / order
        scores[size] = surprise(count / order, variance / order, step / variance)
        last = size - 1
        vertices[worst], vertices[last] = vertices[last], vertices[worst]
        jump[worst] = jump[last]
        for layer in range(2):
            sums[layer, worst] = sums[layer, last]
            for j in range(size):
                matrices[layer, worst, j], matrices[layer, last, j] = (
                    matrices[layer, last, j],
                    matrices[layer, worst, j],
                )
            for j in range(size):
                matrices[layer, j, worst], matrices[layer, j, last] = (
                    matrices[layer, j, last],
                    matrices[layer, j, worst],
                )
        _tally(matrices, order, last, -1.0, sums)
