"""Rings: blocks in which a share f of the cells was filled on top of what the null gives.

Against cell probabilities P, a block's log likelihood ratio is log(1 + f / ((1 - f) P)) summed over its
filled cells, plus log(1 - f) for each of all its cells. Only filled cells need visiting, and a rare pairing
weighs more than a busy row on a popular column. A ring's score is that ratio less the log of the number of blocks
that could have been named in its place. Rows and columns are chosen in turn, as in the large average submatrix
search of Shabalin et al. (2009).
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from planted.counting.residual import Floats, Vector
from planted.data import Table
from planted.data.graph import Offsets, Vertices
from planted.models.pairs import PairProbabilities
from planted.runtime import kernel

Codes = NDArray[np.uint8]

SHARES = np.array([0.01, 0.02, 0.04, 0.07, 0.11, 0.16, 0.22, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.96, 0.995])

_LOWEST, _STEP = -19.5, 0.1
"""A cell's log odds are rounded to one of 256 steps, so that its weight is looked up and not computed."""

_ODDS = SHARES / (1 - SHARES)
_WEIGHTS = np.log1p(_ODDS / special.expit(_LOWEST + _STEP * np.arange(256))[:, None]).astype(np.float32)
_CHARGES = np.log1p(_ODDS)


class Schedule(NamedTuple):
    """Set by trial. `benchmarks/two_mode_recovery.py` measures the recovery that they give together."""

    partners: int = 4  # A seed is a vertex with so many of its closest partners,
    seed_share: int = 7  # ranked at this place in `SHARES`.
    seed_visits: int = 120  # Seeding visits so many cells for each filled one,
    least_visits: int = 300_000  # and so many more.
    growth_visits: int = 30  # Growing may visit this multiple of that,
    patience: int = 60  # and ends when so many seeds in a row have come to nothing.
    young_share: int = 9  # The highest place in `SHARES` while a ring pays only part of its naming cost.
    first_cost_share: float = 0.4  # That part at the first step, so that a small seed can take hold,
    cost_share_rise: float = 0.15  # and its rise at each step.
    least_steps: int = 5
    most_steps: int = 30
    settled: float = 1e-3  # Growth ends when the score rises by less than this share.


SCHEDULE = Schedule()


@dataclass(frozen=True, eq=False)
class Ring:
    """Sorted vertices, rows first, with their log likelihood ratio and the cost of naming them."""

    vertices: NDArray[np.intp]
    log_ratio: float
    cost: float

    @property
    def score(self) -> float:
        """Near 0 for the best block that chance offers, whatever the table."""
        return self.log_ratio - self.cost


def _seeding_work(pairs: int) -> int:
    """The most cells that are visited in looking for seeds."""
    return SCHEDULE.seed_visits * pairs + SCHEDULE.least_visits


