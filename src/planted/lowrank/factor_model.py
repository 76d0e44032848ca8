"""The factor model of a matrix of variables: x_ij = nuisances + sum_k u_ik v_jk + r_i c_j e_ij.

The terms are the leading singular vectors of the matrix divided by r_i c_j. Each c_j^2 is its variable's residual sum
of squares over its degrees of freedom, (n - q - k)(1 - h_j), with h_j its leverage. The fixed point is the maximum
likelihood of factor analysis (Lawley and Maxwell, 1971).
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import optimize

from planted.lowrank.cells import Mask
from planted.lowrank.multilinear import Reals
from planted.lowrank.serial import filtered, interpolated
from planted.lowrank.spectral import negligible, singular_triplets
from planted.lowrank.storage import Dense, Matrix, kurtoses, orthonormal, projected, squared_skewness
from planted.lowrank.variables import Variables
from planted.runtime import checkpoint

_MOST_SWEEPS = 200
_SWEEP_BUDGET = 4e7
"""Cells to pass over in one fit. A large matrix needs few sweeps, since no cell has much leverage in it."""
_WEIGHT_SWEEPS = 3
_PRIOR_FREEDOM = 1.0
"""Each variance is pooled with this many degrees of freedom of the median one, so that none can collapse."""
_LEAST_VARIANCE = 1e-22
_ROUGHEST_SCALE = 0.25
"""The standard error of a row's mean square, as a share of it."""
_WIDEST = 1e8
"""The fourth power of a row's weight must fit in single precision."""
_WEIGHTS_MOVE = 0.1
"""Rows are weighed again while their weights change by this share."""
_STILL = 0.01
"""A sweep that moves things by this share of their sampling error is the last."""
_EVENING_STEPS = 8


