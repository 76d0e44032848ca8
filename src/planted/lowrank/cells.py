"""Which cells of an array are independent observations, and which are copies or carry nothing."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from planted.data import Array
from planted.errors import InputError
from planted.io.limits import RUN_CELL_BYTES, check_cells
from planted.lowrank.multilinear import Reals, unfold
from planted.models.spiked import side

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Cells:
    """The part of an array that is tested. `values` is zero wherever `missing`.

    `kept` lists each mode's slices by their number in the input, whose shape is `full_shape`. `twin` gives,
    for each mode, the first mode that the array is symmetric with. If the noise is `known`, `values` has
    been scaled to give it unit variance. Times `scale` they are in the input's units. A `sparse` array has few cells
    that differ from their background.
    """

    values: Reals
    missing: Mask | None
    kept: list[Indices]
    full_shape: tuple[int, ...]
    twin: tuple[int, ...]
    known: bool = False
    sparse: bool = False
    notes: tuple[str, ...] = ()
    scale: float = 1.0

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
        return [(csr_array(rows) if few else rows).astype(np.float64) for rows in flags]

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


def as_dense(array: Array) -> Array:
    if not array.is_sparse:
        return array
    check_cells(array.values.shape, RUN_CELL_BYTES)
    return Array(array.values.toarray(), array.labels)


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
        raise InputError("these values are far from noise of variance 1/n; leave out known_noise (--known-noise)")
    return Cells(values / spread, None, whole, values.shape, twin, known=True, scale=spread)


def refuse_missing(values: Reals, reason: str) -> None:
    holes = np.isnan(values)
    if holes.any():
        place = ", ".join(map(str, np.unravel_index(holes.argmax(), values.shape)))
        raise InputError(f"{reason}, but the cell at ({place}), counting from 0, is missing")


def informative(values: Reals) -> Cells:
    """Leave out missing cells, diagonals and constant slices, and scale the rest to at most 1."""
    full_shape, notes = values.shape, []
    scale = float(np.fmax.reduce(np.abs(values), axis=None, initial=0)) or 1.0
    values = values / scale
    twin = twins(values)
    pairs = [(a, b) for a, b in combinations(range(values.ndim), 2) if twin[a] == twin[b]]
    for a, b in pairs:
        values = np.fmax(values, values.swapaxes(a, b))
    notes += ["The array is symmetric, so mirrored cells count once."] * bool(pairs)
    holes, diagonal = np.isnan(values), unused_diagonal(values, pairs)
    if diagonal.any():
        values[diagonal], holes[diagonal] = np.nan, False
        notes.append("The diagonal is not used.")
    if holes.any():
        notes.append(f"Missing cells ({np.count_nonzero(holes):,}) are left out of every fit and sum.")

    kept = _core(values, twin, None)
    values = values[np.ix_(*kept)]
    marks = _marks(values)
    if marks is not None:
        core = _core(values, twin, marks)
        values, kept = values[np.ix_(*core)], [old[new] for old, new in zip(kept, core, strict=True)]
    for mode in sorted(set(twin)):
        if dropped := full_shape[mode] - len(kept[mode]):
            what = ("Rows", "Columns")[mode] if len(twin) == 2 else f"Slices of mode {mode + 1}"
            notes.append(f"{what} that are constant, empty or nearly so ({dropped:,}) are left out.")
    missing = np.isnan(values)
    values[missing] = 0
    sparse = marks is not None and bool(marks.mean() < 1 / 4)
    return Cells(values, missing if missing.any() else None, kept, full_shape, twin, False, sparse, tuple(notes), scale)


def unused_diagonal(values: Reals, pairs: list[tuple[int, int]]) -> Mask:
    """A symmetric matrix's diagonal, and any other that is constant or missing."""
    unused, grid = np.zeros(values.shape, bool), np.indices(values.shape, sparse=True)
    square = values.ndim == 2 and len(values) == values.shape[1] > 3
    for a, b in pairs or [(0, 1)] * square:
        if (pairs and values.ndim == 2) or not varies(np.diagonal(values, 0, a, b).reshape(1, -1))[0]:
            unused |= grid[a] == grid[b]
    return unused


def _core(values: Reals, twin: tuple[int, ...], marks: Mask | None) -> list[Indices]:
    """Drop slices until every one varies, and holds three or more of any `marks`."""
    kept = [np.arange(length) for length in values.shape]
    fewest = 3 * math.prod(math.factorial(twin.count(mode) - 1) for mode in set(twin))
    while values.size:
        varied = [varies(unfold(values, first)) for first in twin]
        if marks is not None:
            varied = [flags & (unfold(marks, m).sum(axis=1) >= fewest) for m, flags in zip(twin, varied, strict=True)]
        if all(flags.all() for flags in varied):
            break
        values, marks = values[np.ix_(*varied)], None if marks is None else marks[np.ix_(*varied)]
        kept = [indices[flags] for indices, flags in zip(kept, varied, strict=True)]
    return kept


def _marks(values: Reals) -> Mask | None:
    """The cells that stand out, if most cells are exactly a sum of one constant a slice.

    A slice with one or two such cells, as in sparse counts, says nothing of its own mean and scale.
    """
    if min(values.shape) < 2:
        return None
    shorter = np.argsort(values.shape, kind="stable").tolist()[:-1]
    rest = np.ma.masked_invalid(values)
    median: Any = np.ma.median
    for mode in shorter:
        slices = unfold(values, mode)
        flat = np.abs(np.diff(np.diff(slices[:, :400]), axis=0)) < 1e-13
        if flat.mean() < 0.02:
            return None
        # Against a quiet slice, medians find the other slices' constants exactly.
        gaps = np.ma.masked_invalid(slices - slices[flat.sum(axis=1).argmax()])
        rest = rest - median(gaps, axis=1).reshape(-1, *[1] * (values.ndim - 1 - mode))
    rest = rest - median(rest, axis=tuple(shorter), keepdims=True)
    marks = np.abs(rest.filled(0)) > 1e-13
    return marks if np.count_nonzero(marks) < rest.count() / 2 else None


def varies(rows: Reals) -> Mask:
    return np.asarray(np.fmax.reduce(rows, axis=1) > np.fmin.reduce(rows, axis=1))


def twins(values: Reals) -> tuple[int, ...]:
    """For each mode, the first mode that it can be swapped with, to within rounding and missing cells."""
    twin = list(range(values.ndim))
    for a, b in combinations(range(values.ndim), 2):
        if twin[b] == b and values.shape[a] == values.shape[b] > 1 and _mirrored(np.moveaxis(values, (a, b), (0, 1))):
            twin[b] = twin[a]
    return tuple(twin)


def _mirrored(values: Reals) -> bool:
    """A cell may differ from its mirror image by rounding, judged against its own fibres' ranges."""
    down, across = (np.fmax.reduce(values, axis) / 2 - np.fmin.reduce(values, axis) / 2 for axis in (0, 1))
    step = 1 + 2**17 // values[0].size  # In bands that stay in the cache.
    for band in (slice(at, at + step) for at in range(0, len(values), step)):
        half, mirror, ranges = values[band] / 2, values[:, band].swapaxes(0, 1) / 2, (down, across[band, None])
        slack = np.minimum(1e-6 * np.minimum(*ranges), 1e-3 * np.abs(half) + 1e-13 * np.maximum(*ranges))
        if (np.abs(half - mirror) > slack).any():
            return False
    return True
