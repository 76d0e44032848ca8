from collections import Counter, defaultdict

import numba
import numpy as np
import pytest
import slow_graphs as slow
from hypothesis import given, strategies as st
from scipy import stats

from planted import Graph
from planted.nulls import _edge_set as edge_set
from planted.nulls._swaps import Swaps
from planted.nulls._trades import Trades
from planted.nulls.graphs import fixed_by_degrees

CHAINS = {
    "swaps": lambda graph, blocks, steps, rng: Swaps(graph, blocks, steps, rng),
    "trades": lambda graph, blocks, steps, rng: Trades(graph, blocks, steps),
}
START = Graph.from_edges(6, [0, 0, 0, 1, 1, 2, 4], [1, 2, 3, 2, 4, 5, 5])


@pytest.mark.parametrize("chain", CHAINS)
@given(slow.adjacencies(), st.integers(1, 4), st.integers(0, 999))
def test_a_shuffle_is_simple_and_keeps_degrees_and_block_counts(chain, a, count, seed):
    rng = np.random.default_rng(seed)
    blocks = rng.integers(count, size=len(a))
    shuffler = CHAINS[chain](Graph.from_matrix(a), blocks if count > 1 else None, 3, rng)
    assert np.array_equal(shuffler.current().to_numpy(), a)
    shuffler.rewind(rng)
    graph = shuffler.draw(rng)
    b, sides = graph.to_numpy(), np.eye(count)[blocks]
    assert np.array_equal(b, b.T)
    assert not b.diagonal().any()
    assert np.array_equal(b.sum(axis=1), a.sum(axis=1))
    assert np.array_equal(sides.T @ b @ sides, sides.T @ a @ sides)


@numba.njit
def toggle_each(keys, pairs):
    was_there = np.zeros(len(pairs), np.bool_)
    for at, (a, b) in enumerate(pairs):
        was_there[at] = edge_set.holds(keys, a, b)
        if was_there[at]:
            edge_set.remove(keys, b, a)
        else:
            edge_set.add(keys, a, b)
    return was_there


@pytest.mark.parametrize("n", [2, 5, 12, 40])
def test_a_crowded_edge_set_agrees_with_a_python_set(n):
    rng = np.random.default_rng(n)
    pairs = np.array([rng.choice(n, 2, replace=False) for _ in range(3000)])
    held, expected, most = set(), [], 0
    for pair in map(frozenset, pairs.tolist()):
        expected.append(pair in held)
        held ^= {pair}
        most = max(most, len(held))
    keys = edge_set.blank_set(3 * (most // 7))  # Just enough slots, so that buckets overflow.
    assert toggle_each(keys, pairs).tolist() == expected


def test_a_large_shuffle_stays_simple():
    graph = Graph.from_matrix(slow.random_adjacency(400, 0.3, 0))
    rng = np.random.default_rng(0)
    assert np.array_equal(Swaps(graph, None, 5, rng).draw(rng).to_numpy().sum(axis=1), graph.degrees)


@pytest.fixture(scope="module")
def same_degrees():
    return [a for a in slow.all_graphs(6) if np.array_equal(a.sum(axis=1), START.degrees)]


@pytest.mark.parametrize("chain", CHAINS)
def test_a_long_chain_is_uniform_on_the_graphs_with_these_degrees(chain, same_degrees):
    rng = np.random.default_rng(0)
    shuffler = CHAINS[chain](START, None, 80, rng)
    seen = Counter(shuffler.draw(rng).to_numpy().tobytes() for _ in range(10 * len(same_degrees)))
    assert set(seen) <= {a.tobytes() for a in same_degrees}
    assert stats.chisquare([seen[a.tobytes()] for a in same_degrees]).pvalue > 1e-3


@pytest.mark.parametrize("chain", CHAINS)
def test_a_barely_mixed_draw_is_exchangeable_with_the_data(chain, same_degrees):
    rng, pairs = np.random.default_rng(1), Counter()
    for index in rng.integers(len(same_degrees), size=4000):
        shuffler = CHAINS[chain](Graph.from_matrix(same_degrees[index]), None, 1, rng)
        shuffler.rewind(rng)
        pairs[slow.triangles(same_degrees[index]), slow.triangles(shuffler.draw(rng).to_numpy())] += 1
    down, up = (sum(count for (a, b), count in pairs.items() if sign * (a - b) > 0) for sign in (1, -1))
    assert stats.binomtest(down, down + up).pvalue > 1e-3


def test_degrees_that_allow_one_graph_are_recognised():
    by_degrees = defaultdict(list)
    for a in slow.all_graphs(5):
        by_degrees[tuple(a.sum(axis=1))].append(a)
    assert all(fixed_by_degrees(Graph.from_matrix(same[0])) == (len(same) == 1) for same in by_degrees.values())
