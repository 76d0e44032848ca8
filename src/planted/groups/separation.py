"""A search may return several groups as one. They are told apart by the signed triangles between them.

Edges join any two large sets, so it is not enough to look for connected components.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planted.counting.motifs import TRIANGLES
from planted.counting.residual import Indices, Residual, indicator, poisson_z
from planted.data import Graph
from planted.groups.membership import strongest_component
from planted.searches.louvain import fit_communities


class Schedule(NamedTuple):
    """Set by trial. `benchmarks/graph_groups.py several` measures how often several groups come back apart."""

    least_nucleus: int = 7
    steps: int = 12  # Of moving each vertex to the side that it shares more triangles with,
    steps_if_large: int = 4
    variance_power: float = 0.75  # measured over this power of their variance: between a z (1/2) and a rate (1).
    # A cut is by chance if the z of the triangles across it is below a + b sqrt(n): a search keeps the vertices
    # whose noise is favourable.
    cut_z: tuple[float, float] = (3, 0.35)
    most_across: float = 0.25  # As shares of the set's triangles.
    least_side: float = 0.03
    patch_vertices: int = 2000  # Sets up to this size and density are also cut into patches,
    patch_density: float = 0.25
    patch_edge_z: float = 1.5  # on the edges with so many more common neighbours than chance.
    patch_tie_z: float = 4.5
    least_rest: float = 0.02


SCHEDULE = Schedule()


def one_part(residual: Residual, vertices: Indices, rng: np.random.Generator) -> Indices:
    """The strongest part of a set that is connected and does not fall into groups with no ties between them."""
    vertices = strongest_component(residual, vertices)
    while len(vertices) > SCHEDULE.least_nucleus:
        inside = residual.restrict(vertices)
        part = _side_of_a_cut(inside)
        if part is None and inside.n <= SCHEDULE.patch_vertices and inside.graph.density < SCHEDULE.patch_density:
            part = _tied_patches(inside, rng)
        if part is None:
            break
        vertices = strongest_component(residual, vertices[part])
    return vertices


def nucleus(residual: Residual, vertices: Indices) -> Indices:
    """The strongest of `vertices`, with the few that share most signed triangles with it: a part of one group."""
    inside = residual.restrict(vertices)
    centre = TRIANGLES.total(inside)[2].z.argmax()
    ties = inside.edges(indicator(inside.n, centre))
    ties *= inside.edges(ties)
    ties[centre] = np.inf
    degree = int(inside.graph.degrees[centre])
    count = max(min(degree, inside.n - degree) // 2, SCHEDULE.least_nucleus)
    return np.asarray(vertices[np.sort(np.argsort(-ties, kind="stable")[:count])])


def _side_of_a_cut(inside: Residual) -> NDArray[np.bool_] | None:
    """The stronger side of a cut that signed triangles cross no more than by chance, if one is found."""
    n = inside.n
    total, _, whole = TRIANGLES.total(inside)
    side = indicator(n, nucleus(inside, np.arange(n))) > 0
    for _ in range(SCHEDULE.steps_if_large if inside.is_large else SCHEDULE.steps):
        if min(side.sum(), (~side).sum()) < 3:
            return None
        near, far = (TRIANGLES.tally(inside, part.astype(float)) for part in (side, ~side))
        pull = near.sums / near.variance**SCHEDULE.variance_power - far.sums / far.variance**SCHEDULE.variance_power
        if np.array_equal(pull > 0, side):
            break
        side = pull > 0
    else:
        if min(side.sum(), (~side).sum()) < 3:
            return None
    (one, _, first), (other, _, second) = (TRIANGLES.total(inside.restrict(np.flatnonzero(p))) for p in (side, ~side))
    across = total - one - other
    variance = max(whole.variance.sum() - first.variance.sum() - second.variance.sum(), 1e-9) / 3
    by_chance = poisson_z(across, variance, whole.step.mean()) < SCHEDULE.cut_z[0] + SCHEDULE.cut_z[1] * math.sqrt(n)
    if by_chance and across < SCHEDULE.most_across * total and min(one, other) > SCHEDULE.least_side * total:
        return np.asarray(side if one >= other else ~side)
    return None


def _tied_patches(inside: Residual, rng: np.random.Generator) -> NDArray[np.bool_] | None:
    """In a sparse set: cut it into patches, and keep the strongest chain of patches that triangles tie together.

    A sparse sphere is too long for any one vertex to be tied to all of it, as `_side_of_a_cut` needs.
    """
    from scipy.sparse.csgraph import connected_components

    centred, variance = inside.matrices()
    paths = centred @ centred
    strong = (centred > 0) & (paths > SCHEDULE.patch_edge_z * np.sqrt(variance @ variance))
    patches = fit_communities(Graph.from_matrix(strong), rng)
    patches[strong.sum(axis=1) == 0] = -1
    belongs = (patches[:, None] == np.arange(patches.max() + 1)).astype(np.float32)
    ties, noise = (belongs.T @ pairs @ belongs for pairs in (centred * paths, variance * paths**2))
    chains = connected_components(ties > SCHEDULE.patch_tie_z * np.sqrt(noise), directed=False)[1]
    if not len(chains):
        return None
    strongest = chains == np.bincount(chains, ties.sum(axis=1)).argmax()
    if ties[~strongest].sum() < SCHEDULE.least_rest * ties.sum():
        return None
    return np.asarray(belongs @ strongest > 0)
