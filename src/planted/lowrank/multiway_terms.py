"""The terms of a multiway model in the data's own units: as components, and as an estimate of the array."""

import math

import numpy as np

from planted.data import Array
from planted.lowrank.cells import Cells
from planted.lowrank.estimate import Estimate
from planted.lowrank.multilinear import Reals, unit_columns
from planted.lowrank.multiway_model import Fit
from planted.lowrank.strength import spike_behind
from planted.results import Component


def strength_behind(size: float, cells: Cells, sides: list[int]) -> tuple[float, list[float]]:
    """The spike, in the paper's units, behind a term whose size is in noise spreads."""
    if cells.symmetric and cells.missing is None and not cells.known:
        # The measured spread took in the diagonals, where the paper's noise is louder.
        size *= math.sqrt(math.prod(1 + j / sides[0] for j in range(len(sides))))
    strength, overlaps = spike_behind(size / cells.echo, sides)
    return strength * cells.echo * cells.unit, overlaps


def describe(fit: Fit, pvalues: list[float]) -> list[Component]:
    """The fitted terms, strongest first, with factors in the data's own units."""
    if not pvalues:
        return []
    cells = fit.cells
    sizes, factors = _matrix_terms(fit) if fit.residual.ndim == 2 else _tensor_terms(fit)
    total = float((sizes**2).sum()) + fit.inner(fit.residual, fit.residual)
    noise = max(fit.noise, 1e-15 * math.sqrt(total / cells.count))
    sides = _sides_before(fit)
    components = []
    for term, pvalue in zip(np.argsort(-np.abs(sizes)), pvalues, strict=True):
        if not sizes[term]:
            break
        raw = [unit_columns(factor[:, term] / w) for factor, w in zip(factors, fit.weights, strict=True)]
        sign, vectors = oriented(raw, cells.twin)
        strength, overlaps = strength_behind(abs(sizes[term]) / noise, cells, sides)
        components.append(
            Component(
                strength=math.copysign(strength, sizes[term] * sign),
                pvalue=float(pvalue),
                variance_share=float(sizes[term] ** 2 / total),
                overlap=overlaps,
                factors=[cells.spread_out(vector, mode).tolist() for mode, vector in enumerate(vectors)],
            )
        )
    return components


def estimate_from(array: Array, fit: Fit) -> Estimate:
    """The means, and each term shrunk to its strength times its overlaps, which has the least squared error."""
    cells, signal = fit.cells, list(fit.factors)
    if fit.rank:
        sizes, factors = _matrix_terms(fit) if fit.residual.ndim == 2 else _tensor_terms(fit)
        noise, sides = max(fit.noise, 1e-15 * np.abs(sizes).max()), _sides_before(fit)
        spikes = (strength_behind(abs(size) / noise, cells, sides) for size in sizes)
        shrunk = [strength * noise / cells.unit * math.prod(overlaps) for strength, overlaps in spikes]
        signal = [unit_columns(factor) / w[:, None] for factor, w in zip(factors, fit.weights, strict=True)]
        signal[0] = signal[0] * np.copysign(shrunk, sizes)
    parts = fit.mean_factors(), signal, [fit.noise / fit.weights[0], *(1 / w for w in fit.weights[1:])]
    return Estimate(array, cells.kept, *([part[0] * cells.scale, *part[1:]] for part in parts))


def _sides_before(fit: Fit) -> list[int]:
    return [length + (fit.rank if len(fit.sides) == 2 else 0) for length in fit.sides]


def oriented(vectors: list[Reals], twin: tuple[int, ...]) -> tuple[float, list[Reals]]:
    """The same term with one vector for tied modes, its large entries positive where its sign allows."""
    signs = [1.0 if (vector**3).sum() >= 0 else -1.0 for vector in vectors]
    chosen = [signs[first] * vectors[first] for first in twin]
    sign = math.prod(1.0 if old @ new >= 0 else -1.0 for old, new in zip(vectors, chosen, strict=True))
    odd = [first for first in twin if twin.count(first) % 2]
    if sign > 0 or not odd:
        return sign, chosen
    return 1.0, [-vector if first == odd[0] else vector for vector, first in zip(chosen, twin, strict=True)]


def _matrix_terms(fit: Fit) -> tuple[Reals, list[Reals]]:
    """The singular or eigenvalue decomposition of the fitted terms' sum, clear of the nuisance means."""
    weighted = []
    for basis, factor, weights in zip(fit.bases, fit.factors, fit.weights, strict=True):
        nuisance, term = np.linalg.qr(basis * weights[:, None])[0], factor * weights[:, None]
        weighted.append(term - nuisance @ (nuisance.T @ term))
    (left, a), (right, b) = (np.linalg.qr(term) for term in weighted)
    if fit.cells.symmetric:
        core = a @ weighted[1].T @ left
        sizes, turn = np.linalg.eigh((core + core.T) / 2)
        return sizes, [left @ turn] * 2
    u, sizes, vt = np.linalg.svd(a @ b.T)
    return sizes, [left @ u, right @ vt.T]


def _tensor_terms(fit: Fit) -> tuple[Reals, list[Reals]]:
    weighted = [factor * weights[:, None] for factor, weights in zip(fit.factors, fit.weights, strict=True)]
    return np.prod([np.linalg.norm(factor, axis=0) for factor in weighted], axis=0), weighted
