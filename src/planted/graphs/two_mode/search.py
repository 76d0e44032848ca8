"""One fixed procedure that turns any table of a null into scores, and its calibration on the null's draws."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from planted.data import Graph, Table
from planted.engine import Calibration, Run, calibrate
from planted.graphs.annealing import anneal
from planted.graphs.judging import affordable_draws
from planted.graphs.motifs import EDGES
from planted.graphs.nulls import Null
from planted.graphs.peeling import Candidate
from planted.graphs.residual import Centring, Residual, Vector
from planted.graphs.two_mode.cycles import FourCycles
from planted.graphs.two_mode.rings import Ring, RingFinder, seeding_work
from planted.results import Test

TESTS = ("four-cycles", "ring", "geometry")
NO_RING = -20.0
"""The least saving that is told apart from having found no ring."""

_SMALLEST = 24


class Found(NamedTuple):
    """The whole table and then the geometry search's set at each size, and every ring that was grown."""

    sets: list[Candidate]
    rings: list[Ring]


@dataclass(frozen=True, eq=False)
class TableSearch:
    """The `tests` to run. Its settings come from the null alone, so that table and draws are searched alike.

    `cost` is about the milliseconds of one draw and its search, computed from sizes and not measured.
    """

    rows: int
    centring: Centring
    cycles: FourCycles
    tests: tuple[str, ...]
    sizes: list[int]
    cost: float

    @classmethod
    def against(cls, null: Null, rows: int, tests: tuple[str, ...]) -> Self:
        pairs, degrees = null.observed.m, null.observed.degrees
        n = len(degrees)
        if null.name == "density":
            degrees = np.repeat([pairs / rows, pairs / (n - rows)], [rows, n - rows])
        paths = float(degrees @ degrees)
        one_pass = min(rows * (n - rows) * (2e-5 + 6e-8 * min(rows, n - rows)), 2e-4 * pairs + 1e-6 * paths)
        sizes, size = [], float(n)
        while "geometry" in tests and (size := size * (0.8 if one_pass < 30 else 0.6)) >= _SMALLEST:
            sizes.append(int(size))
        cost = 2e-4 * pairs + one_pass * (3 if sizes else 1) + len(sizes) / 2
        cost += (3 + 4e-6 * min(paths, seeding_work(pairs))) * ("ring" in tests)
        cycles = FourCycles(int(null.probabilities.classes[rows:].min()))
        return cls(rows, Centring.of(null.probabilities, 16), cycles, tests, sizes, cost)

    def find(self, graph: Graph) -> Found:
        residual = Residual.of(graph, self.centring)
        return Found(self.peeled(residual), self._rings(residual) if "ring" in self.tests else [])

    def scores(self, found: Found) -> Vector:
        """The signed four-cycles, the best ring's saving, and the surprise at each size.

        A test that was not asked for keeps its place with a constant, which cannot make a discovery.
        """
        total = found.sets[0].count * (self.tests != ("geometry",) or not self.sizes)
        saving = max([NO_RING, *(ring.saving for ring in found.rings)])
        return np.array([total, saving, *(each.score for each in found.sets[1:])])

    def peeled(self, residual: Residual) -> list[Candidate]:
        """Drop the rows and columns with the fewest signed four-cycles, again and again."""
        vertices = np.arange(residual.n)
        if self.tests == ("ring",):
            return [Candidate(vertices, 0.0, 0.0)]
        count, score, tally = self.cycles.total(residual)
        sets = [Candidate(vertices, count, score)]
        for size in self.sizes:
            ranking, rows = tally.evidence, self.cycles.rows(residual)
            for side in (ranking[:rows], ranking[rows:]):  # Neither side may run out.
                side[np.argsort(side)[-4:]] = np.inf
            keep = np.sort(np.argsort(-ranking, kind="stable")[:size])
            vertices, residual = vertices[keep], residual.restrict(keep)
            count, score, tally = self.cycles.total(residual)
            sets.append(Candidate(vertices, count, score))
        return sets

    def _rings(self, residual: Residual) -> list[Ring]:
        """Local seeds find rings whose pairs of rows stand out.

        Message passing finds those of a full table, and the busiest rows those that are much of the table.
        """
        finder = RingFinder(Table(residual.graph, self.rows), self.centring.probabilities)
        field = anneal(residual, EDGES, 8, 0.05, self._hint(residual), np.zeros(residual.n))
        rankings = (np.argsort(-by[: self.rows], kind="stable") for by in (field, residual.graph.degrees))
        starts = (ranked[:size] for ranked in rankings for size in (8, 20, 50, 150, 500) if size < self.rows)
        return [ring for start in starts for ring in finder.grow(start) or ()] + finder.from_seeds()

    def _hint(self, residual: Residual) -> Vector:
        """The leading singular vectors of the degree-normalised residual, their long tail upward."""
        scale = 1 / np.sqrt(residual.edge_variance(np.ones(residual.n)) + 1)
        is_row = np.arange(residual.n) < self.rows
        before = vector = np.random.default_rng(0).standard_normal(residual.n) * is_row
        for step in range(24):
            before, side = vector, is_row == step % 2
            vector = scale * residual.edges(scale * vector) * side
            vector /= np.sqrt(vector @ vector / side.sum()) + 1e-12
        both = before + vector
        return np.asarray(np.clip(both * np.sign(np.sum(both**3)), -4, 4))


