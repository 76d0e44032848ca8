"""Groups too faint for their evidence to list them, whose p-values come from null draws."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from planted.counting.dense import member_log_odds
from planted.counting.motifs import EDGES
from planted.counting.residual import Indices
from planted.data import Graph, Table
from planted.engine import Comparison, Run, calibrate
from planted.engine.evidence import Evidence
from planted.groups.builder import Subgraph
from planted.groups.discovery import is_a_group
from planted.groups.geometric import Grown, grow
from planted.groups.kinds import kind_of
from planted.groups.listing import Listing, Proposal
from planted.groups.membership import membership, strongest_component
from planted.nulls import Ensemble
from planted.nulls.baseline import Baseline
from planted.nulls.fitted import Fitted
from planted.searches.dense import Dense, DenseSearch, distinct
from planted.searches.network_scan import NetworkScan
from planted.searches.peeling import nearest_size

Scanned = Comparison[Ensemble, Any]

_RESOLUTIONS = (0.7, 1, 2)
_NO_COMMUNITY = -100.0
"""The score of a graph in which none is found."""

_COST_SHARE = 0.6
"""The share of the cost of naming that a community's score pays. Draws pay for the search, so this only evens out
large sets and small ones: the best of a null draw falls further short of its cost the larger it is."""


def strongest(tested: Scanned, deep: Grown | None, run: Run) -> tuple[Subgraph, float, str] | None:
    """The group that the scan's most significant set grows into, with its p-value and its test.

    The set may have been many small things together, so the group must be significant by itself too. Where
    the `deep` search's best set shares most of it, that is the better account of its members.
    """
    null, scan, rng = tested.null, tested.search, run.stream("shape")
    sets = [each for each in tested.tests() if each.size and each.pvalue <= run.alpha]
    for test in sorted(sets, key=lambda test: -(test.z or 0)):
        start, pvalue = np.sort(tested.candidates[tested.best(test.name)].members), test.pvalue
        if test.name == "ring":
            return dense_subgraph(null, start), pvalue, test.name
        if isinstance(scan, NetworkScan) and scan.size:
            return _of_known_size(null, start, test.name, rng), pvalue, test.name
        motif = EDGES if test.name == EDGES.test else null.cycles
        if motif == EDGES:
            moved = DenseSearch(_as_baseline(null), np.empty(0), scan.effort, np.inf).grown([start])
            found = dense_subgraph(null, moved[0].members if moved else start)
        else:
            grown = grow(null, start)
            if deep and 2 * np.isin(deep.members, grown.members).sum() > min(len(deep.members), len(grown.members)):
                grown = deep
            members, chances = grown
            found = Subgraph(null.residual(), members, "unclear", None, motif, chances)
            found = found.described(kind_of(null, members, rng, run.jobs))
            if not (found.kind == "geometric" or is_a_group(null, members)):
                continue
        if found.kind == "geometric" and found.share > 0.5:  # Beyond the sizes scanned, it is the total that speaks.
            return found, tested.pvalue, test.name
        if scan.sizes and len(found.members) >= motif.order:
            z, nth = motif.z_among(found.residual, found.members), nearest_size(scan.sizes, len(found.members))
            if (pvalue := max(pvalue, tested.pvalue_if(test.name, z, nth))) <= run.alpha:
                return found, pvalue, test.name
    return None


def dense_subgraph(null: Ensemble, members: Indices) -> Subgraph:
    baseline = _as_baseline(null)
    chances = special.expit(member_log_odds(baseline.background, members, baseline.scratch, community=False))
    return Subgraph(null.residual(), members, "dense", None, null.cycles, chances)


def _of_known_size(null: Ensemble, start: Indices, test: str, rng: np.random.Generator) -> Subgraph:
    residual = null.residual()
    if test == EDGES.test:
        found = dense_subgraph(null, strongest_component(residual, start))
    else:
        chances = membership(residual, null.cycles, start)
        regrown = np.sort(np.argsort(-chances, kind="stable")[: len(start)])
        best = max((start, regrown), key=lambda vertices: null.cycles.total(residual.restrict(vertices))[0])
        members = strongest_component(residual, best)
        found = replace(dense_subgraph(null, members), kind="dense" if is_dense(null, members) else "unclear")
        found = found if found.kind == "dense" else replace(found, chances=chances[members])
    return found.described(kind_of(null, found.members, rng))


def is_dense(null: Fitted, members: Indices) -> bool:
    """Whether a given set has three standard deviations more edges than expected."""
    return EDGES.z_among(null.residual(), members) > 3


def list_communities(listing: Listing, null: Ensemble, run: Run, floor: float) -> None:
    """Rank the scores of a network's communities among the best that the same search finds in null draws."""
    stage = listing.whole
    found = _communities(stage.baseline, run.stream("communities"))
    simulate, draws = partial(_best_of_a_draw, null), null.effort().later_draws
    calibration = calibrate(_best(found), simulate, run, "draws for communities", affordable=draws)

    def speak(evidence: Evidence) -> dict[str, Any]:
        pvalue = calibration.pvalue_of(float((evidence.nats - calibration.centre[0]) / calibration.spread[0]))
        accuracy = "approximate" if listing.listed else "exact"
        return {"pvalue": max(pvalue, floor), "accuracy": accuracy}

    ranked = replace(listing, speak=speak, cost_share=_COST_SHARE)
    ranked.add(stage, ranked.chosen_among([Proposal(stage, *each, found_by="communities") for each in found]))


def _communities(baseline: Baseline, rng: np.random.Generator) -> list[Dense]:
    search = DenseSearch(baseline, np.empty(0), baseline.effort(), -np.inf)
    found = distinct(each for resolution in _RESOLUTIONS for each in search.communities(resolution, rng))
    return [each for each in found if np.isfinite(each.judged.nats)]


def _best(found: list[Dense]) -> float:
    return max((each.judged.log_ratio - _COST_SHARE * each.judged.cost for each in found), default=_NO_COMMUNITY)


def _best_of_a_draw(null: Ensemble, rng: np.random.Generator) -> float:
    return _best(_communities(_as_baseline(null, null.draw(rng)), rng))


def _as_baseline(null: Ensemble, draw: Graph | None = None) -> Baseline:
    """For scores and odds alone: with a user's own null its ratios are no e-values."""
    graph = draw or null.observed
    data = Table(graph, null.data.rows) if isinstance(null.data, Table) else graph
    return Baseline(null.name, data, graph, null.probabilities, null.degree_corrected, null.blocks)
