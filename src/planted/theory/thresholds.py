"""Where a rank-one spike becomes detectable as n grows, and what shows above that point.

Units are the spectral paper's. A rectangular matrix has noise of variance 1/sqrt(rows x columns).
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from planted.errors import InputError, real_number, whole_number


class Limits(NamedTuple):
    """The top eigenvalue or singular value, and each vector's squared overlap with the truth."""

    top: float
    squared_overlaps: tuple[float, float]


def beta_2nd(order: int) -> float:
    """Below this strength the symmetric model's second moment stays bounded (Theorem 3). Proved."""
    k = whole_number("order", order, 2, 1e12)
    if k == 2:
        return 1.0
    y = float(-special.lambertw(-2 / k * math.exp(-2 / k), -1).real) - 2 / k  # e^y - 1 = k y / 2
    return math.sqrt(y * math.exp(-k / 2 * math.log1p(-math.exp(-y))))


def lambda_2nd(order: int) -> float:
    """The same for the asymmetric model (Theorem 6). Proved."""
    return beta_2nd(order) * math.sqrt(order / 2)


def noise_norm(order: int) -> float:
    """mu_k, the limit of the symmetric noise's operator norm. Above it, that norm detects the spike."""
    from scipy.optimize import brentq

    k = whole_number("order", order, 2, 1e12)
    if k == 2:
        return 2.0
    x = float(brentq(lambda x: (1 + x) * math.log1p(x) / x**2 - 1 / x - 1 / k, 0.1, k * k, xtol=1e-14))
    return (k + x) * math.sqrt(2 / (k * (1 + x)))


def symmetric_rate(overlap: ArrayLike, beta: float, order: int) -> NDArray[np.float64]:
    """F_beta of eq. 23, at one overlap or many. The second moment grows like exp(n max F)."""
    u, beta, k = _overlaps(overlap), real_number("beta", beta), whole_number("order", order, 2)
    rate: NDArray[np.float64] = beta**2 * u**k / 2 + special.xlog1py(0.5, -u * u)
    return rate


def asymmetric_rate(overlaps: ArrayLike, strength: float) -> NDArray[np.float64]:
    """G_lambda of eq. 40. The last axis of `overlaps` has one entry a mode."""
    u, strength = _overlaps(overlaps), real_number("strength", strength, 0)
    if u.ndim == 0 or u.shape[-1] < 2:
        raise InputError("overlaps must have one entry for each of two or more modes")
    rate: NDArray[np.float64] = strength**2 * u.prod(axis=-1) + special.xlog1py(0.5, -u * u).sum(axis=-1)
    return rate


def _overlaps(values: ArrayLike) -> NDArray[np.float64]:
    u = np.asarray(values, dtype=np.float64)
    if not (np.abs(u) <= 1).all():
        raise InputError("an overlap must be between -1 and 1")
    return u


def spike_limits(beta: float, aspect: float = 1.0) -> Limits:
    """The limits for a spiked GOE matrix, or a spiked matrix with rows/columns = `aspect`. Asymptotic."""
    square = max(real_number("beta", beta, 0, 1e100), 1) ** 2
    a = math.sqrt(real_number("aspect", aspect, 0, strict=True))
    rows, columns = ((1 - square**-2) / (1 + side / square) for side in (a, 1 / a))
    return Limits(math.sqrt((square + a) * (1 + 1 / (a * square))), (rows, columns))


def unfolding_threshold(n: int, order: int, row_modes: int | None = None, *, symmetric: bool = True) -> float:
    """The strength above which the n^row_modes by n^(order - row_modes) unfolding shows the spike. Heuristic.

    By default the unfolding is the squarest one, which has the lowest threshold.
    """
    n, k = whole_number("n", n, 2, 1e9), whole_number("order", order, 2, 100)
    a = k // 2 if row_modes is None else whole_number("row_modes", row_modes, 1, k - 1)
    factor = math.sqrt(2 / math.factorial(k)) * (math.factorial(a) * math.factorial(k - a)) ** 0.25
    return float((factor if symmetric else 1) * n ** ((k - 2) / 4))


def unfolding_squared_overlap(n: int, order: int, beta: float, *, symmetric: bool = True) -> float:
    """The top singular vector's squared overlap when one mode makes the rows, at order >= 3. Heuristic."""
    threshold = unfolding_threshold(n, whole_number("order", order, 3), 1, symmetric=symmetric)
    return 1 - (threshold / max(real_number("beta", beta, 0), threshold)) ** 4


def trace_risk(beta: float) -> float:
    """The risk of rejecting when a spiked GOE matrix's trace exceeds beta/2. Exact at every n."""
    return math.erfc(real_number("beta", beta, 0) / 4)


def optimal_limit_risk(beta: float) -> float:
    """The least risk of any test of a spiked GOE matrix, which the log-determinant reaches. Asymptotic."""
    beta = real_number("beta", beta, 0)
    return math.erfc(math.sqrt(-math.log1p(-beta * beta)) / 4) if beta < 1 else 0.0


def second_moment_limit(beta: float, order: int = 2, *, symmetric: bool = True) -> float:
    """The limit of E0[L^2] as n grows (eqs. 28 and 29). It is infinite from the threshold on."""
    beta = real_number("beta", beta, 0)
    if beta >= (beta_2nd if symmetric else lambda_2nd)(order):
        return math.inf
    return 1 / math.sqrt(1 - beta ** (2 if symmetric else 4)) if order == 2 else 1.0
