"""From significant candidates to one described group: its members, its kind and its effect sizes."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from planted.data import Graph
from planted.graphs.members import Vertices, indicator, log_choose, membership, one_part, strongest_component
from planted.graphs.motifs import EDGES, TRIANGLES, Motif
from planted.graphs.residual import Residual
from planted.graphs.shape import Sphere, fit_sphere, positions
from planted.graphs.triangles import count_triangles
from planted.results import Group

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

    def score(self, motif: Motif) -> float:
        return motif.total(self.residual.restrict(self.members))[1]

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


def classify(residual: Residual, members: Vertices, rng: np.random.Generator, doubt: float = 0.0) -> Finding:
    """The kind of a set whose members are settled and were not picked for their noise."""
    if sphere := fit_sphere(residual, members, doubt, rng):
        return Finding(residual, members, "geometric", sphere)
    return Finding(residual, members, "dense" if _score(residual, EDGES, members) > 4 else "unclear")


def triangle_group(residual: Residual, starts: list[Vertices], rng: np.random.Generator) -> Finding:
    """Grow each of `starts` by its signed triangles, and return the likeliest outcome that is geometric.

    The whole network competes as one more outcome. If none is geometric, the strongest separate part of the
    likeliest is tried, and is returned as unclear if it is not geometric either.
    """
    grown = [_grow(residual, start) for start in starts]
    everyone = (strongest_component(residual, np.arange(residual.n)), 0.0)
    distinct = {members.tobytes(): (members, doubt) for members, doubt in [*grown, everyone]}
    ranked = sorted(
        ((_saving(residual, TRIANGLES, m), m, d) for m, d in distinct.values()), key=lambda row: -row[0]
    )
    for saving, members, doubt in ranked:
        if saving > max(0.75 * ranked[0][0], 0) and (sphere := fit_sphere(residual, members, doubt, rng)):
            return Finding(residual, members, "geometric", sphere)
    likeliest = max(
        (members for members, _ in grown), key=lambda members: _saving(residual, TRIANGLES, members)
    )
    part = one_part(residual, likeliest)
    if len(part) < len(likeliest):
        members, doubt = _grow(residual, part)
        if _saving(residual, TRIANGLES, members) > 0 and (
            sphere := fit_sphere(residual, members, doubt, rng)
        ):
            return Finding(residual, members, "geometric", sphere)
        part = members if len(members) < 1.5 * len(part) else part
    return Finding(residual, part, "unclear")


def _grow(residual: Residual, start: Vertices) -> tuple[Vertices, float]:
    """The connected group that `start` grows into, and the share of its triangles that is in doubt."""
    chances = membership(residual, TRIANGLES, start)
    weight = residual.triangle_variance(chances, chances)
    doubt = float(np.minimum(chances, 1 - chances) @ weight / (chances @ weight))
    members = strongest_component(residual, np.flatnonzero(chances > 0.5))
    return (members, doubt) if len(members) >= 3 else (strongest_component(residual, start), 0.5)


def dense_group(residual: Residual, start: Vertices, rng: np.random.Generator) -> Finding | None:
    """Grow `start` into a group by its edges. None if it has no more than the best of chance sets would."""
    if _saving(residual, EDGES, start) <= 0:
        return None
    members = np.flatnonzero(membership(residual, EDGES, start) > 0.5)
    part = one_part(residual, members)
    if len(part) < len(members):
        members = strongest_component(residual, np.flatnonzero(membership(residual, EDGES, part) > 0.5))
        members = members if len(members) < 1.5 * len(part) else part
    return classify(residual, members, rng, doubt=0.02) if len(members) >= 3 else None


def triangles_elsewhere(residual: Residual, members: Vertices) -> float:
    """The share of the signed triangles that touch none of `members`, or 0 if those are within noise."""
    outside = np.setdiff1d(np.arange(residual.n), members)
    if _score(residual, TRIANGLES, outside) < 5:
        return 0.0
    left = TRIANGLES.total(residual.restrict(outside))[0]
    return left / max(TRIANGLES.total(residual)[0], left)


def _share(residual: Residual, members: Vertices) -> float:
    return float(residual.graph.degrees[members].sum() / max(2 * residual.graph.m, 1))


def _score(residual: Residual, motif: Motif, members: Vertices) -> float:
    return motif.total(residual.restrict(members))[1] if len(members) >= motif.order else 0.0


def _saving(residual: Residual, motif: Motif, members: Vertices) -> float:
    """The set's log likelihood ratio less the cost of naming it: about 0 for the best that noise offers."""
    cost = log_choose(residual.n, len(members))
    return max(_score(residual, motif, members), 0) ** 2 / 2 - cost * (1.2 if motif == TRIANGLES else 0.8)
