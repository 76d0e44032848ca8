"""What matrices and tensors share: choosing the plan that suits the array, and stating the result."""

from dataclasses import replace

import numpy as np

from planted.data import Array
from planted.engine import Options, Run, compare, conclude
from planted.errors import InputError
from planted.lowrank.cells import as_dense, twins
from planted.lowrank.wild import without_wild_cells
from planted.nulls.noise import Shuffles
from planted.nulls.supplied import Supplied
from planted.plans.correlation import in_correlations
from planted.plans.findings import Findings, most_components
from planted.plans.matrix import in_variables
from planted.plans.symmetric import in_symmetric
from planted.plans.tensor import in_tensor
from planted.results import Result
from planted.searches.supplied import SuppliedSearch, supplied_search

_SUPPLIED_DRAWS = 199


def detect_in_array(array: Array, options: Options, run: Run) -> Result:
    """Test a matrix or a tensor for low-rank terms and raised blocks."""
    values = array.values
    search = supplied_search(options.test, run.seed)
    if options.null != "auto" and not search:
        raise InputError("for a matrix or a tensor, a null of your own needs a test of your own")
    found = _supplied(array, search, options, run) if search else _in_long_modes(array, options, run)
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
        return _in_cells(array, options, run)
    labels = tuple(given for mode, given in enumerate(array.labels) if mode not in short)
    squeezed = Array(array.values.squeeze(tuple(short)), labels)
    if squeezed.values.ndim == 2 and options.test != "auto":
        options = replace(options, test="eigenvalue")
    found = _in_long_modes(squeezed, options, run)
    for mode in short:
        for component in found.components:
            component.factors.insert(mode, [1.0])
            component.overlap.insert(mode, 1.0)
    return replace(found, estimate=found.estimate and found.estimate.with_short_modes(array, short))


def _in_cells(array: Array, options: Options, run: Run) -> Findings:
    if options.samples:
        return in_correlations(array, options, run)
    if array.values.ndim > 2:
        options.allow(("test", "known_noise", "max_groups"), "a tensor")
        return in_tensor(array, options, run)
    if options.test == "auto":
        options.allow([name for name in options.given() if name != "beta"], "a matrix with test auto")
    symmetric = _is_symmetric(array)
    if options.test in ("geometry", "trace", "log-determinant") and not symmetric:
        raise InputError(f"the {options.test} test needs a symmetric matrix")
    if symmetric or options.known_noise:
        allowed = [name for name in options.given() if name not in ("variables", "covariates")]
        options.allow(allowed, "a matrix with known_noise" if options.known_noise else "a symmetric matrix")
        return in_symmetric(as_dense(array), options, run)
    return in_variables(array, options, run)


def _is_symmetric(array: Array) -> bool:
    """One wild cell does not break the symmetry."""
    values = array.values
    if values.shape[0] != values.shape[1]:
        return False
    if array.is_sparse:
        return bool(abs(values - values.T).max() <= 1e-6 * abs(values).max())
    return twins(values) == (0, 0) or twins(without_wild_cells(array)[0]) == (0, 0)


def _supplied(array: Array, search: SuppliedSearch, options: Options, run: Run) -> Findings:
    """A user's statistic gets the cells as they are, and so does the null."""
    null = Shuffles() if options.null == "auto" else options.null
    fitted = Supplied.of(null, as_dense(array).values, run.stream("start of null draws"))
    return Findings(compare(fitted, search, run, "null draws", _SUPPLIED_DRAWS).tests(), None)
