"""The scores of a group that the user names beforehand. Its members are not searched for, so they cost nothing."""

from dataclasses import dataclass

import numpy as np

from planted.counting.motifs import EDGES, TRIANGLES
from planted.counting.residual import Indices
from planted.data import Graph, Table
from planted.engine import Candidate
from planted.nulls import Ensemble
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
