"""What every null gives once it is fitted to a network or a table: pair probabilities, and the data less those."""

from functools import cached_property
from typing import Any, NamedTuple

from numpy.typing import NDArray

from planted.counting.four_cycles import FourCycles
from planted.counting.motifs import TRIANGLES, Motif
from planted.counting.residual import Centring, Residual
from planted.data import Graph, Table
from planted.engine.effort import Effort, effort_for, network_work, table_work
from planted.models.pairs import PairProbabilities


class Ranks(NamedTuple):
    """The most terms in the low-rank form of the pair probabilities. They cost time and power, and never the level."""

    network: int = 14  # With the two further columns of a triangle sum, that fills two vectors of eight.
    table: int = 16
    blocks: int = 40
    most_vertices_for_blocks: int = 50_000
    huge: int = 6
    huge_from: int = 500_000  # Vertices.


RANKS = Ranks()


class Fitted:
    """A graph beside a null's pair probabilities. `blocks` are those that they were fitted with, sides included."""

    name: str
    data: Graph | Table
    observed: Graph
    probabilities: PairProbabilities
    degree_corrected: bool
    blocks: NDArray[Any] | None

    def residual(self, data: Graph | Table | None = None) -> Residual:
        """B = A - P for a draw, or by default for the observed data."""
        return Residual.of(self.observed if data is None else graph_of(data), self.centring)

    @cached_property
    def centring(self) -> Centring:
        n, sides = self.observed.n, 2 if isinstance(self.data, Table) else 1
        if self.blocks is not None and self.blocks.max() >= sides and n < RANKS.most_vertices_for_blocks:
            return Centring.of(self.probabilities, RANKS.blocks)
        rank = RANKS.table if sides == 2 else RANKS.network if n < RANKS.huge_from else RANKS.huge
        return Centring.of(self.probabilities, rank)

    @cached_property
    def cycles(self) -> Motif:
        """The shortest cycles: triangles, or a table's four-cycles."""
        if isinstance(self.data, Graph):
            return TRIANGLES
        return FourCycles(int(self.probabilities.classes[self.data.rows :].min()))

    def effort(self, share: float = 1.0) -> Effort:
        """The effort for this `share` of a full search. It rests on the null's edges, and never on those observed."""
        count = table_work if isinstance(self.data, Table) else network_work
        return effort_for(share * count(self.observed.n, float(self.probabilities.degrees.sum()) / 2))


def graph_of(data: Graph | Table) -> Graph:
    return data.graph if isinstance(data, Table) else data
