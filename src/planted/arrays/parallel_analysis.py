"""Is there another component in what a factor model leaves? Its largest singular value is put beside the null's.

The null shuffles each variable on its own (Buja and Eyuboglu, 1992), which is exact for exchangeable rows of any
law. The shuffles give way to a bound where the answer is plain, and to the Tracy-Widom limit where that holds.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy import fft

from planted.arrays import serial
from planted.arrays.cells import Mask
from planted.arrays.factor_model import FactorModel, evening_weights
from planted.arrays.multilinear import Reals
from planted.arrays.spectral import Edge, gaussian_edge, is_mirrored, largest_singular_value
from planted.arrays.storage import Dense, Matrix, orthonormal, projected
from planted.engine import Run, calibrate

CERTAIN = 1e-6
"""A bound below this is taken as the p-value, which adds at most this much to the level."""
_LEAST_CLIP = 3.5
_DRAW_BUDGET = 1.5e8
"""Cells to shuffle for one p-value: it buys between 39 and 199 draws."""

# The limit law is used for a matrix this large, whose cells are this close to Gaussian.
_LIMIT_SIDE = 100
_LIMIT_CELLS = 200_000
_LIMIT_KURTOSIS = 3.3
_LIMIT_LARGEST = 6.0


@dataclass(frozen=True, eq=False)
class Residual:
    """What `fit` leaves, with unit noise in every row and column, and the dependence found between its rows."""

    fit: FactorModel
    matrix: Matrix
    spans: tuple[Reals, Reals]
    missing: Mask | None
    largest: float
    whitened: serial.Whitened | None

    @classmethod
    def of(cls, fit: FactorModel, rng: np.random.Generator) -> "Residual":
        matrix, spans, missing, whitened = fit.residual, fit.spans, fit.data.missing, None
        if isinstance(matrix, Dense):
            matrix = matrix if missing is None else Dense(np.where(missing, 0.0, matrix.cells))
            if whitened := _whitened(fit, matrix, rng):
                matrix, missing = Dense(whitened.innovations), None
                rows = serial.filtered(serial.unfiltered(spans[0] / fit.weights[:, None], fit.phi), whitened.phi)
                weights = 1 / np.sqrt(fit.data.row_units)
                matrix = matrix.scaled(weights)
                weights *= (more := evening_weights(matrix, None, fit.sides[1]))
                matrix, spans = matrix.scaled(more), (orthonormal(rows * weights[:, None]), spans[1])
        matrix = _with_squares(matrix, fit.freedom).single()
        # Clipping moves the mean of skewed cells, so it is kept to too few of them to make a component.
        matrix, largest = matrix.clipped(math.isqrt(math.prod(matrix.shape)), _LEAST_CLIP)
        return cls(fit, _with_squares(projected(matrix, *spans), fit.freedom), spans, missing, largest, whitened)

    @property
    def phi(self) -> float:
        return self.whitened.phi if self.whitened else 0.0

    @property
    def keeps_order(self) -> bool:
        """Whether the null must turn each column round, and not shuffle it, to keep what the filters left."""
        return self.whitened is not None and self.whitened.dependent

    @cached_property
    def kurtosis(self) -> float:
        return float(np.mean(self.matrix.fourth_powers() * self.matrix.shape[0] / self.fit.freedom**2))

    @cached_property
    def edge(self) -> Edge:
        """The edge of Gaussian noise. Cells that resemble their mirror images widen it."""
        mirrored = isinstance(self.matrix, Dense) and is_mirrored(self.matrix.cells)
        return gaussian_edge(self.fit.sides, mirrored)

    @property
    def has_limit_law(self) -> bool:
        sides = self.fit.sides
        large = min(sides) >= _LIMIT_SIDE and math.prod(sides) >= _LIMIT_CELLS
        whole = self.missing is None or self.missing.mean() * min(sides) < 1
        light = self.largest <= _LIMIT_LARGEST and self.kurtosis <= _LIMIT_KURTOSIS
        return self.edge.tails == 2 or (large and whole and light and not self.keeps_order)

    def bound(self, size: float) -> float:
        """The matrix Chernoff bound on the chance that the null's largest singular value reaches `size`.

        ZZ' is a sum over independent columns, none longer than sqrt(n), with mean at most mu n. So
        P(size^2 >= t n) <= n e^-mu (e mu / t)^t (Tropp, 2012, Theorem 1.1).
        """
        rows, columns = self.fit.sides
        mean, t = columns / rows, size**2 / rows
        if self.keeps_order:  # The mean is then circulant, with the pooled periodogram as its eigenvalues.
            periodogram = Dense(np.abs(fft.rfft(self.matrix.cells, axis=0))).squares(1)
            mean = max(mean, float(periodogram.max()) / self.matrix.shape[0] / rows)
        if self.missing is not None:
            mean *= len(self.missing) / (len(self.missing) - self.missing.sum(axis=0).max())
        if t <= mean:
            return 1.0
        return max(math.exp(min(math.log(rows) - mean + t * (1 + math.log(mean / t)), 0)), 1e-300)

    def size_at(self, bound: float) -> float:
        """The size at which `bound` is reached."""
        low, high = 0.0, math.sqrt(math.prod(self.fit.sides))
        for _ in range(40):
            middle = (low + high) / 2
            low, high = (middle, high) if self.bound(middle) > bound else (low, middle)
        return high


@dataclass(frozen=True, eq=False)
class Null:
    """The null law of the largest singular value: sorted `draws`, or else the limit law at `edge`."""

    edge: Edge
    kurtosis: float
    how: str
    draws: Reals | None = None
    stopped_early: bool = False

    @classmethod
    def of(cls, residual: Residual, size: float, run: Run) -> "Null":
        if residual.has_limit_law:
            return cls(residual.edge, residual.kurtosis, "Tracy-Widom limit")
        matrix, fit = residual.matrix, residual.fit
        unit = _with_squares(matrix, np.full(matrix.shape[1], float(fit.sides[0])))
        draw = partial(_null_draw, unit, residual.spans, fit.freedom, residual.missing, residual.keeps_order)
        affordable = int(np.clip(_DRAW_BUDGET / matrix.size, 40, 200)) - 1
        calibration = calibrate(_tied(size), draw, run, f"eigenvalue {fit.rank + 1}", affordable=affordable)
        how = calibration.test("", 0, "").calibration
        how += ", by turning each variable round" if residual.keeps_order else ", by shuffling each variable"
        return cls(residual.edge, residual.kurtosis, how, calibration.null[:, 0], calibration.stopped_early)

    def moved_to(self, residual: Residual) -> "Null | None":
        """These draws at another rank, as a guide; None if the noise there has heavier tails."""
        if self.draws is None or self.stopped_early or residual.kurtosis > 1.25 * self.kurtosis:
            return None
        return replace(self, edge=residual.edge, draws=self.draws * residual.edge.centre / self.edge.centre)

    @property
    def spread(self) -> float:
        return self.edge.spread if self.draws is None else max(float(self.draws.std()), 1e-6 * self.edge.spread)

    def z(self, size: float) -> float:
        return self.edge.z(size) if self.draws is None else (size - float(self.draws.mean())) / self.spread

    def pvalue(self, size: float) -> float:
        if self.draws is None:
            return self.edge.pvalue(size)
        reached = int(np.count_nonzero(self.draws >= _tied(size)))
        return max(reached, 1) / len(self.draws) if self.stopped_early else (1 + reached) / (1 + len(self.draws))

    def threshold(self, alpha: float) -> float:
        if self.draws is None:
            return self.edge.threshold(alpha)
        if self.stopped_early:  # Too few draws for a quantile, so they only place the limit law.
            return float(self.draws.mean()) + self.spread * self.edge.z(self.edge.threshold(alpha))
        return float(np.quantile(self.draws, 1 - alpha))


def _tied(size: float) -> float:
    """Single precision must not lift the data above a draw that equals it."""
    return size * (1 - 2e-6)


def _whitened(fit: FactorModel, residual: Dense, rng: np.random.Generator) -> serial.Whitened | None:
    if not fit.phi and not serial.autocorrelated(residual.cells, fit.spans[0]):
        return None
    values, span = (serial.unfiltered(part / fit.weights[:, None], fit.phi) for part in (residual.cells, fit.spans[0]))
    return serial.whiten(values, orthonormal(span), fit.data.missing, rng)


def _with_squares(matrix: Matrix, squares: Reals) -> Matrix:
    return matrix.scaled(columns=np.sqrt(squares / np.maximum(matrix.squares(0), 1e-30)))


def _null_draw(
    unit: Matrix,
    spans: tuple[Reals, Reals],
    freedom: Reals,
    missing: Mask | None,
    keeps_order: bool,
    rng: np.random.Generator,
) -> float:
    """Shuffle, and then lose the same dimensions that the fit took from the data (Freedman and Lane, 1983)."""
    n, p = unit.shape
    if keeps_order:
        rows = (np.arange(n)[:, None] + rng.integers(n, size=p)) % n
        draw: Matrix = Dense(np.take_along_axis(unit.cells, rows, axis=0))
    else:
        draw = unit.shuffled(rng, missing)
    return largest_singular_value(_with_squares(projected(draw, *spans), freedom))
