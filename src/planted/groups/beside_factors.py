"""Raised or lowered blocks beside the factors of a matrix of variables.

A strong block is itself a factor, and a weak one hides under them. So each candidate is fitted jointly with the
factors, as Y = factors + a h' + noise, where a marks its rows and h holds a height for each of its columns.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from planted.lowrank.cells import Indices
from planted.lowrank.factor_model import FactorModel
from planted.lowrank.multilinear import Reals
from planted.lowrank.spectral import singular_triplets
from planted.lowrank.storage import Dense, orthonormal, projected
from planted.runtime import checkpoint
from planted.searches.submatrix import Block, BlockSearch
from planted.theory.counting import log_choose

Searcher = Callable[[Reals], BlockSearch]
"""Sets up the search in a matrix of observations by variables."""


class Schedule(NamedTuple):
    """The search's tuning, chosen on the blocks of `benchmarks/arrays_signal.py`."""

    varimax_steps: int = 100
    same: float = 0.9  # Directions with this cosine give one candidate.
    patience: int = 3  # Candidates that may fail in a row before the rest are passed over,
    patient_work: float = 5e7  # or more, within so many cells times factors.
    rounds: int = 8  # Of the joint fit,
    growth: float = 1.25  # which drops an uneven block that grows by less than this a round.
    ridge: float = 1e-3  # On the factors' part of its heights.
    uneven: float = 0.25  # A flat block leaves, along its rows and columns, under this share of what it explains.


SCHEDULE = Schedule()


@dataclass(frozen=True, eq=False)
class _Rest:
    """The weighted data, less the nuisances and the blocks found so far, and the loadings of its factors."""

    fit: FactorModel
    values: Dense
    loadings: Reals
    has_floor: bool


def blocks_beside(
    fit: FactorModel, searcher: Searcher, first: Block, level: float, most: int, *, has_floor: bool
) -> list[tuple[BlockSearch, Block]]:
    """The flat blocks with a bound below `level`. `first` is the best block before any factor was fitted.

    Unless the fit `has_floor`, weaker factors are left, and a block of most of the variables is taken for one.
    """
    rest = _Rest(fit, Dense(projected(fit.weighted(), *fit.nuisance).single().cells), fit.loadings, has_floor)
    found: list[tuple[BlockSearch, Block]] = []

    def accepted(rows: Indices, columns: Indices, sign: int, *, is_factor: bool) -> bool:
        nonlocal rest
        joint = _joint_fit(rest, searcher, rows, columns, sign, is_factor)
        if joint is None or joint[2].pvalue > level:
            return False
        if not has_floor and len(_by_observation(joint[2], fit)[1]) > len(fit.gains) / 2:
            return False
        rest = joint[0]
        found.append(joint[1:])
        return True

    failures, patience = 0, max(SCHEDULE.patience, SCHEDULE.patient_work / (rest.values.size * max(fit.rank, 1)))
    for rows, columns, sign in _candidates(rest, first if first.pvalue <= level else None):
        if failures >= patience or len(found) == most or not rest.loadings.shape[1]:
            break
        failures = 0 if accepted(rows, columns, sign, is_factor=has_floor) else failures + 1
    while len(found) < most and not fit.exhausted:
        scores, sizes, loadings = singular_triplets(rest.values, rest.loadings)
        blocks = searcher(rest.values.minus(scores * sizes, loadings).cells).candidates(level)
        each = {block.log_pvalue / (len(block.rows) + len(block.columns)): block for block in blocks}
        tried = [each[key] for key in sorted(each) if each[key].pvalue <= level][: SCHEDULE.patience]
        if not any(accepted(*_by_observation(block, fit), block.sign, is_factor=False) for block in tried):
            break
    return sorted(found, key=lambda pair: pair[1].log_pvalue)


def _by_observation(block: Block, fit: FactorModel) -> tuple[Indices, Indices]:
    return _as_given(fit, block.rows, block.columns)


def _as_given(fit: FactorModel, rows: Indices, columns: Indices) -> tuple[Indices, Indices]:
    """From observations and variables to the input's rows and columns, or back."""
    return (columns, rows) if fit.data.transposed else (rows, columns)


