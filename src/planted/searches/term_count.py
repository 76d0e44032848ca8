"""How many rank-one terms of a tensor or a symmetric matrix are signal."""

import math
from collections.abc import Callable

import numpy as np

from planted.lowrank.multiway_model import Fit
from planted.searches.spike_tests import SpikeTest

NO_FLOOR = (
    "What is left after the components is not plain noise either: weaker structure goes on, with no floor in "
    "sight. Only the components that stand out against the whole of the variance are listed."
)
_MOST_OF_A_TENSOR, _MOST_OF_A_MATRIX = 8, 50


def room_for_terms(sides: list[int]) -> int:
    """The most terms that can be peeled off while the rest still says what the noise is."""
    return _MOST_OF_A_TENSOR if len(sides) > 2 else min(max(min(sides) // 4, 3), _MOST_OF_A_MATRIX)


def count_terms(
    start: Fit, first: SpikeTest, test: Callable[[Fit, SpikeTest], SpikeTest], most: int
) -> tuple[Fit, list[float], bool]:
    """Fit significant terms until what is left looks like noise.

    Returns the fit, each term's p-value, and whether noise was reached. Measuring the noise anew after each
    term lets a weak one show beside a strong one, but on real data it may never end. Then only the terms
    that would be significant with all of the variance counted as noise, or that end in a gap, are kept.
    """
    fit, found, pvalues = start, first, list[float]()
    plain, room = (start, pvalues), room_for_terms(start.sides)
    total = start.inner(start.residual, start.residual)
    while found.pvalues and fit.rank < most:
        left = 1.0 if fit.cells.known else start.inner(fit.residual, fit.residual) / total
        outright = found is first or found.clear or fit.cells.known
        outright |= fit.residual.ndim > 2 and found.size * math.sqrt(left) > first.threshold
        if not outright and fit.rank + len(found.pvalues) > room:
            return *plain, False
        fit, pvalues = fit.extended(found.factors), [*pvalues, *found.pvalues]
        if outright:
            plain = fit, pvalues
        if not fit.converged:
            return *plain, False
        if fit.exhausted or min(fit.sides) < 2:
            break
        found = test(fit, found)
    return fit, np.maximum.accumulate(pvalues).tolist(), True