class RingFinder:
    """Grows rings in one table. Rows and columns are chosen in turn, each side the best for the other.

    A vertex's rank is the number on its side that are at least as busy. Degrees are no evidence, but they
    say where to look: a ring of the busiest rows is cheap to name.
    """

    def __init__(self, table: Table, probabilities: PairProbabilities) -> None:
        self.table, graph, classes = table, table.graph, probabilities.classes
        steps = np.rint((special.logit(probabilities.table) - _LOWEST) / _STEP).clip(0, 255).astype(np.uint8)
        codes = steps[np.repeat(classes, graph.degrees), classes[graph.csr[1]]]
        self.lists = (*graph.csr, codes)
        self.scratch = np.zeros(graph.n, np.float32), np.empty(graph.n + 1, np.uint32)
        self.best = np.empty(graph.n, np.uint32)
        self.home = np.full(graph.n, -1, np.int32)
        by_side = np.split(graph.degrees, [table.rows])
        at_least = [np.cumsum(np.bincount(side)[::-1])[::-1][side] for side in by_side]
        self.ranks: NDArray[np.int64] = np.concatenate(at_least)
        self.work = 0

    def grow(self, start: NDArray[Any], *, fixed: bool = False) -> list[Ring] | None:
        """The best ring, if any, on the way from `start`, which lies on one side and stays if `fixed`.

        None if the way leads into a ring that was found before.
        """
        table = (*self.lists, _WEIGHTS, _CHARGES, self.table.rows, self.ranks)
        arguments = (*table, start.astype(np.uint32), fixed, self.home, *self.scratch, self.best)
        size, log_ratio, cost, work = _grow(*arguments)
        self.work += work
        if size < 0:
            return None
        return [Ring(np.sort(self.best[:size]).astype(np.intp), log_ratio, cost)] if size else []

    def from_seeds(self) -> list[Ring]:
        """Grow each vertex together with its closest partners, unless they already lie in one ring."""
        seeds, promise = self._seeds()
        rings, failures = list[Ring](), 0
        for vertex in np.argsort(-promise, kind="stable")[: np.isfinite(promise).sum()]:
            seed = seeds[vertex][seeds[vertex] >= 0].astype(np.uint32)
            if _is_housed(seed, self.home) or (grown := self.grow(seed)) is None:
                continue
            rings, failures = rings + grown, failures + 1
            if grown and grown[0].score > 0:
                vertices, failures = grown[0].vertices, 0
                self.home[vertices[self.home[vertices] < 0]] = len(rings)
            if failures == SCHEDULE.patience or self.work > SCHEDULE.growth_visits * _seeding_work(self.table.graph.m):
                break
        return rings

    def _seeds(self) -> tuple[Vertices, Vector]:
        graph = self.table.graph
        # Paths through the largest hubs are most of the work and say least.
        degrees = np.sort(graph.degrees)
        affordable = int(np.searchsorted(np.cumsum(degrees.astype(float) ** 2), _seeding_work(graph.m)))
        means = [graph.m / max(int(np.count_nonzero(side)), 1) for side in np.split(graph.degrees, [self.table.rows])]
        cap = max(degrees[min(affordable, graph.n - 1)], 2 * max(means))
        seeds, promise = np.full((graph.n, 1 + SCHEDULE.partners), -1, np.int32), np.full(graph.n, -np.inf)
        order = np.random.default_rng(0).permutation(np.flatnonzero(graph.degrees >= 2)).astype(np.uint32)
        limits = int(cap), _seeding_work(graph.m)
        _pair_up(*self.lists, _WEIGHTS, _CHARGES[SCHEDULE.seed_share], order, *limits, *self.scratch, seeds, promise)
        return seeds, promise


@kernel
def _spread(
    offsets: Offsets,
    indices: Vertices,
    codes: Codes,
    weights: Floats,
    source: NDArray[np.uint32],
    cap: int,
    gains: Floats,
    touched: NDArray[np.uint32],
) -> tuple[Any, int]:
    """Add each filled cell of `source` to its other end's gain. Returns the ends touched and the cells."""
    starts, ends = offsets.view(np.uint64), indices.view(np.uint32)
    count, work = np.uint64(0), 0
    for vertex in source:
        degree = offsets[vertex + 1] - offsets[vertex]
        if degree <= cap:
            work += degree
            for at in range(starts[vertex], starts[vertex + 1]):
                touched[count] = ends[at]
                count += np.uint64(gains[ends[at]] == 0)
                gains[ends[at]] += weights[codes[at]]
    return np.int64(count), work


@kernel
def _pair_up(
    offsets: Offsets,
    indices: Vertices,
    codes: Codes,
    weights: Floats,
    charge: float,
    order: NDArray[np.uint32],
    cap: int,
    budget: int,
    gains: Floats,
    touched: NDArray[np.uint32],
    seeds: Vertices,
    promise: Vector,
) -> None:
    """Give each vertex in `order` the partners that share the most, and the rarest, of its cells."""
    top = np.empty(SCHEDULE.partners + 1, np.float32)
    for vertex in order:
        own = indices.view(np.uint32)[offsets[vertex] : offsets[vertex + 1]]
        count, work = _spread(offsets, indices, codes, weights[:, SCHEDULE.seed_share], own, cap, gains, touched)
        gains[vertex], seeds[vertex, 0], top[0] = 0, vertex, np.inf
        top[1:] = 0
        for other in touched[:count]:
            gain, place = gains[other], SCHEDULE.partners
            gains[other] = 0
            if gain > top[place]:
                while gain > top[place - 1]:
                    top[place], seeds[vertex, place] = top[place - 1], seeds[vertex, place - 1]
                    place -= 1
                top[place], seeds[vertex, place] = gain, other
        if top[1] > 0:
            promise[vertex] = 0
            for place in range(1, SCHEDULE.partners + 1):
                promise[vertex] += top[place] - charge * len(own)
        budget -= work
        if budget < 0:
            return


