"""The likelihood ratio of a spiked matrix, and the second moment of any spiked array, at finite n.

Series have positive terms and are summed in logarithms. Where the sides of an array differ, the n of the
spectral paper is their geometric mean.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from planted.errors import InputError, real_number, whole_number
from planted.theory.likelihood import risk_lower_bound

Floats = NDArray[np.float64]


def symmetric_second_moment(n: int, beta: float, order: int = 2) -> float:
    """E0[L^2] for the symmetric model (eq. 22). Exact; infinite if floating point cannot hold it."""
    n, beta = whole_number("n", n, 2, 1e7), real_number("beta", beta, 0)
    k, rate = whole_number("order", order, 2, 1e6), n * beta * beta / 2
    j = _terms(rate, "n beta^2 / 2", 2e7)[:: 1 + k % 2]
    return _total(special.xlogy(j, rate) - special.gammaln(j + 1) + _log_moments(k * j / 2, n))


def asymmetric_second_moment(shape: Sequence[int], strength: float) -> float:
    """E0[L^2] for the asymmetric model (eq. 39 without its misprinted exponent). Exact."""
    if np.ndim(shape) != 1 or len(shape) < 2:
        raise InputError(f"shape must list two or more sides; got {shape!r}")
    sides = [whole_number("each side of shape", side, 2, 1e7) for side in shape]
    rate = math.exp(np.log(sides).mean()) * real_number("strength", strength, 0, 1e100) ** 2
    j = _terms(rate, "n lambda^2", 2e7)[::2]
    moments = sum(sides.count(side) * _log_moments(j / 2, side) for side in set(sides))
    return _total(special.xlogy(j, rate) - special.gammaln(j + 1) + moments)


def total_variation_bound(moment: float) -> float:
    """A proved upper bound on the total variation distance of two laws with E0[L^2] at most `moment`."""
    return 1 - risk_lower_bound(moment)


def matrix_log_likelihood_ratio(matrix: ArrayLike, beta: float, *, symmetric: bool = True) -> float:
    """The logarithm of eq. 21, or of eq. 38 if not `symmetric`, for a matrix in the paper's units. Exact.

    Eq. 38 is a series of about n beta terms and costs their square, so n beta is limited to about 30,000.
    For tensors, see `planted.experiments.estimate_log_likelihood_ratio`.
    """
    x, beta = np.asarray(matrix, dtype=np.float64), real_number("beta", beta, 0)
    if x.ndim != 2 or min(x.shape) < 2 or not np.isfinite(x).all():
        raise InputError(f"matrix must be finite, with two or more rows and columns; got shape {x.shape}")
    n = math.sqrt(x.size)
    if symmetric:
        if x.shape[0] != x.shape[1] or not np.allclose(x, x.T):
            raise InputError("matrix must be symmetric; for the asymmetric model, pass symmetric=False")
        return spectrum_log_likelihood_ratio(np.linalg.eigvalsh(x), beta)
    halves = n * beta / 2 * np.linalg.svd(x, compute_uv=False)
    r = _terms(float(halves[0]), "n beta (largest singular value) / 2", 3e4)
    logs = _log_quadratic_moments(halves**2, x.shape[1], len(r)) - _log_rising(x.shape[0] / 2, r)
    return float(special.logsumexp(logs) - n * beta * beta / 2)


def spectrum_log_likelihood_ratio(eigenvalues: ArrayLike, beta: float) -> float:
    """The logarithm of eq. 21 from all the eigenvalues of a symmetric matrix. Exact, at any n.

    No test of the eigenvalues is more powerful against this beta. The mean of exp(sum a v^2) over the sphere
    is Gamma(n/2) times the inverse Laplace transform of prod (z - a)^(-1/2), which is integrated along a
    hyperbola through its saddle point, where nothing cancels.
    """
    from scipy.optimize import brentq

    values, beta = np.asarray(eigenvalues, dtype=np.float64), real_number("beta", beta, 0)
    if values.ndim != 1 or len(values) < 2 or not np.isfinite(values).all():
        raise InputError(f"eigenvalues must list two or more finite numbers; got shape {values.shape}")
    n = len(values)
    top, gaps = n * beta / 2 * values.max(), n * beta / 2 * (values.max() - values)
    saddle = brentq(lambda z: (1 / (z + gaps)).sum() - 2, 0.25, n)
    distances, step = saddle + gaps, 0.07
    width, t = math.sqrt(2 / (distances**-2).sum()), np.arange(step / 2, 7, step)
    path, slope = width * (1j * np.sinh(t) - (np.cosh(t) - 1) / 2), width * (np.cosh(t) + 0.5j * np.sinh(t))
    heights = np.exp([z - np.log(1 + z / distances).sum() / 2 for z in path])
    integral = math.log((heights * slope).real.sum() * step / math.pi) - np.log(distances).sum() / 2
    return float(math.lgamma(n / 2) + top + saddle + integral - n * beta * beta / 4)


def _terms(rate: float, name: str, most: float) -> Floats:
    """0, 1, 2, ..., to well past the bulk of a Poisson law, whose terms bound the series' own."""
    real_number(name, rate, 0, most)
    return np.arange(rate + 12 * math.sqrt(rate) + 60)


def _log_rising(start: float, count: Floats) -> Floats:
    return np.array(special.gammaln(start + count) - special.gammaln(start))


def _log_moments(r: Floats, n: int) -> Floats:
    """log E u^(2r), for u one coordinate of a uniform unit vector of R^n."""
    return _log_rising(0.5, r) - _log_rising(n / 2, r)


def _log_quadratic_moments(weights: Floats, n: int, count: int) -> Floats:
    """log(E (sum of weights x v^2)^r / r!) for r below `count`, with v uniform on the sphere of R^n."""
    top = float(weights.max()) or 1.0
    half_sums = np.array([((weights / top) ** j).sum() / 2 for j in range(count, 0, -1)])
    # Newton's identities give the coefficients of prod (1 - weight x)^(-1/2); `scaled` keeps them in range.
    scaled, logs, shift = np.ones(count), np.zeros(count), 0.0
    for r in range(1, count):
        scaled[r] = scaled[:r] @ half_sums[-r:] / r
        logs[r] = special.xlogy(1, scaled[r]) + shift
        if scaled[r] > 1e100:
            scaled[: r + 1] *= 1e-100
            shift += math.log(1e100)
    degrees = np.arange(count, dtype=np.float64)
    return logs + degrees * math.log(top) - _log_rising(n / 2, degrees)


def _total(logs: Floats) -> float:
    with np.errstate(over="ignore"):
        return max(1.0, float(np.exp(special.logsumexp(logs))))
