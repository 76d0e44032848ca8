"""A null fitted to one network or table for the sake of evidence: how much a set speaks against it, with no draws.

Under `density` the ratios use the null's own law, so each has mean 1 and its p-value is a proved bound. The uniform
law on graphs with given degrees has no closed form. There the ratios are taken against the fitted beta model and
corrected as `counting.dense` says, which is an approximation; the tests check it by enumeration.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import special

from planted.counting import neighbours, sequential
from planted.counting.dense import SHARES, Assessment, Background, Scratch, assess
from planted.counting.four_cycles import cells
from planted.counting.residual import Indices
from planted.counting.triangles import disjoint_triangles
from planted.data import Graph, Table
from planted.engine.evidence import Evidence
from planted.models.pairs import PairProbabilities
from planted.nulls.fitted import Fitted, graph_of
from planted.theory.counting import log_choose

_TESTS = math.log(3)
"""The total, the sets rich in cycles and the dense sets each have a third of the prior."""

_SPARSE = 0.1
"""Below this density, common neighbours predict a pair about as well as a covariance does, and far faster."""


class Judged(NamedTuple):
    """A set's log ratio with its settings paid for, the `cost` of the rest, and what else is known of it."""

    log_ratio: float
    cost: float
    assessment: Assessment
    community: bool = False  # Whether the dense code that won is the community, and not the overlay.
    coded: float = 1.0  # The share of its pairs that the ratio covers.

    @property
    def nats(self) -> float:
        return self.log_ratio - self.cost

    @property
    def in_full(self) -> float:
        """About what the log ratio would be over all of its pairs. It serves comparisons, and is no evidence."""
        return self.log_ratio / self.coded if self.log_ratio > 0 else self.log_ratio


@dataclass(frozen=True, eq=False)
class Baseline(Fitted):
    """`independent` says that the probabilities are the null itself, and not a stand-in for fixed counts."""

    name: str
    data: Graph | Table
    observed: Graph
    probabilities: PairProbabilities
    degree_corrected: bool = True
    blocks: NDArray[Any] | None = None
    independent: bool = False

    @classmethod
    def given_degrees(cls, name: str, data: Graph | Table, blocks: NDArray[Any] | None) -> Self:
        return cls(name, data, graph_of(data), PairProbabilities.fit(graph_of(data), blocks), True, blocks)

    @cached_property
    def background(self) -> Background:
        return Background.of(self.data, self.probabilities, fixed_degrees=self.degree_corrected)

    @cached_property
    def scratch(self) -> Scratch:
        """For the thread that lists groups. Any other brings its own."""
        return Scratch.of(self.background)

    def evidence(self, nats: float) -> Evidence:
        return Evidence(nats, approximate=self.degree_corrected)

    def dense(self, members: Indices, scratch: Scratch | None = None) -> Judged:
        """The evidence that a set has too many edges.

        Under `density` the setting is the number of edges inside, and q is uniform on the sets of so many.
        """
        found = assess(self.background, members, scratch or self.scratch)
        cost = found.naming + _TESTS
        if found.edges <= found.expected:
            return Judged(0.0, cost, found)
        counts = math.log(min(found.pairs, self.observed.degrees[members].sum() / 2) + 1)
        if not self.degree_corrected:
            ratio = -self._log_chance(found.edges, found.pairs) - log_choose(found.pairs, found.edges)
            return Judged(ratio - math.log(found.pairs + 1), cost, found)
        overlay, community = found.overlay - math.log(2 * SHARES), found.community - counts - math.log(2)
        return Judged(max(overlay, community), cost, found, community > overlay)

    def geometric(self, members: Indices, scratch: Scratch | None = None) -> Judged:
        """The evidence that a set's pairs predict each other. Its vertices must be in an order drawn beforehand."""
        found = assess(self.background, members, scratch or self.scratch)
        most, network = sequential.SCHEDULE.most_vertices, isinstance(self.data, Graph)
        sparse = network and found.edges < _SPARSE * found.pairs
        codes = [self._by_neighbours(members, found)] if sparse else []
        if not sparse or len(members) <= most:
            codes.append(self._by_covariance(members, found, scratch or self.scratch))
        ratio, coded = max(codes)
        return Judged(ratio - network * math.log(2), found.naming + _TESTS, found, coded=coded)

    def _by_neighbours(self, members: Indices, found: Assessment) -> tuple[float, float]:
        inside = self.observed.subgraph(members)
        ratio, coded = neighbours.log_ratio(inside, self.probabilities.classes[members], self.probabilities.table)
        return ratio - self._correction(found), coded

    def _by_covariance(self, members: Indices, found: Assessment, scratch: Scratch) -> tuple[float, float]:
        most, classes, data = sequential.SCHEDULE.most_vertices, self.probabilities.classes, self.data
        if isinstance(data, Table):
            rows, columns = (side[:most] for side in np.split(members, [np.searchsorted(members, data.rows)]))
            block = cells(Table(self.observed.subgraph(coded := np.r_[rows, columns]), len(rows)))
            chances = self.probabilities.table[np.ix_(classes[rows], classes[columns])]
            block, chances = (block.T, chances.T) if len(rows) < len(columns) else (block, chances)
        else:
            coded = members[:most]
            block, chances = self.observed.subgraph(coded).to_numpy(), self.probabilities.among(coded)
        part = found if len(coded) == len(members) else assess(self.background, coded, scratch)
        ratio = sequential.log_ratio(block, chances, two_mode=isinstance(data, Table))
        return ratio - self._correction(part), part.pairs / found.pairs if found.pairs else 1.0

    def _correction(self, found: Assessment) -> float:
        """What turns a ratio against independent pairs inside this set into one against the null."""
        if self.degree_corrected:
            return found.correction
        return self._log_chance(found.edges, found.pairs) - self._log_chance(found.edges, found.pairs, independent=True)

    def triangles(self) -> Evidence:
        """The evidence of all of a network's triangles together.

        If mu triangles are expected, the chance of t that share no edge is at most mu^t / t! (Erdos and Tetali, 1990),
        so t! / mu^t times a prior on t is an e-value. Hubs close many by chance, so it is also tried without the
        vertices above each of a few degrees.
        """
        degrees, tops, best = self.observed.degrees, disjoint_triangles(self.observed), -math.inf
        caps = [int(degrees.max())]
        while self.degree_corrected and caps[-1] >= 8:
            caps.append(caps[-1] // 2)
        for cap in caps:
            t = int(tops[degrees <= cap].sum())
            expected = self.probabilities.expected(np.flatnonzero(degrees <= cap))[1] if t else 1.0
            best = max(best, math.lgamma(t + 1) - t * math.log(max(expected, 1e-12)) - math.log((t + 1) * (t + 2)))
        return self.evidence(best - math.log(len(caps)) - _TESTS)

    def _log_chance(self, edges: float, pairs: float, *, independent: bool = False) -> float:
        """Under `density`, the log probability that given `pairs` hold one given pattern of so many `edges`."""
        if independent or self.independent:
            q = self.probabilities.table.max()
            return float(special.xlogy(edges, q) + special.xlog1py(pairs - edges, -q))
        data, m = self.data, self.observed.m
        everywhere = data.rows * data.columns if isinstance(data, Table) else math.comb(data.n, 2)
        return _log_falling(m, edges) + _log_falling(everywhere - m, pairs - edges) - _log_falling(everywhere, pairs)


def _log_falling(n: float, k: float) -> float:
    """log n! / (n - k)!, in a form that keeps its digits when n is huge."""
    return float(special.gammaln(k) - special.betaln(n - k + 1, k)) if k else 0.0
