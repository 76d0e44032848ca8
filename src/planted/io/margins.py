"""What people do to a matrix when they save it: add totals, reorder the columns, keep one triangle."""

import re
import unicodedata
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.data.reading import Labels
from planted.io.tabular.words import is_total
from planted.text import quoted

_MIRRORED = "Only one triangle of the matrix is filled, so it was mirrored."

Tidied = tuple[NDArray[Any], tuple[Labels, ...], list[str]]


def filled(values: NDArray[Any]) -> NDArray[np.bool_]:
    """The cells that are neither zero nor missing."""
    found: NDArray[np.bool_] = (values > 0) | (values < 0)
    return found


def drop_totals(values: NDArray[Any], labels: tuple[Labels, ...]) -> Tidied:
    """Drop a last row or column that is labelled as a total and does hold the sums of the others."""
    kept, notes = list(labels), []
    for axis, names in enumerate(labels):
        if names is None or len(names) < 3 or not is_total(str(names[-1])):
            continue
        rest, last = np.split(values, [-1], axis)
        slack = 0.01 * np.nansum(abs(rest), axis, keepdims=True)  # The sums may have been rounded.
        if not (abs(np.nansum(rest, axis, keepdims=True) - last.astype(float)) > slack).any():
            values, kept[axis] = rest, names[:-1]
            notes.append(f"The {('row', 'column')[axis]} {quoted(names[-1])} was dropped for holding totals.")
    return values, tuple(kept), notes


def match_columns(values: NDArray[Any], labels: tuple[Labels, ...]) -> Tidied:
    """Where the columns carry the rows' labels, however spelled or ordered, make the two agree."""
    if not labels or labels[0] is None or labels[1] is None or len(labels[0]) != len(labels[1]):
        return values, labels, []
    for spelling in (str, _plain):
        rows, columns = ([spelling(label) for label in mode] for mode in (labels[0], labels[1]))
        place = {label: i for i, label in enumerate(columns)}
        if rows == columns:
            return values, (labels[0],) * 2, []
        if len(place) == len(rows) and place.keys() == set(rows):
            note = "The columns were put in the order of the rows."
            return values[:, [place[row] for row in rows]], (labels[0],) * 2, [note]
    return values, labels, []


def _plain(label: object) -> str:
    """A label without its case and punctuation, or the X that R puts before a number."""
    return re.sub(r"^[xv](?=\d)|[\W_]", "", unicodedata.normalize("NFC", str(label)).casefold())


def mirror_triangle(values: NDArray[Any], labels: tuple[Labels, ...]) -> Tidied:
    """Complete a symmetric matrix of which only one triangle was saved."""
    n = len(values)
    if values.shape != (n, n) or n < 4:
        return values, labels, []
    for lower in (values, values.T):
        if not filled(lower[0, 1:]).any() and not np.triu(cells := filled(lower), 1).any():
            above = ~np.tri(n, dtype=bool)
            # A thinly filled triangle is a network's, and needs no mirror image unless the other is blank.
            if 4 * np.count_nonzero(cells[above.T]) >= n * (n - 1) or np.isnan(lower[above]).all():
                return np.where(above, lower.T, lower), labels, [_MIRRORED]
    return values, labels, []


def mirror_sparse_triangle(cells: Any, labels: tuple[Labels, ...]) -> Tidied:
    """The same for a sparse matrix."""
    from scipy.sparse import tril, triu

    n = cells.shape[0]
    if cells.shape == (n, n) and n >= 4 and 4 * cells.nnz >= n * (n - 1):
        empty, full = sorted((tril(cells, -1), triu(cells, 1)), key=lambda half: half.nnz)
        if not empty.nnz and 4 * full.nnz >= n * (n - 1):
            return cells + full.T, labels, [_MIRRORED]
    return cells, labels, []
