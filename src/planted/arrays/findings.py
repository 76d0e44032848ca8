"""What the plans for arrays share: their findings, and the options that shape them."""

from dataclasses import dataclass, field

import numpy as np

from planted.arrays.cells import Cells, Indices
from planted.arrays.estimate import Estimate
from planted.engine import Options
from planted.errors import InputError, whole_number
from planted.results import Component, Group, Reach, Spectrum, Test

BLOCK_SHARE = 0.1
"""The block search's share of the level. Its bound is exponential, so a small share costs it little."""
_MOST_COMPONENTS = 50
_MOST_GROUPS = 10


@dataclass(frozen=True)
class Findings:
    tests: list[Test]
    reach: Reach
    components: list[Component] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    spectrum: Spectrum | None = None
    notes: list[str] = field(default_factory=list)
    estimate: Estimate | None = None


def nothing_to_test(name: str, null: str, notes: list[str]) -> Findings:
    test = Test(name, 0.0, None, 1.0, "none needed: nothing is left to test", null)
    reach = Reach("Nothing could have been found: the means and scales account for every cell.", {})
    return Findings([test], reach, notes=notes)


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
