"""Estimates with 95% intervals."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special


class Estimate(NamedTuple):
    """A measured `value` and its 95% interval."""

    value: float
    low: float
    high: float

    def __float__(self) -> float:
        return self.value

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


def proportion(events: NDArray[np.bool_]) -> Estimate:
    """The share of true `events`, with Clopper and Pearson's interval."""
    hits = int(np.count_nonzero(events))
    return share(hits, len(events))


def share(hits: float, trials: float) -> Estimate:
    low = special.betaincinv(hits, trials - hits + 1, 0.025) if hits > 0 else 0
    high = special.betaincinv(hits + 1, trials - hits, 0.975) if hits < trials else 1
    return Estimate(hits / trials, float(low), float(high))


def bounded_mean(values: NDArray[np.float64]) -> Estimate | None:
    """The mean of the `values` in [0, 1] that are not NaN, or None if all are."""
    values = values[~np.isnan(values)]
    if not len(values):
        return None
    return bounded(float(values.mean()), float(values.var()) / max(len(values) - 1, 1), len(values))


def bounded(mean: float, variance: float, trials: int) -> Estimate:
    """An interval in [0, 1]: that of a proportion with this variance (Korn and Graubard, 1998).

    It is widened to allow for an extreme that `trials` draws could have missed.
    """
    effective = mean * (1 - mean) / variance if variance > 1e-20 else 0
    _, low, high = share(mean * effective, effective) if effective > 0 else (mean, mean, mean)
    unseen = 1 - 0.025 ** (1 / trials)
    return Estimate(mean, min(low, mean * (1 - unseen)), max(high, mean + (1 - mean) * unseen))


def widened(estimate: Estimate, below: float, above: float, most: float = 1.0) -> Estimate:
    """Add an independent error with these half-widths, in quadrature (Zou and Donner, 2008)."""
    value, low, high = estimate
    low, high = value - math.hypot(value - low, below), value + math.hypot(high - value, above)
    return Estimate(value, max(low, 0.0), min(high, most))


def risk(level: Estimate, power: Estimate) -> Estimate:
    """Type I plus type II error, from independent estimates."""
    shifted = Estimate(*(level.value + (1 - each) for each in (power.value, power.high, power.low)))
    return widened(shifted, level.value - level.low, level.high - level.value, most=2.0)
