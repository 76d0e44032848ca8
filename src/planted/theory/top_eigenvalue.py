"""The test on the largest eigenvalue of a spiked GOE matrix, at finite n.

Reduce the matrix to tridiagonal form, starting from the spike's direction. The entries are independent, and
only the first feels the spike. All eigenvalues lie below x exactly when every pivot of x I - X is positive.
Taken from the last row up, the pivots are a Markov chain, whose density is carried here on a grid.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from planted.errors import real_number, whole_number
from planted.theory import checks
from planted.theory.tracy_widom import goe_scaling, tracy_widom

_LARGEST = 4000
"""Above this n, power is read off the chain of this size at the same n^(1/3) log(beta)."""


def eigenvalue_critical_value(n: int, alpha: float = 0.05) -> float:
    """The value that a GOE matrix's top eigenvalue exceeds with probability near `alpha`, by Tracy-Widom."""
    centre, scale = goe_scaling(whole_number("n", n, 2))
    return centre + scale * float(tracy_widom.isf(real_number("alpha", alpha, 0, 1, strict=True)))


def eigenvalue_power(n: int, beta: float, alpha: float = 0.05) -> float:
    """The chance that the top eigenvalue exceeds `eigenvalue_critical_value`, for n >= 20.

    It is the finite-n law, to about 0.002, up to n = 4000, and the critical window's scaling beyond.
    """
    n, beta = whole_number("n", n, 20), real_number("beta", beta, 0)
    size = min(n, _LARGEST)
    beta = math.exp(min(special.xlogy((n / size) ** (1 / 3), beta), 10))
    room, mass = _last_pivot(size, real_number("alpha", alpha, 1e-9, 0.5))
    return min(1.0, float(1 - mass @ special.ndtr((room - beta) * math.sqrt(size / 2))))


def weakest_spike(n: int, power: float = 0.9, alpha: float = 0.05) -> float:
    """The least beta at which `eigenvalue_power` reaches `power`. A hidden clique needs beta sqrt(n) rows."""
    alpha, power = checks.level_and_power(alpha, power)
    if eigenvalue_power(n, 0, alpha) >= power:
        return 0.0
    return float(optimize.brentq(lambda beta: eigenvalue_power(n, beta, alpha) - power, 0, 10))


@lru_cache(maxsize=32)
def _last_pivot(n: int, alpha: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The law of the last pivot before its diagonal entry is taken off, where the others are positive."""
    x = eigenvalue_critical_value(n, alpha)
    step = min(0.5 / math.sqrt(n), 0.02)
    grid = np.arange(step / 2, x + 10 / math.sqrt(n), step)
    diagonal = np.exp(-n / 4 * (x - grid[:, None] - grid) ** 2) * step * math.sqrt(n / (4 * math.pi))
    half_square = n / 2 * np.outer(grid, grid)  # The next entry squared, over this pivot, is chi-square.
    log_half_square = np.log(half_square)
    first = max(n - int(12 * n ** (1 / 3)), 1)  # The chain forgets rows below this one.
    start = (x + math.sqrt(max(x * x - 4 * first / n, 0))) / 2
    mass = (np.arange(len(grid)) == int(start / step)).astype(np.float64)
    for freedom in range(first, n):
        if freedom < 12:  # The density is too narrow for the grid, so each cell takes its exact share.
            below = special.gammainc(freedom / 2, half_square + n / 4 * step * grid)
            taken = np.diff(below @ mass, prepend=0)
        else:
            density = np.exp(freedom / 2 * log_half_square - half_square - math.lgamma(freedom / 2))
            taken = density @ mass * step / grid
        mass = diagonal @ taken
    return x - grid, taken
