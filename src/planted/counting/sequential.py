"""A sequential code for a set with a geometry: each pair is predicted from the pairs before it.

Whatever the predictor, the product q of its predictions is a probability law, so q / p has mean 1 if the pairs are
independent under p (Dawid, 1984). The order of the vertices must not depend on their edges.

Vertices arrive one at a time. The new vertex's row of scaled residuals is taken as Gaussian with covariance

    C = floor I + (1 - floor) G / mean(diag G),

and each entry is predicted by its conditional mean. In a network G = (I + a X)^2, where X holds the earlier vertices'
residuals over the root of their number, and a = tr(X^3) / n measures how far they already close triangles. That is
the first-order covariance of a faint geometry, and the rows' own sample covariance in a strong one, so no dimension
has to be chosen. In a table G is the earlier rows' sample covariance, shrunk by as much as noise would explain.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special
from scipy.linalg import lapack

from planted.counting.residual import Floats, Indices, Vector
from planted.runtime import checkpoint, summing_kernel


class Schedule(NamedTuple):
    """These change the code's power and never its validity. `benchmarks/graph_power.py` measures it."""

    floor: float = 0.4
    slopes: tuple[float, ...] = (0.5, 0.75, 1, 1.4, 2)
    shift_step: float = 0.1  # The set's own density is a whole number of these steps in log odds from the null's.
    one_by_one: int = 100  # With a covariance of side n, the next (n / this)^2 rows share it,
    largest_step: float = 0.1  # up to this share of the rows so far.
    folds: int = 12
    most_vertices: int = 400  # Pairs beyond so many vertices a side keep the null's probabilities.


SCHEDULE = Schedule()


def log_ratio(block: NDArray[np.bool_], chances: Vector, *, two_mode: bool = False) -> float:
    """log q(block) / p(block) for the best setting of q, less the cost of naming that setting.

    `block` is a set's adjacency matrix, or with `two_mode` a table's cells, and `chances` are p's probabilities.
    """
    pairs = np.ones(block.shape, bool) if two_mode else np.tri(len(block), k=-1, dtype=bool)
    if not pairs.any():
        return 0.0
    steps = round(_log_odds_shift(block[pairs], chances[pairs]) / SCHEDULE.shift_step)
    ratios = log_ratios(block, chances, steps * SCHEDULE.shift_step, two_mode=two_mode)
    shifts = 2 * (abs(steps) + 1) * (abs(steps) + 2) / (2 if steps == 0 else 1)
    return float(ratios.max()) - math.log(ratios.size * shifts)


def log_ratios(block: NDArray[np.bool_], chances: Vector, shift: float, *, two_mode: bool = False) -> Vector:
    """log q / p for each slope and each of two links, where q first moves every pair's log odds by `shift`."""
    null = np.clip(chances, 1e-12, 1 - 1e-12)
    mean = null * math.exp(shift) / (1 + null * math.expm1(shift))
    scale = _scale(mean, slice(None))
    scaled, predicted = ((block - mean) / scale).astype(np.float32), np.zeros(block.shape, np.float32)
    if not two_mode:
        np.fill_diagonal(scaled, 0)
    for rows, gram in _table_steps(scaled) if two_mode else _network_steps(scaled):
        checkpoint()
        predicted[rows, : len(gram)] = _conditional_means(gram, scaled[rows, : len(gram)])
    pairs = np.ones(block.shape, bool) if two_mode else np.tri(len(block), k=-1, dtype=bool)
    joined, mean, null = block[pairs], mean[pairs], null[pairs]
    ratios = np.zeros((2, len(SCHEDULE.slopes)))
    _link(joined, mean, (predicted * scale)[pairs], np.array(SCHEDULE.slopes), ratios)
    return np.asarray(ratios + np.log(np.where(joined, mean / null, (1 - mean) / (1 - null))).sum())


def row_log_ratios(block: NDArray[np.bool_], chances: Vector, members: Indices, *, two_mode: bool = False) -> Vector:
    """For every row of `block`, the log ratio of its being one more of `members`, which are some of those rows.

    The columns are the members themselves, or with `two_mode` the set's other side. Rows are split into folds, and
    each fold is predicted from the members of the others, so that no member vouches for itself.
    """
    null = np.clip(chances, 1e-12, 1 - 1e-12)
    mean = special.expit(special.logit(null) + _log_odds_shift(block[members].ravel(), chances[members].ravel()))
    scale = _scale(mean, members)
    scaled, predicted = ((block - mean) / scale).astype(np.float32), np.zeros(block.shape, np.float32)
    if not two_mode:
        own = members, np.arange(len(members))
        scaled[own], mean[own] = 0, null[own]
    for fold in range(SCHEDULE.folds):
        kept, rows = np.flatnonzero(members % SCHEDULE.folds != fold), slice(fold, None, SCHEDULE.folds)
        others, columns = scaled[members[kept]], slice(None) if two_mode else kept
        if len(kept) >= 3 and len(scaled[rows]):
            gram = _table_gram(others.T @ others, len(kept)) if two_mode else _network_gram(others[:, kept])
            predicted[rows, columns] = _conditional_means(gram, scaled[rows, columns])
    room, move = np.where(predicted > 0, 1 - mean, mean), predicted * scale

    def ratios(slope: float, rows: Any) -> Vector:
        q = mean[rows] + room[rows] * np.tanh(np.clip(slope * move[rows] / room[rows], -5, 5))
        return np.asarray(np.log(np.where(block[rows], q / null[rows], (1 - q) / (1 - null[rows]))).sum(axis=1))

    return ratios(max(SCHEDULE.slopes, key=lambda slope: ratios(slope, members).sum()), slice(None))


