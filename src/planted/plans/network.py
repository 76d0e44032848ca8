"""The plan for a network: give the verdict, and then find and describe the groups."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from planted.counting.triangles import count_triangles
from planted.data import Graph
from planted.engine import Options, Run, conclude
from planted.engine.evidence import beside_draws, needs_draws
from planted.errors import InputError, whole_number
from planted.groups.by_draws import list_communities
from planted.groups.discovery import Findings, Searches, behind, discover
from planted.groups.explained import expected_triangles, explain, triangles_of
from planted.groups.listing import Stage
from planted.groups.membership import strongest_component
from planted.groups.remainder import Remainder
from planted.groups.whole import with_whole_geometry
from planted.nulls.baseline import Baseline
from planted.nulls.graphs import Density, GraphNull
from planted.plans import search
from planted.plans.given import chosen_null, described, without_a_scan
from planted.results import Result, Test
from planted.searches.exact import exact_test
from planted.searches.louvain import as_blocks, fit_communities
from planted.searches.network_scan import NetworkScan
from planted.searches.reach import network_reach
from planted.searches.totals import total_and_z, triangle_test
from planted.theory.sphere import signed_triangle_moment

_MOST_EDGES_FOR_BLOCKS = 5e5
"""In a larger network, no blocks are fitted to explain its triangles or to search behind."""

FITTED = "fitted blocks"


def detect_in_network(graph: Graph, options: Options, run: Run) -> Result:
    if options.null == "distance":
        from planted.plans.spatial import detect_beyond_distance

        return detect_beyond_distance(graph, options, run)
    _check(graph, options)
    null, triangles = chosen_null(graph, options), count_triangles(graph, run.jobs)
    q = null.q if isinstance(null, Density) else None
    found: dict[str, Any]
    if null.leaves_no_room(graph):
        found = {"tests": [], "notes": ["No other graph has these degrees, so nothing can be hidden in this one."]}
    elif not (found := without_a_scan(graph, null, options, run)):
        if options.test == "triangles" and isinstance(null, Density):
            found = {"tests": [triangle_test(graph, triangles, q, run)]}
        elif options.test == "triangles":
            found = {"tests": [_triangles(graph, triangles, null, run)]}
        elif options.test.startswith("exact"):
            found = _exact(graph, null, q or graph.density, options, run)
        else:
            found = _search(graph, triangles, null, options, run)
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
        raise InputError("size (--size) is needed for the exact scans and for a model's thresholds")
    narrowed = options.test != "auto" or options.group is not None or options.size
    if options.null == "blocks" and options.blocks is None and narrowed:
        raise InputError("this test needs the blocks to be given (--blocks): fitted ones cannot decide a verdict")


def _triangles(graph: Graph, triangles: int, null: GraphNull, run: Run) -> Test:
    """Neither the signed count nor its evidence depends on the order of the vertices, so they keep theirs."""
    evidence = None
    if baseline := null.baseline(graph, np.arange(graph.n)):
        count, z = total_and_z(baseline, triangles)
        if search.skips_draws(baseline, z, run):
            return search.without_draws(Test("triangles", count, z, 1.0, "", null.name))
        if not needs_draws(run, evidence := baseline.triangles()):
            return evidence.test("triangles", count, null.name, z=z)
    scan_for = partial(NetworkScan.against, test="triangles")
    return beside_draws(
        search.decide(Remainder.in_random_order(graph, run), null, None, scan_for, run).tests[0], evidence
    )


def _search(graph: Graph, triangles: int, null: GraphNull, options: Options, run: Run) -> dict[str, Any]:
    whole, most = Remainder.in_random_order(graph, run), options.max_groups
    searches = None if options.size else Searches.for_test(options, geometric="scan", dense="dense")
    scan_for = partial(NetworkScan.against, test=options.test, size=options.size)
    verdict = search.decide(whole, null, searches, scan_for, run, _total if options.test == "auto" else None)
    found: dict[str, Any] = {"tests": verdict.tests}
    nulls = [] if isinstance(null, Density) else [verdict.drawn.null if verdict.drawn else verdict.fitted]
    shape = None
    if verdict.pvalue <= run.alpha and most != 0:
        groups, listing, only_behind = [], None, options.null == "blocks" and options.blocks is None
        if searches and verdict.findings and (listing := search.listing_for(verdict, null, run)):
            rest = listing.whole if only_behind else discover(listing, verdict.findings, searches, run, most)
            is_small = not verdict.fitted.effort().coarse
            if verdict.drawn and searches.dense and is_small and not (only_behind or listing.listed):
                list_communities(listing, verdict.drawn.null, run, verdict.pvalue)
            if only_behind or (options.test == options.null == "auto" and graph.m <= _MOST_EDGES_FOR_BLOCKS):
                nulls.append((blocks := _fitted_blocks(listing.whole, run)).baseline)
                if rest and (only_behind or sum(not each.proposal.is_geometric for each in listing.listed) > 1):
                    blocks = blocks if rest is listing.whole else _fitted_blocks(rest, run)
                    found["tests"] = verdict.tests + search.tests_of(behind(listing, blocks, searches, run), searches)
            groups = listing.groups(most)
        groups = groups or ([] if only_behind else search.faint_group(verdict, whole, null, run))
        notes: Sequence[str] = ()
        if options.test == "auto" and not (options.size or only_behind) and options.blocks is None and null.refits:
            groups, shape, notes = with_whole_geometry(groups, listing, whole, verdict.fitted, verdict.fields, run)
        found |= search.summary(groups[:most], verdict, whole, null, most)
        found["notes"] += notes
        if only_behind:
            found["notes"].append("Fitted blocks cannot decide a verdict, so it is against degrees alone.")
    expected = {"communities" if each.name == FITTED else each.name: expected_triangles(each, run) for each in nulls}
    if shape:
        found["shapes"] = shape.rounded
    if shape and shape.geometry:
        expected["geometry"] = triangles_of(shape.geometry.draw, graph.m, run)
    return found | {"explained": explain(graph, triangles, expected)}


def _total(findings: Findings) -> Test:
    baseline = findings.stage.baseline
    return baseline.triangles().test("triangles", findings.count, baseline.name, z=findings.z)


def _fitted_blocks(stage: Stage, run: Run) -> Stage:
    graph = stage.rest.graph
    blocks = as_blocks(fit_communities(graph, run.stream("communities", graph.n)))
    return Stage(stage.rest, Baseline.given_degrees(FITTED, graph, blocks))


def _exact(graph: Graph, null: GraphNull, q: float, options: Options, run: Run) -> dict[str, Any]:
    assert options.size is not None
    whole = Remainder.in_random_order(graph, run)
    fitted = whole.fit(null, run, "null draws")
    test, best = exact_test(options.test, fitted, options.size, q, run)
    if test.pvalue > run.alpha:
        names = ", ".join(map(str, graph.names(np.sort(whole.numbers[best]))))
        return {"tests": [test], "notes": [f"The best set, which chance can match, is: {names}."]}
    found = described(fitted, strongest_component(fitted.residual(), best), run)
    test = replace(test, log10_evalue=search.for_the_record(found, whole, null))
    fields: dict[str, Any] = {"log10_evalue": test.log10_evalue, "accuracy": test.accuracy}
    group = found.as_group(whole, test.pvalue, null.name, test.name, **fields)
    return {"tests": [test], "groups": [group]}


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
