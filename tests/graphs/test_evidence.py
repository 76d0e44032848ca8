"""E-values: their mean under each null, by enumeration, and what the verdict does with them."""

import itertools
import math
from collections import defaultdict

import networkx as nx
import numpy as np
import pytest
import slow_graphs as slow

import planted
from planted import Graph, Table, models, nulls
from planted.counting import neighbours, sequential
from planted.counting.dense import assess
from planted.counting.triangles import disjoint_triangles
from planted.engine.evidence import naming_cost
from planted.nulls.baseline import Baseline
from planted.searches.totals import total_and_z


def every_pattern(pairs):
    return np.array(list(itertools.product([False, True], repeat=pairs)))


def every_graph(n, rows=None):
    """Each graph on n vertices, or each table of so many rows, as its edges among `pairs`."""
    pairs = np.array([(i, j) for i, j in itertools.combinations(range(n), 2) if rows is None or i < rows <= j])
    return pairs, every_pattern(len(pairs))


def as_data(n, rows, edges):
    graph = Graph.from_edges(n, *edges.T)
    return graph if rows is None else Table(graph, rows)


def sets_of(n, rows):
    sets = (np.array(each) for k in range(3, n + 1) for each in itertools.combinations(range(n), k))
    return [each for each in sets if rows is None or 2 <= np.sum(each < rows) <= len(each) - 2]


@pytest.mark.parametrize("two_mode", [False, True])
@pytest.mark.parametrize("shift", [0, 0.8])
def test_the_sequential_code_has_mean_one_in_every_setting(two_mode, shift):
    shape = (5, 2) if two_mode else (5, 5)
    cells = np.nonzero(np.ones(shape) if two_mode else np.tri(5, k=-1))
    chances = np.random.default_rng(0).uniform(0.1, 0.9, shape)
    chances = chances if two_mode else (chances + chances.T) / 2
    mean, spread = 0, 0
    for pattern in every_pattern(len(cells[0])):
        block = np.zeros(shape, bool)
        block[cells] = pattern
        ratios = sequential.log_ratios(block if two_mode else block | block.T, chances, shift, two_mode=two_mode)
        mean += np.where(pattern, chances[cells], 1 - chances[cells]).prod() * np.exp(ratios)
        spread = max(spread, np.ptp(ratios))
    assert mean == pytest.approx(np.ones_like(mean), abs=1e-6)
    assert spread > 0.3, "the settings do not differ, so nothing was predicted"


def test_vertices_that_share_a_covariance_are_not_predicted_from_each_other(monkeypatch):
    """For a fixed past, the ratio of the last rows must have mean 1 over their own pairs."""
    monkeypatch.setattr(sequential, "SCHEDULE", sequential.Schedule(one_by_one=1, largest_step=0.7))
    assert [(rows.start, rows.stop) for rows in sequential._steps(5)] == [(3, 5)]
    pairs, patterns = every_graph(5)
    blocks = (as_data(5, None, pairs[pattern]).to_numpy() for pattern in patterns)
    ratios = np.exp([sequential.log_ratios(block, np.full((5, 5), 0.5), 0.0) for block in blocks])
    assert ratios.mean(axis=0) == pytest.approx(np.ones_like(ratios[0]), abs=1e-6)


@pytest.mark.parametrize(("n", "rows", "members"), [(5, None, [0, 1, 2, 3]), (6, 3, [0, 1, 3, 4, 5])])
@pytest.mark.parametrize("null", [nulls.Density(), nulls.Density(0.3)], ids=["given edges", "given q"])
def test_under_density_the_dense_ratio_is_one_over_the_chance_of_its_count(n, rows, members, null):
    pairs, patterns = every_graph(n, rows)
    patterns = patterns if null.q else patterns[patterns.sum(axis=1) == 4]
    weights = np.where(patterns, 0.3, 0.7).prod(axis=1)
    inside = np.isin(pairs, members).all(axis=1)
    counts = patterns[:, inside].sum(axis=1)
    for count in (3, 4):
        baseline = null.baseline(as_data(n, rows, pairs[patterns[counts == count][0]]), np.arange(n))
        ratio = math.exp(baseline.dense(np.array(members)).log_ratio) * (inside.sum() + 1)
        assert ratio * weights[counts == count].sum() / weights.sum() == pytest.approx(1)


