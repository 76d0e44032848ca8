"""Values found by other routes (enumeration, rationals, long quadrature), and the calls that give them."""

import json
from math import comb
from pathlib import Path

import numpy as np

from planted import Graph, theory

ENTRIES = json.loads(Path(__file__).with_name("reference_values.json").read_text())
DIAMOND = [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3)]


def of_graph(n, q, edges):
    from planted.counting.triangles import count_triangles, signed_triangles

    graph = Graph.from_edges(n, *np.transpose(edges))
    wedges = sum(comb(int(degree), 2) for degree in graph.degrees)
    return signed_triangles(graph, q), count_triangles(graph), wedges


def small_model(**model):
    moment = theory.second_moment(**model)
    norms = [theory.low_degree_norm_squared(**model, degree=degree) for degree in (5, 6)]
    risks = theory.risk_lower_bound(moment), theory.optimal_risk(**model)
    return *theory.triangle_planted_moments(**model), *norms, moment, *risks


def second_moment(**model):
    moment = theory.second_moment(**model)
    return moment - 1, theory.risk_lower_bound(moment)


def critical_value(n, level):
    from planted.theory.tracy_widom import tracy_widom

    return tracy_widom.isf(level), theory.eigenvalue_critical_value(n, level)


CALLS = {
    "cap_threshold": theory.cap_threshold,
    "cap_kernel_eigenvalue": lambda q, d, **at: (
        theory.kernel_eigenvalues(q, d, at["l"])[-1],
        theory.multiplicity(d, at["l"]),
    ),
    "signed_triangle_moment": theory.signed_triangle_moment,
    "signed_subgraph_moments": lambda q, d: (
        theory.cycle_moment(q, d, 4),
        theory.cycle_moment(q, d, 5),
        theory.signed_moment(DIAMOND, q, d),
    ),
    "triangle_statistic_null_cumulants": lambda n, q: theory.triangle_null_cumulants(n, q)[1:],
    "triangle_statistic_gnm_moments": theory.triangle_gnm_moments,
    "triangle_statistic_planted_moments": theory.triangle_planted_moments,
    "triangle_statistic_of_graph": of_graph,
    "low_degree_norm_squared": lambda **model: [
        theory.low_degree_norm_squared(**model, degree=degree) for degree in range(3, 7 if model["q"] == 0.5 else 6)
    ],
    "exact_small_model": small_model,
    "graph_second_moment": second_moment,
    "second_moment_thresholds": lambda order: (theory.beta_2nd(order), theory.lambda_2nd(order)),
    "noise_operator_norm_limit_mu": theory.noise_norm,
    "symmetric_tensor_second_moment": theory.symmetric_second_moment,
    "asymmetric_tensor_second_moment": lambda n, order, **spike: theory.asymmetric_second_moment(
        (n,) * order, spike["lambda"]
    ),
    "matrix_risks_below_threshold": lambda beta: (
        theory.trace_risk(beta),
        theory.optimal_limit_risk(beta),
        theory.second_moment_limit(beta),
    ),
    "bbp_limits": lambda beta: (theory.spike_limits(beta).top, theory.spike_limits(beta).squared_overlaps[0]),
    "symmetric_unfolding_threshold": theory.unfolding_threshold,
    "tracy_widom_critical_value": critical_value,
}


def computed(entry):
    return np.atleast_1d(CALLS[entry["quantity"]](**entry["params"])).tolist()
