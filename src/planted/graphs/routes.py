"""The ways to a verdict that go through null draws. Each returns fields of a `Result`."""

from functools import partial
from typing import Any

import numpy as np

from planted.data import Graph
from planted.engine import Options, Run
from planted.graphs.describing import triangles_elsewhere
from planted.graphs.discovery import Discovery
from planted.graphs.explaining import expected_triangles, explain
from planted.graphs.judging import Judgement, judge
from planted.graphs.members import Vertices
from planted.graphs.motifs import EDGES, TRIANGLES
from planted.graphs.nulls import Null, allows_one_graph, density_null, shuffle_null
from planted.graphs.part import Part
from planted.graphs.search import Search
from planted.results import Group

_MOTIFS = {"auto": (TRIANGLES, EDGES), "triangles": (), "scan": (TRIANGLES,), "dense": (EDGES,)}


def by_draws(graph: Graph, triangles: int, options: Options, run: Run) -> dict[str, Any]:
    if graph.n < 3 or (options.null != "density" and allows_one_graph(graph.degrees)):
        return {
            "tests": [],
            "notes": ["No other graph has these degrees, so nothing can be hidden in this one."],
        }
    make_null = partial(_null, options, run)
    null = make_null(graph, np.arange(graph.n), "null draws")
    if options.group is not None:
        from planted.graphs.named_group import named_group_test

        tests, groups = named_group_test(graph, null, np.sort(options.group), run)
        return {"tests": tests, "groups": groups}
    if options.test.startswith("exact"):
        return _exact(graph, null, options, run)

    search = Search.against(
        null, _MOTIFS[options.test], options.size, with_total=options.test in ("auto", "triangles")
    )
    verdict = judge(null, search, run, "null draws")
    detected = verdict.calibration.pvalue <= run.alpha
    if options.test == "triangles":
        return {"tests": verdict.tests()}
    expected = {} if null.name == "density" else {null.name: expected_triangles(null, run)}
    whole, discovery = (
        Part(graph, np.arange(graph.n), run),
        Discovery(graph, run, options.max_groups, verdict.calibration.pvalue),
    )
    if detected:
        fit_blocks = (
            options.null in ("auto", "blocks")
            and null.name == "degrees"
            and options.test == "auto"
            and not options.size
        )
        rest: Part | None = whole
        if options.null == "blocks" and fit_blocks:
            discovery.notes.append(
                "Fitted blocks cannot decide a verdict, so it is against degrees; the groups are against both."
            )
        else:
            rest = discovery.in_turn(whole, verdict, make_null, communities=fit_blocks)
        if fit_blocks and (rest is not None or graph.m < 5e6):
            expected["communities"] = whole.triangles_from_blocks
        if fit_blocks and rest is not None:
            discovery.behind_communities(rest)
    return {
        "tests": verdict.tests() + discovery.tests,
        "groups": discovery.groups,
        "notes": discovery.notes,
        "explained": explain(graph, triangles, expected),
        "extent": _extent(verdict, discovery.groups) if detected and options.max_groups != 0 else None,
    }


def _null(options: Options, run: Run, graph: Graph, numbers: Vertices, stage: str) -> Null:
    if options.null == "density":
        return density_null(graph, options.density)
    rng = run.stream(f"start of {stage}")
    if options.blocks is None:
        return shuffle_null("degrees", graph, None, rng)
    return shuffle_null("blocks", graph, np.unique(options.blocks[numbers], return_inverse=True)[1], rng)


def _exact(graph: Graph, null: Null, options: Options, run: Run) -> dict[str, Any]:
    from planted.graphs.exact_test import exact_test

    assert options.size is not None
    test, vertices, finding = exact_test(
        options.test, null, options.size, options.density or graph.density, run
    )
    if test.pvalue > run.alpha:
        names = ", ".join(map(str, graph.names(vertices)))
        return {"tests": [test], "notes": [f"The best set, which chance can match, is: {names}."]}
    verdict = {"pvalue": test.pvalue, "null": null.name, "found_by": test.name}
    return {
        "tests": [test],
        "groups": [finding.as_group(graph, np.arange(graph.n), run.stream("positions"), **verdict)],
    }


def _extent(verdict: Judgement, groups: list[Group]) -> str:
    """Structure is diffuse if no group was found, or most signed triangles touch none of a definite kind."""
    if groups and groups[0].whole:
        return "whole"
    if len(groups) > 1:
        groups = [group for group in groups if group.kind != "unclear"]
    members = np.array([index for group in groups for index in group.indices], np.intp)
    return "diffuse" if not groups or triangles_elsewhere(verdict.residual, members) > 0.5 else "groups"
