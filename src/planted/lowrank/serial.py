"""Noise that depends on the row before, as in time series, and the filters that whiten it.

Each column is taken as x_t = phi x_(t-1) + e_t, with a phi of its own between -1 and 1 (a random walk). The law of
phi over the columns is fitted by maximum likelihood on a grid (Kiefer and Wolfowitz, 1956), from restricted
likelihoods (Patterson and Thompson, 1971), which allow for what was regressed out. Each column then draws its phi
from its posterior. That leaves the innovations e_t white however short the series, as no point estimate does.
A seasonal series gets the same filter at the lag of its season, x_t = phi x_(t-s) + e_t.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg, signal, special

from planted.lowrank.cells import Mask
from planted.lowrank.multilinear import Reals, unit_columns
from planted.lowrank.spectral import negligible, singular_pairs
from planted.lowrank.storage import Dense, orthonormal

_FEWEST_ROWS = 8
_MOST_LAGS = 24
_MOST_ROWS = 500
"""A longer series loses less in turning than this many of its rows do."""
_MOST_FILTERS = 3
_MOST_TERMS = 8
_MOST_COLUMNS = 400
"""The columns, evenly spaced, on which serial noise is compared with smooth components."""
_GRID = np.tanh(np.r_[np.linspace(-2, 2, 101), np.linspace(2.1, 6, 40)])


class Schedule(NamedTuple):
    """When rows count as serial, and the work on their filters, chosen on the noise of `benchmarks/arrays_level.py`."""

    pooled: tuple[float, float] = (-3.1, 2.33)  # Independent rows have their pooled z at lag 1 within these,
    longer: float = 3.7  # and at longer lags within this.
    unequal: float = 1e-3  # The level for columns with autocorrelations of their own,
    single: float = 5e-4  # and for the most autocorrelated one,
    slow: float = 0.3  # which matters beyond this.
    prior_columns: int = 4000  # The law of phi is fitted on so many columns,
    prior_steps: int = 300  # in so many steps of expectation-maximisation.
    bridge_sweeps: int = 10  # Of Gibbs sampling for missing cells.


SCHEDULE = Schedule()


@dataclass(frozen=True, eq=False)
class Whitened:
    """Innovations, each column's phi at the first filter's `lag`, and whether some dependence is left."""

    innovations: Reals
    phis: Reals
    dependent: bool
    lag: int

    @property
    def phi(self) -> float:
        return float(np.median(self.phis))

    @property
    def largest(self) -> float:
        """The root mean square of phi."""
        return math.sqrt(np.mean(self.phis**2))

    @property
    def uneven(self) -> bool:
        """Whether the filter for the median phi at lag 1 would leave some columns far from white."""
        return self.lag > 1 or bool(np.abs(self.phis - self.phi).max() > 1 / 2)


def filtered(values: Reals, phi: float | Reals, lag: int = 1) -> Reals:
    """The Prais-Winsten transform down the rows: x_t - phi x_(t-lag), and the first rows times sqrt(1 - phi^2)."""
    return np.concatenate([values[:lag] * np.sqrt(1 - np.square(phi)), values[lag:] - phi * values[:-lag]])


def unfiltered(values: Reals, phi: float) -> Reals:
    """The inverse of `filtered`."""
    if not phi or not values.size:
        return values
    return np.asarray(signal.lfilter([1], [1, -phi], np.r_[values[:1] / math.sqrt(1 - phi**2), values[1:]], axis=0))


def interpolated(values: Reals, missing: Mask) -> Reals:
    """With each missing cell on the line between its column's neighbours."""
    values, rows = values.copy(), np.arange(len(values))
    for column in np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0)):
        gaps = missing[:, column]
        values[gaps, column] = np.interp(rows[gaps], rows[~gaps], values[~gaps, column])
    return values


