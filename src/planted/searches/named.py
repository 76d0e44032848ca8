"""The scores of a group that the user names beforehand. Its members are not searched for, so they cost nothing."""

import math
from dataclasses import dataclass

import numpy as np

from planted.counting.motifs import EDGES, TRIANGLES
from planted.counting.residual import Indices
from planted.data import Graph, Table
from planted.engine import Candidate
from planted.engine.evidence import naming_cost
from planted.nulls import Ensemble
from planted.nulls.baseline import Baseline, Judged
from planted.results import Test
from planted.searches.peeling import RESOLUTION
from planted.searches.rings import RingFinder
from planted.searches.table_scan import BestRing


@dataclass(frozen=True, eq=False)
class NamedGroup:
    """In a network, the signed triangles and edges among `members`.

    In a table they are rows, scored by their signed four-cycles and by the best ring on them.
    """

    members: Indices

    def candidates(self, data: Graph, null: Ensemble) -> list[Candidate]:
        if isinstance(null.data, Graph):
            inside, motifs = null.residual(data).restrict(self.members), {"triangles": TRIANGLES, "edges": EDGES}
            return [Candidate(f"group {k}", m.total(inside)[0], self.members, RESOLUTION) for k, m in motifs.items()]
        rows = null.data.rows
        cycles = null.cycles.total(null.residual(data).restrict(np.r_[self.members, rows : data.n]))[0]
        rings = RingFinder(Table(data, rows), null.probabilities).grow(self.members, fixed=True) or []
        return [Candidate("four-cycles", cycles, self.members, RESOLUTION), BestRing.of(rings, self.members)]

    def evidence(self, baseline: Baseline) -> tuple[list[Test], Indices | None]:
        """The same tests by their evidence, each with half of the prior; and in a table, the best ring."""

        def test(name: str, judged: Judged, size: int, cost: float = 0.0) -> Test:
            evidence = baseline.evidence(judged.log_ratio - cost - math.log(2))
            return evidence.test(name, judged.log_ratio, baseline.name, size)

        members, table = self.members, baseline.data
        if isinstance(table, Graph):
            judges = {"group triangles": baseline.geometric, "group edges": baseline.dense}
            return [test(name, judge(members), len(members)) for name, judge in judges.items()], None
        tests = [test("four-cycles", baseline.geometric(np.r_[members, table.rows : table.graph.n]), len(members))]
        for ring in RingFinder(table, baseline.probabilities).grow(members, fixed=True) or []:
            judged = baseline.dense(ring.vertices)
            cost = min(naming_cost(table.columns, len(ring.vertices) - len(members)), judged.cost) + math.log(2)
            return [*tests, test("ring", judged, len(members), cost)], ring.vertices
        return tests, None


def with_shared_columns(table: Table, rows: Indices) -> Indices:
    """The rows, and the columns that at least two of them fill."""
    return np.append(rows, table.rows + np.flatnonzero(table.to_scipy()[rows].sum(axis=0) >= 2))
