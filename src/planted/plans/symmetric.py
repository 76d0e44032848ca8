"""The plan for a symmetric matrix, and for any matrix whose noise is known: both sides are treated alike."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from planted.data import Array
from planted.engine import Options, Run
from planted.errors import InputError, real_number
from planted.groups.inner_products import search_geometry
from planted.groups.submatrices import block_test, find_groups, search_in
from planted.lowrank import dependence
from planted.lowrank.multiway_model import Fit
from planted.lowrank.multiway_terms import describe, estimate_from
from planted.lowrank.wild import without_wild_cells
from planted.plans.findings import BLOCK_SHARE, Findings, block_options, most_components, most_groups, prepared
from planted.results import Reach, Spectrum
from planted.searches import below_threshold
from planted.searches.array_reach import block_reach, geometry_reach, reach_of, spike_reach
from planted.searches.spike_tests import matrix_spikes
from planted.searches.term_count import NO_FLOOR, count_terms


def in_symmetric(array: Array, options: Options, run: Run) -> Findings:
    if options.test in ("trace", "log-determinant"):
        return _below_threshold(array, options, run)
    values, wild = (array.values, []) if options.known_noise else without_wild_cells(array)
    suspect = not options.known_noise and not options.independent
    is_gram = suspect and dependence.looks_like_covariance(values)
    if is_gram and options.test != "geometry":
        raise InputError(dependence.NEEDS_SAMPLES)
    fit, said = prepared(array, values, options.known_noise, "eigenvalue")
    if fit is None:
        return replace(said, notes=[*wild, *said.notes])
    if options.test == "geometry":
        if fit.cells.sparse:
            raise InputError("most of this matrix is background, so search it as a network: use kind (--as) graph")
        test, groups = search_geometry(array, fit, run, *block_options(fit.cells, options, 3), most_groups(options))
        notes, reach = [dependence.GEOMETRY_BY_CONSTRUCTION] * is_gram, geometry_reach(len(fit.residual))
        found = Findings([test], reach, [], groups, None, notes, estimate_from(array, fit))
    elif suspect and np.ptp(np.nan_to_num(np.diag(values))) == 0:
        found = _in_suspect_matrix(array, fit, options, run)
    else:
        found = _in_matrix(array, fit, options, run)
    return replace(found, notes=[*wild, *said.notes, *found.notes])


def _in_suspect_matrix(array: Array, fit: Fit, options: Options, run: Run) -> Findings:
    """A constant or blank diagonal hides whether the other cells were computed from the same samples."""
    widened, refusal = dependence.dependence_allowance(fit.standardised)
    if refusal is None:
        found = _in_matrix(array, fit, options, run, widened)
        refusal = dependence.explained_by_dependence(array.values, found.components)
        if refusal is None:
            return found
    raise InputError(refusal)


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
        spikes_in = partial(
            matrix_spikes, alpha=run.alpha, share=1 - share, most=most, upper_only=upper_only, widened=widened
        )
        first = spikes_in(fit)
        final, pvalues, floor = count_terms(fit, first, lambda rest, _: spikes_in(rest), most)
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
    reach = reach_of(found.reach.limits.get("beta") if found.reach else None, side)
    return replace(found, tests=[*found.tests, block_test(search, block, share)], groups=groups, reach=reach)


def _below_threshold(array: Array, options: Options, run: Run) -> Findings:
    if not options.known_noise:
        raise InputError(
            f"the {options.test} test reads the diagonal and the noise's exact scale, so it holds only for "
            "Gaussian noise of variance 1/n: if the matrix has that, add known_noise (--known-noise)"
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
    return Findings(
        [test], reach, notes=["The noise was taken to be Gaussian with variance 1/n, and nothing was removed."]
    )
