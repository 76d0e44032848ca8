"""Once a network is known to have structure: its groups, its communities, and what lies behind those."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from planted.counting.motifs import EDGES, TRIANGLES
from planted.counting.residual import Indices, Residual, outside
from planted.engine import Options, Run, compare
from planted.groups.builder import Subgraph
from planted.groups.communities import FITTED, CommunityFit
from planted.groups.discovery import Discovery
from planted.groups.explained import expected_triangles
from planted.groups.growth import SETTLED_ERROR, classify, is_local
from planted.groups.membership import membership, strongest_component
from planted.groups.remainder import Remainder
from planted.groups.strongest import Choice, Scanned, chance_z, strongest
from planted.models.pairs import PairProbabilities
from planted.nulls.graphs import GraphNull, fixed_by_degrees
from planted.results import Test
from planted.searches.network_scan import NetworkScan
from planted.shapes.network_sphere import fit_sphere


class NetworkDiscovery(Discovery[Remainder, Scanned]):
    """After each group, the edges that touch it are held fixed, and the rest are shuffled and searched again.

    With `communities`, listing ends where the rest is best described by those. `unexplained` is then the part
    that may hide more behind them: all but the spheres that were found first.
    """

    def __init__(self, whole: Remainder, null: GraphNull, options: Options, run: Run, *, communities: bool) -> None:
        super().__init__(run, options.max_groups, refits=null.refits)
        self.null, self.options, self.communities = null, options, communities
        self.unexplained: Remainder | None = whole
        self.community_fit = cache(partial(CommunityFit, run=run))
        self.null_triangles = cache(partial(expected_triangles, run=run))

    def search_again(self, rest: Remainder, number: int) -> Scanned:
        null = rest.fit(self.null, self.run, stage := f"group {number}")
        scan = NetworkScan.against(null, self.options.test, self.options.size)
        return compare(null, scan, self.run, stage, scan.effort.later_draws)

    def list_groups(self, rest: Remainder, tested: Scanned) -> Remainder | None:
        choice = strongest(tested, self.run)
        elsewhere = triangles_elsewhere(choice.found.residual, choice.found.members) if choice else 1.0
        if self.communities and not (choice and (choice.found.sphere or elsewhere == 0)):
            share = self.community_fit(rest).share(self.null_triangles(tested.null))
            if share > 1 / 3 and (share < 1.5 or choice is None):
                self._list_communities(rest, tested)
                return None
        if choice is None or (choice.found.kind == "unclear" and elsewhere > 0.7):
            return None
        self.floor = max(self.floor, choice.pvalue)
        self._add(choice.found, rest, self.floor, tested.null.name, choice.found_by)
        left = rest.without(choice.found.members)
        if self.unexplained is rest and choice.found.sphere:
            self.unexplained = left
        if left.graph.n <= (self.options.size or 3) or fixed_by_degrees(left.graph):
            self.unexplained = None
            return None
        return left

    def behind_communities(self, rest: Remainder, verdict: float) -> list[Test]:
        """Look for a group that cuts across the fitted communities, against degrees plus those communities."""
        fit = self.community_fit(rest)
        scan = NetworkScan.against(fit.null, "scan")
        tested = compare(fit.null, replace(scan, with_total=True), self.run, FITTED, scan.effort.later_draws)
        if (choice := strongest(tested, self.run)) and (found := self._across(choice, tested, fit)):
            spheres = sum(group.kind == "geometric" and group.found_by != "communities" for group in self.groups)
            self._add(found, rest, max(choice.pvalue, verdict), FITTED, choice.found_by)
            if found.sphere:  # It has more to say than the communities that it was found behind.
                self.groups.insert(spheres, self.groups.pop())
            self.groups = self.groups[: self.options.max_groups]
        return tested.tests()

    def _across(self, choice: Choice, tested: Scanned, fit: CommunityFit) -> Subgraph | None:
        found, members = choice.found, choice.found.members
        # Fitted blocks are never quite right, and a search shapes a small misfit into a group. So the group
        # must not merely beat the null draws' best sets, but by half.
        if not is_local(found) or found.z(TRIANGLES) < 1.5 * chance_z(tested, len(members)):
            return None
        if not found.sphere:  # A group that ignores the communities is a sphere on degrees alone.
            graph = fit.rest.graph
            if sphere := fit_sphere(graph, PairProbabilities.fit(graph), members, 0.15, self.run.stream("shape")):
                found = replace(found, kind="geometric", sphere=sphere)
        return found if found.sphere or np.bincount(fit.partition[members]).max() < len(members) / 2 else None

    def _list_communities(self, rest: Remainder, tested: Scanned) -> None:
        """List the core of each significant community."""
        fit, residual = self.community_fit(rest), tested.null.residual()
        for number, pvalue in fit.significant(tested.null):
            if not self.has_room():
                return
            inside = np.flatnonzero(fit.partition == number)
            core = inside[membership(residual.restrict(inside), EDGES, np.arange(len(inside)), among=residual.n) > 0.5]
            if residual.graph.subgraph(core).m < 0.75 * residual.graph.subgraph(inside).m:
                core = inside  # Too much is lost for the community's p-value to speak for this core.
            if len(members := strongest_component(residual, core)) >= 3:
                found = classify(residual, members, self.run.stream("community", number), SETTLED_ERROR)
                if found.kind != "unclear":
                    self._add(found, rest, max(pvalue, self.floor), tested.null.name, "communities")

    def _add(self, found: Subgraph, rest: Remainder, pvalue: float, null: str, found_by: str) -> None:
        self.groups.append(found.as_group(rest, self.run.stream("positions", len(self.groups)), pvalue, null, found_by))

    def extent(self, whole: Remainder, residual: Residual) -> str:
        """Structure is diffuse if no group was found, or most signed triangles touch none of a definite kind."""
        if self.groups and self.groups[0].whole:
            return "whole"
        definite = [group for group in self.groups if group.kind != "unclear" or len(self.groups) == 1]
        members = whole.places([index for group in definite for index in group.indices])
        return "diffuse" if not definite or triangles_elsewhere(residual, members) > 0.5 else "groups"


def triangles_elsewhere(residual: Residual, members: Indices) -> float:
    """The share of the signed triangles that touch none of `members`, or 0 if those are within noise."""
    others = outside(residual.n, members)
    if len(others) < 3:
        return 0.0
    left, z, _ = TRIANGLES.total(residual.restrict(others))
    return 0.0 if z < 5 else left / max(TRIANGLES.total(residual)[0], left)
