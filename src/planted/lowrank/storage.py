"""A matrix held whole, or as sparse cells less a low-rank product, behind one set of operations.

Centring or fitting a sparse matrix fills every cell, so the fitted part is kept apart, in factors.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csc_array

from planted.lowrank.cells import Mask
from planted.lowrank.multilinear import Reals
from planted.runtime import kernel, summing_kernel


@dataclass(frozen=True, eq=False)
class Dense:
    """Every cell. No method writes to `cells`."""

    cells: Reals

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.cells), self.cells.shape[1]

    @property
    def size(self) -> int:
        """The number of stored cells, which is what one pass costs."""
        return self.cells.size

    def times(self, right: Reals) -> Reals:
        return np.asarray(self.cells @ right.astype(self.cells.dtype, copy=False))

    def transposed_times(self, left: Reals) -> Reals:
        return np.asarray(self.cells.T @ left.astype(self.cells.dtype, copy=False))

    def scaled(self, rows: Reals | None = None, columns: Reals | None = None) -> Self:
        cells = self.cells if columns is None else self.cells * columns.astype(self.cells.dtype)
        if rows is not None:
            rows = rows.astype(cells.dtype)[:, None]
            cells = np.multiply(cells, rows, out=None if columns is None else cells)
        return type(self)(cells)

    def minus(self, left: Reals, right: Reals) -> Self:
        if not left.shape[1]:
            return self
        left, right = (factor.astype(self.cells.dtype, copy=False) for factor in (left, right))
        if self.cells.flags.f_contiguous and not self.cells.flags.c_contiguous:
            return type(self)(type(self)(self.cells.T).minus(right, left).cells.T)
        product = left * right.T if left.shape[1] == 1 else left @ right.T
        return type(self)(np.subtract(self.cells, product, out=product))

    def squares(self, axis: int) -> Reals:
        """Sums of squares along `axis`."""
        return np.asarray(np.einsum("ij,ij->" + "ji"[axis], self.cells, self.cells), dtype=np.float64)

    def column_squares(self, rows: Reals) -> Reals:
        """Each column's sum of squares, with the rows scaled."""
        return np.asarray(np.square(rows, dtype=np.float32) @ self._second, dtype=np.float64)

    def row_squares(self, columns: Reals) -> Reals:
        """Each row's sum of squares, with the columns scaled."""
        return np.asarray(self._second @ np.square(columns, dtype=np.float32), dtype=np.float64)

    def fourth_powers(self, rows: Reals) -> Reals:
        """Each column's sum, with the rows scaled."""
        return np.asarray((rows**4).astype(np.float32) @ self._fourth, dtype=np.float64)

    @cached_property
    def _second(self) -> Reals:
        return np.square(self.cells, dtype=np.float32)

    @cached_property
    def _fourth(self) -> Reals:
        return np.square(self._second)

    def single(self) -> Self:
        return type(self)(self.cells.astype(np.float32))

    def clipped(self, most: int, least: float) -> tuple[Self, float]:
        """With at most `most` cells pulled in to a limit of at least `least`; and the largest size left."""
        limit = clip_limit(np.abs(self.cells).ravel(), most, least)
        return type(self)(np.clip(self.cells, -limit, limit)), limit

    def shuffled(self, rng: np.random.Generator, missing: Mask | None = None) -> Self:
        """Each column in a random order of its own. Missing cells stay where they are."""
        columns = np.array(self.cells.T, order="C")
        if missing is None:
            _shuffle(columns.ravel(), np.arange(0, self.size + 1, len(self.cells)), _words(rng, self.size))
        else:
            present = columns[~missing.T]
            _shuffle(present, np.r_[0, np.cumsum((~missing).sum(axis=0))], _words(rng, len(present)))
            columns[~missing.T] = present
        return type(self)(columns.T)

    def flipped(self, rng: np.random.Generator) -> Self:
        return type(self)(flip_signs(self.cells, rng))


