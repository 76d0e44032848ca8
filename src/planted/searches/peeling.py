"""Greedy peeling: drop the vertices with the lowest z, again and again, and score what is left at each size.

It is Charikar's (2000) method for the densest subgraph, with any signed motif in place of the degree.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.counting.motifs import Motif, triangle_variance_ratio
from planted.counting.residual import Floats, Indices, Residual, Vector, poisson_z
from planted.engine import Candidate
from planted.runtime import summing_kernel

ONE_BY_ONE = 160
"""From this size down, vertices leave a network singly and the sums are updated in full matrices."""

RESOLUTION = 0.15
"""Of a count or a z: well above rounding, and below any difference that matters."""


def size_grid(first: int, last: int, ratio: Callable[[int], float]) -> list[int]:
    """Sizes that fall from `first` to `last`, each by the `ratio` for the one before."""
    sizes = []
    while first > last:
        sizes.append(first)
        first = int(first * ratio(first))
    return [*sizes, last]


def nearest_size(sizes: list[int], size: int) -> int:
    return int(np.abs(np.log(np.array(sizes) / size)).argmin())


def _top(_: Residual, ranking: Vector, size: int) -> Indices:
    return np.sort(np.argpartition(-ranking, size - 1)[:size])


def peel_in_steps(
    residual: Residual,
    motif: Motif,
    ranking: Vector,
    sizes: list[int],
    top: Callable[[Residual, Vector, int], Indices] = _top,
    *,
    by_count: bool = False,
) -> Iterator[tuple[Candidate, Residual, Vector]]:
    """At each of the falling `sizes`: the `top` of the last ranking with its score, its residual, and its ranking."""
    vertices = np.arange(residual.n)
    for size in sizes:
        keep = top(residual, ranking, size)
        vertices, residual = vertices[keep], residual.restrict(keep)
        count, z, tally = motif.total(residual)
        ranking = tally.z
        yield Candidate(motif.test, count if by_count else z, vertices, RESOLUTION), residual, ranking


def peel(residual: Residual, motif: Motif, ranking: Vector, sizes: list[int], exact: bool) -> list[Candidate]:
    """One candidate in a network for each of the falling `sizes`, starting from the top of `ranking`.

    A small one is the set of highest z from its size up to the one before. With `exact`, each has just its size,
    and is scored by its signed count.
    """
    found, small = [], [size for size in sizes if size <= ONE_BY_ONE]
    for step in peel_in_steps(residual, motif, ranking, sizes[: len(sizes) - len(small)], by_count=exact):
        candidate, residual, ranking = step
        found.append(candidate)
    if small:
        keep = _top(residual, ranking, min(ONE_BY_ONE, residual.n))
        vertices, residual = found[-1].members[keep] if found else keep, residual.restrict(keep)
        counts, z = np.zeros((2, residual.n + 1))
        matrices, sums = np.array(residual.matrices()), np.zeros((6, residual.n))
        sums[_SKEW], sums[_STEP] = residual.skew, motif.step(residual)
        _peel_singly(matrices, motif.order, sums, vertices, counts, z)
        for above, size in zip([residual.n + 1, *small], small, strict=False):
            best = size if exact else size + int(z[size:above].argmax())
            found.append(Candidate(motif.test, float((counts if exact else z)[best]), vertices[:best], RESOLUTION))
    return found


_EDGES, _EDGE_VARIANCE, _TRIANGLES, _TRIANGLE_VARIANCE, _SKEW, _STEP = range(6)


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
def _peel_singly(matrices: Floats, order: int, sums: Vector, vertices: NDArray[Any], counts: Vector, z: Vector) -> None:
    """Reorder `vertices` so that each prefix is what peeling leaves, and record its count and z.

    `matrices` holds B and its variances; the same sums over the second give the variances of the first's.
    """
    for last in range(len(vertices)):
        _update(matrices, order, last, 1.0, sums)
    for size in range(len(vertices), order - 1, -1):
        count = variance = step = 0.0
        worst, least = 0, np.inf
        for i in range(size):
            excess, spread, skew = sums[_EDGES, i], max(sums[_EDGE_VARIANCE, i], 1e-9), sums[_SKEW, i]
            if order == 3:
                ratio = triangle_variance_ratio(max(1 + skew * excess / spread, 0.0), skew * skew / spread)
                excess, spread = sums[_TRIANGLES, i], max(sums[_TRIANGLE_VARIANCE, i], 1e-12) * ratio
            count, variance, step = count + excess, variance + spread, step + spread * sums[_STEP, i]
            # Bernstein's form of z |z|, which is cheaper than `poisson_z` and only has to order the vertices.
            signed_square = excess * abs(excess) / (spread + sums[_STEP, i] * max(excess, 0.0) / 3)
            if signed_square < least:
                worst, least = i, signed_square
        counts[size] = count / order
        z[size] = poisson_z(count / order, variance / order, step / variance)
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
