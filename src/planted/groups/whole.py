"""A network that is one geometry is reported as that, and not as its pieces.

The geometry must beat the other descriptions of the whole network, and explain more than its pieces do together. A
group is no piece, and stays on the list, if it adds evidence in one of three ways.

- It is laid over the geometry: its members' other neighbours cluster, but not with their fellow members. Its edges are
  left out of the fit, which would otherwise fold the space to bring it together.
- It has more edges than the geometry expects, after paying for its name.
- Its positions are bunched, apart from the rest, as a real community's are.

Where many of the groups stand by their edges or their positions, the network is reported as its communities.
"""

import math
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from planted.counting.cuts import boundary_counts
from planted.counting.residual import Indices, Vector
from planted.data import Graph
from planted.engine import Run
from planted.engine.evidence import naming_cost
from planted.groups.builder import Subgraph
from planted.groups.discovery import is_diffuse
from planted.groups.listing import Listing
from planted.groups.remainder import Remainder
from planted.nulls.fitted import Fitted
from planted.results import Group
from planted.shapes.describe import Description, describe
from planted.shapes.geometry import Geometry

FOUND_BY = "a fit to the whole network"
TOO_LARGE = (
    "A neighbourhood of {edges:,} edges is best described by a geometry of intrinsic dimension {dimension}, so the "
    "groups may be pieces of one. The network is too large to fit whole here: embed (planted embed) does that."
)
BUNCHED = (
    "The geometry that fits the whole network is bunched into communities, so those are listed. "
    "embed (planted embed) draws the map."
)

_BUNCHED = 1 / 4
"""Many is more than this share."""

_ON_A_CUT = 1 / 4
"""How often a pair of a vertex's neighbours is joined across a cut through a geometry, beside a pair on one side. It is
about a half on a flat cut, and less round a set that was chosen for its thin boundary."""

_PAIRS = 40_000
"""A larger group's expected edges are summed over so many random pairs."""


class Whole(NamedTuple):
    """The groups to report, the whole network's description if it was compared, and any notes."""

    groups: list[Group]
    shape: Description | None = None
    notes: tuple[str, ...] = ()


def with_whole_geometry(
    groups: list[Group], listing: Listing | None, whole: Remainder, null: Fitted, verdict: dict[str, Any], run: Run
) -> Whole:
    """Put the whole network first if it is one geometry. `verdict` holds the fields that it then takes as a group."""
    graph, head, shape = whole.graph, None, None
    proposals = [each.proposal for each in listing.listed] if listing else []
    members = np.flatnonzero(graph.degrees)
    if proposals and proposals[0].is_geometric and groups[0].whole:
        head, shape, members = groups[0], proposals[0].shape, whole.places(groups[0].indices)
    elif groups and (groups[0].whole or (len(groups) == 1 and not is_diffuse(null, whole.places(groups[0].indices)))):
        return Whole(groups)
    others = groups[head is not None :]
    sets = [whole.places(group.indices) for group in others]
    least = -math.log(run.alpha)
    overlaid = _overlay_evidence(graph, sets) > least
    if head is None or any(overlaid):
        bare = _without_insides(graph, list(compress(sets, overlaid)))
        head, members = None, np.flatnonzero(graph.degrees)
        shape = describe(bare.subgraph(members), run.stream("shape of the whole"), jobs=run.jobs)
    assert shape is not None
    if not (shape.is_geometric and shape.space):
        return Whole(groups, shape)
    added, inside, rng = np.zeros((len(sets), 2)), graph.subgraph(members), run.stream("pieces")
    if geometry := shape.geometry:
        for at in np.flatnonzero(~overlaid):
            added[at] = _added(_places(sets[at], members), inside, geometry, rng)
    likely, real = added[:, 0] > least, overlaid | (added[:, 1] > least)
    if head is None:
        if geometry is None and shape.edges < graph.m / 2:
            return Whole(groups, None, (TOO_LARGE.format(edges=shape.edges, dimension=shape.space.intrinsic),))
        pieces = math.log(10) * sum(group.log10_evalue or 0 for group in compress(others, ~(likely | real)))
        is_bunched = likely.sum() > max(_BUNCHED * np.sum(~overlaid), 1)
        if is_bunched or shape.evidence["geometry"] * graph.m / shape.edges <= pieces:
            return Whole(groups, shape, (BUNCHED,))
        found = Subgraph(null.residual(), members, "geometric", shape)
        head = found.as_group(whole, null=null.name, found_by=FOUND_BY, **verdict)
    return Whole([head, *compress(others, real)], shape)