@dataclass(frozen=True, eq=False)
class Sparse:
    """`cells - left @ right.T`, with the operations of `Dense`."""

    cells: Any
    left: Reals
    right: Reals

    @classmethod
    def of(cls, cells: Any) -> Self:
        return cls(cells, np.empty((cells.shape[0], 0)), np.empty((cells.shape[1], 0)))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.left), len(self.right)

    @property
    def size(self) -> int:
        return int(self.cells.nnz) + sum(self.shape)

    def times(self, right: Reals) -> Reals:
        product = self.cells @ right.astype(self.cells.dtype, copy=False)
        return np.asarray(product - self.left @ (self.right.T @ right))

    def transposed_times(self, left: Reals) -> Reals:
        product = self.cells.T @ left.astype(self.cells.dtype, copy=False)
        return np.asarray(product - self.right @ (self.left.T @ left))

    def scaled(self, rows: Reals | None = None, columns: Reals | None = None) -> Self:
        rows = np.ones(self.shape[0]) if rows is None else rows
        columns = np.ones(self.shape[1]) if columns is None else columns
        values = np.empty_like(self.cells.data)
        _scale(self.cells.indptr, self.cells.indices, self.cells.data, rows, columns, values)
        return type(self)(self._holding(values), self.left * rows[:, None], self.right * columns[:, None])

    def minus(self, left: Reals, right: Reals) -> Self:
        return replace(self, left=np.c_[self.left, left], right=np.c_[self.right, right])

    def squares(self, axis: int) -> Reals:
        own, other = (self.left, self.right) if axis else (self.right, self.left)
        sums = np.einsum("ij,ij->i", own @ (other.T @ other), own)
        _add_squares(*self._parts(), axis, sums)
        return np.asarray(np.maximum(sums, 0))

    def column_squares(self, rows: Reals) -> Reals:
        return self.scaled(rows).squares(0)

    def row_squares(self, columns: Reals) -> Reals:
        return self.scaled(columns=columns).squares(1)

    def fourth_powers(self, rows: Reals) -> Reals:
        """Over the stored cells alone, since the others are small."""
        sizes = self.scaled(rows)._stored()
        return np.asarray(self._holding(np.square(np.square(sizes, out=sizes), out=sizes)).sum(axis=0), np.float64)

    def single(self) -> Self:
        return replace(self, cells=self._holding(self.cells.data.astype(np.float32)))

    def clipped(self, most: int, least: float) -> tuple[Self, float]:
        stored = self._stored()
        limit = clip_limit(np.abs(stored), most, least)
        stored -= np.clip(stored, -limit, limit)
        return replace(self, cells=self._holding(np.subtract(self.cells.data, stored, out=stored))), limit

    def shuffled(self, rng: np.random.Generator, missing: Mask | None = None) -> Self:
        """The stored cells alone: the low-rank part was fitted to the old order."""
        rows = np.empty_like(self.cells.indices)
        _random_rows(self.cells.indptr, self.shape[0], _words(rng, len(rows)), rows)
        return type(self).of(csc_array((self.cells.data, rows, self.cells.indptr), shape=self.shape))

    def flipped(self, rng: np.random.Generator) -> Self:
        return type(self).of(self._holding(flip_signs(self._stored(), rng)))

    def _holding(self, values: Reals) -> Any:
        return csc_array((values, self.cells.indices, self.cells.indptr), shape=self.shape)

    def _parts(self) -> tuple[Reals, Reals, Reals, Reals, Reals]:
        left, right = (np.ascontiguousarray(factor) for factor in (self.left, self.right))
        return self.cells.indptr, self.cells.indices, self.cells.data, left, right

    def _stored(self) -> Reals:
        """The matrix at its stored cells."""
        return _differences(*self._parts())


Matrix = Dense | Sparse


