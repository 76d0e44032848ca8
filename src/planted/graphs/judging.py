"""Run a search on a graph and on its null's draws, and rank the one among the others."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from planted.engine import Calibration, Run, calibrate
from planted.graphs.explaining import expected_triangles
from planted.graphs.motifs import Motif
from planted.graphs.nulls import Null
from planted.graphs.peeling import Candidate
from planted.graphs.residual import Residual, Vector
from planted.graphs.search import Search
from planted.results import Test

_LEAST_SPREAD = 0.15
"""In counts or in standard deviations, well above rounding and below any difference that matters."""


def affordable_draws(cost: float, *, follow_up: bool = False) -> int:
    """The number of null draws for a search of about `cost` milliseconds. It stays 19 or more at any size."""
    limits = ((99, 3), (39, 400)) if follow_up else ((199, 4), (99, 150), (39, 1000))
    return next((draws for draws, most in limits if cost < most), 19)


@dataclass(frozen=True, eq=False)
class Judgement:
    """A search's candidates in the observed graph, with their calibration."""

    null: Null
    search: Search
    candidates: list[Candidate]
    calibration: Calibration
    run: Run

    @cached_property
    def null_triangles(self) -> float:
        return expected_triangles(self.null, self.run)

    @property
    def residual(self) -> Residual:
        return Residual.of(self.null.observed, self.search.centring)

    def best(self, motif: Motif) -> int:
        return self.calibration.best(self.search.positions(motif))

    def pvalue(self, index: int) -> float:
        return self.calibration.pvalue_of(float(self.calibration.z[index]))

    def pvalue_as_found(self, motif: Motif, size: int, score: float) -> float:
        """The p-value that a set of this size and surprise would have had, had the search returned it."""
        index = self._nearest(motif, size)
        z = (score - self.calibration.centre[index]) / self.calibration.spread[index]
        return self.calibration.pvalue_of(float(z))

    def chance_score(self, motif: Motif, size: int) -> float:
        """The surprise that the search finds at this size in a typical null draw. The whole graph has none."""
        centres = self.calibration.centre[self.search.positions(motif)]
        return float(np.interp(size, [*self.search.sizes[::-1], self.null.observed.n], [*centres[::-1], 0]))

    def _nearest(self, motif: Motif, size: int) -> int:
        distance = np.abs(np.log(np.array(self.search.sizes) / size))
        return int(self.search.positions(motif).start + distance.argmin())

    def tests(self) -> list[Test]:
        tests = [self.calibration.test("triangles", 0, self.null.name)] if self.search.with_total else []
        for motif in self.search.motifs:
            index = self.best(motif)
            size = len(self.candidates[index].vertices)
            tests.append(self.calibration.test(motif.test, index, self.null.name, size))
        return tests


def judge(null: Null, search: Search, run: Run, stage: str, *, follow_up: bool = False) -> Judgement:
    candidates = search.candidates(null.observed)
    observed = search.scores(candidates)
    calibration = calibrate(
        observed,
        partial(_scores_of_a_draw, null, search),
        run,
        stage,
        affordable=affordable_draws(search.cost, follow_up=follow_up),
        least_spread=_LEAST_SPREAD,
    )
    return Judgement(null, search, candidates, calibration, run)


def _scores_of_a_draw(null: Null, search: Search, rng: np.random.Generator) -> Vector:
    return search.scores(search.candidates(null.draw(rng)))