def autocorrelation(residual: Reals, basis: Reals, lags: int = _MOST_LAGS) -> float:
    """The root mean square autocorrelation of columns from which the orthonormal `basis` was regressed out.

    It is 0 unless significant: lag 1 is tested column by column and pooled, and longer lags pooled. Independent rows
    pass about 98 times in 100. It is 0 too if it is negligible.
    """
    n, p = residual.shape
    free = n - basis.shape[1]
    if free < _FEWEST_ROWS:
        return 0.0
    values = residual / np.maximum(np.linalg.norm(residual, axis=0), 1e-30)
    products = values[1:] * values[:-1]
    errors = np.maximum(np.linalg.norm(products, axis=0), 1 / math.sqrt(free))
    each = products.sum(axis=0, dtype=np.float64) + np.vdot(basis[1:], basis[:-1]) / free
    z, squares = each / errors, 0.0
    if not SCHEDULE.pooled[0] < z.sum() / math.sqrt(p) < SCHEDULE.pooled[1]:
        squares = each.mean() ** 2
    if special.chdtrc(p, z @ z) < SCHEDULE.unequal:
        # Each column's own rho adds to the edge only as in a tall matrix.
        squares += max(each.var() - np.mean(errors**2), 0) / (1 + p / free)
    if special.ndtr(-np.abs(z).max()) * p < SCHEDULE.single:  # Two slow series are enough to make a component.
        slowest = np.sort(np.abs(each))[-2:].prod()
        squares += slowest if slowest > SCHEDULE.slow**2 else 0
    totals = _pooled(values, basis, lags)[1:]
    squares += np.sum((totals / p) ** 2, where=np.abs(totals) > SCHEDULE.longer * math.sqrt(errors @ errors))
    return math.sqrt(squares) if squares > negligible((free, p)) else 0.0