def test_given_the_number_of_edges_any_code_keeps_its_mean():
    pairs, patterns = every_graph(5)
    patterns, members, inside = patterns[patterns.sum(axis=1) == 4], np.arange(3), (pairs < 3).all(axis=1)
    ratios = []
    for pattern in patterns:
        baseline = nulls.Density().baseline(as_data(5, None, pairs[pattern]), np.arange(5))
        against_independence = np.where(pattern[inside], 0.9 / 0.4, 0.1 / 0.6).prod()
        ratios.append(against_independence / math.exp(baseline._correction(baseline.dense(members).assessment)))
    assert np.mean(ratios) == pytest.approx(1)


@pytest.mark.parametrize(
    ("n", "rows", "blocks"), [(6, None, [0] * 6), (6, None, [0, 0, 0, 0, 1, 1]), (7, 4, [0] * 4 + [1] * 3)]
)
def test_given_the_degrees_no_ratio_has_a_mean_above_one(n, rows, blocks):
    """For the code that does worst, which stakes all on one pattern; and for each dense code at each count."""
    (pairs, patterns), blocks, classes = every_graph(n, rows), np.array(blocks), defaultdict(list)
    degrees = patterns @ (pairs[:, :, None] == np.arange(n)).sum(axis=1)
    one_of_its_kind = ((np.diff(degrees) <= 0) | (np.diff(blocks) > 0)).all(axis=1) & degrees.all(axis=1)
    for pattern, degree in zip(patterns[one_of_its_kind], degrees[one_of_its_kind], strict=True):
        classes[*degree, np.ptp(blocks[pairs[pattern]], axis=1).sum()].append(pattern)
    worst = uncorrected = 0
    for alike in (np.array(each) for each in classes.values() if len(each) > 3):
        fitted = [Baseline.given_degrees("", as_data(n, rows, pairs[each]), blocks) for each in alike]
        chances = fitted[0].probabilities.among(np.arange(n))[*pairs.T]
        for members in sets_of(n, rows):
            inside = np.isin(pairs, members).all(axis=1)
            _, first, counts = np.unique(alike[:, inside], axis=0, return_index=True, return_counts=True)
            found = [assess(fitted[at].background, members, fitted[0].scratch) for at in first]
            shares = counts / len(alike)
            plain = shares / np.where(alike[first], chances, 1 - chances)[:, inside].prod(axis=1)
            uncorrected, worst = max(uncorrected, plain.max()), max(worst, plain.max() / math.exp(found[0].correction))
            for ratios in np.exp([(each.overlay, each.community) for each in found]).T:
                worst = max(worst, np.bincount([int(each.edges) for each in found], shares * ratios).max())
    assert uncorrected > 5
    assert 0.2 < worst <= 1


def test_the_prior_on_sets_sums_to_at_most_one():
    hubs = planted.read(nx.barabasi_albert_graph(11, 2, seed=0))
    for null in (nulls.Density(), nulls.Degrees()):
        baseline = null.baseline(hubs, np.arange(11))
        costs = [baseline.dense(members).assessment.naming for members in sets_of(11, None)]
        assert 0.1 < np.exp(-np.array(costs)).sum() <= 1
    assert sum(math.comb(30, k) * math.exp(-naming_cost(30, k, 3)) for k in range(3, 31)) == pytest.approx(1 - 3 / 31)


def test_the_code_of_common_neighbours_matches_its_definition():
    graph, q = models.Geometric(40, 3, 0.2).sample(rng=0).data, 0.15
    a, counts = graph.to_numpy(), np.zeros((6, 2))
    for j, i in itertools.combinations(range(40), 2):
        counts[min(np.sum(a[i, :j] & a[j, :j]), 5)] += a[i, j], 1
    factors = np.arange(-6, 18, 0.25)
    best = [(x * factors - pairs * np.log(1 - q + q * np.exp(factors))).max() for x, pairs in counts if pairs]
    ratio, coded = neighbours.log_ratio(graph, np.zeros(40, np.intp), np.full((1, 1), q))
    assert (ratio, coded) == pytest.approx((sum(best) - len(best) * math.log(len(factors)), 1))