def _places(some: Indices, members: Indices) -> Indices:
    """Where those of `some` that are among the sorted `members` stand."""
    places = np.searchsorted(members, some).clip(max=len(members) - 1)
    return np.asarray(places[members[places] == some])


def _overlay_evidence(graph: Graph, sets: list[Indices]) -> Vector:
    """For each set, the log ratio of chance to a cut through a geometry, for its triangles with one outsider.

    Take a member and two of its neighbours. On a cut, one inside and one outside are joined, beyond chance, a fair
    share as often as two outside are. Chance goes by the degrees, and the count is taken as Poisson.
    """
    crossing, by_chance, pairs, outer, outer_by_chance, outer_pairs = boundary_counts(graph, sets)
    excess = _ON_A_CUT * np.maximum(outer - outer_by_chance, 0) / np.maximum(outer_pairs, 0.5) * pairs / 2
    return np.asarray(excess - special.xlog1py(crossing / 2, excess / (by_chance / 2 + 1e-9)))


def _without_insides(graph: Graph, sets: list[Indices]) -> Graph:
    if not sets:
        return graph
    (u, v), owners = graph.pairs, np.full(graph.n, -1)
    for number, members in reversed(list(enumerate(sets))):  # A part is listed after the group that it lies in.
        owners[members] = number
    kept = (owners[u] != owners[v]) | (owners[u] < 0)
    return Graph(graph.n, pairs=(u[kept], v[kept]))


def _added(members: Indices, graph: Graph, geometry: Geometry, rng: np.random.Generator) -> tuple[float, float]:
    """The evidence in nats that a set adds, by its edges or by its positions, and that less twice its error."""
    if (k := len(members)) < 3:
        return math.inf, math.inf  # It lies outside the geometry.
    pairs, edges = math.comb(k, 2), graph.subgraph(members).m
    if pairs <= _PAIRS:
        u, v = np.triu_indices(k, 1)
    else:
        u = rng.integers(k, size=_PAIRS)
        v = (u + rng.integers(1, k, size=_PAIRS)) % k
    expected = min(pairs * float(geometry.probability(members[u], members[v]).mean()), edges)
    denser = special.rel_entr([edges, pairs - edges], [expected, pairs - expected]).sum() - naming_cost(graph.n, k)
    # Bunches take the place of the even spread together, so each pays only for its share of the vertices.
    bunched = _bunching(geometry, members) - k * math.log(graph.n / k)
    error = math.sqrt(k * geometry.space.intrinsic / 2)
    return max(float(denser), bunched), max(float(denser), bunched - 2 * error)


def _bunching(geometry: Geometry, members: Indices) -> float:
    """What the members' positions save under a normal law of their own, against points spread evenly."""
    space, k, free = geometry.space, len(members), geometry.space.intrinsic

    def log_volume(points: Vector, doubt: float) -> float:
        """Of the even spread that has the density of a fitted normal law at its mode."""
        variances = np.linalg.eigvalsh(np.atleast_2d(np.cov(points.T)))[-free:] + doubt
        return float(np.log(2 * math.pi * variances).sum() / 2)

    even = (
        space.entropy + free / 2 * math.log(2 * math.pi * math.e)
        if space.is_sphere
        else log_volume(geometry.positions, 0)
    )
    saved = even - log_volume(geometry.positions[members], float(np.mean(geometry.widths[members] ** 2))) - free / 2
    return k * saved - free * (free + 3) / 4 * (math.log(k) + max(saved, 0))
