"""The search for a set whose ties are tilted, by belief propagation (Decelle et al., 2011).

A vertex is outside, or inside on one of two sides. With L the tie's likelihood ratio and m_j->i the belief about j
without i, the odds of i being inside on side x are

    prior * product over j ~ i of (1 + sum over y of m_j->i(y) (L_ij(x y) - 1))

Each strength is run at the prior share where noise alone just fails to spread, the Kesten-Stigum line.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from planted.counting.tilts import STRENGTHS, Tilt
from planted.data.ties import Floats, Incidence, Ties
from planted.engine.evidence import naming_cost
from planted.engine.protocols import Candidate
from planted.results import Reach
from planted.runtime import checkpoint, kernel


class Schedule(NamedTuple):
    """`benchmarks/ties.py` measures what these give together."""

    strengths: tuple[float, ...] = (0.5, 1.0, 2.0, 2.75)  # Those that are run. Each also scores its neighbours.
    criticality: float = 1.1  # The prior share, as a multiple of the one at which noise starts to spread.
    largest_share: float = 0.95
    smallest: int = 4  # Sets are scored at sizes from this one,
    step: float = 1.5  # each so many times the last.
    refits: int = 8  # A chosen set's share and strength are fitted again so many times,
    refit_sweeps: int = 4  # with so many sweeps after each.


SCHEDULE = Schedule()


@dataclass(frozen=True, eq=False)
class Sided(Candidate):
    """`sides` has +1 or -1 for each vertex, and `chances` its probability of belonging, once that is fitted."""

    sides: Any = None
    chances: Any = None


def cost_of(n: int, size: Any, sides: int) -> Any:
    """-log of the prior of one set, its split into sides, and one strength."""
    return naming_cost(n, size, 2) + (size - 1) * math.log(sides) + math.log(len(STRENGTHS))


@dataclass(frozen=True)
class TieScan:
    """The null's motifs and, if `scan` names that test, the best set of each size. `seed` fixes the random starts."""

    motifs: Sequence[str]
    scan: str | None
    sizes: Sequence[int]
    sweeps: int
    seed: int

    @staticmethod
    def ladder(largest: int) -> list[int]:
        steps = 1 + max(math.ceil(math.log(max(largest, 1) / SCHEDULE.smallest, SCHEDULE.step)), 0)
        return sorted({round(size) for size in np.geomspace(min(SCHEDULE.smallest, largest), largest, steps)})

    def candidates(self, data: Ties, null: Any) -> list[Candidate]:
        totals = null.motifs(data) if self.motifs else {}
        return [*(Candidate(name, totals[name]) for name in self.motifs), *self.sets(data, null)]

    def sets(self, ties: Ties, null: Any) -> list[Sided]:
        if self.scan is None:
            return []
        tilts, rng, best = null.tilts(ties), np.random.default_rng(self.seed), dict[int, Sided]()
        branching = math.sqrt((ties.degrees**2).sum() / ties.degrees.sum())
        for place in map(STRENGTHS.index, SCHEDULE.strengths):
            tilt = tilts[place]
            spread = np.expm1(tilt.same) if tilt.opposite is None else (np.exp(tilt.same) - np.exp(tilt.opposite)) / 2
            share = SCHEDULE.criticality / max(branching * math.sqrt(np.mean(spread**2)), 1e-9)
            share = min(max(share, SCHEDULE.smallest / ties.n), SCHEDULE.largest_share)
            start = 2 * share / null.sides * rng.random((ties.n, 2)) * [1, null.sides - 1]
            odds = _Beliefs(ties, start / np.maximum(start.sum(axis=1, keepdims=True), 1)).run(tilt, share, self.sweeps)
            order, sides = np.argsort(-odds.max(axis=1), kind="stable"), 1 - 2 * odds.argmax(axis=1)
            ratios = np.max([near.along(ties, order, sides) for near in tilts[max(place - 1, 0) : place + 2]], axis=0)
            for size in self.sizes:
                if size not in best or ratios[size - 1] > best[size].statistic:
                    best[size] = Sided(self.scan, float(ratios[size - 1]), order[:size], 1.0, sides)
        return list(best.values())


