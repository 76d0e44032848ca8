"""The plan for a network: give the verdict, and then find and describe the groups."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from planted.counting.triangles import count_triangles
from planted.data import Graph
from planted.engine import Options, Run, conclude
from planted.engine.evidence import beside_draws, needs_draws
from planted.errors import InputError, whole_number
from planted.groups.discovery import Findings, Searches, behind
from planted.groups.explained import expected_triangles, explain, triangles_of
from planted.groups.listing import Listing, Stage
from planted.groups.membership import strongest_component
from planted.groups.remainder import Remainder
from planted.groups.whole import Whole, with_whole_geometry
from planted.nulls.baseline import Baseline
from planted.nulls.graphs import Density, GraphNull
from planted.plans import search
from planted.plans.given import chosen_null, described, without_a_scan
from planted.results import Group, Result, Test
from planted.searches.exact import exact_test
from planted.searches.louvain import as_blocks, fit_communities
from planted.searches.network_scan import NetworkScan
from planted.searches.reach import network_reach
from planted.searches.totals import total_and_z, triangle_test
from planted.theory.sphere import signed_triangle_moment

_MOST_EDGES_FOR_BLOCKS = 5e5
"""In a larger network, no blocks are fitted to explain its triangles or to search behind."""

FITTED = "fitted blocks"
_AGAINST_DEGREES = "Fitted blocks cannot decide a verdict, so it is against degrees alone."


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
    whole = Remainder.in_random_order(graph, run)
    searches = None if options.size else Searches.for_test(options, geometric="scan", dense="dense")
    scan_for = partial(NetworkScan.against, test=options.test, size=options.size)
    with run.meanwhile(partial(_explained_by_null, whole, null)) as by_null:
        verdict = search.decide(whole, null, searches, scan_for, run, _total if options.test == "auto" else None)
        found: dict[str, Any] = {"tests": verdict.tests}
        expected: dict[str, float] = {}
        if verdict.pvalue <= run.alpha and options.max_groups != 0:
            found, expected = _describe(verdict, whole, null, searches, options, run)
        return found | {"explained": explain(graph, triangles, by_null() | expected)}


def _explained_by_null(whole: Remainder, null: GraphNull, run: Run) -> dict[str, float]:
    if isinstance(null, Density):
        return {}
    return {null.name: expected_triangles(whole.fit(null, run, "expected triangles"), run)}


def _describe(
    verdict: search.Verdict, whole: Remainder, null: GraphNull, searches: Searches | None, options: Options, run: Run
) -> tuple[dict[str, Any], dict[str, float]]:
    """After a rejection: the result's fields, and the triangles that each fitted background expects."""
    most, only_behind = options.max_groups, options.null == "blocks" and options.blocks is None
    tests, expected, listing = verdict.tests, {}, search.listing_for(verdict, null, run)
    with_blocks = only_behind or (options.test == options.null == "auto" and whole.graph.m <= _MOST_EDGES_FOR_BLOCKS)
    as_a_whole = options.test == "auto" and not (options.size or only_behind) and options.blocks is None and null.refits

    def finished(groups: list[Group], listing: Listing | None, run: Run) -> Whole:
        if not as_a_whole:
            return Whole(groups)
        return with_whole_geometry(groups, listing, whole, verdict.fitted, verdict.fields, run)

    if not (listing and searches and verdict.findings):
        outcome = finished(search.faint_group(verdict, whole, null, run), None, run)
    elif not with_blocks:
        outcome = finished(search.list_groups(verdict, listing, searches, most, run)[0], listing, run)
    else:
        with run.meanwhile(partial(_communities, listing.whole)) as communities:
            groups, rest = (
                ([], listing.whole) if only_behind else search.list_groups(verdict, listing, searches, most, run)
            )
            blocks, expected["communities"] = communities()
        if rest and (only_behind or sum(not each.proposal.is_geometric for each in listing.listed) > 1):
            # The search behind the communities seldom adds a group, so the rest goes ahead as if it will not.
            longer = replace(listing, listed=list(listing.listed))

            def look_behind(run: Run) -> Findings:
                return behind(longer, blocks if rest is listing.whole else _fitted_blocks(rest, run), searches, run)

            with run.meanwhile(look_behind) as findings:
                outcome = finished(groups, listing, run)
                tests = tests + search.tests_of(findings(), searches)
            if len(longer.listed) > len(listing.listed):
                outcome = finished(longer.groups(most), longer, run)
        else:
            outcome = finished(groups, listing, run)
    found = {"tests": tests, **search.summary(outcome.groups[:most], verdict, whole, null, most)}
    found["notes"] += [*outcome.notes, *[_AGAINST_DEGREES] * only_behind]
    if shape := outcome.shape:
        found["shapes"] = shape.rounded
        if shape.geometry:
            expected["geometry"] = triangles_of(shape.geometry.draw, whole.graph.m, run)
    return found, expected


def _communities(stage: Stage, run: Run) -> tuple[Stage, float]:
    blocks = _fitted_blocks(stage, run)
    return blocks, expected_triangles(blocks.baseline, run)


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
