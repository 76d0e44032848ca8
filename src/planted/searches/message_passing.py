"""Approximate message passing: from no knowledge of a group to a ranking that puts its members first."""

import math
from typing import NamedTuple

import numpy as np

from planted.counting.motifs import Motif
from planted.counting.residual import Residual, Vector, poisson_z


class Schedule(NamedTuple):
    """One run. `share` is the prior chance of membership, and mu rises geometrically over the `rounds`."""

    rounds: int
    share: float
    first_mu: float = 0.7
    last_mu: float = 3.0
    dropped: float = 0.004  # The lightest vertices, this share of the squared weight, are left out of the sums.
    noise: float = 0.0  # A restart adds a random field of this spread, which fades to nothing over the rounds,
    renewal: float = 0.2  # and draws this share of its variance afresh in each.


def pass_messages(
    residual: Residual,
    motif: Motif,
    schedule: Schedule,
    start: Vector,
    prior: Vector | float,
    rng: np.random.Generator | None = None,
) -> Vector:
    """Each vertex's log odds of belonging to a group rich in `motif`, up to a constant.

    From the field h = `start`, each round computes

        w = expit(logit(share) + prior + h),    s = sums(w) - b w_before,    h = mu (z(s) - mu / 2).

    The last is the log likelihood ratio of a z-score that lies mu up in members, and mu rises as a true group's would.
    Onsager's term b removes what comes back to a vertex of its own last weight, so that noise cannot feed on itself.
    For edges this is the method of Deshpande and Montanari (2015), "Finding hidden cliques of size sqrt(N/e) in
    nearly linear time"; for triangles the same steps are a heuristic.
    """
    base = math.log(schedule.share / (1 - schedule.share)) + prior
    field, before, slope = start, np.zeros(residual.n), np.zeros(residual.n)
    noise = rng.standard_normal(residual.n) if rng else 0.0
    spreads = np.linspace(schedule.noise, 0, schedule.rounds)
    for mu, spread in zip(np.geomspace(schedule.first_mu, schedule.last_mu, schedule.rounds), spreads, strict=True):
        if rng:
            noise = math.sqrt(1 - schedule.renewal) * noise + rng.normal(0, math.sqrt(schedule.renewal), residual.n)
            field = field + spread * noise
        weights = _without_lightest(1 / (1 + np.exp(-np.clip(base + field, -30, 30))), schedule.dropped)
        tally = motif.tally(residual, weights)
        sums = tally.sums - before * motif.onsager(residual, slope * weights * (1 - weights), before * weights)
        z, shift = poisson_z(sums, tally.conditional, tally.step), mu * np.sqrt(tally.conditional / tally.variance)
        before, field, slope = weights, shift * (z - shift / 2), shift * np.abs(z) / (np.abs(sums) + 1e-30)
    return prior + field


def _without_lightest(weights: Vector, share: float) -> Vector:
    ordered = np.sort(weights)
    running = np.cumsum(ordered * ordered)
    return np.asarray(weights * (weights >= ordered[np.searchsorted(running, share * running[-1])]))