def _pooled(values: Reals, basis: Reals, lags: int, step: int = 1) -> Reals:
    """The summed autocorrelations of columns of unit length, at multiples of `step`, without the regression's bias."""
    free, p = len(values) - basis.shape[1], values.shape[1]
    chosen = step * np.arange(1, max(min(lags, free // (4 if step == 1 else 2 * step)), 1) + 1)
    return np.array([np.vdot(values[k:], values[:-k]) + p * np.vdot(basis[k:], basis[:-k]) / free for k in chosen])


def _is_fixed_cycle(values: Reals, basis: Reals, lag: int) -> bool:
    """Whether a weak autocorrelation at `lag` lasts at its multiples, as where treatments take turns.

    That of an autoregression would fall to its square and its cube.
    """
    totals = _pooled(unit_columns(values), basis, _MOST_LAGS, lag) / values.shape[1]
    rhos = totals / (1 - lag * np.arange(1, len(totals) + 1) / len(values))
    return bool(len(rhos) > 1 and 0 < rhos[0] < SCHEDULE.slow and rhos[1:].mean() > rhos[0] / 2)


def _lag_to_filter(values: Reals, basis: Reals, lags: int) -> int | None:
    """That of a season, if its autocorrelation is significantly beyond that of neighbours; or 1, if they have any."""
    totals = _pooled(unit_columns(values), basis, lags)
    lag = int(np.abs(totals).argmax()) + 1
    error = math.sqrt(values.shape[1] / (len(values) - basis.shape[1]))
    if lag > 1 and totals[lag - 1] > max(totals[0], 0) + SCHEDULE.longer * error:
        return lag
    return 1 if autocorrelation(values, basis, lags=1) else None


def lost_in_turning(values: Reals) -> float:
    """The factor by which the rows' covariance has a larger top eigenvalue than once each column is turned round.

    The first is the Toeplitz matrix of the pooled autocovariances c_k. Turning breaks k of the n pairs at lag k, so
    the second is the circulant of (1 - k/n) c_k.
    """
    values = values[:_MOST_ROWS]
    n, lags = len(values), np.arange(min(_MOST_LAGS, len(values) // 4) + 1)
    sums = np.zeros(n)
    sums[lags] = [np.vdot(values[lag:], values[: n - lag]) for lag in lags]
    turned = (2 * np.fft.rfft(sums).real - sums[0]).max() / n
    return max(float(linalg.eigvalsh(linalg.toeplitz(sums / (n - np.arange(n))))[-1] / max(turned, 1e-300)), 1.0)


def whiten(
    residual: Reals,
    basis: Reals,
    missing: Mask | None,
    rng: np.random.Generator,
    *,
    behind_term: bool = False,
    lags: int = _MOST_LAGS,
) -> Whitened | None:
    """Filter autocorrelated columns, unless white noise and a few smooth components describe them better.

    Rows that are sorted by class are autocorrelated too, and a filter would take out their signal. For that reason
    phi can be measured `behind_term`, which is with the leading term regressed out as well.
    """
    values = residual if missing is None else interpolated(residual, missing)
    for _ in range(0 if missing is None else 3):
        assert missing is not None
        values = _bridged(values, missing, _drawn_coefficients(values, basis, 1, rng)[0], rng)
    first = _lag_to_filter(values, basis, lags) or 1
    if first > 1 and _is_fixed_cycle(values, basis, first):
        return None
    phis, gains = _drawn_coefficients(values, basis, first, rng)
    # If the dependence is in a few columns, they are judged alone, since the rest would hide their components.
    slow = np.abs(phis) > SCHEDULE.slow
    few = 2 <= slow.sum() < len(slow) / 2 and not autocorrelation(values[:, ~slow], basis)
    some = np.flatnonzero(slow | (not few))
    some = some[:: 1 + len(some) // _MOST_COLUMNS]
    sample, lost = values[:, some], basis.shape[1]
    smooth = _low_rank_gain(sample, lost)
    # A design that repeats is nearly a season with components beside it, so a season must win without them.
    beside = _low_rank_gain(_innovations(sample, basis, phis[some], 1), lost) if smooth > 0 and first == 1 else 0
    if smooth > 0 and smooth > gains[some].sum() + beside:
        return None
    wider = basis
    if behind_term:
        wider = orthonormal(np.c_[basis, sample @ singular_pairs(Dense(sample), 1)[1]])
        phis = _drawn_coefficients(values, wider, first, rng)[0]
    more, lag = phis, first
    for filters in range(1, _MOST_FILTERS + 1):
        values = _innovations(values, basis, more, lag)
        basis, wider = (orthonormal(filtered(span, np.median(more), lag)) for span in (basis, wider))
        rest = values - wider @ (wider.T @ values) if behind_term else values
        if filters == _MOST_FILTERS or not (lag := _lag_to_filter(rest, wider, lags) or 0):
            break
        if lag > 1 and _is_fixed_cycle(rest, wider, lag):
            return Whitened(values, phis, False, first)
        more = _drawn_coefficients(values, wider, lag, rng)[0]
    return Whitened(values, phis, autocorrelation(rest, wider) > 0, first)


def _filtered_products(a: Reals, b: Reals, lag: int, product: str) -> Reals:
    """(F a)'(F b) for the Prais-Winsten filter F is a polynomial in phi: these are its three coefficients."""
    a_pairs, b_pairs = [a, a[lag:], a[:-lag], a[lag:-lag]], [b, b[:-lag], b[lag:], b[lag:-lag]]
    same, down, up, inner = (
        x.T @ y if product == "all" else np.einsum("ij,ij->j", x, y) for x, y in zip(a_pairs, b_pairs, strict=True)
    )
    return np.array([same, -down - up, inner])


def restricted_likelihoods(values: Reals, basis: Reals, phis: Reals, lag: int = 1) -> Reals:
    """For each phi and column: -(n - q)/2 log RSS + lag/2 log(1 - phi^2) - 1/2 log det(C'F'FC), less that at 0."""
    own = _filtered_products(values, values, lag, "paired")
    cross, gram = _filtered_products(basis, values, lag, "all"), _filtered_products(basis, basis, lag, "all")
    logs = []
    for phi in [0.0, *phis]:
        powers = np.array([1, phi, phi * phi])
        root = np.linalg.cholesky(np.tensordot(powers, gram, 1))
        explained = np.linalg.inv(root) @ np.tensordot(powers, cross, 1)
        left = np.maximum(powers @ own - np.einsum("ij,ij->j", explained, explained), 1e-14 * own[0] + 1e-300)
        volume = lag * math.log1p(-phi * phi) / 2 - np.log(np.diag(root)).sum()
        logs.append(volume - (len(values) - basis.shape[1]) / 2 * np.log(left))
    return np.asarray(np.array(logs[1:]) - logs[0])


def _drawn_coefficients(values: Reals, basis: Reals, lag: int, rng: np.random.Generator) -> tuple[Reals, Reals]:
    """One phi a column, drawn from its posterior, and the log marginal likelihood that the law of phi gains."""
    logs = restricted_likelihoods(values, basis, _GRID, lag)
    likelihoods = np.exp(np.maximum(logs - logs.max(axis=0), -200))
    sample = np.ascontiguousarray(likelihoods[:, :: 1 + logs.shape[1] // SCHEDULE.prior_columns])
    prior = np.full(len(_GRID), 1 / len(_GRID))
    for _ in range(SCHEDULE.prior_steps):
        prior = np.maximum(prior * (sample @ (1 / (prior @ sample))) / sample.shape[1], 1e-60)
    posterior = np.cumsum(prior[:, None] * likelihoods, axis=0)
    chosen = np.count_nonzero(posterior < rng.random(logs.shape[1]) * posterior[-1], axis=0)
    return _GRID[chosen], logs.max(axis=0) + np.log(posterior[-1])


def _innovations(values: Reals, basis: Reals, phis: Reals, lag: int) -> Reals:
    """Each column's generalised least-squares residual on `basis`, filtered."""
    innovations = filtered(values, phis, lag)
    for phi in np.unique(phis):
        span = np.linalg.qr(filtered(basis, phi, lag))[0]
        alike = innovations[:, phis == phi]
        innovations[:, phis == phi] = alike - span @ (span.T @ alike)
    return innovations


def _bridged(values: Reals, missing: Mask, phis: Reals, rng: np.random.Generator) -> Reals:
    """Gibbs sweeps that draw each missing cell given its two neighbours, since a straight line is too smooth."""
    spreads = filtered(values, phis).std(axis=0)
    padded = np.pad(values, ((1, 1), (0, 0)))
    rows, columns = np.nonzero(missing)
    for sweep in range(SCHEDULE.bridge_sweeps):
        row, column = rows[rows % 2 == sweep % 2], columns[rows % 2 == sweep % 2]
        precision = 1 + phis[column] ** 2 * ((row > 0) & (row < len(values) - 1))
        mean = phis[column] * (padded[row, column] + padded[row + 2, column]) / precision
        padded[row + 1, column] = rng.normal(mean, spreads[column] / np.sqrt(precision))
    return padded[1:-1]


def _low_rank_gain(values: Reals, lost_rows: int) -> float:
    """The log likelihood that components add to white noise, less a penalty for their loadings.

    It is the better of probabilistic PCA (Tipping and Bishop, 1999), with Akaike's penalty, and of factor analysis,
    which suits a strong factor in a few columns.
    """
    values = values / np.maximum(np.linalg.norm(values, axis=0), 1e-150)
    n, wide = len(values) - lost_rows, len(values) < values.shape[1]
    short, long = sorted((n, values.shape[1]))
    squares, vectors = (
        part[..., ::-1][..., :short] for part in linalg.eigh(values @ values.T if wide else values.T @ values)
    )
    eigenvalues = np.maximum(squares / max(squares.mean(), 1e-150), 1e-12)
    ranks = np.arange(1, short // 2 + 1)
    rest = np.cumsum(eigenvalues[::-1])[::-1][ranks] / (short - ranks)
    gains = -long / 2 * (np.cumsum(np.log(eigenvalues))[ranks - 1] + (short - ranks) * np.log(rest)) - ranks * short
    loadings = (
        values.T @ vectors[:, :_MOST_TERMS] if wide else (vectors * np.sqrt(np.maximum(squares, 0)))[:, :_MOST_TERMS]
    )
    return float(max([0, *gains, *(_factor_gain(values, loadings[:, :rank], n) for rank in ranks[:_MOST_TERMS])]))


def _factor_gain(values: Reals, loadings: Reals, n: int) -> float:
    """For columns of unit length with these principal components.

    Each loading pays for its own precision. A factor's scores may be autocorrelated, as they are in sorted rows.
    """
    leverage = (loadings**2 / np.maximum((loadings**2).sum(axis=0), 1e-300)).sum(axis=1)
    own = np.clip((1 - (loadings**2).sum(axis=1)) / np.maximum(1 - leverage, 1e-9), 1e-9, 1)[:, None]
    sizes, turn = linalg.eigh(loadings.T @ (loadings / own))
    sizes, scores = np.maximum(sizes, 1), unit_columns(values @ (loadings / own @ turn))
    innovations = np.maximum(sizes * (1 - np.sum(scores[1:] * scores[:-1], axis=0) ** 2), 1)
    deviance = np.sum(np.log(own) + 1 / own - 1) + np.sum(np.log(innovations) + 1 - sizes)
    return float(-n / 2 * deviance - np.sum(1 + np.log1p(n * loadings**2 / own) / 2))
