"""Is there another component in what a factor model leaves? Its largest singular value is put beside the null's.

The null shuffles each variable on its own (Buja and Eyuboglu, 1992), which is exact for exchangeable rows of any
law. The shuffles give way to a bound where the answer is plain, and to the Tracy-Widom limit where that holds.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import fft

from planted.arrays import serial
from planted.arrays.cells import Mask
from planted.arrays.factor_model import FactorModel, evening_weights
from planted.arrays.multilinear import Reals
from planted.arrays.spectral import Edge, gaussian_edge, is_mirrored, largest_singular_value, singular_pairs
from planted.arrays.storage import Dense, Matrix, kurtoses, orthonormal, projected
from planted.engine import Run, calibrate

CERTAIN = 1e-6
"""A bound below this is taken as the p-value, which adds at most this much to the level."""
_LEAST_CLIP = 3.5
_WEAK_DEPENDENCE = 0.3
_BALANCING_STEPS = 2
_QUIETEST = 0.5
"""A step of balancing at most doubles a row's squares, so that a nearly empty row is not blown up."""
_DRAW_BUDGET = 1.5e8
"""Cells to shuffle for one p-value: it buys between 39 and 199 draws."""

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
        spans = orthonormal(serial.filtered(span, whitened.phi) * weights[:, None]), fit.spans[1]
        return replace(
            cls._evened(fit, matrix.scaled(more), spans, None), whitened=whitened, keeps_order=whitened.dependent
        )

    @classmethod
    def _evened(cls, fit: FactorModel, matrix: Matrix, spans: tuple[Reals, Reals], missing: Mask | None) -> "Residual":
        matrix = _with_squares(matrix, fit.freedom).single()
        # Clipping moves the mean of skewed cells, so it is kept to too few of them to make a component.
        matrix, largest = matrix.clipped(math.isqrt(math.prod(matrix.shape)), _LEAST_CLIP)
        rows = None
        if fit.has_row_scales:
            rows = 1 - (spans[0] ** 2).sum(axis=1)
            rows = rows if missing is None else rows * (1 - missing.mean(axis=1))
        return cls(fit, _balanced(projected(matrix, *spans), rows, fit.freedom), spans, missing, rows, largest)

    @property
    def phi(self) -> float:
        """The autocorrelation for the fit to allow for."""
        return self.whitened.phi if self.whitened and abs(self.whitened.phi) > _WEAK_DEPENDENCE / 3 else 0.0

    @property
    def kind(self) -> tuple[bool, bool]:
        """What, besides its tails and its sides, decides the null's law."""
        return self.keeps_order, self.row_shares is None

    @cached_property
    def top(self) -> tuple[Reals, Reals]:
        """The largest singular value and its right vector."""
        return singular_pairs(self.matrix, 1)

    @property
    def is_certain(self) -> bool:
        return self.bound(float(self.top[0][0])) <= CERTAIN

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
    def _mean_gram(self) -> float:
        rows, columns = self.fit.sides
        mean = columns / rows
        if self.keeps_order:  # The mean is then circulant, with the pooled periodogram as its eigenvalues.
            periodogram = Dense(np.abs(fft.rfft(self.matrix.cells, axis=0))).squares(1)
            mean = max(mean, float(periodogram.max()) / self.matrix.shape[0] / rows)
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


@dataclass(frozen=True, eq=False)
class Null:
    """The null law of the largest singular value: sorted `draws`, or else the limit law at `edge`."""

    edge: Edge
    kurtosis: float
    how: str
    draws: Reals | None = None
    stopped_early: bool = False
    kind: tuple[bool, bool] = (False, False)

    @classmethod
    def of(cls, residual: Residual, size: float, run: Run) -> "Null":
        if residual.has_limit_law:
            return cls(residual.edge, residual.kurtosis, "Tracy-Widom limit")
        draw, stage = NullDraw.of(residual), f"eigenvalue {residual.fit.rank + 1}"
        affordable = int(np.clip(_DRAW_BUDGET / residual.matrix.size, 40, 200)) - 1
        calibration = calibrate(_tied(size), draw, run, stage, affordable=affordable)
        how = f"{calibration.test('', 0, '').calibration}, {draw.words}"
        draws = calibration.null[:, 0]
        return cls(residual.edge, residual.kurtosis, how, draws, calibration.stopped_early, residual.kind)

    def moved_to(self, residual: Residual) -> "Null | None":
        """These draws at another rank, or None if the noise there is of another kind."""
        alike = 0.8 < residual.kurtosis / self.kurtosis < 1.1 and self.kind == residual.kind
        if self.draws is None or self.stopped_early or not alike or residual.has_limit_law:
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


def _with_squares(matrix: Matrix, squares: Reals) -> Matrix:
    return matrix.scaled(columns=np.sqrt(squares / np.maximum(matrix.squares(0), 1e-30)))


def _balanced(matrix: Matrix, rows: Reals | None, columns: Reals) -> Matrix:
    """With these sums of squares in its columns, and nearly these shares in its rows (Sinkhorn, 1964).

    A matrix so scaled has the spectrum of white noise, whatever its cells' variances (Landa, Zhang and Kluger, 2022).
    """
    if rows is None:
        return _with_squares(matrix, columns)
    matrix, weights = replace(matrix), np.ones(len(rows))  # A copy, so that its powers are not kept.
    for step in range(_BALANCING_STEPS + 1):
        gains = np.sqrt(columns / np.maximum(matrix.column_squares(weights), 1e-30))
        if step < _BALANCING_STEPS:
            sizes = matrix.row_squares(gains) * weights**2 / np.maximum(rows, 1e-6)
            weights /= np.sqrt(np.maximum(sizes / max(sizes.mean(), 1e-300), _QUIETEST))
    return matrix.scaled(weights, gains)


@dataclass(frozen=True, eq=False)
class NullDraw:
    """Shuffle, and then lose the same dimensions that the fit took from the data (Freedman and Lane, 1983).

    Rows of few counts keep unequal scales. Shuffles lose those, and flipped signs lose the skew, so a draw is the
    larger of the two.
    """

    unit: Matrix
    spans: tuple[Reals, Reals]
    squares: tuple[Reals | None, Reals]
    missing: Mask | None
    keeps_order: bool
    flips: bool

    @classmethod
    def of(cls, residual: Residual) -> "NullDraw":
        matrix, fit = residual.matrix, residual.fit
        unit = _with_squares(matrix, np.full(matrix.shape[1], float(fit.sides[0])))
        unit = Dense(np.asfortranarray(unit.cells)) if isinstance(unit, Dense) else unit
        squares = residual.row_shares, fit.freedom
        return cls(unit, residual.spans, squares, residual.missing, residual.keeps_order, fit.has_few_counts)

    @property
    def words(self) -> str:
        how = "turning each variable round" if self.keeps_order else "shuffling each variable"
        return f"by {how}" + " and flipping signs" * self.flips

    def __call__(self, rng: np.random.Generator) -> float:
        n, p = self.unit.shape
        if self.keeps_order:
            rows = (np.arange(n)[:, None] + rng.integers(n, size=p)) % n
            draws: list[Matrix] = [Dense(np.take_along_axis(self.unit.cells, rows, axis=0))]
        else:
            draws = [self.unit.shuffled(rng, self.missing)]
        draws += [self.unit.flipped(rng)] if self.flips else []
        return max(largest_singular_value(_balanced(projected(draw, *self.spans), *self.squares)) for draw in draws)
