"""The words for a set's geometry, and for the comparison of its descriptions."""

from collections.abc import Mapping

from planted.models.space import Space
from planted.results import Group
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


def comparison(evidence: Mapping[str, float], clear: bool) -> str:
    """A sentence on which description wins, and by how much."""
    best, *others = sorted(evidence, key=evidence.__getitem__, reverse=True)
    if not others:
        return "It is too small for descriptions of its inside to be compared."
    leads = series([f"{DESCRIPTIONS[name][0]} by {nats(evidence[best] - evidence[name])}" for name in others])
    if clear:
        return f"It is best described by {DESCRIPTIONS[best][0]}, ahead of {leads} nats of evidence."
    return f"No description wins clearly. First is {DESCRIPTIONS[best][0]}, ahead of {leads} nats of evidence."


def nats(value: float) -> str:
    return figure(round(value))