def flip_signs(values: Reals, rng: np.random.Generator, originals: Reals | None = None) -> Reals:
    """Random signs keep every cell's size, and so any pattern of variances and any tails.

    `originals` gives, for each cell, the flat position of the one whose sign it shares.
    """
    bits = np.unpackbits(np.frombuffer(rng.bytes(values.size // 8 + 1), np.uint8))[: values.size]
    signs = 1 - 2 * bits.view(np.int8)
    return np.asarray(values * (signs if originals is None else signs.take(originals)).reshape(values.shape))


def kurtoses(matrix: Matrix) -> Reals:
    """Each column's mean fourth power over its squared mean square."""
    matrix, ones = replace(matrix), np.ones(matrix.shape[0])  # A copy, so that its powers are not kept.
    return np.asarray(len(ones) * matrix.fourth_powers(ones) / np.maximum(matrix.column_squares(ones) ** 2, 1e-300))


def squared_skewness(matrix: Matrix) -> float:
    """The columns' mean, from the products of odd and even rows, so that chance adds nothing.

    For sparse cells it is the kurtosis, which equals it if they have one sign.
    """
    if isinstance(matrix, Sparse):
        return float(kurtoses(matrix).mean())
    values = matrix.scaled(columns=np.sqrt(len(matrix.cells) / np.maximum(matrix.squares(0), 1e-300))).cells
    odd, even = (np.einsum("ij,ij,ij->j", half, half, half) / len(half) for half in (values[::2], values[1::2]))
    return float(np.mean(odd * even))


def projected(matrix: Matrix, rows: Reals, columns: Reals) -> Matrix:
    """(I - PP') M (I - QQ'), for orthonormal P and Q with one entry a row and one a column."""
    across = matrix.transposed_times(rows)
    down = matrix.times(columns) - rows @ (across.T @ columns)
    return matrix.minus(np.c_[rows, down], np.c_[across, columns])


def orthonormal(vectors: Reals) -> Reals:
    """A basis of the span, in which a vector that the others explain counts for nothing."""
    if not vectors.shape[1]:
        return vectors
    norms = np.linalg.norm(vectors, axis=0)
    basis, sizes, _ = np.linalg.svd(vectors / np.where(norms > 0, norms, 1), full_matrices=False)
    return np.asarray(basis[:, sizes > math.sqrt(np.finfo(float).eps)])


def clip_limit(sizes: Reals, most: int, least: float) -> float:
    """The lowest limit, from `least` up, that at most `most` of the sizes pass."""
    beyond = sizes[sizes > least]
    if len(beyond) <= most:
        return min(least, float(sizes.max(initial=0)))
    return float(np.partition(beyond, -1 - most)[-1 - most])


@kernel
def _scale(starts: Reals, rows: Reals, values: Reals, by_row: Reals, by_column: Reals, out: Reals) -> None:
    for column in range(len(by_column)):
        for at in range(starts[column], starts[column + 1]):
            out[at] = values[at] * by_row[rows[at]] * by_column[column]


@summing_kernel
def _differences(starts: Reals, rows: Reals, values: Reals, left: Reals, right: Reals) -> Reals:
    out = np.empty_like(values)
    for column in range(len(right)):
        for at in range(starts[column], starts[column + 1]):
            row, fitted = rows[at], 0.0
            for term in range(left.shape[1]):
                fitted += left[row, term] * right[column, term]
            out[at] = values[at] - fitted
    return out


@summing_kernel
def _add_squares(starts: Reals, rows: Reals, values: Reals, left: Reals, right: Reals, axis: int, sums: Reals) -> None:
    """Add (x - fitted)^2 - fitted^2 for each stored cell, to its row's sum (axis 1) or its column's."""
    for column in range(len(right)):
        for at in range(starts[column], starts[column + 1]):
            row, fitted = rows[at], 0.0
            for term in range(left.shape[1]):
                fitted += left[row, term] * right[column, term]
            sums[row if axis else column] += values[at] * (values[at] - 2 * fitted)


def _words(rng: np.random.Generator, count: int) -> Reals:
    """Random 32-bit words. Times n, and shifted down by 32 bits, each is a random number below n."""
    return rng.integers(2**64, size=(count + 1) // 2, dtype=np.uint64).view(np.uint32)


@kernel
def _shuffle(values: Reals, starts: Reals, words: Reals) -> None:
    """A Fisher-Yates shuffle of each run of `values` between two `starts`."""
    for run in range(len(starts) - 1):
        for at in range(starts[run], starts[run + 1]):
            other = at + ((np.int64(words[at]) * (starts[run + 1] - at)) >> 32)
            values[at], values[other] = values[other], values[at]


@kernel
def _random_rows(starts: Reals, length: int, words: Reals, out: Reals) -> None:
    """For each column, as many distinct rows as it has cells, by a partial Fisher-Yates shuffle."""
    order = np.arange(length)
    for column in range(len(starts) - 1):
        for at in range(starts[column], starts[column + 1]):
            place = at - starts[column]
            other = place + ((np.int64(words[at]) * (length - place)) >> 32)
            order[place], order[other] = order[other], order[place]
            out[at] = order[place]
