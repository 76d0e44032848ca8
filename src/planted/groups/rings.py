"""From the many overlapping rings that a search grows to those that are each significant on their own."""

import math
from functools import partial

import numpy as np

from planted.data import Graph, Table
from planted.engine import Comparison
from planted.models.pairs import PairProbabilities
from planted.nulls import Ensemble
from planted.searches.rings import Ring, block_log_ratio
from planted.searches.table_scan import BestRing, TableScan

Scanned = Comparison[Ensemble, TableScan]

_MOST_SHARED = 0.25
"""A ring with more than this share of its filled cells in earlier rings is another view of them."""

_TIGHTNESS = 0.75
"""Rings are ranked by score over this power of their cells. At 0 whole communities lead, and at 1 specks."""


def significant_rings(tested: Scanned, alpha: float) -> list[tuple[Ring, float]]:
    """The rings that beat the best of the null draws' own, with their p-values, tightest first.

    Rings claim their filled cells in turn, and each is scored on the cells that are left. A large ring makes
    the null expect too little elsewhere, so later ones must also stand against a null fitted to the rest.
    """
    pvalue_if = partial(tested.pvalue_if, "ring")
    grown = [ring for best in tested.candidates if isinstance(best, BestRing) for ring in best.rings]
    rings = [ring for ring in grown if pvalue_if(ring.score) <= alpha]
    table = Table(tested.null.observed, tested.search.cycles.rows(tested.null.residual()))
    numbered = table.to_scipy()
    row, column = numbered.tocoo().coords
    ends = np.array([row, column + table.rows])
    numbered.data = np.arange(numbered.nnz)
    free, null, fitted_to = np.ones(numbered.nnz, bool), tested.null.probabilities, numbered.nnz
    left, kept = fitted_to, list[tuple[Ring, float, float]]()
    for ring in sorted(rings, key=lambda ring: -ring.log_ratio / (ring.cost + len(ring.vertices))):
        rows, columns = np.split(ring.vertices, [np.searchsorted(ring.vertices, table.rows)])
        filled = numbered[rows][:, columns - table.rows].data
        own, cells = filled[free[filled]], len(rows) * len(columns)
        if len(own) < (1 - _MOST_SHARED) * len(filled):
            continue
        # Setting cells aside raises the others' chances by about this much at most. Most rings can afford it.
        log_ratio = block_log_ratio(null.table[tuple(null.classes[ends[:, own]])], cells)
        allowance = len(own) * math.log(fitted_to / left) if tested.null.degree_corrected else 0.0
        if allowance > 0.3 and pvalue_if(log_ratio - allowance - ring.cost) > alpha:
            null = PairProbabilities.fit(Graph.from_edges(table.graph.n, *ends[:, free]), tested.null.blocks)
            log_ratio = block_log_ratio(null.table[tuple(null.classes[ends[:, own]])], cells)
            fitted_to, allowance = left, 0.0
        score = min(ring.score, log_ratio - allowance - ring.cost) if kept else ring.score
        if (pvalue := pvalue_if(score)) <= alpha:
            free[own], left = False, left - len(own)
            kept.append((ring, pvalue, ring.score / cells**_TIGHTNESS))
    return [(ring, pvalue) for ring, pvalue, _ in sorted(kept, key=lambda each: (each[1], -each[2]))]
