"""The one builder of a `Group`, and the set of vertices that a network's or a table's is built from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from planted.counting.four_cycles import count_four_cycles, expected_counts
from planted.counting.motifs import EDGES, TRIANGLES, Motif
from planted.counting.residual import Indices, Residual, Vector, indicator
from planted.counting.triangles import count_triangles
from planted.data import Data, Graph, Table
from planted.groups.remainder import Remainder
from planted.results import Group
from planted.shapes.positions import Sphere, positions

Kind = Literal["geometric", "dense", "unclear"]

WHOLE_NETWORK, _WHOLE_TABLE = 0.9, 0.85
"""A set with this share of the edge ends, or of the filled cells, is the data and not a group in it."""


def build_group(
    data: Data, sides: Sequence[tuple[Indices, Vector]], sphere: Sphere | None, places: Vector | None, **fields: Any
) -> Group:
    """`sides` holds the numbers of the members and their z, strongest first, and then those of any columns."""
    for mode, (indices, z) in enumerate(sides):
        labels = data.names(indices) if isinstance(data, Graph) else data.names(mode, indices)
        keys = ("columns", "column_indices", "column_evidence") if mode else ("members", "indices", "evidence")
        fields |= dict(zip(keys, (labels, indices.tolist(), z.round(3).tolist()), strict=True))
    if sphere:
        fields |= {"dimension": sphere.dimension, "dimension_interval": list(sphere.interval)}
    return Group(positions=None if places is None else places.round(5).tolist(), **fields)


@dataclass(frozen=True, eq=False)
class Subgraph:
    """Sorted vertices of `residual`, and their kind. `cycles` are triangles, or a table's four-cycles."""

    residual: Residual
    members: Indices
    kind: Kind
    sphere: Sphere | None = None
    cycles: Motif = TRIANGLES

    @property
    def share(self) -> float:
        """The share of all edge ends that are the members'."""
        return float(self.residual.graph.degrees[self.members].sum() / max(2 * self.residual.graph.m, 1))

    def z(self, motif: Motif) -> float:
        return motif.z_among(self.residual, self.members)

    def as_group(self, within: Remainder, rng: np.random.Generator, pvalue: float, null: str, found_by: str) -> Group:
        """The result for users. `within` is what `residual` was made from."""
        residual, source, probabilities = self.residual, within.source, self.residual.centring.probabilities
        z = (EDGES if self.kind == "dense" else self.cycles).tally(residual, indicator(residual.n, self.members)).z
        ranked = self.members[np.argsort(-z[self.members], kind="stable")]
        inside: Graph | Table
        if isinstance(source, Table):
            rows, columns = ranked[within.numbers[ranked] < source.rows], ranked[within.numbers[ranked] >= source.rows]
            sides = [(within.numbers[rows], z[rows]), (within.numbers[columns] - source.rows, z[columns])]
            inside = Table(residual.graph.subgraph(np.r_[rows, columns]), len(rows))
            observed = {"edges": inside.graph.m, "four_cycles": count_four_cycles(inside)}
            expected = expected_counts(probabilities, ranked)
            whole = self.kind != "dense" and inside.graph.m >= _WHOLE_TABLE * source.graph.m
        else:
            sides, inside = [(within.numbers[ranked], z[ranked])], residual.graph.subgraph(ranked)
            observed = {"edges": inside.m, "triangles": count_triangles(inside)}
            expected = dict(zip(observed, probabilities.expected(ranked), strict=True))
            whole = self.share >= WHOLE_NETWORK
        places = positions(inside, self.sphere.dimension, rng) if self.sphere else None
        effects = {"kind": self.kind, "observed": observed, "expected": expected, "whole": whole}
        return build_group(source, sides, self.sphere, places, pvalue=pvalue, null=null, found_by=found_by, **effects)
