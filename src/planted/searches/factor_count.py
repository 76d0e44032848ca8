"""How many factors a matrix of variables holds: add terms to the fit until what is left looks like noise."""

from dataclasses import dataclass, replace

import numpy as np

from planted.engine import Run
from planted.engine.evidence import CERTAIN
from planted.lowrank.factor_model import FactorModel
from planted.lowrank.factor_residual import Residual
from planted.lowrank.multilinear import Reals
from planted.lowrank.spectral import ends_in_gap, singular_pairs
from planted.searches.parallel_analysis import NullLaw
from planted.searches.term_count import room_for_terms

_FIRST_VALUES = 8
_TOGETHER = 1 / 3
"""Terms join the fit together if they have this share of the strongest one's excess. Its distortions have less."""
_SERIAL = 0.15
"""Beyond this autocorrelation the filters may split one factor in two, so terms join one at a time."""
_SAME_FILTER = (0.02, 0.1)
"""The autocorrelation may change by the first, plus the second times its distance from 1."""


@dataclass(frozen=True, eq=False)
class Step:
    """One test of a residual: its leading singular values and right vectors, and the significant ones' p-values.

    `null` is None where the bound has settled the matter.
    """

    residual: Residual
    sizes: Reals
    vectors: Reals
    pvalue: float
    pvalues: list[float]
    null: NullLaw | None


@dataclass(frozen=True, eq=False)
class Count:
    """The fit with every factor, their p-values, the first test, and whether noise was reached."""

    fit: FactorModel
    pvalues: list[float]
    first: Step
    last: Residual
    reached_noise: bool


def count_factors(start: Residual, run: Run, most: int) -> Count:
    """The counterpart of `count_terms`, with the same rule for data that have no noise floor."""
    step = first = _tested(start, run, most, None)
    fit, pvalues, guide = start.fit, list[float](), first.null
    room, sure, reached_noise = room_for_terms(fit.sides), 0, True
    while step.pvalues:
        count = len(step.pvalues)
        if step.residual.whitened and step.residual.whitened.largest > _SERIAL:
            count = 1
        elif ends_in_gap(step.sizes, count):
            sure = fit.rank + count
        if fit.rank + count > max(room, sure):
            plain = first if first.null else _tested(start, run, most, None, by_bound=False)
            if len(plain.pvalues) < fit.rank + count and fit.rank:
                fit, pvalues, reached_noise = *_plain_fit(fit, pvalues, sure, plain), False
                break
            first, sure = replace(first, null=plain.null), len(plain.pvalues)
        excess = step.sizes[:count] ** 2 - min(step.residual.edge.centre, step.sizes[count - 1]) ** 2
        count = int(np.count_nonzero(excess >= _TOGETHER * excess[0]))
        fit, pvalues = fit.extended(step.vectors[:, :count], step.residual.phi), [*pvalues, *step.pvalues[:count]]
        if fit.exhausted or fit.rank >= most:
            break
        step = _tested(_residual_at_its_filter(fit, run), run, most - fit.rank, guide)
        fit, guide = step.residual.fit, step.null or guide
    last = step.residual if step.residual.fit is fit else Residual.of(fit, run.stream("filter", fit.rank))
    return Count(fit, np.maximum.accumulate(pvalues).tolist(), first, last, reached_noise)


def _plain_fit(fit: FactorModel, pvalues: list[float], sure: int, plain: Step) -> tuple[FactorModel, list[float]]:
    """Only the terms that stand out against the whole variance, or that end in a gap."""
    rank = len(plain.pvalues)
    if rank > fit.rank:
        return plain.residual.fit.extended(plain.vectors[:, :rank], fit.phi), [*pvalues, *plain.pvalues[fit.rank :]]
    rank = min(max(rank, sure, 1), fit.rank)
    return fit.shortened(rank), pvalues[:rank]


def _residual_at_its_filter(fit: FactorModel, run: Run) -> Residual:
    """Factors hide the noise's autocorrelation, so it is measured again after each, and the fit follows it."""
    for _ in range(3):
        residual = Residual.of(fit, run.stream("filter", fit.rank))
        if abs(residual.phi - fit.phi) < _SAME_FILTER[0] + _SAME_FILTER[1] * (1 - abs(residual.phi)):
            break
        fit = fit.extended(fit.loadings[:, :0], residual.phi)
    return residual


def _tested(residual: Residual, run: Run, most: int, guide: NullLaw | None, *, by_bound: bool = True) -> Step:
    """The first factor needs only the level. Each later one must clear it by a null spread more, which noise does
    less than once in a hundred times, so that the count is seldom too high."""
    matrix, longest = residual.matrix, min(most + 1, *residual.fit.sides)
    sizes, vectors = residual.top
    size, null = float(sizes[0]), None
    if by_bound and not residual.has_limit_law and residual.is_certain:
        pvalue_of, threshold = residual.bound, residual.size_at(1 / CERTAIN)
    else:
        null = (guide and guide.moved_to(residual)) or NullLaw.of(residual, size, run)
        pvalue_of, threshold = null.pvalue, null.threshold(run.alpha) + null.spread
    pvalue = pvalue_of(size)
    if pvalue > run.alpha or (residual.fit.rank and size < threshold):
        return Step(residual, sizes, vectors, pvalue, [], null)
    while len(sizes) < longest and (len(sizes) == 1 or sizes[-1] >= threshold):
        sizes, vectors = singular_pairs(matrix, min(max(_FIRST_VALUES, 3 * len(sizes)), longest))
    later = [pvalue_of(value) for value in sizes[1:most].tolist() if value >= threshold]
    return Step(residual, sizes, vectors, pvalue, [pvalue, *(value for value in later if value <= run.alpha)], null)
