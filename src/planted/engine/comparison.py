"""Run one search on the data and on its null's draws, rank the one among the others, and give the verdict."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from planted.engine.calibration import Calibration, calibrate
from planted.engine.protocols import Candidate, Search
from planted.engine.run import Run
from planted.errors import InputError
from planted.results import Result, Test


class Exchangeable(Protocol):
    """With nothing hidden, `observed` and whatever `draw` gives are exchangeable: only roughly, if `caveat` says so."""

    @property
    def name(self) -> str: ...
    @property
    def observed(self) -> Any: ...
    @property
    def draw(self) -> Callable[[np.random.Generator], Any]: ...
    @property
    def caveat(self) -> str | None: ...


N = TypeVar("N", bound=Exchangeable)
S = TypeVar("S", bound=Search)


@dataclass(frozen=True, eq=False)
class Comparison(Generic[N, S]):
    """A search's candidates in the observed data, beside its scores on the null's draws."""

    null: N
    search: S
    candidates: Sequence[Candidate]
    calibration: Calibration

    @property
    def pvalue(self) -> float:
        return self.calibration.pvalue

    def places(self, test: str) -> list[int]:
        """Where the candidates of `test` are in the list."""
        return [place for place, candidate in enumerate(self.candidates) if candidate.test == test]

    def best(self, test: str) -> int:
        """The place of the candidate of `test` that lies furthest out."""
        return self.calibration.best(self.places(test))

    def pvalue_of(self, test: str) -> float:
        return self.calibration.pvalue_of(float(self.calibration.z[self.best(test)]))

    def pvalue_if(self, test: str, statistic: float, nth: int = 0) -> float:
        """The p-value that the `nth` candidate of `test` would have had with this statistic."""
        place, calibration = self.places(test)[nth], self.calibration
        return calibration.pvalue_of(float((statistic - calibration.centre[place]) / calibration.spread[place]))

    def tests(self) -> list[Test]:
        """Each test's best candidate. Every p-value pays for all the candidates."""
        tests = []
        for name in dict.fromkeys(candidate.test for candidate in self.candidates):
            members = self.candidates[self.best(name)].members
            size = None if members is None else len(members)
            tests.append(self.calibration.test(name, self.best(name), self.null.name, size, self.null.caveat))
        return tests


def compare(null: N, search: S, run: Run, stage: str, draws: int) -> Comparison[N, S]:
    """Calibrate `search` against `null`, with this many `draws` unless the user set their number."""
    candidates = search.candidates(null.observed, null)
    simulate = partial(_scores_of_a_draw, null, search, [candidate.test for candidate in candidates])
    scores, resolutions = zip(*((each.statistic, each.resolution) for each in candidates), strict=True)
    calibration = calibrate(scores, simulate, run, stage, affordable=draws, least_spread=resolutions)
    return Comparison(null, search, candidates, calibration)


def _scores_of_a_draw(null: Exchangeable, search: Search, tests: list[str], rng: np.random.Generator) -> list[float]:
    candidates = search.candidates(null.draw(rng), null)
    if (given := [candidate.test for candidate in candidates]) != tests:
        raise InputError(f"a search must give the same tests on the data and on each draw; got {tests} and {given}")
    return [candidate.statistic for candidate in candidates]


def conclude(run: Run, null: str, tests: list[Test], **fields: Any) -> Result:
    """The verdict of the tests against `null`. Each has already paid for the others, so the least p-value stands."""
    deciding = [test for test in tests if test.null == null]
    best = min(deciding, key=lambda test: (test.pvalue, -(test.log10_evalue or 0)), default=None)
    pvalue, accuracy = (best.pvalue, best.accuracy) if best else (1.0, "exact")
    evalue = max((test.log10_evalue for test in deciding if test.log10_evalue is not None), default=None)
    fields |= {"pvalue": pvalue, "log10_evalue": evalue, "accuracy": accuracy}
    return Result(detected=pvalue <= run.alpha, alpha=run.alpha, null=null, seed=run.seed, tests=tests, **fields)
