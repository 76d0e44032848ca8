"""The settings that every stage of one run shares: seed, level, workers and progress."""

import operator
import zlib
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, Self, TypeVar

import numpy as np

from planted.errors import InputError, real_number, whole_number
from planted.runtime import cores, imap

R = TypeVar("R")

Progress = Callable[[str, int, int], None]
"""Called with the stage's name, the steps done and the most that there can be."""


@dataclass(frozen=True)
class Run:
    """Streams are keyed by seed, stage and index, so the answer does not depend on the workers."""

    seed: int
    alpha: float = 0.05
    resamples: int | None = None
    jobs: int = 1
    progress: Progress | None = None
    executor: Executor | None = None

    @classmethod
    def start(
        cls,
        rng: Any = None,
        *,
        alpha: float = 0.05,
        resamples: int | None = None,
        jobs: int | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Validate the user's settings. Anything but a whole-number `rng` is used to draw the seed."""
        if rng is None or isinstance(rng, np.random.Generator | np.random.SeedSequence):
            rng = np.random.default_rng(rng).integers(2**53)  # Any JSON reader holds 53 bits exactly.
        alpha = real_number("alpha", alpha, 0, 1, strict=True)
        if resamples is not None:
            resamples = whole_number("resamples", resamples, 1, 1e7)
            if 1 / (resamples + 1) > alpha:
                least = _fewest_draws(alpha)
                raise InputError(f"resamples must be at least {least} to reach alpha={alpha:g}; got {resamples}")
        jobs = cores() if jobs is None else whole_number("jobs", jobs, 1, 1024)
        return cls(whole_number("the seed", rng, 0), alpha, resamples, jobs, progress)

    def draws(self, affordable: int) -> int:
        """The user's number of null draws, or else the plan's, raised until a p-value can reach alpha."""
        if self.resamples is None and self.alpha < 1e-5:
            raise InputError(f"alpha={self.alpha:g} needs over 100,000 null draws; set resamples to allow that")
        return self.resamples or max(affordable, _fewest_draws(self.alpha))

    def stream(self, stage: str, index: int = 0) -> np.random.Generator:
        return _stream(self.seed, stage, index)

    def replicate(
        self, function: Callable[[np.random.Generator], R], stage: str, count: int
    ) -> Generator[R, None, None]:
        """Yield `function(stream)` for the first `count` streams of `stage`, in order, from the workers."""
        return self.map(partial(_on_stream, function, self.seed, stage), stage, range(count))

    def map(self, function: Callable[[Any], R], stage: str, items: Sequence[Any]) -> Generator[R, None, None]:
        """Yield `function(item)` in order, from the workers. A cluster is sent the function once."""
        for done, value in enumerate(imap(function, items, self.jobs, self.executor), 1):
            if self.progress:
                self.progress(stage, done, len(items))
            yield value

    @contextmanager
    def meanwhile(self, task: Callable[["Run"], R]) -> Iterator[Callable[[], R]]:
        """Start `task` on one of this machine's threads, and yield a function that waits for its result.

        It is given a run of one worker that reports no progress. With no thread to spare, or beside a cluster,
        it runs when its result is first asked for. Leaving the block abandons it.
        """
        alone = replace(self, jobs=1, progress=None, executor=None)
        steps: list[Callable[[], Any]] = [lambda: None, partial(task, alone)]
        with closing(imap(operator.call, steps, 1 if self.executor else self.jobs)) as results:
            next(results)
            yield cache(partial(next, results))


def _fewest_draws(alpha: float) -> int:
    draws = max(1, int(1 / alpha) - 1)
    return draws if 1 / (draws + 1) <= alpha else draws + 1


def _stream(seed: int, stage: str, index: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(zlib.crc32(stage.encode()), index)))


def _on_stream(function: Callable[[np.random.Generator], R], seed: int, stage: str, index: int) -> R:
    return function(_stream(seed, stage, index))
