"""The pair sampler, the likelihood, the rivals' codes and the signed cycles, each beside a plain twin."""

import itertools
import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import integrate, special, stats

import planted
from planted.data import Graph
from planted.models.link import Link
from planted.models.near_pairs import near_pairs, padded
from planted.models.space import Space
from planted.shapes.cliques import clique_marginal
from planted.shapes.geometry import Geometry
from planted.shapes.likelihood import CHUNK, add_gradients
from planted.shapes.moments import Cycles
from planted.shapes.pooling import gamma_pooling, lognormal_pooling
from planted.shapes.rates import fit_rates
from planted.shapes.starts import shared_neighbours
from planted.shapes.variational import Ascent


def random_graph(n, q, rng):
    return Graph.from_matrix(np.triu(rng.random((n, n)) < q, 1))


def log_distances(points):
    return np.log(np.linalg.norm(points[:, None] - points, axis=2) + np.eye(len(points)))


@pytest.mark.parametrize(("axes", "rows", "thinning"), [(1, 0, 1.0), (3, 0, 0.4), (9, 0, 1.0), (2, 25, 1.0)])
def test_each_pair_is_sampled_with_the_chance_that_is_stated(axes, rows, thinning):
    rng, n, draws = np.random.default_rng(axes), 70, 300
    points, reach, but = rng.random((n, axes)), rng.normal(-1.5 / axes, 0.3 / axes, n), random_graph(n, 0.1, rng)
    chances = thinning * np.minimum(np.exp(2.5 * axes * (reach[:, None] + reach - log_distances(points))), 1)
    sides = np.arange(n) < rows
    chances *= ~but.to_numpy() & ((sides[:, None] != sides) if rows else ~np.eye(n, dtype=bool))
    counts, least = np.zeros((n, n)), chances.copy()
    for _ in range(draws):
        near = near_pairs(points, reach, 2.5 * axes, n * n, rng, but=but, rows=rows, thinning=thinning)
        chances[tuple(near.ends.T)] = chances[tuple(near.ends.T[::-1])] = near.chances
        np.add.at(counts, tuple(near.ends.T), 1)
    assert ((0.999 * least <= chances) & (chances <= 1.07 * 1.031 ** (2.5 * axes) * least)).all()
    upper = np.triu_indices(n, 1)
    counts, chances = (counts + counts.T)[upper], chances[upper]
    tails = np.minimum(stats.binom.cdf(counts, draws, chances), stats.binom.sf(counts - 1, draws, chances))
    assert tails.min() > 1e-3 / len(tails)
    assert abs(counts.sum() - draws * chances.sum()) < 4 * math.sqrt(draws * chances @ (1 - chances))


def test_a_sample_says_when_its_room_ran_out():
    near = near_pairs(np.zeros((50, 2)), np.zeros(50), 2, 100, np.random.default_rng(0))
    assert len(near.ends) == 100
    assert near.covered < 1


def plain_likelihood(joined, points, reach, link):
    """With weights exp(reach), and less the floor's closed sum, as the kernel gives it."""
    slope, ceiling, noise = math.exp(link[0]), special.expit(link[1]), math.exp(link[2])
    rate = noise * np.exp(reach[:, None] + reach)
    absent = np.exp(-rate) * (1 - ceiling * special.expit(slope * (reach[:, None] + reach - log_distances(points))))
    return np.triu(np.log(np.where(joined, 1 - absent, absent)) + rate, 1).sum()


