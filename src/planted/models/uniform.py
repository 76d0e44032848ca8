"""Graphs in which every pair is alike: G(n,q) and G(n,m). Sparse ones cost O(edges)."""

import numpy as np

from planted.data import Graph, bits
from planted.data.bits import ONE, Bits
from planted.data.graph import DENSE_ABOVE
from planted.errors import InputError
from planted.intrinsics import random_word
from planted.runtime import kernel

MOST_VERTICES = 200_000_000
MOST_BYTES = 4e9


def check_size(n: int, q: float) -> None:
    """Refuse a graph that would not fit, before any memory is taken."""
    if n * n * min(q * 8, 1 / 8) > MOST_BYTES:
        raise InputError(f"a graph of n={n:,} and density {q:g} is past the limit of {MOST_BYTES / 1e9:g} GB")


def gnq(n: int, q: float, rng: np.random.Generator) -> Graph:
    """Each pair is joined independently with probability `q`."""
    if q < DENSE_ABOVE:
        return _sparse(n, int(rng.binomial(n * (n - 1) // 2, q)), rng)
    rows = bits.blank(n)
    _fill_lower(rows, n, q, int(rng.integers(2**63)), np.empty_like(rows[0]))
    return Graph(n, bits=bits.mirror(rows))


def gnm(n: int, m: int, rng: np.random.Generator) -> Graph:
    """A uniform graph with exactly `m` edges."""
    q = m / max(n * (n - 1) // 2, 1)
    if q < DENSE_ABOVE:
        return _sparse(n, m, rng)
    # Mending the count at uniformly chosen pairs treats all pairs alike, so the result is uniform.
    start = gnq(n, q, rng)
    _toggle(start.bits, n, m - start.m, int(rng.integers(2**63)))
    return Graph(n, bits=start.bits)


def _sparse(n: int, m: int, rng: np.random.Generator) -> Graph:
    graph = Graph(n, pairs=(np.empty(0, np.int32), np.empty(0, np.int32)))
    while graph.m < m:
        more = rng.integers(n, size=(2, m - graph.m), dtype=np.int32)
        graph = Graph(n, pairs=Graph.from_edges(n, *np.concatenate((graph.pairs, more), axis=1)).pairs)
    return graph


@kernel
def _fill_lower(rows: Bits, n: int, q: float, seed: int, tied: Bits) -> None:
    # Every pair's uniform number is compared with q one binary digit at a time, a row at once, until all differ.
    counter = 1
    for i in range(1, n):
        words, below, rest = (i + 63) >> 6, rows[i], q
        for word in range(words):
            tied[word] = ~np.uint64(0)
        tied[words - 1] >>= np.uint64(-i & 63)
        undecided = ONE
        while undecided and rest > 0:
            rest *= 2
            digit = ~np.uint64(0) if rest >= 1 else np.uint64(0)
            rest -= rest >= 1
            undecided = np.uint64(0)
            for word in range(words):
                differ = tied[word] & (random_word(seed, counter + word) ^ digit)
                below[word] |= differ & digit
                tied[word] ^= differ
                undecided |= tied[word]
            counter += words


@kernel
def _toggle(rows: Bits, n: int, wanted: int, seed: int) -> None:
    """Add `wanted` edges at random, or remove that many if it is negative."""
    counter = 0
    while wanted:
        counter += 2
        i = np.int64(random_word(seed, counter) % np.uint64(n))
        j = np.int64(random_word(seed, counter + 1) % np.uint64(n))
        present = (rows[i, j >> 6] >> np.uint64(j & 63)) & ONE != 0
        if i != j and present == (wanted < 0):
            rows[i, j >> 6] ^= ONE << np.uint64(j & 63)
            rows[j, i >> 6] ^= ONE << np.uint64(i & 63)
            wanted += 1 if present else -1
