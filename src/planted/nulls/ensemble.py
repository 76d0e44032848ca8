"""A null fitted to one network or table: its draws, its pair probabilities, and the data less those."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from planted.data import Graph, Table
from planted.models.pairs import PairProbabilities
from planted.nulls._swaps import Swaps
from planted.nulls._trades import Trades
from planted.nulls.fitted import Fitted, graph_of as graph_of


class Schedule(NamedTuple):
    """Which chain runs, and how far. `benchmarks/graph_speed.py` checks that a draw forgets the data's edges."""

    full: float = 0.25  # Above this density most swaps are refused, and trades are used,
    even_degrees: float = 2  # as they are on bit rows if no degree is over this multiple of the mean
    few_vertices: int = 300  # and there are more vertices than this.
    trades: int = 12
    even_trades: int = 5
    sweeps: int = 2
    small_sweeps: int = 4
    few_edges: int = 20_000
    first_run: int = 4  # In multiples of those steps: where the search for the mixing time starts,
    longest_run: int = 1024  # and where it gives up.


SCHEDULE = Schedule()


@dataclass(frozen=True, eq=False)
class Ensemble(Fitted):
    """What `fit` returns. Users call `sample` and `residual`; the rest serves the searches.

    `observed` is `data` as a bare graph, and under the null it is exchangeable with whatever `draw` gives.
    `probabilities` only centre statistics, and are the same whichever of those graphs was observed, so an inexact
    fit costs power and never level. `blocks` are those that they were fitted with, a table's two sides included.
    """

    name: str
    data: Graph | Table
    observed: Graph
    draw: Callable[[np.random.Generator], Graph]
    probabilities: PairProbabilities
    degree_corrected: bool = True
    blocks: NDArray[Any] | None = None
    chain: Swaps | Trades | None = None
    caveat: str | None = None

    @classmethod
    def shuffling(cls, name: str, data: Graph | Table, blocks: NDArray[Any] | None, rng: np.random.Generator) -> Self:
        """The uniform law on graphs with the observed degrees and, given `blocks`, edges between each two blocks.

        The chain runs backward from the graph once, and forward from there for every draw (Besag and Clifford,
        1989). That makes the draws exchangeable with the graph however slowly the chain mixes.
        """
        probabilities = PairProbabilities.fit(graph_of(data), blocks)
        chain = _faster_chain(graph_of(data), blocks, rng)
        observed = chain.current()
        chain.rewind(rng)
        return cls(name, data, observed, chain.draw, probabilities, True, blocks, chain)

    @property
    def exact(self) -> bool:
        """Whether p-values against it hold at any size, and not only roughly."""
        return self.caveat is None

    def sample(self, *, rng: Any = None) -> Graph | Table:
        """One draw with the data's labels, mixed well enough to be taken as independent of the data and of others."""
        rng = np.random.default_rng(rng)
        return self.labelled(self.chain.draw(rng, self._mixing_steps) if self.chain else self.draw(rng))

    def labelled(self, graph: Graph) -> Graph | Table:
        """A bare graph as the kind of data that was fitted, with its labels."""
        if isinstance(self.data, Table):
            return replace(self.data, graph=canonical(graph))
        return canonical(graph, self.data.labels)

    @cached_property
    def _mixing_steps(self) -> int:
        """Twice the first run that leaves no fewer of the start's edges in place, within noise, than half of it did.

        Hubs and nearly full blocks refuse most swaps, so no one number of steps suits every graph.
        """
        assert self.chain is not None
        rng, start = np.random.default_rng(0), self.chain.current().to_scipy()
        steps, before = SCHEDULE.first_run * self.chain.steps, 0
        while steps < SCHEDULE.longest_run * self.chain.steps:
            moved = (start.nnz - start.multiply(self.chain.draw(rng, steps).to_scipy()).nnz) // 2
            steps *= 2
            if moved - before < np.sqrt(before):
                break
            before = moved
        return steps


def canonical(graph: Graph, labels: Any = None) -> Graph:
    """The same graph, with no trace of the order that its edges came in."""
    if graph.is_dense:
        return Graph(graph.n, labels, bits=graph.bits)
    return Graph.from_edges(graph.n, *graph.pairs, labels)


def _faster_chain(graph: Graph, blocks: NDArray[Any] | None, rng: np.random.Generator) -> Swaps | Trades:
    """The choice rests on the degrees alone, which no shuffle changes."""
    even = graph.degrees.max() <= SCHEDULE.even_degrees * 2 * graph.m / graph.n and graph.n > SCHEDULE.few_vertices
    if graph.density > SCHEDULE.full or (even and graph.is_dense):
        return Trades(graph, blocks, SCHEDULE.even_trades if even else SCHEDULE.trades)
    return Swaps(graph, blocks, SCHEDULE.small_sweeps if graph.m < SCHEDULE.few_edges else SCHEDULE.sweeps, rng)
