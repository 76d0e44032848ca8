"""The plan for a directed network: the search for dense groups under its own null, and its kinds of triangle."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from planted import registry
from planted.counting.tie_triangles import triads
from planted.data import Graph
from planted.data.ties import MUTUAL, Ties
from planted.engine import Candidate, Options, Run, compare, conclude
from planted.groups.discovery import Searches, discover
from planted.groups.remainder import Remainder
from planted.nulls.directions import Directions
from planted.nulls.fitted import Fitted
from planted.plans import search
from planted.results import Result
from planted.searches.network_scan import NetworkScan
from planted.searches.reach import network_reach


@dataclass(frozen=True, eq=False)
class _Scan(NetworkScan):
    kinds: Sequence[str] = ()

    def candidates(self, data: Graph, null: Fitted) -> list[Candidate]:
        counts = triads(Ties.arcs_of(data)) if self.kinds else {}
        sets = super().candidates(data, null) if self.motifs else []
        return [*(Candidate(kind, counts[kind], None, 1.0) for kind in self.kinds), *sets]


def detect_in_arcs(graph: Graph, options: Options, run: Run) -> Result:
    null, most = Directions().resolved(graph), options.max_groups
    assert null.arcs is not None
    mutual = int(np.count_nonzero(null.arcs.values == MUTUAL))
    facts = {"kind": "directed", "vertices": graph.n, "edges": graph.m, "mutual": mutual}
    if null.leaves_no_room(graph):
        return conclude(run, null.name, [], input=facts, notes=["The degrees leave no room to hide anything."])
    whole = Remainder.in_random_order(graph, run)
    searches = Searches(None, "dense", options.effort or 1.0) if options.test in ("auto", "dense") else None
    kinds = [test for test in registry.tests_for("directed") if options.test in ("auto", test) and test != "dense"]

    def scan_for(fitted: Fitted, *, dense: bool = bool(searches)) -> _Scan:
        return replace(_Scan.against(fitted, "dense" if dense else "triangles"), with_total=False, kinds=kinds)

    verdict = search.decide(whole, null, searches, scan_for, run)
    found: dict[str, Any] = {"tests": verdict.tests}
    if verdict.pvalue > run.alpha:
        return conclude(
            run, null.name, input=facts, reach=searches and network_reach(graph, "dense", run.alpha), **found
        )
    if kinds and not verdict.drawn and not (effort := verdict.fitted.effort()).coarse:
        # Evidence has settled the verdict, but the kinds of triangle are of interest in themselves.
        fitted, level = whole.fit(null, run, "null draws"), max(run.alpha, 1 / (effort.later_draws + 1))
        drawn = compare(
            fitted, scan_for(fitted, dense=False), replace(run, alpha=level), "null draws", effort.later_draws
        )
        found["tests"] = drawn.tests() + verdict.tests
    if searches and verdict.findings and most != 0 and (listing := search.listing_for(verdict, null, run)):
        discover(listing, verdict.findings, searches, run, most)
        groups = listing.groups(most) or search.faint_group(verdict, whole, null, run)
        found |= search.summary(groups, verdict, whole, null, most)
    return conclude(run, null.name, input=facts, **found)
