"""Where on its sphere each member of a geometric group lies."""

from typing import NamedTuple

import numpy as np

from planted.counting.residual import Vector
from planted.data import Graph, Table

_MOST_DIMENSIONS, _MOST_MEMBERS = 64, 50_000


class Sphere(NamedTuple):
    """The dimension of a geometric group, with its 95% interval."""

    dimension: int
    interval: tuple[int, int]


def positions(inside: Graph | Table, d: int, rng: np.random.Generator) -> Vector | None:
    """The places of a group's vertices, or of a block's rows, up to a rotation.

    They are eigenvectors 2 to d + 1 of D^(-1/2) A D^(-1/2), scaled to unit length (Belkin and Niyogi, 2003). None
    where the group is too small for those eigenvalues to stand clear of the rest.
    """
    from scipy.sparse.linalg import ArpackNoConvergence, eigsh

    if isinstance(inside, Table):
        graph, wanted, large_enough = inside.graph, inside.rows, min(inside.rows, inside.columns) >= 4 * d
    else:
        graph, wanted, large_enough = inside, inside.n, 6 * d <= inside.n <= _MOST_MEMBERS
    if not large_enough or d > _MOST_DIMENSIONS:
        return None
    scale = 1 / np.sqrt(np.maximum(graph.degrees, 1))
    walk = graph.to_scipy().multiply(scale).multiply(scale[:, None]).tocsr()
    try:
        vectors = eigsh(walk, d + 1, which="LA", v0=rng.random(graph.n), tol=1e-6, maxiter=500)[1][:, -2::-1]
    except ArpackNoConvergence:
        return None
    return on_sphere(vectors[:wanted])


def on_sphere(places: Vector) -> Vector:
    return np.asarray(places / np.maximum(np.linalg.norm(places, axis=1, keepdims=True), 1e-300))
