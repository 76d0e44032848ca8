"""P-values for fitted communities: the same fit is run on the null's draws, which also yield communities."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from planted.data import Graph
from planted.engine import Run, calibrate
from planted.graphs.communities import Blocks, fit_communities, inside_edges
from planted.graphs.judging import affordable_draws
from planted.graphs.nulls import Null
from planted.theory.counting import log_choose


def significant_communities(communities: Blocks, null: Null, run: Run, cost: float) -> list[tuple[int, float]]:
    """The communities that beat the best of the null draws' own, with their p-values, strongest first."""
    rates, evidence = _rates(null.observed, communities)
    draws = affordable_draws(cost, follow_up=True)
    calibration = calibrate(rates.max(), partial(_best_of_a_draw, null), run, "communities", affordable=draws)
    z = (rates - calibration.centre) / calibration.spread
    pvalues = ((int(c), calibration.pvalue_of(float(z[c]))) for c in np.argsort(-evidence) if z[c] > 0)
    return [(number, pvalue) for number, pvalue in pvalues if pvalue <= run.alpha]


def _rates(graph: Graph, communities: Blocks) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each community's log likelihood ratio for its edges, as a multiple of the cost of naming it, and itself."""
    inside, expected = inside_edges(graph, communities)
    sizes, n = np.bincount(communities), graph.n
    ends, m = np.bincount(communities, graph.degrees), graph.m

    def cells(within: NDArray[Any]) -> NDArray[Any]:
        return np.maximum([within, ends - 2 * within, m - ends + within], 0)  # Inside, across and outside.

    evidence = special.kl_div(cells(inside), cells(expected) + 1e-12).sum(axis=0) * (inside > expected)
    return np.where(sizes >= 3, evidence / (log_choose(n, sizes) + np.log(n)), 0), evidence


def _best_of_a_draw(null: Null, rng: np.random.Generator) -> float:
    graph = null.draw(rng)
    return float(_rates(graph, fit_communities(graph, rng))[0].max())
