"""Correlation and covariance matrices, whose entries depend on each other through the samples."""

import math
from dataclasses import dataclass

import numpy as np

from planted.errors import InputError
from planted.lowrank.cells import refuse_missing, twins
from planted.lowrank.dependence import LARGEST_CORRELATION, normalised
from planted.lowrank.multilinear import Reals, unit_columns
from planted.lowrank.multiway_terms import oriented
from planted.lowrank.spectral import ends_in_gap, extreme_pairs, gaussian_edge, spectrum
from planted.lowrank.strength import spike_behind
from planted.results import Component, Spectrum, Test
from planted.searches.array_reach import rectangular_reach
from planted.searches.term_count import room_for_terms

NULL = "uncorrelated variables"
_MOST_ROOM = 20
_SWEEPS = 30
_SETTLED = 2e-3


@dataclass(frozen=True, eq=False)
class Factors:
    """The test of a correlation matrix. `weakest` is the strength that it would usually find."""

    test: Test
    components: list[Component]
    spectrum: Spectrum
    reached_noise: bool
    weakest: float


def find_factors(values: Reals, samples: int, alpha: float, most: int) -> Factors:
    """Compare the eigenvalues with those of `samples` independent Gaussian draws of uncorrelated variables.

    The law is that of a covariance matrix with known variances, which errs high for correlations.
    """
    if values.ndim != 2 or twins(values) != (0, 0):
        raise InputError("samples (--samples) is for a correlation or covariance matrix, which is symmetric")
    matrix, spreads, _ = normalised(values)
    kept, freedom = np.flatnonzero(spreads), samples - 1
    holes = np.zeros(values.shape)
    holes[np.ix_(kept, kept)] = matrix
    refuse_missing(holes, "a correlation matrix must be whole")
    if len(kept) < 2 or np.abs(matrix).max() > LARGEST_CORRELATION:
        raise InputError("samples (--samples) is for a correlation or covariance matrix, and this is neither")
    n, unit = len(matrix), (len(matrix) * freedom) ** -0.25
    eigenvalues = spectrum(matrix, True, most + 1)
    edge = gaussian_edge([n, freedom], False)
    sizes = np.sqrt(np.maximum(eigenvalues, 0) * freedom)
    threshold = edge.threshold(alpha)
    test = Test(
        "eigenvalue", eigenvalues[0], edge.z(sizes[0]), edge.pvalue(sizes[0]), _HOW, NULL, accuracy="approximate"
    )
    pvalues = [edge.pvalue(size) for size in sizes[:most] if size >= threshold]
    noise, pvalues, reached_noise = _count(matrix, freedom, pvalues, alpha, most)

    components = []
    if pvalues:
        tops, vectors = extreme_pairs(matrix / np.sqrt(np.outer(noise, noise)), len(pvalues))
        loadings = vectors * np.sqrt(noise)[:, None]
        for top, loading, pvalue in zip(np.abs(tops), loadings.T, pvalues, strict=True):
            strength, overlaps = spike_behind(math.sqrt(top * freedom), [n, freedom])
            factor = np.zeros(len(values))
            factor[kept] = loading * spreads[kept] / spreads.max()
            pair = [vector.tolist() for vector in oriented([unit_columns(factor)] * 2, (0, 0))[1]]
            share = float(top * (loading @ loading) / n)
            components.append(Component(strength * unit, pvalue, share, [overlaps[0]] * 2, pair))
    weakest = rectangular_reach([n, freedom], threshold) * unit
    return Factors(test, components, Spectrum(eigenvalues.tolist(), threshold**2 / freedom), reached_noise, weakest)


_HOW = "Tracy-Widom limit for a Wishart matrix, conservative for correlations"


def _count(matrix: Reals, freedom: int, first: list[float], alpha: float, most: int) -> tuple[Reals, list[float], bool]:
    """Each variable's own variance, the factors' p-values, and whether noise was reached.

    This is `count_terms` for a factor model: with no residual to look at. It has less room, because its
    noise floor rests on the stated number of samples and is not measured.
    """
    n, pvalues = len(matrix), first
    noise, room = np.ones(n), min(room_for_terms([n, freedom]), _MOST_ROOM)
    while pvalues and len(pvalues) < min(most, n - 2, freedom - 2):
        rank = len(pvalues)
        for _ in range(_SWEEPS):
            tops, vectors = extreme_pairs(matrix / np.sqrt(np.outer(noise, noise)), rank)
            left = (1 - noise * (vectors**2 @ tops)) / np.maximum(1 - (vectors**2).sum(axis=1), 1e-6)
            earlier, noise = noise, np.clip(left * freedom / (freedom - rank), 1e-9, None)
            if np.abs(np.log(noise / earlier)).max() < _SETTLED:
                break
        rest = spectrum(matrix / np.sqrt(np.outer(noise, noise)), True, most + 1)[rank:most]
        edge = gaussian_edge([n - rank, freedom - rank], False)
        sizes = np.sqrt(np.maximum(rest, 0) * freedom)
        more = [edge.pvalue(size) for size in sizes if size >= edge.threshold(alpha)]
        if not more:
            break
        if rank + len(more) > room and not ends_in_gap(sizes, len(more)):
            return np.ones(n), first, False
        pvalues = [*pvalues, *more]
    return noise, np.maximum.accumulate(pvalues).tolist(), True
