"""Nulls for matrices and tensors, in which each variable keeps its values and loses its ties to the others."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from planted.data import Array
from planted.errors import InputError, one_of
from planted.lowrank.cells import Mask, as_dense, twins
from planted.lowrank.factor_residual import Residual, balanced, with_squares
from planted.lowrank.multilinear import Reals
from planted.lowrank.spectral import largest_singular_value
from planted.lowrank.storage import Dense, Matrix, projected


@dataclass(frozen=True)
class Shuffles:
    """Each variable in a random order of its own, which is exact for independent rows of any law.

    The `variables` are a matrix's "columns" or "rows". A tensor is shuffled along its first mode, and a symmetric
    matrix among its cells above the diagonal. Missing cells stay where they are.

    >>> draw = Shuffles().fit(np.arange(6.0).reshape(3, 2)).sample(rng=0)
    >>> np.sort(draw, axis=0).tolist()
    [[0.0, 1.0], [2.0, 3.0], [4.0, 5.0]]
    """

    variables: str = "columns"
    name = "shuffled variables"

    def fit(self, data: Any, *, rng: Any = None) -> "_FittedShuffles":
        one_of("variables, for shuffles,", self.variables, ("columns", "rows"))
        values = as_dense(data if isinstance(data, Array) else Array(data)).values
        if values.ndim > 2 and twins(values).count(0) > 1:
            raise InputError("a symmetric tensor has no variables to shuffle: give a null of your own")
        return _FittedShuffles(values, twins(values) == (0, 0), self.variables == "rows")


@dataclass(frozen=True, eq=False)
class _FittedShuffles:
    values: Reals
    symmetric: bool
    transposed: bool

    def sample(self, *, rng: Any = None) -> Reals:
        rng, values = np.random.default_rng(rng), self.values.T if self.transposed else self.values
        if self.symmetric:
            upper, draw = np.triu_indices(len(values), 1), values.copy()
            cells = np.fmax(values, values.T)[upper][:, None]
            draw[upper] = draw.T[upper] = Dense(cells).shuffled(rng, np.isnan(cells)).cells[:, 0]
            return np.where(np.isnan(values), np.nan, draw)
        cells = values.reshape(len(values), -1)
        draw = Dense(cells).shuffled(rng, np.isnan(cells)).cells.reshape(values.shape)
        return draw.T if self.transposed else draw


@dataclass(frozen=True, eq=False)
class ResidualDraw:
    """The top singular value of a shuffle that loses what the fit took from the data (Freedman and Lane, 1983).

    Short rows of skewed cells keep their unequal scales. Shuffles lose those, and flipped signs lose the skew, so
    a draw is the larger of the two.
    """

    unit: Matrix
    spans: tuple[Reals, Reals]
    squares: tuple[Reals | None, Reals]
    missing: Mask | None
    keeps_order: bool
    flips: bool
    stretch: float

    @classmethod
    def of(cls, residual: Residual) -> Self:
        matrix, fit = residual.matrix, residual.fit
        unit = with_squares(matrix, np.full(matrix.shape[1], float(fit.sides[0])))
        unit = Dense(np.asfortranarray(unit.cells)) if isinstance(unit, Dense) else unit
        squares = residual.row_shares, fit.freedom
        stretch = math.sqrt(residual.lost_in_turning)
        return cls(unit, residual.spans, squares, residual.missing, residual.keeps_order, fit.uneven, stretch)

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
        sizes = (largest_singular_value(balanced(projected(draw, *self.spans), *self.squares)) for draw in draws)
        return self.stretch * max(sizes)
