"""Communities fitted to a network: their p-values, and the null that takes them as given."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy import special

from planted.counting.residual import Vector
from planted.counting.triangles import count_triangles
from planted.data import Graph
from planted.engine import Run, calibrate
from planted.groups.explained import expected_triangles
from planted.groups.remainder import Remainder
from planted.nulls import Ensemble
from planted.searches.louvain import Partition, as_blocks, fit_communities, inside_edges
from planted.theory.counting import log_choose

FITTED = "fitted blocks"


@dataclass(frozen=True, eq=False)
class CommunityFit:
    """Each part is worked out when it is first needed."""

    rest: Remainder
    run: Run

    @cached_property
    def partition(self) -> Partition:
        return fit_communities(self.rest.graph, self.run.stream("communities", self.rest.graph.n))

    @cached_property
    def null(self) -> Ensemble:
        rng = self.run.stream(FITTED, self.rest.graph.n)
        null = Ensemble.shuffling(FITTED, self.rest.graph, as_blocks(self.partition), rng)
        return replace(null, caveat="approximate, since the blocks were fitted to this graph")

    @cached_property
    def triangles(self) -> float:
        return expected_triangles(self.null, self.run)

    def share(self, from_degrees: float) -> float:
        """The share of the triangles left by degrees that the communities account for. It can overshoot 1."""
        return (self.triangles - from_degrees) / max(count_triangles(self.rest.graph, self.run.jobs) - from_degrees, 1)

    def significant(self, null: Ensemble) -> list[tuple[int, float]]:
        """The communities that beat the best of those in `null`'s draws, with their p-values, strongest first."""
        scores, log_ratios = _scores(null.observed, self.partition)
        draws = null.effort().later_draws
        calibration = calibrate(scores.max(), partial(_best_of_a_draw, null), self.run, "communities", affordable=draws)
        z = (scores - calibration.centre) / calibration.spread
        pvalues = ((int(c), calibration.pvalue_of(float(z[c]))) for c in np.argsort(-log_ratios) if z[c] > 0)
        return [(number, pvalue) for number, pvalue in pvalues if pvalue <= self.run.alpha]


def _scores(graph: Graph, partition: Partition) -> tuple[Vector, Vector]:
    """Each community's G / (log C(n, k) + log n), and G itself.

    G = sum O log(O / E) is the log likelihood ratio of its edges inside, across and outside, given the degrees.
    """
    inside, expected = inside_edges(graph, partition)
    sizes, ends = np.bincount(partition), np.bincount(partition, graph.degrees)
    observed, null = (
        np.maximum([within, ends - 2 * within, graph.m - ends + within], 0) for within in (inside, expected)
    )
    log_ratios = special.kl_div(observed, null + 1e-12).sum(axis=0) * (inside > expected)
    return np.where(sizes >= 3, log_ratios / (log_choose(graph.n, sizes) + np.log(graph.n)), 0), log_ratios


def _best_of_a_draw(null: Ensemble, rng: np.random.Generator) -> float:
    graph = null.draw(rng)
    return float(_scores(graph, fit_communities(graph, rng))[0].max())
