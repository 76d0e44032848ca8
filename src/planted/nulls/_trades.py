"""Degree-preserving shuffles of bit rows, by Curveball trades (Carstens, Berger and Strona, 2018)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.data import Graph
from planted.data.bits import ONE, Bits, transpose
from planted.intrinsics import below, lowest_bit, popcount, random_word
from planted.runtime import checkpoint, kernel

_MATCHINGS = 3


class Trades:
    """A chain whose stationary law is uniform on the graphs with these degrees and block-to-block counts.

    A step splits the vertices at random into traders and goods. Traders of one block are paired, and each
    pair deals out afresh the goods that only one of them has. No column is needed until the step ends, so
    symmetry is restored by one transpose. Steps are reversible, so backward and forward are the same.
    """

    def __init__(self, graph: Graph, blocks: NDArray[Any] | None, steps: int) -> None:
        self.n, self.bits, self.steps = graph.n, graph.bits, steps
        self.blocks = np.zeros(graph.n, np.intp) if blocks is None else blocks

    def current(self) -> Graph:
        return Graph(self.n, bits=self.bits)

    def rewind(self, rng: np.random.Generator) -> None:
        """Move the chain's start backward in time."""
        self.bits = self.draw(rng).bits

    def draw(self, rng: np.random.Generator, steps: int | None = None) -> Graph:
        """Run forward from the start, leaving it as it is."""
        bits = self.bits.copy()
        pool = np.empty(self.n, np.uint32)
        for _ in range(steps or self.steps):
            checkpoint()
            order = rng.permutation(self.n)
            traders, goods = order[: self.n // 2], order[self.n // 2 :]
            is_good = np.zeros(len(bits), bool)
            is_good[goods] = True
            mask = np.packbits(is_good, bitorder="little").view(np.uint64)
            for seed in rng.integers(2**63, size=_MATCHINGS):
                rng.shuffle(traders)
                paired = traders[np.argsort(self.blocks[traders], kind="stable")]
                _trade(bits, paired, self.blocks, mask, seed, pool)
            bits[goods] = bits[goods] & mask | transpose(bits)[goods] & ~mask
        return Graph(self.n, bits=bits)


@kernel
def _trade(
    bits: Bits, traders: NDArray[Any], blocks: NDArray[Any], goods: Bits, seed: int, pool: NDArray[np.uint32]
) -> None:
    counter = 0
    for at in range(0, len(traders) - 1, 2):
        if blocks[traders[at]] != blocks[traders[at + 1]]:
            continue
        one, other = bits[traders[at]], bits[traders[at + 1]]
        # Each good changes hands on a fair coin; the trader who then has too many gives back a random few.
        # Both steps treat all goods alike, so every deal of the right sizes is equally likely.
        surplus = 0
        for word in range(len(goods)):
            moved = (one[word] ^ other[word]) & goods[word] & random_word(seed, counter + word)
            surplus += popcount(moved & other[word]) - popcount(moved & one[word])
            one[word] ^= moved
            other[word] ^= moved
        counter += len(goods)
        if surplus < 0:
            one, other, surplus = other, one, -surplus
        size = 0
        for word in range(len(goods)):
            rest = one[word] & ~other[word] & goods[word]
            while rest:
                pool[size] = 64 * word + lowest_bit(rest)
                size += 1
                rest &= rest - ONE
        for _ in range(surplus):
            pick = below(random_word(seed, counter), size)
            counter += 1
            size -= 1
            good, pool[pick] = pool[pick], pool[size]
            one[good >> 6] ^= ONE << np.uint64(good & 63)
            other[good >> 6] ^= ONE << np.uint64(good & 63)
