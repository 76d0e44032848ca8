"""Search a network or a table, list what has evidence, set it aside, and search the rest."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from planted.counting.residual import Indices, outside
from planted.engine import Options, Run
from planted.engine.evidence import CERTAIN
from planted.groups.geometric import Geometric, GeometricSearch
from planted.groups.kinds import kind_of
from planted.groups.listing import Listing, Proposal, Stage, chosen_among
from planted.nulls.fitted import Fitted
from planted.searches.dense import DenseSearch

SETTLED_ERROR = 0.02
"""The share of wrong members that is allowed for in a set that was grown by its edges."""


@dataclass(frozen=True)
class Searches:
    """The names of the tests for a set rich in cycles and for a dense one. None leaves that search out."""

    geometric: str | None
    dense: str | None
    depth: float

    @classmethod
    def for_test(cls, options: Options, *, geometric: str, dense: str) -> Self | None:
        """None if the user's test is neither of these."""
        names = [name if options.test in ("auto", name) else None for name in (geometric, dense)]
        return cls(names[0], names[1], options.effort or 1.0) if any(names) else None


@dataclass(frozen=True, eq=False)
class Findings:
    """One search of one stage: the signed count of its cycles, its best set rich in them, and its dense sets."""

    stage: Stage
    count: float
    z: float
    geometric: Geometric | None
    dense: list[Proposal]
    search: GeometricSearch

    @classmethod
    def of(cls, stage: Stage, searches: Searches, run: Run, name: str) -> Self:
        """Restarts are spent only while nothing is certain, since whatever they miss is left for the next search."""
        baseline, least = stage.baseline, -math.log(run.alpha)
        effort, certain = baseline.effort().deepened(searches.depth), max(math.log(CERTAIN), least)
        count, z, tally = baseline.cycles.total(baseline.residual())
        by_edges, by_cycles = (
            DenseSearch(baseline, tally.z, effort, least),
            GeometricSearch(baseline, tally.z, effort, certain),
        )
        dense = by_edges.broad(run, f"{name}: communities") if searches.dense else []
        geometric = by_cycles.broad(run, f"{name}: growing") if searches.geometric else None
        if all(each.judged.nats < certain for each in dense):
            geometric = geometric and by_cycles.deep(geometric, run, f"{name}: restarts")
            if searches.dense and not (geometric and geometric.judged.nats >= certain):
                dense += by_edges.deep(run, f"{name}: seeds")
        proposals = [Proposal(stage, *each, found_by=str(searches.dense)) for each in dense]
        return cls(stage, count, z, geometric, proposals, by_cycles)


def discover(listing: Listing, first: Findings, searches: Searches, run: Run, most: int | None) -> Stage | None:
    """List groups until a search finds no more. Returns what the leading geometric groups leave.

    A geometry is listed alone and the rest searched again, since the neighbourhoods of a second one would pass for
    dense groups. A set that is rich in cycles but no geometry counts only where there are no dense groups.
    """
    findings, beyond_geometry = first, first.stage
    passes, effort = 0, first.search.effort
    while True:
        stage, before = findings.stage, len(listing.listed)
        dense = [each for each in findings.dense if listing.passes(each.judged.nats)]
        rich = _rich_set(listing, findings, dense, str(searches.geometric), run)
        if rich and rich.sphere:
            left = listing.add(stage, {rich: chosen_among([*dense, rich])[rich]})
            beyond_geometry = left if stage is beyond_geometry else beyond_geometry
        elif dense:
            left, passes = listing.add(stage, chosen_among(dense)), passes + 1
        elif rich and not passes and is_a_group(stage.baseline, rich.members):
            left = listing.add(stage, {rich: []})
        if (
            len(listing.listed) == before
            or left is None
            or passes >= effort.searches
            or len(listing.listed) >= (most or math.inf)
        ):
            return beyond_geometry
        findings = Findings.of(left, searches, run, f"search after group {len(listing.listed)}")


def _rich_set(listing: Listing, findings: Findings, dense: list[Proposal], test: str, run: Run) -> Proposal | None:
    """The set rich in cycles with its kind, if it has evidence, and more than the dense sets in it have together."""
    found, stage, rng = findings.geometric, findings.stage, run.stream("shape", len(listing.listed))
    if found is None or not listing.passes(found.judged.nats):
        return None
    (members, chances, error_rate), judged = findings.search.separated(found, rng)
    rich = Proposal(stage, members, judged, test, "unclear", None, chances)
    if not listing.passes(judged.nats) or rich not in chosen_among([*dense, rich]):
        return None
    sphere = kind_of(stage.baseline, members, rng, error_rate)
    return replace(rich, kind="geometric", sphere=sphere) if sphere else rich


def behind(listing: Listing, stage: Stage, searches: Searches, run: Run) -> Findings:
    """Look for a geometry that cuts across fitted communities, against a null that takes those as given.

    Fitted blocks are never quite right, so a set that is merely rich in triangles says little, and is not listed.
    """
    findings = Findings.of(stage, replace(searches, dense=None, depth=searches.depth / 4), run, "behind communities")
    rich = _rich_set(listing, findings, [], str(searches.geometric), run)
    if rich and rich.sphere:
        leading = next((at for at, each in enumerate(listing.listed) if not each.proposal.sphere), len(listing.listed))
        listing.append(rich, rich.judged.nats)
        listing.listed.insert(leading, listing.listed.pop())
    return findings


def is_a_group(null: Fitted, members: Indices) -> bool:
    """Whether the set is the smaller part of the data, and yet touches most of the excess of cycles."""
    return 2 * len(members) <= np.count_nonzero(null.observed.degrees) and not is_diffuse(null, members)


def is_diffuse(null: Fitted, members: Indices) -> bool:
    """Whether most of the signed cycles touch none of `members`, beyond doubt."""
    residual, others = null.residual(), outside(null.observed.n, members)
    if len(others) < null.cycles.order:
        return False
    left, z, _ = null.cycles.total(residual.restrict(others))
    return z * z / 2 > math.log(CERTAIN) and left > max(null.cycles.total(residual)[0] / 2, 0)
