"""Wild cells: typing errors and codes such as -999, which stand alone, far outside their row and their column.

One such cell can outweigh all the rest in a least-squares fit. Large cells that form a block are kept.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import special
from scipy.sparse import csr_array

from planted.data import Array
from planted.lowrank.cells import Indices
from planted.lowrank.multilinear import Reals, but, unfold
from planted.text import quoted, were

_QUANTILE = 0.9
_FAR = 8.0
"""A wild cell's deviation is this many times that quantile of its slice's: 13 standard deviations of Gaussian noise."""
_FEWEST = 5
"""The deviations that a variable needs before one of them can be called wild."""
_NAMED = 5


def wild_cells(matrix: Any) -> tuple[Indices, Indices]:
    """The rows and columns of the wild cells, in a dense or sparse matrix whose columns have units of their own."""
    if isinstance(matrix, np.ndarray):
        rows, columns = _far_in_dense(matrix)
    else:
        rows, columns = _far_in_sparse(matrix)
    alone = ~_in_blocks(rows, columns, matrix.shape)
    return rows[alone], columns[alone]


def without_wild_cells(array: Array) -> tuple[Reals, list[str]]:
    """A symmetric matrix or a tensor with its wild cells missing, and the note that names them."""
    values = array.values
    mode = int(np.argmax(values.shape))
    slices = unfold(values, mode)
    # The slices are long, so they serve as the columns.
    within, which = wild_cells(slices.T)
    places = list(np.unravel_index(within, but(values.shape, mode)))
    places.insert(mode, which)
    if len(which):
        values = values.copy()
        values[tuple(places)] = np.nan
    return values, wild_note(array, places)


def wild_note(array: Array, places: Sequence[Indices]) -> list[str]:
    """Name the largest of the cells at `places`, which has one entry a mode."""
    if not len(places[0]):
        return []
    values = np.asarray(array.values[tuple(places)]).ravel()
    named = []
    for at in np.argsort(-np.abs(values), kind="stable")[:_NAMED]:
        labels = [array.names(mode, [indices[at]])[0] for mode, indices in enumerate(places)]
        labels = [quoted(label) if isinstance(label, str) else str(label) for label in labels]
        place = f"row {labels[0]}, column {labels[1]}" if len(labels) == 2 else f"({', '.join(labels)})"
        named.append(f"{values[at]:g} at {place}")
    more = "; and others" if len(values) > _NAMED else ""
    return [
        f"{were(len(values), 'wild cell')} left out, for lying far beyond the cells around: {'; '.join(named)}{more}."
    ]


def _reach(sizes: Reals, fewest: int) -> Reals:
    """For each row, an upper quantile of its sizes that are not zero or missing; infinite if these are too few.

    Leaving out the zeros keeps rare values, such as a few ones among zeros, from being wild.
    """
    ordered = np.sort(sizes, axis=1)
    zeros, count = np.count_nonzero(ordered == 0, axis=1), np.count_nonzero(ordered > 0, axis=1)
    place = np.minimum(zeros + (_QUANTILE * np.maximum(count - 1, 0)).astype(np.intp), sizes.shape[1] - 1)
    return np.where(count >= fewest, ordered[np.arange(len(sizes)), place], np.inf)


def _far_in_dense(matrix: Reals) -> tuple[Indices, Indices]:
    sizes = np.array(matrix.T, order="C") / 2  # Halved, so that no difference overflows.
    middle = np.maximum(np.count_nonzero(~np.isnan(sizes), axis=1) - 1, 0) // 2
    sizes -= np.sort(sizes, axis=1)[np.arange(len(sizes)), middle][:, None]
    np.abs(sizes, out=sizes)
    with np.errstate(over="ignore"):
        sizes /= _reach(sizes, _FEWEST)[:, None]
    columns, rows = np.nonzero(sizes > _FAR)
    suspects, row_of = np.unique(rows, return_inverse=True)
    far = sizes[columns, rows] / _FAR > _row_reach(sizes[:, suspects].T)[row_of]
    return rows[far], columns[far]


def _far_in_sparse(matrix: Any) -> tuple[Indices, Indices]:
    """`matrix` is in compressed columns. Deviations are from zero."""
    sizes = np.abs(matrix.data)
    for start, end in zip(matrix.indptr[:-1], matrix.indptr[1:], strict=True):
        if end > start:
            sizes[start:end] /= _reach(sizes[None, start:end], _FEWEST)
    cells = np.flatnonzero(sizes > _FAR)
    rows, columns = matrix.indices[cells].astype(np.intp), np.searchsorted(matrix.indptr, cells, "right") - 1
    suspects, row_of = np.unique(rows, return_inverse=True)
    held = type(matrix)((sizes, matrix.indices, matrix.indptr), shape=matrix.shape)[suspects].tocsr()
    reach = np.array([_row_reach(row[None])[0] for row in np.split(held.data, held.indptr[1:-1]) if len(row)])
    far = sizes[cells] / _FAR > reach[row_of]
    return rows[far], columns[far]


def _row_reach(sizes: Reals) -> Reals:
    """A cell is not wild in a row that is loud throughout. One that is alone in its row has only its column."""
    reach = _reach(sizes, 2)
    return np.where(np.isinf(reach), 0, reach)


def _in_blocks(rows: Indices, columns: Indices, shape: tuple[int, int]) -> Reals:
    """Whether each cell is a corner of more rectangles of such cells than scattered ones would be."""
    if len(rows) < 4:
        return np.zeros(len(rows), bool)
    marks = csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)
    in_row, in_column = marks.sum(axis=1)[rows] - 1, marks.sum(axis=0)[columns] - 1
    paths = (marks @ marks.T) @ marks if shape[0] <= shape[1] else marks @ (marks.T @ marks)
    rectangles = paths[rows, columns] - in_row - in_column - 1
    expected = in_row * in_column * len(rows) / (shape[0] * shape[1])
    # The Poisson tail, held to one false block in a thousand matrices.
    return np.asarray((rectangles > 0) & (special.gammainc(np.maximum(rectangles, 1), expected) < 1e-3 / len(rows)))
