"""What was regressed out of a matrix before it came here, found from its rank."""

import numpy as np
from scipy import linalg

from planted.lowrank.multilinear import Reals

_GAP = 1e-3
"""A direction counts as empty if its variance is below this share of the next one's, which allows for rounding."""
_LONGEST = 3000


def empty_directions(values: Reals) -> Reals:
    """Combinations of the rows that are zero in every column, for a matrix with more columns than rows.

    Residuals of a regression on q covariates have q of them. If over half of the directions are empty, the rest
    are components without noise, and none is returned.
    """
    n, p = values.shape
    if not 3 <= n < p or n > _LONGEST:
        return np.empty((n, 0))
    gram = values @ values.T
    norms = np.sqrt(np.maximum(np.diag(gram), 1e-300))
    gram /= np.outer(norms, norms)
    # Rows that are independent, beyond being centred, cost one factorisation and no eigenvalues.
    level = norms / np.linalg.norm(norms)
    least = _GAP * (1 - np.sqrt(n / p)) ** 2
    if not linalg.lapack.dpotrf(gram + np.outer(level, level) - least * np.eye(n))[1]:
        return np.empty((n, 0))
    variances, directions = np.linalg.eigh(gram)
    variances = np.maximum(variances, n * 1e-15)
    gaps = np.flatnonzero(variances[:-1] < _GAP * variances[1:])
    if not len(gaps) or (count := gaps[-1] + 1) > n / 2 + 1:
        return np.empty((n, 0))
    return np.asarray(directions[:, :count] / norms[:, None])


def empty_variable_directions(values: Reals) -> Reals:
    """The same for standardised columns. Two that are copies of each other are a finding, and not a regression."""
    directions = empty_directions(values.T)
    if directions.shape[1]:
        directions = np.linalg.qr(directions)[0]
        leverage = (directions**2).sum(axis=1)
        copies = np.abs(leverage - 1 / 2) < 0.01
        if copies.sum() > 1 and np.any(np.triu(np.corrcoef(values[:, copies].T), 1) > 1 - _GAP):
            return directions[:, :0]
        if values.shape[1] - directions.shape[1] < 3:
            return directions[:, :0]
    return directions