@dataclass(frozen=True, eq=False)
class FactorModel:
    """A fit on the weighted scale, where noise has unit variance: diag(weights) F X diag(gains).

    F filters the rows for the autocorrelation `phi`. `nuisance` holds orthonormal bases of what was projected out
    of the two sides, and the terms are `scores * sizes @ loadings.T`. `filled` is F X with missing cells fitted.
    `tails` is (kurtosis - 1)/2 for each variable: how many of its cells say as much of its variance as a Gaussian one.
    If `uneven`, the rows have scales of their own which the weights leave alone.
    """

    data: Variables
    tails: Reals
    filled: Matrix
    phi: float
    weights: Reals
    gains: Reals
    nuisance: tuple[Reals, Reals]
    scores: Reals
    sizes: Reals
    loadings: Reals
    residual: Matrix
    uneven: bool = False

    @classmethod
    def of(cls, data: Variables) -> Self:
        """The nuisances alone."""
        n, p = data.matrix.shape
        rows, columns = np.empty((n, 0)), np.empty((p, 0))
        weights = 1 / np.sqrt(data.row_units)
        centred = projected(data.matrix.scaled(weights), orthonormal(data.covariates * weights[:, None]), columns)
        tails = np.maximum((kurtoses(centred) - 1) / 2, 1)
        del centred
        start = (weights, np.ones(p), (rows, columns), rows, np.empty(0), columns)
        # A row of few counts says too little of its own scale.
        uneven = data.counts and bool(2 * tails.mean() / p > _ROUGHEST_SCALE**2)
        return cls(data, tails, data.matrix, 0.0, *start, data.matrix, uneven).extended(columns, 0.0)

    def extended(self, loadings: Reals, phi: float) -> Self:
        """Refit with more terms, which start from `loadings` on the weighted scale."""
        filled = self.filled
        if phi != self.phi:
            values, missing = self.data.matrix.cells, self.data.missing
            filled = Dense(filtered(values if missing is None else interpolated(values, missing), phi))
        return replace(self, filled=filled, phi=phi, loadings=np.c_[self.loadings, loadings])._settled()

    def shortened(self, rank: int) -> Self:
        """Refit with the first `rank` terms."""
        return self if rank == self.rank else replace(self, loadings=self.loadings[:, :rank])._settled()

    @property
    def rank(self) -> int:
        return int(self.loadings.shape[1])

    @cached_property
    def spans(self) -> tuple[Reals, Reals]:
        """Orthonormal bases of all that the residual is clear of, on its two sides."""
        return np.c_[self.nuisance[0], self.scores], np.c_[self.nuisance[1], self.loadings]

    @property
    def sides(self) -> list[int]:
        """The dimensions that the residual has left."""
        return [len(span) - span.shape[1] for span in self.spans]

    @cached_property
    def freedom(self) -> Reals:
        """Each variable's residual degrees of freedom."""
        present = 1.0 if self.data.missing is None else 1 - self.data.missing.mean(axis=0)
        return np.asarray(max(self.sides[0], 0) * present * np.maximum(1 - (self.spans[1] ** 2).sum(axis=1), 1e-9))

    @cached_property
    def squares(self) -> Reals:
        """Each variable's residual sum of squares, on the weighted scale."""
        return self.residual.squares(0)

    @property
    def has_row_scales(self) -> bool:
        """Whether the rows have scales of their own, which their residuals measure."""
        return not self.uneven and (self.data.depth is not None or bool(np.any(self.weights != 1)))

    @property
    def exhausted(self) -> bool:
        """Whether nothing is left but rounding, or too few correlations to test (Ledermann, 1937)."""
        rows, columns = self.sides
        if min(rows, columns) < 2 or columns * (columns + 1) / 2 <= len(self.gains):
            return True
        return bool(np.median(self.squares / self.gains**2) < 1e-18 * (self.weights @ self.weights))

    def spreads(self) -> list[Reals]:
        """The noise's standard deviation: relative for the rows, and for the variables in the data's units."""
        typical = math.sqrt(np.mean(self.weights**-2.0))
        own = self.data.spreads * np.sqrt(self.squares / np.maximum(self.freedom, 1e-9)) / self.gains
        return [1 / (self.weights * typical), own * typical]

    def weighted(self) -> Matrix:
        """The data on the weighted scale."""
        return self.filled.scaled(self.weights, self.gains)

    def _settled(self) -> Self:
        fit, n, reweigh = self, self.filled.shape[0], not (self.uneven and self.data.counts)
        sweeps = int(np.clip(_SWEEP_BUDGET / fit.filled.size, 4, _MOST_SWEEPS))
        for sweep in range(sweeps):
            checkpoint()
            fit = fit._swept()
            if fit.exhausted and (min(fit.sides) < 1 or fit.squares.sum() < 1e-6 * fit.freedom.sum()):
                break
            variances, trust = fit.squares / fit.gains**2 / fit.freedom, fit.freedom / fit.tails
            pooled = (trust * variances + _PRIOR_FREEDOM * np.median(variances)) / (trust + _PRIOR_FREEDOM)
            gains = np.maximum(pooled, _LEAST_VARIANCE) ** -0.5
            moved = np.log(gains / fit.gains)
            weights, uneven = fit._row_weights() if reweigh else (fit.weights, fit.uneven)
            fit = replace(fit, uneven=uneven)
            reweigh &= sweep + 1 < _WEIGHT_SWEEPS and not np.allclose(weights, fit.weights, rtol=_WEIGHTS_MOVE)
            filled, refilled = fit._refilled()
            # A change that is small beside the sampling error of a variance, sqrt(2/n), cannot make a component.
            still = np.sqrt(np.mean(moved**2)) < 2 * _STILL * math.sqrt(2 / n) and refilled < _STILL * sum(fit.sides)
            alone = not fit.rank and not fit.nuisance[1].size and filled is fit.filled
            if sweep == sweeps - 1 or (still and np.allclose(weights, fit.weights, rtol=_STILL)):
                break
            if alone and np.array_equal(weights, fit.weights):  # Nothing mixes the variables, so each only rescales.
                return replace(fit, gains=gains, residual=fit.residual.scaled(columns=gains / fit.gains))
            loadings = fit.loadings * (gains / fit.gains)[:, None]
            fit = replace(fit, filled=filled, weights=weights, gains=gains, loadings=loadings, residual=filled)
        return fit

    def _swept(self) -> Self:
        """The best terms at the present weights."""
        data, gains = self.data, self.gains[:, None]
        rows = orthonormal(filtered(data.covariates, self.phi) * self.weights[:, None])
        columns = orthonormal(np.c_[data.loadings * gains, data.empty / gains])
        matrix = projected(self.weighted(), rows, columns)
        scores, sizes, loadings = singular_triplets(matrix, self.loadings)
        residual = matrix.minus(scores * sizes, loadings)
        return replace(self, nuisance=(rows, columns), scores=scores, sizes=sizes, loadings=loadings, residual=residual)

    def _refilled(self) -> tuple[Matrix, float]:
        """One step of expectation-maximisation for the missing cells, and the sum of squares that it moves."""
        if self.data.missing is None:
            return self.filled, 0.0
        rows, columns = np.nonzero(self.data.missing)
        moved = self.residual.cells[rows, columns]
        values = self.filled.cells.copy()
        values[rows, columns] -= moved / (self.weights[rows] * self.gains[columns])
        return Dense(values), float(moved @ moved) / max(self.squares.sum() / self.freedom.sum(), 1e-300)

    def _row_weights(self) -> tuple[Reals, bool]:
        """Start again from equal weights, or those of counts, since earlier ones may have taken signal for noise.

        Weights that come from skewed cells make those correlate, by an eigenvalue of about skewness^2 / p. Where that
        would show beside the noise's sqrt(p/n), the rows are left uneven.
        """
        plain = 1 / np.sqrt(self.data.row_units)
        leverage = np.minimum((self.spans[0] ** 2).sum(axis=1), 1 - 1 / len(plain))
        residual = self.residual.scaled(plain / self.weights / np.sqrt(1 - leverage))
        variances = evening_weights(residual, self.data.missing, self.sides[1]) ** -2
        n, p = residual.shape
        if (self.data.depth or np.any(variances != 1)) and squared_skewness(residual) / p > math.sqrt(p / n) / 4:
            return plain, True
        # A row that the fit follows closely says little of its own noise, and would gain weight without end.
        variances += leverage**2 * np.maximum(np.median(variances) - variances, 0)
        return np.asarray(plain / np.sqrt(variances)), False


