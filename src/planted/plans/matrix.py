"""The plan for a matrix of observations by variables."""

from dataclasses import replace
from functools import partial

import numpy as np

from planted.data import Array
from planted.engine import Options, Run
from planted.errors import InputError
from planted.groups.beside_factors import blocks_beside
from planted.groups.submatrices import block_group, block_test
from planted.lowrank.cells import Cells, noise_spread
from planted.lowrank.factor_model import FactorModel
from planted.lowrank.factor_residual import Residual
from planted.lowrank.factor_terms import describe_factors, estimate_of, general_factor_note
from planted.lowrank.multilinear import Reals
from planted.lowrank.spectral import spectrum
from planted.lowrank.storage import Dense
from planted.lowrank.variables import prepare_variables
from planted.plans.findings import BLOCK_SHARE, Findings, block_options, most_components, most_groups, nothing_to_test
from planted.results import Accuracy, Spectrum, Test
from planted.searches.array_reach import block_reach, reach_of, rectangular_reach
from planted.searches.factor_count import Count, Step, count_factors
from planted.searches.parallel_analysis import NullLaw
from planted.searches.spike_tests import null_name
from planted.searches.submatrix import BlockSearch
from planted.searches.term_count import NO_FLOOR

NULL = null_name(False)


def in_variables(array: Array, options: Options, run: Run) -> Findings:
    """Count the factors, and search for blocks beside them."""
    data = prepare_variables(array, options.variables or "columns", options.covariates)
    data = replace(data, independent=options.independent)
    if min(data.matrix.shape) < 2:
        return nothing_to_test("eigenvalue", NULL, data.notes)
    fit = FactorModel.of(data)
    if fit.exhausted:
        return replace(nothing_to_test("eigenvalue", NULL, data.notes), estimate=estimate_of(array, fit))
    start = Residual.of(fit, run.stream("filter"))
    blocks_only = options.test == "block" or options.group is not None
    searchable = isinstance(data.matrix, Dense) and min(data.matrix.shape) >= 4
    if blocks_only and not searchable:
        raise InputError(
            "a block needs a matrix of at least 4 rows and 4 columns that vary, and not a large sparse one"
        )
    share = 1.0 if blocks_only else BLOCK_SHARE * (options.test == "auto" and searchable)
    found, count = Findings([], reach_of()), None
    if share < 1:
        count = count_factors(start, _at_share(run, 1 - share), most_components(options))
        found, fit = _factors(array, count, run.alpha, 1 - share), count.fit
    if share:
        found = _with_blocks(array, found, start, count, options, run.alpha, share)
    notes = [*data.notes, *_serial_note(count.last if count else start), *found.notes]
    return replace(found, notes=notes, estimate=estimate_of(array, fit))


def _at_share(run: Run, share: float) -> Run:
    """The run at a share of its level, with enough draws to reach that."""
    lowered = replace(run, alpha=run.alpha * share)
    return replace(lowered, resamples=run.resamples and max(run.resamples, int(1 / lowered.alpha)))


def _factors(array: Array, count: Count, alpha: float, share: float) -> Findings:
    first, residual = count.first, count.first.residual
    unit = noise_spread(residual.matrix.shape, False)
    threshold = (first.null or residual.edge).threshold(alpha * share)
    sizes = spectrum(residual.matrix.cells, False, 51) if isinstance(residual.matrix, Dense) else first.sizes
    components = describe_factors(array, count.fit, [min(pvalue / share, 1.0) for pvalue in count.pvalues])
    notes = general_factor_note(count.fit) + ([] if count.reached_noise else [NO_FLOOR])
    reach = reach_of(rectangular_reach(residual.fit.sides, threshold) * unit)
    shown = Spectrum((sizes * unit).tolist(), threshold * unit)
    return Findings([_test(first, share, unit)], reach, components, [], shown, notes)


def _test(first: Step, share: float, unit: float) -> Test:
    size, null = float(first.sizes[0]), first.null
    accuracy: Accuracy = "approximate" if null and null.draws is None else "exact"
    if null is None or first.pvalue < null.pvalue(size):
        null, accuracy = NullLaw(first.residual.edge, 0.0, "matrix Chernoff bound on shuffling each variable"), "bound"
    draws = [] if null.draws is None else (null.draws * unit).tolist()
    test = Test("eigenvalue", size * unit, null.z(size), min(first.pvalue / share, 1.0), null.how, NULL)
    return replace(
        test, null_distribution=draws, accuracy=accuracy if first.residual.is_exchangeable else "approximate"
    )


def _with_blocks(
    array: Array, found: Findings, start: Residual, count: Count | None, options: Options, alpha: float, share: float
) -> Findings:
    data, level = start.fit.data, alpha * share
    order = slice(None, None, -1 if data.transposed else 1)
    missing = data.missing.T if data.transposed and data.missing is not None else data.missing
    values = start.matrix.cells.T if data.transposed else start.matrix.cells
    cells = Cells(values, missing, data.kept[order], array.values.shape, (0, 1))
    centred = tuple([True, data.loadings.size > 0][order])
    search_in = partial(_search, BlockSearch(values, centred, *block_options(cells, options, 2)), data.transposed)
    search = search_in(start.matrix.cells)
    block, most = search.best(level), most_groups(options)
    blocks = [(search, block)] if block.pvalue <= level and most else []
    fit, last = (count.fit, count.last) if count else (start.fit, start)
    if most and search.named is None and (fit.rank or blocks):
        if last.whitened and last.whitened.uneven:  # No one filter suits the joint fit.
            under = search_in(last.matrix.cells)
            beside = [
                (under, best) for best in [under.best(level)] if best.pvalue <= level and count and count.reached_noise
            ]
        else:
            beside = blocks_beside(fit, search_in, block, level, most, has_floor=not count or count.reached_noise)
        blocks = beside if beside or (fit.rank and search.size is None) else blocks
    groups = [
        block_group(array, cells, *pair, min(pair[1].pvalue / share, 1.0), product=data.counts) for pair in blocks
    ]
    reach = reach_of(found.reach.limits.get("beta") if found.reach else None, block_reach(search, level))
    return replace(found, tests=[*found.tests, block_test(search, block, share)], groups=groups, reach=reach)


def _search(search: BlockSearch, transposed: bool, values: Reals) -> BlockSearch:
    """Blocks are sought with the input's rows as rows, since `size` and `group` refer to those."""
    return replace(search, standardised=np.ascontiguousarray(values.T) if transposed else values)


def _serial_note(residual: Residual) -> list[str]:
    if residual.whitened is None:
        return []
    observation, variable = residual.fit.data.sides
    return [
        f"Each {observation} depends on those before it, as in a time series (median autocorrelation "
        f"{residual.whitened.phi:.2f} at lag {residual.whitened.lag}), so each {variable} was prewhitened. "
        "If the order means nothing, give independent=True (--independent)."
    ]
