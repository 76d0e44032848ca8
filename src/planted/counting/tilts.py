"""What a group would do to its ties, as an exponential tilt of the null with strength t.

For members i and j on sides x_i, x_j in {+1, -1}, the log-likelihood ratio of a set S against the null is

    sum over ties in S of (same_ij if x_i = x_j, else opposite_ij)

Only signs have two sides.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.sparse.linalg import lsqr
from scipy.special import expit

from planted.data.ties import Floats, Ties

STRENGTHS = (0.25, 0.5, 1.0, 1.5, 2.0, 2.75, 4.0)
_FLOOR_STEPS = 25


class Tilt(NamedTuple):
    same: Floats
    opposite: Floats | None

    def along(self, ties: Ties, order: NDArray[Any], sides: NDArray[Any]) -> Floats:
        """The log ratio of the first k vertices of `order`, for each k from 1. `sides` has one entry a vertex."""
        rank = np.full(ties.n, len(order))
        rank[order] = np.arange(len(order))
        values = self.same
        if self.opposite is not None:
            values = np.where(sides[ties.u] == sides[ties.v], self.same, self.opposite)
        gains = np.bincount(np.maximum(rank[ties.u], rank[ties.v]), values, len(order) + 1)[:-1]
        return np.asarray(np.cumsum(gains))


def vertex_effects(ties: Ties, values: Floats) -> Floats:
    """The least-squares a of values_ij = a_i + a_j."""
    scale, mean = np.maximum(ties.degrees, 1) ** -0.5, values.mean()
    ends = np.c_[ties.u, ties.v].ravel()
    design = csr_array((scale[ends], ends, 2 * np.arange(len(ties) + 1)), (len(ties), ties.n))
    return np.asarray(mean / 2 + scale * lsqr(design, values - mean, atol=1e-5, btol=1e-5, iter_lim=200)[0])


def without_vertex_effects(ties: Ties, values: Floats) -> Floats:
    effects = vertex_effects(ties, values)
    return np.asarray(values - effects[ties.u] - effects[ties.v])


def positive_chances(signs: Ties) -> Floats:
    """Each tie's chance of being positive, from how positive its ends are, and never quite 0 or 1."""
    mean = signs.values.mean()
    fitted = signs.values - without_vertex_effects(signs, signs.values)
    fewer = np.minimum(signs.degrees[signs.u], signs.degrees[signs.v])
    return np.asarray((1 + (fewer * np.clip(fitted, -1, 1) + mean) / (fewer + 1)) / 2)


def sign_tilts(signs: Ties, chances: Any) -> list[Tilt]:
    """The odds of a positive tie rise by exp(2 t) within a faction, and fall by as much between two."""

    def log_ratio(t: float) -> Floats:
        return np.asarray(t * signs.values - np.log(chances * math.exp(t) + (1 - chances) * math.exp(-t)))

    return [Tilt(log_ratio(t), log_ratio(-t)) for t in STRENGTHS]


def faction_ratio(signs: Ties, members: NDArray[Any], sides: NDArray[Any]) -> float:
    """The best log ratio of a set's signs as factions, against the likeliest law logit P(positive) = a_i + a_j.

    No true a is likelier than the fitted one, so for each strength the ratio has mean at most 1 under them all.
    """
    inside = signs.where(signs.inside(members))
    if not len(inside):
        return 0.0
    vertices, ends = np.unique(np.r_[inside.u, inside.v], return_inverse=True)
    inside = Ties(len(vertices), ends[: len(inside)], ends[len(inside) :], inside.values)
    scale = inside.degrees**-0.5

    def loss(scaled: Floats) -> tuple[float, Floats]:
        effects = scale * scaled
        against = -inside.values * (effects[inside.u] + effects[inside.v])
        return np.logaddexp(0, against).sum(), -scale * inside.per_vertex(inside.values * expit(against))

    least = minimize(loss, np.zeros(inside.n), jac=True, method="L-BFGS-B", options={"ftol": 1e-12}).fun
    agree = inside.values * sides[vertices][inside.u] * sides[vertices][inside.v]
    return float(least - min(np.logaddexp(0, -2 * t * agree).sum() for t in STRENGTHS))


def above_floor(ties: Ties, logs: Floats) -> Floats:
    """The least-squares fit of log w_ij = log(c + exp(a_i + a_j)), where c is the least weight, by damped steps."""
    floor = logs.min()
    mean_excess = ties.per_vertex(logs - floor) / np.maximum(ties.degrees, 1)
    effects = np.log(np.maximum(np.expm1(np.minimum(mean_excess, 50)), 1e-3)) / 2
    for _ in range(_FLOOR_STEPS):
        index = effects[ties.u] + effects[ties.v]
        fitted = np.logaddexp(0, index)
        slope = np.exp(index - fitted)
        step = ties.per_vertex(slope * (logs - floor - fitted)) / np.maximum(ties.per_vertex(slope**2), 1e-9)
        effects += np.clip(step / 2, -1, 1)
    return np.asarray(floor + fitted)


def weight_tilts(scores: Ties, usual: Floats, strata: NDArray[Any]) -> list[Tilt]:
    """A tie's chance of its score z rises by exp(t z), against the `usual` scores of its own stratum."""
    sizes = np.bincount(strata)
    means = (np.log(np.bincount(strata, np.exp(t * usual)) / sizes)[strata] for t in STRENGTHS)
    return [Tilt(t * scores.values - mean, None) for t, mean in zip(STRENGTHS, means, strict=True)]
