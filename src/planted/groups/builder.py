"""The one builder of a `Group`, and the set of vertices that a network's or a table's is built from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from planted.counting.four_cycles import count_four_cycles, expected_counts
from planted.counting.motifs import EDGES, TRIANGLES, Motif
from planted.counting.residual import Indices, Residual, Vector
from planted.counting.triangles import count_triangles
from planted.data import Data, Graph, Table
from planted.groups.remainder import Remainder
from planted.results import Group
from planted.shapes.describe import Description

Kind = Literal["geometric", "dense", "unclear"]

WHOLE_NETWORK, _WHOLE_TABLE = 0.9, 0.85
"""A set with this share of the edge ends, or of the filled cells, is the data and not a group in it."""


def build_group(
    data: Data, sides: Sequence[tuple[Indices, Vector]], shape: Description | None, places: Vector | None, **fields: Any
) -> Group:
    """`sides` holds the numbers of the members and their z, strongest first, and then those of any columns."""
    for mode, (indices, z) in enumerate(sides):
        labels = data.names(indices) if isinstance(data, Graph) else data.names(mode, indices)
        keys = ("columns", "column_indices", "column_evidence") if mode else ("members", "indices", "evidence")
        fields |= dict(zip(keys, (labels, indices.tolist(), z.round(3).tolist()), strict=True))
    if shape:
        fields["shapes"] = shape.rounded
    if shape and shape.space and shape.interval and shape.is_geometric:
        fields |= {"dimension": shape.space.coordinates, "dimension_interval": list(shape.interval)}
        fields |= {"space": shape.space.name, "intrinsic_dimension": shape.space.intrinsic}
    return Group(positions=None if places is None else places.round(5).tolist(), **fields)


@dataclass(frozen=True, eq=False)
class Subgraph:
    """Sorted vertices of `residual`, and their kind. `cycles` are triangles, or a table's four-cycles.

    `chances` are the members' probabilities of belonging. A set that was given and not inferred has none.
    """

    residual: Residual
    members: Indices
    kind: Kind
    shape: Description | None = None
    cycles: Motif = TRIANGLES
    chances: Vector | None = None

    @property
    def share(self) -> float:
        """The share of all edge ends that are the members'."""
        return float(self.residual.graph.degrees[self.members].sum() / max(2 * self.residual.graph.m, 1))

    def described(self, shape: Description) -> "Subgraph":
        return replace(self, kind="geometric" if shape.is_geometric else self.kind, shape=shape)

    def as_group(self, within: Remainder, pvalue: float, null: str, found_by: str, **fields: Any) -> Group:
        """The result for users, in time that grows with the group alone. `within` is what `residual` was made from."""
        inner, source, numbers = self.residual.restrict(self.members), within.source, within.numbers[self.members]
        z = (EDGES if self.kind == "dense" else self.cycles).tally(inner, np.ones(inner.n)).z
        ranked, probabilities = np.argsort(-z, kind="stable"), inner.centring.probabilities
        inside: Graph | Table
        if isinstance(source, Table):
            parts = [ranked[numbers[ranked] < source.rows], ranked[numbers[ranked] >= source.rows]]
            sides = [(numbers[parts[0]], z[parts[0]]), (numbers[parts[1]] - source.rows, z[parts[1]])]
            inside = Table(inner.graph.subgraph(np.concatenate(parts)), len(parts[0]))
            observed = {"edges": inside.graph.m, "four_cycles": count_four_cycles(inside)}
            expected = expected_counts(probabilities, self.members)
            whole = self.kind != "dense" and inside.graph.m >= _WHOLE_TABLE * source.graph.m
        else:
            parts, sides, inside = [ranked], [(numbers[ranked], z[ranked])], inner.graph.subgraph(ranked)
            observed = {"edges": inside.m, "triangles": count_triangles(inside)}
            expected = dict(zip(observed, probabilities.expected(self.members), strict=True))
            whole = self.kind != "dense" and self.share >= WHOLE_NETWORK
        if self.chances is not None:
            for key, part in zip(("probabilities", "column_probabilities"), parts, strict=False):
                fields[key] = self.chances[part].round(4).tolist()
        geometry = self.shape.geometry if self.shape and self.kind == "geometric" else None
        places = geometry.positions[parts[0]] if geometry else None
        fields |= {"kind": self.kind, "observed": observed, "expected": expected, "whole": whole}
        return build_group(source, sides, self.shape, places, pvalue=pvalue, null=null, found_by=found_by, **fields)