@kernel
def _is_housed(vertices: NDArray[np.uint32], home: Vertices) -> bool:
    """Whether most of `vertices` were first met in one and the same ring (by Boyer and Moore's vote)."""
    leader = lead = votes = 0
    for vertex in vertices:
        leader = home[vertex] if lead == 0 else leader
        lead += 1 if home[vertex] == leader else -1
    for vertex in vertices:
        votes += home[vertex] == leader
    return leader >= 0 and 2 * votes > len(vertices)


@kernel
def _naming(vertices: NDArray[np.uint32], ranks: NDArray[np.int64]) -> tuple[int, float]:
    """The fewest of the busiest vertices that take in these, and the cost of naming these among them."""
    n, k = 0, len(vertices)
    for vertex in vertices:
        n = max(n, ranks[vertex])
    return n, math.lgamma(n + 1.0) - math.lgamma(k + 1.0) - math.lgamma(n - k + 1.0) + math.log(k)


@kernel
def _grow(
    offsets: Offsets,
    indices: Vertices,
    codes: Codes,
    weights: Floats,
    charges: Vector,
    rows: int,
    ranks: NDArray[np.int64],
    source: NDArray[np.uint32],
    fixed: bool,
    home: Vertices,
    gains: Floats,
    touched: NDArray[np.uint32],
    best: NDArray[np.uint32],
) -> tuple[int, float, float, int]:
    """Leave the best ring in `best`. Returns its size (-1 if housed), log ratio and cost, and the work."""
    n, level, expected, pool = len(gains), SCHEDULE.young_share, len(source), 0
    size, work, log_ratio, cost, last = 0, 0, -np.inf, 0.0, -np.inf
    totals = np.empty(len(charges))
    for step in range(SCHEDULE.most_steps):
        cost_share = 1.0 if fixed else min(SCHEDULE.first_cost_share + SCHEDULE.cost_share_rise * step, 1.0)
        side = n - rows if source[0] < rows else rows
        count, cells = _spread(offsets, indices, codes, weights[:, level], source, n, gains, touched)
        work, bar, rebate = work + 2 * cells, 0.0, 0.0
        for _ in range(2):
            price = cost_share * math.log(max(side / expected - 1, 1.0))
            bar = len(source) * charges[level] + price
            rebate = price - cost_share * math.log(max(pool / expected - 1, 1.0))
            expected = 1
            for other in touched[:count]:
                expected += gains[other] + rebate * (ranks[other] <= pool) > bar
        target, chosen = np.empty(expected - 1, np.uint32), 0
        for other in touched[:count]:
            if gains[other] + rebate * (ranks[other] <= pool) > bar:
                target[chosen] = other
                chosen += 1
            else:
                gains[other] = 0
        for k in range(len(totals)):
            totals[k] = -charges[k] * len(source) * chosen
        for vertex in source:
            for at in range(offsets[vertex], offsets[vertex + 1]):
                if gains[np.uint32(indices[at])] > 0:
                    for k in range(len(totals)):
                        totals[k] += weights[codes[at], k]
        for other in target:
            gains[other] = 0
        if chosen < 2:
            break
        for k in range(len(totals)):
            level = k if totals[k] > totals[level] else level
        source_pool, naming = _naming(source, ranks)
        naming = _naming(target, ranks)[1] + (0.0 if fixed else naming)
        score = totals[level] - naming
        if score > log_ratio - cost:
            size, log_ratio, cost = len(source) + chosen, totals[level], naming
            for k in range(size):
                best[k] = target[k] if k < chosen else source[k - chosen]
        if step > 1 and _is_housed(target, home):
            return -1, 0.0, 0.0, work
        if step >= SCHEDULE.least_steps and score <= last + SCHEDULE.settled * abs(last):
            break
        last, level = score, level if cost_share == 1 else min(level, SCHEDULE.young_share)
        if not fixed:
            source, expected, pool = target, len(source), source_pool
    return size, log_ratio, cost, work
