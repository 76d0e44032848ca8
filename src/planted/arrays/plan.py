"""The plan for a matrix or a tensor: prepare it, test it, and describe what stands out."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from planted.arrays import below_threshold, correlation, dependence
from planted.arrays.blocks import block_test, find_groups, search_in
from planted.arrays.cells import in_paper_units, informative, twins
from planted.arrays.components import NO_FLOOR, describe, estimate_from, peel
from planted.arrays.findings import BLOCK_SHARE, Findings, block_options, most_components, most_groups, nothing_to_test
from planted.arrays.fit import Fit
from planted.arrays.geometry import search_geometry
from planted.arrays.looks import look_at_matrix, look_at_tensor, null_name
from planted.arrays.matrix_plan import in_variables
from planted.arrays.nuisance import prepare
from planted.arrays.reach import block_reach, geometry_reach, reach_of, spike_reach
from planted.arrays.serial_modes import prewhitened, restored
from planted.arrays.wild import without_wild_cells
from planted.data import Array
from planted.engine import Options, Run, conclude
from planted.errors import InputError, one_of, real_number
from planted.io.limits import RUN_CELL_BYTES, check_cells
from planted.results import Reach, Result, Spectrum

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


def detect_in_array(array: Array, options: Options, run: Run) -> Result:
    """Test a matrix or a tensor for low-rank terms and raised blocks."""
    values = array.values
    found = _in_long_modes(array, options, run)
    components = found.components[: options.max_groups]
    notes = list(found.notes)
    if len(components) == most_components(options) and options.max_groups is None:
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
        estimate=found.estimate,
    )


def _in_long_modes(array: Array, options: Options, run: Run) -> Findings:
    """A mode of length 1 holds nothing, so a tensor is tested without it."""
    shape = array.values.shape
    short = [mode for mode, length in enumerate(shape) if length == 1][: len(shape) - 2]
    if not short:
        return _in_correlations(array, options, run) if options.samples else _in_cells(array, options, run)
    labels = tuple(given for mode, given in enumerate(array.labels) if mode not in short)
    squeezed = Array(array.values.squeeze(tuple(short)), labels)
    if squeezed.values.ndim == 2 and options.test in TENSOR_TESTS[1:]:
        options = replace(options, test="eigenvalue")
    found = _in_long_modes(squeezed, options, run)
    for mode in short:
        for component in found.components:
            component.factors.insert(mode, [1.0])
            component.overlap.insert(mode, 1.0)
    return replace(found, estimate=found.estimate and found.estimate.with_short_modes(array, short))


def _in_correlations(array: Array, options: Options, run: Run) -> Findings:
    assert options.samples is not None
    options.allow(("test", "samples", "max_groups"), "a correlation or covariance matrix")
    one_of("test, for a correlation or covariance matrix,", options.test, ("auto", "eigenvalue"))
    found = correlation.find_factors(_dense(array).values, options.samples, run.alpha, most_components(options))
    assumed = (
        f"Tested as the correlations of {options.samples:,} independent Gaussian samples. Dependent samples, "
        "as in a time series, count for fewer, and heavy tails spread the eigenvalues: the raw data is the "
        "better input."
    )
    notes = [assumed] + [NO_FLOOR] * (not found.reached_noise)
    return Findings([found.test], reach_of(found.weakest), found.components, [], found.spectrum, notes)


def _dense(array: Array) -> Array:
    if not array.is_sparse:
        return array
    check_cells(array.values.shape, RUN_CELL_BYTES)
    return Array(array.values.toarray(), array.labels)


def _is_symmetric(array: Array) -> bool:
    values = array.values
    if not array.is_sparse:
        return twins(values) == (0, 0)
    return bool(values.shape[0] == values.shape[1] and abs(values - values.T).max() <= 1e-6 * abs(values).max())


def _in_cells(array: Array, options: Options, run: Run) -> Findings:
    always = ("test", "known_noise", "max_groups")
    if array.values.ndim > 2:
        one_of("test, for a tensor,", options.test, TENSOR_TESTS)
        options.allow(always, "a tensor")
        return _in_prepared(array, options, run)
    test = one_of("test, for a matrix,", options.test, MATRIX_TESTS)
    allowed, chosen = always + MATRIX_TESTS[test], f" with test {test}" if test != "auto" else ""
    symmetric = _is_symmetric(array)
    if not symmetric and not array.is_sparse and len(array.values) == array.values.shape[1] and not options.known_noise:
        symmetric = twins(without_wild_cells(array)[0]) == (0, 0)
    if test in ("geometry", "trace", "log-determinant") and not symmetric:
        raise InputError(f"the {test} test needs a symmetric matrix")
    if symmetric or options.known_noise:
        subject = "a matrix with known_noise" if options.known_noise else "a symmetric matrix"
        options.allow((*allowed, "independent"), subject + chosen)
        return _in_prepared(_dense(array), options, run)
    options.allow((*allowed, "variables", "covariates"), "a matrix that is not symmetric" + chosen)
    return in_variables(array, options, run)


def _in_prepared(array: Array, options: Options, run: Run) -> Findings:
    """A tensor, a symmetric matrix, or the paper's noise: all sides are treated alike."""
    if options.test in ("trace", "log-determinant"):
        return _below_threshold(array, options, run)
    values, notes = (array.values, []) if options.known_noise else without_wild_cells(array)
    suspect = values.ndim == 2 and not options.known_noise and not options.independent
    is_gram = suspect and dependence.looks_like_covariance(values)
    if is_gram and options.test != "geometry":
        raise InputError(dependence.NEEDS_SAMPLES)
    cells = in_paper_units(values) if options.known_noise else informative(values)
    notes = [*cells.notes, *notes]
    if options.test == "geometry" and cells.sparse:
        raise InputError("most of this matrix is background, so search it as a network: use kind (--as) graph")
    nothing = partial(nothing_to_test, "eigenvalue" if values.ndim == 2 else "operator-norm", null_name(cells.known))
    if min(cells.values.shape) < 2:
        return nothing(notes)
    fit, removed = prepare(cells)
    notes.append(removed)
    if fit.exhausted or min(fit.sides) < 2:
        return replace(nothing(notes), estimate=estimate_from(array, fit))
    if values.ndim > 2:
        found = _in_tensor(array, fit, options, run)
    elif options.test == "geometry":
        test, groups = search_geometry(array, fit, run, *block_options(cells, options, 3), most_groups(options))
        said = [dependence.GEOMETRY_BY_CONSTRUCTION] if is_gram else []
        found = Findings([test], geometry_reach(len(cells.values)), [], groups, None, said, estimate_from(array, fit))
    elif suspect and np.ptp(np.nan_to_num(np.diag(values))) == 0:
        found = _in_suspect_matrix(array, fit, options, run)
    else:
        found = _in_matrix(array, fit, options, run)
    return replace(found, notes=[*notes, *found.notes])


