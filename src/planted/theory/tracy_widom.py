"""The Tracy-Widom law F1 of the largest eigenvalue of a real symmetric random matrix.

F1(s) is the Fredholm determinant det(I - Ai(x + y + s)) on the positive half-line, found by Gauss-Legendre
quadrature (Bornemann, arXiv:0904.1581). Summing log(1 - eigenvalue) keeps the right tail's relative accuracy.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special, stats

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(40)
_UPPER = np.triu_indices(len(_NODES))

_LEFT = -7.0
"""Below this, rounding spoils the determinant and the left tail's expansion takes over."""
_LOG_TAU = -11 / 48 * math.log(2) - 0.1654211437004509 / 2  # The second number is -zeta'(-1).
_RIGHT = 12.0
"""Above this, the survival function is the kernel's trace to within rounding."""


def _kernels(s: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The quadrature matrix of Ai(x + y + s), and its derivative in s."""
    length = (max(s, 0.0) ** 1.5 + 32) ** (2 / 3) - s  # Ai has fallen by exp(-21) here, and enters squared.
    x, root = length * (_NODES + 1) / 2, np.sqrt(length * _WEIGHTS / 2)
    i, j = _UPPER
    matrices = np.empty((2, len(x), len(x)))
    matrices[:, i, j] = matrices[:, j, i] = root[i] * root[j] * np.array(special.airy(x[i] + x[j] + s)[:2])
    return matrices[0], matrices[1]


def _log_airy(x: Any) -> Any:
    far = np.minimum(x, 1e5)  # airye gives up on huge arguments, where it is x^(-1/4) times a constant.
    return np.log(special.airye(far)[0]) - np.log(x / far) / 4 - 2 / 3 * x**1.5


def _log_cdf(s: float) -> float:
    if s < _LEFT:
        r = (-s) ** 1.5
        series = -1 / (24 * math.sqrt(2) * r) + 3 / (128 * r * r) - 73 / (1152 * math.sqrt(2) * r * r * r)
        return float(_LOG_TAU - r * r / 24 - r / (3 * math.sqrt(2)) - math.log(-s) / 16 + series)
    if s > _RIGHT:
        return math.log1p(-math.exp(_log_sf(s)))
    return float(np.log1p(-np.linalg.eigvalsh(_kernels(s)[0])).sum())


def _log_sf(s: float) -> float:
    if s <= _RIGHT:
        return float(special.log1p(-math.exp(_log_cdf(s))) if s < -1 else math.log(-math.expm1(_log_cdf(s))))
    length = 40 / math.sqrt(s)
    logs = _log_airy(s + length * (_NODES + 1) / 2)
    return float(special.logsumexp(logs, b=length * _WEIGHTS / 4))


def _pdf(s: float) -> float:
    if s > _RIGHT:
        return math.exp(_log_airy(s)) / 2
    if s < _LEFT:
        slope = (_log_cdf(s) - _log_cdf(s - 1e-6)) / 1e-6
    else:
        kernel, derivative = _kernels(s)
        slope = -np.trace(np.linalg.solve(np.eye(len(kernel)) - kernel, derivative))
    return float(slope * math.exp(_log_cdf(s)))


def _quantile(p: float, upper: bool) -> float:
    if p > 0.5:
        p, upper = 1 - p, not upper
    log_tail, low, high = (_log_sf, -2, 110) if upper else (_log_cdf, -27, 0)
    return float(optimize.brentq(lambda s: log_tail(s) - math.log(p), low, high, xtol=1e-13))


def _each(function: Any, *arguments: Any) -> Any:
    return np.vectorize(function, otypes=[float])(*arguments)


class _TracyWidom(stats.rv_continuous):  # type: ignore[misc]
    """The limit of n^(2/3) (largest eigenvalue - 2) for a GOE matrix whose spectrum fills [-2, 2]."""

    def _logcdf(self, s: Any) -> Any:
        return _each(_log_cdf, s)

    def _cdf(self, s: Any) -> Any:
        return np.exp(self._logcdf(s))

    def _logsf(self, s: Any) -> Any:
        return _each(_log_sf, s)

    def _sf(self, s: Any) -> Any:
        return np.exp(self._logsf(s))

    def _pdf(self, s: Any) -> Any:
        return _each(_pdf, s)

    def _ppf(self, p: Any) -> Any:
        return _each(_quantile, p, False)

    def _isf(self, p: Any) -> Any:
        return _each(_quantile, p, True)

    def _munp(self, order: int) -> float:
        grid, step = np.linspace(-11, 15, 131, retstep=True)
        return float(step * (grid**order * self._pdf(grid)).sum())

    def _rvs(self, size: Any = None, random_state: Any = None) -> Any:
        from scipy.interpolate import CubicSpline

        grid = np.linspace(-11, 15, 131)
        inverse = CubicSpline(self._logcdf(grid) - self._logsf(grid), grid)
        return inverse(random_state.logistic(size=size))


tracy_widom = _TracyWidom(name="tracy_widom")


def goe_scaling(n: int) -> tuple[float, float]:
    """The centre and scale that make the largest eigenvalue of the paper's n x n GOE nearly F1."""
    return math.sqrt(4 - 2 / n), n ** (-2 / 3)


def wishart_scaling(rows: int, columns: int) -> tuple[float, float]:
    """The same for the largest singular value of a matrix of independent standard normals."""
    a, b = math.sqrt(rows - 0.5), math.sqrt(columns - 0.5)
    return a + b, (1 / a + 1 / b) ** (1 / 3) / 2
