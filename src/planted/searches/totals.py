"""The signed-triangle test of a whole network (eq. 6 and 8 of the geometry paper), where it needs no search."""

import math
from functools import partial

import numpy as np

from planted.counting.motifs import TRIANGLES
from planted.counting.residual import poisson_z
from planted.counting.triangles import signed_triangles
from planted.data import Graph
from planted.engine import Run, calibrate
from planted.engine.effort import effort_for, network_work
from planted.models.uniform import gnm, gnq
from planted.nulls.fitted import Fitted
from planted.results import Test
from planted.theory.signed_triangles import triangle_gnm_moments, triangle_null_cumulants

LIMIT_LAW_FROM = (100, 300.0)
"""The vertices, and the null variance (about the expected triangles if sparse), from which the limit law holds."""

TRUSTED_TO = 1e-4
"""The limit law is checked by simulation down to this p-value. A smaller one comes from a proved bound."""


def triangle_test(graph: Graph, triangles: int, q: float | None, run: Run) -> Test:
    """Against G(n,q) if `q` is given, and otherwise against the graphs with as many edges.

    Mean and variance are exact. Large graphs get the limit law; small and very sparse ones get null draws,
    unless Cantelli's inequality p <= 1 / (1 + z^2), which holds at any size, already settles the matter.
    """
    n, density = graph.n, graph.density if q is None else q
    statistic = signed_triangles(graph, density, triangles=triangles)
    mean, variance = triangle_gnm_moments(n, graph.m) if q is None else (0.0, triangle_null_cumulants(n, q).variance)
    z = (statistic - mean) / math.sqrt(variance) if variance > 0 else 0.0
    bound = 1 / (1 + max(z, 0) ** 2)
    if run.resamples is None:
        if bound <= min(TRUSTED_TO, run.alpha):
            how = "proved bound (Cantelli), exact mean and variance"
            return Test("triangles", statistic, z, bound, how, "density", accuracy="bound")
        if n >= LIMIT_LAW_FROM[0] and variance >= LIMIT_LAW_FROM[1] and run.alpha >= TRUSTED_TO:
            pvalue = max(limit_pvalue(z, n, density), TRUSTED_TO)
            how = "asymptotic, exact mean and variance"
            return Test("triangles", statistic, z, pvalue, how, "density", accuracy="approximate")
    draw = partial(gnm, n, graph.m) if q is None else partial(gnq, n, q)

    def simulate(rng: np.random.Generator) -> float:
        return signed_triangles(draw(rng), density)

    draws = effort_for(network_work(n, density * math.comb(n, 2))).count_draws
    return calibrate(statistic, simulate, run, "null draws", affordable=draws).test("triangles", 0, "density")


def total_and_z(null: Fitted, triangles: int) -> tuple[float, float]:
    """The signed triangles against any null, and a rough z that takes the pairs as independent."""
    residual, ones = null.residual(), np.ones(null.observed.n)
    on_lists = not residual.on_bits
    count = residual.triangle_total(triangles) if on_lists else float(residual.triangles(ones).sum() / 3)
    variance = residual.triangle_variance(ones, ones)
    return count, float(poisson_z(count, variance.sum() / 3, TRIANGLES.step(residual) @ variance / variance.sum()))


def limit_pvalue(z: float, n: int, q: float) -> float:
    """The normal tail at z - skew z^2 / 5 - kurtosis z^3 / 12: Cornish and Fisher's leading terms, enlarged.

    `benchmarks/graph_tail.py` checks it.
    """
    skew = max(1 - 2 * q, 0) ** 3 / math.sqrt(math.comb(n, 3) * (q * (1 - q)) ** 3)
    kurtosis = (36 + 54 * (1 - 2 * q) ** 2 / (q * (1 - q))) / n**2
    z = min(z, 6.0)
    shrunk = z - skew * max(z, 0) ** 2 / 5 - kurtosis * max(z, 0) ** 3 / 12
    return math.erfc(shrunk / math.sqrt(2)) / 2
