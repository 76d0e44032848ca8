"""The polynomial-time scans: one fixed procedure that turns any graph of a null into scores and candidates."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from planted.data import Graph
from planted.graphs.annealing import anneal
from planted.graphs.motifs import EDGES, TRIANGLES, Motif
from planted.graphs.nulls import Null
from planted.graphs.peeling import ONE_BY_ONE, Candidate, peel
from planted.graphs.residual import Centring, Residual, Vector


@dataclass(frozen=True, eq=False)
class Search:
    """The signed-triangle total (if `with_total`), then a candidate at each of `sizes` for each of `motifs`.

    Its settings come from the null's probabilities and never from the graph, so that the observed graph and
    the draws are searched alike. `cost` is about the milliseconds that one draw and its search take: a figure computed
    from sizes, not measured, so that one seed gives one answer.
    """

    centring: Centring
    motifs: tuple[Motif, ...]
    with_total: bool
    sizes: list[int]
    size: int | None
    rounds: int
    degree_prior: Vector
    cost: float

    @classmethod
    def against(
        cls, null: Null, motifs: tuple[Motif, ...], size: int | None = None, *, with_total: bool = True
    ) -> Self:
        """Plan the search for groups of a known `size`, or of any."""
        probabilities = null.probabilities
        n = len(probabilities.classes)
        degrees = (probabilities.table @ np.bincount(probabilities.classes))[probabilities.classes]
        mean = float(degrees.mean())
        centring = Centring.of(probabilities, 40 if null.name != "degrees" and n < 50_000 else 14 if n < 500_000 else 6)
        rank = len(centring.mean.signs)
        one_pass = min(n**3 / 1.5e9 + n**2 * rank / 3e7, n * mean * (1.2e-5 + 1e-7 * mean + 1e-6 * rank))
        # Message passing needs sums of many terms. With few neighbours, peeling alone does as well.
        most = 0 if mean < max(24, n / 100) or n <= ONE_BY_ONE else 28 if centring.is_symmetric else 14
        rounds = int(min(most, n / 20, most * (1.5 / max(one_pass, 0.1)) ** 0.35))
        start = int(0.45 * n) if rounds else n - 1
        sizes = _sizes(start, 0.83 if one_pass < 8 else 0.65, size) if motifs else []

        # Where degrees vary no more than chance makes them, a high one is a first sign of a dense group.
        chance = max(mean * (1 - mean / n), 1e-9)
        prior = 0.7 * (degrees - mean) / chance**0.5 * (degrees.var() < 2 * chance)
        cost = one_pass * (2 + (4 + rounds / 2) * bool(motifs)) + (1.5 + rounds / 5) * bool(motifs)
        cost += 1.5e-3 * min(n, 10_000) * bool(motifs and not rounds)  # Peeling then has many more steps.
        cost += min(n * mean * 4e-5, n * n * 2e-6)  # The draw itself.
        return cls(centring, motifs, with_total, sizes, size, rounds, prior, cost)

    def again(self, null: Null) -> Self:
        """The same search, planned for another null."""
        return self.against(null, self.motifs, self.size, with_total=self.with_total)

    def candidates(self, graph: Graph) -> list[Candidate]:
        """The whole graph, then for each motif the best set found at each size."""
        residual = Residual.of(graph, self.centring)
        count, score, tally = TRIANGLES.total(residual)
        evidence = tally.evidence
        found = [Candidate(np.arange(graph.n), count, score)] * self.with_total
        for motif in self.motifs:
            ranking = evidence
            if motif == EDGES or self.rounds:
                ranking = self._annealed(residual, motif, evidence)
                # Message passing is made for many weak signs, and can lose a few strong ones.
                strong = np.argpartition(-evidence, graph.n // 40)[: graph.n // 40]
                ranking[strong[evidence[strong] > 2.5]] = np.inf
            sets = peel(residual, motif, ranking, self.sizes, exact=self.size is not None)
            found += sets if self.size is None else sets[-1:]
        return found

    def _annealed(self, residual: Residual, motif: Motif, evidence: Vector) -> Vector:
        if motif == EDGES:
            hint = np.minimum(evidence, 6) / 2
            return anneal(residual, motif, 6 + self.rounds // 5, 0.05, hint, self.degree_prior)
        negligible = 0.004 if self.cost < 150 else 0.06
        return anneal(residual, motif, self.rounds, 0.2, 0.7 * evidence - 0.25, 0.0, negligible)

    def scores(self, candidates: list[Candidate]) -> Vector:
        """The raw count for the whole graph and for a known size, and otherwise the surprise."""
        raw = len(candidates) if self.size else int(self.with_total)
        return np.array([c.count for c in candidates[:raw]] + [c.score for c in candidates[raw:]])

    def positions(self, motif: Motif) -> slice:
        """Where this motif's candidates are in the list."""
        each = 1 if self.size else len(self.sizes)
        first = self.with_total + each * self.motifs.index(motif)
        return slice(first, first + each)


def _sizes(start: int, ratio: float, known: int | None) -> list[int]:
    """A geometric grid from `start` down to the `known` size, or to 4."""
    end = known or min(4, start)
    sizes, size = [], start
    while size > end:
        sizes.append(size)
        size = int(size * (ratio if size > ONE_BY_ONE else 0.7))
    return [*sizes, end]
