"""Search a network or a table, list what has evidence, set it aside, and search the rest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from planted.counting.residual import Indices, outside
from planted.engine import Options, Run
from planted.engine.evidence import CERTAIN
from planted.groups.geometric import Geometric, GeometricSearch
from planted.groups.kinds import cuts_across, kind_of
from planted.groups.listing import Listing, Proposal, Stage
from planted.nulls.fitted import Fitted
from planted.searches.dense import Dense, DenseSearch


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

    def later(self) -> Self:
        """Once there is a verdict, half as deep."""
        return replace(self, depth=self.depth / 2)


@dataclass(frozen=True, eq=False)
class Findings:
    """One search of one stage: its signed cycles, its best set rich in them, and its dense sets.

    `chosen` holds the dense sets with evidence that together explain most, each with the parts that it replaced.
    """

    stage: Stage
    count: float
    z: float
    geometric: Geometric | None
    densest: Dense | None
    chosen: dict[Proposal, list[Proposal]]
    search: GeometricSearch

    @classmethod
    def of(
        cls, listing: Listing, stage: Stage, searches: Searches, run: Run, name: str, known: Sequence[Dense] = ()
    ) -> Self:
        """Restarts are spent only while nothing is certain, since whatever they miss is left for the next search.

        Dense sets that are already `known` stand in for a search for them.
        """
        baseline, least = stage.baseline, -math.log(run.alpha)
        effort, certain = baseline.effort().deepened(searches.depth), max(math.log(CERTAIN), least)
        count, z, tally = baseline.cycles.total(baseline.residual())
        by_edges = DenseSearch(baseline, tally.z, effort, least)
        by_cycles = GeometricSearch(baseline, tally.z, effort, certain)

        def chosen_among(sets: list[Dense]) -> dict[Proposal, list[Proposal]]:
            return listing.chosen_among([Proposal(stage, *each, found_by=str(searches.dense)) for each in sets])

        def is_open(*found: Dense | Geometric | None) -> bool:
            return all(each is None or each.judged.nats < certain for each in found)

        with run.meanwhile(lambda _: by_cycles.peeled() if searches.geometric else None) as peeled:
            dense = list(known) or (by_edges.broad(run, f"{name}: communities") if searches.dense else [])
            chosen = chosen_among(dense)
            rivals, starts = [Dense(each.members, each.judged) for each in chosen], peeled()
        geometric = by_cycles.broad(starts, run, f"{name}: growing", rivals) if starts else None
        if searches.dense and not known and is_open(geometric, *dense):
            dense += by_edges.deep(run, f"{name}: seeds")
            chosen = chosen_among(dense)
        if geometric and not known and is_open(*dense):
            geometric = by_cycles.deep(geometric, run, f"{name}: restarts")
        densest = max(dense, key=lambda each: each.judged.nats, default=None)
        return cls(stage, count, z, geometric, densest, chosen, by_cycles)


def discover(listing: Listing, first: Findings, searches: Searches, run: Run, most: int | None) -> Stage | None:
    """List groups until a search finds no more. Returns what the leading geometric groups leave.

    A geometry is listed alone and the rest searched again, since the neighbourhoods of a second one would pass for
    dense groups. A set that is rich in cycles but no geometry counts only if dense groups are the lesser part of it.
    """
    findings, passes = first, 0
    beyond_geometry: Stage | None = first.stage
    while True:
        stage, before, left = findings.stage, len(listing.listed), None
        rich, parts = _rich_set(listing, findings, str(searches.geometric), run)
        if not (passes or (rich and rich.is_geometric)) and (unmasked := _unmasked(listing, findings, searches, run)):
            rich, parts = unmasked
            stage = rich.stage
        if rich and rich.is_geometric:
            left = listing.add(stage, {rich: parts})
            beyond_geometry = left if stage is beyond_geometry else beyond_geometry
        elif rich and not passes and _is_more_than(parts, rich) and is_a_group(stage.baseline, rich.members):
            left = listing.add(stage, {rich: parts})
        elif findings.chosen:
            left, passes = listing.add(stage, findings.chosen), passes + 1
        count = len(listing.listed)
        if left is None or count == before or count >= (most or math.inf) or passes >= first.search.effort.searches:
            return beyond_geometry
        findings = Findings.of(listing, left, searches.later(), run, f"search after group {count}")


def _rich_set(listing: Listing, findings: Findings, test: str, run: Run) -> tuple[Proposal | None, list[Proposal]]:
    """The set rich in cycles with its kind, if it has more evidence than the dense sets in it; and those sets."""
    found, stage, rng = findings.geometric, findings.stage, run.stream("shape", len(listing.listed))
    if found is None or found.explained or not listing.passes(found.judged.nats):
        return None, []
    (members, chances), judged, _ = findings.search.separated(found, rng)
    rich = Proposal(stage, members, judged, test, "unclear", None, chances)
    if (covered := listing.chosen_among([*findings.chosen, rich]).get(rich)) is None:
        return None, []
    parts = [inner for part in covered for inner in (part, *findings.chosen[part])]
    null = stage if stage.baseline.name == listing.whole.baseline.name else listing.whole
    shape = kind_of(null.baseline, null.rest.places(rich.numbers), rng, run.jobs)
    return replace(rich, kind="geometric" if shape.is_geometric else "unclear", shape=shape), parts


def _is_more_than(parts: list[Proposal], rich: Proposal) -> bool:
    """Whether most of the set's evidence is not that of its dense parts."""
    return rich.judged.nats > 2 * sum(part.judged.nats for part in parts)