def _candidates(rest: _Rest, first: Block | None) -> Iterator[tuple[Indices, Indices, int]]:
    """The sparsest directions among the factors, on either side, each rounded to a block."""
    fit, terms = rest.fit, []
    shape = fit.weights * fit.data.row_units
    for mode, vectors in enumerate((fit.scores, fit.loadings)):
        for vector in varimax(vectors).T:
            terms.append((len(vector) * float(np.sum(vector**4)), mode, vector))
    seen: list[Reals] = []
    tried: set[bytes] = set()
    if first is not None:
        yield *_by_observation(first, fit), first.sign
    for _, mode, vector in sorted(terms, key=lambda term: -term[0]):
        across = vector if mode else rest.values.transposed_times(vector)
        across = across / np.linalg.norm(across)
        if all(abs(across @ earlier) < SCHEDULE.same for earlier in seen):
            seen.append(across)
            rows, columns, sign = _rounded(rest.values, across, shape)
            if fit.data.loadings.size and len(columns) > len(across) / 2:  # The rows' levels make it a mirror image.
                columns, sign = np.setdiff1d(np.arange(len(across)), columns), -sign
            if len(columns) and (key := np.r_[rows, -1, columns].tobytes()) not in tried:
                tried.add(key)
                yield rows, columns, sign


def _rounded(values: Dense, across: Reals, shape: Reals) -> tuple[Indices, Indices, int]:
    """Truncated power iteration from these loadings (Yuan and Zhang, 2013), which sheds the other factors."""
    for _ in range(3):
        columns = _peak(across, np.ones(len(across)))[0]
        rows, sign = _peak(values.cells[:, columns] @ np.abs(across[columns]), shape)
        across = shape[rows] @ values.cells[rows]
    return rows, columns, sign


def varimax(vectors: Reals) -> Reals:
    """The rotation of orthonormal `vectors` with the largest sum of fourth powers (Kaiser, 1958)."""
    turn, before = np.eye(vectors.shape[1]), 0.0
    for _ in range(SCHEDULE.varimax_steps):
        turned = vectors @ turn
        left, sizes, right = np.linalg.svd(vectors.T @ (turned * (turned * turned - 1 / len(turned))))
        turn = left @ right
        if sizes.sum() <= before * (1 + 1e-5):
            break
        before = sizes.sum()
    return np.asarray(vectors @ turn)