@pytest.mark.parametrize("axes", [1, 3, 8, 11])
def test_the_likelihood_and_its_gradients_match_a_plain_sum(axes):
    rng, n = np.random.default_rng(axes), 45
    joined = random_graph(n, 0.3, rng).to_numpy()
    state = [rng.standard_normal((n, axes)), rng.normal(0, 0.3, n), np.array([0.7, 1.5, -4.0])]
    points, reach, totals = padded(state[0]), state[1].astype(np.float32), np.zeros(4)
    by_points, by_reach = np.zeros_like(points), np.zeros_like(reach)
    link = np.array([math.exp(0.7), special.expit(1.5), math.exp(-4), 1], np.float32)
    for present in (True, False):
        ends = np.ascontiguousarray(np.argwhere(np.triu(joined == present, 1)), np.int32)
        weights = np.exp(reach) if present else np.ones(len(ends), np.float32)
        scratch = np.empty((3, CHUNK), np.float32)
        add_gradients(points, reach, link, ends, weights, present, by_points, by_reach, totals, scratch)
    assert totals[0] == pytest.approx(plain_likelihood(joined, *state), rel=1e-4)
    for at, gradient in enumerate((by_points[:, :axes], by_reach, totals[1:])):
        direction = 1e-6 * rng.standard_normal(state[at].shape)
        up, down = ([x + sign * direction if i == at else x for i, x in enumerate(state)] for sign in (1, -1))
        change = (plain_likelihood(joined, *up) - plain_likelihood(joined, *down)) / 2
        assert np.vdot(gradient, direction) == pytest.approx(change, rel=5e-3)


@pytest.mark.parametrize("space", [Space("sphere", 1), Space("sphere", 3), Space("flat", 2)])
def test_the_bound_is_below_the_marginal_likelihood_of_a_small_graph(space):
    rng, draws = np.random.default_rng(0), 100_000
    graph = Graph.from_edges(6, [0, 1, 2, 3, 4, 5, 0], [1, 2, 3, 4, 5, 0, 2])
    ascent = Ascent(graph, 0, space, space.onto(rng.standard_normal((6, space.coordinates))), rng)
    ascent.settle(200)
    fit, (u, v) = ascent.result(), np.triu_indices(6, 1)
    points = space.onto(rng.standard_normal((6 * draws, space.coordinates))).reshape(draws, 6, -1)
    reach = rng.normal(ascent.shared[4], math.exp(ascent.shared[5]), (draws, 6))
    weights = special.softmax(space.intrinsic * reach, axis=1) * math.sqrt(2 * graph.m)
    squares = np.sum((points[:, u] - points[:, v]) ** 2, axis=2)
    chances = fit.link.probability(squares, reach[:, u] + reach[:, v], weights[:, u] * weights[:, v])
    marginal = math.log(np.where(graph.to_numpy()[u, v], chances, 1 - chances).prod(axis=1).mean())
    bound = fit.bound + len(ascent.shared) * math.log(graph.m) / 2  # The shared parameters are taken as given here.
    assert marginal - 6 * space.intrinsic - 3 < bound < marginal + 3 * fit.error


def test_a_drawn_graph_has_the_links_probabilities():
    rng, n, draws = np.random.default_rng(0), 30, 400
    points, reach, weights = rng.random((n, 2)), rng.normal(-0.7, 0.2, n), rng.uniform(0.5, 1.5, n)
    link, (u, v) = Link(4.0, 0.8, 0.1), np.triu_indices(n, 1)
    near = 0.8 * special.expit(4 * (reach[:, None] + reach - log_distances(points)))
    chances = (1 - (1 - near) * np.exp(-0.1 * np.outer(weights, weights)))[u, v]
    counts = sum(link.draw(points, reach, weights, rng).to_numpy()[u, v].astype(int) for _ in range(draws))
    z = (counts - draws * chances) / np.sqrt(draws * chances * (1 - chances))
    assert stats.chi2.sf(z @ z, len(z)) > 1e-3


@given(st.integers(1, 70), st.floats(0, 1), st.integers(0, 99))
def test_shared_neighbours_are_those_of_the_squared_adjacency(n, q, seed):
    graph = random_graph(n, q, np.random.default_rng(seed))
    joined, counted = graph.to_numpy().astype(int), np.zeros((n, n), int)
    counted[np.repeat(np.arange(n), graph.degrees), graph.csr[1]] = shared_neighbours(graph)
    assert np.array_equal(np.maximum(counted, counted.T), joined @ joined * joined)


