"""Is a block's inside a sphere's, and of what dimension?

The block is compared with simulated spheres that give every cell its own probability. The dimension is the
one whose spheres have the block's signed four-cycles. The block is geometric only if those spheres also have
its six-cycles and its spread of overlaps between rows, and are no better fitted by positions than it is.
Those tell a sphere from a ring or from communities.
"""

import math
from bisect import bisect_left
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from planted.counting.four_cycles import cells
from planted.counting.residual import Indices, Residual, Vector
from planted.data import Table
from planted.models.sphere import sphere_points, thresholds_for
from planted.shapes.positions import Sphere, on_sphere
from planted.theory.harmonics import cycle_moment

_SAMPLE = 400
"""A longer side is judged on a random sample of this many."""

_ERROR_RATE = 0.1
"""The share of the four-cycles, or of the filled cells, that a few wrong members may spoil."""

_DRAWS = 24
_DIMENSIONS = range(2, 2000)


def fit_sphere(residual: Residual, rows: Indices, columns: Indices, rng: np.random.Generator) -> Sphere | None:
    """The block's dimension with a 95% interval, or None if it is not geometric."""
    rows, columns = (np.sort(rng.permutation(side)[:_SAMPLE]) for side in (rows, columns))
    block = cells(Table(residual.graph.subgraph(np.r_[rows, columns]), len(rows)))
    density = round(float(block.mean()), 3) if block.size else 0.0
    if min(block.shape) < 10 or min(density, 1 - density) * min(block.shape) < 3:
        return None
    null = residual.centring.probabilities.table[np.ix_(residual.classes[rows], residual.classes[columns])]
    spheres = _Spheres(block, null, rng)
    observed = spheres.features(block)
    if observed[0] < 6 * spheres.noise:
        return None

    @cache
    def moment(d: int) -> float:
        return cycle_moment(density, d, 4)

    def nearest(count: float) -> int:
        at = bisect_left(_DIMENSIONS, True, key=lambda d: scale * math.sqrt(moment(d) * moment(d + 1)) < count)
        return _DIMENSIONS.start + at

    # The exact moment of a uniform sphere gives the curve, and simulation its height for these probabilities.
    scale = float(math.comb(len(rows), 2) * math.comb(len(columns), 2))
    for draws in (3, 6, _DRAWS):
        dimension = nearest(observed[0])
        fitted = np.array([spheres.features(spheres.draw(dimension)) for _ in range(draws)])
        scale = max(fitted[:, 0].mean(), 1e-9) / moment(dimension)
    slack = np.hypot(3.5 * fitted.std(axis=0, ddof=1), np.array([0.3, 0.15, 0.15, 0.15]) * fitted.mean(axis=0))
    slack[2] += 0.15  # The skew of a half-filled sphere is 0, so it has no relative tolerance.
    # In a block not well above d in size, these features cannot tell a sphere from anything else.
    if min(block.shape) < 4 * dimension or (np.abs(observed - fitted.mean(axis=0)) > slack).any():
        return None
    usual = [spheres.misplaced(spheres.draw(dimension), dimension) for _ in range(5)]
    if spheres.misplaced(block, dimension) > np.mean(usual) + 2 * np.std(usual, ddof=1) + _ERROR_RATE:
        return None
    margin = math.hypot(1.1 * special.stdtrit(_DRAWS - 1, 0.975) * fitted[:, 0].std(ddof=1), _ERROR_RATE * observed[0])
    return Sphere(nearest(observed[0]), (nearest(observed[0] + margin), nearest(observed[0] - margin)))


class _Spheres:
    """Geometric blocks of this one's shape and density, with the null's unevenness."""

    def __init__(self, block: NDArray[np.bool_], null: Vector, rng: np.random.Generator) -> None:
        density = block.mean()
        self.log_odds = special.logit(np.clip(null, 1e-9, 1 - 1e-9))
        for _ in range(8):
            self.log_odds += special.logit(density) - special.logit(special.expit(self.log_odds).mean())
        self.rng, self.mean, self.filled = rng, special.expit(self.log_odds), int(block.sum())
        variance = self.mean * (1 - self.mean)
        self.noise = math.sqrt(np.sum((variance @ variance.T) ** 2) / 4)
        self.thresholds: dict[int, Vector] = {}

    def draw(self, d: int) -> NDArray[np.bool_]:
        rows, columns = np.split(sphere_points(sum(self.mean.shape), d, self.rng), [len(self.mean)])
        return self._join(rows, columns, d)

    def misplaced(self, block: NDArray[np.bool_], d: int) -> float:
        """The share of the filled cells that are far apart at fitted positions."""
        variance = self.mean * (1 - self.mean)
        scaled = (block - self.mean) / np.sqrt(np.outer(variance.sum(axis=1), variance.sum(axis=0)))
        left, _, right = np.linalg.svd(scaled, full_matrices=False)
        return float(np.sum(block & ~self._join(on_sphere(left[:, :d]), on_sphere(right[:d].T), d)) / self.filled)

    def _join(self, rows: Vector, columns: Vector, d: int) -> NDArray[np.bool_]:
        if d not in self.thresholds:
            self.thresholds[d] = thresholds_for(self.log_odds, d)
        nearness = rows @ columns.T - self.thresholds[d]
        return np.asarray(nearness >= np.partition(nearness, -self.filled, axis=None)[-self.filled])

    def features(self, block: NDArray[np.bool_]) -> Vector:
        """Signed four-cycles; then, free of scale, six-cycles and the skew and kurtosis of the overlaps.

        Overlaps are between lines of the shorter side, with what each line's own count explains taken out.
        """
        centred: Any = block - self.mean
        centred -= centred.mean(axis=0)
        centred -= centred.mean(axis=1, keepdims=True)
        centred = centred.T if len(centred) > centred.shape[1] else centred
        overlaps, squares = centred @ centred.T, centred * centred
        np.fill_diagonal(overlaps, 0)
        power, pairs = np.sum(overlaps**2) + 1e-9, len(overlaps) * (len(overlaps) - 1)
        cycles = (power - np.sum(squares.sum(axis=0) ** 2) + np.sum(squares**2)) / 4
        unit = overlaps / math.sqrt(power / pairs)
        square = unit * unit
        closed = np.sum(unit @ unit * unit) / pairs**1.5
        return np.array([cycles, closed, np.sum(square * unit) / pairs, np.sum(square * square) / pairs])