def _unmasked(
    listing: Listing, findings: Findings, searches: Searches, run: Run
) -> tuple[Proposal, list[Proposal]] | None:
    """A tight dense group is rich in cycles too, and draws the search away. If a geometry shows without it, list it."""
    if not searches.geometric or len(findings.chosen) < 2 or findings.search.effort.coarse:
        return None
    mask = max(findings.chosen, key=listing.tightness)
    rest = findings.stage.rest
    if not (left := Stage.of(rest.without(rest.held_by(mask.members)), listing.null)):
        return None
    others = (left.rest.places(each.numbers) for each in findings.chosen if each is not mask)
    known = [Dense(members, left.baseline.dense(members)) for members in others]
    again = Findings.of(listing, left, searches, run, "search beside the tightest group", known)
    rich, parts = _rich_set(listing, again, searches.geometric, run)
    if not (rich and rich.is_geometric):
        return None
    listing.add(findings.stage, {mask: findings.chosen[mask]})
    return rich, parts


def behind(listing: Listing, stage: Stage, searches: Searches, run: Run) -> Findings:
    """Look for a geometry that cuts across fitted communities, against a null that takes those as given.

    Fitted blocks are never quite right, so a set that is merely rich in triangles says little, and is not listed.
    """
    findings = Findings.of(listing, stage, replace(searches.later().later(), dense=None), run, "behind communities")
    rich, _ = _rich_set(listing, findings, str(searches.geometric), run)
    if rich and rich.shape and rich.is_geometric and cuts_across(stage.baseline, rich.members, rich.shape):
        leading = next(
            (at for at, each in enumerate(listing.listed) if not each.proposal.is_geometric), len(listing.listed)
        )
        listing.append(rich, rich.judged.nats)
        listing.listed.insert(leading, listing.listed.pop())
    return findings


def is_a_group(null: Fitted, members: Indices) -> bool:
    """Whether the set is the smaller part of the data, and yet touches most of the excess of cycles."""
    return 2 * len(members) <= int(np.count_nonzero(null.observed.degrees)) and not is_diffuse(null, members)


def is_diffuse(null: Fitted, members: Indices) -> bool:
    """Whether most of the signed cycles touch none of `members`, beyond doubt."""
    residual, others = null.residual(), outside(null.observed.n, members)
    if len(others) < null.cycles.order:
        return False
    left, z, _ = null.cycles.total(residual.restrict(others))
    return z * z / 2 > math.log(CERTAIN) and left > max(null.cycles.total(residual)[0] / 2, 0)
