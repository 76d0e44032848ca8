"""The plan for a network: check the options, give the verdict, and then find and describe the groups."""

import math
from dataclasses import replace
from typing import Any

from planted.data import Graph
from planted.engine import Options, Run, conclude
from planted.errors import InputError, one_of, whole_number
from planted.graphs.triangles import count_triangles
from planted.results import Result, Test

NULLS = ("auto", "density", "degrees", "blocks")
TESTS = ("auto", "triangles", "scan", "dense", "exact-scan", "exact-dense")
_OPTIONS = ("null", "test", "blocks", "group", "size", "dimension", "density", "inside", "max_groups")


def detect_in_graph(graph: Graph, options: Options, run: Run) -> Result:
    options = _settled(graph, options)
    triangles = count_triangles(graph, run.jobs)
    # Each route is imported when it is taken: the paper's test alone should not pay for the searches.
    if options.test == "triangles" and options.null == "density" and graph.n >= 3:
        from planted.graphs.triangle_test import triangle_test

        found: dict[str, Any] = {"tests": [triangle_test(graph, triangles, options.density, run)]}
    else:
        from planted.graphs.routes import by_draws

        found = by_draws(graph, triangles, options, run)

    null = (
        "degrees" if options.null == "auto" or (options.null == "blocks" and options.blocks is None) else options.null
    )
    found["tests"] = [_with_threshold(test, graph, options) for test in found["tests"]]
    counts = {"vertices": graph.n, "edges": graph.m, "triangles": triangles}
    dropped = {"self_loops": graph.reading.self_loops, "repeats": graph.reading.repeats}
    result = conclude(run, null, input={"kind": "graph", **counts, **dropped}, **found)
    if result.detected or not result.tests or options.group is not None or options.test.startswith("exact"):
        return result
    from planted.graphs.reach import graph_reach

    return replace(result, reach=graph_reach(graph.n, graph.density, options.test))


def _settled(graph: Graph, options: Options) -> Options:
    """The options, checked against each other and the graph, with the null that they imply."""
    options.allow(_OPTIONS, "a network")
    null, test = one_of("null", options.null, NULLS), one_of("test", options.test, TESTS)
    for name, needed in (
        ("blocks", "blocks"),
        ("density", "density"),
        ("dimension", "density"),
        ("inside", "density"),
    ):
        if getattr(options, name) is not None:
            if null not in ("auto", needed):
                raise InputError(f"{name} (--{name}) belongs to the null {needed}, and cannot go with the null {null}")
            null = needed
    if options.size is not None:
        whole_number("size", options.size, 3, graph.n)
    elif test.startswith("exact") or options.dimension is not None or options.inside is not None:
        raise InputError("size (--size) is needed for the exact scans and for the paper's thresholds")
    if options.group is not None:
        options.allow(("group", "null", "blocks", "density"), "the test of a named group")
        whole_number("the number of vertices in group", len(options.group), 2, graph.n)
    if null == "blocks" and options.blocks is None and (test != "auto" or options.group is not None or options.size):
        raise InputError("this test needs the blocks to be given (--blocks): fitted ones cannot decide a verdict")
    return replace(options, null=null)


def _with_threshold(test: Test, graph: Graph, options: Options) -> Test:
    """Add the paper's own rule where its parameters are given: halfway between the two hypotheses' means."""
    if options.null != "density" or options.size is None:
        return test
    k, q = options.size, graph.density if options.density is None else options.density
    if test.name == "dense":  # The search counts edges above the expected, and the paper counts them all.
        base = math.comb(k, 2) * q
        test = replace(
            test,
            statistic=test.statistic + base,
            null_distribution=[base + x for x in test.null_distribution],
        )
    if test.name.endswith("dense") and options.inside is not None:
        threshold = math.comb(k, 2) * (options.inside + q) / 2
    elif not test.name.endswith("dense") and options.dimension is not None:
        from planted.theory.sphere import signed_triangle_moment

        threshold = math.comb(k, 3) * signed_triangle_moment(q, options.dimension) / 2
    else:
        return test
    return replace(test, threshold=threshold, rejects=test.statistic >= threshold)
