"""The null for a directed network, which the searches for undirected ones can use.

Arcs swap heads, and mutual pairs partners, unless that joins a pair twice (Milo et al., 2002). The chain is
reversible, and runs from the data once and from there for every draw, which makes the draws exchangeable with the
data however slowly it mixes (Besag and Clifford, 1989). Each draw keeps its arcs as its entries.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from planted.counting.residual import Indices
from planted.data import Graph, Table
from planted.data.ties import BACKWARD, MUTUAL, Floats, Numbers, Ties
from planted.models.pairs import PairProbabilities
from planted.nulls._edge_set import EdgeSet, add, blank_set, holds, remove
from planted.nulls.baseline import Baseline
from planted.nulls.ensemble import Ensemble, graph_of
from planted.nulls.graphs import Degrees
from planted.runtime import checkpoint, kernel

_SWAPS_A_TIE, _SWAPS_TO_MIX = 4, 20
_MOST_CLASSES, _MOST_STEPS = 600, 200


@dataclass(frozen=True, eq=False)
class Directions(Degrees):
    """Each vertex keeps its in-degree, its out-degree and its number of mutual pairs."""

    name = "directions"
    arcs: Ties | None = None

    def resolved(self, source: Graph | Table) -> "Directions":
        return Directions(Ties.arcs_of(source))

    def _among(self, numbers: Indices) -> Ties:
        assert self.arcs is not None
        places = np.full(self.arcs.n, -1)
        places[numbers] = np.arange(len(numbers))
        tails, heads = places[np.array(self.arcs.where(self.arcs.inside(numbers)).arcs())]
        return Ties.of_arcs(len(numbers), tails, heads)

    def fit_among(self, data: Graph | Table, numbers: Indices, rng: np.random.Generator) -> Ensemble:
        arcs = self._among(numbers)
        draw = partial(_draw, _swapped(arcs, _SWAPS_A_TIE, rng))
        return _Shuffles(self.name, data, arcs.as_graph(directed=True), draw, joining(arcs))

    def baseline(self, data: Graph | Table, numbers: Indices) -> Baseline:
        return Baseline(self.name, data, graph_of(data), joining(self._among(numbers)))


class _Shuffles(Ensemble):
    def sample(self, *, rng: Any = None) -> Graph:
        arcs = _swapped(Ties.arcs_of(self.observed), _SWAPS_TO_MIX, np.random.default_rng(rng))
        return arcs.as_graph(graph_of(self.data).labels, directed=True)


def joining(arcs: Ties) -> PairProbabilities:
    """Each pair's chance of being joined either way, under the law of most entropy with these three degrees.

    Its odds are x_i y_j + y_i x_j + z_i z_j (Holland and Leinhardt, 1981), fitted by iterative scaling.
    """
    mutual = arcs.per_vertex((arcs.values == MUTUAL).astype(float))
    net = np.bincount(arcs.u, arcs.values, arcs.n) - np.bincount(arcs.v, arcs.values, arcs.n)
    degrees = np.array([(arcs.degrees - mutual + net) / 2, (arcs.degrees - mutual - net) / 2, mutual])
    classes = _classify(degrees)
    sizes = np.bincount(classes)
    wanted = np.array([np.bincount(classes, each) for each in degrees]) / sizes
    factors, partners = wanted / np.sqrt(np.maximum(degrees.sum(axis=1, keepdims=True), 1)), [1, 0, 2]
    for _ in range(_MOST_STEPS):
        absent = 1 / (1 + factors.T @ factors[partners])
        expected = factors * ((factors[partners] * sizes) @ absent - factors[partners] * absent.diagonal())
        if (np.abs(expected - wanted) <= 1e-3 * (wanted + 1)).all():
            break
        factors *= np.minimum(wanted / np.maximum(expected, 1e-300), 4) ** 0.75
    return PairProbabilities(classes, 1 - absent)


def _classify(degrees: Floats) -> Indices:
    """Vertices share a class if their total degrees are near, and less nearly their shares of the three kinds."""
    total, step = degrees.sum(axis=0), 0.004
    size, shares = np.log1p(total), degrees[:2] / np.maximum(total, 1)
    while True:
        keys = np.ceil(size / step) * 1e6 + [1e3, 1] @ np.rint(shares / (4 * step))
        if len(distinct := np.unique(keys)) <= _MOST_CLASSES:
            return np.asarray(np.searchsorted(distinct, keys))
        step *= 1.25


def _draw(start: Ties, rng: np.random.Generator) -> Graph:
    return _swapped(start, _SWAPS_A_TIE, rng).as_graph(directed=True)


def _swapped(ties: Ties, sweeps: int, rng: np.random.Generator) -> Ties:
    order = np.argsort(ties.values == MUTUAL, kind="stable")
    ends = np.where(ties.values[:, None] == BACKWARD, np.c_[ties.v, ties.u], np.c_[ties.u, ties.v])[order]
    one_way, joined = int(np.count_nonzero(ties.values)), blank_set(len(ties))
    for sweep in range(sweeps):
        checkpoint()
        _swap(ends, one_way, joined, sweep == 0, rng.random((len(ties), 3)))
    tails, heads = ends.T
    return Ties.summed(ties.n, tails, heads, np.where(np.arange(len(ties)) < one_way, np.sign(heads - tails), MUTUAL))


@kernel
def _swap(ends: Numbers, one_way: int, joined: EdgeSet, fill: bool, uniform: Floats) -> None:
    """The first `one_way` rows of `ends` are arcs, and the others mutual pairs."""
    for e in range(len(ends) if fill else 0):
        add(joined, ends[e, 0], ends[e, 1])
    for step in range(len(uniform)):
        e = int(uniform[step, 0] * len(ends))
        first, last = (0, one_way) if e < one_way else (one_way, len(ends))
        f, turn = first + int(uniform[step, 1] * (last - first)), int(e >= one_way and uniform[step, 2] < 0.5)
        a, b, c, d = ends[e, 0], ends[e, 1], ends[f, turn], ends[f, 1 - turn]
        if a != d and c != b and not holds(joined, a, d) and not holds(joined, c, b):
            remove(joined, a, b)
            remove(joined, c, d)
            add(joined, a, d)
            add(joined, c, b)
            ends[e, 1], ends[f, 1 - turn] = d, b
