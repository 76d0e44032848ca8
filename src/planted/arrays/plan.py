"""The plan for a matrix or a tensor: prepare it, test it, and describe what stands out."""

import math
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from scipy import special

from planted.arrays import below_threshold, correlation
from planted.arrays.block_search import BlockSearch
from planted.arrays.blocks import block_test, find_groups
from planted.arrays.cells import Cells, Indices, in_paper_units, informative
from planted.arrays.components import NO_FLOOR, describe, peel
from planted.arrays.fit import Fit
from planted.arrays.geometry import search_geometry
from planted.arrays.looks import look_at_matrix, look_at_tensor, null_name
from planted.arrays.nuisance import prepare
from planted.arrays.reach import block_reach, geometry_reach, reach_of, spike_reach
from planted.data import Array
from planted.engine import Options, Run, conclude
from planted.errors import InputError, one_of, real_number, whole_number
from planted.results import Component, Group, Reach, Result, Spectrum, Test

MATRIX_TESTS = {
    "auto": ("size", "group"),
    "eigenvalue": (),
    "block": ("size", "group"),
    "geometry": ("size", "group"),
    "trace": ("beta",),
    "log-determinant": ("beta",),
}
"""Each test, and the options that it takes beyond those that all take."""
TENSOR_TESTS = ("auto", "operator-norm", "unfolding")

_MOST_COMPONENTS = 50
_MOST_GROUPS = 10
_BLOCK_SHARE = 0.1
"""The block search's share of the level. Its bound is exponential, so a small share costs it little."""


@dataclass(frozen=True)
class _Findings:
    tests: list[Test]
    reach: Reach
    components: list[Component] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    spectrum: Spectrum | None = None
    notes: list[str] = field(default_factory=list)


def detect_in_array(array: Array, options: Options, run: Run) -> Result:
    """Test a matrix or a tensor for low-rank terms and raised blocks."""
    values = array.values
    if values.ndim < 2 or not values.size:
        raise InputError(f"an array needs two or more sides, none of them empty; got shape {values.shape}")
    found = _in_correlations(array, options, run) if options.samples else _in_cells(array, options, run)
    components = found.components[: options.max_groups]
    notes = list(found.notes)
    if len(components) == _most(options) and options.max_groups is None:
        notes.append(f"The list stops at {len(components)} components; max_groups (--max-groups) raises that.")
    labels = [
        None if given is None else array.names(mode, np.arange(values.shape[mode]))
        for mode, given in enumerate(array.labels)
    ]
    return conclude(
        run,
        found.tests[0].null,
        found.tests,
        input={"kind": "matrix" if values.ndim == 2 else "tensor", "shape": list(values.shape)},
        groups=found.groups,
        components=components,
        reach=found.reach,
        spectrum=found.spectrum,
        labels=labels if any(labels) else None,
        notes=notes,
    )


def _most(options: Options) -> int:
    """The most components to fit. Listing fewer does not change them, so `max_groups` only raises this."""
    return max(_MOST_COMPONENTS, options.max_groups or 0)


def _in_correlations(array: Array, options: Options, run: Run) -> _Findings:
    assert options.samples is not None
    options.allow(("test", "samples", "max_groups"), "a correlation or covariance matrix")
    one_of("test, for a correlation or covariance matrix,", options.test, ("auto", "eigenvalue"))
    found = correlation.find_factors(array.values, options.samples, run.alpha, _most(options))
    assumed = (
        f"Tested as the correlations of {options.samples:,} independent Gaussian samples. Dependent samples, "
        "as in a time series, count for fewer, and heavy tails spread the eigenvalues: the raw data is the "
        "better input."
    )
    notes = [assumed] + [NO_FLOOR] * (not found.reached_noise)
    return _Findings([found.test], reach_of(found.weakest), found.components, [], found.spectrum, notes)


def _in_cells(array: Array, options: Options, run: Run) -> _Findings:
    values, always = array.values, ("test", "known_noise", "max_groups")
    if values.ndim > 2:
        one_of("test, for a tensor,", options.test, TENSOR_TESTS)
        options.allow(always, "a tensor")
    else:
        test = one_of("test, for a matrix,", options.test, MATRIX_TESTS)
        options.allow(always + MATRIX_TESTS[test], "a matrix" + f" with test {test}" * (test != "auto"))
    is_gram = not options.known_noise and correlation.looks_like_covariance(values)
    if is_gram and options.test != "geometry":
        raise InputError(correlation.NEEDS_SAMPLES)
    cells = in_paper_units(values) if options.known_noise else informative(values)
    if options.test in ("geometry", "trace", "log-determinant") and not cells.symmetric:
        raise InputError(f"the {options.test} test needs a symmetric matrix")
    if options.test == "geometry" and cells.sparse:
        raise InputError("most of this matrix is background, so search it as a network: use kind (--as) graph")
    if options.test in ("trace", "log-determinant"):
        return _below_threshold(array, options, run)
    if min(cells.values.shape) < 2:
        return _nothing_to_test(cells, [])
    fit, removed = prepare(cells)
    if fit.exhausted or min(fit.sides) < 2:
        return _nothing_to_test(cells, [removed])
    if values.ndim > 2:
        found = _in_tensor(fit, options, run)
    elif options.test == "geometry":
        size, named = _size(cells, options, 3), _named(cells, options, 3)
        most = _MOST_GROUPS if options.max_groups is None else options.max_groups
        result, groups = search_geometry(array, fit, run, size, named, most)
        notes = [correlation.GEOMETRY_BY_CONSTRUCTION] * is_gram
        found = _Findings([result], geometry_reach(len(cells.values)), groups=groups, notes=notes)
    else:
        found = _in_matrix(array, fit, options, run)
    return replace(found, notes=[*cells.notes, removed, *found.notes])