@dataclass(frozen=True, eq=False)
class Verdict:
    """What a search found in the observed table, with its calibration."""

    null: Null
    search: TableSearch
    found: Found
    calibration: Calibration

    @classmethod
    def of(cls, null: Null, search: TableSearch, run: Run, stage: str, *, follow_up: bool = False) -> Self:
        found = search.find(null.observed)
        calibration = calibrate(
            search.scores(found),
            partial(_scores_of_a_draw, null, search),
            run,
            stage,
            affordable=affordable_draws(search.cost, follow_up=follow_up),
            least_spread=np.r_[0.15, 1.0, np.full(len(search.sizes), 0.15)],
        )
        return cls(null, search, found, calibration)

    @property
    def residual(self) -> Residual:
        return Residual.of(self.null.observed, self.search.centring)

    def best_of(self, sets: list[Candidate]) -> int:
        """The position of the peeled set that is furthest out for its size, or 0 if no size was tried."""
        scores = np.array([each.score for each in sets[1:]])
        z = (scores - self.calibration.centre[2:]) / self.calibration.spread[2:]
        return 1 + int(z.argmax()) if len(z) else 0

    def ring_pvalue(self, saving: float) -> float:
        """The chance that any score of a null draw is as far out as a ring with this saving."""
        return self._pvalue(1, saving)

    def set_pvalue(self, size: int, score: float) -> float:
        """The same for a set of this size whose signed four-cycles are this surprising."""
        return self._pvalue(2 + int(np.abs(np.log(np.array(self.search.sizes) / size)).argmin()), score)

    def _pvalue(self, index: int, score: float) -> float:
        centre, spread = self.calibration.centre[index], self.calibration.spread[index]
        return self.calibration.pvalue_of(float((score - centre) / spread))

    def tests(self) -> list[Test]:
        ring = max(self.found.rings, key=lambda ring: ring.saving, default=None)
        places = {"four-cycles": (0, None), "ring": (1, len(ring.vertices) if ring else None)}
        best = self.best_of(self.found.sets)
        places["geometry"] = best + bool(best), len(self.found.sets[best].vertices)
        return [
            self.calibration.test(name, index, self.null.name, size)
            for name, (index, size) in places.items()
            if name in self.search.tests
        ]


def _scores_of_a_draw(null: Null, search: TableSearch, rng: np.random.Generator) -> Vector:
    return search.scores(search.find(null.draw(rng)))
