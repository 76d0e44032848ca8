"""The parameter rules that the geometric formulas share."""

from planted.errors import real_number, whole_number
from planted.theory.sphere import check_cap

LARGEST = 1e18
"""Up to this size and dimension, every product in the formulas stays within floating point."""


def density(q: float) -> float:
    return real_number("q", real_number("q", q, 0, 1, strict=True), 1e-15)


def sphere(q: float, d: int) -> tuple[float, int]:
    q, d = density(q), whole_number("d", d, 1, LARGEST)
    check_cap(q, d)
    return q, d


def planted(n: int, k: int, d: int, q: float) -> tuple[int, int, int, float]:
    n = whole_number("n", n, 3, LARGEST)
    q, d = sphere(q, d)
    return n, whole_number("k", k, 0, n), d, q


def level_and_power(alpha: float, power: float) -> tuple[float, float]:
    alpha = real_number("alpha", alpha, 0, 1, strict=True)
    return alpha, real_number("power", power, alpha, 1, strict=True)