def _peak(vector: Reals, shape: Reals) -> tuple[Indices, int]:
    """The largest multiples of `shape` on the side of the longer tail: as many as make their sum most significant.

    If some stand out from the vector's own spread by more than it costs to name them, they are the peak.
    """
    sign = 1 if np.sum(vector**3) >= 0 else -1
    order = np.argsort(-sign * vector / shape)
    scores = np.cumsum(sign * (vector * shape)[order]) / np.sqrt(np.cumsum(shape[order] ** 2))
    spread = max(_spread(vector), 1e-12 * float(scores.max()), 1e-30)
    sizes = np.arange(1, len(order) // 4 + 1)
    paid = (scores[sizes - 1] / spread) ** 2 / 2 - log_choose(len(order), sizes)
    count = int((paid if 0 < paid.max(initial=0) > paid[-1] else scores).argmax()) + 1
    return np.sort(order[: max(count, 2)]), sign


def _spread(vector: Reals) -> float:
    """The median absolute deviation, scaled to a Gaussian's standard deviation."""
    return float(np.median(np.abs(vector - np.median(vector))) / ndtri(3 / 4))


def _joint_fit(
    rest: _Rest, searcher: Searcher, rows: Indices, columns: Indices, sign: int, is_factor: bool
) -> tuple[_Rest, BlockSearch, Block] | None:
    """Alternate between the factors without the block, its heights, and its members. None unless it is flat."""
    fit, values, loadings = rest.fit, rest.values, rest.loadings
    shape = fit.weights * fit.data.row_units
    scores, gain = loadings[:0], 0.0
    for step in range(SCHEDULE.rounds):
        checkpoint()
        marks = np.zeros(len(shape))
        marks[rows] = shape[rows]
        if not step:
            scores, loadings = _first_factors(rest, marks, columns, is_factor)
        down, across = np.c_[fit.nuisance[0], scores], np.c_[fit.nuisance[1], loadings]
        own = _clear_of(down, marks)
        if own @ own < 1e-6 * (marks @ marks):
            return None
        heights = _heights(values.transposed_times(own) / (own @ own), across, columns)
        without = values.minus(
            *(_clear_of(*pair)[:, None] for pair in zip(fit.nuisance, (marks, heights), strict=True))
        )
        scores, sizes, loadings = singular_triplets(without, loadings)
        residual = without.minus(scores * sizes, loadings)
        search = searcher(residual.minus(-marks[:, None], heights[:, None]).cells)
        free = _clear_of(across, heights)
        before, gain = gain, float((own @ own) * (free @ free))
        slopes = residual.transposed_times(own) / np.linalg.norm(own)
        # Weaker factors that run along the block's rows add to the noise of its heights.
        spread = 1.0 if rest.has_floor else max(_spread(slopes + np.linalg.norm(own) * free), 1.0)
        uneven = _unevenness(residual, own, free, columns, slopes, spread)
        # The log likelihood ratio of a flat block, which the factors' own part of its shape does not count for.
        flat = _clear_of(across, (heights != 0).astype(float))
        most = float((own @ own) * (free @ flat) ** 2 / max(flat @ flat, 1e-300)) / (2 * spread**2)
        earlier = rows, columns
        block = search.polished(*_as_given(fit, rows, columns), sign, most)
        rows, columns = _by_observation(block, fit)
        if search.size is None:
            # The factors take up part of each member that is still outside, which hides it from the search.
            typical = np.full(len(heights), np.median(heights[earlier[1]]))
            likely = _likely(Dense(residual.cells.T), heights, typical, across, own)
            columns = likely if len(likely) >= 2 else columns
            likely = _likely(residual, marks, shape, down, free)
            rows = likely if 2 <= len(likely) < len(shape) - 1 else rows
            block = search.judged(*_as_given(fit, rows, columns), sign, most)
        if step and (
            all(map(np.array_equal, earlier, (rows, columns))) or (uneven > gain and gain < SCHEDULE.growth * before)
        ):
            break
    return (
        (replace(rest, values=without, loadings=loadings), search, block) if uneven <= SCHEDULE.uneven * gain else None
    )


def _likely(residual: Dense, held: Reals, shape: Reals, fitted: Reals, across: Reals) -> Indices:
    """The rows that are more likely in the block than not. The `residual` lacks `held` times `across`.

    A row's estimated rise, in multiples of its `shape` times `across`, is N(0, v) outside the block and N(1, v + t)
    inside, where t is what the members vary by beyond their noise.
    """
    sums, members = residual.times(across), held != 0
    noise = max(float(residual.squares(0).sum()) / residual.size, _spread(sums) ** 2 / (across @ across))
    free = np.maximum(1 - (orthonormal(fitted.astype(np.float64)) ** 2).sum(axis=1), 1e-9) * (across @ across)
    rises, v = (held + sums / free) / shape, noise / (free * shape**2)
    t = max(_spread(rises[members]) ** 2 - float(np.median(v[members])), 0)
    evidence = rises * np.abs(rises) / v - (rises - 1) ** 2 / (v + t) - np.log1p(t / v)
    return np.flatnonzero(evidence / 2 > math.log((len(shape) + 1) / members.sum() - 1))


def _first_factors(rest: _Rest, marks: Reals, columns: Indices, is_factor: bool) -> tuple[Reals, Reals]:
    """The factors with the candidate's cells at their mean; one fewer, if it is to replace one."""
    own = _clear_of(rest.fit.nuisance[0], marks)
    heights = np.zeros(len(rest.loadings))
    heights[columns] = rest.values.transposed_times(own)[columns] / max(own @ own, 1e-300)
    without = rest.values.minus(own[:, None], _clear_of(rest.fit.nuisance[1], heights)[:, None])
    scores, _, loadings = singular_triplets(without, rest.loadings)
    rank = loadings.shape[1] - is_factor
    return scores[:, :rank].astype(np.float64), loadings[:, :rank].astype(np.float64)


def _clear_of(basis: Reals, vector: Reals) -> Reals:
    basis = orthonormal(basis.astype(np.float64))
    return np.asarray(vector - basis @ (basis.T @ vector))


def _heights(slopes: Reals, across: Reals, columns: Indices) -> Reals:
    """The least-squares heights on `columns`, when whatever lies in the span of `across` is free."""
    outside = np.ones(len(slopes), bool)
    outside[columns] = False
    gram = across[outside].T @ across[outside] + SCHEDULE.ridge * np.eye(across.shape[1])
    heights = slopes - across @ np.linalg.solve(gram, across[outside].T @ slopes[outside])
    return np.asarray(np.where(outside, 0.0, heights))


def _unevenness(residual: Dense, own: Reals, heights: Reals, columns: Indices, slopes: Reals, spread: float) -> float:
    """The sum of squares, beyond noise, that the block leaves along its columns or along its rows.

    Its rows may have something else in common, if few other columns reach half of its height, beyond those that
    Gaussian `slopes` of this `spread` would give.
    """
    n, p = residual.shape
    noise = float(residual.squares(0).sum()) / (n * p)

    def excess(sums: Reals, free: int) -> float:
        return float(sums @ sums) - noise * (free + 3 * math.sqrt(2 * free))

    down = residual.times(heights) / max(np.linalg.norm(heights), 1e-300)
    half = float(np.linalg.norm(own) * np.median(heights[columns])) / 2
    rivals = np.count_nonzero(np.sign(half) * slopes > abs(half)) - (p - len(columns)) * ndtr(-abs(half) / spread)
    apart = rivals < SCHEDULE.uneven * len(columns) and len(columns) < p / 2
    return max(excess(down, n), 0 if apart else excess(slopes, p - len(columns)))
