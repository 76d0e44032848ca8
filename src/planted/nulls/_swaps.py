"""Degree-preserving shuffles of an edge list, by double edge swaps (Fosdick et al., 2018)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.data import Graph
from planted.data.bits import ONE
from planted.intrinsics import below, prefetch, random_word
from planted.nulls._edge_set import EdgeSet, add, blank_set, copied_set, fetch, holds, remove
from planted.runtime import checkpoint, kernel

Ends = NDArray[np.uint32]


class Swaps:
    """A chain whose stationary law is uniform on the graphs with these degrees and block-to-block counts.

    Edge e is (ends[2e], ends[2e+1]). A step is a sweep, which offers each edge in turn an exchange of one end
    with a random end in the same block. Every offer is its own inverse, so the sweep in the opposite order is
    the time-reversed chain. The edges start in random order, as they are under the stationary law.
    """

    def __init__(self, graph: Graph, blocks: NDArray[Any] | None, steps: int, rng: np.random.Generator) -> None:
        self.n, self.steps = graph.n, steps
        self.ends = np.empty(2 * graph.m, np.uint32)
        _scatter(*graph.pairs, int(rng.integers(2**63)), self.ends)
        self.keys = blank_set(graph.m)
        _enter_all(self.ends, self.keys)
        self.blocks = np.zeros(0, np.uint32) if blocks is None else blocks.astype(np.uint32)
        of_end = self.blocks if blocks is None else blocks.astype(np.uint16)[self.ends]
        self.by_block = np.argsort(of_end, kind="stable").astype(np.uint32)
        self.starts = np.concatenate(([0], np.cumsum(np.bincount(of_end)))).astype(np.uint64)

    def current(self) -> Graph:
        return self._graph(self.ends)

    def rewind(self, rng: np.random.Generator) -> None:
        """Move the chain's start backward in time."""
        self._sweep(self.ends, self.keys, rng, self.steps, backward=True)

    def draw(self, rng: np.random.Generator, steps: int | None = None) -> Graph:
        """Run forward from the start, leaving it as it is."""
        ends = self.ends.copy()
        self._sweep(ends, copied_set(self.keys), rng, steps or self.steps, backward=False)
        return self._graph(ends)

    def _sweep(self, ends: Ends, keys: EdgeSet, rng: np.random.Generator, steps: int, *, backward: bool) -> None:
        for seed in rng.integers(2**63, size=steps):
            checkpoint()
            _sweep(ends, keys, self.blocks, self.by_block, self.starts, seed, backward)

    def _graph(self, ends: Ends) -> Graph:
        return Graph(self.n, pairs=(ends[0::2].astype(np.int32), ends[1::2].astype(np.int32)))


@kernel
def _scatter(u: NDArray[np.int32], v: NDArray[np.int32], seed: int, ends: Ends) -> None:
    for e in range(len(u)):
        word = random_word(seed, e)
        at, flip = 2 * np.int64((word >> ONE) % np.uint64(e + 1)), np.int64(word & ONE)
        ends[2 * e], ends[2 * e + 1] = ends[at], ends[at + 1]
        ends[at + flip], ends[at + 1 - flip] = u[e], v[e]


@kernel
def _enter_all(ends: Ends, keys: EdgeSet) -> None:
    for e in range(len(ends) // 2):
        add(keys, ends[2 * e], ends[2 * e + 1])


_BATCH = 64


@kernel
def _sweep(
    ends: Ends, keys: EdgeSet, blocks: Ends, by_block: Ends, starts: NDArray[np.uint64], seed: int, backward: bool
) -> None:
    # Offers do not depend on the state, so a batch of them is drawn first and its memory fetched together.
    m = len(ends) // 2
    offers = np.empty((_BATCH, 2), np.uint64)
    for first in range(0, m, _BATCH):
        count = min(_BATCH, m - first)
        for s in range(count):
            word = random_word(seed, first + s)
            here = np.uint64(2 * (m - 1 - first - s if backward else first + s)) | (word & ONE)
            if len(blocks):
                block = blocks[ends[here]]
                there = np.uint64(by_block[starts[block] + below(word, starts[block + ONE] - starts[block])])
            else:
                there = below(word, 2 * m)
            offers[s, 0], offers[s, 1] = here, there
            prefetch(ends, there)
        if m > 20_000:
            for s in range(count):
                here, there = offers[s, 0], offers[s, 1]
                for one in (ends[here], ends[there]):
                    fetch(keys, one, ends[here ^ ONE])
                    fetch(keys, one, ends[there ^ ONE])
        for s in range(count):
            here, there = offers[s, 0], offers[s, 1]
            a, b, c, d = ends[here ^ ONE], ends[here], ends[there ^ ONE], ends[there]
            if a == d or c == b or holds(keys, a, d) or holds(keys, c, b):
                continue
            remove(keys, a, b)
            remove(keys, c, d)
            add(keys, a, d)
            add(keys, c, b)
            ends[here], ends[there] = d, b
