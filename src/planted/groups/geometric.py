"""The search for a set rich in triangles or four-cycles: peeling, restarts of message passing, and growing."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from planted.counting.dense import Scratch
from planted.counting.motifs import EDGES, TRIANGLES
from planted.counting.residual import Indices, Vector, indicator
from planted.data import Graph
from planted.engine import Candidate, Run
from planted.engine.effort import Effort
from planted.groups.membership import membership, polished, strongest_component
from planted.groups.separation import nucleus, one_part
from planted.nulls.baseline import Baseline, Judged
from planted.nulls.fitted import Fitted
from planted.searches import message_passing
from planted.searches.dense import Dense
from planted.searches.network_scan import NetworkScan
from planted.searches.peeling import peel, peel_in_steps
from planted.searches.table_scan import TableScan
from planted.theory.counting import log_choose


class Schedule(NamedTuple):
    """Set by trial. `benchmarks/graph_power.py` measures the power and recovery that they give together."""

    restart: message_passing.Schedule = message_passing.Schedule(36, 0.14, 1.3, 1.8, dropped=0.03, noise=0.7)
    start: tuple[float, float] = (0.7, -0.25)  # The first field, as slope and offset on each vertex's z.
    sizes: tuple[float, ...] = (0.2, 0.14, 0.1, 0.07, 0.05, 0.035)  # A restart is peeled to these shares of n.
    promising: float = 0.92  # A set is polished if its log ratio is this share of its cost.
    most_separated: int = 5000
    wave: int = 4  # Of so many restarts, the most promising is grown and judged.


SCHEDULE = Schedule()


class Grown(NamedTuple):
    """A connected set, and its members' probabilities."""

    members: Indices
    chances: Vector


class Geometric(NamedTuple):
    grown: Grown
    judged: Judged
    explained: bool = False


class Peeled(NamedTuple):
    """The best one or two sets on the way, and a larger one from before them. A tiny table has none."""

    best: list[Geometric]
    larger: Indices | None


