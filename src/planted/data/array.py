"""A matrix or a tensor."""

import copy
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from planted.data.reading import Labels, Reading, checked_labels, names
from planted.errors import InputError
from planted.text import quoted


@dataclass(frozen=True, eq=False)
class Array:
    """Real numbers of order 2 or more, none of them infinite.

    `values` is a C-ordered float64 array, in which NaN marks a missing cell, or a `scipy.sparse.csr_array` of
    float32 or float64 with sorted indices and no repeated, zero or missing entry. It may share the caller's
    memory: never write to it. `labels` holds one entry a mode, or nothing.
    """

    values: Any
    labels: tuple[Labels, ...] = ()
    reading: Reading = field(default_factory=Reading)

    def __post_init__(self) -> None:
        sparse = hasattr(self.values, "tocsr")
        values = self.values if sparse else np.asanyarray(self.values)
        check_form(values.shape, values.dtype)
        if len(self.labels) not in (0, values.ndim):
            raise InputError(f"labels must have one entry for each of {values.ndim} modes; got {len(self.labels)}")
        labels = tuple(map(checked_labels, self.labels, values.shape))
        with np.errstate(over="ignore", invalid="ignore"):
            if sparse:
                values = canonical(values)
            elif isinstance(values, np.ma.MaskedArray):
                values = np.ascontiguousarray(np.ma.filled(values.astype(np.float64), np.nan))
            else:
                values = np.ascontiguousarray(values, np.float64)
        refuse_infinite(values, labels)
        if sparse and np.isnan(values.data).any():
            raise InputError("a sparse Array cannot have missing cells; planted.read makes such a matrix dense")
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "labels", labels if any(mode is not None for mode in labels) else ())

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    def with_reading(self, reading: Reading) -> Self:
        array = copy.copy(self)
        object.__setattr__(array, "reading", reading)
        return array

    def names(self, mode: int, indices: Any) -> list[Any]:
        """The user's labels for `indices` along `mode`."""
        return names(self.labels[mode] if self.labels else None, indices)


def check_form(shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if dtype.kind not in "biuf":
        raise InputError(f"an array must hold real numbers; got dtype {dtype}")
    if len(shape) < 2 or 0 in shape:
        raise InputError(f"an array needs at least two axes, none of them empty; got shape {shape}")


def canonical(matrix: Any) -> Any:
    """A SciPy sparse matrix in the form that `Array` holds. The caller's is never changed, and is shared if it fits."""
    from scipy.sparse import csr_array

    if matrix.ndim != 2:
        raise InputError(f"a sparse array must have two axes; got shape {matrix.shape}")
    if hasattr(matrix, "check_format"):  # SciPy trusts stored indices, and would follow bad ones out of bounds.
        try:
            copy.copy(matrix).check_format(full_check=True)
        except ValueError as error:
            raise InputError(f"the sparse matrix is damaged: {error}") from error
    rows = matrix.tocsr()
    cells = csr_array((rows.data, rows.indices, rows.indptr), shape=rows.shape)
    if not (cells.has_canonical_format and cells.data.all()):
        cells = cells.copy() if rows is matrix else cells
        cells.sum_duplicates()
        cells.eliminate_zeros()
    if cells.dtype not in (np.float32, np.float64):
        cells.data = narrowed(cells.data)
    return cells


def narrowed(numbers: Any) -> Any:
    """`numbers` as float32 if that loses nothing, as with counts, and else as float64."""
    with np.errstate(over="ignore"):
        single = numbers.astype(np.float32)
    return single if np.array_equal(single, numbers) else numbers.astype(np.float64, copy=False)


def cell_name(index: Any, labels: tuple[Labels, ...]) -> str:
    """A cell as messages name it."""
    place = f"the cell at {[int(i) for i in index]}, counting from 0,"
    named = [quoted(mode[i]) for mode, i in zip(labels, index, strict=False) if mode is not None]
    return f"{place} labelled {' and '.join(named)}," if named else place


def refuse_infinite(values: Any, labels: tuple[Labels, ...]) -> None:
    """`values` is a NumPy array or a `csr_array`."""
    dense = isinstance(values, np.ndarray)
    if values.dtype.kind == "f" and (infinite := np.isinf(values if dense else values.data)).any():
        first = infinite.argmax()
        if dense:
            index = np.unravel_index(first, values.shape)
        else:
            index = (np.searchsorted(values.indptr, first, "right") - 1, values.indices[first])
        raise InputError(f"{cell_name(index, labels)} is infinite; make it a number, or NaN if it is missing")
