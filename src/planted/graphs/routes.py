"""The ways to a verdict that go through null draws. Each returns fields of a `Result`."""

from functools import partial
from typing import Any

import numpy as np

from planted.data import Graph
from planted.engine import Options, Run
from planted.graphs.describing import Finding, triangles_elsewhere
from planted.graphs.discovery import Discovery
from planted.graphs.explaining import explain
from planted.graphs.judging import Judgement, judge
from planted.graphs.members import Vertices
from planted.graphs.motifs import EDGES, TRIANGLES
from planted.graphs.nulls import Null, allows_one_graph, density_null, renumbered, shuffle_null
from planted.graphs.part import Part
from planted.graphs.search import Search
from planted.results import Group, Test

_MOTIFS = {"auto": (TRIANGLES, EDGES), "triangles": (), "scan": (TRIANGLES,), "dense": (EDGES,)}


def by_draws(source: Graph, triangles: int, options: Options, run: Run) -> dict[str, Any]:
    if source.n < 3 or (options.null != "density" and allows_one_graph(source.degrees)):
        return {
            "tests": [],
            "notes": ["No other graph has these degrees, so nothing can be hidden in this one."],
        }
    order = run.stream("vertex order").permutation(source.n)
    whole = Part(renumbered(source, order), order, run)
    null = _null(options, run, whole.graph, order, "null draws")
    if options.group is not None:
        from planted.graphs.named_group import named_group_test

        tests, finding = named_group_test(null, np.flatnonzero(np.isin(order, options.group)), run)
        return _with_group(source, whole, tests, finding, "group")
    if options.test.startswith("exact"):
        return _exact(source, whole, null, options)

    with_total = options.test in ("auto", "triangles")
    search = Search.against(null, _MOTIFS[options.test], options.size, with_total=with_total)
    verdict = judge(null, search, run, "null draws")
    if options.test == "triangles":
        return {"tests": verdict.tests()}
    expected = {} if null.name == "density" else {null.name: verdict.null_triangles}
    discovery, extent = Discovery(source, run, options.max_groups, verdict.calibration.pvalue), None
    if verdict.calibration.pvalue <= run.alpha and options.max_groups != 0:
        expected |= _discover(discovery, whole, verdict, options)
        extent = _extent(verdict, whole, discovery.groups)
    return {
        "tests": verdict.tests() + discovery.tests,
        "groups": discovery.groups,
        "notes": discovery.notes,
        "explained": explain(source, triangles, expected),
        "extent": extent,
    }


def _discover(discovery: Discovery, whole: Part, verdict: Judgement, options: Options) -> dict[str, float]:
    """Collect the groups. Returns the triangles that fitted communities explain, if any were fitted."""
    fit_blocks = verdict.null.name == "degrees" != options.null and options.test == "auto" and not options.size
    rest: Part | None = whole
    if options.null == "blocks" and fit_blocks:
        discovery.notes.append("Fitted blocks cannot decide a verdict, so it is against degrees alone.")
    else:
        rest = discovery.in_turn(whole, verdict, partial(_null, options, whole.run), communities=fit_blocks)
    if not fit_blocks or (rest is None and whole.graph.m > 5e6):
        return {}
    if rest is not None:
        discovery.behind_communities(rest)
    return {"communities": whole.triangles_from_blocks}


def _null(options: Options, run: Run, graph: Graph, numbers: Vertices, stage: str) -> Null:
    if options.null == "density":
        return density_null(graph, options.density)
    rng = run.stream(f"start of {stage}")
    if options.blocks is None:
        return shuffle_null("degrees", graph, None, rng)
    return shuffle_null("blocks", graph, np.unique(options.blocks[numbers], return_inverse=True)[1], rng)


def _exact(source: Graph, whole: Part, null: Null, options: Options) -> dict[str, Any]:
    from planted.graphs.exact_test import exact_test

    assert options.size is not None
    q = options.density or source.density
    test, vertices, finding = exact_test(options.test, null, options.size, q, whole.run)
    if test.pvalue > whole.run.alpha:
        names = ", ".join(map(str, source.names(np.sort(whole.numbers[vertices]))))
        return {"tests": [test], "notes": [f"The best set, which chance can match, is: {names}."]}
    return _with_group(source, whole, [test], finding, test.name)


def _with_group(source: Graph, whole: Part, tests: list[Test], finding: Finding | None, name: str) -> dict[str, Any]:
    if finding is None:
        return {"tests": tests}
    verdict = {"pvalue": min(test.pvalue for test in tests), "null": tests[0].null, "found_by": name}
    return {
        "tests": tests,
        "groups": [finding.as_group(source, whole.numbers, whole.run.stream("positions"), **verdict)],
    }


def _extent(verdict: Judgement, whole: Part, groups: list[Group]) -> str:
    """Structure is diffuse if no group was found, or most signed triangles touch none of a definite kind."""
    if groups and groups[0].whole:
        return "whole"
    if len(groups) > 1:
        groups = [group for group in groups if group.kind != "unclear"]
    members = np.flatnonzero(np.isin(whole.numbers, [index for group in groups for index in group.indices]))
    return "diffuse" if not groups or triangles_elsewhere(verdict.residual, members) > 0.5 else "groups"
