"""The default run on a network or a table: search the data, let evidence or else null draws decide, list the groups."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from scipy import special

from planted.data import Graph
from planted.engine import Run, compare
from planted.engine.evidence import CERTAIN, Evidence, beside_draws, needs_draws
from planted.groups import by_draws
from planted.groups.builder import Subgraph
from planted.groups.discovery import Findings, Searches, discover, is_diffuse
from planted.groups.listing import Listing, Stage
from planted.groups.remainder import Remainder
from planted.nulls import Ensemble
from planted.nulls.fitted import Fitted
from planted.nulls.graphs import GraphNull
from planted.results import Group, Test

MORE_GROUPS = "There may be more groups than are listed; max_groups (--max-groups) sets the limit."
ONE_SEARCH = "The rest was not searched for further groups, since a null of your own cannot be refitted to a part."

_MOST_WORK_TO_DRAW = 4e5


@dataclass(frozen=True, eq=False)
class Verdict:
    """The tests, and whatever they rest on: a deep search's `findings`, null draws, or both."""

    tests: list[Test]
    findings: Findings | None
    drawn: by_draws.Scanned | None

    @property
    def pvalue(self) -> float:
        return min((test.pvalue for test in self.tests), default=1.0)

    @property
    def fields(self) -> dict[str, Any]:
        """What the strongest test says, for a group that is all of the data."""
        best = min(self.tests, key=lambda test: (test.pvalue, -(test.log10_evalue or 0)))
        return {"pvalue": best.pvalue, "log10_evalue": best.log10_evalue, "accuracy": best.accuracy}

    @property
    def fitted(self) -> Fitted:
        assert self.findings or self.drawn
        return self.findings.stage.baseline if self.findings else self.drawn.null  # type: ignore[union-attr]


def decide(
    whole: Remainder,
    null: GraphNull,
    searches: Searches | None,
    scan_for: Callable[[Ensemble], Any],
    run: Run,
    total: Callable[[Findings], Test] | None = None,
) -> Verdict:
    """Without `searches`, or under a null that gives no evidence, draws alone decide.

    `total` tests all the cycles together.
    """
    stage = Stage.of(whole, null) if searches else None
    listing = Listing(null, stage, run.alpha, Evidence.fields) if stage else None
    findings = Findings.of(listing, listing.whole, searches, run, "search") if listing and searches else None
    tests = [*([total(findings)] if total else []), *tests_of(findings, searches)] if findings and searches else []
    evidence = {test.name: Evidence.of(test) for test in tests}
    if not needs_draws(run, *evidence.values()):
        return Verdict(tests, findings, None)
    if findings and skips_draws(findings.stage.baseline, findings.z, run):
        return Verdict([without_draws(test) for test in tests], findings, None)
    fitted = whole.fit(null, run, "null draws")
    scan = scan_for(fitted)
    drawn = compare(fitted, scan, run, "null draws", scan.effort.draws)
    return Verdict([beside_draws(test, evidence.get(test.name)) for test in drawn.tests()], findings, drawn)


def skips_draws(null: Fitted, z: float, run: Run) -> bool:
    """Whether draws would take long, and the rough z of the signed cycles is not significant."""
    return run.resamples is None and null.effort().work > _MOST_WORK_TO_DRAW and z < -special.ndtri(run.alpha)


def without_draws(test: Test) -> Test:
    """A p-value may always be raised, so draws can be left out at p = 1."""
    return replace(
        test, pvalue=1.0, calibration="no draws, since the data are large and look ordinary", accuracy="bound"
    )


def tests_of(findings: Findings, searches: Searches) -> list[Test]:
    baseline, best = findings.stage.baseline, {}
    if findings.geometric:
        best[searches.geometric] = findings.geometric.grown.members, findings.geometric.judged
    if findings.densest:
        best[searches.dense] = findings.densest
    return [
        baseline.evidence(judged.nats).test(str(name), judged.log_ratio, baseline.name, len(members))
        for name, (members, judged) in best.items()
        if math.isfinite(judged.cost)
    ]


def listing_for(verdict: Verdict, null: GraphNull, run: Run) -> Listing | None:
    """No group's p-value is below the verdict's."""
    speak = partial(Evidence.fields, floor=verdict.pvalue)
    return Listing(null, verdict.findings.stage, run.alpha, speak) if verdict.findings else None


def list_groups(
    verdict: Verdict, listing: Listing, searches: Searches, most: int | None, run: Run
) -> tuple[list[Group], Stage | None]:
    """The groups with evidence, or else those that null draws single out; and what any leading geometry leaves.

    A faint geometry has dense patches, which may have a little evidence of their own. It is listed in their place.
    """
    assert verdict.findings
    rest = discover(listing, verdict.findings, searches, run, most)
    groups, drawn = listing.groups(most), verdict.drawn
    if not drawn or any(group.kind != "dense" or (group.log10_evalue or 0) >= math.log10(CERTAIN) for group in groups):
        return groups, rest
    faint = faint_group(verdict, listing.whole.rest, listing.null, run)
    if faint and faint[0].kind == "geometric" and all(_is_inside(group, faint[0]) for group in groups):
        listing.listed.clear()
        return faint, rest
    if not groups and searches.dense and isinstance(drawn.null.data, Graph) and not drawn.null.effort().coarse:
        by_draws.list_communities(listing, drawn.null, run, verdict.pvalue)
    return listing.groups(most) or faint, rest


def _is_inside(part: Group, group: Group) -> bool:
    return 2 * len(set(part.indices) & set(group.indices)) > len(part.indices)


def faint_group(verdict: Verdict, whole: Remainder, null: GraphNull, run: Run) -> list[Group]:
    """The one group that null draws single out, if they do, with its evidence for the record."""
    deep = verdict.findings.geometric.grown if verdict.findings and verdict.findings.geometric else None
    if not verdict.drawn or not (choice := by_draws.strongest(verdict.drawn, deep, run)):
        return []
    found, pvalue, test = choice
    accuracy = "exact" if verdict.drawn.null.exact else "approximate"
    fields: dict[str, Any] = {"log10_evalue": for_the_record(found, whole, null), "accuracy": accuracy}
    return [found.as_group(whole, pvalue, null.name, test, **fields)]


def for_the_record(found: Subgraph, whole: Remainder, null: GraphNull) -> float | None:
    """log10 e of a searched group whose p-value comes from draws or a bound."""
    if (baseline := null.baseline(whole.data, whole.numbers)) is None or len(found.members) < 3:
        return None
    nats = max(judge(found.members).nats for judge in (baseline.dense, baseline.geometric))
    return baseline.evidence(nats).log10 if math.isfinite(nats) else None


def summary(
    groups: list[Group], verdict: Verdict, whole: Remainder, null: GraphNull, most: int | None
) -> dict[str, Any]:
    """The groups with their notes and their extent. It is diffuse if most signed cycles touch none of them."""
    notes = [ONE_SEARCH] if groups and not null.refits else [MORE_GROUPS] if len(groups) == most else []
    if groups and groups[0].whole:
        return {"groups": groups, "notes": notes, "extent": "whole"}
    members = whole.places([index for group in groups for index in group.indices])
    diffuse = not groups or is_diffuse(verdict.fitted, members)
    return {"groups": groups, "notes": notes, "extent": "diffuse" if diffuse else "groups"}
