"""Recognising symmetric matrices that were computed from samples: correlations, covariances and distances.

Their cells depend on each other, and a test for independent cells would take that for structure.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import linalg

from planted.lowrank.cells import twins
from planted.lowrank.multilinear import Reals
from planted.results import Component

_INDEPENDENT = "If its cells are independent measurements after all, say so with independent=True (--independent)"
NEEDS_SAMPLES = (
    "this looks like a correlation or covariance matrix. Its entries depend on each other, and how large an "
    "eigenvalue chance gives depends on the number of samples behind it: give that as samples (--samples N), "
    "or better, give the raw data, with one row a sample. To search it for a geometry, "
    "use test (--test) geometry. " + _INDEPENDENT
)
NEEDS_POINTS = (
    "this looks like a matrix of distances. Its entries depend on each other, so even points that are pure noise "
    "would show structure: give the points' coordinates, with one row a point. " + _INDEPENDENT
)
NEEDS_DIAGONAL = (
    "this looks like a matrix of correlations or covariances without its diagonal. Its entries depend on each "
    "other: give the raw data, with one row a sample, or the whole matrix and the number of samples behind it "
    "(--samples N). " + _INDEPENDENT
)
_SKEW_SPREAD = 2.0
"""The spread of the skewness of independent cells' eigenvalues, times their number."""
LARGEST_CORRELATION = 1.001
"""Allowing for rounding."""
GEOMETRY_BY_CONSTRUCTION = (
    "This looks like a correlation or covariance matrix. Its entries are inner products of the samples, so "
    "even unrelated variables form a geometry, with as many dimensions as there are samples."
)


class Schedule(NamedTuple):
    """What counts as dependent, chosen on the noise of `benchmarks/arrays_level.py`."""

    plain_skew: float = 4.5  # The skewness of the eigenvalues that is refused, in its own spreads,
    trimmed_one_in: int = 25  # with these left off at either end.
    unit_diagonal: float = 0.06  # A constant diagonal this near to 1 is that of correlations.
    all_explained: float = 0.99  # Components with this share of the variance leave no noise.
    detour: float = 1.01  # A rounded distance may pass the way round by this factor,
    third_points: int = 20  # which is checked through so many points.
    rounding: float = 0.01  # Cells may be rounded to this,
    most_slack: float = 0.3  # which excuses negative eigenvalues down to this,
    slack_with_diagonal: float = 0.1  # or to this, if the diagonal varies.
    on_floor: float = 0.1  # With more than this share of cells at the least value, they are weights.
    triangle_spreads: float = 1.5  # The signed triangles of correlations are so many spreads above 0.


SCHEDULE = Schedule()


def looks_like_covariance(values: Reals) -> bool:
    """Whether a matrix is symmetric and is a Gram matrix, or would be but for rounding or its diagonal."""
    if values.ndim != 2 or twins(values) != (0, 0):
        return False
    if _is_gram(values):
        return True
    # One missing pair is enough to hide it, so the variables that have all their pairs are judged alone.
    gaps = np.isnan(np.fmax(values, values.T)) & ~np.eye(len(values), dtype=bool)
    whole = np.flatnonzero(~np.triu(gaps).any(axis=1))
    return 3 <= len(whole) < len(values) and not is_hollow(values) and _is_gram(values[np.ix_(whole, whole)])


def normalised(values: Reals) -> tuple[Reals, Reals, bool]:
    """The correlations of the variables that vary, every variable's spread, and if the diagonal gave them."""
    values, diagonal = np.fmax(values, values.T), np.diag(values)
    used = bool(np.all(diagonal >= 0) and diagonal.any())
    spreads = np.sqrt(diagonal) if used else np.ones(len(values))
    varies = (spreads > 0) | np.nan_to_num(values).any(axis=1)
    spreads = np.where(varies & (spreads == 0), 1e-150, spreads)
    kept = np.flatnonzero(varies & (np.count_nonzero(~np.isnan(values), axis=1) > 1))
    with np.errstate(over="ignore"):
        matrix = values[np.ix_(kept, kept)] / spreads[kept] / spreads[kept, None]
    np.fill_diagonal(matrix, 1)
    chosen = np.zeros(len(values))
    chosen[kept] = spreads[kept]
    return matrix, chosen, used and bool(np.ptp(diagonal) > 0 or abs(diagonal[0] - 1) < SCHEDULE.unit_diagonal)