def test_packed_triangles_share_no_edge_and_leave_none_whole():
    assert disjoint_triangles(planted.read(nx.windmill_graph(7, 3))).tolist() == [7] + [0] * 14
    assert disjoint_triangles(planted.read(nx.complete_multipartite_graph(1, 1, 9))).sum() == 1
    for seed in range(20):
        graph = models.ErdosRenyi(9, 0.5).sample(rng=seed).data
        triangles = [set(itertools.combinations(sorted(t), 2)) for t in nx.enumerate_all_cliques(graph.to_networkx())]
        triangles = [edges for edges in triangles if len(edges) == 3]
        most = max(map(len, nx.find_cliques(nx.Graph(_disjoint_pairs(triangles)))), default=min(len(triangles), 1))
        assert most / 3 <= disjoint_triangles(graph).sum() <= most


def _disjoint_pairs(triangles):
    return [(i, j) for (i, one), (j, other) in itertools.combinations(enumerate(triangles), 2) if not one & other]


def test_the_signed_total_from_the_plain_count_is_the_sum_of_the_tally():
    fitted = nulls.Degrees().fit(nx.barabasi_albert_graph(900, 6, seed=0))
    count, _ = total_and_z(fitted, planted.count_triangles(fitted.data))
    assert not fitted.residual().on_bits
    assert fitted.centring.mean.signs.min() < 0
    assert count == pytest.approx(fitted.residual().triangles(np.ones(900)).sum() / 3, abs=0.05)


@pytest.mark.parametrize("name", ["hubs", "two blocks", "table", "uniform"])
def test_the_deep_search_finds_no_evidence_in_null_draws(name):
    """At so low a level evidence alone decides, so no draws are made."""
    blocks = models.BlockModel(150, 2, 0.5, 0.03, 10).sample(rng=0)
    odds = np.outer(*np.random.default_rng(0).lognormal(-1.5, 1.5, (2, 90)))
    table = Table.from_pairs(odds.shape, *np.nonzero(np.random.default_rng(1).random(odds.shape) < odds / (1 + odds)))
    null, data = {
        "hubs": (nulls.Degrees(), slow.with_hubs(150, 0)),
        "two blocks": (nulls.Blocks(blocks.truth.blocks), blocks.data),
        "table": (nulls.Degrees(), table),
        "uniform": (nulls.Density(), blocks.data),
    }[name]
    fitted = null.fit(data, rng=0)
    results = [planted.detect(fitted.sample(rng=seed), null=null, alpha=1e-6, rng=seed, jobs=1) for seed in range(10)]
    assert max(result.log10_evalue for result in results) < 0
    assert not any(test.null_distribution for result in results for test in result.tests)


@pytest.mark.parametrize(("null", "accuracy"), [("degrees", "approximate"), ("density", "bound")])
@pytest.mark.parametrize("model", [models.PlantedClique(100, 16, 0.2), models.PlantedRing(100, 80, 12, 10)], ids=str)
def test_certain_evidence_gives_the_p_value_unless_draws_are_asked_for(model, null, accuracy):
    sample = model.sample(rng=0)
    result, drawn = (planted.detect(sample.data, null=null, rng=0, resamples=b) for b in (None, 19))
    assert result.log10_evalue == drawn.log10_evalue >= result.groups[0].log10_evalue > 6
    assert math.log10(result.pvalue) == pytest.approx(-result.log10_evalue)
    assert (result.accuracy, result.groups[0].accuracy, drawn.accuracy) == (accuracy, accuracy, "exact")
    assert not any(test.null_distribution for test in result.tests)
    assert (drawn.pvalue, drawn.groups[0].members) == (0.05, result.groups[0].members)
    named = planted.detect(sample.data, null=null, group=sample.truth.members, rng=0)
    assert named.groups[0].log10_evalue > result.groups[0].log10_evalue + (5 if sample.truth.columns is None else -1)


def test_a_null_of_ones_own_has_no_evidence():
    data = models.PlantedClique(60, 14, 0.2).sample(rng=0).data
    result = planted.detect(data, null=models.ErdosRenyi(60, 0.2), rng=0)
    assert (result.detected, result.log10_evalue, result.groups[0].log10_evalue) == (True, None, None)


def test_draws_are_skipped_only_for_large_data_that_look_ordinary():
    large = models.ErdosRenyi(100_000, 8e-5).sample(rng=0).data
    result = planted.detect(large, test="triangles", rng=0)
    assert (result.pvalue, result.tests[0].null_distribution) == (1, [])
    assert planted.detect(models.ErdosRenyi(1000, 8e-3).sample(rng=0).data, test="triangles").tests[0].null_distribution
    ring = nx.to_scipy_sparse_array(nx.circulant_graph(3000, [1, 2]))
    assert planted.detect(ring, test="triangles", rng=0).log10_evalue > 1000
