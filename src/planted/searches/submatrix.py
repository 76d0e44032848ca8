"""The search for a raised or lowered block, and a bound on the chance that noise holds one as good.

The bound is a union over every block of every size, so it holds whatever the search does.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from planted.lowrank.cells import Indices
from planted.lowrank.multilinear import Reals
from planted.lowrank.storage import clip_limit
from planted.runtime import kernel
from planted.searches.submatrix_beliefs import Guesses, pass_messages
from planted.theory.counting import log_choose


class Schedule(NamedTuple):
    """The search's tuning, chosen on the hidden cliques and blocks of `benchmarks/arrays_power.py`."""

    rounds: int = 30  # Of message passing from the grid of sizes,
    rounds_without_means: int = 16  # from the same grid in the centred matrix,
    seeded_rounds: int = 14  # and with one row taken to be a member.
    size_ratios: tuple[float, float, float] = (1.5, 2.5, 8)  # Of the grid: symmetric, not, and with a `long` side.
    long: int = 20_000
    height: float = 0.85  # A guess's height, as a share of that at which an eigenvalue would show it.
    shortest_seeded_side: int = 100
    seeded_shares: tuple[float, float] = (0.3, 0.05)  # Of the shorter side, symmetric or not: so many rows are seeds,
    seeded_cells: float = 2.4e9  # as far as these many cells times seeds allow,
    seeds_at_once: int = 100  # and so many at a time.
    seeded_side: float = 0.52  # The side of their block, as a share of (mn)^(1/4).
    polished: int = 4  # The best runs that are improved,
    polished_small: int = 2  # and the best for each member.
    least_clip: float = 4.0  # Cells are clipped no nearer than this,
    clipped_a_slice: int = 10  # no more than so many a row and column,
    variance_kept: float = 0.6  # and not so far as to lose more of the variance.


SCHEDULE = Schedule()
_GRID_POINTS = 257


@dataclass(frozen=True, eq=False)
class Block:
    """`z` is the block's sum in null spreads, and `log_pvalue` pays for every block that might have been."""

    rows: Indices
    columns: Indices
    sign: int
    z: float
    log_pvalue: float

    @property
    def pvalue(self) -> float:
        return max(math.exp(min(self.log_pvalue, 0)), 1e-300)


