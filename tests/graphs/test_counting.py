import numpy as np
import pytest
import slow_graphs as slow
from hypothesis import given, strategies as st

from planted import Graph, InputError, models
from planted.counting.cuts import boundary_counts
from planted.counting.triangles import count_on_bits, count_on_lists, count_triangles, signed_triangles
from planted.data import bits


@given(slow.adjacencies(), st.sampled_from([1, 2, 3]))
def test_both_kernels_count_exactly(a, jobs):
    graph = Graph.from_matrix(a)
    assert count_on_bits(graph, jobs) == count_on_lists(graph, jobs) == slow.triangles(a)


def test_a_graph_wider_than_one_tile():
    graph = models.ErdosRenyi(7300, 0.02).sample(rng=0).data
    assert count_on_bits(graph, 2) == count_on_lists(graph) > 0


@pytest.mark.parametrize("jobs", [1, 2, 5])
def test_counts_split_over_threads_add_up(jobs):
    a = slow.random_adjacency(1500, 0.04, 0)
    expected = int((a.astype("f") @ a.astype("f") * a).sum(dtype=float)) // 6
    assert count_on_bits(Graph.from_matrix(a), jobs) == count_on_lists(Graph.from_matrix(a), jobs) == expected


@given(slow.adjacencies([3, 7, 20]), st.floats(0, 1))
def test_the_signed_statistic_is_the_sum_over_triples(a, q):
    assert signed_triangles(Graph.from_matrix(a), q) == pytest.approx(slow.signed_triangles(a, q), abs=1e-9)


@given(slow.adjacencies(), st.integers(0, 999))
def test_relabelling_row_order_and_repeats_change_no_count(a, seed):
    rng = np.random.default_rng(seed)
    u, v = rng.permutation(len(a))[rng.permutation(np.argwhere(a)).T]
    graph = Graph.from_edges(len(a), u, v)
    assert (graph.m, graph.reading.repeats) == (a.sum() // 2,) * 2
    assert count_triangles(graph) == slow.triangles(a)
    assert sorted(graph.degrees) == sorted(a.sum(axis=1))


@given(slow.adjacencies(), st.integers(0, 999))
def test_every_layout_holds_the_same_graph(a, seed):
    some = np.random.default_rng(seed).permutation(len(a))[: len(a) // 2 + 1]
    for graph in (Graph.from_matrix(a), Graph.from_edges(len(a), *np.nonzero(a))):
        assert np.array_equal(graph.to_scipy().toarray(), a)
        assert np.array_equal(graph.to_numpy(), a)
        assert np.array_equal(graph.subgraph(some).to_numpy(), a[np.ix_(some, some)])


@pytest.mark.parametrize("n", [1, 63, 64, 65, 200])
def test_transposing_bit_rows(n):
    matrix = np.random.default_rng(n).random((n, n)) < 0.5
    assert np.array_equal(bits.unpack(bits.transpose(bits.pack(matrix))[:n], n), matrix.T)
    lower = np.tril(matrix, -1)
    assert np.array_equal(bits.mirror(bits.pack(lower)), bits.pack(lower | lower.T))


def test_loops_and_direction_are_dropped_and_said():
    graph = Graph.from_matrix(np.array([[1, 1, 0], [0, 0, 1], [0, 1, 0]], bool))
    assert (graph.m, graph.reading.self_loops) == (2, 1)
    assert "Direction was ignored" in graph.reading.notes[0]


@pytest.mark.parametrize(("u", "v"), [([0], [3]), ([-1], [1]), ([0.5], [1.0]), ([0, 1], [1])])
def test_edges_outside_the_graph_are_refused(u, v):
    with pytest.raises(InputError):
        Graph.from_edges(3, u, v)


def test_triangles_across_a_boundary_match_a_count_of_each_members_pairs():
    graph = Graph.from_matrix(np.triu(np.random.default_rng(0).random((30, 30)) < 0.3, 1))
    a, sets = graph.to_numpy().astype(float), [np.arange(8), np.arange(5, 25, 2), np.arange(30)]
    for members, counts in zip(sets, boundary_counts(graph, sets).T, strict=True):
        outside = ~np.isin(np.arange(30), members)
        near, far, spare = a[members] * ~outside, a[members] * outside, a.sum(axis=1) - 1
        across = [a, np.outer(a @ outside, spare) / a.sum(), np.ones_like(a)]
        beyond = [np.triu(each, 1) for each in (a, np.outer(spare, spare) / a.sum(), np.ones_like(a))]
        slow_counts = [np.sum(near @ each * far) for each in across] + [np.sum(far @ each * far) for each in beyond]
        assert counts == pytest.approx(slow_counts)