def refined(ties: Ties, null: Any, found: Sided) -> Sided:
    """The vertices that more likely belong than not, once the set's share and strength are fitted by EM."""
    tilts, start = null.tilts(ties), np.zeros((ties.n, 2))
    start[found.members, (found.sides[found.members] < 0).astype(int)] = SCHEDULE.largest_share
    beliefs = _Beliefs(ties, start)
    for _ in range(SCHEDULE.refits):
        size = max(beliefs.inside.sum(), len(found.members))  # A share that may fall shrinks a faint set to its core.
        share = min(size / np.count_nonzero(ties.degrees), SCHEDULE.largest_share)
        odds = beliefs.run(max(tilts, key=beliefs.fit), share, SCHEDULE.refit_sweeps)
    chances = np.exp(odds.max(axis=1) - np.logaddexp(0, np.logaddexp(*odds.T)))
    members, sides = np.flatnonzero(chances > 0.5), 1 - 2 * odds.argmax(axis=1)
    if len(members) < SCHEDULE.smallest - 1:
        return found
    ratio = max(tilt.along(ties, members, sides)[-1] for tilt in tilts)
    return Sided(found.test, float(ratio), members, 1.0, sides, chances)


def tie_reach(null: Any) -> Reach:
    """The least k at which a set with strong ties pays for its name, and is above the Kesten-Stigum line."""
    n = int(np.count_nonzero(null.ties.degrees))
    density, sizes = len(null.ties) / math.comb(n, 2), np.arange(SCHEDULE.smallest, n + 1)
    nats, signal = null.strong_pair(density)
    pays = sizes * (sizes - 1) / 2 * nats >= cost_of(n, sizes, null.sides)
    if not len(found := sizes[pays & (sizes * signal >= math.sqrt(n))]):
        return Reach("This network is too small or too sparse for a group to stand out in it.", {})
    return Reach(
        f"As a rough guide, {null.strong_set.format(size=found[0])} would have been found.", {"size": int(found[0])}
    )


class _Beliefs:
    """`messages` holds what comes in at each place, for each side, and `inside` each vertex's belief."""

    def __init__(self, ties: Ties, start: Floats) -> None:
        self.ties, self.inside = ties, start.sum(axis=1) * (ties.degrees > 0)
        self.messages = np.repeat(start, np.diff(ties.incidence.offsets), axis=0)[ties.incidence.mirror]

    def _factors(self, tilt: Tilt) -> Floats:
        same, opposite = tilt.same, tilt.same if tilt.opposite is None else tilt.opposite
        return np.asarray(np.expm1(np.c_[same, opposite])[self.ties.incidence.tie])

    def run(self, tilt: Tilt, share: float, sweeps: int) -> Floats:
        """Each vertex's log odds of being inside on either side."""
        two_sides, odds = tilt.opposite is not None, np.full((self.ties.n, 2), -np.inf)
        prior, factors = math.log(share / (1 + two_sides) / (1 - share)), self._factors(tilt)
        for _ in range(sweeps):
            checkpoint()
            _sweep(self.ties.incidence, factors, prior, two_sides, self.inside, self.messages, odds)
        return odds

    def fit(self, tilt: Tilt) -> float:
        """How well `tilt` predicts each tie from the beliefs about its ends that were formed without it."""
        here, there, factors = self.messages, self.messages[self.ties.incidence.mirror], self._factors(tilt)
        gains = (here * there).sum(axis=1) * factors[:, 0] + (here * there[:, ::-1]).sum(axis=1) * factors[:, 1]
        return float(np.log1p(gains).sum())


@kernel
def _sweep(
    incidence: Incidence, factors: Floats, prior: float, two_sides: bool, inside: Floats, messages: Floats, odds: Floats
) -> None:
    """Update the vertices in turn."""
    offsets, mirror = incidence.offsets, incidence.mirror
    for i in range(len(inside)):
        if offsets[i] == offsets[i + 1]:
            continue
        log_plus, log_minus, plus, minus = prior, prior if two_sides else -np.inf, 1.0, 1.0
        for at in range(offsets[i], offsets[i + 1]):
            plus *= 1 + messages[at, 0] * factors[at, 0] + messages[at, 1] * factors[at, 1]
            minus *= 1 + messages[at, 0] * factors[at, 1] + messages[at, 1] * factors[at, 0]
            if at & 15 == 15 or at == offsets[i + 1] - 1:  # Before the products can overflow.
                log_plus, log_minus, plus, minus = log_plus + math.log(plus), log_minus + math.log(minus), 1.0, 1.0
        odds[i, 0], odds[i, 1], top = log_plus, log_minus, max(log_plus, log_minus, 0.0)
        plus, minus, outside = math.exp(log_plus - top), math.exp(log_minus - top), math.exp(-top)
        for at in range(offsets[i], offsets[i + 1]):
            by_plus = 1 + messages[at, 0] * factors[at, 0] + messages[at, 1] * factors[at, 1]
            by_minus = 1 + messages[at, 0] * factors[at, 1] + messages[at, 1] * factors[at, 0]
            scale = 1 / (plus * by_minus + minus * by_plus + outside * by_plus * by_minus)
            messages[mirror[at], 0], messages[mirror[at], 1] = plus * by_minus * scale, minus * by_plus * scale
        inside[i] = (plus + minus) / (plus + minus + outside)
