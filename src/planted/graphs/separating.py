"""A search may return several groups as one. They are told apart by the signed triangles between them.

Edges join any two large sets, so it is not enough to look for connected components.
"""

import math

import numpy as np
from numpy.typing import NDArray

from planted.data import Graph
from planted.graphs.communities import fit_communities
from planted.graphs.members import Vertices, indicator, strongest_component
from planted.graphs.motifs import TRIANGLES
from planted.graphs.residual import Residual, surprise

_MOST_IN_FULL = 2000


def one_part(residual: Residual, vertices: Vertices, rng: np.random.Generator) -> Vertices:
    """The strongest part of a set that is connected and does not fall into groups with no ties between them."""
    vertices = strongest_component(residual, vertices)
    while len(vertices) >= 8:
        inside = residual.restrict(vertices)
        part = _side_of_a_cut(inside)
        if part is None and inside.n <= _MOST_IN_FULL and inside.graph.density < 0.25:
            part = _tied_patches(inside, rng)
        if part is None:
            break
        vertices = strongest_component(residual, vertices[part])
    return vertices


def nucleus(residual: Residual, vertices: Vertices) -> Vertices:
    """The strongest of `vertices`, with the few that share most signed triangles with it: a part of one group."""
    inside = residual.restrict(vertices)
    centre = TRIANGLES.total(inside)[2].evidence.argmax()
    ties = inside.edges(indicator(inside.n, centre))
    ties *= inside.edges(ties)
    ties[centre] = np.inf
    count = int(max(min(inside.graph.degrees[centre], inside.n - inside.graph.degrees[centre]) // 2, 7))
    return np.asarray(vertices[np.sort(np.argsort(-ties, kind="stable")[:count])])


def _side_of_a_cut(inside: Residual) -> NDArray[np.bool_] | None:
    """The stronger side of a cut that signed triangles cross no more than by chance, if one is found."""
    n = inside.n
    total, _, whole = TRIANGLES.total(inside)
    side = indicator(n, nucleus(inside, np.arange(n))) > 0
    for _ in range(4 if inside.is_large else 12):
        if min(side.sum(), (~side).sum()) < 3:
            return None
        near, far = (TRIANGLES.tally(inside, part.astype(float)) for part in (side, ~side))
        pull = near.sums / near.variance**0.75 - far.sums / far.variance**0.75
        if np.array_equal(pull > 0, side):
            break
        side = pull > 0
    else:
        if min(side.sum(), (~side).sum()) < 3:
            return None
    (one, _, first), (other, _, second) = (TRIANGLES.total(inside.restrict(np.flatnonzero(p))) for p in (side, ~side))
    across = total - one - other
    variance = max(whole.variance.sum() - first.variance.sum() - second.variance.sum(), 1e-9) / 3
    # A search keeps the vertices whose noise is favourable, which is worth about a deviation each.
    by_chance = surprise(across, variance, whole.jump.mean()) < 3 + 0.35 * math.sqrt(n)
    if by_chance and across < 0.25 * total and min(one, other) > 0.03 * total:
        return np.asarray(side if one >= other else ~side)
    return None


def _tied_patches(inside: Residual, rng: np.random.Generator) -> NDArray[np.bool_] | None:
    """In a sparse set: cut it into patches, and keep the strongest chain of patches that triangles tie together.

    A sparse sphere is too long for any one vertex to be tied to all of it, as `_side_of_a_cut` needs.
    """
    from scipy.sparse.csgraph import connected_components

    centred, variance = inside.matrices()
    paths = centred @ centred
    strong = (centred > 0) & (paths > 1.5 * np.sqrt(variance @ variance))
    patches = fit_communities(Graph.from_matrix(strong), rng)
    patches[strong.sum(axis=1) == 0] = -1
    belongs = (patches[:, None] == np.arange(patches.max() + 1)).astype(np.float32)
    ties, noise = (belongs.T @ pairs @ belongs for pairs in (centred * paths, variance * paths**2))
    chains = connected_components(ties > 4.5 * np.sqrt(noise), directed=False)[1]
    if not len(chains):
        return None
    strongest = chains == np.bincount(chains, ties.sum(axis=1)).argmax()
    if ties[~strongest].sum() < 0.02 * ties.sum():
        return None
    return np.asarray(belongs @ strongest > 0)
