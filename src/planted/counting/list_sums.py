"""Weighted signed sums at every vertex, on edge lists. `Residual` says what they mean."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.counting.triangles import fetch_ahead, orient
from planted.data import Graph
from planted.data.bits import ONE
from planted.data.graph import Offsets, Vertices
from planted.intrinsics import add_eight
from planted.runtime import summing_kernel

Floats = NDArray[np.float32]


def multiply(graph: Graph, vectors: Floats) -> Floats:
    """`A @ vectors`, for the adjacency matrix A."""
    n, rank = vectors.shape
    padded = np.zeros((n, 1 if rank == 1 else -(-rank // 8) * 8), np.float32)
    padded[:, :rank] = vectors
    product = np.zeros_like(padded)
    _multiply(*graph.pairs, padded.shape[1], padded.reshape(-1), product.reshape(-1))
    return product[:, :rank]


def plain_triangles(graph: Graph, weights: NDArray[Any]) -> NDArray[np.float64]:
    """At each vertex, the sum over its triangles of the product of the other two vertices' weights."""
    rank, offsets, heads = orient(graph)
    ranked, sums = np.empty(graph.n, np.float32), np.zeros(graph.n)
    ranked[rank] = weights
    marked, reached = np.zeros((2, graph.n), np.float32)
    _triangles(offsets, heads, ranked, marked, reached, sums)
    return sums[rank]


def low_rank_terms(graph: Graph, factors: Floats, signs: Floats, weights: NDArray[Any]) -> NDArray[np.float64]:
    """What turns `plain_triangles` into signed ones, for B = A - L off the diagonal, L = F signs F'.

    With D the diagonal of L, the sums are diag(B W B W B) / 2 for B = (A + D) - L. Expanded, every term
    but the triangles is a product of A with a few vectors: O(edges x rank).
    """
    w = weights.astype(np.float32)[:, None]
    own = (factors * factors) @ signs[:, None]
    weighted = factors * w
    first = multiply(graph, np.hstack((weighted, w, w * w * own)))
    once = first[:, :-2] + own * weighted
    twice = multiply(graph, once * w) + own * w * once
    gram = (weighted.T @ factors) * signs[:, None]
    closed = (weighted.T @ once) * signs[:, None] - gram @ gram
    terms = (factors * (factors @ closed + 2 * (once @ gram - twice)) - once * once) @ signs
    loop = (own * w)[:, 0]
    diagonal = 2 * loop * first[:, -2] + first[:, -1] + loop**2 * own[:, 0]
    return np.asarray((terms + diagonal) / 2, np.float64)


@summing_kernel
def _multiply(u: Vertices, v: Vertices, width: int, vectors: Floats, product: Floats) -> None:
    for e in range(len(u)):
        a, b = np.uint64(u[e] * width), np.uint64(v[e] * width)
        if width == 1:
            product[a] += vectors[b]
            product[b] += vectors[a]
        else:
            for at in range(0, width, 8):
                add_eight(product, a + np.uint64(at), vectors, b + np.uint64(at))
                add_eight(product, b + np.uint64(at), vectors, a + np.uint64(at))


@summing_kernel
def _triangles(
    offsets: Offsets, heads: Vertices, weights: Floats, marked: Floats, reached: Floats, sums: NDArray[np.float64]
) -> None:
    # For the heads k of vertex i, `marked` holds w_k, and `reached` sums w_j over the paths i, j, k. Elsewhere the
    # first is zero and the second is never read, so the inner loop needs no branch.
    starts, ends = offsets.view(np.uint64), heads.view(np.uint32)
    for i in range(len(weights)):
        low, high = starts[i], starts[i + 1]
        if high - low < 2:
            continue
        for at in range(low, high):
            marked[ends[at]], reached[ends[at]] = weights[ends[at]], 0
        for at in range(low, high):
            fetch_ahead(starts, ends, at)
            j = ends[at]
            weight, third = weights[j], np.float32(0)
            if weights[i] == 0 and weight == 0:
                continue
            for far in range(starts[j], starts[j + ONE]):
                third += marked[ends[far]]
                reached[ends[far]] += weight
            sums[i] += weight * third
            sums[j] += weights[i] * third
        for at in range(low, high):
            sums[ends[at]] += weights[i] * reached[ends[at]]
            marked[ends[at]] = 0
