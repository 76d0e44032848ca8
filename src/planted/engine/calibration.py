"""From scores to a p-value, by running the same scoring on null draws."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planted.engine.run import Run
from planted.results import Accuracy, Test

Scores = NDArray[np.float64]

_TIE = 1e-6
"""Standardised scores this close count as equal, so that rounding cannot make a discovery."""


@dataclass(frozen=True)
class Calibration:
    """Observed scores beside the same scores on null draws (one row a draw).

    `centre` and `spread` come from separate pilot draws. The test statistic is the largest standardised
    score, so every p-value here pays for all the scores.
    """

    observed: Scores
    null: Scores
    centre: Scores
    spread: Scores
    stopped_early: bool

    @property
    def z(self) -> Scores:
        return (self.observed - self.centre) / self.spread

    @property
    def pvalue(self) -> float:
        return self.pvalue_of(float(self.z.max()))

    def pvalue_of(self, z: float) -> float:
        """The chance that a null draw's largest standardised score reaches `z`."""
        maxima = ((self.null - self.centre) / self.spread).max(axis=1)
        reached = int(np.count_nonzero(_reaches(maxima, z)))
        if self.stopped_early:
            return reached / len(maxima)
        return (1 + reached) / (1 + len(maxima))

    def best(self, among: slice | list[int] = slice(None)) -> int:
        """The position of the largest standardised score `among` these."""
        return int(np.arange(len(self.observed))[among][self.z[among].argmax()])

    def test(self, name: str, index: int, null: str, size: int | None = None, caveat: str | None = None) -> Test:
        """Report the score at `index`."""
        z = float(self.z[index])
        how = f"Monte Carlo, {len(self.null)} null draws{', stopped early' if self.stopped_early else ''}"
        how += f"; {caveat}" if caveat else ""
        draws = self.null[:, index].tolist()
        statistic = float(self.observed[index])
        accuracy: Accuracy = "approximate" if caveat else "exact"
        return Test(name, statistic, z, self.pvalue_of(z), how, null, size, null_distribution=draws, accuracy=accuracy)


def calibrate(
    observed: ArrayLike,
    simulate: Callable[[np.random.Generator], ArrayLike],
    run: Run,
    stage: str,
    *,
    affordable: int,
    least_spread: ArrayLike = 1e-6,
) -> Calibration:
    """Rank the largest standardised score of `observed` among those that `simulate` gives on null draws.

    With T = max_j (score_j - centre_j) / spread_j, it is p = (1 + #{b: T_b >= T}) / (1 + B), the single-step
    maximum of Westfall and Young (1993). That is exact at any B if the observation and the draws are exchangeable
    under the null. Drawing stops once so many draws have reached T that it can no longer be significant, and p is
    then their share (Besag and Clifford, 1991). `affordable` is B unless the user set it. `least_spread` keeps a
    score that the pilot never saw move from swamping the others.
    """
    scores = np.atleast_1d(np.asarray(observed, dtype=np.float64))
    draws = run.draws(affordable)
    pilots = min(max(draws // 5, 6), 24)
    enough = max(int(run.alpha * (draws + 1)) + 1, min(5, draws // 6))
    with closing(run.replicate(simulate, stage, pilots + draws)) as replicates:
        rows = (np.atleast_1d(np.asarray(row, dtype=np.float64)) for row in replicates)
        pilot = np.array(list(islice(rows, pilots)))
        centre = pilot.mean(axis=0)
        spread = np.maximum(pilot.std(axis=0, ddof=1), np.maximum(least_spread, 1e-6 * np.abs(centre)))
        top = float(((scores - centre) / spread).max())
        null, reached = [], 0
        for row in rows:
            null.append(row)
            reached += bool(_reaches(((row - centre) / spread).max(), top))
            if reached == enough:
                break
    if not (np.isfinite(top) and np.isfinite(null).all()):
        raise FloatingPointError(f"a score in stage {stage!r} is not finite, so no p-value can be given")
    return Calibration(scores, np.array(null), centre, spread, reached == enough)


def _reaches(maxima: Scores, z: float) -> NDArray[np.bool_]:
    return maxima >= z - _TIE * max(1.0, abs(z))
