"""What "nothing hidden" means for one graph, and how to draw from it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.data import Graph
from planted.graphs.swaps import Swaps
from planted.graphs.trades import Trades
from planted.models.pairs import PairProbabilities
from planted.models.uniform import gnm, gnq


@dataclass(frozen=True, eq=False)
class Null:
    """Under the null, `observed` and the graphs that `draw` gives are exchangeable.

    `observed` is the user's graph in the layout of the draws. `probabilities` serve to centre statistics,
    and are the same whichever of those graphs they are fitted to; an inexact fit costs power, never level.
    """

    name: str
    observed: Graph
    draw: Callable[[np.random.Generator], Graph]
    probabilities: PairProbabilities


def renumbered(graph: Graph, order: NDArray[Any]) -> Graph:
    """The graph with its vertices in `order`, and no trace of the order that it came in.

    Every plan starts from a random order. Real vertex numbers follow the edges (ids are given out as a
    network is crawled), while those of null draws do not, so a search that breaks ties by number would
    find structure in the numbering alone.
    """
    other = graph.subgraph(order)
    return other if graph.is_dense else Graph.from_edges(graph.n, *other.pairs)


def density_null(graph: Graph, q: float | None = None) -> Null:
    """G(n,q) if `q` is given, and otherwise the uniform law on graphs with the observed number of edges."""
    draw = partial(gnm, graph.n, graph.m) if q is None else partial(gnq, graph.n, q)
    return Null("density", graph, draw, PairProbabilities.uniform(graph.n, graph.density if q is None else q))


def shuffle_null(name: str, graph: Graph, blocks: NDArray[Any] | None, rng: np.random.Generator) -> Null:
    """The uniform law on graphs with the observed degrees and, given `blocks`, edges between each two blocks.

    The chain runs backward from the graph once, and forward from there for every draw (Besag and Clifford,
    1989). That makes the draws exchangeable with the graph however slowly the chain mixes.
    """
    chain = shuffle_chain(graph, blocks, rng)
    observed = chain.current()
    chain.rewind(rng)
    return Null(name, observed, chain.draw, PairProbabilities.fit(graph, blocks))


def shuffle_chain(graph: Graph, blocks: NDArray[Any] | None, rng: np.random.Generator) -> Swaps | Trades:
    """The faster chain for this graph. The choice rests on the degrees alone, which no shuffle changes."""
    even = graph.degrees.max() <= 4 * graph.m / graph.n
    if graph.density > 0.25 or (even and graph.is_dense and graph.n > 300):
        return Trades(graph, blocks, 5 if even and graph.n > 300 else 12)
    return Swaps(graph, blocks, 4 if graph.m < 20_000 else 2, rng)


def allows_one_graph(degrees: NDArray[np.int64]) -> bool:
    """Whether these are a threshold graph's degrees: one built by adding isolated and all-joined vertices."""
    ordered = np.sort(degrees)
    low, high, dominating = 0, len(ordered) - 1, 0
    while low < high:
        if ordered[low] == dominating:
            low = int(np.searchsorted(ordered, dominating, side="right"))
        elif ordered[high] - dominating == high - low:
            high, dominating = high - 1, dominating + 1
        else:
            return False
    return True
