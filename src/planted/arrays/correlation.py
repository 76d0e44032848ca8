"""Correlation and covariance matrices, whose entries depend on each other through the samples."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from planted.arrays.cells import refuse_missing, twins
from planted.arrays.components import oriented, room_for_terms
from planted.arrays.multilinear import Reals, unit_columns
from planted.arrays.spectral import ends_in_gap, extreme_pairs, gaussian_edge, spectrum
from planted.arrays.strength import spike_behind
from planted.errors import InputError
from planted.results import Component, Spectrum, Test

NULL = "uncorrelated variables"
NEEDS_SAMPLES = (
    "this looks like a correlation or covariance matrix. Its entries depend on each other, and how large an "
    "eigenvalue chance gives depends on the number of samples behind it: give that as samples (--samples N), "
    "or better, give the raw data, with one row a sample. To search it for a geometry, "
    "use test (--test) geometry. If its entries are independent after all, multiply them by 1,000"
)
GEOMETRY_BY_CONSTRUCTION = (
    "This looks like a correlation or covariance matrix. Its entries are inner products of the samples, so "
    "even unrelated variables form a geometry, with as many dimensions as there are samples."
)


def looks_like_covariance(values: Reals) -> bool:
    """Whether a matrix is symmetric and is a Gram matrix, or would be but for rounding or its diagonal."""
    if values.ndim != 2 or twins(values) != (0, 0):
        return False
    matrix, _, diagonal_used = _normalised(values)
    if len(matrix) < 2 or np.nanmax(np.abs(matrix)) > 1.001:
        return False
    links = matrix[~np.eye(len(matrix), dtype=bool)]
    if not np.fmax.reduce(links) > np.fmin.reduce(links):
        return False
    matrix = np.nan_to_num(matrix)
    if diagonal_used:
        slack = 1e-4 * math.sqrt(len(matrix)) * float(np.nanstd(links)) + 1e-15 * len(matrix)
        if _positive(matrix, slack):
            return True
    # Only a blanked diagonal excuses eigenvalues that no Gram matrix has.
    if np.ptp(np.diag(values)) > 0 and not _positive(matrix, 0.1):
        return False
    if np.count_nonzero(links == np.nanmin(links)) > max(len(links) / 10, 4):
        return False
    could_be = _positive(matrix, min(0.01 * math.sqrt(len(matrix)), 0.3))  # The slack allows for two decimals.
    matrix -= np.nanmean(links)
    np.fill_diagonal(matrix, 0)
    eigenvalues = linalg.eigvalsh(matrix.astype(np.float32)).astype(np.float64)
    spread = float(np.nanstd(links))
    return (could_be and _has_sampling_triangles(eigenvalues, spread)) or _is_lopsided(eigenvalues, spread)


def _has_sampling_triangles(eigenvalues: Reals, spread: float) -> bool:
    """Whether the signed triangles lean as those of sample correlations do, and correlations this small would.

    A triangle of independent entries has mean 0 and deviation spread^3. One of correlations has mean spread^4.
    """
    noise = math.sqrt(math.comb(len(eigenvalues), 3))
    return bool(noise * spread > 1 and (eigenvalues**3).sum() / 6 > 1.5 * noise * spread**3)


def _is_lopsided(eigenvalues: Reals, spread: float) -> bool:
    """Independent entries give a symmetric bulk of eigenvalues. Correlations do not, even once transformed."""
    cut = 2 + len(eigenvalues) // 25
    if len(eigenvalues) < 2 * cut + 10:
        return False
    bulk = eigenvalues[cut:-cut] - eigenvalues[cut:-cut].mean()
    return bool((bulk**3).mean() > (0.02 + 12 / len(eigenvalues)) * bulk.std() ** 3 > 1e-12 * spread**3)


def _positive(matrix: Reals, slack: float) -> bool:
    return bool(linalg.lapack.dpotrf(matrix + slack * np.eye(len(matrix)))[1] == 0)


def _normalised(values: Reals) -> tuple[Reals, Reals, bool]:
    """The correlations of the variables that vary, every variable's spread, and if the diagonal gave them."""
    values, diagonal = np.fmax(values, values.T), np.diag(values)
    used = bool(np.all(diagonal >= 0) and diagonal.any())
    spreads = np.sqrt(diagonal) if used else np.ones(len(values))
    varies = (spreads > 0) | np.nan_to_num(values).any(axis=1)
    spreads = np.where(varies & (spreads == 0), 1e-150, spreads)
    kept = np.flatnonzero(varies & (np.count_nonzero(~np.isnan(values), axis=1) > 1))
    with np.errstate(over="ignore"):
        matrix = values[np.ix_(kept, kept)] / spreads[kept] / spreads[kept, None]
    np.fill_diagonal(matrix, 1)
    chosen = np.zeros(len(values))
    chosen[kept] = spreads[kept]
    return matrix, chosen, used and bool(np.ptp(diagonal) > 0 or abs(diagonal[0] - 1) < 0.06)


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
    matrix, spreads, _ = _normalised(values)
    kept, freedom = np.flatnonzero(spreads), samples - 1
    holes = np.zeros(values.shape)
    holes[np.ix_(kept, kept)] = matrix
    refuse_missing(holes, "a correlation matrix must be whole")
    if len(kept) < 2 or np.abs(matrix).max() > 1.001:
        raise InputError("samples (--samples) is for a correlation or covariance matrix, and this is neither")
    n, unit = len(matrix), (len(matrix) * freedom) ** -0.25
    eigenvalues = spectrum(matrix, True, most + 1)
    edge = gaussian_edge([n, freedom], False)
    sizes = np.sqrt(np.maximum(eigenvalues, 0) * freedom)
    threshold = edge.threshold(alpha)
    test = Test("eigenvalue", eigenvalues[0], edge.z(sizes[0]), edge.pvalue(sizes[0]), _HOW, NULL)
    pvalues = [edge.pvalue(size) for size in sizes[:most] if size >= threshold]
    noise, pvalues, reached_noise = _peel(matrix, freedom, pvalues, alpha, most)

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
    weakest = spike_behind(threshold + 1.3, [n, freedom])[0] * unit
    return Factors(test, components, Spectrum(eigenvalues.tolist(), threshold**2 / freedom), reached_noise, weakest)


_HOW = "Tracy-Widom limit for a Wishart matrix, conservative for correlations"


def _peel(matrix: Reals, freedom: int, first: list[float], alpha: float, most: int) -> tuple[Reals, list[float], bool]:
    """Each variable's own variance, the factors' p-values, and whether noise was reached.

    This is `components.peel` for a factor model: with no residual to look at. It has less room, because its
    noise floor rests on the stated number of samples and is not measured.
    """
    n, pvalues = len(matrix), first
    noise, room = np.ones(n), min(room_for_terms([n, freedom]), 20)
    while pvalues and len(pvalues) < min(most, n - 2, freedom - 2):
        rank = len(pvalues)
        for _ in range(30):
            tops, vectors = extreme_pairs(matrix / np.sqrt(np.outer(noise, noise)), rank)
            left = (1 - noise * (vectors**2 @ tops)) / np.maximum(1 - (vectors**2).sum(axis=1), 1e-6)
            earlier, noise = noise, np.clip(left * freedom / (freedom - rank), 1e-9, None)
            if np.abs(np.log(noise / earlier)).max() < 2e-3:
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
