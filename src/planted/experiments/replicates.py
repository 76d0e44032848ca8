"""Score many draws of many models, in batches, on whatever workers the run has."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from planted.engine import processes
from planted.engine.run import Run
from planted.models import MODELS
from planted.models.base import Sample, Truth
from planted.runtime import cores, imap

R = TypeVar("R")
Rows = NDArray[np.float64]
"""One `Outcome` a row."""

_LOCAL_BATCH, _REMOTE_BATCH = 0.04, 0.3
"""Seconds of work in a batch: enough to hide the cost of sending it, and little enough to lose in a kill."""
_WORTH_A_SPARE = 0.4
"""Seconds of work left that repay starting another interpreter."""


class Outcome(NamedTuple):
    """What one detector made of one draw. NaN marks what does not apply."""

    statistic: float
    pvalue: float = np.nan
    f1: float = np.nan
    overlap: float = np.nan


class Draw:
    """One replicate of a model. Its data is drawn when a detector first asks, and then shared by all.

    Streams depend on the seed, the hypothesis and the index alone. So neither the batches nor the other
    detectors can change a result, and neighbouring models use the same random numbers.
    """

    def __init__(self, model: Any, seed: int, hypothesis: str, index: int) -> None:
        self.model = model
        self._run, self._hypothesis, self._index = Run(seed), hypothesis, index
        self._kept: dict[object, Any] = {}

    def stream(self, purpose: str) -> np.random.Generator:
        return self._run.stream(f"{self._hypothesis} {purpose}", self._index)

    def shared(self, function: Callable[["Draw"], R]) -> R:
        """`function(self)`, worked out once for all the detectors."""
        if function not in self._kept:
            self._kept[function] = function(self)
        value: R = self._kept[function]
        return value

    @property
    def sample(self) -> Sample[Any]:
        return self.shared(_sample)


def _sample(draw: Draw) -> Sample[Any]:
    drawn = draw.model.sample(rng=draw.stream("data"))
    return drawn if isinstance(drawn, Sample) else Sample(drawn, Truth())


@dataclass(frozen=True)
class Job:
    """Apply every scorer to the `draws` of one model."""

    model: Any
    hypothesis: str
    scorers: Sequence[Callable[[Draw], Outcome]]
    draws: range

    @property
    def is_built_in(self) -> bool:
        """Whether none of the user's code takes part."""
        return type(self.model) in MODELS.values() and all(getattr(s, "is_built_in", False) for s in self.scorers)


class Batch(NamedTuple):
    """The outcomes of job number `job` from draw `start` on: one table of `Rows` a scorer."""

    job: int
    start: int
    outcomes: NDArray[np.float64]
    seconds: float


def score(jobs: Sequence[Job], run: Run, stage: str) -> Generator[Batch, None, None]:
    """Yield the jobs' outcomes in order. The workers move on from one job to the next without a pause."""
    target = _REMOTE_BATCH if run.executor else _LOCAL_BATCH
    sizes = [1] * len(jobs)

    def parts() -> Iterator[tuple[int, range]]:
        for number, job in enumerate(jobs):
            rest = job.draws
            while rest:
                size = min(sizes[number], 1 + len(rest) // run.jobs)
                yield number, rest[:size]
                rest = rest[size:]

    done, total = 0, sum(len(job.draws) for job in jobs)
    may_lend = run.executor is None and run.jobs > 1
    with closing(imap(partial(_dispatch, jobs, run.seed, may_lend), parts(), run.jobs, run.executor)) as batches:
        for batch in batches:
            job, count = jobs[batch.job], batch.outcomes.shape[1]
            each = max(batch.seconds, 1e-6) / count
            sizes[batch.job] = 1 + int(target / each)
            yield batch
            done += count
            # The first draws load kernels, so their times say little.
            if may_lend and done > 4 * run.jobs and each * (total - done) > _WORTH_A_SPARE and job.is_built_in:
                spares = min(run.jobs, cores(), 1 + int(each * (total - done) / _WORTH_A_SPARE)) - 1
                processes.start(spares, partial(_score_part, job, run.seed, 0, range(1)))
            if run.progress:
                run.progress(stage, done, total)


def _dispatch(jobs: Sequence[Job], seed: int, may_lend: bool, part: tuple[int, range]) -> Batch:
    job = jobs[part[0]]
    work = partial(_score_part, job, seed, *part)
    return processes.lend(work) if may_lend and job.is_built_in else work()


def _score_part(job: Job, seed: int, number: int, indices: range) -> Batch:
    began = time.perf_counter()
    outcomes = np.empty((len(job.scorers), len(indices), len(Outcome._fields)))
    for row, index in enumerate(indices):
        draw = Draw(job.model, seed, job.hypothesis, index)
        outcomes[:, row] = [scorer(draw) for scorer in job.scorers]
    return Batch(number, indices.start, outcomes, time.perf_counter() - began)
