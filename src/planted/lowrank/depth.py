"""Depth: a level shared by a row's cells that the row's noise scales with, as in sequencing counts.

Such a level is a nuisance. One that leaves the noise alone is a general factor, and is signal.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from planted.lowrank.multilinear import Reals
from planted.lowrank.storage import Dense, Matrix

_FEW_LEVELS = 12
_LEAST_DISPERSION = 0.85
"""Counts vary at least as much as their mean. Ratings on a bounded scale vary less."""
_EVIDENT = 3.0
"""The standard errors that make a slope evident."""
_OPPOSED = 0.1
"""The share of the columns that may fall as a depth rises."""
_FEWEST_ROWS = 8
_LOADING_STEPS = 20
_SAMPLED_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Depth:
    """The nuisance is `levels[i] * loadings[j]`. For `counts` the levels are positive, with mean 1."""

    levels: Reals
    loadings: Reals
    counts: bool


class Lattice(NamedTuple):
    """Each column's cells are `zero` plus a whole number of `step`s."""

    zero: Reals | float
    step: Reals | float


WHOLE_NUMBERS = Lattice(0.0, 1.0)


def lattice_of(values: Reals) -> Lattice | None:
    """That of counts; or of counts that were shifted and scaled, if they are mostly zeros, which show the shift."""
    if not np.any(values[:1] % 1 > 0) and not np.any((values < 0) | (values % 1 > 0)):
        return WHOLE_NUMBERS
    zero = np.fmin.reduce(values, axis=0)
    if np.mean(values == zero) < 1 / 2:
        return None
    step = np.where(values > zero, values / 2 - zero / 2, np.inf).min(axis=0)
    with np.errstate(over="ignore", invalid="ignore"):
        steps = (values / 2 - zero / 2) / step
        return None if np.any(np.abs(steps - np.rint(steps)) > 1e-3) or np.any(steps > 1e6) else Lattice(zero, 2 * step)


def depth_of_counts(counts: Matrix, means: Reals, spreads: Reals) -> Depth | None:
    """The product of the margins, if it describes these whole numbers. `counts` has been divided by `spreads`.

    The level is a row's total, given which Poisson counts have exactly that mean.
    """
    n, p = counts.shape
    loadings = means / spreads
    if min(n, p) < 3 or not _shared(counts, loadings, means):
        return None
    levels = counts.times(spreads) / means.sum()
    loadings = counts.transposed_times(np.ones(n)) / levels.sum()
    residual = counts.minus(levels[:, None], loadings[:, None])
    squares = residual.squares(0)
    kept = (1 - loadings**2 / (loadings @ loadings)) * (1 - levels @ levels / levels.sum() ** 2)
    dispersion = float(np.median(squares * spreads**2 / np.maximum(n * means * kept, 1e-300)))
    error = math.sqrt(2 * (math.pi / 2) / (n * p))  # Of a median of p variances.
    if dispersion < min(_LEAST_DISPERSION, 1 - 3 * error):
        return None
    noise = residual.scaled(columns=1 / np.sqrt(np.maximum(squares, 1e-300))).squares(1)
    slope, slope_error = _slope(levels, noise / max(noise.mean(), 1e-300))
    poisson = dispersion < 1 + 3 * error and slope + 2 * slope_error > 1
    # The variance of counts grows at least in proportion to their level, and that of scores not at all.
    return Depth(levels, loadings, True) if slope > 1 / 2 or poisson else None


