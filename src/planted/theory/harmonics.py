"""The centred cap kernel 1{<x,y> >= t} - q on the sphere: its eigenvalues, and its powers along paths."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray
from scipy import special

from planted.errors import InputError, whole_number
from planted.theory import checks
from planted.theory.sphere import cap_density, cap_mass, cap_threshold, signed_triangle_moment

Floats = NDArray[np.float64]

_MOST_TERMS = 2**21


def kernel_eigenvalues(q: float, d: int, degree: int) -> Floats:
    """The kernel's eigenvalue on the spherical harmonics of each degree from 0 to `degree`. Exact."""
    q, d = checks.sphere(q, d)
    degree = whole_number("degree", degree, 0, _MOST_TERMS)
    if d == 1:
        return np.where(np.arange(degree + 1) == 1, 0.5, 0.0)
    t = float(cap_threshold(q, d))
    first = float(cap_density(t, d)) * (1 - t) * (1 + t) / (d - 1)
    values = [0.0, first, first * t]
    for j in range(1, degree - 1):
        values.append(((2 * j + d) * t * values[-1] - j * values[-2]) / (j + d))
    return np.array(values[: degree + 1])


def multiplicity(d: int, degree: int) -> int:
    """The number of independent spherical harmonics of this degree on the unit sphere of R^d."""
    d, degree = whole_number("d", d, 1), whole_number("degree", degree, 0)
    return math.comb(degree + d - 1, degree) - (math.comb(degree + d - 3, degree - 2) if degree > 1 else 0)


def cycle_moment(q: float, d: int, length: int) -> float:
    """E of the product of (A_ij - q) around a cycle of the geometric graph. Exact."""
    q, d = checks.sphere(q, d)
    length = whole_number("length", length, 3, 100)
    if d == 1:
        return 0.5**length
    if d == 2:
        return _cycle_on_circle(Fraction(q), length)
    if length == 3:
        return float(signed_triangle_moment(q, d))
    if length == 4:
        return theta_moment(q, d, (2, 2))  # At small d and q the series would need millions of terms.
    return float(_trace_terms(q, d, length, 1e-11).sum())


def theta_moment(q: float, d: int, lengths: Sequence[int]) -> float:
    """The signed moment of two vertices joined by separate paths of these `lengths`, for d >= 2.

    Given the two ends, the paths are independent and each depends on their inner product u alone.
    """
    t = float(cap_threshold(q, d))
    angles, halves = _panels(t, d)
    u = np.sin(angles)
    paths = {1: (angles >= math.asin(t)) - q, 2: _two_steps(angles, halves, t, d)}
    paths |= {length: _many_steps(u, q, d, length) for length in set(lengths) - {1, 2}}
    weights = halves * _WEIGHTS * cap_density(u, d) * np.cos(angles) if d > 2 else halves * _WEIGHTS / math.pi
    return float((weights * np.prod([paths[length] for length in lengths], axis=0)).sum())


def _cycle_on_circle(q: Fraction, length: int) -> float:
    """Steps of at most q/2 turns close up if they sum to whole turns: an Irwin-Hall density, in rationals."""

    def density(x: Fraction) -> Fraction:
        terms = ((-1) ** j * math.comb(length, j) * (x - j) ** (length - 1) for j in range(int(x) + 1))
        return sum(terms, Fraction()) / math.factorial(length - 1)

    most = int(q * length / 2)
    closed = sum(density(Fraction(length, 2) - abs(turns) / q) for turns in range(-most, most + 1))
    return float(q ** (length - 1) * closed - q**length)


def _trace_terms(q: float, d: int, power: int, tolerance: float) -> Floats:
    """Multiplicity x eigenvalue^power for the degrees 1, 2, ..., until the rest is below `tolerance`."""
    count = 16
    while count <= _MOST_TERMS:
        values, degree = kernel_eigenvalues(q, d, count)[1:], np.arange(1.0, count + 1)
        growth = np.concatenate(([0], np.cumsum(np.log1p((d - 2) / degree[:-1]))))
        logs = np.log(2 + (d - 2) / degree) + growth + special.xlogy(power, np.abs(values))
        sizes = np.exp(logs)
        # Terms fall at least as fast as degree^-3, so the last half outweighs all that follows it.
        if sizes[count // 2 :].sum() <= tolerance * sizes.sum():
            terms: Floats = np.sign(values) ** power * sizes
            return terms
        count *= 2
    raise InputError(f"q={q:g} is too near 0 or 1 at d={d}: the series needs over {_MOST_TERMS:,} terms")


_NODES, _WEIGHTS = legendre.leggauss(16)
_RUNNING = legendre.legval(_NODES, legendre.legint(np.linalg.inv(legendre.legvander(_NODES, 15)), lbnd=-1))
"""`f @ _RUNNING` integrates f from -1 to each node."""


def _panels(t: float, d: int) -> tuple[Floats, Floats]:
    """Gauss nodes in arcsin(u), one row a panel, and the half-widths, which shrink toward each kink."""
    reach = min(math.pi / 2, 14 / math.sqrt(d) + abs(math.asin(t)))
    kinks = math.asin(t), math.pi / 2 - 2 * math.acos(abs(t))
    ends = sorted({-reach, reach, *(kink for kink in kinks if abs(kink) < reach)})
    graded = np.concatenate(([0], 0.5 ** np.arange(24, 4, -1), np.arange(1, 9) / 16))
    cuts = np.unique([[a + (b - a) * graded, b - (b - a) * graded] for a, b in pairwise(ends)])
    halves = np.diff(cuts)[:, None] / 2
    return cuts[:-1, None] + halves * (_NODES + 1), halves


def _two_steps(angles: Floats, halves: Floats, t: float, d: int) -> Floats:
    """The covariance of two caps whose centres have inner product sin(angle), from its derivative."""

    def running(values: Floats, halves: Floats) -> Floats:
        totals: Floats = halves[:, 0] * (values @ _WEIGHTS)
        return np.concatenate(([0], np.cumsum(totals)[:-1]))[:, None] + halves * (values @ _RUNNING)

    share = (t / np.maximum(np.sin(angles / 2 + math.pi / 4), 1e-150)) ** 2
    overlapping = share < 1
    slope = overlapping * np.exp((d - 2) / 2 * np.log1p(-share * overlapping)) / (2 * math.pi)
    above, below = cap_mass(np.sin(angles), d), cap_mass(-np.sin(angles), d)
    return running(slope * below, halves) - np.flip(running(np.flip(slope * above), np.flip(halves)))


def _many_steps(u: Floats, q: float, d: int, length: int) -> Floats:
    """The same for a longer path, as a sum of Gegenbauer polynomials."""
    total, before, current = np.zeros_like(u), np.ones_like(u), u
    for degree, term in enumerate(_trace_terms(q, d, length, 1e-7 if d < 5 else 1e-11).tolist(), 1):
        total += term * current
        before, current = current, ((2 * degree + d - 2) * u * current - degree * before) / (degree + d - 2)
    return total