@dataclass(frozen=True, eq=False)
class GeometricSearch:
    """`z` is each vertex's excess of cycles. Searching stops at the first set with `enough` nats."""

    baseline: Baseline
    z: Vector
    effort: Effort
    enough: float

    def peeled(self) -> Peeled:
        """The sets of the scan that null draws go through, and the most promising of them with their evidence."""
        baseline, residual = self.baseline, self.baseline.residual()
        if isinstance(baseline.data, Graph):
            scan = NetworkScan.against(baseline, "scan")
            sets = peel(residual, TRIANGLES, scan.ranking(residual, TRIANGLES, self.z), scan.sizes, exact=False)
        else:
            sets = TableScan.against(baseline, "geometry").peeled(residual, self.z.copy())
        best = [sets.index(max(sets, key=key)) for key in (self._gain, self._promise) if sets]
        starts = [np.sort(sets[at].members) for at in dict.fromkeys(best)]
        starts = [start[residual.graph.degrees[start] > 0] for start in starts]
        larger = sets[max(min(best) - 2, 0)].members if sets else None
        return Peeled([self._judged(Grown(start, np.ones(len(start)))) for start in starts], larger)

    def broad(self, peeled: Peeled, run: Run, stage: str, rivals: Sequence[Dense] = ()) -> Geometric:
        """Grow the `peeled` sets, and try the whole of the data.

        Growing is left out where the dense `rivals` explain more than those sets do, as in most real networks.
        """
        baseline, residual, plain = self.baseline, self.baseline.residual(), peeled.best
        if (
            plain
            and rivals
            and all(_in_full(each) < _explained(each.grown.members, rivals, residual.n) for each in plain)
        ):
            return max(plain, key=_nats)._replace(explained=True)
        everyone = strongest_component(residual, np.arange(residual.n))
        if peeled.larger is None:
            return self._judged(Grown(everyone, np.ones(len(everyone))))
        starts = [each.grown.members for each in plain]
        if not self.effort.coarse:
            starts.append(peeled.larger)
            starts += [nucleus(residual, starts[0])] if isinstance(baseline.data, Graph) else []
        outcomes = list(run.map(partial(grow, baseline), stage, list({s.tobytes(): s for s in starts}.values())))
        outcomes.append(Grown(everyone, np.ones(len(everyone))))
        distinct = {each.members.tobytes(): each for each in outcomes}.values()
        first, *others = sorted(distinct, key=lambda each: -self._gain(self._scored(each.members)))
        found = self._judged(first)
        if self._is_promising(found):
            found = max([found, *map(self._judged, others)], key=_in_full)
        return self._polished(found)

    def deep(self, best: Geometric, run: Run, stage: str) -> Geometric:
        """Restart message passing under a fading random field, so that each run settles somewhere else."""
        if not isinstance(self.baseline.data, Graph) or not NetworkScan.against(self.baseline, "scan").rounds:
            return best
        waves = -(-self.effort.restarts // SCHEDULE.wave) if best.judged.nats < self.enough else 0
        with closing(run.replicate(self._wave, stage, waves)) as outcomes:
            for found in outcomes:
                if _nats(best := max(best, found, key=_nats)) >= self.enough:
                    break
        return best

    def separated(self, found: Geometric, rng: np.random.Generator) -> Geometric:
        """A search may return several groups as one. Keep one part if the parts have more evidence apart."""
        members, baseline = found.grown.members, self.baseline
        if not isinstance(baseline.data, Graph) or len(members) > SCHEDULE.most_separated:
            return found
        if len(part := one_part(baseline.residual(), members, rng)) == len(members):
            return found
        others = np.setdiff1d(members, part, assume_unique=True)
        grown = grow(baseline, part)
        if np.isin(others, grown.members).mean() > 1 / 2:  # It ran back into the others.
            grown = grow(baseline, part, without=others)
        one = self._polished(self._judged(grown))
        rest = np.setdiff1d(members, one.grown.members, assume_unique=True)
        apart = _in_full(one) + (max(_in_full(self._judged(grown._replace(members=rest))), 0) if len(rest) >= 3 else 0)
        return one if apart > _in_full(found) else found

    def _wave(self, rng: np.random.Generator) -> Geometric:
        restarts = (self._restart(rng) for _ in range(min(SCHEDULE.wave, self.effort.restarts)))
        return self._polished(self._judged(grow(self.baseline, max(restarts, key=self._promise).members)))

    def _polished(self, found: Geometric) -> Geometric:
        if not self._is_promising(found) or not (better := polished(self.baseline, found.grown.members)):
            return found
        return max(self._judged(Grown(*better)), found, key=_nats)

    def _is_promising(self, found: Geometric) -> bool:
        return found.judged.in_full >= SCHEDULE.promising * found.judged.cost

    def _scored(self, members: Indices) -> Candidate:
        return Candidate("", self.baseline.cycles.z_among(self.baseline.residual(), members), members)

    def _restart(self, rng: np.random.Generator) -> Candidate:
        residual, (slope, offset) = self.baseline.residual(), SCHEDULE.start
        ranking = message_passing.pass_messages(
            residual, TRIANGLES, SCHEDULE.restart, slope * self.z + offset, 0.0, rng
        )
        sizes = [max(int(share * residual.n), 4) for share in SCHEDULE.sizes]
        return max((each for each, *_ in peel_in_steps(residual, TRIANGLES, ranking, sizes)), key=self._promise)

    def _judged(self, grown: Grown) -> Geometric:
        return Geometric(grown, self.baseline.geometric(grown.members, Scratch.of(self.baseline.background)))

    def _promise(self, candidate: Candidate) -> float:
        """The log ratio that its z suggests, over the cost of naming it: much the same at any size by chance."""
        return float(max(candidate.statistic, 0) ** 2 / 2 / self._cost(candidate))

    def _gain(self, candidate: Candidate) -> float:
        return float(max(candidate.statistic, 0) ** 2 / 2 - 2 * self._cost(candidate))

    def _cost(self, candidate: Candidate) -> float:
        n = self.baseline.observed.n
        return float(log_choose(n, len(candidate.members)) + 2 * np.log(n))


def _nats(found: Geometric) -> float:
    return found.judged.nats


def _in_full(found: Geometric) -> float:
    return found.judged.in_full - found.judged.cost


def _explained(members: Indices, rivals: Sequence[Dense], n: int) -> float:
    """The evidence of the dense sets, each by the share of its pairs that lie among `members`."""
    inside = indicator(n, members)
    return float(sum(each.judged.nats * inside[each.members].mean() ** 2 for each in rivals))


def grow(null: Fitted, start: Indices, without: Indices | None = None) -> Grown:
    """The connected group that `start` grows into by its cycles, among the vertices that are not `without`."""
    residual, motif, allowed = null.residual(), null.cycles, np.arange(null.observed.n)
    if without is not None:
        allowed = np.setdiff1d(allowed, without, assume_unique=True)
        residual, start = residual.restrict(allowed), np.searchsorted(allowed, start)
    chances = membership(residual, motif, start)

    def has_excess_edges(members: Indices) -> bool:
        return bool(max(EDGES.z_among(residual, members), 0) ** 2 / 2 > log_choose(residual.n, len(members)))

    if motif == TRIANGLES and has_excess_edges(start):
        denser = membership(residual, motif, np.flatnonzero(chances > 0.5), with_edges=True)
        if denser.sum() > chances.sum() / 2 and has_excess_edges(np.flatnonzero(denser > 0.5)):
            chances = denser
    members = np.flatnonzero(chances > 0.5)
    members = strongest_component(residual, members if len(members) >= motif.order else start)
    return Grown(allowed[members], chances[members])
