"""Roughly what a run would have found nine times in ten."""

import math

import numpy as np

from planted.lowrank.multiway_model import Fit
from planted.lowrank.multiway_terms import strength_behind
from planted.lowrank.strength import spike_behind
from planted.results import Reach
from planted.searches.submatrix import BlockSearch

_WOBBLE = 1.3
"""The normal quantile for nine times in ten."""


def spike_reach(fit: Fit, threshold: float, unfolded: bool = False) -> float:
    """The strength whose term clears `threshold` by its own fluctuation, in the paper's units."""
    cells, order = fit.cells, len(fit.sides)
    wobble = _WOBBLE * cells.echo * math.sqrt(order if cells.symmetric else 1)
    if unfolded:
        short = min(fit.sides)
        sides = [short, math.prod(fit.sides) // short]
        return strength_behind((threshold + wobble) * cells.echo, cells, sides)[0] / cells.echo
    strength = strength_behind(threshold + wobble, cells, fit.sides)[0]
    if order == 2:
        return strength
    # A tensor's search starts from its unfolding, which has a threshold of its own.
    return max(strength, 1.2 * math.sqrt(cells.echo) * math.prod(fit.sides) ** 0.25 * cells.unit)


def rectangular_reach(sides: list[int], threshold: float) -> float:
    """The same for a matrix that is not symmetric, in noise spreads."""
    return spike_behind(threshold + _WOBBLE, sides)[0]


def block_reach(search: BlockSearch, alpha: float) -> int | None:
    """The side of the smallest square block, raised by one noise spread, that is found and significant."""
    m, n = search.values.shape
    sides = np.arange(2, min(m, n) // 2 + 1)
    cells = sides * (sides - 1) / 2 if search.symmetric else sides**2
    z = np.sqrt(cells) * (1 - sides / m) * (1 - sides / n) - 1.3
    passes = (z > 0) & (z**2 / 2 > search.log_choices(sides, sides) - math.log(alpha))
    passes &= sides >= 0.7 * (m * n) ** 0.25
    return int(sides[passes][0]) if passes.any() else None


def geometry_reach(n: int) -> Reach:
    """Peeling starts to work when a member's triangle sum is about the spread of an outsider's."""
    size = math.ceil(math.sqrt(1.6 * n * math.sqrt(8)))
    if size > n:
        return Reach("This matrix is too small for the search to find a geometry in 8 dimensions.", {})
    text = f"This run would usually find a geometry in 8 dimensions among {size:,} rows or more."
    return Reach(text, {"size": size, "dimension": 8})


def reach_of(beta: float | None = None, side: int | None = None) -> Reach:
    parts, limits = [], {}
    if beta is not None:
        parts.append(f"a component of strength {beta:.3g} or more (in the spectral paper's units)")
        limits["beta"] = beta
    if side is not None:
        parts.append(f"a block of {side:,} rows and columns or more, raised by one standard deviation")
        limits["size"] = side
    if not parts:
        return Reach("A block raised by one standard deviation is out of reach at this size.", {})
    return Reach(f"This run would usually find {', or '.join(parts)}.", limits)
