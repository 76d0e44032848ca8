"""The polynomial-time scans of a network: the signed-triangle total, message passing, and then peeling."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from planted.counting.motifs import EDGES, TRIANGLES, Motif
from planted.counting.residual import Residual, Vector
from planted.data import Graph
from planted.engine import Candidate
from planted.engine.effort import WITHOUT_A_SEARCH, Effort
from planted.nulls.fitted import Fitted
from planted.searches import message_passing
from planted.searches.peeling import ONE_BY_ONE, RESOLUTION, peel, size_grid


class Schedule(NamedTuple):
    """Set by trial on planted models. `benchmarks/graph_power.py` measures the power that they give together."""

    # Message passing for triangles needs sums of many terms. With few neighbours, peeling alone does as well.
    least_degree: float = 24
    least_density: float = 0.01
    vertices_a_round: int = 20  # Small graphs settle in fewer rounds.
    triangle_share: float = 0.2
    triangle_start: tuple[float, float] = (0.7, -0.25)  # The first field, as slope and offset on each vertex's z.
    coarse_dropped: float = 0.06
    edge_share: float = 0.05
    edge_rounds: tuple[int, int] = (6, 5)  # So many, and one more for every so many rounds for triangles.
    edge_start_cap: float = 6
    # Where degrees vary no more than chance makes them, a high one is a first sign of a dense group.
    degree_weight: float = 0.7
    most_degree_variance: float = 2
    # Message passing is made for many weak signs, so one vertex in so many keeps its place if its own z is high.
    pinned_one_in: int = 40
    pinned_z: float = 2.5
    # Peeling starts from this share of the ranking, and each size is a share of the last.
    first_size: float = 0.45
    ratio: float = 0.83
    coarse_ratio: float = 0.65
    small_ratio: float = 0.7
    least_size: int = 4


SCHEDULE = Schedule()
_MOTIFS = {"auto": (TRIANGLES, EDGES), "triangles": (), "scan": (TRIANGLES,), "dense": (EDGES,)}


@dataclass(frozen=True, eq=False)
class NetworkScan:
    """The total (if `with_total`), then for each of `motifs` the best set found at each of `sizes`.

    It stands in for the maximum over all sets of eq. 7 and Appendix B of the geometry paper. Its settings come
    from the null and never from the graph, so that the observed graph and the draws are searched alike.
    """

    with_total: bool
    motifs: tuple[Motif, ...]
    sizes: list[int]
    size: int | None
    rounds: int
    degree_prior: Vector
    effort: Effort

    @classmethod
    def against(cls, null: Fitted, test: str, size: int | None = None) -> Self:
        """Plan `test` for groups of a known `size`, or of any."""
        motifs, degrees, tuning = _MOTIFS[test], null.probabilities.degrees, SCHEDULE
        effort, n, mean = null.effort(1 if motifs else WITHOUT_A_SEARCH), len(degrees), float(degrees.mean())
        rounds = min(effort.rounds // (1 if null.centring.is_symmetric else 2), n // tuning.vertices_a_round)
        if mean < max(tuning.least_degree, tuning.least_density * n) or n <= ONE_BY_ONE:
            rounds = 0
        first = int(tuning.first_size * n) if rounds else n - 1
        ratio = tuning.coarse_ratio if effort.coarse else tuning.ratio
        last = size or min(tuning.least_size, first)
        sizes = size_grid(first, last, lambda k: ratio if k > ONE_BY_ONE else tuning.small_ratio)
        binomial, prior = max(mean * (1 - mean / n), 1e-9), np.zeros(n)
        if degrees.var() < tuning.most_degree_variance * binomial:
            prior = tuning.degree_weight * (degrees - mean) / binomial**0.5
        return cls(test in ("auto", "triangles"), motifs, sizes, size, rounds, prior, effort)

    def candidates(self, data: Graph, null: Fitted) -> list[Candidate]:
        """The total and a set of known size are scored by their signed count, and other sets by its z."""
        residual = null.residual(data)
        count, _, tally = TRIANGLES.total(residual)
        found, z = [Candidate("triangles", count, None, RESOLUTION)] if self.with_total else [], tally.z
        for motif in self.motifs:
            ranking = self.ranking(residual, motif, z)
            sets = peel(residual, motif, ranking, self.sizes, exact=self.size is not None)
            found += sets if self.size is None else sets[-1:]
        return found

    def ranking(self, residual: Residual, motif: Motif, z: Vector) -> Vector:
        """Vertices' log odds by message passing, from the z of their signed triangles."""
        if motif != EDGES and not self.rounds:
            return z
        tuning = SCHEDULE
        if motif == EDGES:
            least, every = tuning.edge_rounds
            schedule = message_passing.Schedule(least + self.rounds // every, tuning.edge_share)
            start, prior = np.minimum(z, tuning.edge_start_cap) / 2, self.degree_prior
        else:
            schedule = message_passing.Schedule(self.rounds, tuning.triangle_share)
            if self.effort.coarse:
                schedule = schedule._replace(dropped=tuning.coarse_dropped)
            start, prior = tuning.triangle_start[0] * z + tuning.triangle_start[1], np.zeros(residual.n)
        ranking = message_passing.pass_messages(residual, motif, schedule, start, prior)
        most = residual.n // tuning.pinned_one_in
        strongest = np.argpartition(-z, most)[:most]
        ranking[strongest[z[strongest] > tuning.pinned_z]] = np.inf
        return ranking
