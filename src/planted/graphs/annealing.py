"""Message passing: from no knowledge of a group to a ranking that puts its members first."""

import math

import numpy as np

from planted.graphs.motifs import Motif
from planted.graphs.residual import Residual, Vector, surprise


def anneal(
    residual: Residual,
    motif: Motif,
    rounds: int,
    share: float,
    hint: Vector,
    prior: Vector | float,
    negligible: float = 0.004,
) -> Vector:
    """Each vertex's log odds of belonging to a group rich in `motif`, up to a constant.

    Every round weighs a vertex by the chance that it is a member, given its signed sum under the last
    weights. That chance assumes a group of the given `share` of the vertices, whose sums lie mu standard
    deviations up, and mu rises from round to round as a true group's would. A vertex's weight comes back to
    it through its neighbours' weights; subtracting that echo (Onsager's term) stops noise from feeding on
    itself. `hint` gives the first log odds, and `prior` is added to those of every round. The lightest
    vertices, a `negligible` share of the squared weight, are left out to shorten the sums.
    """
    base = math.log(share / (1 - share)) + prior
    field, before, slope = hint, np.zeros(residual.n), np.zeros(residual.n)
    for mu in np.geomspace(0.7, 3.0, rounds):
        weights = _without_lightest(1 / (1 + np.exp(-np.clip(base + field, -30, 30))), negligible)
        tally = motif.tally(residual, weights)
        sums = tally.sums - before * motif.echo(residual, slope * weights * (1 - weights), before * weights)
        z, shift = surprise(sums, tally.given, tally.jump), mu * np.sqrt(tally.given / tally.variance)
        before, field, slope = weights, shift * (z - shift / 2), shift * np.abs(z) / (np.abs(sums) + 1e-30)
    return prior + field


def _without_lightest(weights: Vector, share: float) -> Vector:
    ordered = np.sort(weights)
    running = np.cumsum(ordered * ordered)
    return np.asarray(weights * (weights >= ordered[np.searchsorted(running, share * running[-1])]))
