"""The plan for a correlation or covariance matrix whose number of samples is given."""

from planted.data import Array
from planted.engine import Options, Run
from planted.errors import one_of
from planted.lowrank.cells import as_dense
from planted.plans.findings import Findings, most_components
from planted.searches.array_reach import reach_of
from planted.searches.correlation import find_factors
from planted.searches.term_count import NO_FLOOR


def in_correlations(array: Array, options: Options, run: Run) -> Findings:
    assert options.samples is not None
    options.allow(("test", "samples", "max_groups"), "a correlation or covariance matrix")
    one_of("test, for a correlation or covariance matrix,", options.test, ("auto", "eigenvalue"))
    found = find_factors(as_dense(array).values, options.samples, run.alpha, most_components(options))
    assumed = (
        f"Tested as the correlations of {options.samples:,} independent Gaussian samples. Dependent samples, "
        "as in a time series, count for fewer, and heavy tails spread the eigenvalues: the raw data is the "
        "better input."
    )
    notes = [assumed] + [NO_FLOOR] * (not found.reached_noise)
    return Findings([found.test], reach_of(found.weakest), found.components, [], found.spectrum, notes)