def evening_weights(residual: Matrix, missing: Mask | None, columns_free: int) -> Reals:
    """Weights under which the rows' mean squares vary no more than they would if each column were shuffled.

    Shuffled columns of unit variance give a row's mean square the variance sum_j var(z_j^2) / p^2. Rows that are
    within two standard errors of that keep weight 1, so that for exchangeable rows the shuffles stay exact.
    """
    n, p = residual.shape
    present = np.full(n, p) if missing is None else np.maximum(p - missing.sum(axis=1), 1)
    length = np.full(p, n) if missing is None else np.maximum(n - missing.sum(axis=0), 1)
    weights = np.ones(n)
    for step in range(_EVENING_STEPS):
        gains = np.sqrt(length / np.maximum(residual.column_squares(weights), 1e-30))
        sizes = residual.row_squares(gains) * weights**2 / present
        sizes /= max(sizes.mean(), 1e-300)
        each = np.maximum(residual.fourth_powers(weights) * gains**4 / length - 1, 0)
        chance = float(each.mean() * np.mean(1 / present)) * p / max(columns_free, 1)
        error = chance * math.sqrt(2 / n * max(1 - each @ each / max(each.sum() ** 2, 1e-300), 0))
        if sizes.var() <= chance + max((2 if step == 0 else 1 / 4) * error, 2 * negligible((n, p))):
            break
        weights *= np.sqrt(_shrinking(sizes + min(chance, 1) / 4 * np.median(sizes) + 1e-12, sizes, chance))
        weights = np.clip(weights, 1 / _WIDEST, _WIDEST)
    return np.asarray(weights / np.exp(np.log(weights).mean()))


def _shrinking(smoothed: Reals, sizes: Reals, variance: float) -> Reals:
    """The power of 1/`smoothed` that brings the relative variance of `sizes` down to `variance`, with no outlier."""

    def excess(power: float) -> float:
        shrunk = sizes * smoothed**-power
        return float(shrunk.var() / shrunk.mean() ** 2 - variance)

    factors = smoothed ** -(1.0 if excess(1) >= 0 else optimize.brentq(excess, 0, 1, xtol=1e-9))
    factors /= (sizes * factors).mean()
    ceiling = (1 + math.sqrt(2 * math.log(len(sizes)) * variance) / 2) ** 2  # The largest that chance would give.
    return np.asarray(np.minimum(factors, ceiling / np.maximum(sizes, 1e-300)))
