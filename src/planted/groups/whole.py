"""A network that is one geometry is reported as that, and not as its pieces.

The geometry must beat the other descriptions of the whole network, and explain more than its pieces do together. Where
many of the groups are no mere pieces, by their edges or their positions, the network is reported as its communities.
"""

import math
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from planted.counting.residual import Indices
from planted.data import Graph
from planted.engine import Run
from planted.groups.builder import Subgraph
from planted.groups.discovery import is_diffuse
from planted.groups.joined import joined
from planted.groups.listing import Listing
from planted.groups.pieces import added_by, overlay_evidence, places_among
from planted.groups.remainder import Remainder
from planted.nulls.fitted import Fitted
from planted.results import Group
from planted.shapes.describe import Description, describe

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
    groups = joined(groups, listing, run) if listing and listing.listed else groups
    proposals = [each.proposal for each in listing.listed] if listing else []
    members = np.flatnonzero(graph.degrees)
    if proposals and proposals[0].is_geometric and groups[0].whole:
        head, shape, members = groups[0], proposals[0].shape, whole.places(groups[0].indices)
    elif groups and (groups[0].whole or (len(groups) == 1 and not is_diffuse(null, whole.places(groups[0].indices)))):
        return Whole(groups)
    others = groups[head is not None :]
    sets = [whole.places(group.indices) for group in others]
    least = -math.log(run.alpha)
    overlaid = overlay_evidence(graph, sets) > least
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
            added[at] = added_by(places_among(sets[at], members), inside, geometry, rng)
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


def _without_insides(graph: Graph, sets: list[Indices]) -> Graph:
    if not sets:
        return graph
    (u, v), owners = graph.pairs, np.full(graph.n, -1)
    for number, members in reversed(list(enumerate(sets))):  # A part is listed after the group that it lies in.
        owners[members] = number
    kept = (owners[u] != owners[v]) | (owners[u] < 0)
    return Graph(graph.n, pairs=(u[kept], v[kept]))
