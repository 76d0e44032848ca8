"""A matrix of observations by variables, made ready for a fit: units gone, and the nuisances known.

Nothing after the standardisation can depend on a variable's mean or unit. Only counts are looked at before it.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse

from planted.data import Array
from planted.errors import InputError
from planted.lowrank import nuisance
from planted.lowrank.cells import Cells, Indices, Mask, unused_diagonal, varies
from planted.lowrank.depth import WHOLE_NUMBERS, Depth, Lattice, depth_of_counts, depth_of_measurements, lattice_of
from planted.lowrank.multilinear import Reals
from planted.lowrank.residual_space import empty_directions, empty_variable_directions
from planted.lowrank.storage import Dense, Matrix, Sparse, orthonormal, projected
from planted.lowrank.wild import wild_cells, wild_note
from planted.text import count, percent

_LARGEST_DENSE = 4_000_000
_DENSEST_SPARSE = 0.2
"""A matrix with more cells than the first, and no more than this share of them filled, is held sparse."""
_FEWEST_VALUES = 3


@dataclass(frozen=True, eq=False)
class Variables:
    """`matrix` is (data - centres) / spreads, on the `kept` rows and columns, and zero where `missing`.

    The nuisances are `covariates @ any` and `any @ loadings.T`. The `empty` directions among the variables hold
    nothing. `totals` is each variable's sum of squares about its mean, wild cells included. If `transposed`, the
    variables were the input's rows. If `independent`, the user has said that their order means nothing.
    """

    matrix: Matrix
    missing: Mask | None
    kept: list[Indices]
    centres: Reals
    spreads: Reals
    totals: Reals
    covariates: Reals
    loadings: Reals
    empty: Reals
    depth: Depth | None = None
    transposed: bool = False
    independent: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def counts(self) -> bool:
        return self.depth is not None and self.depth.counts

    @property
    def row_units(self) -> Reals:
        """What a row's signal is in proportion to: the depth of counts, and otherwise 1."""
        return self.depth.levels if self.depth and self.counts else np.ones(self.matrix.shape[0])

    @property
    def sides(self) -> tuple[str, str]:
        """The user's words for the observations and for the variables."""
        return ("column", "row") if self.transposed else ("row", "column")


def is_held_sparse(values: Any) -> bool:
    """The content decides, so that a matrix gives one answer however it was stored."""
    cells = values.shape[0] * values.shape[1]
    if cells <= _LARGEST_DENSE:
        return False
    if sparse.issparse(values):
        return bool(values.nnz <= _DENSEST_SPARSE * cells)
    return bool(np.count_nonzero(values) <= _DENSEST_SPARSE * cells and not np.isnan(values).any())


def prepare_variables(array: Array, side: str, covariates: Reals | None) -> Variables:
    """`side` is where the variables are: "columns", "rows", or "none" to remove the rows' means as well."""
    transposed = side == "rows"
    values = array.values.T if transposed else array.values
    data, wild, lattice = _from_sparse(values) if is_held_sparse(values) else _from_dense(values, side == "none")
    data = replace(data, transposed=transposed)
    notes = [*data.notes, *wild_note(array, wild[::-1] if transposed else wild)]
    if min(data.matrix.shape) >= 2:
        data = _without_rare_variables(_with_depth(data, lattice))
    if min(data.matrix.shape) >= 2:
        design = None if covariates is None else covariates[data.kept[0]]
        data, removed = _with_nuisances(data, design, side == "none")
        notes += removed
    for word, kept, length in zip(data.sides, data.kept, values.shape, strict=True):
        if len(kept) < length:
            notes.append(
                f"{word.capitalize()}s that are constant, empty or nearly so ({length - len(kept):,}) are left out."
            )
    return replace(data, notes=notes)


def _standardised(matrix: Matrix, missing: Mask | None, kept: list[Indices], *columns: Reals) -> Variables:
    n, p = matrix.shape
    centres, spreads, totals = columns
    return Variables(
        matrix, missing, kept, centres, spreads, totals, np.ones((n, 1)), np.empty((p, 0)), np.empty((p, 0))
    )


