"""Tests of a symmetric matrix, in the paper's units, that have some power even where beta < 1."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import linalg, special

from planted.engine import Run, calibrate
from planted.lowrank.multilinear import Reals
from planted.models.spiked import tridiagonal
from planted.results import Test

_NULL = "Gaussian noise"


def trace_test(matrix: Reals, beta: float | None) -> Test:
    """The trace is N(beta, 2) at every size. The paper's rule rejects above beta/2."""
    trace = float(np.trace(matrix))
    z = trace / math.sqrt(2)
    test = Test("trace", trace, z, max(float(special.ndtr(-z)), 1e-300), "exact normal law", _NULL, accuracy="exact")
    return test if beta is None else replace(test, threshold=beta / 2, rejects=trace > beta / 2)


def log_determinant_test(matrix: Reals, beta: float, run: Run) -> Test:
    """The linear spectral statistic that has the least risk, in the limit, against a spike of beta < 1."""
    n = len(matrix)
    observed = log_determinant(matrix, beta)
    calibration = calibrate(observed, partial(_null_draw, n, beta), run, "log-determinant", affordable=999)
    threshold = -math.log1p(-(beta**2))
    return replace(calibration.test("log-determinant", 0, _NULL), threshold=threshold, rejects=observed > threshold)


def log_determinant(matrix: Reals, beta: float) -> float:
    """n beta^2/2 - log det((1 + beta^2) I - beta X), capped where an eigenvalue nears beta + 1/beta.

    Past that pole the top eigenvalue takes over, so that a strong spike outranks noise that passes it too.
    """
    n = len(matrix)
    root, failed = linalg.lapack.dpotrf((1 + beta**2) * np.eye(n) - beta * matrix)
    if failed:
        return _past_the_pole(linalg.eigvalsh(matrix, subset_by_index=(n - 1, n - 1))[0], beta)
    return _statistic(np.diag(root) ** 2, beta)


def _null_draw(n: int, beta: float, rng: np.random.Generator) -> float:
    diagonal, beside = tridiagonal(n, n, rng)
    pivots, _, failed = linalg.lapack.dpttrf(1 + beta**2 - beta * diagonal, -beta * beside)
    if failed:
        return _past_the_pole(linalg.eigvalsh_tridiagonal(diagonal, beside, "i", (n - 1, n - 1))[0], beta)
    return _statistic(pivots, beta)


def _statistic(pivots: Reals, beta: float) -> float:
    return min(_cap(beta), len(pivots) * beta**2 / 2 - float(np.log(pivots).sum()))


def _past_the_pole(top: float, beta: float) -> float:
    return _cap(beta) + float(top) - beta - 1 / beta


def _cap(beta: float) -> float:
    mean = -math.log1p(-(beta**2)) / 2
    return 3 * mean + 12 * math.sqrt(mean)  # Six spreads above the mean under a spike.
