"""What is left of a graph as groups are set aside, and the communities fitted to it."""

from dataclasses import dataclass
from functools import cached_property

from planted.data import Graph
from planted.engine import Run
from planted.graphs.communities import Blocks, as_blocks, fit_communities
from planted.graphs.explaining import expected_triangles
from planted.graphs.members import Vertices, outside
from planted.graphs.nulls import Null, shuffle_null
from planted.graphs.triangles import count_triangles

FITTED = "fitted blocks"


@dataclass(frozen=True, eq=False)
class Part:
    """A subgraph, with each vertex's number in the whole graph."""

    graph: Graph
    numbers: Vertices
    run: Run

    def without(self, members: Vertices) -> "Part":
        keep = outside(self.graph.n, members)
        return Part(self.graph.subgraph(keep), self.numbers[keep], self.run)

    @cached_property
    def communities(self) -> Blocks:
        return fit_communities(self.graph, self.run.stream("communities", self.graph.n))

    @cached_property
    def blocks_null(self) -> Null:
        return shuffle_null(FITTED, self.graph, as_blocks(self.communities), self.run.stream(FITTED, self.graph.n))

    @cached_property
    def triangles_from_blocks(self) -> float:
        return expected_triangles(self.blocks_null, self.run)

    def community_share(self, from_degrees: float) -> float:
        """The share of the triangles left by degrees that fitted blocks account for. It can overshoot 1."""
        left = count_triangles(self.graph, self.run.jobs) - from_degrees
        return (self.triangles_from_blocks - from_degrees) / max(left, 1)
