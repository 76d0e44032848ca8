"""A tensor whose noise depends on the slice before, along some of its modes.

One filter for all the fibres of a mode keeps a rank-one term rank-one, so the tensor is tested after that filter.
Whatever dependence it leaves is kept in the null, which then flips whole fibres.
"""

from dataclasses import replace

import numpy as np
from scipy import signal

from planted.lowrank.multilinear import Reals, scaled, unfold, unit_columns
from planted.lowrank.multiway_model import Fit
from planted.lowrank.nuisance import prepare
from planted.lowrank.serial import autocorrelation, restricted_likelihoods, whiten
from planted.results import Component

_MOST_FIBRES = 2000
_LEAST_PHI = 0.1
_WALK = 1 - 1e-6
_RULED_OUT = 8.0
"""The log likelihood ratio of four standard errors."""


def serial_mode(fit: Fit, values: Reals, rng: np.random.Generator) -> int | None:
    """The mode along which the residual `values` is most autocorrelated, if any is."""
    phis = {mode: _phi(fibres, rng) for mode, fibres in _autocorrelated_fibres(fit, values).items()}
    found = {mode: abs(phi) for mode, phi in phis.items() if phi is not None}
    return max(found, key=found.__getitem__, default=None)


def prewhitened(fit: Fit, rng: np.random.Generator) -> tuple[Fit, dict[int, float], list[str]]:
    """The fit to x_t - phi x_(t-1) along each serial mode, each such mode's phi, and the notes that say so."""
    if fit.cells.known:
        return fit, {}, []
    cells, notes = fit.cells, []
    phis: dict[int, float] = {}
    # One serial mode makes the others look so too, so they are measured again after it is filtered.
    while found := _strongest_filter(fit, set(phis), rng):
        mode, phi = found
        later, earlier = ((slice(None),) * mode + (part,) for part in (slice(1, None), slice(-1)))
        values, missing = cells.values[later] - phi * cells.values[earlier], cells.missing
        if missing is not None:
            missing = missing[later] | missing[earlier]
            values[missing] = 0
        kept = [indices[1:] if m == mode else indices for m, indices in enumerate(cells.kept)]
        cells, phis[mode] = replace(cells, values=values, missing=missing, kept=kept), phi
        fit = prepare(cells)[0]
        notes.append(
            f"Each slice of mode {mode + 1} depends on the one before it, as in a time series (autocorrelation "
            f"{phi:.2f}), so that mode was prewhitened."
        )
    return fit, phis, notes


def _strongest_filter(fit: Fit, done: set[int], rng: np.random.Generator) -> tuple[int, float] | None:
    found = []
    for mode in sorted(set(_autocorrelated_fibres(fit, fit.standardised)) - done):
        plain = scaled(fit.residual, [np.ones_like(w) if m == mode else w for m, w in enumerate(fit.weights)])
        phi = _phi(_fibres(plain, mode), rng, behind_terms=True)
        found += [(mode, phi)] if phi is not None and abs(phi) >= _LEAST_PHI else []
    return max(found, key=lambda pair: abs(pair[1]), default=None)


def restored(raw: Fit, final: Fit, phis: dict[int, float], components: list[Component]) -> tuple[Fit, list[Component]]:
    """The fit and the components of a prewhitened tensor, with the filters undone."""
    factors = [_summed(factor, phis[mode]) if mode in phis else factor for mode, factor in enumerate(final.factors)]
    for component in components:
        for mode, phi in phis.items():
            factor = _summed(np.array(component.factors[mode])[final.cells.kept[mode]], phi)
            component.factors[mode] = raw.cells.spread_out(unit_columns(factor), mode).tolist()
    return raw.beside(factors), components


def _summed(steps: Reals, phi: float) -> Reals:
    levels = signal.lfilter([1], [1, -phi], np.r_[np.zeros_like(steps[:1]), steps], axis=0)
    return np.asarray(levels - levels.mean(axis=0))


def _fibres(values: Reals, mode: int) -> Reals:
    fibres = unfold(values, mode)
    fibres = fibres[:, :: 1 + fibres.shape[1] // _MOST_FIBRES].astype(np.float64)
    fibres = fibres[:, np.ptp(fibres, axis=0) > 0]
    return np.asarray(fibres - fibres.mean(axis=0))


def _level(fibres: Reals) -> Reals:
    return np.full((len(fibres), 1), len(fibres) ** -0.5)


def _autocorrelated_fibres(fit: Fit, values: Reals) -> dict[int, Reals]:
    tied = {mode for modes in fit.cells.ties for mode in modes}
    fibres = {mode: _fibres(values, mode) for mode in range(values.ndim) if mode not in tied}
    return {mode: found for mode, found in fibres.items() if found.size and autocorrelation(found, _level(found))}


def _phi(fibres: Reals, rng: np.random.Generator, *, behind_terms: bool = False) -> float | None:
    """The fibres' median phi. Terms hide it, so it can be measured again without the innovations' leading ones.

    It is 1 unless a random walk is ruled out, since any less would leave a share of where each walk had got to.
    """
    level = _level(fibres)
    whitened = whiten(fibres, level, None, rng, lags=1)
    if whitened and behind_terms:
        terms = np.linalg.svd(whitened.innovations, full_matrices=False)[2][: min(min(fibres.shape) // 8, 4)]
        fibres = fibres - fibres @ terms.T @ terms
        whitened = whiten(fibres, level, None, rng, lags=1) or whitened
    if whitened is None:
        return None
    fitted, walk = restricted_likelihoods(fibres, level, np.array([whitened.phi, _WALK])).sum(axis=1)
    return 1.0 if whitened.phi > 1 / 2 and fitted - walk < _RULED_OUT else whitened.phi
