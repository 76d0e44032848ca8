"""Deciding which of an array's means are nuisances.

Row and column means always are. Noise with a mean of its own, times row and column scales, also has a
rank-one mean, and so have counts with unequal margins. A strong spike or a large clique is rank-one as well.
What tells them apart is that the nuisance follows the noise's scales, or is the product of the margins.
"""

import math
from dataclasses import replace
from typing import Literal

import numpy as np
from scipy import special

from planted.lowrank.cells import Cells
from planted.lowrank.multilinear import Reals, contract, scaled
from planted.lowrank.multiway_model import Fit
from planted.lowrank.rank_one import rank_one
from planted.lowrank.spectral import leading_factors
from planted.models.spiked import outer

Directions = list[Reals | None]


def prepare(cells: Cells) -> tuple[Fit, str]:
    """Fit the nuisances, and say what they were."""
    fit = Fit.of(cells)
    if cells.known:
        return fit, "The noise was taken to be the paper's, and nothing was removed."
    what = "row and column" if cells.values.ndim == 2 else "slice"
    said = f"Each {what} had its mean removed and its scale evened out"
    if fit.exhausted:
        return fit, f"{said}."
    present = np.ones(cells.values.shape) if cells.missing is None else 1.0 - cells.missing
    seen = cells.values[present > 0]
    least, counts, verdict = seen.min(), _on_a_lattice(seen), None
    # Counts may have been moved off their zero, which their least value then stands in for.
    for zero in [0.0] * int(least >= 0) + [least] * int(counts and least != 0):
        values = (cells.values - zero) * present
        margins = _product(values, present, None)
        verdict = _interaction(fit, values, outer(margins) * present, margins)
        if verdict == "product":
            # Plain totals are mostly the loudest slices' noise, so they are taken again with weights.
            weights = Fit.of(cells, _shared(list(margins), cells)).weights
            directions = _shared(list(_product(values, present, weights, margins)), cells)
            return Fit.of(cells, directions), f"{said}, and the product of the margins was removed."
    # Scales cannot give counts with a common floor more than that product. A raised block can, and as it is
    # louder too, it would pass for scales.
    floored = counts and np.count_nonzero(seen == least) > 6
    if not (floored and verdict == "more") and (scales := _scales(fit)):
        return Fit.of(cells, scales), f"{said}, and means that follow the scales were removed."
    return fit, f"{said}."


