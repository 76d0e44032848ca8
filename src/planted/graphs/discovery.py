"""Once a graph is known to have structure: its groups, one after another, each with its own p-value."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from planted.data import Graph
from planted.engine import Run
from planted.graphs.communities import Blocks, as_blocks, fit_communities
from planted.graphs.community_test import significant_communities
from planted.graphs.describing import Finding, classify, dense_group, geometric_group
from planted.graphs.explaining import expected_triangles
from planted.graphs.judging import Judgement, judge
from planted.graphs.members import Vertices, membership, strongest_component
from planted.graphs.motifs import EDGES, TRIANGLES
from planted.graphs.nulls import Null, allows_one_graph, shuffle_null
from planted.graphs.search import Search
from planted.graphs.triangles import count_triangles
from planted.results import Group, Test

NullMaker = Callable[[Graph, Vertices, str], Null]
"""Makes the null for the subgraph on some vertices, given the subgraph, those vertices and the stage's name."""

FITTED = "fitted blocks"


@dataclass(frozen=True, eq=False)
class Part:
    """What is left of a graph once some groups are set aside, with its fitted communities."""

    graph: Graph
    numbers: Vertices
    run: Run

    def without(self, members: Vertices) -> "Part":
        keep = np.setdiff1d(np.arange(self.graph.n), members, assume_unique=True)
        return Part(self.graph.subgraph(keep), self.numbers[keep], self.run)

    @cached_property
    def communities(self) -> Blocks:
        return fit_communities(self.graph, self.run.stream("communities", self.graph.n))

    @cached_property
    def blocks_null(self) -> Null:
        return shuffle_null(
            FITTED, self.graph, as_blocks(self.communities), self.run.stream(FITTED, self.graph.n)
        )

    @cached_property
    def triangles_from_blocks(self) -> float:
        return expected_triangles(self.blocks_null, self.run)

    def is_mostly_communities(self, degrees: Null) -> bool:
        """Whether fitted blocks account for most of the triangles that degrees leave, without overshooting."""
        base = expected_triangles(degrees, self.run)
        excess = count_triangles(self.graph, self.run.jobs) - base
        return 0.5 * excess < self.triangles_from_blocks - base < 1.5 * excess