def _from_dense(given: Any, both_margins: bool) -> tuple[Variables, tuple[Indices, Indices], Lattice | None]:
    values = given.toarray().astype(np.float64, copy=False) if sparse.issparse(given) else np.array(given, order="C")
    notes = []
    if (diagonal := unused_diagonal(values, [])).any():
        values[diagonal] = np.nan
        notes.append("The diagonal is not used.")
    if holes := np.count_nonzero(np.isnan(values) & ~diagonal):
        notes.append(f"Missing cells ({holes:,}) are left out of every fit and sum.")
    wild = wild_cells(values)
    outliers, values[wild] = values[wild], np.nan
    if both_margins:
        values[~varies(values)] = np.nan
    columns = np.flatnonzero(varies(values.T))
    rows = np.flatnonzero(~np.isnan(values).all(axis=1, where=np.isin(np.arange(values.shape[1]), columns)))
    if (len(rows), len(columns)) != values.shape:
        values = values[np.ix_(rows, columns)]
    missing = np.isnan(values)
    lattice = lattice_of(values)
    values[missing] = 0
    sizes = np.maximum(values.max(axis=0, initial=0), -values.min(axis=0, initial=0))
    values /= sizes
    present = np.maximum(len(rows) - missing.sum(axis=0), 1)
    centres = values.sum(axis=0) / present
    values -= centres
    values[missing] = 0
    spreads = np.sqrt(Dense(values).squares(0) / present)
    values /= spreads
    totals = present + _wild_squares(wild[1], outliers, columns, centres * sizes, spreads * sizes)
    found = [centres * sizes, spreads * sizes, totals]
    data = _standardised(Dense(values), missing if missing.any() else None, [rows, columns], *found)
    return replace(data, notes=notes), wild, lattice


def _from_sparse(given: Any) -> tuple[Variables, tuple[Indices, Indices], Lattice | None]:
    cells = sparse.csc_array(given, dtype=np.float64, copy=True)
    wild = wild_cells(cells)
    outliers = cells[wild] if len(wild[0]) else np.empty(0)
    if len(outliers):
        cells[wild] = 0
        cells.eliminate_zeros()
    high, low = (extreme.toarray().ravel() for extreme in (cells.max(axis=0), cells.min(axis=0)))
    columns = np.flatnonzero(high > low)
    cells = cells[:, columns] if len(columns) < len(high) else cells
    lattice = WHOLE_NUMBERS if low.min() >= 0 and np.array_equal(cells.data, np.rint(cells.data)) else None
    n, sizes = cells.shape[0], np.maximum(high, -low)[columns]
    matrix = Sparse.of(cells).scaled(columns=1 / sizes)
    del cells
    centres = matrix.transposed_times(np.full(n, 1 / n))
    matrix = matrix.minus(np.ones((n, 1)), centres[:, None])
    spreads = np.sqrt(np.maximum(matrix.squares(0) / n, 1e-30))
    totals = n + _wild_squares(wild[1], outliers, columns, centres * sizes, spreads * sizes)
    found = [centres * sizes, spreads * sizes, totals]
    return _standardised(matrix.scaled(columns=1 / spreads), None, [np.arange(n), columns], *found), wild, lattice


