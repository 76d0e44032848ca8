"""The words for a set's geometry, and for the comparison of its descriptions."""

import math
from collections.abc import Mapping

from planted.models.space import Space
from planted.results import CLEAR_LEAD, Group
from planted.text import figure, series

DESCRIPTIONS = {
    "geometry": ("a geometry", "vertices have positions, and near ones are joined"),
    "blocks": ("blocks", "each vertex is in one community"),
    "cliques": ("overlapping cliques", "teams, each joined throughout"),
    "degrees": ("the degrees", "only how busy each vertex is"),
}


def space_of(group: Group) -> Space | None:
    """A stored group that has a dimension and names no space lies on a sphere."""
    if group.dimension is None:
        return None
    return Space("flat", group.dimension) if group.space == "flat" else Space("sphere", max(group.dimension - 1, 1))


def is_clear(evidence: Mapping[str, float], is_geometric: bool) -> bool:
    """From what a result stores. A geometry that leads was judged with its sampling error, and gave the kind."""
    first, second, *_ = *sorted(evidence.values(), reverse=True), -math.inf
    return is_geometric if evidence.get("geometry") == first else first - second > CLEAR_LEAD


def comparison(evidence: Mapping[str, float], clear: bool, subject: str = "It") -> str:
    """A sentence on which description wins, and by how much."""
    best, *others = sorted(evidence, key=evidence.__getitem__, reverse=True)
    if not others:
        return f"{subject} is too small for its descriptions to be compared."
    leads = series([f"{DESCRIPTIONS[name][0]} by {nats(evidence[best] - evidence[name])}" for name in others])
    if clear:
        return f"{subject} is best described by {DESCRIPTIONS[best][0]}, ahead of {leads} nats."
    return f"{subject} has no clearly best description. The lead goes to {DESCRIPTIONS[best][0]}, over {leads} nats."


def nats(value: float) -> str:
    return figure(round(value))
