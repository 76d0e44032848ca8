"""A block of rows and columns, described for users."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from planted.data import Table
from planted.graphs.members import Vertices, indicator
from planted.graphs.motifs import EDGES
from planted.graphs.positions import row_positions
from planted.graphs.residual import Residual
from planted.graphs.shape import Sphere
from planted.graphs.two_mode.cycles import FourCycles, count_four_cycles, expected_counts
from planted.results import Group


@dataclass(frozen=True, eq=False)
class Block:
    """Sorted vertices of `residual`, rows and then columns, and what kind of group they are."""

    residual: Residual
    cycles: FourCycles
    vertices: Vertices
    kind: Literal["geometric", "dense", "unclear"]
    sphere: Sphere | None = None

    def as_group(self, source: Table, numbers: Vertices, **verdict: Any) -> Group:
        """`numbers` gives each vertex of the residual's graph its number in the graph of `source`."""
        graph, motif = self.residual.graph, EDGES if self.kind == "dense" else self.cycles
        evidence = motif.tally(self.residual, indicator(graph.n, self.vertices)).evidence
        ranked = self.vertices[np.argsort(-evidence[self.vertices], kind="stable")]
        rows, columns = ranked[numbers[ranked] < source.rows], ranked[numbers[ranked] >= source.rows]
        inside = Table(graph.subgraph(np.r_[rows, columns]), len(rows))
        places = row_positions(inside, self.sphere.dimension) if self.sphere else None
        return Group(
            members=source.names(0, numbers[rows]),
            evidence=evidence[rows].round(3).tolist(),
            indices=numbers[rows].tolist(),
            columns=source.names(1, numbers[columns] - source.rows),
            column_evidence=evidence[columns].round(3).tolist(),
            column_indices=(numbers[columns] - source.rows).tolist(),
            kind=self.kind,
            observed={"edges": inside.graph.m, "four_cycles": count_four_cycles(inside)},
            expected=expected_counts(self.residual.centring.probabilities, self.vertices),
            dimension=self.sphere.dimension if self.sphere else None,
            dimension_interval=list(self.sphere.interval) if self.sphere else None,
            positions=None if places is None else places.round(5).tolist(),
            whole=self.kind != "dense" and inside.graph.m >= 0.85 * source.graph.m,
            **verdict,
        )
