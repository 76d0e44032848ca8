"""Which cells of an array are independent observations, and which are copies or carry nothing."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from planted.arrays.multilinear import Reals, unfold
from planted.errors import InputError
from planted.models.spiked import side

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Cells:
    """The part of an array that is tested. `values` is zero wherever `missing`.

    `kept` lists each mode's slices by their number in the input, whose shape is `full_shape`. `twin` gives,
    for each mode, the first mode that the array is symmetric with. If the noise is `known`, `values` has
    been scaled to give it unit variance.
    """

    values: Reals
    missing: Mask | None
    kept: list[Indices]
    full_shape: tuple[int, ...]
    twin: tuple[int, ...]
    known: bool = False
    notes: tuple[str, ...] = ()

    @property
    def symmetric(self) -> bool:
        return not any(self.twin)

    @property
    def ties(self) -> list[list[int]]:
        """The sets of two or more modes that can be swapped."""
        sets = [[mode for mode, twin in enumerate(self.twin) if twin == first] for first in set(self.twin)]
        return [modes for modes in sets if len(modes) > 1]

    @cached_property
    def holes(self) -> list[Any]:
        """Each mode's unfolding of `missing`, as a matrix of ones that is quick to multiply by."""
        assert self.missing is not None
        flags = [unfold(self.missing, mode) for mode in range(self.missing.ndim)]
        few = np.count_nonzero(self.missing) < self.missing.size / 20
        return [(sparse.csr_array(rows) if few else rows).astype(np.float64) for rows in flags]

    @cached_property
    def counts(self) -> list[Reals]:
        """The number of cells present in each slice, and at least 1."""
        whole = [np.full(length, self.values.size / length) for length in self.values.shape]
        if self.missing is None:
            return whole
        return [np.maximum(n - holes.sum(axis=1), 1) for n, holes in zip(whole, self.holes, strict=True)]

    @property
    def count(self) -> int:
        return round(float(self.counts[0].sum()))

    @property
    def echo(self) -> float:
        """How much a symmetric tensor's mirrored cells amplify its noise along a factor."""
        return math.sqrt(math.prod(math.factorial(len(modes) - 1) for modes in self.ties))

    @property
    def unit(self) -> float:
        """The spread of a noise entry in the paper's units."""
        return noise_spread(self.values.shape, self.symmetric)

    def without(self, block: tuple[Any, ...]) -> Self:
        """The same cells with `block` missing."""
        missing = np.zeros(self.values.shape, bool) if self.missing is None else self.missing.copy()
        missing[block] = True
        return replace(self, values=np.where(missing, 0.0, self.values), missing=missing)

    def spread_out(self, vector: Reals, mode: int) -> Reals:
        """`vector` at its slices' places in the input, with zeros for the slices that were left out."""
        full = np.zeros(self.full_shape[mode])
        full[self.kept[mode]] = vector
        return full


def noise_spread(shape: tuple[int, ...], symmetric: bool) -> float:
    """The standard deviation of the paper's noise at a cell whose indices all differ."""
    return math.sqrt((2 / math.factorial(len(shape)) if symmetric else 1) / side(shape))


def in_paper_units(values: Reals) -> Cells:
    """Every cell as it is, with the noise taken to be the paper's."""
    refuse_missing(values, "known_noise (--known-noise) needs every cell")
    twin = twins(values)
    whole = [np.arange(length) for length in values.shape]
    spread = noise_spread(values.shape, not any(twin))
    if np.abs(values).max() > 1e12 * spread:
        raise InputError("these values are far from the paper's units; leave out known_noise (--known-noise)")
    return Cells(values / spread, None, whole, values.shape, twin, known=True)


def refuse_missing(values: Reals, reason: str) -> None:
    holes = np.isnan(values)
    if holes.any():
        place = ", ".join(map(str, np.unravel_index(holes.argmax(), values.shape)))
        raise InputError(f"{reason}, but the cell at ({place}), counting from 0, is missing")


