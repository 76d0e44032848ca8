"""A network that is one geometry is reported as that, and not as its pieces.

The geometry must beat the other descriptions of the whole network, and explain more than the listed groups do together.
A group then stays on the list only if it adds evidence, after paying for its name: by having more edges than the
geometry expects, by having a geometry of its own that the whole one misses, or by lying bunched, apart from the rest.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from planted.counting.residual import Indices
from planted.data import Graph
from planted.engine import Run
from planted.engine.evidence import naming_cost
from planted.groups.builder import Subgraph
from planted.groups.discovery import is_diffuse
from planted.groups.kinds import kind_of
from planted.groups.listing import Listing
from planted.groups.remainder import Remainder
from planted.nulls.fitted import Fitted
from planted.results import Group
from planted.shapes.describe import Description
from planted.shapes.geometry import Geometry

FOUND_BY = "a fit to the whole network"
TOO_LARGE = (
    "A neighbourhood of {edges:,} edges is best described by a geometry of intrinsic dimension {dimension}, so the "
    "groups may be pieces of one. The network is too large to fit whole here: embed (planted embed) does that."
)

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
    first = listing.listed[0].proposal if listing and listing.listed else None
    if first and first.shape and first.is_geometric and groups[0].whole:
        shape, members = first.shape, whole.places(first.numbers)
        head, *groups = groups
    else:
        if groups and (groups[0].whole or (len(groups) == 1 and not is_diffuse(null, whole.places(groups[0].indices)))):
            return Whole(groups)
        members = np.flatnonzero(whole.graph.degrees)
        shape = kind_of(null, members, run.stream("shape of the whole"), run.jobs)
        if not (shape.is_geometric and shape.space):
            return Whole(groups, shape)
        if shape.geometry is None and shape.edges < whole.graph.m:
            return Whole(groups, None, (TOO_LARGE.format(edges=shape.edges, dimension=shape.space.intrinsic),))
        listed = math.log(10) * sum(group.log10_evalue or 0 for group in groups)
        if shape.evidence["geometry"] * whole.graph.m / shape.edges <= listed:
            return Whole(groups)
        found = Subgraph(null.residual(), members, "geometric", shape)
        head = found.as_group(whole, null=null.name, found_by=FOUND_BY, **verdict)
    if geometry := shape.geometry:
        inside, rng = whole.graph.subgraph(members), run.stream("pieces")
        place = np.full(whole.graph.n, -1)
        place[whole.numbers[members]] = np.arange(len(members))
        groups = [each for each in groups if _added(each, place, inside, geometry, rng) > -math.log(run.alpha)]
    return Whole([head, *groups], shape)


def _added(group: Group, place: Indices, graph: Graph, geometry: Geometry, rng: np.random.Generator) -> float:
    """The evidence that a group adds, in nats. `place` has each source vertex's number in `graph`, or -1."""
    members = np.sort(place[group.indices])
    if 2 * len(members := members[members >= 0]) <= len(group.indices):
        return math.inf  # It lies outside the geometry.
    k, inside = len(members), graph.subgraph(members)
    pairs = math.comb(k, 2)
    if pairs <= _PAIRS:
        u, v = np.triu_indices(k, 1)
    else:
        u = rng.integers(k, size=_PAIRS)
        v = (u + rng.integers(1, k, size=_PAIRS)) % k
    chances, joined = (geometry.probability(members[a], members[b]) for a, b in ((u, v), inside.pairs))
    expected = pairs * float(chances.mean())
    naming, gains = float(naming_cost(graph.n, k)), [-math.inf]
    if inside.m > expected:
        gains.append(float(special.rel_entr([inside.m, pairs - inside.m], [expected, pairs - expected]).sum()))
    if group.shapes and group.kind == "geometric":
        under_whole = special.logit(joined.clip(1e-12, 1 - 1e-9)).sum() + pairs * np.log1p(-chances.clip(max=1 - 1e-9)).mean()
        under_density = -pairs * float(special.entr([inside.density, 1 - inside.density]).sum())
        gains.append(group.shapes["geometry"] - (under_whole - under_density))
    # Bunches take the place of the even spread together, so each pays only for its share of the vertices.
    return max(max(gains) - naming, _bunching(geometry, members) - k * math.log(graph.n / k))


def _bunching(geometry: Geometry, members: Indices) -> float:
    """What the members' positions save under a normal law of their own, against points spread evenly."""
    space, points = geometry.space, geometry.positions[members]
    k, free = len(members), space.intrinsic

    def log_volume(cloud: Any, doubt: float) -> float:
        """Of the even spread that has the density of a fitted normal law at its mode."""
        variances = np.linalg.eigvalsh(np.atleast_2d(np.cov(cloud.T)))[-free:] + doubt
        return float(np.log(2 * math.pi * variances).sum() / 2)

    entropy = log_volume(points, float(np.mean(geometry.widths[members] ** 2))) + free / 2
    even = space.entropy + free / 2 * math.log(2 * math.pi * math.e) if space.is_sphere else log_volume(geometry.positions, 0)
    return k * (even - entropy) - free * (free + 3) / 4 * math.log(k * math.exp(max(even - entropy, 0)))
