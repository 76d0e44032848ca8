"""Weighted signed sums at every vertex, on bit rows. `Residual` says what they mean."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.data.bits import Bits, select
from planted.intrinsics import spread_bits, weighted_overlap
from planted.runtime import summing_kernel

Floats = NDArray[np.float32]
Words = NDArray[np.uint32]


def multiply(bits: Bits, vectors: Floats) -> Floats:
    """`vectors @ A`, for row vectors that cover the first columns of the adjacency matrix A."""
    product = np.empty((len(vectors), len(bits)), np.float32)
    _multiply(bits.view(np.uint32), vectors, np.empty(len(bits), np.float32), product)
    return product


def triangle_sums(bits: Bits, factors: Floats, signs: Floats, weights: NDArray[Any]) -> NDArray[np.float64]:
    """For B = A - factors signs factors' off the diagonal, and M = B W B: the sums over j of w_j B_ij M_ij / 2.

    Vertices are sorted by weight, and inside M each run of 32 shares its mean weight, so that M comes from
    population counts. That is exact for weights of 0 and 1, and close for smooth ones.
    """
    n, active = len(weights), int(np.count_nonzero(weights))
    order = np.argsort(-weights, kind="stable")
    if weights.min() < weights.max():
        bits = select(bits, order, order[:active])
    exact = weights[order].astype(np.float32)
    starts = np.arange(0, active, 32)
    levels = (np.add.reduceat(exact[:active], starts) / np.minimum(active - starts, 32)).astype(np.float32)
    rounded = np.zeros(n, np.float32)
    rounded[:active] = np.repeat(levels, 32)[:active]

    rows = bits.view(np.uint32)
    tiles = rows[: -(-active // 64) * 64, : len(levels)].reshape(-1, 64, len(levels)).transpose(0, 2, 1).copy()
    # With F the factors and E = F signs: M = A W A - H E' - E H', where H = A W F - E (F' W F) / 2.
    plain = np.ascontiguousarray(factors[order].T)
    signed = plain * signs[:, None]
    weighted = plain[:, :active] * rounded[:active]
    half = multiply(bits, weighted)[:, :n] - (weighted @ plain[:, :active].T / 2) @ signed
    own = (plain * signed).sum(axis=0) * rounded
    sums = np.zeros(n, np.float32)
    scratch = np.empty((2, len(bits)), np.float32)
    _triangle_sums(rows, tiles, levels, exact, active, plain, signed, half, own, scratch, sums)
    unsorted = np.empty(n)
    unsorted[order] = sums / 2
    return unsorted


@summing_kernel
def _multiply(rows: Words, vectors: Floats, entries: Floats, product: Floats) -> None:
    for i in range(len(rows)):
        for word in range((vectors.shape[1] + 31) >> 5):
            spread_bits(rows[i, word], entries, 32 * word)
        for r in range(len(vectors)):
            total = np.float32(0)
            for j in range(vectors.shape[1]):
                total += entries[j] * vectors[r, j]
            product[r, i] = total


@summing_kernel
def _triangle_sums(
    rows: Words,
    tiles: Words,
    levels: Floats,
    weights: Floats,
    active: int,
    plain: Floats,
    signed: Floats,
    half: Floats,
    own: Floats,
    scratch: Floats,
    sums: Floats,
) -> None:
    edge, paths = scratch[0], scratch[1]
    for i in range(len(weights)):
        count = min(i, active)
        for word in range((count + 31) >> 5):
            spread_bits(rows[i, word], edge, 32 * word)
        for first in range(0, count, 64):
            weighted_overlap(tiles[first >> 6], rows[i], levels, paths[first:])
        for r in range(len(plain)):
            f, e, h = plain[r, i], signed[r, i], half[r, i]
            for j in range(count):
                edge[j] -= f * signed[r, j]
                paths[j] -= h * signed[r, j] + e * half[r, j]
        weight, mine = weights[i], own[i]
        total = np.float32(0)
        for j in range(count):
            closed = edge[j] * (paths[j] + (mine + own[j]) * edge[j])
            total += weights[j] * closed
            sums[j] += weight * closed
        sums[i] += total