def _in_suspect_matrix(array: Array, fit: Fit, options: Options, run: Run) -> Findings:
    """A constant or blank diagonal hides whether the other cells were computed from the same samples."""
    widened, refusal = dependence.dependence_allowance(fit.standardised)
    if refusal is None:
        found = _in_matrix(array, fit, options, run, widened)
        refusal = dependence.explained_by_dependence(array.values, found.components)
        if refusal is None:
            return found
    raise InputError(refusal)


def _below_threshold(array: Array, options: Options, run: Run) -> Findings:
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
    return Findings([test], reach, notes=["The noise was taken to be the paper's, and nothing was removed."])


def _in_tensor(array: Array, fit: Fit, options: Options, run: Run) -> Findings:
    name, most = "operator-norm" if options.test == "auto" else options.test, most_components(options)
    start, phis, notes = prewhitened(fit, run.stream("prewhitening"))
    first = look_at_tensor(start, run, name)
    final, pvalues, floor = peel(start, first, lambda rest, last: look_at_tensor(rest, run, name, last), most)
    reach = reach_of(spike_reach(start, first.threshold, name == "unfolding"))
    components = describe(final, pvalues)
    if phis:
        final, components = restored(fit, final, phis, components)
    return Findings(
        [first.test], reach, components, [], None, notes + [NO_FLOOR] * (not floor), estimate_from(array, final)
    )


def _in_matrix(array: Array, fit: Fit, options: Options, run: Run, widened: float = 0.0) -> Findings:
    cells, final, floor = fit.cells, fit, True
    search = search_in(fit, *block_options(cells, options, 2))
    blocks_only = options.test == "block" or search.named is not None
    if blocks_only and min(cells.values.shape) < 4:
        raise InputError("a block needs a matrix of at least 4 rows and 4 columns that vary")
    share = 1.0 if blocks_only else BLOCK_SHARE * (options.test == "auto" and min(cells.values.shape) >= 4)
    found = Findings([], reach_of())
    if share < 1:
        upper_only = cells.known and cells.symmetric and options.test == "eigenvalue"
        most = most_components(options)
        look = partial(
            look_at_matrix, alpha=run.alpha, share=1 - share, most=most, upper_only=upper_only, widened=widened
        )
        first = look(fit)
        final, pvalues, floor = peel(fit, first, lambda rest, _: look(rest), most)
        assert first.spectrum is not None
        spectrum = Spectrum((first.spectrum * cells.unit).tolist(), first.threshold * cells.unit)
        reach = reach_of(spike_reach(fit, first.threshold))
        found = Findings([first.test], reach, describe(final, pvalues), [], spectrum, [NO_FLOOR] * (not floor))
    found = replace(found, estimate=estimate_from(array, final))
    if not share:
        return found
    block, most = search.best(run.alpha * share), most_groups(options)
    groups_in = partial(find_groups, array, final=final, alpha=run.alpha, share=share, most=most)
    groups = groups_in(fit, search, block)
    if final.rank and floor and not groups and not final.exhausted and most:
        # A block too weak for the eigenvalues may lie under the components.
        under = search_in(final, search.size, search.named)
        groups = groups_in(final, under, under.best(run.alpha * share))
    side = block_reach(search, run.alpha * share)
    reach = reach_of(found.reach.limits.get("beta"), side)
    return replace(found, tests=[*found.tests, block_test(search, block, share)], groups=groups, reach=reach)
