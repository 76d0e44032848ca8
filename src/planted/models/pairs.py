"""A probability for every pair of vertices, without n^2 numbers: vertices that are alike share a class."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from planted.data import Graph
from planted.errors import InputError
from planted.intrinsics import random_word
from planted.runtime import kernel, summing_kernel

Matrix = NDArray[np.float64]

MOST_BLOCKS = 1000
_MOST_CLASSES = 600
"""Beyond this many (or two a block), near degrees share a class."""


@dataclass(frozen=True, eq=False)
class PairProbabilities:
    """P_ij = table[classes[i], classes[j]] for i other than j."""

    classes: NDArray[np.intp]
    table: NDArray[np.float64]

    @classmethod
    def uniform(cls, n: int, q: float) -> Self:
        return cls(np.zeros(n, np.intp), np.full((1, 1), q))

    @classmethod
    def fit(cls, graph: Graph, blocks: NDArray[Any] | None = None) -> Self:
        """The beta model, fitted to the graph's degrees and, given `blocks`, to its edges between each two blocks."""
        blocks = np.zeros(graph.n, np.intp) if blocks is None else blocks
        if (count := int(blocks.max()) + 1) > MOST_BLOCKS:
            raise InputError(f"there may be at most {MOST_BLOCKS:,} blocks; got {count:,}")
        return cls.matching(graph.degrees, blocks, edges_between(graph, blocks))

    @classmethod
    def matching(cls, degrees: NDArray[Any], blocks: NDArray[Any], between: NDArray[np.float64]) -> Self:
        """P_ij / (1 - P_ij) = x_i x_j w_ab for i in block a and j in block b, with these expected counts.

        It is the law of most entropy with those expectations (Park and Newman, 2004). Blocks are numbered from 0.
        """
        count = len(between)
        classes, block_of = _classify(np.rint(degrees).astype(np.int64), blocks, max(_MOST_CLASSES, 2 * count))
        sizes = np.bincount(classes).astype(np.float64)
        pairs = np.outer(sizes, sizes) - np.diag(sizes)
        ends = np.bincount(classes, degrees).astype(np.float64)
        totals = np.maximum(between.sum(axis=1), 1)
        share = ends / sizes / totals[block_of]
        odds = np.outer(share, share) * between[np.ix_(block_of, block_of)]
        _scale_odds(odds, pairs, ends, block_of, between)
        return cls(classes, odds / (1 + odds))

    @property
    def degrees(self) -> NDArray[np.float64]:
        """Each vertex's expected degree, counting the vertex among its own partners."""
        return np.asarray((self.table @ np.bincount(self.classes))[self.classes])

    def among(self, vertices: NDArray[Any]) -> NDArray[np.float64]:
        """The matrix of probabilities between `vertices`, zero on its diagonal."""
        matrix: NDArray[np.float64] = self.table[np.ix_(self.classes[vertices], self.classes[vertices])]
        np.fill_diagonal(matrix, 0)
        return matrix

    def expected(self, vertices: NDArray[Any]) -> tuple[float, float]:
        """The expected numbers of edges and of triangles among `vertices`."""
        present = np.flatnonzero(sizes := np.bincount(self.classes[vertices]))
        table, sizes = self.table[np.ix_(present, present)], sizes[present]
        own, weighted = table.diagonal(), table * sizes
        edges = sizes @ table @ sizes - sizes @ own
        closed = np.sum((weighted @ weighted) * weighted.T)
        triangles = closed - 3 * (sizes * own) @ table**2 @ sizes + 2 * sizes @ own**3
        return float(edges / 2), max(float(triangles / 6), 0.0)

    def draw(self, rng: np.random.Generator) -> Graph:
        """Join each pair independently, in O(edges + classes^2)."""
        order = np.argsort(self.classes, kind="stable")
        starts = np.searchsorted(self.classes[order], np.arange(len(self.table) + 1))
        arguments = starts, self.table, int(rng.integers(2**63))
        ends = np.empty((2, _skip_absent(*arguments, np.empty((2, 0), np.int64))), np.int64)
        _skip_absent(*arguments, ends)
        return Graph.from_edges(len(order), *order[ends])


