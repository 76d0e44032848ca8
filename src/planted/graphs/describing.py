"""From significant candidates to one described group: its members, its kind and its effect sizes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any, Literal, NamedTuple

import numpy as np

from planted.data import Graph
from planted.graphs.circles import completed_circle
from planted.graphs.members import (
    Vertices,
    indicator,
    is_dense,
    membership,
    outside,
    score,
    strongest_component,
)
from planted.graphs.motifs import EDGES, TRIANGLES, Motif
from planted.graphs.positions import positions
from planted.graphs.residual import Residual
from planted.graphs.separating import nucleus, one_part
from planted.graphs.shape import Sphere, fit_sphere
from planted.graphs.triangles import count_triangles
from planted.results import Group
from planted.runtime import imap

_WHOLE = 0.9
"""A set with this share of the edge ends is the network, not a group in it."""


@dataclass(frozen=True, eq=False)
class Finding:
    """A connected set of vertices of `residual`, and what kind of group it is."""

    residual: Residual
    members: Vertices
    kind: Literal["geometric", "dense", "unclear"]
    sphere: Sphere | None = None

    @property
    def share(self) -> float:
        """The share of all edge ends that are the members'."""
        return _share(self.residual, self.members)

    @property
    def is_local(self) -> bool:
        """Whether it leaves out enough of the network to be called a group in it, whatever its kind."""
        return self.share <= 0.75 and 2 * len(self.members) <= int(np.count_nonzero(self.residual.graph.degrees))

    def score(self, motif: Motif) -> float:
        return score(self.residual, motif, self.members)

    def as_group(self, source: Graph, numbers: Vertices, rng: np.random.Generator, **verdict: Any) -> Group:
        """The result for users. `numbers` gives each vertex of the residual's graph its number in `source`."""
        motif = EDGES if self.kind == "dense" else TRIANGLES
        evidence = motif.tally(self.residual, indicator(self.residual.n, self.members)).evidence[self.members]
        order = np.argsort(-evidence, kind="stable")
        members = self.members[order]
        inside = self.residual.graph.subgraph(members)
        edges, triangles = self.residual.centring.probabilities.expected(members)
        places = positions(inside, self.sphere.dimension, rng) if self.sphere else None
        return Group(
            members=source.names(numbers[members]),
            kind=self.kind,
            observed={"edges": inside.m, "triangles": count_triangles(inside)},
            expected={"edges": edges, "triangles": triangles},
            evidence=evidence[order].round(3).tolist(),
            indices=numbers[members].tolist(),
            dimension=self.sphere.dimension if self.sphere else None,
            dimension_interval=list(self.sphere.interval) if self.sphere else None,
            positions=None if places is None else places.round(5).tolist(),
            whole=self.share >= _WHOLE,
            **verdict,
        )


def classify(residual: Residual, members: Vertices, rng: np.random.Generator, doubt: float | None = None) -> Finding:
    """The kind of a set whose members are settled. `doubt` is as for `fit_sphere`."""
    if sphere := fit_sphere(residual, members, doubt, rng):
        return Finding(residual, members, "geometric", sphere)
    return Finding(residual, members, "dense" if score(residual, EDGES, members) > 3 else "unclear")


class _Outcome(NamedTuple):
    gain: float
    members: Vertices
    doubt: float


def triangle_group(
    residual: Residual, starts: list[Vertices], chance: Callable[[int], float], rng: np.random.Generator, jobs: int
) -> Finding:
    """Grow each of `starts` by its signed triangles, and return the likeliest outcome that is geometric.

    The outcomes include one separate part of the likeliest, and the whole network. If none is geometric,
    that part is returned as unclear. A set is as likely as its surprise exceeds `chance(size)`, the best that
    the search finds in null draws.
    """

    def rated(members: Vertices, doubt: float) -> _Outcome:
        return _Outcome(max(score(residual, TRIANGLES, members), 0) ** 2 - chance(len(members)) ** 2, members, doubt)

    def grown(start: Vertices, without: Vertices | None = None) -> _Outcome:
        return rated(*_grow(residual, start, without))

    gain = attrgetter("gain")
    outcomes = list(imap(grown, {s.tobytes(): s for s in [*starts, nucleus(residual, starts[0])]}.values(), jobs))
    likeliest = max(outcomes, key=gain).members
    part = one_part(residual, likeliest, rng)
    if len(part) < len(likeliest):
        free, confined = imap(partial(grown, part), (None, np.setdiff1d(likeliest, part, assume_unique=True)), jobs)
        outcomes += [free, confined]
        part = max(free, confined, key=gain).members if len(free.members) < 1.5 * len(part) else part
    outcomes.append(rated(strongest_component(residual, np.arange(residual.n)), 0.0))
    ranked = sorted({outcome.members.tobytes(): outcome for outcome in outcomes}.values(), key=gain, reverse=True)
    for likelihood, members, doubt in ranked[:4]:
        if likelihood > max(0.55 * ranked[0].gain, 0) and (sphere := fit_sphere(residual, members, doubt, rng)):
            return Finding(residual, members, "geometric", sphere)
    return Finding(residual, part, "unclear")


def _grow(residual: Residual, start: Vertices, without: Vertices | None = None) -> tuple[Vertices, float]:
    """The connected group that `start` grows into, and the share of its triangles that is in doubt."""
    if without is not None:
        allowed = outside(residual.n, without)
        members, doubt = _grow(residual.restrict(allowed), np.searchsorted(allowed, start))
        return allowed[members], doubt
    chances = membership(residual, TRIANGLES, start)
    if is_dense(residual, start):
        denser = membership(residual, TRIANGLES, np.flatnonzero(chances > 0.5), with_edges=True)
        if denser.sum() > chances.sum() / 2 and is_dense(residual, np.flatnonzero(denser > 0.5)):
            chances = denser
    weight = residual.triangle_variance(chances, chances)
    doubt = float(np.minimum(chances, 1 - chances) @ weight / (chances @ weight + 1e-300))
    members = completed_circle(residual.graph, strongest_component(residual, np.flatnonzero(chances > 0.5)))
    return (members, doubt) if len(members) >= 3 else (strongest_component(residual, start), 0.5)


def dense_group(residual: Residual, start: Vertices, rng: np.random.Generator) -> Finding | None:
    """Grow `start` into a group by its edges. None if it has no more than the best of chance sets would."""
    if not is_dense(residual, start):
        return None
    members = np.flatnonzero(membership(residual, EDGES, start) > 0.5)
    part = one_part(residual, members, rng)
    if len(part) < len(members):
        members = strongest_component(residual, np.flatnonzero(membership(residual, EDGES, part) > 0.5))
        members = members if len(members) < 1.5 * len(part) else part
    return classify(residual, members, rng, doubt=0.02) if len(members) >= 3 else None


def triangles_elsewhere(residual: Residual, members: Vertices) -> float:
    """The share of the signed triangles that touch none of `members`, or 0 if those are within noise."""
    others = outside(residual.n, members)
    if len(others) < 3:
        return 0.0
    left, surprise, _ = TRIANGLES.total(residual.restrict(others))
    return 0.0 if surprise < 5 else left / max(TRIANGLES.total(residual)[0], left)


def _share(residual: Residual, members: Vertices) -> float:
    return float(residual.graph.degrees[members].sum() / max(2 * residual.graph.m, 1))