def is_hollow(values: Reals) -> bool:
    """Whether the diagonal is blank or zero."""
    return not np.nan_to_num(np.diag(values)).any()


def dependence_allowance(standardised: Reals) -> tuple[float, str | None]:
    """How far dependence may have widened the spectrum, as a share of its edge; and the refusal, if that is plain.

    Independent cells give a symmetric bulk of eigenvalues. To first order, a bulk of unit variance and skewness s
    ends at 2 + s. Inner products are skewed upward, and distances downward.
    """
    skew = _bulk_skewness(linalg.eigvalsh(standardised).astype(np.float64))
    plain = abs(skew) * len(standardised) > SCHEDULE.plain_skew * _SKEW_SPREAD
    return abs(skew), (NEEDS_DIAGONAL if skew > 0 else NEEDS_POINTS) if plain else None


def explained_by_dependence(values: Reals, components: list[Component]) -> str | None:
    """The refusal, if a hollow matrix's components are those that the distances or products of any points have."""
    if any(component.strength < 0 for component in components) and _could_be_distances(values):
        return NEEDS_POINTS
    explained = sum(component.variance_share for component in components if component.strength > 0)
    return NEEDS_DIAGONAL if explained > SCHEDULE.all_explained and len(components) > 1 else None


def _could_be_distances(values: Reals) -> bool:
    """Whether no entry is negative, and none passes the way round by a third point, even if they are squares."""
    roots = np.fmax(values, values.T)
    if np.nanmin(roots) < 0:
        return False
    roots = np.sqrt(roots)
    np.fill_diagonal(roots, 0)
    third_points = roots[:: 1 + len(roots) // SCHEDULE.third_points]
    return not any((roots > SCHEDULE.detour * (row + row[:, None])).any() for row in third_points)


def _bulk_skewness(eigenvalues: Reals) -> float:
    cut = 1 + len(eigenvalues) // SCHEDULE.trimmed_one_in
    bulk = eigenvalues[cut:-cut] - eigenvalues[cut:-cut].mean() if len(eigenvalues) >= 2 * cut + 4 else np.zeros(1)
    return float((bulk**3).mean() / bulk.std() ** 3) if bulk.std() > 1e-4 * eigenvalues.std() else 0.0


def _is_gram(values: Reals) -> bool:
    matrix, _, diagonal_used = normalised(values)
    if len(matrix) < 2 or np.nanmax(np.abs(matrix)) > LARGEST_CORRELATION:
        return False
    links = matrix[~np.eye(len(matrix), dtype=bool)]
    if not np.fmax.reduce(links) > np.fmin.reduce(links):
        return False
    matrix = np.nan_to_num(matrix)
    if diagonal_used:
        slack = 1e-4 * math.sqrt(len(matrix)) * float(np.nanstd(links)) + 1e-15 * len(matrix)
        if _positive(matrix, slack):
            return True
    # Only a blanked diagonal excuses eigenvalues that no Gram matrix has.
    if np.ptp(np.diag(values)) > 0 and not _positive(matrix, SCHEDULE.slack_with_diagonal):
        return False
    if np.count_nonzero(links == np.nanmin(links)) > max(len(links) * SCHEDULE.on_floor, 4):
        return False
    if not _positive(matrix, min(SCHEDULE.rounding * math.sqrt(len(matrix)), SCHEDULE.most_slack)):
        return False
    matrix -= np.nanmean(links)
    np.fill_diagonal(matrix, 0)
    eigenvalues = linalg.eigvalsh(matrix.astype(np.float32)).astype(np.float64)
    spread = float(np.nanstd(links))
    return _has_sampling_triangles(eigenvalues, spread)


def _has_sampling_triangles(eigenvalues: Reals, spread: float) -> bool:
    """Whether the signed triangles are positive, as those of sample correlations of this size would be.

    A triangle of independent entries has mean 0 and deviation spread^3. One of correlations has mean spread^4.
    """
    noise = math.sqrt(math.comb(len(eigenvalues), 3))
    return bool(noise * spread > 1 and (eigenvalues**3).sum() / 6 > SCHEDULE.triangle_spreads * noise * spread**3)


def _positive(matrix: Reals, slack: float) -> bool:
    return bool(linalg.lapack.dpotrf(matrix + slack * np.eye(len(matrix)))[1] == 0)
