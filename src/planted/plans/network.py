"""The plan for a network: give the verdict, and then find and describe the groups."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from planted.counting.triangles import count_triangles
from planted.data import Graph
from planted.engine import Options, Run, compare, conclude
from planted.errors import InputError, whole_number
from planted.groups.explained import explain
from planted.groups.growth import classify
from planted.groups.membership import strongest_component
from planted.groups.network import NetworkDiscovery
from planted.groups.remainder import Remainder
from planted.nulls.graphs import Density, GraphNull
from planted.plans.given import chosen_null, without_a_scan
from planted.results import Result, Test
from planted.searches.exact import exact_test
from planted.searches.network_scan import NetworkScan
from planted.searches.reach import network_reach
from planted.searches.totals import triangle_test
from planted.theory.sphere import signed_triangle_moment

_MOST_EDGES_TO_EXPLAIN = 5e6
"""In a larger network, communities are not fitted merely to say how many triangles they explain."""


def detect_in_network(graph: Graph, options: Options, run: Run) -> Result:
    _check(graph, options)
    null, triangles = chosen_null(graph, options), count_triangles(graph, run.jobs)
    q = null.q if isinstance(null, Density) else None
    found: dict[str, Any]
    if null.leaves_no_room(graph):
        found = {"tests": [], "notes": ["No other graph has these degrees, so nothing can be hidden in this one."]}
    elif not (found := without_a_scan(graph, null, options, run)):
        if options.test == "triangles" and isinstance(null, Density):
            found = {"tests": [triangle_test(graph, triangles, q, run)]}
        elif options.test.startswith("exact"):
            found = _exact(graph, null, q or graph.density, options, run)
        else:
            found = _scan(graph, triangles, null, options, run)
        if isinstance(null, Density):
            found["tests"] = [_with_threshold(test, q or graph.density, options) for test in found["tests"]]
        if not options.test.startswith("exact") and min(test.pvalue for test in found["tests"]) > run.alpha:
            found["reach"] = network_reach(graph, options.test, run.alpha)
    counts = {"vertices": graph.n, "edges": graph.m, "triangles": triangles}
    dropped = {"self_loops": graph.reading.self_loops, "repeats": graph.reading.repeats}
    return conclude(run, null.name, input={"kind": "graph", **counts, **dropped}, **found)


def _check(graph: Graph, options: Options) -> None:
    if options.size is not None:
        whole_number("size", options.size, 3, graph.n)
    elif options.test in ("exact-scan", "exact-dense") or options.dimension is not None or options.inside is not None:
        raise InputError("size (--size) is needed for the exact scans and for the paper's thresholds")
    narrowed = options.test != "auto" or options.group is not None or options.size
    if options.null == "blocks" and options.blocks is None and narrowed:
        raise InputError("this test needs the blocks to be given (--blocks): fitted ones cannot decide a verdict")


def _scan(graph: Graph, triangles: int, null: GraphNull, options: Options, run: Run) -> dict[str, Any]:
    whole = Remainder.in_random_order(graph, run)
    fitted = whole.fit(null, run, "null draws")
    scan = NetworkScan.against(fitted, options.test, options.size)
    verdict = compare(fitted, scan, run, "null draws", scan.effort.draws)
    found: dict[str, Any] = {"tests": verdict.tests()}
    if options.test == "triangles":
        return found
    default_search = options.test == "auto" and options.size is None
    communities = default_search and options.null in ("auto", "blocks") and options.blocks is None
    discovery = NetworkDiscovery(whole, null, options, run, communities=communities)
    expected = {} if isinstance(null, Density) else {null.name: discovery.null_triangles(fitted)}
    if verdict.pvalue <= run.alpha and options.max_groups != 0:
        if communities and options.null == "blocks":
            discovery.notes.append("Fitted blocks cannot decide a verdict, so it is against degrees alone.")
        elif discovery.in_turn(whole, verdict, options.max_groups or scan.effort.searches):
            discovery.unexplained = None
        if communities and discovery.unexplained:
            found["tests"] += discovery.behind_communities(discovery.unexplained, verdict.pvalue)
        if communities and (discovery.unexplained or graph.m <= _MOST_EDGES_TO_EXPLAIN):
            expected["communities"] = discovery.community_fit(whole).triangles
        found["extent"] = discovery.extent(whole, fitted.residual())
    return found | {
        "groups": discovery.groups,
        "notes": discovery.notes,
        "explained": explain(graph, triangles, expected),
    }


def _exact(graph: Graph, null: GraphNull, q: float, options: Options, run: Run) -> dict[str, Any]:
    assert options.size is not None
    whole = Remainder.in_random_order(graph, run)
    fitted = whole.fit(null, run, "null draws")
    test, best = exact_test(options.test, fitted, options.size, q, run)
    if test.pvalue > run.alpha:
        names = ", ".join(map(str, graph.names(np.sort(whole.numbers[best]))))
        return {"tests": [test], "notes": [f"The best set, which chance can match, is: {names}."]}
    found = classify(fitted.residual(), strongest_component(fitted.residual(), best), run.stream("shape"))
    return {
        "tests": [test],
        "groups": [found.as_group(whole, run.stream("positions"), test.pvalue, null.name, test.name)],
    }


def _with_threshold(test: Test, q: float, options: Options) -> Test:
    """Add the paper's own rule where its parameters are given: halfway between the two hypotheses' means."""
    if (k := options.size) is None:
        return test
    if test.name == "dense":  # The search counts edges above the expected, and the paper counts them all.
        base = math.comb(k, 2) * q
        test = replace(
            test, statistic=test.statistic + base, null_distribution=[base + x for x in test.null_distribution]
        )
    if test.name.endswith("dense") and options.inside is not None:
        threshold = math.comb(k, 2) * (options.inside + q) / 2
    elif not test.name.endswith("dense") and options.dimension is not None:
        threshold = math.comb(k, 3) * signed_triangle_moment(q, options.dimension) / 2
    else:
        return test
    return replace(test, threshold=threshold, rejects=test.statistic >= threshold)
