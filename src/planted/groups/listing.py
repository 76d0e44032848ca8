"""The one way to list groups: choose the sets that explain most, and then test each given those before it.

Evidence rejects the whole null, so one true group lends it to any other set. A later group is therefore judged with
the edges that touch earlier groups held fixed, and the null fitted to the rest. A group inside another is judged
within that one. Both are conditional on sets that were chosen from the data, so their evidence is approximate.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from planted.counting.dense import contrast_log_ratio, member_log_odds
from planted.counting.residual import Indices, Vector
from planted.data import Graph, Table
from planted.engine.evidence import Evidence, naming_cost
from planted.groups.builder import Kind, Subgraph
from planted.groups.remainder import Remainder
from planted.groups.selection import select
from planted.nulls.baseline import Baseline, Judged
from planted.nulls.graphs import GraphNull
from planted.results import Group
from planted.shapes.describe import Description

_MOST_ALLOWANCE = 0.1
"""The null is refitted when the groups since the last fit could have lent a set this share of its log ratio."""


class Stage(NamedTuple):
    """A part of the data, and the null fitted to it."""

    rest: Remainder
    baseline: Baseline

    @classmethod
    def of(cls, rest: Remainder, null: GraphNull) -> "Stage | None":
        """None if nothing can be hidden in it, or if the null gives no evidence."""
        if rest.graph.m < 3 or null.leaves_no_room(rest.data):
            return None
        baseline = null.baseline(rest.data, rest.numbers)
        return None if baseline is None else cls(rest, baseline)


@dataclass(frozen=True, eq=False)
class Proposal:
    """A set of the vertices of `stage`, and its evidence there."""

    stage: Stage
    members: Indices
    judged: Judged
    found_by: str
    kind: Kind = "dense"
    shape: Description | None = None
    chances: Vector | None = None

    @property
    def is_geometric(self) -> bool:
        return self.kind == "geometric"

    @property
    def numbers(self) -> Indices:
        return self.stage.rest.numbers[self.members]

    def judged_in(self, stage: Stage, members: Indices) -> Judged:
        if stage is self.stage and len(members) == len(self.members):
            return self.judged
        return stage.baseline.dense(members) if self.kind == "dense" else stage.baseline.geometric(members)

    @property
    def own_ratio(self) -> float:
        """Given the degrees, what a dense group leaves has as much evidence as the group. It lacks the contrast."""
        return min(self.judged.log_ratio, self.judged.assessment.contrast if self.kind == "dense" else math.inf)

    @property
    def is_most(self) -> bool:
        """Whether it is a dense set of most of the vertices. Its evidence may be that of the few that it leaves."""
        return self.kind == "dense" and 2 * len(self.members) > self.stage.baseline.background.named_from.sum()


class Listed(NamedTuple):
    proposal: Proposal
    fields: dict[str, Any]


@dataclass(eq=False)
class Listing:
    """Collects groups whose p-values are at most `alpha`. `speak` gives a group's p-value and its other fields.

    A set's score is its log ratio less `cost_share` times its cost: its evidence, unless null draws rank the scores.
    """

    null: GraphNull
    whole: Stage
    alpha: float
    speak: Callable[[Evidence], dict[str, Any]]
    cost_share: float = 1.0
    listed: list[Listed] = field(default_factory=list)

    def add(self, stage: Stage, chosen: dict[Proposal, list[Proposal]]) -> Stage | None:
        """List the `chosen` that stand in turn, tightest first, each before its parts. Returns what is left."""
        taken, lost, left_out = np.zeros(stage.rest.graph.n, bool), 0.0, list[Proposal]()
        for proposal in sorted(chosen, key=lambda each: (each.is_most, -self.tightness(each))):
            members, judged, allowance = self._given(proposal, stage, taken, lost)
            if judged and allowance > _MOST_ALLOWANCE * judged.log_ratio and self.passes(self.score(judged)):
                if not (refitted := Stage.of(stage.rest.without(np.flatnonzero(taken)), self.null)):
                    left_out.append(proposal)
                    continue
                stage, taken, lost = refitted, np.zeros(refitted.rest.graph.n, bool), 0.0
                members, judged, allowance = self._given(proposal, stage, taken, lost)
            if not judged or not self.passes(self.score(judged) - allowance):
                left_out.append(proposal)
                continue
            self.append(proposal, self.score(judged) - allowance)
            self._add_parts(proposal, chosen[proposal])
            taken[held := stage.rest.held_by(members)] = True
            lost += stage.rest.graph.degrees[held].sum() / stage.rest.graph.m
        rest = stage.rest.without(np.flatnonzero(taken)) if taken.any() else stage.rest
        if self._last_community(rest, left_out):
            return None
        return stage if rest is stage.rest else Stage.of(rest, self.null)

    def score(self, judged: Judged) -> float:
        return judged.log_ratio - self.cost_share * judged.cost

    def tightness(self, proposal: Proposal) -> float:
        """Its score for each member."""
        judged = proposal.judged
        return (proposal.own_ratio / judged.coded - self.cost_share * judged.cost) / len(proposal.members)

    def chosen_among(self, proposals: Sequence[Proposal]) -> dict[Proposal, list[Proposal]]:
        """Of proposals from one stage, those that pass and together explain most, with the parts that each replaced."""
        passing = [each for each in proposals if self.passes(each.own_ratio - self.cost_share * each.judged.cost)]
        if not passing:
            return {}
        data, n = passing[0].stage.baseline.data, passing[0].stage.rest.graph.n
        values = np.array([each.judged.in_full - self.cost_share * each.judged.cost for each in passing])
        values -= min(values.min() - 1, 0)
        chosen = select([each.members for each in passing], values, n, data.rows if isinstance(data, Table) else n)
        return {passing[at]: [passing[part] for part in parts] for at, parts in chosen.items()}

    def passes(self, nats: float) -> bool:
        return bool(self.speak(Evidence(nats))["pvalue"] <= self.alpha)

    def append(self, proposal: Proposal, nats: float) -> None:
        approximate = bool(self.listed) or proposal.stage.baseline.degree_corrected
        self.listed.append(Listed(proposal, self.speak(Evidence(nats, approximate))))

    def _given(self, proposal: Proposal, stage: Stage, taken: Any, lost: float) -> tuple[Indices, Judged | None, float]:
        """What is left of a proposal, its evidence, and the most that the groups since the last fit can have lent it.

        Those took up to the share `lost` of the edges. Refitting would raise every other pair's odds by about that.
        """
        members = stage.rest.places(proposal.numbers)
        if len(members := members[~taken[members]]) < 3:
            return members, None, 0.0
        judged = proposal.judged_in(stage, members)
        others = 1 - stage.rest.graph.degrees[members].sum() / (2 * stage.rest.graph.m)
        return members, judged, -judged.assessment.edges * math.log(max(1 - lost, 1e-9)) / max(others, 1e-3) ** 2

    def _add_parts(self, parent: Proposal, parts: Sequence[Proposal]) -> None:
        """A part must explain its edges better than its parent does on average, and then stand within the parent."""
        rate = parent.judged.in_full / max(parent.judged.assessment.edges, 1)
        parts = [part for part in parts if self.passes(self.score(part.judged) - rate * part.judged.assessment.edges)]
        if not parts:
            return
        rest = parent.stage.rest
        inside = rest.only(np.unique(np.concatenate([each.members for each in (parent, *parts)])))
        if stage := Stage.of(inside, self.null):
            self.add(stage, self.chosen_among(parts))

    def _last_community(self, rest: Remainder, left_out: Sequence[Proposal]) -> bool:
        """List the community that is all that the others leave, if there is one.

        By itself it has no structure, like the background of a single group. It differs from a background in being
        denser within than towards the groups, and in being of their size.
        """
        whole, graph = self.whole.rest, rest.graph
        largest = max((len(each.proposal.members) for each in self.listed), default=0)
        size, n = int(np.count_nonzero(graph.degrees)), int(np.count_nonzero(whole.graph.degrees))
        if not isinstance(rest.data, Graph) or not 3 <= size <= min(2 * largest, n - 3):
            return False
        for proposal in left_out:
            if proposal.kind == "dense" and 2 * len(rest.places(proposal.numbers)) > max(size, len(proposal.members)):
                across = whole.graph.degrees[whole.places(rest.numbers[graph.degrees > 0])].sum() - 2 * graph.m
                contrast = contrast_log_ratio(graph.m, math.comb(size, 2), across, size * (n - size))
                nats = min(self.score(proposal.judged), contrast - self.cost_share * naming_cost(n, size))
                if self.passes(nats):
                    self.append(proposal, nats)
                    return True
        return False

    def groups(self, most: int | None) -> list[Group]:
        return [self._group(each) for each in self.listed[:most]]

    def _group(self, listed: Listed) -> Group:
        """Effects are against the null of the verdict, unless the group has one of its own."""
        proposal, (rest, baseline) = listed.proposal, listed.proposal.stage
        chances = proposal.chances
        if chances is None:
            arguments = baseline.background, proposal.members, baseline.scratch
            chances = special.expit(member_log_odds(*arguments, community=proposal.judged.community))
        if baseline.name == self.whole.baseline.name:
            rest, baseline = self.whole
        members = rest.places(proposal.numbers)
        found = Subgraph(baseline.residual(), members, proposal.kind, proposal.shape, baseline.cycles, chances)
        return found.as_group(rest, null=baseline.name, found_by=proposal.found_by, **listed.fields)