@dataclass(frozen=True, eq=False)
class BlockSearch:
    """The search in a residual with unit noise. `size` fixes the number of rows, and `named` the rows themselves.

    `centred` says whether the means down the columns, and along the rows, were removed. With neither, the noise is
    taken to be Gaussian. `means` are row and column means that guide the search and count for nothing.
    """

    standardised: Reals
    centred: tuple[bool, ...]
    size: int | None = None
    named: Indices | None = None
    symmetric: bool = False
    means: tuple[Reals, Reals] | None = None

    @property
    def known(self) -> bool:
        return not any(self.centred)

    @cached_property
    def values(self) -> Reals:
        """The residual, clipped as far as leaves most of its variance, and centred again.

        Clipping moves the mean of skewed cells, which the bound takes as zero. So few are clipped that what
        centring leaves of that shift cannot make a block.
        """
        values = self.standardised.copy()
        if not self.known:
            limit = clip_limit(np.abs(values), SCHEDULE.clipped_a_slice * sum(values.shape), SCHEDULE.least_clip)
            total = float(np.vdot(values, values))
            while (
                np.vdot(np.clip(self.standardised, -limit, limit, out=values), values) < SCHEDULE.variance_kept * total
            ):
                limit *= 1.5
        if self.symmetric:
            np.fill_diagonal(values, 0)
        if self.symmetric and not self.known:  # Exactly, over the cells off the diagonal.
            sums, n = values.sum(axis=0, dtype=np.float64), len(values)
            effects = ((sums - sums.sum() / (2 * (n - 1))) / (n - 2)).astype(values.dtype)
            values -= effects + effects[:, None]
            np.fill_diagonal(values, 0)
        elif not self.known:
            for axis in np.flatnonzero(self.centred).tolist():
                values -= values.mean(axis=axis, keepdims=True, dtype=np.float64).astype(values.dtype)
        return values

    def best(self, alpha: float) -> Block:
        """The most significant block that can be found."""
        if self.named is not None:
            sums = self.values[self.named].sum(axis=0)
            columns = {s: self.named if self.symmetric else self._prefix(s * sums, len(self.named), 1) for s in (1, -1)}
            return min((self.judged(self.named, columns[s], s) for s in columns), key=lambda b: (b.log_pvalue, -b.z))
        return min(self.candidates(alpha), key=lambda block: block.log_pvalue)

    def candidates(self, alpha: float) -> list[Block]:
        """The blocks that the search ends at. It tries harder if none is significant."""
        matrix = self.values if self.means is None else self.values + self.means[0][:, None] + self.means[1]
        guesses = self._grid()
        nudged = self.means is None and not self.known
        blocks = self._run(matrix, guesses, SCHEDULE.rounds, nudged=nudged)
        if self.means is not None:
            # A large block needs no help from the means, which mislead if it has most of the rows.
            blocks += self._run(self.values, guesses, SCHEDULE.rounds_without_means, nudged=True)
        if min(matrix.shape) >= SCHEDULE.shortest_seeded_side and max(matrix.shape) <= SCHEDULE.long:
            for guesses in self._seeded(matrix):
                if min(block.pvalue for block in blocks) <= alpha:
                    break
                blocks += self._run(matrix, guesses, SCHEDULE.seeded_rounds)
        return blocks

    def polished(self, rows: Indices, columns: Indices, sign: int, most: float = math.inf) -> Block:
        """The best block near this one."""
        return self.judged(*self._improved(rows, columns, sign), sign, most)

    def _grid(self) -> Guesses:
        """Sizes on a geometric grid, each with the shift that puts it just under the spectral threshold."""
        m, n = self.values.shape
        ratio = SCHEDULE.size_ratios[0 if self.symmetric else 1 + (max(m, n) > SCHEDULE.long)]
        rows, columns = (np.unique(_ladder(length, ratio)) for length in (m, n))
        rows = rows if self.size is None else np.array([self.size])
        if not self.symmetric:
            rows, columns = (grid.ravel() for grid in np.meshgrid(rows, columns))
        columns = rows if self.symmetric else columns
        shifts = SCHEDULE.height * (m * n) ** 0.25 / np.sqrt(rows * columns)
        return Guesses(np.tile(rows, 2), np.tile(columns, 2), np.r_[shifts, -shifts])

    def _seeded(self, matrix: Reals) -> Iterator[Guesses]:
        """Knowing one member is worth many rows, so the likeliest rows each take a turn as a sure member."""
        m, n = matrix.shape
        order, side = np.argsort(matrix.sum(axis=1)), SCHEDULE.seeded_side * (m * n) ** 0.25
        rows = self.size or int(np.clip(side, 2, m // 2))
        columns = rows if self.symmetric else int(np.clip(side**2 / rows, 2, n // 2))
        share = SCHEDULE.seeded_shares[not self.symmetric]
        seeds = np.arange(min(int(share * min(m, n)), math.ceil(SCHEDULE.seeded_cells / matrix.size)))
        for ranks in np.array_split(seeds, math.ceil(len(seeds) / SCHEDULE.seeds_at_once)):
            shifts = np.repeat([1.0, -1.0], len(ranks)) * side / math.sqrt(rows * columns)
            yield Guesses(
                np.full(len(shifts), rows), np.full(len(shifts), columns), shifts, order[np.r_[-1 - ranks, ranks]]
            )

    def _run(self, matrix: Reals, guesses: Guesses, rounds: int, *, nudged: bool = False) -> list[Block]:
        """Pass messages, round every run to a block, improve the best few with their sizes free, and judge those.

        The best for each member are among them, since the tail of a weak factor can outscore a small, high block.
        """
        fields = pass_messages(matrix, guesses, self.symmetric, rounds, nudged=nudged)
        signs = np.sign(guesses.shifts).astype(np.float32)
        rows = _top(fields[0], guesses.rows)
        columns = rows if self.symmetric else _top(signs * (self.values.T @ rows), guesses.columns)
        sums = signs * np.einsum("ij,ij->j", rows, self.values @ columns)
        scores = self._score(sums, guesses.rows, guesses.columns)
        blocks = {}
        each = scores / (guesses.rows + guesses.columns)
        small = np.argsort(-each)[: SCHEDULE.polished_small]
        for run in np.union1d(np.argsort(-scores)[: SCHEDULE.polished], small[each[small] > 0]):
            sign = int(signs[run])
            found = self._improved(np.flatnonzero(rows[:, run]), np.flatnonzero(columns[:, run]), sign)
            blocks[sign, found[0].tobytes(), found[1].tobytes()] = (*found, sign)
        return [self.judged(*block) for block in blocks.values()]

    def _improved(self, rows: Indices, columns: Indices, sign: int) -> tuple[Indices, Indices]:
        for _ in range(10):
            earlier = rows
            if self.symmetric:
                rows = columns = self._symmetric_prefix(rows, sign)
            else:
                rows = self._prefix(sign * self.values[:, columns].sum(axis=1), len(columns), 0)
                columns = self._prefix(sign * self.values[rows].sum(axis=0), len(rows), 1)
            if np.array_equal(rows, earlier):
                break
        return rows, columns

    def _prefix(self, sums: Reals, across: int, mode: int) -> Indices:
        """The best set of rows (mode 0) or columns, given their `sums` over `across` of the others."""
        order, sizes = np.argsort(-sums), self._sizes(mode)
        totals = np.cumsum(sums[order], dtype=np.float64)[sizes - 1]
        scores = self._score(totals, *((across, sizes) if mode else (sizes, across)))
        return np.sort(order[: sizes[scores.argmax()]])

    def _symmetric_prefix(self, rows: Indices, sign: int) -> Indices:
        sums = sign * self.values[rows].sum(axis=0)
        sums[rows] *= len(rows) / (len(rows) - 1)  # A member has no cell with itself.
        sizes = self._sizes(0)
        sizes = sizes[sizes <= 2 * len(rows) + 4]
        order = np.argsort(-sums)[: sizes[-1]]
        steps = sign * np.tril(self.values[np.ix_(order, order)]).sum(axis=1)
        scores = self._score(2 * np.cumsum(steps, dtype=np.float64)[sizes - 1], sizes, sizes)
        return np.sort(order[: sizes[scores.argmax()]])

    def _sizes(self, mode: int) -> Indices:
        if mode == 0 and self.size:
            return np.array([self.size])
        # Once rows are centred, a block of more than half of them is the mirror image of a smaller one.
        return np.arange(2, self.values.shape[mode] // (2 if self.centred[mode] else 1) + 1)

    def _score(self, sums: Reals, rows: Reals | int, columns: Reals | int) -> Reals:
        """The log of the Gaussian union bound, negated, for blocks with these sums and sizes."""
        variances = 2.0 * rows * (rows - 1) if self.symmetric else 1.0 * rows * columns
        return np.asarray(sums * np.abs(sums) / (2 * variances) - self.log_choices(rows, columns))

    def log_choices(self, rows: Reals | int, columns: Reals | int) -> Reals:
        """What a block pays for its sign, its size and its members."""
        m, n = self.values.shape
        cost = np.asarray(math.log(2))
        if self.named is None:
            cost = cost + log_choose(m, rows) + (0 if self.size else np.log(rows * (rows - 1.0)))
        if not self.symmetric:
            cost = cost + log_choose(n, columns) + np.log(columns * (columns - 1.0))
        return cost

    def judged(self, rows: Indices, columns: Indices, sign: int, most: float = math.inf) -> Block:
        """This block, with its bound. Other fitted terms may leave it at `most` so much evidence, in nats."""
        cells = len(rows) * (len(rows) - 1) / 2 if self.symmetric else len(rows) * len(columns)
        total = sign * float(self.values[np.ix_(rows, columns)].sum(dtype=np.float64)) / (1 + self.symmetric)
        mean = max(total / cells, 0.0)
        searched, (m, n) = self.named is None, self.values.shape
        rate, largest = mean**2 / 2, math.inf
        if not self.known:
            slices = [self.values[rows]] if self.symmetric else [self.values[rows], self.values.take(columns, axis=1)]
            # Cells drawn without replacement vary less (Serfling, 1974). This is that gain, to first order.
            drawn = [self.centred[1] * (len(columns) - 1) / n, self.centred[0] * (len(rows) - 1) / m]
            pairs = zip(slices, drawn, strict=False)
            rate = min(chernoff_rate(sign * values, mean) * (1 + searched * share) for values, share in pairs)
            largest = min(float((sign * values).max()) for values in slices)
        evidence = min(cells * rate, most)
        if searched and mean < largest / 2:  # Away from the cells' largest value, the tail is Bahadur and Rao's (1960).
            evidence += math.log1p(4 * math.pi * evidence) / 2
        log_pvalue = float(self.log_choices(len(rows), len(columns))) - evidence
        return Block(rows, columns, sign, total / math.sqrt(cells), log_pvalue)


def chernoff_rate(slices: Reals, mean: float) -> float:
    """Cells drawn evenly from these zero-mean rows reach `mean` with chance at most exp(-cells x rate).

    This is Chernoff's bound with the rows' own moment generating function. It holds for draws without replacement
    too (Hoeffding, 1963), so it is a bound on shuffling within rows, whatever the noise's law. Pooling the rows, and
    spreading each cell to its two neighbours on a grid, can only raise it (Jensen).
    """
    largest = max(float(slices.max()), -float(slices.min()), 1e-9)
    grid = np.linspace(-largest, largest, _GRID_POINTS)
    masses = _spread_on_grid(slices.ravel(), largest, _GRID_POINTS) / slices.size
    tilts = np.minimum(mean * 2.0 ** np.arange(-6, 2.1, 0.125), 60 / largest)
    tilted = np.outer(tilts, grid)
    growth = np.log1p((np.expm1(tilted) - tilted) @ masses)
    return max(float(np.max(tilts * mean - growth)), 0.0)


@kernel
def _spread_on_grid(values: Reals, largest: float, points: int) -> Reals:
    masses, scale = np.zeros(points), (points - 1) / (2 * largest)
    for value in values:
        place = (value + largest) * scale
        below = min(int(place), points - 2)
        masses[below] += below + 1 - place
        masses[below + 1] += place - below
    return masses


def _ladder(length: int, ratio: float) -> Indices:
    low, high = min(4, length // 2), max(length // 3, 2)
    return np.geomspace(low, high, 2 + int(abs(math.log(high / low, ratio)))).round().astype(np.intp)


def _top(fields: Reals, sizes: Reals) -> Reals:
    """Indicators of each column's `sizes` largest entries."""
    chosen = np.zeros(fields.shape[::-1], np.float32)
    for indicator, field, size in zip(chosen, np.ascontiguousarray(fields.T), sizes, strict=True):
        indicator[np.argpartition(field, -size)[-size:]] = 1
    return chosen.T
