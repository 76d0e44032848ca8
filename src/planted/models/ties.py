"""Signed, weighted and directed networks, each with a group hidden in those values alone. k=0 hides nothing."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from scipy import special

from planted.data import Graph
from planted.data.ties import Ties
from planted.errors import real_number, whole_number
from planted.models.base import Model, Sample, Truth
from planted.models.graphs import choose, implant
from planted.models.pairs import PairProbabilities
from planted.models.uniform import MOST_VERTICES, check_size, gnq

_RANKS = 32


class _InTies(Model[Graph]):
    n: int
    k: int
    q: float
    _sets: ClassVar[int] = 1

    def __post_init__(self) -> None:
        self._set(n=whole_number("n", self.n, 2, MOST_VERTICES))
        self._set(k=whole_number("k", self.k, 0, self.n // self._sets))
        check_size(self.n, real_number("q", self.q, 0, 1))

    def _ties(self, rng: np.random.Generator) -> Ties:
        u, v = gnq(self.n, self.q, rng).pairs
        return Ties.summed(self.n, u, v, np.ones(len(u)))


@dataclass(frozen=True)
class PlantedFactions(_InTies):
    """G(n,q) whose ties are `negative` with that probability, but for two factions of k.

    Ties within a faction are positive and those between the two negative, each wrong with probability `noise`.
    `truth.blocks` is 1 or 2 for a faction, and 0 for the rest.
    """

    name, detector, _sets = "factions", "detect:signed", 2
    n: int
    k: int
    q: float = 0.2
    negative: float = 0.5
    noise: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        real_number("negative", self.negative, 0, 1)
        real_number("noise", self.noise, 0, 1)

    def null(self) -> "PlantedFactions":
        return replace(self, k=0, noise=0.0)

    def _draw(self, rng: np.random.Generator) -> Sample[Graph]:
        ties, members = self._ties(rng), choose(self.n, 2 * self.k, rng)
        blocks = np.zeros(self.n, np.int64)
        blocks[rng.permutation(members)] = np.repeat([1, 2], self.k)
        factional = (blocks[ties.u] != blocks[ties.v]) ^ (rng.random(len(ties)) < self.noise)
        negative = np.where(ties.inside(members), factional, rng.random(len(ties)) < self.negative)
        graph = replace(ties, values=np.where(negative, -1.0, 1.0)).as_graph()
        return Sample(graph, Truth(members, blocks=blocks if self.k else None))


@dataclass(frozen=True)
class PlantedWeights(_InTies):
    """G(n,q) with log w_ij = a_i + a_j + normal noise of s.d. `noise`, and a of s.d. `spread`.

    Among k vertices the weights are `boost` times as large.
    """

    name, detector = "planted-weights", "detect:weighted"
    n: int
    k: int
    q: float = 0.2
    boost: float = 4.0
    spread: float = 0.7
    noise: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        real_number("boost", self.boost, 0, strict=True)
        real_number("spread", self.spread, 0, 10)
        real_number("noise", self.noise, 0, 10)

    def null(self) -> "PlantedWeights":
        return replace(self, k=0, boost=1.0)

    def _draw(self, rng: np.random.Generator) -> Sample[Graph]:
        ties, members, effects = self._ties(rng), choose(self.n, self.k, rng), rng.normal(0, self.spread, self.n)
        weights = np.exp(effects[ties.u] + effects[ties.v] + rng.normal(0, self.noise, len(ties)))
        weights[ties.inside(members)] *= self.boost
        return Sample(replace(ties, values=weights).as_graph(), Truth(members))


@dataclass(frozen=True)
class PlantedArcs(_InTies):
    """A directed network from the p1 model (Holland and Leinhardt, 1981), with k vertices joined with probability p.

    Each vertex has a rank a of s.d. `hierarchy`, so that some mostly send and others mostly receive. Two of equal rank
    are joined with probability q, and that share `mutual` of them both ways. The odds of an arc from i to j alone are
    multiplied by exp((a_i - a_j) / 2).
    """

    name, detector = "planted-arcs", "detect:directed"
    n: int
    k: int
    q: float = 0.05
    p: float = 0.6
    mutual: float = 0.2
    hierarchy: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        real_number("p", self.p, 0, 1)
        real_number("mutual", self.mutual, 0, 1)
        real_number("hierarchy", self.hierarchy, 0, 5)

    def null(self) -> "PlantedArcs":
        return replace(self, k=0, p=self.q)

    def _draw(self, rng: np.random.Generator) -> Sample[Graph]:
        members, classes = choose(self.n, self.k, rng), rng.integers(_RANKS, size=self.n)
        ranks = self.hierarchy * special.ndtri((np.arange(_RANKS) + 0.5) / _RANKS)
        gaps = np.subtract.outer(ranks, ranks)
        either = self.mutual + (1 - self.mutual) * np.cosh(gaps / 2)
        graph = PairProbabilities(classes, self.q * either / (1 - self.q + self.q * either)).draw(rng)
        u, v = (implant(graph, members, gnq(self.k, self.p, rng)) if self.k else graph).pairs
        u, v = np.minimum(u, v), np.maximum(u, v)
        forward = np.sign(gaps[classes[u], classes[v]] + rng.logistic(size=len(u)))
        values = np.where(rng.random(len(u)) < self.mutual / either[classes[u], classes[v]], 0, forward)
        return Sample(Ties.summed(self.n, u, v, values).as_graph(directed=True), Truth(members))
