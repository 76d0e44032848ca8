"""Once a graph is known to have structure: its groups, one after another, each with its own p-value."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from planted.data import Graph
from planted.engine import MORE_GROUPS, Run
from planted.graphs.choosing import Choice, strongest
from planted.graphs.community_test import significant_communities
from planted.graphs.describing import classify, triangles_elsewhere
from planted.graphs.judging import Judgement, judge
from planted.graphs.members import Vertices, membership, strongest_component
from planted.graphs.motifs import EDGES, TRIANGLES
from planted.graphs.nulls import Null, allows_one_graph
from planted.graphs.part import FITTED, Part
from planted.graphs.residual import Centring, Residual
from planted.graphs.search import Search
from planted.graphs.shape import fit_sphere
from planted.models.pairs import PairProbabilities
from planted.results import Group, Test

NullMaker = Callable[[Graph, Vertices, str], Null]
"""Makes the null of a subgraph, given the subgraph, its vertices' numbers and the stage's name."""

_MOST_COMMUNITIES = 20


@dataclass
class Discovery:
    """Collects the groups of `source`, up to `most` of them. No p-value is below the verdict's, `pvalue`."""

    source: Graph
    run: Run
    most: int | None
    pvalue: float
    groups: list[Group] = field(default_factory=list)
    tests: list[Test] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def in_turn(self, part: Part, judgement: Judgement, make_null: NullMaker, *, communities: bool) -> Part | None:
        """Report groups until the rest shows nothing, or until it is best described by its communities.

        After each group, the edges that touch it are held fixed and the rest are shuffled and searched
        again. The first search that finds nothing ends the sequence, so one group brings a false second at
        most alpha of the time. Returns the part that may hide more behind its communities, if any does.
        """
        cost, floor, beyond_spheres = judgement.search.cost, self.pvalue, part
        turns = self.most if self.most is not None else 10 if cost < 30 else 4 if cost < 300 else 2
        for turn in range(turns):
            if turn:
                stage = f"group {turn + 1}"
                null = make_null(part.graph, part.numbers, stage)
                judgement = judge(null, judgement.search.again(null), self.run, stage, follow_up=True)
                floor = max(floor, judgement.calibration.pvalue)
                if floor > self.run.alpha:
                    return None
            choice = strongest(judgement)
            elsewhere = triangles_elsewhere(judgement.residual, choice.finding.members) if choice else 1.0
            stands_alone = choice is not None and (choice.finding.sphere is not None or elsewhere == 0)
            if communities and not stands_alone:
                share = part.community_share(judgement.null_triangles)
                if share > 1 / 3 and (share < 1.5 or choice is None):
                    self._communities(part, judgement, floor)
                    return beyond_spheres
            if choice is None or (choice.finding.kind == "unclear" and elsewhere > 0.7):
                return beyond_spheres
            floor = max(floor, choice.pvalue)
            self._report(choice._replace(pvalue=floor), part, judgement.null.name)
            rest = part.without(choice.finding.members)
            if beyond_spheres is part and choice.finding.sphere:
                beyond_spheres = rest
            part = rest
            if part.graph.n <= (judgement.search.size or 3) or allows_one_graph(part.graph.degrees):
                return None
        self.notes.append(MORE_GROUPS)
        return beyond_spheres

    def behind_communities(self, part: Part) -> None:
        """Look for a group that cuts across the fitted communities, against degrees plus those communities."""
        null = part.blocks_null
        judgement = judge(null, Search.against(null, (TRIANGLES,)), self.run, FITTED, follow_up=True)
        caveat = "approximate, since the blocks were fitted to this graph"
        self.tests += [replace(test, calibration=f"{test.calibration}; {caveat}") for test in judgement.tests()]
        choice = strongest(judgement)
        if choice is None or not choice.finding.is_local:
            return
        members = choice.finding.members
        # Fitted blocks are never quite right, and a search shapes a small misfit into a group. So the group
        # must not merely beat the null draws' best sets, but by half.
        if choice.finding.score(TRIANGLES) < 1.5 * judgement.chance_score(TRIANGLES, len(members)):
            return
        if not choice.finding.sphere:  # A group that ignores the communities is a sphere on degrees alone.
            plain = Residual.of(part.graph, Centring.of(PairProbabilities.fit(part.graph), 12))
            if sphere := fit_sphere(plain, members, 0.15, self.run.stream("shape")):
                choice = choice._replace(finding=replace(choice.finding, kind="geometric", sphere=sphere))
        if choice.finding.sphere or np.bincount(part.communities[members]).max() < len(members) / 2:
            spheres = sum(group.kind == "geometric" and group.found_by != "communities" for group in self.groups)
            self._report(choice._replace(pvalue=max(choice.pvalue, self.pvalue)), part, FITTED)
            if choice.finding.sphere:  # It has more to say than the communities that it was found behind.
                self.groups.insert(spheres, self.groups.pop())
            self.groups = self.groups[: self.most]

    def _communities(self, part: Part, judgement: Judgement, floor: float) -> None:
        """Report the core of each significant community."""
        for number, pvalue in significant_communities(
            part.communities, judgement.null, self.run, judgement.search.cost
        ):
            if len(self.groups) >= (_MOST_COMMUNITIES if self.most is None else self.most):
                self.notes.append(MORE_GROUPS)
                return
            residual, inside = judgement.residual, np.flatnonzero(part.communities == number)
            chances = membership(residual.restrict(inside), EDGES, np.arange(len(inside)), among=residual.n)
            core = inside[chances > 0.5]
            if residual.graph.subgraph(core).m < 0.75 * residual.graph.subgraph(inside).m:
                core = inside  # Too much is lost for the community's p-value to speak for this core.
            members = strongest_component(residual, core)
            if len(members) >= 3:
                finding = classify(residual, members, self.run.stream("community", number), doubt=0.02)
                if finding.kind != "unclear":
                    self._report(Choice(finding, max(pvalue, floor), "communities"), part, judgement.null.name)

    def _report(self, choice: Choice, part: Part, null: str) -> None:
        verdict = {"pvalue": choice.pvalue, "null": null, "found_by": choice.found_by}
        rng = self.run.stream("positions", len(self.groups))
        self.groups.append(choice.finding.as_group(self.source, part.numbers, rng, **verdict))
