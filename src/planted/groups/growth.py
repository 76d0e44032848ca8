"""From a significant candidate in a network to one connected group, and its kind."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from planted.counting.motifs import EDGES, TRIANGLES
from planted.counting.residual import Indices, Residual, outside
from planted.groups.builder import Subgraph
from planted.groups.membership import membership, strongest_component
from planted.groups.separation import nucleus, one_part
from planted.runtime import imap
from planted.shapes.circle import completed_circle
from planted.shapes.network_sphere import fit_sphere
from planted.theory.counting import log_choose

SETTLED_ERROR, KNOWN_SIZE_ERROR = 0.02, 0.03
"""The share of wrong members that is allowed for in a set grown by its edges, and in one cut at a given size."""


class Schedule(NamedTuple):
    """Set by trial. `benchmarks/graph_power.py` measures the recovery that they give together."""

    dense_z: float = 3  # A set that is no sphere is called dense from this z of its edges.
    dense_naming: float = 0.8  # To be grown by its edges, its z^2 / 2 must be this share of the cost of naming it.
    most_regrowth: float = 1.5  # A separated part that grows by more than this has run back into the others.
    tried: int = 4  # So many outcomes are tried as spheres,
    least_gain: float = 0.55  # if they have this share of the best one's gain.
    local_share: float = 0.75  # A group in a network has at most this share of the edge ends.


SCHEDULE = Schedule()


class _Outcome(NamedTuple):
    gain: float
    members: Indices
    error_rate: float


def classify(
    residual: Residual, members: Indices, rng: np.random.Generator, error_rate: float | None = None
) -> Subgraph:
    """The kind of a set whose members are settled. `error_rate` is as for `fit_sphere`."""
    if sphere := fit_sphere(residual.graph, residual.centring.probabilities, members, error_rate, rng):
        return Subgraph(residual, members, "geometric", sphere)
    return Subgraph(residual, members, "dense" if EDGES.z_among(residual, members) > SCHEDULE.dense_z else "unclear")


def is_local(found: Subgraph) -> bool:
    """Whether it leaves out enough of the network to be called a group in it, whatever its kind."""
    with_edges = int(np.count_nonzero(found.residual.graph.degrees))
    return found.share <= SCHEDULE.local_share and 2 * len(found.members) <= with_edges


def triangle_group(
    residual: Residual, starts: list[Indices], chance: Callable[[int], float], rng: np.random.Generator, jobs: int
) -> Subgraph:
    """Grow each of `starts` by its signed triangles, and return the likeliest outcome that is geometric.

    The outcomes include one separate part of the likeliest, and the whole network. If none is geometric, that part
    is returned as unclear. A set's gain is z^2 - chance(size)^2, against the best z that null draws give at its size.
    """

    def rated(members: Indices, error_rate: float) -> _Outcome:
        gain = max(TRIANGLES.z_among(residual, members), 0) ** 2 - chance(len(members)) ** 2
        return _Outcome(gain, members, error_rate)

    def grown(start: Indices, without: Indices | None = None) -> _Outcome:
        return rated(*_grow(residual, start, without))

    gain = attrgetter("gain")
    outcomes = list(imap(grown, {s.tobytes(): s for s in [*starts, nucleus(residual, starts[0])]}.values(), jobs))
    likeliest = max(outcomes, key=gain).members
    part = one_part(residual, likeliest, rng)
    if len(part) < len(likeliest):
        free, confined = imap(partial(grown, part), (None, np.setdiff1d(likeliest, part, assume_unique=True)), jobs)
        outcomes += [free, confined]
        if len(free.members) < SCHEDULE.most_regrowth * len(part):
            part = max(free, confined, key=gain).members
    outcomes.append(rated(strongest_component(residual, np.arange(residual.n)), 0.0))
    ranked = sorted({outcome.members.tobytes(): outcome for outcome in outcomes}.values(), key=gain, reverse=True)
    for each in ranked[: SCHEDULE.tried]:
        if each.gain > max(SCHEDULE.least_gain * ranked[0].gain, 0):
            found = classify(residual, each.members, rng, each.error_rate)
            if found.sphere:
                return found
    return Subgraph(residual, part, "unclear")


def _grow(residual: Residual, start: Indices, without: Indices | None = None) -> tuple[Indices, float]:
    """The connected group that `start` grows into, and its expected share of misplaced vertices, by their triangles."""
    if without is not None:
        allowed = outside(residual.n, without)
        members, error_rate = _grow(residual.restrict(allowed), np.searchsorted(allowed, start))
        return allowed[members], error_rate
    chances = membership(residual, TRIANGLES, start)
    if _has_excess_edges(residual, start):
        denser = membership(residual, TRIANGLES, np.flatnonzero(chances > 0.5), with_edges=True)
        if denser.sum() > chances.sum() / 2 and _has_excess_edges(residual, np.flatnonzero(denser > 0.5)):
            chances = denser
    weight = residual.triangle_variance(chances, chances)
    error_rate = float(np.minimum(chances, 1 - chances) @ weight / (chances @ weight + 1e-300))
    members = completed_circle(residual.graph, strongest_component(residual, np.flatnonzero(chances > 0.5)))
    return (members, error_rate) if len(members) >= 3 else (strongest_component(residual, start), 0.5)


def dense_group(residual: Residual, start: Indices, rng: np.random.Generator) -> Subgraph | None:
    """Grow `start` into a group by its edges. None if it has no more than the best of chance sets would."""
    if not _has_excess_edges(residual, start):
        return None
    members = np.flatnonzero(membership(residual, EDGES, start) > 0.5)
    part = one_part(residual, members, rng)
    if len(part) < len(members):
        members = strongest_component(residual, np.flatnonzero(membership(residual, EDGES, part) > 0.5))
        members = members if len(members) < SCHEDULE.most_regrowth * len(part) else part
    return classify(residual, members, rng, SETTLED_ERROR) if len(members) >= 3 else None


def _has_excess_edges(residual: Residual, members: Indices) -> bool:
    """Whether the set has more edges than picking it from all sets of its size would give."""
    z = max(EDGES.z_among(residual, members), 0)
    return bool(z**2 / 2 > SCHEDULE.dense_naming * log_choose(residual.n, len(members)))
