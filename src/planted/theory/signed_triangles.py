"""The signed-triangle statistic T (eq. 6 of the geometry paper): its moments, its power and its reach."""

import math
from bisect import bisect_left
from fractions import Fraction
from typing import Any, NamedTuple

from scipy import special

from planted.errors import real_number, whole_number
from planted.theory import checks
from planted.theory.harmonics import cycle_moment
from planted.theory.moments import signed_moment

_DIAMOND = (0, 1), (0, 2), (1, 2), (1, 3), (2, 3)


class Moments(NamedTuple):
    mean: float
    variance: float


class Cumulants(NamedTuple):
    mean: float
    variance: float
    third: float
    fourth: float


def triangle_statistic(graph: Any, q: float | None = None) -> float:
    """T, the sum over all triples of (A_ij - q)(A_jk - q)(A_ki - q), for a network. Exact.

    `graph` is anything that `planted.read` takes. Under G(n,q), T has the `triangle_null_cumulants`. Without `q` it is
    centred at the network's own density, and has the `triangle_gnm_moments` among the networks with as many edges.

    >>> import networkx
    >>> triangle_statistic(networkx.complete_graph(5), q=0.5)
    1.25
    """
    from planted.api import as_network
    from planted.counting.triangles import signed_triangles

    q = None if q is None else real_number("q", q, 0, 1)
    graph = as_network(graph)
    return signed_triangles(graph, graph.density if q is None else q)


def triangle_null_cumulants(n: int, q: float) -> Cumulants:
    """The first four cumulants of T under G(n,q). Exact."""
    n, q = whole_number("n", n, 3, checks.LARGEST), checks.density(q)
    v, s = q * (1 - q), 1 - 2 * q
    variance = math.comb(n, 3) * v**3
    fourth = variance * ((1 - 3 * v) ** 3 - 3 * v**3) + math.comb(n, 4) * (24 * v**6 + 36 * v**5 * s**2)
    return Cumulants(0.0, variance, variance * s**3, fourth)


def triangle_gnm_moments(n: int, m: int) -> Moments:
    """The mean and variance of T, centred at q = m/C(n,2), among the graphs with m edges. Exact."""
    n = whole_number("n", n, 3, checks.LARGEST)
    pairs = math.comb(n, 2)
    q = Fraction(whole_number("m", m, 0, pairs), pairs)
    v, s = q * (1 - q), 1 - 2 * q
    joint = [Fraction(1), Fraction(0)]  # E of the product of (A - q) over j distinct pairs.
    for j in range(1, 6):
        joint.append(-j * (v * joint[j - 1] + s * joint[j]) / (pairs - j) if j < pairs else Fraction(0))
    same, adjacent = math.comb(n, 3), 12 * math.comb(n, 4)
    square = same * (v**3 + 3 * v * s**2 * joint[2] + s**3 * joint[3])
    square += adjacent * (v * joint[4] + s * joint[5]) + (same**2 - same - adjacent) * joint[6]
    return Moments(float(same * joint[3]), float(square - (same * joint[3]) ** 2))


def triangle_planted_moments(n: int, k: int, d: int, q: float) -> Moments:
    """The mean and variance of T when k of the n vertices form a geometric graph. Exact."""
    n, k, d, q = checks.planted(n, k, d, q)
    v, s, triangle = q * (1 - q), 1 - 2 * q, cycle_moment(q, d, 3)
    sharing_an_edge = v * cycle_moment(q, d, 4) + s * signed_moment(_DIAMOND, q, d) - triangle**2
    inside = math.comb(k, 3) * (s**3 * triangle - triangle**2) + 12 * math.comb(k, 4) * sharing_an_edge
    return Moments(math.comb(k, 3) * triangle, max(0.0, math.comb(n, 3) * v**3 + inside))


def triangle_critical_value(n: int, q: float, alpha: float = 0.05) -> float:
    """The value that T exceeds with probability near `alpha` under G(n,q).

    Approximate: it is the quantile of the gamma law with T's first three cumulants.
    """
    alpha = real_number("alpha", alpha, 0, 1, strict=True)
    _, variance, third, _ = triangle_null_cumulants(n, q)
    skew = third / variance**1.5
    if abs(skew) < 1e-5:
        return float(-special.ndtri(alpha) * math.sqrt(variance))
    shape, inverse = 4 / skew**2, special.gammainccinv if skew > 0 else special.gammaincinv
    return float((inverse(shape, alpha) - shape) * skew / 2 * math.sqrt(variance))


def triangle_power(n: int, k: int, d: int, q: float, alpha: float = 0.05) -> float:
    """The triangle test's power at level `alpha`. Approximate: T is taken as normal, with exact moments."""
    mean, variance = triangle_planted_moments(n, k, d, q)
    margin = mean - triangle_critical_value(n, q, alpha)
    return float(special.ndtr(margin / math.sqrt(variance)) if variance else margin > 0)


def triangle_power_bound(n: int, k: int, d: int, q: float, alpha: float = 0.05) -> float:
    """A power that the triangle test is proved to reach at level `alpha`, by Cantelli's inequality."""
    alpha = real_number("alpha", alpha, 0, 1, strict=True)
    mean, variance = triangle_planted_moments(n, k, d, q)
    margin = mean - math.sqrt(triangle_null_cumulants(n, q).variance * (1 - alpha) / alpha)
    return margin**2 / (variance + margin**2) if margin > 0 else 0.0


def triangle_risk(n: int, k: int, d: int, q: float) -> float:
    """The risk of rejecting when T reaches half its planted mean. Approximate, as `triangle_power` is."""
    mean, variance = triangle_planted_moments(n, k, d, q)
    variances = triangle_null_cumulants(n, q).variance, variance
    return float(sum(special.ndtr(-mean / 2 / math.sqrt(each)) for each in variances if each))


def triangle_risk_bound(n: int, k: int, d: int, q: float) -> float:
    """A proved upper bound on the same risk at every n, by Cantelli's inequality. Above 1 it says nothing."""
    mean, variance = triangle_planted_moments(n, k, d, q)
    return sum(each / (each + mean**2 / 4) for each in (triangle_null_cumulants(n, q).variance, variance))


def smallest_group(n: int, d: int, q: float, power: float = 0.9, alpha: float = 0.05) -> int | None:
    """The least k at which `triangle_power` reaches `power`, or None if k = n falls short."""
    n, _, d, q = checks.planted(n, 0, d, q)
    alpha, power = checks.level_and_power(alpha, power)
    k = bisect_left(range(n + 1), power, lo=3, key=lambda k: triangle_power(n, k, d, q, alpha))
    return k if k <= n else None


def largest_dimension(n: int, k: int, q: float, power: float = 0.9, alpha: float = 0.05) -> int | None:
    """The greatest d, up to 10^18, at which `triangle_power` reaches `power`, or None if no d does."""
    n, k, _, q = checks.planted(n, k, 2, q)
    alpha, power = checks.level_and_power(alpha, power)
    least, dimensions = 1 if q == 0.5 else 2, range(int(checks.LARGEST) + 1)
    failing = bisect_left(dimensions, True, lo=least, key=lambda d: triangle_power(n, k, d, q, alpha) < power)
    return failing - 1 if failing > least else None
