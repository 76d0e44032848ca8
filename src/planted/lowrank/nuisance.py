"""Deciding which of an array's means are nuisances.

Row and column means always are. Noise with a mean of its own, times row and column scales, also has a
rank-one mean, and so have counts with unequal margins. A strong spike or a large clique is rank-one as well.
What tells them apart is that the nuisance follows the noise's scales, or is the product of the margins.
"""

import math
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from planted.lowrank.cells import Cells
from planted.lowrank.multilinear import Reals, contract, scaled
from planted.lowrank.multiway_model import Fit
from planted.lowrank.rank_one import rank_one
from planted.lowrank.spectral import leading_factors
from planted.models.spiked import outer

Directions = list[Reals | None]


class Schedule(NamedTuple):
    """What counts as a nuisance, chosen on `benchmarks/arrays_level.py` and `arrays_power.py`."""

    sampled_cells: int = 2000  # To see if they are on a lattice.
    on_floor: int = 6  # More cells than this at the least value make it a floor.
    sweeps_with_gaps: int = 12  # Of fitting the product of the margins.
    shares: tuple[float, float] = (0.3, 4 / 3)  # An interaction between these multiples of that product is it,
    negligible: float = 0.2  # unless it has less than this share of a detectable size,
    low_corner: float = 1.5  # or holds this multiple of it where low margins meet.
    evident: float = 4.0  # In standard errors.
    reliable: float = 0.1  # A mode's scales differ if this share of their variance is real.
    strong_terms: int = 3  # Are fitted before the scales are measured.
    chance: float = 1e-4  # Of a mean following the scales as closely by accident.
    refinements: int = 6  # Sweeps for the mean's own term,
    same_term: float = 0.9  # while it keeps this cosine with the scales.


SCHEDULE = Schedule()


def prepare(cells: Cells) -> tuple[Fit, str]:
    """Fit the nuisances, and say what they were."""
    fit = Fit.of(cells)
    if cells.known:
        return fit, "The noise was taken to be Gaussian with variance 1/n, and nothing was removed."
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
    floored = counts and np.count_nonzero(seen == least) > SCHEDULE.on_floor
    if not (floored and verdict == "more") and (scales := _scales(fit)):
        return Fit.of(cells, scales), f"{said}, and means that follow the scales were removed."
    return fit, f"{said}."


def _on_a_lattice(values: Reals) -> bool:
    gaps = np.diff(np.unique(values[:: 1 + len(values) // SCHEDULE.sampled_cells]))
    steps = gaps / gaps.min(initial=np.inf)
    return bool(np.all(np.abs(steps - steps.round()) < 1e-3) and np.all(steps < 1e6))


def _product(
    values: Reals, present: Reals, weights: list[Reals] | None, start: list[Reals] | None = None
) -> list[Reals]:
    """The rank-one fit that keeps every slice's total, or, given `weights`, the least-squares one."""
    vectors = list(start or [np.ones(length) for length in values.shape])
    for _ in range(2 if present.all() else SCHEDULE.sweeps_with_gaps):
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
    if values[low].sum() - SCHEDULE.low_corner * product[low].sum() > 3 * np.linalg.norm(
        (values[low] - product[low]).ravel()
    ):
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
    matters = size > SCHEDULE.negligible * min(values.size**0.25, _edge(fit) / 2) * noise
    if share > SCHEDULE.shares[1] and (share - 1) * size > SCHEDULE.evident * noise:
        return "more"
    return "product" if matters and share > SCHEDULE.shares[0] else "less"


def _scales(fit: Fit) -> Directions | None:
    """The noise's scales, if they differ along two modes or more, as a rank-one nuisance needs."""
    if sum(reliability > SCHEDULE.reliable for reliability in fit.reliability) < 2:
        return None
    clean = _without_strong_terms(fit)
    varied = [reliability > SCHEDULE.reliable for reliability in clean.reliability]
    if clean.exhausted or sum(varied) < 2 or _variance_interacts(clean):
        return None
    scales = [1 / weights for weights in clean.weights]
    # Where the mean is large, it measures the scales far better than the noise does.
    probe = replace(fit, weights=clean.weights, factors=[scale[:, None] for scale in scales])
    chosen, follows = list(scales), 0
    for mode, scale in enumerate(scales):
        sharper = probe.regress(mode, fit.residual)[0][:, -1]
        by_chance = special.betaincinv(0.5, max(len(scale) - 2, 1) / 2, 1 - SCHEDULE.chance)
        if _cosine(sharper, scale, 1 / scale) ** 2 > max(clean.reliability[mode] / 2, min(by_chance, 0.5)):
            chosen[mode], follows = sharper, follows + varied[mode]
    chosen = _refined(probe, chosen) if follows > 1 else scales
    return _shared([vector if flag else None for vector, flag in zip(chosen, varied, strict=True)], fit.cells)


def _refined(probe: Fit, directions: list[Reals]) -> list[Reals]:
    """Fit the mean's own term a little further, as long as it stays the term that follows the scales."""
    probe = replace(probe, factors=[np.zeros_like(probe.factors[0]), *probe.factors[1:]])
    for _ in range(2 if probe.residual.ndim == 2 and probe.cells.missing is None else SCHEDULE.refinements):
        probe = probe.swept(probe.residual)[0]
    return [
        factor[:, 0] if abs(_cosine(factor[:, 0], direction, weights)) > SCHEDULE.same_term else direction
        for factor, direction, weights in zip(probe.factors, directions, probe.weights, strict=True)
    ]


def _without_strong_terms(fit: Fit) -> Fit:
    """Fit a few terms that stand clear of the noise, so that the scales are those of the noise alone."""
    for _ in range(SCHEDULE.strong_terms):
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
    return bool(terms.sum() > SCHEDULE.evident * math.sqrt(copies * (terms**2).sum()))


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
