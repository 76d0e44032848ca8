"""The search for a set with more edges than any given pair probabilities explain.

The alternative joins each pair of the set with a further chance f, whatever its probability P. Its log ratio needs the
edges alone:

    sum over the edges inside of log(1 + f / ((1 - f) P))  +  C(k, 2) log(1 - f)

so an edge that was all but certain counts for nothing, and a long one for much.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, special

from planted.counting.residual import Indices, Vector
from planted.data import Graph
from planted.engine.evidence import naming_cost
from planted.runtime import checkpoint
from planted.searches.louvain import louvain


class Schedule(NamedTuple):
    """Set by trial. `benchmarks/geometry.py coordinates` measures the power that they give."""

    surprising: tuple[float, ...] = (0.3, 0.03)  # Starts come from the edges whose probabilities are below each,
    resolutions: tuple[float, ...] = (1, 4)  # as their communities
    starts: int = 12  # and their vertices' neighbourhoods: so many of each kind, times the effort.
    kept: float = 0.75  # Peeling keeps this share at each step.
    rounds: int = 8


SCHEDULE = Schedule()

_ODDS = np.exp(np.arange(-8.0, 5.5))
FEWEST = 3


class Found(NamedTuple):
    """`log_ratio` has paid for the choice of f, whose odds are `odds`, and `nats` for the set's name too."""

    nats: float
    log_ratio: float
    odds: float
    members: Indices


class Overlay:
    """`chances` has the null's probability for each of the graph's `pairs`."""

    SETTINGS = math.log(len(_ODDS))
    """What the choice of f costs."""

    def __init__(self, graph: Graph, chances: Vector) -> None:
        self.graph, self.chances = graph, chances
        half = sparse.csr_array((1 / np.maximum(chances, 1e-12), graph.pairs), shape=(graph.n, graph.n))
        self.rarity = sparse.csr_array(half + half.T)

    def judged(self, members: Indices, inside: Any = None) -> Found:
        rarities, k = (self.rarity[members][:, members] if inside is None else inside).data, len(members)
        ratios = np.log1p(np.outer(_ODDS, rarities)).sum(axis=1) / 2 - math.comb(k, 2) * np.log1p(_ODDS)
        ratio = float(ratios.max()) - self.SETTINGS
        return Found(ratio - float(naming_cost(self.graph.n, k, 2)), ratio, _ODDS[ratios.argmax()], members)

    def log_odds(self, found: Found) -> Vector:
        """Each vertex's log odds of belonging, given the other members."""
        links, others = self.rarity[found.members], np.full(self.graph.n, len(found.members))
        others[found.members] -= 1
        gains = np.bincount(links.indices, np.log1p(found.odds * links.data), self.graph.n)
        return np.asarray(gains - others * math.log1p(found.odds) + special.logit(others / self.graph.n + 1e-12))

    def search(self, depth: float, rng: np.random.Generator) -> list[Found]:
        """What each start leads to, best first."""
        starts = {start.tobytes(): start for start in self._starts(math.ceil(depth * SCHEDULE.starts), rng)}
        found = (self.settled(self._peeled(start)) for start in starts.values() if len(start) >= FEWEST)
        return sorted({each.members.tobytes(): each for each in found}.values(), key=lambda each: -each.nats)

    def settled(self, found: Found, allowed: Any = True) -> Found:
        """Take in the `allowed` vertices that likely belong and drop the others, for as long as that helps."""
        for _ in range(SCHEDULE.rounds):
            members = np.flatnonzero((self.log_odds(found) > 0) & allowed)
            if len(members) < FEWEST or (moved := self.judged(members)).nats <= found.nats:
                break
            found = moved
        return found

    def _starts(self, count: int, rng: np.random.Generator) -> Iterator[Indices]:
        yield np.flatnonzero(self.graph.degrees)
        for limit in SCHEDULE.surprising:
            rare = Graph(self.graph.n, pairs=tuple(ends[self.chances < limit] for ends in self.graph.pairs))
            if rare.m < FEWEST:
                continue
            yield np.flatnonzero(rare.degrees)
            for resolution in SCHEDULE.resolutions:
                communities = louvain(rare, resolution, rng)
                yield from (np.flatnonzero(communities == number) for number in range(count))
            lists = rare.to_scipy()
            for vertex in np.argsort(-rare.degrees / np.sqrt(self.graph.degrees + 1), kind="stable")[:count]:
                yield np.union1d(lists.indices[lists.indptr[vertex] : lists.indptr[vertex + 1]], vertex)

    def _peeled(self, members: Indices) -> Found:
        """The best of the sets that are left as the least surprising members are dropped."""
        inside, found = self.rarity[members][:, members], []
        while len(members) >= FEWEST:
            checkpoint()
            found.append(self.judged(members, inside))
            weights = (inside * (inside.nnz / len(members) ** 2)).log1p().sum(axis=1)
            kept = np.sort(np.argsort(-weights, kind="stable")[: int(SCHEDULE.kept * len(members))])
            members, inside = members[kept], inside[kept][:, kept]
        # Small sets cost little, so where nothing pays they win without showing any promise.
        return max(found, key=lambda each: (max(each.nats, 0), each.log_ratio / (each.log_ratio - each.nats)))
