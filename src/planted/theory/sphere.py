"""The uniform law on the unit sphere of R^d: its caps, and the signed triangle that they make.

Everything here is exact up to rounding, for d from 2 to 1e12. At d=1 the sphere is two points, and only
q=1/2 can be attained.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from planted.errors import InputError, real_number


def check_cap(q: float, d: float) -> None:
    """Refuse a density and a dimension that no cap has."""
    real_number("q", q, 0, 1, strict=True)
    if real_number("d", d, 1) < 2 and (d, q) != (1, 0.5):
        raise InputError(f"d must be at least 2, or 1 with a density of 1/2; got d={d:g} and density {q:g}")


def cap_threshold(q: float, d: float) -> float:
    """The t with P(<x,y> >= t) = q for independent uniform unit vectors x, y in R^d.

    >>> round(cap_threshold(0.3, 3), 12)
    0.4
    """
    check_cap(q, d)
    return 0.0 if d == 1 else float(cap_thresholds(q, d)) + 0.0


def cap_thresholds(q: ArrayLike, d: float) -> Any:
    """`cap_threshold` for an array of densities strictly between 0 and 1, unchecked, for d of at least 2."""
    x = -special.stdtrit(d - 1, q)
    return x / np.hypot(math.sqrt(d - 1), x)


def cap_mass(t: ArrayLike, d: float) -> Any:
    """P(<x,y> >= t), for d of at least 2: the inverse of `cap_threshold`."""
    return special.stdtr(d - 1, -math.sqrt(d - 1) * np.tan(np.arcsin(np.clip(t, -1, 1))))


def cap_density(u: ArrayLike, d: float) -> Any:
    """The density of <x,y> at u, for d of at least 2."""
    constant = special.poch((d - 1) / 2, 0.5) / math.sqrt(math.pi)
    return constant * np.exp(special.xlog1py((d - 3) / 2, -np.square(u)))


def signed_triangle_moment(q: float, d: float) -> float:
    """E (A_12 - q)(A_23 - q)(A_31 - q) in the spherical geometric graph, by a quadrature in which nothing cancels.

    >>> round(signed_triangle_moment(0.5, 2), 12)
    0.0625
    """
    t = cap_threshold(q, d)
    if d == 1:
        return 1 / 8
    # The variable is a = arcsin <x,y>. Two caps meet only from `low` on, and the mass lies within `high`.
    high = min(math.pi / 2, 14 / math.sqrt(d))
    half_angle = math.acos(abs(t))
    low = max(math.pi / 2 - 2 * half_angle, -high)
    cut = min(max(math.asin(t), low), high)
    total = 0.0
    for start, stop, weight, sign in ((low, cut, q, 1), (cut, high, 1 - q, -1)):
        nodes, masses = _tanh_sinh()
        a = start + (stop - start) * nodes
        c = math.pi / 4 - a / 2
        if abs(t) > 0.5:
            bracket = np.sin(half_angle - c) * np.sin(half_angle + c) / np.cos(c) ** 2
            kernel = np.maximum(bracket, 0) ** ((d - 2) / 2)
        else:
            kernel = np.exp(special.xlog1py((d - 2) / 2, -np.minimum((t / np.cos(c)) ** 2, 1)))
        tail = special.stdtr(d - 1, sign * math.sqrt(d - 1) * np.tan(a))
        total += weight * (stop - start) * float(masses @ (kernel * tail))
    return total / (2 * math.pi)


@cache
def _tanh_sinh() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A rule on [0, 1] that is not troubled by a root singularity at either end."""
    steps = np.arange(-100, 101) / 32
    inner = math.pi * np.sinh(steps)
    nodes = special.expit(inner)
    return nodes, math.pi / 32 * np.cosh(steps) * nodes * special.expit(-inner)