def informative(values: Reals) -> Cells:
    """Leave out missing cells, diagonals and constant slices, and scale the rest to at most 1."""
    full_shape, notes = values.shape, []
    values = values / (np.fmax.reduce(np.abs(values), axis=None, initial=0) or 1.0)
    twin = twins(values)
    diagonals = [pair for pair in combinations(range(values.ndim), 2) if twin[pair[0]] == twin[pair[1]]]
    for a, b in diagonals:
        mirror = values.swapaxes(a, b)
        values = np.fmax(values, mirror)
    if diagonals:
        notes.append("The array is symmetric: mirrored cells count once, and the diagonal is not used.")
    elif values.ndim == 2 and len(values) == values.shape[1] > 3 and not _varies(np.diag(values)[None])[0]:
        diagonals = [(0, 1)]
        notes.append("The diagonal is constant or missing, and is not used.")
    holes, grid = np.isnan(values), np.indices(values.shape, sparse=True)
    for a, b in diagonals:
        on = np.broadcast_to(grid[a] == grid[b], values.shape)
        values[on], holes[on] = np.nan, False
    if holes.any():
        notes.append(f"Missing cells ({np.count_nonzero(holes):,}) are left out of every fit and sum.")

    kept = [np.arange(length) for length in values.shape]
    marks = _marks(values)
    while values.size:
        varied = [_varies(unfold(values, mode)) for mode in range(values.ndim)]
        if marks is not None:
            varied = [flags & (unfold(marks, mode).sum(axis=1) > 2) for mode, flags in enumerate(varied)]
        for mode, first in enumerate(twin):
            varied[mode] = varied[first]
        if all(flags.all() for flags in varied):
            break
        values, marks = values[np.ix_(*varied)], None if marks is None else marks[np.ix_(*varied)]
        kept = [indices[flags] for indices, flags in zip(kept, varied, strict=True)]
    for mode in sorted(set(twin)):
        if dropped := full_shape[mode] - len(kept[mode]):
            what = ("Rows", "Columns")[mode] if len(twin) == 2 else f"Slices of mode {mode}"
            notes.append(f"{what} that are constant, empty or nearly so ({dropped:,}) are left out.")
    missing = np.isnan(values)
    values[missing] = 0
    return Cells(values, missing if missing.any() else None, kept, full_shape, twin, notes=tuple(notes))


def _marks(values: Reals) -> Mask | None:
    """The cells that stand out, if most cells of a matrix equal a row's constant plus a column's.

    A row with one or two such cells, as in sparse counts, says nothing of its own mean and scale.
    """
    if values.ndim > 2 or min(values.shape) < 2:
        return None
    if len(values) < values.shape[1]:
        marks = _marks(values.T)
        return None if marks is None else marks.T
    some = values[:: 1 + len(values) // 200]
    flat = np.abs(np.diff(np.diff(some), axis=0)) < 1e-13
    if flat.mean() < 0.02:
        return None
    # Against a quiet column, medians find the column and row constants exactly.
    rest = np.ma.masked_invalid(values)
    quiet = int(flat.sum(axis=0).argmax())
    rest = rest - np.ma.median(rest - rest[:, [quiet]], axis=0, keepdims=True)
    for axis in (1, 0):
        rest = rest - np.ma.median(rest, axis=axis, keepdims=True)
    marks = np.abs(rest.filled(0)) > 1e-13
    return marks if np.count_nonzero(marks) < rest.count() / 2 else None


def _varies(rows: Reals) -> Mask:
    return np.asarray(np.fmax.reduce(rows, axis=1) > np.fmin.reduce(rows, axis=1))


def twins(values: Reals) -> tuple[int, ...]:
    """For each mode, the first mode that it can be swapped with, to within rounding and missing cells."""
    twin = list(range(values.ndim))
    for a, b in combinations(range(values.ndim), 2):
        if twin[b] == b and values.shape[a] == values.shape[b] > 1:
            half, mirror = values / 2, values.swapaxes(a, b) / 2
            # A cell may differ from its mirror image by rounding, judged against its own fibres' ranges.
            ranges = [
                np.fmax.reduce(half, axis, keepdims=True) - np.fmin.reduce(half, axis, keepdims=True)
                for axis in (a, b)
            ]
            slack = np.minimum(1e-6 * np.minimum(*ranges), 1e-3 * np.abs(half) + 1e-13 * np.maximum(*ranges))
            if not (np.abs(half - mirror) > slack).any():
                twin[b] = twin[a]
    return tuple(twin)
