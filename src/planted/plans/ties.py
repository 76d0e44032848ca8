"""The plans for signed and weighted networks, which differ in their null alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from planted import registry
from planted.data import Graph, Table
from planted.engine import Options, Run, compare, conclude
from planted.engine.comparison import Comparison
from planted.engine.effort import effort_for
from planted.engine.evidence import Evidence, beside_draws, needs_draws
from planted.groups.builder import WHOLE_NETWORK, build_group
from planted.nulls.ties import ShuffledSigns, ShuffledWeights, TieNull
from planted.results import Group, Result, Test
from planted.searches.beliefs import SCHEDULE, Sided, TieScan, cost_of, refined, tie_reach
from planted.text import were

_KINDS: dict[str, tuple[type[TieNull], str, str]] = {
    "signed": (ShuffledSigns, "factions", "faction"),
    "weighted": (ShuffledWeights, "heavy", "heavy"),
}
"""For each kind of network: its null, the test that searches for a set, and the kind of group that it finds."""


def detect_in_ties(data: Graph | Table, options: Options, run: Run) -> Result:
    kind = "weighted" if options.weighted else "signed"
    fitted, scanned, _ = _KINDS[kind]
    null = fitted(fitted.read(data), seed=int(run.stream("chain").integers(2**63)))
    graph, ties = data if isinstance(data, Graph) else data.graph, null.ties
    sizes = {"vertices": graph.n} if isinstance(data, Graph) else {"rows": data.rows, "columns": data.columns}
    facts: dict[str, Any] = {"kind": kind, **sizes, "edges": len(ties)}
    facts |= {"negative": int((ties.values < 0).sum())} if kind == "signed" else {}
    notes = [f"{were(graph.m - len(ties), 'pair')} dropped for a total weight of 0."] if len(ties) < graph.m else []
    other = "signed=False (--no-signed)" if kind == "signed" else "a run without weighted (--weighted)"
    added = "A pair's entries were added up. " if graph.reading.repeats else ""
    notes.append(f"{added}Who is tied to whom was taken as given; {other} tests that.")
    if null.leaves_no_room:
        notes.append(f"The {null.name} leave no room to hide anything.")
        return conclude(run, null.name, [], input=facts, notes=notes)
    effort, joined = effort_for(len(SCHEDULE.strengths) * (graph.n + len(ties))), int(np.count_nonzero(ties.degrees))
    tests = [test for test in registry.tests_for(kind) if options.test in ("auto", test)]
    ladder = TieScan.ladder(joined if null.sides == 2 else max(joined // 2, 2))
    motifs, seed = [test for test in tests if test != scanned], int(run.stream("starts").integers(2**63))
    scan = TieScan(motifs, scanned if scanned in tests else None, ladder, 2 * effort.rounds, seed)
    listing = _Listing(data, kind, scan, run)
    found = listing.verdict(null, effort.draws)
    groups = listing.groups(null, min(test.pvalue for test in found), options.max_groups, 2 * effort.searches)
    detected = min(test.pvalue for test in found) <= run.alpha
    extent = "groups" if groups else "diffuse" if detected and scan.scan and options.max_groups != 0 else None
    reach = None if detected or not scan.scan else tie_reach(null)
    return conclude(run, null.name, found, input=facts, groups=groups, notes=notes, extent=extent, reach=reach)


@dataclass
class _Listing:
    """Sets are found in turn, each in what the earlier ones leave, with the null fitted again.

    A set stands on its evidence, or on the verdict's draws if there were any: a smaller network's are no higher.
    """

    data: Graph | Table
    kind: str
    scan: TieScan
    run: Run
    drawn: Comparison[TieNull, TieScan] | None = None
    first: tuple[Sided, Evidence] | None = None

    def verdict(self, null: TieNull, draws: int) -> list[Test]:
        """Certain evidence stands without draws of the search. The motifs are cheap, and always have theirs."""
        self.first = self._strongest(null, self.scan.sets(null.in_full, null)) if self.scan.scan else None
        found, evidence = self.first or (None, None)
        if found and evidence and not needs_draws(self.run, evidence):
            test = evidence.test(found.test, found.statistic, null.name, len(found.members))
            if not self.scan.motifs:
                return [test]
            run = replace(self.run, alpha=max(self.run.alpha, 1 / (draws + 1)))
            return [*compare(null, replace(self.scan, scan=None), run, "null draws", draws).tests(), test]
        self.drawn = compare(null, self.scan, self.run, "null draws", draws)
        return [beside_draws(test, evidence if test.name == self.scan.scan else None) for test in self.drawn.tests()]

    def groups(self, null: TieNull, floor: float, most: int | None, searches: int) -> list[Group]:
        groups: list[Group] = []
        for turn in range(searches if most is None else most):
            if not self.scan.scan or floor > self.run.alpha or null.leaves_no_room:
                break
            sets = self.scan.sets(null.in_full, null) if turn or self.drawn else []
            assert self.first is not None
            found, evidence = self._strongest(null, sets) if turn else self.first
            if evidence.certifies(self.run.alpha) or not (turn or self.drawn):
                fields = evidence.fields(floor)
            elif self.drawn:
                sets = sets if null.in_full is null.observed else self.scan.sets(null.observed, null)
                pvalues = [self.drawn.pvalue_if(each.test, each.statistic, nth) for nth, each in enumerate(sets)]
                places, calibration = self.drawn.places(found.test), self.drawn.calibration
                z = ([each.statistic for each in sets] - calibration.centre[places]) / calibration.spread[places]
                found = refined(null.in_full, null, sets[int(z.argmax())])
                fields = {"pvalue": max(min(pvalues), floor), "accuracy": "exact" if null.exact else "approximate"}
            else:
                break
            if fields["pvalue"] > self.run.alpha:
                break
            groups += self._described(null, found, len(groups), fields | ({"accuracy": "approximate"} if turn else {}))
            floor, ties = fields["pvalue"], null.ties
            null = replace(null, ties=ties.where(~np.isin(ties.u, found.members) & ~np.isin(ties.v, found.members)))
        kept = groups[:most]
        return [replace(group, opposes=None) if (group.opposes or 0) > len(kept) else group for group in kept]

    def _strongest(self, null: TieNull, sets: list[Sided]) -> tuple[Sided, Evidence]:
        """The set that best pays for its name, as refined if that pays better still."""

        def worth(found: Sided) -> float:
            return float(found.statistic - cost_of(null.ties.n, len(found.members), null.sides))

        start = max(sets, key=worth)
        found = max(refined(null.in_full, null, start), start, key=worth)
        evidence = null.evidence(found.statistic, found.members, found.sides)
        return found, evidence._replace(nats=evidence.nats + worth(found) - found.statistic)

    def _described(self, null: TieNull, found: Sided, before: int, fields: dict[str, Any]) -> Iterator[Group]:
        """One group for each side, the larger first. A member's z is that of its ties to the set, under the null."""
        ties, sides = null.observed, np.zeros(null.ties.n, int)
        sides[found.members] = found.sides[found.members]
        z = null.member_z(sides)
        parts = sorted((found.members[sides[found.members] == side] for side in (1, -1)), key=len, reverse=True)
        parts = [part[np.argsort(-z[part], kind="stable")] for part in parts if len(part)]
        whole = len(parts) == 1 and ties.degrees[found.members].sum() >= WHOLE_NETWORK * ties.degrees.sum()
        for place, members in enumerate(parts):
            effect, first_column = null.effect(members, sides), getattr(self.data, "rows", ties.n)
            rows, columns = members[members < first_column], members[members >= first_column]
            listed = [(rows, z[rows]), (columns - first_column, z[columns])][: 1 + isinstance(self.data, Table)]
            described = {
                "kind": _KINDS[self.kind][2],
                "observed": {name: pair[0] for name, pair in effect.items()},
                "expected": {name: pair[1] for name, pair in effect.items()},
                "opposes": before + 2 - place if len(parts) == 2 else None,
                "probabilities": None if found.chances is None else found.chances[rows].round(4).tolist(),
            }
            origin = {"null": null.name, "found_by": found.test, "whole": bool(whole)}
            yield build_group(self.data, listed, None, None, **described, **origin, **fields)