def _log_odds_shift(joined: NDArray[np.bool_], chances: Vector) -> float:
    observed, expected = ((total + 0.5) / (len(joined) + 1) for total in (joined.sum(), chances.sum()))
    return float(special.logit(observed) - special.logit(expected))


def _steps(count: int, columns: int = 0) -> Iterator[slice]:
    first = min(3, count)
    while first < count:
        last = first + max(int(min((max(first, columns) / SCHEDULE.one_by_one) ** 2, SCHEDULE.largest_step * first)), 1)
        yield slice(first, min(last, count))
        first = last


def _scale(mean: Vector, members: Any) -> Vector:
    """About the standard deviation of each cell, as a product of one factor for its row and one for its column."""
    variance = mean * (1 - mean)
    return np.asarray(
        np.sqrt(np.outer(variance.mean(axis=1), variance[members].mean(axis=0)) / variance[members].mean())
    )


def _network_steps(scaled: Floats) -> Iterator[tuple[slice, Floats]]:
    return ((rows, _network_gram(scaled[: rows.start, : rows.start])) for rows in _steps(len(scaled)))


def _network_gram(scaled: Floats) -> Floats:
    n = len(scaled)
    earlier = scaled / np.float32(math.sqrt(n))
    gram = earlier @ earlier.T
    a = max(float(np.vdot(gram, earlier)) / n, 0.0)
    gram *= a * a
    gram += 2 * a * earlier
    gram.flat[:: n + 1] += 1
    return gram


def _table_steps(scaled: Floats) -> Iterator[tuple[slice, Floats]]:
    products, done = np.zeros((scaled.shape[1],) * 2, np.float32), 0
    for rows in _steps(*scaled.shape):
        products += scaled[done : rows.start].T @ scaled[done : rows.start]
        yield rows, _table_gram(products, done := rows.start)


def _table_gram(products: Floats, rows: int) -> Floats:
    diagonal = products.diagonal().astype(np.float64)
    power = float(np.vdot(products, products)) - diagonal @ diagonal
    noise = (diagonal.sum() ** 2 - diagonal @ diagonal) / rows
    gram = products * np.float32(min(max(1 - noise / max(power, 1e-30), 0) / (1 - SCHEDULE.floor), 1))
    gram.flat[:: len(gram) + 1] = diagonal + 1e-9
    return gram


def _conditional_means(gram: Floats, rows: Floats) -> Any:
    """For each entry of each row, its mean given the entries before it, over its conditional variance."""
    gram *= (1 - SCHEDULE.floor) / gram.diagonal().mean()
    gram.flat[:: len(gram) + 1] += SCHEDULE.floor
    root = lapack.spotrf(gram.T, lower=True, clean=False, overwrite_a=True)[0]
    spread = root.diagonal()
    return (rows - spread * lapack.strtrs(root, rows.T, lower=True)[0].T) / (spread * spread)


@summing_kernel
def _link(joined: NDArray[np.bool_], mean: Vector, predicted: Vector, slopes: Vector, ratios: Vector) -> None:
    """Add log q / mean, for q = mean + room g(slope predicted / room), where `room` is the distance to 0 or 1.

    g(u) rises from 0 with slope 1 to 1: slowly as u / sqrt(1 + u^2), which forgives noise, or fast as tanh.
    """
    for at in range(len(slopes)):
        slow = fast = 1.0
        for pair in range(len(joined)):
            room = 1 - mean[pair] if predicted[pair] > 0 else mean[pair]
            u = min(max(slopes[at] * predicted[pair] / room, -1e3), 1e3)
            step = room / mean[pair] if joined[pair] else -room / (1 - mean[pair])
            near = u + u**3 / 6 + u**5 / 120  # For sinh, since tanh = sinh / sqrt(1 + sinh^2).
            slow *= 1 + step * u / math.sqrt(1 + u * u)
            fast *= max(1 + step * near / math.sqrt(1 + near * near), 1e-15)
            if pair % 16 == 15 or pair == len(joined) - 1:
                ratios[0, at] += math.log(slow)
                ratios[1, at] += math.log(fast)
                slow = fast = 1.0