@dataclass
class Discovery:
    """Collects the groups of `source`, up to `most` of them.

    After each group, every edge that touches it is held fixed and the rest are shuffled and searched again.
    The first search that finds nothing ends the sequence, so a later group's p-value is never below an
    earlier one's, and one group brings a false second at most alpha of the time.
    """

    source: Graph
    run: Run
    most: int | None
    groups: list[Group] = field(default_factory=list)
    tests: list[Test] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def in_turn(
        self, part: Part, judgement: Judgement, make_null: NullMaker, *, communities: bool
    ) -> Part | None:
        """Report groups until the rest shows nothing. Returns the part in which fitted blocks may hide more."""
        pvalue, beyond_geometry, search = judgement.calibration.pvalue, part, judgement.search
        turns = (
            self.most if self.most is not None else 10 if search.cost < 30 else 4 if search.cost < 300 else 2
        )
        for turn in range(1, turns + 1):
            found = self._strongest(judgement)
            is_geometric = found is not None and found[0].sphere is not None
            if (
                communities
                and not is_geometric
                and (found is None or part.is_mostly_communities(judgement.null))
            ):
                self._report_communities(part, judgement, pvalue)
            elif found is not None:
                pvalue = max(pvalue, found[1])
                self._report(found[0], part, pvalue, judgement.null.name, found[2])
                rest = part.without(found[0].members)
                beyond_geometry, part = (
                    rest if beyond_geometry is part and is_geometric else beyond_geometry,
                    rest,
                )
                if (
                    part.graph.m < 3
                    or allows_one_graph(part.graph.degrees)
                    or search.size
                    and search.size >= part.graph.n
                ):
                    return None
                if turn < turns:
                    stage = f"group {turn + 1}"
                    null = make_null(part.graph, part.numbers, stage)
                    judgement = judge(null, search.again(null), self.run, stage, follow_up=True)
                    pvalue = max(pvalue, judgement.calibration.pvalue)
                    if pvalue > self.run.alpha:
                        return None
                    continue
                self.notes.append(
                    f"The search stopped at {turns} groups; max_groups (--max-groups) sets that limit."
                )
            break
        return beyond_geometry if turns else None

    def behind_communities(self, part: Part, least_pvalue: float) -> None:
        """Look for a group that cuts across the fitted communities, against degrees plus those communities."""
        null = part.blocks_null
        judgement = judge(null, Search.against(null, (TRIANGLES,)), self.run, FITTED, follow_up=True)
        self.tests += [
            replace(
                test,
                calibration=f"{test.calibration}; approximate, since the blocks were fitted to this graph",
            )
            for test in judgement.tests()
        ]
        found = self._strongest(judgement) if self.most != 0 else None
        if found is not None:
            finding, pvalue, test = found
            spread = np.bincount(part.communities[finding.members]).max() < len(finding.members) / 2
            if finding.sphere or spread:
                self._report(finding, part, max(pvalue, least_pvalue), FITTED, test)
                if finding.sphere:  # A sphere behind the communities is the more surprising finding.
                    self.groups.insert(sum(g.kind == "geometric" for g in self.groups) - 1, self.groups.pop())
                if self.most is not None:
                    del self.groups[self.most :]

    def _strongest(self, judgement: Judgement) -> tuple[Finding, float, str] | None:
        """The best group in a judged graph, with its p-value and the test that found it."""
        search, residual, alpha = judgement.search, judgement.residual, self.run.alpha
        rng = self.run.stream("shape", residual.n)
        best = {motif: judgement.best(motif) for motif in search.motifs}
        ranked = sorted(best, key=lambda motif: -judgement.calibration.z[best[motif]])
        if not ranked:
            return None
        lead, start = ranked[0], judgement.candidates[best[ranked[0]]].vertices
        pvalue = judgement.pvalue(best[lead])
        if search.size:
            members = np.argsort(-membership(residual, lead, start), kind="stable")[: search.size]
            members = max((start, np.sort(members)), key=lambda s: lead.total(residual.restrict(s))[0])
            return (
                (classify(residual, strongest_component(residual, members), rng, 0.03), pvalue, lead.test)
                if pvalue <= alpha
                else None
            )

        finding = None
        if TRIANGLES in best and (
            lead is TRIANGLES or judgement.calibration.z[best[TRIANGLES]] > 5 or pvalue > alpha
        ):
            at = best[TRIANGLES]
            wider = max(at - 2, search.positions(TRIANGLES).start)
            finding = geometric_group(residual, [judgement.candidates[i].vertices for i in (at, wider)], rng)
            if finding.sphere and finding.share > 0.5:
                return (
                    (finding, judgement.calibration.pvalue, TRIANGLES.test)
                    if judgement.calibration.pvalue <= alpha
                    else None
                )
        if finding is None or not finding.sphere:
            starts = (
                [start] if finding is None else [finding.members, start][:: 1 if lead is TRIANGLES else -1]
            )
            if EDGES in best and judgement.pvalue(best[EDGES]) <= alpha:
                starts.append(judgement.candidates[best[EDGES]].vertices)
            dense = (dense_group(residual, vertices, rng) for vertices in starts)
            finding = next((group for group in dense if group is not None and group.share < 0.75), finding)
        if finding is None or len(finding.members) < 3 or (finding.kind == "unclear" and finding.share > 0.5):
            return None
        # The candidate may have been many small things together, so the group must be significant alone too.
        alone = min(
            judgement.pvalue_as_found(m, len(finding.members), finding.score(m)) for m in search.motifs
        )
        return (finding, max(pvalue, alone), lead.test) if max(pvalue, alone) <= alpha else None

    def _report_communities(self, part: Part, judgement: Judgement, least_pvalue: float) -> None:
        found = significant_communities(part.communities, judgement.null, self.run, judgement.search.cost)
        room = (20 if self.most is None else self.most) - len(self.groups)
        residual = judgement.residual
        for number, pvalue in found[:room]:
            inside = part.communities == number
            chances = membership(residual, EDGES, np.flatnonzero(inside), inside)
            members = strongest_component(residual, np.flatnonzero(chances > 0.5))
            if len(members) >= 3:
                finding = classify(residual, members, self.run.stream("community", number), 0.02)
                self._report(finding, part, max(pvalue, least_pvalue), judgement.null.name, "communities")
        if len(found) > room:
            self.notes.append(
                f"{len(found) - room:,} more communities are significant; max_groups (--max-groups) shows more."
            )

    def _report(self, finding: Finding, part: Part, pvalue: float, null: str, found_by: str) -> None:
        rng = self.run.stream("positions", len(self.groups))
        self.groups.append(
            finding.as_group(self.source, part.numbers, rng, pvalue=pvalue, null=null, found_by=found_by)
        )