def edges_between(graph: Graph, blocks: NDArray[Any]) -> NDArray[np.float64]:
    """The number of edge ends in block a whose other end is in block b."""
    count = int(blocks.max()) + 1
    if count == 1:
        return np.full((1, 1), 2.0 * graph.m)
    u, v = graph.pairs
    half = np.bincount(blocks[u] * count + blocks[v], minlength=count**2).reshape(count, count)
    return (half + half.T).astype(np.float64)


def _classify(degrees: NDArray[Any], blocks: NDArray[Any], most: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each vertex's class, and each class's block."""
    width = int(degrees.max()) + 1
    keys = blocks * width + degrees
    exact = np.unique(keys) if blocks.any() else np.flatnonzero(np.bincount(keys))
    inverse = np.searchsorted(exact, keys)
    merged, finer, step = exact, np.arange(len(exact)), 0.002
    while len(merged) > most:
        degree = exact % width
        level = np.where(degree > 0, 1 + np.log(np.maximum(degree, 1)) // step, 0)
        merged, finer = np.unique(exact // width * 10_000 + level, return_inverse=True)
        step *= 1.25
    block_of = np.empty(len(merged), np.intp)
    block_of[finer] = exact // width
    return finer[inverse], block_of


def _scale_odds(odds: Matrix, pairs: Matrix, ends: Matrix, block_of: NDArray[np.intp], between: Matrix) -> None:
    """Damped Newton steps on the log odds, for the block pairs and the classes in turn. Classes are sorted by block.

    Where the degrees force some pairs the optimum lies at infinity, so steps are bounded, and so is their number.
    """
    size, count = len(ends), len(between)
    starts, present = np.searchsorted(block_of, np.arange(count + 1)), np.unique(block_of)
    by_class, by_blocks, sums = np.ones(size), np.ones((count, count)), np.empty((2, size, count))
    for turn in range(120):
        _rescale(odds, pairs, starts.view(np.uint64), block_of, by_class, by_blocks, sums)
        of_classes, of_blocks = sums.sum(axis=2), np.zeros((2, count, count))
        of_blocks[:, present] = np.add.reduceat(sums, starts[present], axis=1)
        targets = (between, *of_blocks), (ends, *of_classes)
        if max((np.abs(target - mean) / (target + 1)).max() for target, mean, _ in targets) < 1e-5:
            return
        target, mean, variance = targets[turn % 2]
        step = ((target - mean) / (variance + 1e-9)).clip(-1, 1)
        by_class, by_blocks = (np.exp(0.6 * step), np.ones_like(between)) if turn % 2 else (np.ones(size), np.exp(step))


@summing_kernel
def _rescale(
    odds: Matrix,
    pairs: Matrix,
    starts: NDArray[np.uint64],
    block_of: NDArray[np.intp],
    by_class: Matrix,
    by_blocks: Matrix,
    sums: Matrix,
) -> None:
    """Multiply the odds by these factors. `sums` gets the mean and variance of each class's edges to each block."""
    for c in range(len(odds)):
        for block in range(len(by_blocks)):
            factor, mean, variance = by_class[c] * by_blocks[block_of[c], block], 0.0, 0.0
            for d in range(starts[block], starts[block + 1]):
                scaled = odds[c, d] * factor * by_class[d]
                odds[c, d], absent = scaled, 1 / (1 + scaled)
                mean += pairs[c, d] * scaled * absent
                variance += pairs[c, d] * scaled * absent * absent
            sums[0, c, block], sums[1, c, block] = mean, variance


@kernel
def _skip_absent(starts: NDArray[np.intp], table: NDArray[np.float64], seed: int, ends: NDArray[np.int64]) -> int:
    """Jump from edge to edge by geometric gaps. Fills `ends` if it has room, and returns their number."""
    counter = found = 0
    for c in range(len(table)):
        for d in range(c + 1):
            width = starts[d + 1] - starts[d]
            cells, at = (starts[c + 1] - starts[c]) * width, -1.0
            while table[c, d] > 0:
                counter += 1
                uniform = (random_word(seed, counter) >> np.uint64(11)) * 2.0**-53
                at += 1 + np.floor(math.log1p(-uniform) / math.log1p(-table[c, d]))
                if at >= cells:
                    break
                i, j = starts[c] + int(at) // width, starts[d] + int(at) % width
                if j < i:
                    if found < ends.shape[1]:
                        ends[0, found], ends[1, found] = i, j
                    found += 1
    return found
