"""The plan for a network whose vertices have known places: which groups are left beyond distance and the degrees?

The null is fitted to the data, and evidence alone decides, so every p-value here is approximate.
"""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import special

from planted.counting.residual import Indices, poisson_z
from planted.counting.triangles import count_triangles
from planted.data import Graph
from planted.engine import Options, Run, conclude
from planted.engine.evidence import Evidence, naming_cost
from planted.errors import InputError
from planted.groups.builder import build_group
from planted.groups.explained import expected_triangles, explain, triangles_of
from planted.groups.remainder import Remainder
from planted.nulls import Degrees
from planted.nulls.distance import Distance
from planted.plans.search import MORE_GROUPS
from planted.results import Group, Reach, Result
from planted.searches.overlay import FEWEST, Found, Overlay
from planted.shapes.describe import describe

_RANDOM_PAIRS = 20_000


class _Stage(NamedTuple):
    """A part of the network, and the null fitted to it."""

    rest: Remainder
    null: Distance
    overlay: Overlay

    @classmethod
    def of(cls, rest: Remainder, options: Options, run: Run) -> Self | None:
        """None if nothing can be hidden in it."""
        assert options.coordinates is not None
        places = {name: values[rest.numbers] for name, values in options.coordinates.items()}
        if not FEWEST <= rest.graph.m < math.comb(rest.graph.n, 2):
            return None
        null = Distance.fit(rest.graph, places, run.stream("distance", rest.graph.n))
        return cls(rest, null, Overlay(rest.graph, null.probability(*rest.graph.pairs)))


def detect_beyond_distance(graph: Graph, options: Options, run: Run) -> Result:
    _check(options, run)
    triangles = count_triangles(graph, run.jobs)
    counts = {"vertices": graph.n, "edges": graph.m, "triangles": triangles}
    dropped = {"self_loops": graph.reading.self_loops, "repeats": graph.reading.repeats}
    found: dict[str, Any] = {"input": {"kind": "graph", **counts, **dropped}, "coordinates": options.coordinates}
    if not (stage := _Stage.of(Remainder.in_random_order(graph, run), options, run)):
        return conclude(run, Distance.name, [], notes=["Too few edges, or absent pairs, to hide a group."], **found)
    if options.group is None:
        name, sets = "dense", stage.overlay.search(options.effort or 1.0, run.stream("search"))
    else:
        name, named = "group edges", stage.overlay.judged(stage.rest.places(options.group))
        sets = [named._replace(nats=named.log_ratio)]
    test = Evidence(sets[0].nats, True).test(name, sets[0].log_ratio, Distance.name, len(sets[0].members))
    if test.pvalue <= run.alpha:
        listed = _listed(stage, sets, options, run) if options.group is None else [(stage, sets[0])]
        groups = [_group(stage, *each, test.pvalue, options, run) for each in islice(listed, options.max_groups)]
        found |= {"groups": groups, "extent": "groups" if groups else None}
        found["notes"] = [MORE_GROUPS] if options.group is None and len(groups) == options.max_groups else []
    elif options.group is None:
        found["reach"] = _reach(stage, run)
    by_degrees = stage.rest.fit(Degrees(), run, "null draws")
    expected = {"degrees": expected_triangles(by_degrees, run), "distance": triangles_of(stage.null.draw, graph.m, run)}
    return conclude(run, Distance.name, [test], explained=explain(graph, triangles, expected), **found)


def _check(options: Options, run: Run) -> None:
    if options.coordinates is None:
        raise InputError("the null distance needs the vertices' places: give coordinates (--coordinates)")
    allowed = ("coordinates", "null", "max_groups", "effort" if options.group is None else "group")
    options.allow(allowed, "a network with coordinates" if options.group is None else "the test of a named group")
    if run.resamples is not None:
        raise InputError("resamples (--resamples) does not apply with coordinates, where evidence alone decides")


def _listed(stage: _Stage, sets: list[Found], options: Options, run: Run) -> Iterator[tuple[_Stage, Found]]:
    """Groups that share no member. After each round they are set aside, and the null is fitted to the rest."""
    least = -math.log(run.alpha)
    while sets[0].nats >= least:
        free = np.ones(stage.rest.graph.n, bool)
        for found in sets:
            if len(members := found.members[free[found.members]]) < FEWEST:
                continue
            if len(members) < len(found.members):
                found = stage.overlay.settled(stage.overlay.judged(members), free)
            if found.nats >= least:
                free[found.members] = False
                yield stage, found
        if not (left := _Stage.of(stage.rest.only(np.flatnonzero(free)), options, run)):
            return
        stage, sets = left, left.overlay.search(options.effort or 1.0, run.stream("search", left.rest.graph.n))


def _group(whole: _Stage, stage: _Stage, found: Found, verdict: float, options: Options, run: Run) -> Group:
    """Its effect is against the null of the verdict."""
    members = whole.rest.places(numbers := stage.rest.numbers[found.members])
    inside, expected = whole.rest.graph.subgraph(members), whole.null.degrees_among(members, run.stream("expected"))
    z = poisson_z(inside.degrees - expected, expected * (1 - expected / len(members)), 1.0)
    order: Indices = np.argsort(-z, kind="stable")
    shape = describe(inside, run.stream("shape", len(members)), jobs=run.jobs)
    places = shape.geometry.positions[order] if shape.geometry and shape.is_geometric else None
    fields = Evidence(found.nats, True).fields(verdict) | {"null": Distance.name, "found_by": "group"}
    fields |= {"observed": {"edges": inside.m}, "expected": {"edges": float(expected.sum() / 2)}}
    if options.group is None:
        chances = special.expit(stage.overlay.log_odds(found)[found.members])
        fields |= {"found_by": "dense", "probabilities": chances[order].round(4).tolist()}
    kind = "geometric" if shape.is_geometric else "dense"
    return build_group(whole.rest.source, [(numbers[order], z[order])], shape, places, kind=kind, **fields)


def _reach(stage: _Stage, run: Run) -> Reach | None:
    """The smallest clique of random vertices whose mean log ratio pays for its name."""
    n = stage.rest.graph.n
    u, steps = run.stream("reach").integers([[0], [1]], n, (2, _RANDOM_PAIRS))
    surprise = -np.log(stage.null.probability(u, (u + steps) % n) + 1e-12).mean()
    sizes = np.arange(FEWEST, n + 1)
    pays = special.comb(sizes, 2) * surprise > naming_cost(n, sizes) + Overlay.SETTINGS - math.log(run.alpha)
    if not pays.any():
        return None
    size = int(sizes[pays.argmax()])
    text = (
        f"A clique of vertices from all over the map needs about {size} members to have enough evidence, and a looser "
        "or more local group needs more."
    )
    return Reach(text, {"clique": size})