@pytest.mark.parametrize("two_mode", [False, True])
def test_signed_cycles_are_means_over_walks_that_repeat_no_vertex(two_mode):
    rng = np.random.default_rng(0)
    block = rng.random((5, 6)) < 0.5 if two_mode else random_graph(7, 0.5, rng).to_numpy()
    chances = np.full(block.shape, 0.4) if two_mode else 0.4 * (1 - np.eye(7))
    b, means = block - chances, []
    for length in (2, 3) if two_mode else (3, 4):
        rows, columns = (list(itertools.permutations(range(side), length)) for side in b.shape)
        walks = itertools.product(rows, columns) if two_mode else ((walk, None) for walk in rows)
        means.append(
            np.mean([np.prod(b[i, j] * b[np.roll(i, 1), j] if two_mode else b[i, np.roll(i, 1)]) for i, j in walks])
        )
    assert Cycles(block, chances, two_mode).means == pytest.approx(means, rel=1e-3)


@pytest.mark.parametrize("pooling", [gamma_pooling, lognormal_pooling])
def test_pooled_rates_cost_what_their_true_prior_says(pooling):
    rng, exposures = np.random.default_rng(0), np.full(60, 20.0)
    prior = stats.gamma(4, scale=0.25) if pooling is gamma_pooling else stats.lognorm(0.5)
    counts = rng.poisson(exposures * prior.rvs(60, random_state=rng)).astype(float)
    rates = np.linspace(1e-3, 8, 2000)
    marginals = integrate.trapezoid(stats.poisson.pmf(counts[:, None], 20 * rates) * prior.pdf(rates), rates)
    cost = stats.poisson.logpmf(counts, counts).sum() - np.log(marginals).sum()
    assert pooling(counts, exposures)[0] == pytest.approx(cost, abs=math.log(60) + 3)


@pytest.mark.parametrize("q", [0.05, 0.5, 0.9])
@pytest.mark.parametrize("rows", [0, 80])
def test_the_degrees_code_a_uniform_graph_in_about_its_entropy(q, rows):
    joined = np.triu(np.random.default_rng(0).random((200, 200)) < q, 1)
    if rows:
        joined[rows:] = joined[:, :rows] = False
    graph, pairs = Graph.from_matrix(joined), rows * (200 - rows) or math.comb(200, 2)
    entropy = pairs * special.entr([graph.m / pairs, 1 - graph.m / pairs]).sum()
    assert -fit_rates(graph.subgraph(np.flatnonzero(graph.degrees)), rows).marginal == pytest.approx(entropy, abs=40)


def test_a_sparse_union_of_cliques_costs_about_the_names_of_its_cliques():
    rng, n, count, size = np.random.default_rng(0), 100, 30, 7
    joined = np.zeros((n, n), bool)
    for _ in range(count):
        members = rng.choice(n, size, replace=False)
        joined[np.ix_(members, members)] = True
    graph = Graph.from_matrix(joined)
    names = count * math.log(math.comb(n, size)) - math.lgamma(count + 1)
    assert 0.95 * names < -clique_marginal(graph.subgraph(np.flatnonzero(graph.degrees)), 0) < 1.15 * names


def _geometry(space, positions, width):
    n = len(positions)
    return Geometry(space, positions, np.full(n, width), np.zeros(n), np.ones(n), Link(4, 1, 0), 0, 0)


def test_springs_give_half_the_log_determinant_along_each_axis():
    graph, rng = planted.read(nx.random_regular_graph(3, 2000, seed=0)), np.random.default_rng(0)
    exact = -np.linalg.slogdet(np.eye(2000) - 0.75 * graph.to_numpy() / 3)[1]
    fit = _geometry(Space("flat", 2), np.zeros((2000, 2)), 0.5)
    assert fit.gain_of_springs(graph, rng) == pytest.approx(exact, rel=0.05)


def test_an_outline_gains_what_an_even_ellipse_has_over_a_normal_law():
    rng, plane = np.random.default_rng(0), Space("flat", 2)
    cloud = rng.standard_normal((20_000, 2))
    disc = 2 * cloud / np.linalg.norm(cloud, axis=1, keepdims=True) * np.sqrt(rng.random((20_000, 1)))
    assert _geometry(plane, cloud, 0).gain_of_outline(rng) == 0
    most = math.log(2 * math.pi) + (4 + 1 / 4) / 2 - math.log(4 * math.pi)
    assert most - 0.12 < _geometry(plane, disc * (2, 1 / 2), 0).gain_of_outline(rng) / 20_000 < most
