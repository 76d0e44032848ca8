"""What the plans for arrays share: their findings, and the options that shape them."""

from dataclasses import dataclass, field, replace

import numpy as np

from planted.data import Array
from planted.engine import Options
from planted.errors import InputError, whole_number
from planted.lowrank.cells import Cells, Indices, in_paper_units, informative
from planted.lowrank.estimate import Estimate
from planted.lowrank.multilinear import Reals
from planted.lowrank.multiway_model import Fit
from planted.lowrank.multiway_terms import estimate_from
from planted.lowrank.nuisance import prepare
from planted.results import Component, Group, Reach, Spectrum, Test
from planted.searches.spike_tests import null_name

BLOCK_SHARE = 0.1
"""The block search's share of the level. Its bound is exponential, so a small share costs it little."""
_MOST_COMPONENTS = 50
_MOST_GROUPS = 10


@dataclass(frozen=True)
class Findings:
    tests: list[Test]
    reach: Reach | None
    components: list[Component] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    spectrum: Spectrum | None = None
    notes: list[str] = field(default_factory=list)
    estimate: Estimate | None = None


def nothing_to_test(name: str, null: str, notes: list[str]) -> Findings:
    test = Test(name, 0.0, None, 1.0, "none needed: nothing is left to test", null, accuracy="exact")
    reach = Reach("Nothing could have been found: the means and scales account for every cell.", {})
    return Findings([test], reach, notes=notes)


def prepared(array: Array, values: Reals, known_noise: bool, test: str) -> tuple[Fit | None, Findings]:
    """The multiway fit of the means and scales to `values`; or None, and the findings, if that leaves nothing."""
    cells = in_paper_units(values) if known_noise else informative(values)
    nothing = nothing_to_test(test, null_name(cells.known), list(cells.notes))
    if min(cells.values.shape) < 2:
        return None, nothing
    fit, removed = prepare(cells)
    nothing = replace(nothing, notes=[*cells.notes, removed])
    if fit.exhausted or min(fit.sides) < 2:
        return None, replace(nothing, estimate=estimate_from(array, fit))
    return fit, nothing


def most_components(options: Options) -> int:
    """The most components to fit. Listing fewer does not change them, so `max_groups` only raises this."""
    return max(_MOST_COMPONENTS, options.max_groups or 0)


def most_groups(options: Options) -> int:
    return _MOST_GROUPS if options.max_groups is None else options.max_groups


def block_options(cells: Cells, options: Options, least: int) -> tuple[int | None, Indices | None]:
    """The size that the user gave, and the rows that the user named, among those that are tested."""
    if options.size is not None and options.group is not None:
        raise InputError("give size (--size) or group (--group), not both")
    if options.group is None:
        return options.size and whole_number("size", options.size, least, len(cells.values) - 1), None
    rows = np.flatnonzero(np.isin(cells.kept[0], options.group))
    if not least <= len(rows) < len(cells.values):
        raise InputError(f"group must name at least {least} rows that vary, and not all of them; got {len(rows)}")
    return None, rows
