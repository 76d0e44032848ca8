"""From the many overlapping rings that a search grows to those that are each significant on their own."""

import math

import numpy as np

from planted.data import Graph, Table
from planted.graphs.two_mode.rings import Ring, block_evidence
from planted.graphs.two_mode.search import Verdict
from planted.models.pairs import PairProbabilities

_MOST_SHARED = 0.25
"""A ring with more than this share of its filled cells in earlier rings is another view of them."""

_TIGHTNESS = 0.75
"""Rings are ranked by saving over this power of their cells. At 0 whole communities lead, and at 1 specks."""


def significant_rings(verdict: Verdict, alpha: float) -> list[tuple[Ring, float]]:
    """The rings that beat the best of the null draws' own, with their p-values, tightest first.

    Rings claim their filled cells in turn, and each is scored on the cells that are left. A large ring makes
    the null expect too little elsewhere, so later ones must also stand against a null fitted to the rest.
    """
    rings = [ring for ring in verdict.found.rings if verdict.ring_pvalue(ring.saving) <= alpha]
    table = Table(verdict.null.observed, verdict.search.rows)
    numbered = table.to_scipy()
    row, column = numbered.tocoo().coords
    ends = np.array([row, column + table.rows])
    numbered.data = np.arange(numbered.nnz)
    free, null, fitted_to = np.ones(numbered.nnz, bool), verdict.null.probabilities, numbered.nnz
    left, kept = fitted_to, list[tuple[Ring, float, float]]()
    for ring in sorted(rings, key=lambda ring: -ring.evidence / (ring.cost + len(ring.vertices))):
        rows, columns = np.split(ring.vertices, [np.searchsorted(ring.vertices, table.rows)])
        filled = numbered[rows][:, columns - table.rows].data
        own, cells = filled[free[filled]], len(rows) * len(columns)
        if len(own) < (1 - _MOST_SHARED) * len(filled):
            continue
        # Setting cells aside raises the others' chances by about this much at most. Most rings can afford it.
        evidence = block_evidence(null.table[tuple(null.classes[ends[:, own]])], cells)
        allowance = len(own) * math.log(fitted_to / left) * (verdict.null.name == "degrees")
        if allowance > 0.3 and verdict.ring_pvalue(evidence - allowance - ring.cost) > alpha:
            null = PairProbabilities.fit(Graph.from_edges(table.graph.n, *ends[:, free]), table.sides)
            evidence = block_evidence(null.table[tuple(null.classes[ends[:, own]])], cells)
            fitted_to, allowance = left, 0.0
        saving = min(ring.saving, evidence - allowance - ring.cost) if kept else ring.saving
        if (pvalue := verdict.ring_pvalue(saving)) <= alpha:
            free[own], left = False, left - len(own)
            kept.append((ring, pvalue, ring.saving / cells**_TIGHTNESS))
    return [(ring, pvalue) for ring, pvalue, _ in sorted(kept, key=lambda each: (each[1], -each[2]))]