def depth_of_measurements(centred: Dense) -> Depth | None:
    """A level that explains most of the differences in the rows' noise, in standardised columns.

    Level and noise are measured on different halves of the columns, since in skewed noise a row's own mean and
    spread go together by chance.
    """
    values = centred.cells
    n, p = values.shape
    if p < 4 or n < _FEWEST_ROWS:
        return None
    total = values.sum(axis=1)
    others = total @ values - centred.squares(0)
    correlations = others / np.sqrt(np.maximum((total @ total - 2 * others - n) * n, 1e-300))
    if np.mean(correlations * math.sqrt(n) < -_EVIDENT) > _OPPOSED or others.sum() <= 0:
        return None
    if np.median(correlations) < correlations.mean() / 3:  # A few columns share it, as those of a block do.
        return None
    levels, noises = [], []
    for half in (values[:, ::2], values[:, 1::2]):
        level = half.mean(axis=1)
        slopes = level @ half / max(level @ level, 1e-300)
        residual = np.abs(half - np.outer(level, slopes))
        levels.append(level)
        noises.append((residual / np.maximum(residual.mean(axis=0), 1e-300)).mean(axis=1))
    between = np.cov([*levels, *noises])
    (first, first_error), (second, second_error) = _slope(levels[0], noises[1]), _slope(levels[1], noises[0])
    # The two slopes are one piece of evidence where the halves agree, and two where they do not.
    overlap = math.prod(max(_correlation(between, at, at + 1), 0) for at in (0, 2))
    evident = first + second > _EVIDENT * math.hypot(first_error, second_error) * math.sqrt(1 + overlap)
    follows = (between[0, 3] + between[1, 2]) / 2
    if not evident or follows**2 < between[0, 1] * between[2, 3] / 2 or _are_ratings(values):
        return None
    # Each column is compared with the others alone, so that its own noise does not lift its loading.
    loadings = np.maximum(others, 0)
    for _ in range(_LOADING_STEPS):
        share = loadings / loadings.sum()
        loadings = np.sqrt(loadings * np.maximum(others, 0) / np.maximum(1 - share, 1 / 2))
    return Depth(values @ loadings / (loadings @ loadings), loadings, False)


def _shared(counts: Matrix, loadings: Reals, means: Reals) -> bool:
    """Whether the columns in general rise with the level of the others, the lighter half of them too.

    A raised block gives its rows a level, but only its own columns follow that, and they are the heavy ones.
    """
    n, total, centred = counts.shape[0], loadings @ loadings, counts.times(loadings)
    centred -= centred.mean()
    others = counts.transposed_times(centred) / n - loadings
    variances = np.maximum(centred @ centred / n - 2 * loadings * others - loadings**2, 1e-300)
    elasticities = others * (total - loadings**2) / (variances * loadings)
    z = (loadings @ others) * math.sqrt(n / max(2 * (total**2 - np.sum(loadings**4)), 1e-300))
    least = (loadings @ others) / (centred @ centred / n) / 3
    light = elasticities[np.argsort(means)[: (len(means) + 1) // 2]]
    return bool(z > 2 and min(elasticities.mean(), light.mean() + _EVIDENT * light.std() / len(light) ** 0.5) > least)


def _slope(x: Reals, y: Reals) -> tuple[float, float]:
    """The least-squares slope of y on x, and its standard error."""
    x, y = x - x.mean(), y - y.mean()
    spread = max(float(x @ x), 1e-300)
    slope = float(x @ y) / spread
    return slope, float(np.linalg.norm(y - slope * x)) / math.sqrt(spread * max(len(x) - 2, 1))


def _correlation(covariances: Reals, a: int, b: int) -> float:
    return float(covariances[a, b]) / max(math.sqrt(covariances[a, a] * covariances[b, b]), 1e-300)


def _are_ratings(values: Reals) -> bool:
    """Whether most columns have a few levels and vary less than counts. A floor alone makes their noise grow."""
    ordered = np.sort(values[:: 1 + len(values) // _SAMPLED_ROWS], axis=0)
    steps = np.diff(ordered, axis=0) > 1e-9
    few = steps.sum(axis=0) < _FEW_LEVELS
    if few.mean() <= 1 / 2:
        return False
    gaps = np.where(steps, np.diff(ordered, axis=0), np.inf).min(axis=0)
    ranks = np.maximum((values[:, few] - ordered[0, few]) / gaps[few], 0)
    levels = ranks.sum(axis=1) / max(ranks.sum(), 1e-300)
    residual = ranks - np.outer(levels, ranks.sum(axis=0))
    return bool((residual**2).sum() < _LEAST_DISPERSION * ranks.sum() * (1 - 1 / few.sum()))
