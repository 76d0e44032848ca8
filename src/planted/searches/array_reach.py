"""Roughly what a run would have found nine times in ten."""

import math

import numpy as np

from planted.lowrank.multiway_model import Fit
from planted.lowrank.multiway_terms import strength_behind
from planted.lowrank.strength import spike_behind
from planted.results import Reach
from planted.searches.submatrix import BlockSearch

NINE_IN_TEN = 1.3
"""The normal quantile."""
_UNFOLDING, _MESSAGE_PASSING, _PEELING = 1.2, 0.7, 1.6
"""Where each search starts to work, as a multiple of its order of magnitude (`benchmarks/arrays_power.py`)."""
_DIMENSION = 8


def spike_reach(fit: Fit, threshold: float, unfolded: bool = False) -> float:
    """The strength whose term clears `threshold` by its own fluctuation, in the paper's units."""
    cells, order = fit.cells, len(fit.sides)
    margin = NINE_IN_TEN * cells.echo * math.sqrt(order if cells.symmetric else 1)
    if unfolded:
        short = min(fit.sides)
        sides = [short, math.prod(fit.sides) // short]
        return strength_behind((threshold + margin) * cells.echo, cells, sides)[0] / cells.echo
    strength = strength_behind(threshold + margin, cells, fit.sides)[0]
    if order == 2:
        return strength
    # A tensor's search starts from its unfolding, which has a threshold of its own.
    return max(strength, _UNFOLDING * math.sqrt(cells.echo) * math.prod(fit.sides) ** 0.25 * cells.unit)


def rectangular_reach(sides: list[int], threshold: float) -> float:
    """The same for a matrix that is not symmetric, in noise spreads."""
    return spike_behind(threshold + NINE_IN_TEN, sides)[0]


def block_reach(search: BlockSearch, alpha: float) -> int | None:
    """The side of the smallest square block, raised by one noise spread, that is found and significant."""
    m, n = search.values.shape
    sides = np.arange(2, min(m, n) // 2 + 1)
    cells = sides * (sides - 1) / 2 if search.symmetric else sides**2
    z = np.sqrt(cells) * (1 - sides / m) * (1 - sides / n) - NINE_IN_TEN
    passes = (z > 0) & (z**2 / 2 > search.log_choices(sides, sides) - math.log(alpha))
    passes &= sides >= _MESSAGE_PASSING * (m * n) ** 0.25
    return int(sides[passes][0]) if passes.any() else None


def geometry_reach(n: int) -> Reach:
    """Peeling starts to work when a member's triangle sum is about the spread of an outsider's."""
    size = math.ceil(math.sqrt(_PEELING * n * math.sqrt(_DIMENSION)))
    if size > n:
        return Reach(f"This matrix is too small for the search to find a geometry in {_DIMENSION} dimensions.", {})
    text = f"This run would usually find a geometry in {_DIMENSION} dimensions among {size:,} rows or more."
    return Reach(text, {"size": size, "dimension": _DIMENSION})


def reach_of(beta: float | None = None, side: int | None = None) -> Reach:
    parts, limits = [], {}
    if beta is not None:
        parts.append(f"a component of strength {beta:.3g} or more (where 1 just shows in a large matrix)")
        limits["beta"] = beta
    if side is not None:
        parts.append(f"a block of {side:,} rows and columns or more, raised by one standard deviation")
        limits["size"] = side
    if not parts:
        return Reach("A block raised by one standard deviation is out of reach at this size.", {})
    return Reach(f"This run would usually find {', or '.join(parts)}.", limits)
