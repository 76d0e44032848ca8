"""Where on its sphere each member of a geometric group lies."""

import numpy as np

from planted.data import Graph, Table
from planted.graphs.residual import Vector


def positions(inside: Graph, d: int, rng: np.random.Generator) -> Vector | None:
    """The members' places on the sphere up to a rotation, from the eigenvectors of their random walk.

    None where the group is too small for its top d eigenvalues to stand clear of the rest.
    """
    from scipy.sparse.linalg import ArpackNoConvergence, eigsh

    if inside.n < 6 * d or d > 64 or inside.n > 50_000:
        return None
    scale = 1 / np.sqrt(np.maximum(inside.degrees, 1))
    walk = inside.to_scipy().multiply(scale).multiply(scale[:, None]).tocsr()
    try:
        vectors = eigsh(walk, d + 1, which="LA", v0=rng.random(inside.n), tol=1e-6, maxiter=500)[1][:, -2::-1]
    except ArpackNoConvergence:
        return None
    return on_sphere(vectors)


def row_positions(block: Table, d: int) -> Vector | None:
    """The rows' places on the sphere up to a rotation, from the singular vectors of the block's random walk.

    None where the block is too small for its top d singular values to stand clear of the rest.
    """
    from scipy.sparse.linalg import ArpackNoConvergence, svds

    if min(block.rows, block.columns) < 4 * d or d > 64:
        return None
    of_rows, of_columns = np.split(1 / np.sqrt(np.maximum(block.graph.degrees, 1)), [block.rows])
    walk = block.to_scipy().multiply(of_columns).multiply(of_rows[:, None]).tocsr()
    try:
        vectors, values, _ = svds(walk, d + 1, tol=1e-6, v0=np.linspace(1, 2, min(walk.shape)))
    except ArpackNoConvergence:
        return None
    return on_sphere(vectors[:, np.argsort(-values)[1:]])


def on_sphere(places: Vector) -> Vector:
    return np.asarray(places / np.maximum(np.linalg.norm(places, axis=1, keepdims=True), 1e-300))
