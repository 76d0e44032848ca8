"""What a family of rates costs when they are not fitted for free, but drawn from a common prior (empirical Bayes).

Each function takes Poisson counts and their exposures, and returns the log likelihood at the best rates, count over
exposure, less the log marginal likelihood. Rates that are all alike cost about their number over two.
"""

import math

import numpy as np
from scipy import special

from planted.counting.residual import Vector

_SHAPES = np.geomspace(0.02, 2e4, 16)[:, None]
_VARIANCES = np.geomspace(1e-4, 10, 12)[:, None]


def _best(counts: Vector, exposures: Vector) -> float:
    return float(np.sum(special.xlogy(counts, counts / exposures) - counts))


def gamma_pooling(counts: Vector, exposures: Vector) -> tuple[float, Vector]:
    """The cost under a gamma prior, and the rates' posterior means. It suits many counts of zero."""
    if not counts.sum():
        return 0.0, counts
    scales = _SHAPES * exposures.sum() / counts.sum()
    seen = counts[counts > 0]
    marginals = np.sum(special.gammaln(seen + _SHAPES) - special.gammaln(_SHAPES) - seen * np.log(scales), axis=1)
    marginals -= np.sum((counts + _SHAPES) * np.log1p(exposures / scales), axis=1)
    best = marginals.argmax()
    cost = _best(counts, exposures) - marginals[best] + math.log1p(counts.sum()) / 2 + math.log(len(counts)) / 2
    return float(cost), (counts + _SHAPES[best]) / (exposures + scales[best])


def lognormal_pooling(counts: Vector, exposures: Vector) -> tuple[float, Vector]:
    """The cost under a lognormal prior, by Laplace's method, and the rates' posterior modes.

    It is the prior that the geometry puts on its activities, so that neither gains by its code for the degrees.
    """
    if not counts.sum():
        return 0.0, counts
    logs, precision = np.log((counts + 0.5) / (exposures + 0.5 * exposures.sum() / counts.sum())), counts + 0.5
    for _ in range(5):  # Newton's steps, for the prior's mean and the modes together.
        weights = precision / (1 + precision * _VARIANCES)
        centre = np.sum(weights * logs, axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
        modes = centre + weights * _VARIANCES * (logs - centre)
        precision = exposures * np.exp(modes)
        logs = modes + np.minimum(counts / precision - 1, np.log1p(counts / precision) + 1)
    misfit = (modes - centre) ** 2 / _VARIANCES + np.log1p(precision * _VARIANCES)
    marginals = np.sum(counts * modes - precision - misfit / 2, axis=1)
    best = marginals.argmax()
    return _best(counts, exposures) - float(marginals[best]) + math.log(len(counts)) / 2, np.exp(modes[best])
