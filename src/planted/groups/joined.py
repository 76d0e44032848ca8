"""Dense groups that are the pieces of one geometric group are reported as that.

A geometry that is denser than its background is found by its edges, whole or in caps, which says nothing of its kind.
"""

import math
from itertools import compress

import numpy as np

from planted.counting.residual import Indices
from planted.counting.triangles import count_triangles
from planted.data import Graph
from planted.engine import Run
from planted.groups.builder import Subgraph
from planted.groups.discovery import is_diffuse
from planted.groups.kinds import kind_of
from planted.groups.listing import Listing
from planted.groups.pieces import added_by, overlay_evidence, places_among
from planted.results import Group

_ROUNDS = 6


def joined(groups: list[Group], listing: Listing, run: Run) -> list[Group]:
    """The groups as one, if they grow into a geometry that has a background."""
    (whole, baseline), least = listing.whole, -math.log(run.alpha)
    graph, sets = whole.graph, [whole.places(group.indices) for group in groups]
    members = np.unique(np.concatenate(sets))
    if all(group.kind != "dense" for group in groups) or 2 * len(members) > graph.n or is_diffuse(baseline, members):
        return groups
    members = _by_density(graph, members)
    tied = np.array([2 * len(places_among(own, members)) > len(own) for own in sets])
    if not tied[0] or all(group.kind != "dense" for group in compress(groups, tied)):
        return groups
    inside, pieces = graph.subgraph(members), list(compress(sets, tied))
    onward = float(inside.degrees @ (inside.degrees - 1.0)) / max(2 * inside.m, 1)
    if count_triangles(inside) <= onward**3 / 6:  # No more than the degrees would give.
        return groups
    if len(pieces) > 1 and (overlay_evidence(graph, pieces) > least).any():
        return groups
    shape = kind_of(baseline, members, rng := run.stream("shape of the pieces"), run.jobs)
    if not (shape.is_geometric and shape.geometry):
        return groups
    parts = [places_among(own, members) for own in pieces if len(pieces) > 1]
    nats = max(judge(members).nats for judge in (baseline.dense, baseline.geometric))
    if not listing.passes(nats) or any(added_by(own, inside, shape.geometry, rng)[1] > least for own in parts):
        return groups
    fields = {"null": baseline.name, "found_by": groups[0].found_by, **listing.speak(baseline.evidence(nats))}
    one = Subgraph(baseline.residual(), members, "geometric", shape).as_group(whole, **fields)
    return [one, *compress(groups, ~tied)]


def _by_density(graph: Graph, members: Indices) -> Indices:
    """Take in the gaps between pieces: the vertices whose edges to the set are likelier at its density than outside."""
    adjacency = graph.to_scipy()
    for _ in range(_ROUNDS):
        k, links = len(members), np.bincount(adjacency[members].indices, minlength=graph.n)
        inside = (links[members].sum() + 1) / (k * (k - 1) + 2)
        outside = (links.sum() - links[members].sum() + 1) / (k * (graph.n - k) + 2)
        odds = links * math.log(inside / outside) + (k - links) * math.log((1 - inside) / (1 - outside))
        if not k < len(grown := np.union1d(members, np.flatnonzero(odds > math.log(graph.n / k)))) <= graph.n / 2:
            break
        members = grown
    return members