def _nothing_to_test(cells: Cells, notes: list[str]) -> _Findings:
    name = "eigenvalue" if cells.values.ndim == 2 else "operator-norm"
    test = Test(name, 0.0, None, 1.0, "none needed: nothing is left to test", null_name(cells))
    reach = Reach("Nothing could have been found: the means and scales account for every cell.", {})
    return _Findings([test], reach, notes=[*cells.notes, *notes])


def _below_threshold(array: Array, options: Options, run: Run) -> _Findings:
    if not options.known_noise:
        raise InputError(
            f"the {options.test} test reads the diagonal and the noise's exact scale, so it holds only in "
            "the paper's units: if the matrix is in them, add known_noise (--known-noise)"
        )
    if options.test == "trace":
        test = below_threshold.trace_test(array.values, options.beta)
        reach = reach_of(math.sqrt(2) * (1.2816 - float(special.ndtri(run.alpha))))
    else:
        if options.beta is None:
            raise InputError("the log-determinant test is tuned to one strength: give beta (--beta), below 1")
        beta = real_number("beta, for the log-determinant test,", options.beta, 0, 1, strict=True)
        test = below_threshold.log_determinant_test(array.values, beta, run)
        power = float(special.ndtr(math.sqrt(-math.log1p(-(beta**2)) / 2) + special.ndtri(run.alpha)))
        text = f"A spike of strength {beta:g} would be found about {power:.0%} of the time."
        reach = Reach(text, {"beta": beta, "power": power})
    return _Findings([test], reach, notes=["The noise was taken to be the paper's, and nothing was removed."])


def _in_tensor(fit: Fit, options: Options, run: Run) -> _Findings:
    name = "operator-norm" if options.test == "auto" else options.test
    first = look_at_tensor(fit, run, name)
    final, pvalues, floor = peel(fit, first, lambda rest, last: look_at_tensor(rest, run, name, last), _most(options))
    reach = reach_of(spike_reach(fit, first.threshold, name == "unfolding"))
    return _Findings([first.test], reach, describe(final, pvalues), notes=[NO_FLOOR] * (not floor))


def _in_matrix(array: Array, fit: Fit, options: Options, run: Run) -> _Findings:
    cells, final, floor = fit.cells, fit, True
    search = BlockSearch(fit, _size(cells, options, 2), _named(cells, options, 2))
    blocks_only = options.test == "block" or search.named is not None
    if blocks_only and min(cells.values.shape) < 4:
        raise InputError("a block needs a matrix of at least 4 rows and 4 columns that vary")
    share = 1.0 if blocks_only else _BLOCK_SHARE * (options.test == "auto" and min(cells.values.shape) >= 4)
    found = _Findings([], reach_of())
    if share < 1:
        upper_only = cells.known and cells.symmetric and options.test == "eigenvalue"
        look = partial(look_at_matrix, alpha=run.alpha, share=1 - share, most=_most(options), upper_only=upper_only)
        first = look(fit)
        final, pvalues, floor = peel(fit, first, lambda rest, _: look(rest), _most(options))
        assert first.spectrum is not None
        spectrum = Spectrum((first.spectrum * cells.unit).tolist(), first.threshold * cells.unit)
        reach = reach_of(spike_reach(fit, first.threshold))
        found = _Findings([first.test], reach, describe(final, pvalues), [], spectrum, [NO_FLOOR] * (not floor))
    if not share:
        return found
    block = search.best(run.alpha * share)
    groups_in = partial(find_groups, array, final=final, alpha=run.alpha, share=share)
    most = _MOST_GROUPS if options.max_groups is None else options.max_groups
    groups = groups_in(search, block, most=most)
    if final.rank and floor and not groups and not final.exhausted and most:
        # A block too weak for the eigenvalues may lie under the components.
        under = replace(search, fit=final)
        groups = groups_in(under, under.best(run.alpha * share), most=most)
    side = block_reach(search, run.alpha * share)
    reach = reach_of(found.reach.limits.get("beta"), side)
    return replace(found, tests=[*found.tests, block_test(search, block, share)], groups=groups, reach=reach)


def _size(cells: Cells, options: Options, least: int) -> int | None:
    if options.size is not None and options.group is not None:
        raise InputError("give size (--size) or group (--group), not both")
    return options.size and whole_number("size", options.size, least, len(cells.values) - 1)


def _named(cells: Cells, options: Options, least: int) -> Indices | None:
    if options.group is None:
        return None
    rows = np.flatnonzero(np.isin(cells.kept[0], options.group))
    if not least <= len(rows) < len(cells.values):
        raise InputError(f"group must name at least {least} rows that vary, and not all of them; got {len(rows)}")
    return rows
