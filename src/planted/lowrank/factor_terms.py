"""A factor model's terms in the data's own units: as components, and as an estimate of the matrix."""

import math

import numpy as np

from planted.data import Array
from planted.lowrank.cells import noise_spread
from planted.lowrank.estimate import Estimate
from planted.lowrank.factor_model import FactorModel
from planted.lowrank.multilinear import Reals, unit_columns
from planted.lowrank.serial import unfiltered
from planted.lowrank.storage import orthonormal, projected
from planted.lowrank.strength import spike_behind
from planted.results import Component

_GENERAL = 0.9
"""A factor is general if this share of the variables load on it plainly, and with one sign."""


def describe_factors(array: Array, fit: FactorModel, pvalues: list[float]) -> list[Component]:
    data, components = fit.data, []
    scores, loadings = _down(fit, fit.scores * signs(fit)), fit.loadings * signs(fit) / fit.gains[:, None]
    shares = _shares(fit, scores) if fit.rank else np.empty(0)
    order, unit = slice(None, None, -1 if data.transposed else 1), noise_spread(data.matrix.shape, False)
    for term, (strength, overlaps) in enumerate(_spikes(fit)):
        down, across = scores[:, term] / data.row_units, loadings[:, term]
        vectors = [unit_columns(down), unit_columns(across * (data.spreads / data.spreads.max()))]
        factors = [np.zeros(length) for length in array.values.shape[order]]
        for factor, kept, vector in zip(factors, data.kept, vectors, strict=True):
            factor[kept] = vector
        listed = [factor.tolist() for factor in factors[order]]
        components.append(Component(strength * unit, pvalues[term], float(shares[term]), overlaps[order], listed))
    return components


def signs(fit: FactorModel) -> Reals:
    """Those that make each term's large loadings positive, on the standardised scale, where no unit can turn one."""
    return np.asarray(np.copysign(1, np.sum((fit.loadings / fit.gains[:, None]) ** 3, axis=0)))


def general_factor_note(fit: FactorModel) -> list[str]:
    """Only the first term can be one, since the others are contrasts with it."""
    loadings = fit.loadings[:, :1] * signs(fit)[:1] / fit.gains[:, None]
    if not fit.rank or np.mean(loadings > np.abs(loadings).max() / 10) < _GENERAL:
        return []
    observation, variable = fit.data.sides
    return [
        f"Component 1 is a general factor: a level shared by each {observation}'s cells. If the "
        f'{observation}s are the variables, and not the {variable}s, give variables="{observation}s" (--variables '
        f'{observation}s); "none" removes the means of both.'
    ]


def estimate_of(array: Array, fit: FactorModel) -> Estimate:
    """Each term is shrunk to its strength times its two overlaps, which has the least squared error.

    The reference is Gavish and Donoho, *Optimal shrinkage of singular values* (2017).
    """
    data, (rows, columns), weighted = fit.data, fit.nuisance, fit.weighted()
    across = weighted.transposed_times(rows)
    down = weighted.times(columns) - rows @ (across.T @ columns)
    units, noise = (data.spreads / fit.gains)[:, None], _noise(fit)
    means = [
        np.c_[np.ones(len(rows)), _down(fit, np.c_[rows, down])],
        np.c_[data.centres, np.c_[across, columns] * units],
    ]
    shrunk = np.array([noise * strength * math.prod(overlaps) for strength, overlaps in _spikes(fit)])
    signal = [_down(fit, fit.scores * shrunk), fit.loadings * units]
    order = slice(None, None, -1 if data.transposed else 1)
    return Estimate(array, data.kept[order], means[order], signal[order], fit.spreads()[order])


def _down(fit: FactorModel, vectors: Reals) -> Reals:
    """Vectors with one entry a row, from the weighted scale to the data's."""
    return unfiltered(vectors / fit.weights[:, None], fit.phi)


def _noise(fit: FactorModel) -> float:
    return max(math.sqrt(fit.squares.sum() / max(fit.freedom.sum(), 1)), 1e-15 * fit.sizes.max(initial=1))


def _spikes(fit: FactorModel) -> list[tuple[float, list[float]]]:
    sides, noise = [length + fit.rank for length in fit.sides], _noise(fit)
    return [spike_behind(size / noise, sides) for size in fit.sizes.tolist()]


def _shares(fit: FactorModel, scores: Reals) -> Reals:
    """The share of a variable's variance that each factor adds to those before it, averaged over the variables."""
    data = fit.data
    covariates = orthonormal(data.covariates)
    scores = np.linalg.qr(scores - covariates @ (covariates.T @ scores))[0]
    explained = projected(data.matrix, covariates, orthonormal(data.loadings)).transposed_times(scores)
    return np.asarray((explained**2 / data.totals[:, None]).mean(axis=0))
