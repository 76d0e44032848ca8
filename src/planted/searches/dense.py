"""The search for dense sets: many starts, each moved to a local maximum of its evidence.

Starts are fitted communities at several resolutions, the neighbourhoods richest in triangles, a table's rings, and
message passing. It runs on the data alone, since evidence pays for any search.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planted.counting.dense import Background, Scratch, cell_log_ratio, clear, log_odds, naming_cost
from planted.counting.motifs import EDGES
from planted.counting.residual import Indices, Vector
from planted.data import Graph
from planted.data.graph import Vertices
from planted.engine import Run
from planted.engine.effort import Effort
from planted.nulls.baseline import Baseline, Judged
from planted.runtime import checkpoint, kernel
from planted.searches import message_passing
from planted.searches.louvain import louvain
from planted.searches.network_scan import NetworkScan
from planted.searches.table_scan import TableScan


class Schedule(NamedTuple):
    """Set by trial. `benchmarks/graph_power.py` and `graph_groups.py` measure what they give together."""

    steps: int = 20
    coarse_steps: int = 6
    hopeless: float = 3  # A set whose rough score falls this far short is not judged in full.
    finest: float = 1 / 8  # The highest resolution, over the root of the number of edges,
    least_finest: float = 3  # and at least this.
    seed_visits: int = 40  # Growing neighbourhoods visits so many edges for each that there is,
    least_visits: int = 20_000_000  # and so many more.
    patience: int = 100  # It ends when so many in a row have come to nothing.
    seeds_a_restart: int = 4
    seeded: message_passing.Schedule = message_passing.Schedule(rounds=10, share=0.05, first_mu=1)
    seed_prior: tuple[float, float] = (-3, 0.7)  # For the vertices that are not the seed's neighbours, and that are.
    busiest: tuple[float, ...] = (0.5, 0.15)  # A large group shows first in its degrees.
    top_sizes: tuple[float, ...] = (0.5, 1, 3, 9)  # Multiples of the root of n, taken from the top of a ranking.


SCHEDULE = Schedule()

_STALE_STEPS = 3
"""A set stops moving after so many steps that gain nothing."""


class Dense(NamedTuple):
    members: Indices
    judged: Judged


@dataclass(frozen=True, eq=False)
class DenseSearch:
    """`z` is each vertex's excess of cycles. Only sets with at least `least` nats are returned, and the best one."""

    baseline: Baseline
    z: Vector
    effort: Effort
    least: float

    def broad(self, run: Run, stage: str) -> list[Dense]:
        """From communities, and from local seeds."""
        finest = max(SCHEDULE.finest * math.sqrt(self.baseline.observed.m), SCHEDULE.least_finest)
        resolutions = np.geomspace(1, finest, self.effort.partitions)
        tasks = [None, *((resolution, run.stream(stage, at)) for at, resolution in enumerate(resolutions))]
        return distinct(each for found in run.map(self._task, stage, tasks) for each in found)

    def deep(self, run: Run, stage: str) -> list[Dense]:
        """From message passing among one vertex's neighbours, where a faint dense group is a larger share."""
        if not isinstance(self.baseline.data, Graph):
            return []
        scan = NetworkScan.against(self.baseline, "dense")
        count = SCHEDULE.seeds_a_restart * self.effort.restarts if scan.rounds else 0
        seeds = np.argsort(-scan.degree_prior - self.z / 2, kind="stable")[:count]
        found: list[Dense] = []
        for sets in run.map(self._around, stage, np.array_split(seeds, max(count // 8, 1))):
            found += sets
            if any(each.judged.nats >= self.least for each in sets):
                break
        return distinct(found)

    def communities(self, resolution: float, rng: np.random.Generator) -> list[Dense]:
        partition = louvain(self.baseline.observed, resolution, rng)
        ordered = np.argsort(partition, kind="stable")
        sizes = np.bincount(partition)
        starts = (ordered[end - size : end] for size, end in zip(sizes, sizes.cumsum(), strict=True) if size >= 3)
        return self.grown(starts)

    def grown(self, starts: Iterable[Indices]) -> list[Dense]:
        grower = _Grower(self)
        for start in starts:
            grower.grow(start)
        return grower.found()

    def _task(self, task: tuple[float, np.random.Generator] | None) -> list[Dense]:
        if task is not None:
            return self.communities(*task)
        baseline, grower = self.baseline, _Grower(self)
        if isinstance(baseline.data, Graph):
            ranking = NetworkScan.against(baseline, "dense").ranking(baseline.residual(), EDGES, self.z)
            busiest = np.argsort(-baseline.observed.degrees, kind="stable")
            for start in *_tops(ranking), *(busiest[: int(share * len(busiest))] for share in SCHEDULE.busiest):
                grower.grow(start)
            self._neighbourhoods(grower)
        else:
            for ring in TableScan.against(baseline, "ring").rings(baseline.residual()):
                grower.judge(ring.vertices)
                grower.grow(ring.vertices)
        return grower.found()

    def _neighbourhoods(self, grower: "_Grower") -> None:
        (offsets, indices), failures = self.baseline.observed.csr, 0
        visits = self.effort.depth * (SCHEDULE.seed_visits * self.baseline.observed.m + SCHEDULE.least_visits)
        for seed in np.argsort(-self.z, kind="stable")[: np.count_nonzero(self.z > 0)]:
            if not grower.housed[seed]:
                gained = grower.grow(np.append(indices[offsets[seed] : offsets[seed + 1]], seed))
                failures = 0 if gained else failures + 1
                if failures >= self.effort.depth * SCHEDULE.patience or grower.visits > visits:
                    return

    def _around(self, seeds: Indices) -> list[Dense]:
        residual, (offsets, indices) = self.baseline.residual(), self.baseline.observed.csr
        degree_prior, grower = NetworkScan.against(self.baseline, "dense").degree_prior, _Grower(self)
        for seed in seeds:
            prior = np.full(residual.n, SCHEDULE.seed_prior[0], np.float64)
            prior[indices[offsets[seed] : offsets[seed + 1]]] = prior[seed] = SCHEDULE.seed_prior[1]
            prior += degree_prior
            ranking = message_passing.pass_messages(residual, EDGES, SCHEDULE.seeded, np.zeros(residual.n), prior)
            for start in list(_tops(ranking))[:2]:
                grower.grow(start)
        return grower.found()


def distinct(sets: Iterable[Dense]) -> list[Dense]:
    return list({each.members.tobytes(): each for each in sets}.values())


def _tops(ranking: Vector) -> Iterator[Indices]:
    ranked = np.argsort(-ranking, kind="stable")
    sizes = (int(multiple * math.sqrt(len(ranked))) for multiple in SCHEDULE.top_sizes)
    return (ranked[:size] for size in sizes if 3 <= size <= len(ranked) / 2)


class _Grower:
    """One thread's working space, and the sets that it has judged."""

    def __init__(self, search: DenseSearch) -> None:
        self.search, n = search, search.baseline.observed.n
        self.scratch, self.odds = Scratch.of(search.baseline.background), np.empty(n + 1)
        self.best, self.housed, self.visits = np.empty(n, np.int32), np.zeros(n, np.uint8), 0
        self.judged: dict[bytes, Dense] = {}
        self.top, self.complemented = -math.inf, False

    def grow(self, start: Indices) -> bool:
        """Move `start` under each code. Returns whether that gave a new set with evidence."""
        checkpoint()
        baseline, gained = self.search.baseline, False
        steps = SCHEDULE.coarse_steps if self.search.effort.coarse else SCHEDULE.steps
        for community in (False, True) if baseline.degree_corrected else (False,):
            arguments = start.astype(np.int32), community, steps, self.scratch, self.odds, self.best, self.housed
            size, score, visits = _grow(baseline.background, *arguments)
            self.visits += visits
            if size >= 3 and score >= min(self.top, self.search.least) - SCHEDULE.hopeless:
                gained |= self.judge(np.sort(self.best[:size]).astype(np.intp))
                self.top = max(self.top, score)
        return gained

    def judge(self, members: Indices) -> bool:
        if (key := members.tobytes()) in self.judged:
            return False
        found = self.judged[key] = Dense(members, self.search.baseline.dense(members, self.scratch))
        if found.judged.nats > 0 > found.judged.assessment.contrast - found.judged.cost and not self.complemented:
            self.complemented = True  # These quiet vertices may stand out only as what a busy group leaves.
            self.judge(others := np.setdiff1d(np.flatnonzero(self.search.baseline.observed.degrees), members))
            self.grow(others)
        return found.judged.nats > 0

    def found(self) -> list[Dense]:
        ranked = sorted(self.judged.values(), key=lambda each: -each.judged.nats)
        return ranked[:1] + [each for each in ranked[1:] if each.judged.nats >= self.search.least]


@kernel
def _grow(
    background: Background,
    members: Vertices,
    community: bool,
    steps: int,
    scratch: Scratch,
    odds: Vector,
    best: Vertices,
    housed: NDArray[np.uint8],
) -> tuple[int, float, int]:
    """Leave in `best` the best set on the way from `members`. Returns its size and score, and the work.

    Each step admits the outsiders whose odds are above even, and drops the members that are below both that and the
    members' mean, so that a poor start is peeled. A vertex is `housed` once a set with evidence has most of its edges.
    """
    size, visits, top, stale, offsets = 0, 0, -np.inf, 0, background.offsets
    for _ in range(steps):
        cost = naming_cost(background, members)
        if cost == np.inf:
            break
        count, bar = log_odds(background, members, community, scratch, odds), 0.0
        score = cell_log_ratio(background, scratch.cells, community) - cost
        stale = 0 if score > top else stale + 1
        for at in range(len(members)):
            i = members[at]
            bar, visits = bar + odds[at] / len(members), visits + offsets[i + 1] - offsets[i]
            if score > top:
                best[at] = i
                housed[i] |= score > 0 and 2 * scratch.links[i] > offsets[i + 1] - offsets[i]
        if score > top:
            size, top = len(members), score
        moved, kept, changes = np.empty(count, np.int32), 0, 0
        for at in range(count):
            stays = odds[at] > (min(bar, 0.0) if at < len(members) else 0.0)
            moved[kept] = scratch.touched[at]
            kept, changes = kept + stays, changes + (stays != (at < len(members)))
        clear(scratch, count)
        if changes == 0 or stale == _STALE_STEPS:
            break
        members = moved[:kept]
    return size, top, visits
