from itertools import combinations

import numpy as np
import pytest
import slow_graphs as slow
from hypothesis import given, strategies as st

from planted import Graph, models
from planted.counting import bit_sums, list_sums
from planted.counting.motifs import EDGES, TRIANGLES
from planted.counting.residual import Centring, Residual, poisson_z
from planted.models.pairs import PairProbabilities
from planted.searches.exact import TooMuchWorkError, densest_subgraph, triangle_scan
from planted.searches.louvain import fit_communities
from planted.searches.peeling import peel


def low_rank(a, rank, rng):
    factors, signs = (rng.random((len(a), rank)) / rank).astype("f"), rng.choice([-1, 1], rank).astype("f")
    b = a - (factors * signs) @ factors.T
    np.fill_diagonal(b, 0)
    return factors, signs, b.astype(float)


@given(slow.adjacencies(), st.sampled_from([1, 3, 11]), st.sampled_from([0.3, 1]), st.integers(0, 999))
def test_bit_rows_and_lists_give_each_vertex_its_signed_triangles(a, rank, share, seed):
    rng, graph = np.random.default_rng(seed), Graph.from_matrix(a)
    factors, signs, b = low_rank(a, rank, rng)
    w = (rng.random(len(a)) < share).astype(float)
    w[0] = 1
    close = pytest.approx(slow.vertex_triangles(b, w), abs=1e-5 * len(a) ** 2)
    assert bit_sums.triangle_sums(graph.bits, factors, signs, w) == close
    assert list_sums.plain_triangles(graph, w) + list_sums.low_rank_terms(graph, factors, signs, w) == close


def test_soft_weights_are_exact_on_lists_and_close_on_bit_rows():
    rng, a = np.random.default_rng(0), slow.random_adjacency(500, 0.3, 0)
    graph, w, factors, signs = (
        Graph.from_matrix(a),
        rng.random(500),
        np.full((500, 1), 0.3**0.5, "f"),
        np.ones(1, "f"),
    )
    truth = slow.vertex_triangles((a - 0.3) * (1 - np.eye(500)), w)
    on_lists = list_sums.plain_triangles(graph, w) + list_sums.low_rank_terms(graph, factors, signs, w)
    assert on_lists == pytest.approx(truth, abs=0.05)
    assert np.corrcoef(bit_sums.triangle_sums(graph.bits, factors, signs, w), truth)[0, 1] > 0.999


@pytest.fixture(params=[(120, 0.5, 0.1), (600, 0.03, 0.005)], ids=["bits", "lists"])
def uneven(request):
    n, p, q = request.param
    sample = models.BlockModel(n, 3, p, q, spread=4).sample(rng=0)
    probabilities = PairProbabilities.fit(sample.data, sample.truth.blocks)
    return Residual.of(sample.data, Centring.of(probabilities, 40)), probabilities.among(np.arange(n))


def test_edge_sums_and_variances_follow_the_fitted_probabilities(uneven):
    residual, p = uneven
    w, v = np.random.default_rng(0).random(residual.n), p * (1 - p)
    assert residual.edges(w) == pytest.approx((residual.graph.to_numpy() - p) @ w, abs=0.1)
    assert residual.edge_variance(w) == pytest.approx(v @ w, rel=0.1, abs=1e-3)
    assert residual.triangle_variance(w, w) == pytest.approx(slow.vertex_triangles(v, w), rel=0.25, abs=1e-3)


@pytest.mark.parametrize("motif", [TRIANGLES, EDGES])
def test_peeled_sets_have_the_counts_that_peeling_reports(uneven, motif):
    residual, p = uneven
    b = residual.graph.to_numpy() - p
    found = peel(residual, motif, np.arange(residual.n, dtype=float), [100, 40, 9], exact=True)
    assert [len(candidate.members) for candidate in found] == [100, 40, 9]
    for candidate in found:
        inner = b[np.ix_(candidate.members, candidate.members)]
        expected = inner.sum() / 2 if motif is EDGES else np.trace(inner @ inner @ inner) / 6
        assert candidate.statistic == pytest.approx(expected, abs=0.01)


def test_the_z_score_is_gaussian_for_small_steps_and_poisson_for_rare_ones():
    assert poisson_z(30.0, 100.0, 1e-9) == pytest.approx(3, rel=1e-3)
    assert poisson_z(0.999, 0.001, 1.0) ** 2 / 2 == pytest.approx(np.log(1000) - 0.999)


@pytest.mark.parametrize(("blocks", "p", "q"), [(2, 0.3, 0.05), (20, 0.7, 0.02)])
def test_clear_communities_are_fitted_exactly(blocks, p, q):
    sample = models.BlockModel(400, blocks, p, q).sample(rng=0)
    fitted = fit_communities(sample.data, np.random.default_rng(0))
    assert len(set(zip(fitted, sample.truth.blocks, strict=True))) == len(set(fitted)) == blocks


@given(slow.adjacencies([6, 9, 12], [0, 0.2, 0.5, 0.8, 1]), st.integers(3, 6), st.sampled_from([0.1, 0.5, 0.8]))
def test_the_exact_scans_equal_brute_force(a, k, q):
    graph, sets = Graph.from_matrix(a), list(combinations(range(len(a)), k))
    most = max(a[np.ix_(s, s)].sum() // 2 for s in sets)
    value, vertices = densest_subgraph(graph, k)
    assert value == most == a[np.ix_(vertices, vertices)].sum() // 2
    assert densest_subgraph(graph, k, target=most).value == most
    assert densest_subgraph(graph, k, target=most + 1).value == -np.inf
    value, vertices = triangle_scan(graph, k, q)
    assert value == pytest.approx(max(slow.signed_triangles(a, q, s) for s in sets))
    assert value == pytest.approx(slow.signed_triangles(a, q, vertices))


def test_the_exact_scan_refuses_past_its_work_limit():
    with pytest.raises(TooMuchWorkError, match="passed its limit"):
        triangle_scan(Graph.from_matrix(slow.random_adjacency(100, 0.5, 0)), 20, 0.5, limit=1e6)