def _without_rare_variables(data: Variables) -> Variables:
    """A variable with one or two values among its zeros only marks their rows, however those are weighted."""
    matrix, n = data.matrix, data.matrix.shape[0]
    if isinstance(matrix, Dense):
        values = matrix.cells if data.missing is None else np.where(data.missing, np.nan, matrix.cells)
        present = np.count_nonzero(~np.isnan(values), axis=0)
        median = np.sort(values, axis=0)[np.maximum(present - 1, 0) // 2, np.arange(len(present))]
        uncommon = present - np.count_nonzero(values == median, axis=0)
    else:
        uncommon = np.diff(matrix.cells.indptr)
    kept = np.flatnonzero(uncommon >= np.clip(n // 8, 1, _FEWEST_VALUES))
    if len(kept) == len(uncommon):
        return data
    cells = matrix.cells[:, kept]
    return replace(
        data,
        matrix=Dense(np.ascontiguousarray(cells))
        if isinstance(matrix, Dense)
        else Sparse(cells, matrix.left, matrix.right[kept]),
        missing=None if data.missing is None else data.missing[:, kept],
        kept=[data.kept[0], data.kept[1][kept]],
        **{name: getattr(data, name)[kept] for name in ("centres", "spreads", "totals", "loadings", "empty")},
    )


def _wild_squares(at: Indices, outliers: Reals, columns: Indices, centres: Reals, spreads: Reals) -> Reals:
    kept = np.isin(at, columns)
    place = np.searchsorted(columns, at[kept])
    with np.errstate(over="ignore"):
        squares = ((outliers[kept] - centres[place]) / spreads[place]) ** 2
    return np.bincount(place, np.minimum(squares, 1e200), len(columns))


def _with_depth(data: Variables, lattice: Lattice | None) -> Variables:
    """Counts with a depth get their zero back, and lose the rows that hold nothing."""
    matrix, (n, _) = data.matrix, data.matrix.shape
    if lattice:
        means = data.centres - lattice.zero
        counts = Dense(matrix.cells + means / data.spreads) if isinstance(matrix, Dense) else Sparse.of(matrix.cells)
        if depth := depth_of_counts(counts, means / lattice.step, data.spreads / lattice.step):
            rows = np.flatnonzero(depth.levels > 1e-9)
            if len(rows) < n:
                counts = Dense(counts.cells[rows]) if isinstance(counts, Dense) else Sparse.of(counts.cells[rows])
            depth = replace(depth, levels=depth.levels[rows])
            return replace(
                data,
                matrix=counts,
                missing=None if data.missing is None else data.missing[rows],
                kept=[data.kept[0][rows], data.kept[1]],
                centres=np.zeros_like(means) + lattice.zero,
                covariates=depth.levels[:, None],
                loadings=depth.loadings[:, None],
                depth=depth,
            )
    # In counts that are mostly zeros, any level goes with more noise, so only the test above can tell.
    if not isinstance(matrix, Dense) or (lattice and np.mean(matrix.cells == matrix.cells.min(axis=0)) > 1 / 2):
        return data
    if depth := depth_of_measurements(matrix):
        covariates = np.c_[data.covariates, depth.levels]
        return replace(data, covariates=covariates, loadings=depth.loadings[:, None], depth=depth)
    return data


def _with_nuisances(data: Variables, design: Reals | None, both_margins: bool) -> tuple[Variables, list[str]]:
    """Add the nuisances one by one, and say what share of the standardised variance each took."""
    observation, variable = data.sides
    n, p = data.matrix.shape
    notes = [f"Each {variable} is a variable: its mean was removed and its scale evened out."]
    total = left = float(projected(data.matrix, np.full((n, 1), n**-0.5), np.empty((p, 0))).squares(0).sum())

    def taken() -> str:
        nonlocal left
        before, bases = left, (orthonormal(data.covariates), orthonormal(data.loadings))
        left = float(projected(data.matrix, *bases).squares(0).sum())
        return f"{percent(max(before - left, 0) / total)} of the variance"

    if data.counts:
        notes.append(f"These are counts, so each {observation}'s depth (its total) was removed: {taken()}.")
    elif data.depth:
        notes.append(f"Each {observation}'s level was removed, since its noise scales with it: {taken()}.")
    if both_margins:
        data = _with_both_margins(data)
        notes.append(f"Each {observation}'s mean was removed too: {taken()}.")
    if design is not None:
        design = design / np.maximum(np.abs(design).max(axis=0), 1e-300)
        design = (design - design.mean(axis=0)) * data.row_units[:, None]
        design = design[:, np.abs(design).max(axis=0) > 1e-12]
        data = replace(data, covariates=orthonormal(np.c_[data.covariates, design]))
        if data.covariates.shape[1] > n - 2:
            raise InputError(f"the covariates leave fewer than two of the {n:,} {observation}s' degrees of freedom")
        notes.append(f"The covariates were regressed out: {taken()}.")
    if isinstance(data.matrix, Dense) and data.missing is None and not data.counts:
        data, found = _in_residual_space(data, data.matrix.cells)
        notes += found
    return data, notes


def _with_both_margins(data: Variables) -> Variables:
    """The rows' means, in the data's own units; and any product of the margins, as in a symmetric matrix."""
    units = data.spreads / data.spreads.max()
    loadings, covariates = np.c_[data.loadings, 1 / units], data.covariates
    if isinstance(data.matrix, Dense) and not data.counts:
        raw = data.matrix.cells * units + data.centres / data.spreads.max()
        raw = raw if data.missing is None else np.where(data.missing, 0.0, raw)
        cells = Cells(raw / np.abs(raw).max(), data.missing, data.kept, raw.shape, (0, 1))
        covariates, across = nuisance.prepare(cells)[0].bases
        loadings = across / units[:, None]
    return replace(data, loadings=loadings, covariates=covariates)


def _in_residual_space(data: Variables, values: Reals) -> tuple[Variables, list[str]]:
    covariates = orthonormal(np.c_[data.covariates, empty_directions(values)])
    empty = empty_variable_directions(values) if not data.loadings.shape[1] else data.empty
    lost = covariates.shape[1] - orthonormal(data.covariates).shape[1] + empty.shape[1]
    if not lost:
        return data, []
    word = data.sides[bool(empty.shape[1])]
    note = (
        f"The {word}s have lost {count(lost, 'degree')} of freedom, as after a regression, or where some are "
        "copies. The test allows for that."
    )
    return replace(data, covariates=covariates, empty=empty), [note]
