"""The dimension of a sphere from its signed cycles, for a set that is not much larger than its dimension.

Around a cycle of length L the product of the A_ij - P_ij has a mean of about d lambda^L, where lambda falls as
1 / sqrt(d). Without noise, the shortest cycle gives d. Noise and wrong members shrink lambda, but leave the ratio

    (mean over the shorter cycles)^M / (mean over the longer)^L = d^(M - L)

as it was. The lengths (L, M) are (3, 4) in a network and (4, 6) in a table. The uniform sphere's exact moments give
each curve, and spheres simulated with the set's own pair probabilities give its height and its scatter.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from planted.counting.residual import Vector
from planted.models.sphere import sphere_points, thresholds_for
from planted.theory.harmonics import cycle_moment

_DRAWS = 20
_DIMENSIONS = np.unique(np.geomspace(2, 1e6, 1400).round()).astype(int).tolist()
_MISPLACED = 0.04
"""The interval allows for this share of the cycles being due to the search's choice of members."""


class Dimension(NamedTuple):
    """A number of coordinates, with its 95% interval."""

    best: int
    low: int
    high: int


class Cycles:
    """A network's adjacency matrix, or with `two_mode` a table's cells, less their `chances`."""

    def __init__(self, block: NDArray[np.bool_], chances: Vector, two_mode: bool) -> None:
        self.two_mode, self.chances, self.filled = two_mode, chances, int(block.sum())
        rows, columns = block.shape
        self.lengths = np.array((4, 6) if two_mode else (3, 4))
        walks = [
            math.perm(rows, n // 2) * math.perm(columns, n // 2) if two_mode else math.perm(rows, n)
            for n in self.lengths
        ]
        self.walks = np.maximum(np.array(walks, np.float64), 1)
        self.density = self.filled / (block.size if two_mode else rows * (rows - 1))
        self.means = self._means(block)
        # Independent pairs would give each mean this standard deviation: a cycle is walked in L or 2 L ways.
        variance = self.density * (1 - self.density)
        self.noise = np.sqrt(variance**self.lengths * self.lengths * (1 if two_mode else 2) / self.walks)

    @property
    def z(self) -> float:
        """Of the cycles that stand out less."""
        return float(np.min(self.means / np.maximum(self.noise, 1e-300)))

    def least_dimension(self, at_least: int) -> int:
        """About the lowest dimension that the ratio allows, without simulation."""
        spread = math.hypot(*(self.lengths[::-1] * self.noise / self.means))
        return self._invert(self._ratio, self._ratio(np.log(self.means)) - 2 * spread, at_least)

    def dimension(self, at_least: int, rng: np.random.Generator) -> Dimension:
        """The estimate that assumes no noise, unless the ratio rules it out. The interval holds with or without."""
        lead = int(not self.two_mode and self.density > 0.6)  # There triangles do not fall steadily with d.
        observed, offset, drawn = np.log(self.means), np.zeros(2), np.empty((0, 2))

        def faintness(logs: Vector) -> Any:
            return -logs[..., lead]

        for draws in (2, _DRAWS):
            guess = self._invert(faintness, faintness(observed - offset), at_least)
            drawn = np.log(np.maximum(self._simulated(guess, draws, rng), self.noise))
            offset = drawn.mean(axis=0) - _log_moments(self.density, guess, *self.lengths)

        def estimate(statistic: Callable[[Vector], Any]) -> Dimension:
            margin = special.stdtrit(_DRAWS - 1, 0.975) * statistic(drawn).std(ddof=1) * math.sqrt(1 + 1 / _DRAWS)
            margins = np.array([0, -1, 1]) * math.hypot(margin, _MISPLACED)
            return Dimension(*(self._invert(statistic, x, at_least) for x in statistic(observed - offset) + margins))

        clean, noisy = estimate(faintness), estimate(self._ratio)
        if clean.low > noisy.high:
            return noisy
        return Dimension(clean.best, min(clean.low, noisy.low), clean.high)

    def _ratio(self, logs: Vector) -> Any:
        return logs @ (self.lengths[::-1] * (1, -1))

    def _invert(self, statistic: Callable[[Vector], Any], value: float, at_least: int) -> int:
        """The dimension whose exact log moments come nearest to this `value` of a `statistic` that rises with it."""

        def passed(at: int) -> bool:
            return bool(
                sum(statistic(_log_moments(self.density, d, *self.lengths)) for d in _DIMENSIONS[at : at + 2])
                > 2 * value
            )

        return int(_DIMENSIONS[bisect_left(range(len(_DIMENSIONS) - 1), True, _DIMENSIONS.index(at_least), key=passed)])

    def _simulated(self, d: int, draws: int, rng: np.random.Generator) -> Vector:
        thresholds, (rows, columns), means = thresholds_for(special.logit(self.chances), d), self.chances.shape, []
        for _ in range(draws):
            points = sphere_points(rows + columns * self.two_mode, d, rng)
            nearness = (points[:rows] @ points[-columns:].T - thresholds).astype(np.float32)
            if not self.two_mode:
                np.fill_diagonal(nearness, -np.inf)
            means.append(self._means(nearness >= np.partition(nearness, -self.filled, axis=None)[-self.filled]))
        return np.array(means)

    def _means(self, block: NDArray[np.bool_]) -> Vector:
        """Over closed walks that repeat no vertex: traces, less the walks that double back."""
        b = (block - self.chances).astype(np.float32)
        b = b.T if len(b) > b.shape[1] else b
        overlaps, squares = b @ b.T, b * b
        np.fill_diagonal(overlaps, 0)
        two, four = (power.sum(axis=0, dtype=np.float64) for power in (squares, squares * squares))
        fours = np.vdot(overlaps, overlaps) - two @ two + four.sum()
        if not self.two_mode:
            return np.asarray([np.vdot(overlaps, b), fours] / self.walks)
        spread = (overlaps @ b) * b
        twice = two @ spread.sum(axis=0) - 2 * np.vdot(squares, spread)
        thrice = np.sum(two**3 - 3 * two * four) + 2 * np.vdot(squares, squares * squares)
        return np.asarray([fours, np.vdot(overlaps @ overlaps, overlaps) - 3 * twice + 2 * thrice] / self.walks)


@lru_cache(maxsize=4096)
def _log_moments(density: float, d: int, *lengths: int) -> Vector:
    return np.log([max(cycle_moment(density, d, int(length)), 1e-300) for length in lengths])
