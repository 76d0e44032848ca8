"""The plan for a tensor: remove its means and scales, whiten any serial mode, and count its rank-one terms."""

from dataclasses import replace
from functools import partial

from planted.data import Array
from planted.engine import Options, Run
from planted.lowrank.multiway_terms import describe, estimate_from
from planted.lowrank.serial_modes import prewhitened, restored
from planted.lowrank.wild import without_wild_cells
from planted.plans.findings import Findings, most_components, prepared
from planted.searches.array_reach import reach_of, spike_reach
from planted.searches.spike_tests import tensor_spike
from planted.searches.term_count import NO_FLOOR, count_terms


def in_tensor(array: Array, options: Options, run: Run) -> Findings:
    name, most = "operator-norm" if options.test == "auto" else options.test, most_components(options)
    values, wild = (array.values, []) if options.known_noise else without_wild_cells(array)
    fit, said = prepared(array, values, options.known_noise, name)
    if fit is None:
        return replace(said, notes=[*wild, *said.notes])
    start, phis, serial = prewhitened(fit, run.stream("prewhitening"))
    spike = partial(tensor_spike, run=run, name=name, filtered=next(iter(phis), None))
    first = spike(start)
    final, pvalues, floor = count_terms(start, first, lambda rest, last: spike(rest, earlier=last), most)
    reach = reach_of(spike_reach(start, first.threshold, name == "unfolding"))
    components = describe(final, pvalues)
    if phis:
        final, components = restored(fit, final, phis, components)
    notes = [*wild, *said.notes, *serial] + [NO_FLOOR] * (not floor)
    return Findings([first.test], reach, components, [], None, notes, estimate_from(array, final))
