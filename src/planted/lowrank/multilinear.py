"""Products of arrays with one vector, or one matrix, a mode."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[Any]


def unfold(values: Reals, mode: int) -> Reals:
    """The matrix with one row for each slice along `mode`."""
    return np.moveaxis(values, mode, 0).reshape(values.shape[mode], -1)


def fold(matrix: Reals, mode: int, shape: tuple[int, ...]) -> Reals:
    """The inverse of `unfold`."""
    return np.moveaxis(matrix.reshape(shape[mode], *but(shape, mode)), 0, mode)


def but(items: Sequence[Any], mode: int) -> list[Any]:
    return [*items[:mode], *items[mode + 1 :]]


def khatri_rao(factors: Sequence[Reals]) -> Reals:
    """Column r is the flattened outer product of the factors' columns r."""
    return reduce(lambda a, b: (a[:, None] * b).reshape(len(a) * len(b), a.shape[1]), factors)


def contract(values: Reals, vectors: Sequence[Reals], mode: int) -> Reals:
    """Sum `values` against `vectors` along every mode but one."""
    for vector in reversed(vectors[mode + 1 :]):
        values = values.reshape(-1, len(vector)) @ vector
    for vector in vectors[:mode]:
        values = vector @ values.reshape(len(vector), -1)
    return values.ravel()


def scaled(values: Reals, vectors: Sequence[Reals]) -> Reals:
    """`values` times the outer product of `vectors`."""
    product: Reals = values * reduce(np.multiply.outer, vectors[1:])
    product *= vectors[0].reshape(-1, *[1] * (values.ndim - 1))
    return product


def unit_columns(matrix: Reals) -> Reals:
    norms = np.sqrt(np.einsum("i...,i...->...", matrix, matrix))
    return np.asarray(matrix / np.where(norms > 0, norms, 1))