def _on_a_lattice(values: Reals) -> bool:
    gaps = np.diff(np.unique(values[:: 1 + len(values) // 2000]))
    steps = gaps / gaps.min(initial=np.inf)
    return bool(np.all(np.abs(steps - steps.round()) < 1e-3) and np.all(steps < 1e6))


def _product(
    values: Reals, present: Reals, weights: list[Reals] | None, start: list[Reals] | None = None
) -> list[Reals]:
    """The rank-one fit that keeps every slice's total, or, given `weights`, the least-squares one."""
    vectors = list(start or [np.ones(length) for length in values.shape])
    for _ in range(2 if present.all() else 12):
        for mode in range(values.ndim):
            tests = [np.ones(len(g)) for g in vectors]
            if weights:
                tests = [g * w * w for g, w in zip(vectors, weights, strict=True)]
            fitted = contract(present, [g * t for g, t in zip(vectors, tests, strict=True)], mode)
            vectors[mode] = contract(values, tests, mode) / np.maximum(fitted, 1e-100)
    return vectors


def _interaction(fit: Fit, values: Reals, product: Reals, margins: list[Reals]) -> Literal["product", "more", "less"]:
    """How the data's interaction along the margins compares with their product. A negligible one is less."""
    # A tall block is nearly a product too, but that product leaves far too little where low margins meet.
    low = np.ix_(*(margin <= margin.mean() for margin in margins))
    if values[low].sum() - 1.5 * product[low].sum() > 3 * np.linalg.norm((values[low] - product[low]).ravel()):
        return "more"
    term = product
    for _ in range(1 if fit.cells.missing is None else 3):
        term = fit.swept(term)[0].residual
    squared = fit.inner(term, term)
    if squared == 0:
        return "less"
    share = fit.inner(term, fit.residual) / squared
    rest = fit.residual - share * term
    noise, size = math.sqrt(fit.inner(rest, rest) / fit.freedom), math.sqrt(squared)
    matters = size > 0.2 * min(values.size**0.25, _edge(fit) / 2) * noise
    if share > 4 / 3 and (share - 1) * size > 4 * noise:
        return "more"
    return "product" if matters and share > 0.3 else "less"


def _scales(fit: Fit) -> Directions | None:
    """The noise's scales, if they differ along two modes or more, as a rank-one nuisance needs."""
    if sum(reliability > 0.1 for reliability in fit.reliability) < 2:
        return None
    clean = _without_strong_terms(fit)
    varied = [reliability > 0.1 for reliability in clean.reliability]
    if clean.exhausted or sum(varied) < 2 or _variance_interacts(clean):
        return None
    scales = [1 / weights for weights in clean.weights]
    # Where the mean is large, it measures the scales far better than the noise does.
    probe = replace(fit, weights=clean.weights, factors=[scale[:, None] for scale in scales])
    chosen, follows = list(scales), 0
    for mode, scale in enumerate(scales):
        sharper = probe.regress(mode, fit.residual)[0][:, -1]
        by_chance = special.betaincinv(0.5, max(len(scale) - 2, 1) / 2, 0.9999)
        if _cosine(sharper, scale, 1 / scale) ** 2 > max(clean.reliability[mode] / 2, min(by_chance, 0.5)):
            chosen[mode], follows = sharper, follows + varied[mode]
    chosen = _refined(probe, chosen) if follows > 1 else scales
    return _shared([vector if flag else None for vector, flag in zip(chosen, varied, strict=True)], fit.cells)


def _refined(probe: Fit, directions: list[Reals]) -> list[Reals]:
    """Fit the mean's own term a little further, as long as it stays the term that follows the scales."""
    probe = replace(probe, factors=[np.zeros_like(probe.factors[0]), *probe.factors[1:]])
    for _ in range(2 if probe.residual.ndim == 2 and probe.cells.missing is None else 6):
        probe = probe.swept(probe.residual)[0]
    return [
        factor[:, 0] if abs(_cosine(factor[:, 0], direction, weights)) > 0.9 else direction
        for factor, direction, weights in zip(probe.factors, directions, probe.weights, strict=True)
    ]


def _without_strong_terms(fit: Fit) -> Fit:
    """Fit a few terms that stand clear of the noise, so that the scales are those of the noise alone."""
    for _ in range(3):
        values = fit.standardised
        if values.ndim == 2:
            factors = leading_factors(values, fit.cells.symmetric, 1)
            value = abs((factors[0].T @ values @ factors[1]).item())
        else:
            value, vectors = rank_one(values, symmetric=fit.cells.symmetric)
            factors = [vector[:, None] for vector in vectors]
        if value < _edge(fit) or min(fit.sides) < 2:
            break
        fit = fit.extended(factors)
        if fit.exhausted:
            break
    return fit


def _variance_interacts(fit: Fit) -> bool:
    """Whether the noise is loud only where loud slices meet: the mark of a block, and not of scales."""
    excess = fit.standardised.astype(np.float64) ** 2
    excess -= excess.sum() / fit.cells.count
    if fit.cells.missing is not None:
        excess[fit.cells.missing] = 0
    loudness = [np.log(weights).mean() - np.log(weights) for weights in fit.weights]
    pattern = [vector if vector.any() else np.ones(len(vector)) for vector in loudness]
    terms = scaled(excess, pattern)
    copies = math.prod(math.factorial(len(modes)) for modes in fit.cells.ties)
    return bool(terms.sum() > 4 * math.sqrt(copies * (terms**2).sum()))


def _edge(fit: Fit) -> float:
    """Roughly the operator norm of unit noise."""
    return fit.cells.echo * sum(math.sqrt(max(length, 0)) for length in fit.sides)


def _cosine(a: Reals, b: Reals, weights: Reals) -> float:
    a, b = ((vector - np.average(vector, weights=weights**2)) * weights for vector in (a, b))
    return float(a @ b / max(math.sqrt((a @ a) * (b @ b)), 1e-300))


def _shared(directions: Directions, cells: Cells) -> Directions:
    """One direction for all the modes that can be swapped, and none where it would be a constant."""
    chosen = [directions[first] for first in cells.twin]
    return [g if g is not None and np.ptp(g) > 1e-9 * np.abs(g).max() else None for g in chosen]
