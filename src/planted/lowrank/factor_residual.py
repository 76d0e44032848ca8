"""What a factor model leaves, made as like white noise as can be, and what is known of its spectrum without draws."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import fft

from planted.engine.evidence import CERTAIN
from planted.lowrank import serial
from planted.lowrank.cells import Mask
from planted.lowrank.factor_model import FactorModel, evening_weights
from planted.lowrank.multilinear import Reals
from planted.lowrank.spectral import Edge, gaussian_edge, is_mirrored, singular_pairs
from planted.lowrank.storage import Dense, Matrix, kurtoses, orthonormal, projected

_LEAST_CLIP = 3.5
_WEAK_DEPENDENCE = 0.3
_BALANCING_STEPS = 2
_QUIETEST = 0.5
"""A step of balancing at most doubles a row's squares, so that a nearly empty row is not blown up."""

# The limit law is used for a matrix this large, whose cells are this close to Gaussian.
_LIMIT_SIDE = 100
_LIMIT_CELLS = 200_000
_LIMIT_KURTOSIS = 3.3
_LIMIT_LARGEST = 6.0


@dataclass(frozen=True, eq=False)
class Residual:
    """What `fit` leaves, with unit noise in every row and column, and the dependence found between its rows.

    Rows that are not exchangeable are scaled to their `row_shares` of the squares, here and in every null draw.
    """

    fit: FactorModel
    matrix: Matrix
    spans: tuple[Reals, Reals]
    missing: Mask | None
    row_shares: Reals | None
    largest: float
    whitened: serial.Whitened | None = None
    keeps_order: bool = False
    """Whether the null must turn each column round, and not shuffle it, to keep a dependence that is left."""

    @classmethod
    def of(cls, fit: FactorModel, rng: np.random.Generator) -> "Residual":
        matrix, missing = fit.residual, fit.data.missing
        if not isinstance(matrix, Dense):
            return cls._evened(fit, matrix, fit.spans, missing)
        matrix = matrix if missing is None else Dense(np.where(missing, 0.0, matrix.cells))
        plain = cls._evened(fit, matrix, fit.spans, missing)
        if fit.data.independent:
            return plain
        if not fit.phi:
            if not (rho := serial.autocorrelation(matrix.cells, fit.spans[0])):
                return plain
            # Strong factors alone give a little autocorrelation, and they stand out with no filter.
            if rho < _WEAK_DEPENDENCE and (turned := replace(plain, keeps_order=True)).is_certain:
                return turned
        values, span = (
            serial.unfiltered(part / fit.weights[:, None], fit.phi) for part in (matrix.cells, fit.spans[0])
        )
        if not (whitened := serial.whiten(values, orthonormal(span), missing, rng, behind_term=fit.rank > 0)):
            return plain
        weights = 1 / np.sqrt(fit.data.row_units)
        matrix = Dense(whitened.innovations).scaled(weights)
        weights *= (more := evening_weights(matrix, None, fit.sides[1]))
        spans = orthonormal(serial.filtered(span, whitened.phi, whitened.lag) * weights[:, None]), fit.spans[1]
        return replace(
            cls._evened(fit, matrix.scaled(more), spans, None), whitened=whitened, keeps_order=whitened.dependent
        )

    @classmethod
    def _evened(cls, fit: FactorModel, matrix: Matrix, spans: tuple[Reals, Reals], missing: Mask | None) -> "Residual":
        matrix = with_squares(matrix, fit.freedom).single()
        # Clipping moves the mean of skewed cells, so it is kept to too few of them to make a component.
        matrix, largest = matrix.clipped(math.isqrt(math.prod(matrix.shape)), _LEAST_CLIP)
        rows = None
        if fit.has_row_scales:
            rows = 1 - (spans[0] ** 2).sum(axis=1)
            rows = rows if missing is None else rows * (1 - missing.mean(axis=1))
        return cls(fit, balanced(projected(matrix, *spans), rows, fit.freedom), spans, missing, rows, largest)

    @property
    def phi(self) -> float:
        """The autocorrelation for the fit to allow for."""
        phi = self.whitened.phi if self.whitened and self.whitened.lag == 1 else 0.0
        return phi if abs(phi) > _WEAK_DEPENDENCE / 3 else 0.0

    @property
    def is_exchangeable(self) -> bool:
        """Whether only the variables' means and scales were fitted, so that the shuffles are exact."""
        fitted = sum(span.shape[1] for span in self.spans) > 1 or self.row_shares is not None
        return not (fitted or self.whitened or self.keeps_order or self.fit.uneven)

    @property
    def kind(self) -> tuple[bool, ...]:
        """What, besides its tails and its sides, decides the null's law."""
        return self.keeps_order, self.row_shares is None, self.fit.uneven

    @cached_property
    def top(self) -> tuple[Reals, Reals]:
        """The largest singular value and its right vector."""
        return singular_pairs(self.matrix, 1)

    @property
    def is_certain(self) -> bool:
        return self.bound(float(self.top[0][0])) <= 1 / CERTAIN

    @cached_property
    def kurtosis(self) -> float:
        return float(kurtoses(self.matrix).mean())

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

    @cached_property
    def lost_in_turning(self) -> float:
        """What the null's squared sizes must be multiplied by, if it `keeps_order`."""
        return serial.lost_in_turning(self.matrix.cells) if self.keeps_order else 1.0

    @cached_property
    def _mean_gram(self) -> float:
        rows, columns = self.fit.sides
        mean = columns / rows
        if self.keeps_order:  # The mean is then circulant, with the pooled periodogram as its eigenvalues.
            periodogram = Dense(np.abs(fft.rfft(self.matrix.cells, axis=0))).squares(1)
            mean = max(mean, float(periodogram.max()) / self.matrix.shape[0] / rows * self.lost_in_turning)
        if self.missing is not None:
            mean *= len(self.missing) / (len(self.missing) - self.missing.sum(axis=0).max())
        return mean

    def bound(self, size: float) -> float:
        """The matrix Chernoff bound on the chance that the null's largest singular value reaches `size`.

        ZZ' is a sum over independent columns, none longer than sqrt(n), with mean at most mu n. So
        P(size^2 >= t n) <= n e^-mu (e mu / t)^t (Tropp, 2012, Theorem 1.1).
        """
        rows, mean = self.fit.sides[0], self._mean_gram
        t = size**2 / rows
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


def with_squares(matrix: Matrix, squares: Reals) -> Matrix:
    return matrix.scaled(columns=np.sqrt(squares / np.maximum(matrix.squares(0), 1e-30)))


def balanced(matrix: Matrix, rows: Reals | None, columns: Reals) -> Matrix:
    """With these sums of squares in its columns, and nearly these shares in its rows (Sinkhorn, 1964).

    A matrix so scaled has the spectrum of white noise, whatever its cells' variances (Landa, Zhang and Kluger, 2022).
    """
    if rows is None:
        return with_squares(matrix, columns)
    matrix, weights = replace(matrix), np.ones(len(rows))  # A copy, so that its powers are not kept.
    for step in range(_BALANCING_STEPS + 1):
        gains = np.sqrt(columns / np.maximum(matrix.column_squares(weights), 1e-30))
        if step < _BALANCING_STEPS:
            sizes = matrix.row_squares(gains) * weights**2 / np.maximum(rows, 1e-6)
            weights /= np.sqrt(np.maximum(sizes / max(sizes.mean(), 1e-300), _QUIETEST))
    return matrix.scaled(weights, gains)
