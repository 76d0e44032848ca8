"""The scans of a two-mode table: the signed four-cycle total, rings, and peeling by four-cycles."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from planted.counting.four_cycles import FourCycles
from planted.counting.motifs import EDGES
from planted.counting.residual import Indices, Residual, Vector
from planted.data import Graph, Table
from planted.engine import Candidate
from planted.engine.effort import WITHOUT_A_SEARCH, Effort
from planted.nulls.fitted import Fitted
from planted.searches import message_passing
from planted.searches.peeling import RESOLUTION, peel_in_steps
from planted.searches.rings import Ring, RingFinder


class Schedule(NamedTuple):
    """Set by trial. `benchmarks/two_mode_recovery.py` and `two_mode_reach.py` measure what they give together."""

    ratio: float = 0.8  # Each size of peeling, over the last.
    coarse_ratio: float = 0.6
    least_size: int = 24
    least_side: int = 4
    power_steps: int = 24  # For the singular vectors that message passing starts from,
    start_cap: float = 4  # which are clipped at so many standard deviations.
    messages: message_passing.Schedule = message_passing.Schedule(rounds=8, share=0.05)
    ring_starts: tuple[int, ...] = (8, 20, 50, 150, 500)  # Rings are grown from so many of the top rows.
    no_ring: float = -20.0  # The least score that is told apart from having found no ring.
    ring_resolution: float = 1.0


SCHEDULE = Schedule()


@dataclass(frozen=True, eq=False)
class BestRing(Candidate):
    """The best ring's score, with all the `rings` that were grown."""

    rings: tuple[Ring, ...] = ()

    @classmethod
    def of(cls, rings: list[Ring], members: Indices | None = None) -> Self:
        best = max(rings, key=lambda ring: ring.score, default=None)
        if best is None:
            return cls("ring", SCHEDULE.no_ring, members, SCHEDULE.ring_resolution)
        members = best.vertices if members is None else members
        return cls("ring", max(best.score, SCHEDULE.no_ring), members, SCHEDULE.ring_resolution, tuple(rings))


@dataclass(frozen=True, eq=False)
class TableScan:
    """`test`, or under "auto" all three. Its settings come from the null, so table and draws are searched alike."""

    test: str
    cycles: FourCycles
    sizes: list[int]
    effort: Effort

    @classmethod
    def against(cls, null: Fitted, test: str) -> Self:
        effort = null.effort(WITHOUT_A_SEARCH if test == "four-cycles" else 1)
        sizes, size, ratio = [], float(null.observed.n), SCHEDULE.coarse_ratio if effort.coarse else SCHEDULE.ratio
        while test in ("auto", "geometry") and (size := size * ratio) >= SCHEDULE.least_size:
            sizes.append(int(size))
        assert isinstance(null.cycles, FourCycles)
        return cls(test, null.cycles, sizes, effort)

    def candidates(self, data: Graph, null: Fitted) -> list[Candidate]:
        residual = null.residual(data)
        rings = [BestRing.of(self.rings(residual))] if self.test in ("auto", "ring") else []
        if self.test == "ring":
            return [*rings]
        count, _, tally = self.cycles.total(residual)
        total = [] if self.test == "geometry" else [Candidate("four-cycles", count, None, RESOLUTION)]
        if self.test == "four-cycles":
            return total
        too_small_to_peel = [Candidate("geometry", count, np.arange(data.n), RESOLUTION)]
        return [*total, *rings, *(self.peeled(residual, tally.z) or too_small_to_peel)]

    def peeled(self, residual: Residual, ranking: Vector) -> list[Candidate]:
        return [found for found, *_ in peel_in_steps(residual, self.cycles, ranking, self.sizes, self._top)]

    def _top(self, residual: Residual, ranking: Vector, size: int) -> Indices:
        for side in np.split(ranking, [self.cycles.rows(residual)]):  # Neither side may run out.
            side[np.argsort(side)[-SCHEDULE.least_side :]] = np.inf
        return np.sort(np.argsort(-ranking, kind="stable")[:size])

    def rings(self, residual: Residual) -> list[Ring]:
        """Local seeds find rings whose pairs of rows stand out.

        Message passing finds those of a full table, and the busiest rows those that are much of the table.
        """
        rows = self.cycles.rows(residual)
        finder = RingFinder(Table(residual.graph, rows), residual.centring.probabilities)
        field = message_passing.pass_messages(residual, EDGES, SCHEDULE.messages, _leading_pair(residual, rows), 0.0)
        rankings = (np.argsort(-by[:rows], kind="stable") for by in (field, residual.graph.degrees))
        starts = (ranked[:size] for ranked in rankings for size in SCHEDULE.ring_starts if size < rows)
        return [ring for start in starts for ring in finder.grow(start) or ()] + finder.from_seeds()


def _leading_pair(residual: Residual, rows: int) -> Vector:
    """The leading singular vectors of the degree-normalised residual by power iteration, their long tail upward."""
    scale = 1 / np.sqrt(residual.edge_variance(np.ones(residual.n)) + 1)
    is_row = np.arange(residual.n) < rows
    before = vector = np.random.default_rng(0).standard_normal(residual.n) * is_row
    for step in range(SCHEDULE.power_steps):
        before, side = vector, is_row == step % 2
        vector = scale * residual.edges(scale * vector) * side
        vector /= np.sqrt(vector @ vector / side.sum()) + 1e-12
    both = before + vector
    return np.asarray(np.clip(both * np.sign(np.sum(both**3)), -SCHEDULE.start_cap, SCHEDULE.start_cap))
