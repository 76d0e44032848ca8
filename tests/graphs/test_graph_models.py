from collections import Counter

import numpy as np
import pytest
import slow_graphs as slow
from scipy import stats

from planted import InputError, models
from planted.counting.triangles import signed_triangles
from planted.models.graphs import choose, implant
from planted.models.pairs import PairProbabilities
from planted.models.sphere import sphere_points
from planted.models.uniform import gnm, gnq
from planted.theory.sphere import cap_threshold, signed_triangle_moment

RARE = 1e-3


@pytest.mark.parametrize(("n", "q"), [(700, 0.003), (300, 0.1), (257, 1 / 3), (200, 0.5), (129, 0.97)])
def test_gnq_is_symmetric_and_has_its_density(n, q):
    a = models.ErdosRenyi(n, q).sample(rng=0).data.to_numpy()
    assert np.array_equal(a, a.T)
    assert not a.diagonal().any()
    assert stats.binomtest(int(a.sum()) // 2, n * (n - 1) // 2, q).pvalue > RARE
    assert stats.binomtest(int(a[-1].sum()), n - 1, q).pvalue > RARE


@pytest.mark.parametrize("n", [2, 64, 65, 130])
def test_gnq_at_its_extremes(n):
    assert models.ErdosRenyi(n, 1).sample(rng=0).data.m == n * (n - 1) // 2
    assert models.ErdosRenyi(n, 0).sample(rng=0).data.m == 0


@pytest.mark.parametrize("q", [0.07, 0.3, 0.875])
def test_gnq_joins_every_pair_alike_and_independently(q):
    n, draws, rng = 130, 400, np.random.default_rng(0)
    graphs = np.array([models.ErdosRenyi(n, q).sample(rng=rng).data.to_numpy() for _ in range(draws)])
    scores = (graphs - q) / np.sqrt(q * (1 - q))
    i, j = np.tril_indices(n, -1)
    spread = np.sum(scores.sum(axis=0)[i, j] ** 2) / draws
    assert stats.chi2(len(i)).ppf(RARE / 2) < spread < stats.chi2(len(i)).isf(RARE / 2)
    for down, across in [(0, 1), (0, 64), (1, 0), (1, 64)]:  # Pairs that share a word, a row or a bit's place.
        both = (i + down < n) & (j + across < i + down)
        products = scores[:, i[both], j[both]] * scores[:, i[both] + down, j[both] + across]
        assert stats.ttest_1samp(products.mean(axis=1), 0).pvalue > RARE


@pytest.mark.parametrize(("n", "k"), [(2, 2), (64, 63), (65, 64), (200, 65)])
@pytest.mark.parametrize(("q", "p"), [(0.5, 0.01), (0.3, 0.9), (0.01, 0.5)])
def test_implanting_replaces_the_pairs_among_the_members_only(n, k, q, p):
    rng = np.random.default_rng(n)
    background, inside, members = gnq(n, q, rng), gnq(k, p, rng), choose(n, k, rng)
    before = background.to_numpy().copy()
    expected = before.copy()
    expected[np.ix_(members, members)] = inside.to_numpy()
    assert np.array_equal(implant(background, members, inside).to_numpy(), expected)
    assert np.array_equal(background.to_numpy(), before)


def test_gnm_is_uniform():
    rng = np.random.default_rng(0)
    seen = Counter(gnm(4, 2, rng).to_numpy().tobytes() for _ in range(1500))
    assert len(seen) == 15
    assert stats.chisquare(list(seen.values())).pvalue > RARE
    assert gnm(5000, 7000, rng).m == 7000


@pytest.mark.parametrize(("n", "d", "q"), [(300, 2, 0.4), (400, 3, 0.01), (400, 20, 0.01), (70, 10**12, 0.3)])
def test_edges_are_the_pairs_within_the_cap(n, d, q):
    sample = models.Geometric(n, d, q).sample(rng=1)
    near = sample.truth.positions @ sample.truth.positions.T >= cap_threshold(q, d)
    assert np.array_equal(sample.data.to_numpy(), near & ~np.eye(n, dtype=bool))


def test_bartlett_points_have_the_inner_products_of_full_ones():
    rng = np.random.default_rng(0)
    products = [(p := sphere_points(4, 9, rng))[2] @ p[3] for _ in range(2000)]
    assert stats.kstest(products, stats.beta(4, 4, loc=-1, scale=2).cdf).pvalue > RARE


@pytest.mark.parametrize(("d", "q"), [(2, 0.3), (5, 0.5), (100, 0.2)])
def test_the_planted_statistic_has_its_exact_mean(d, q):
    model = models.PlantedGeometry(40, 25, d, q)
    values = [signed_triangles(model.sample(rng=seed).data, q) for seed in range(400)]
    assert stats.ttest_1samp(values, 2300 * signed_triangle_moment(q, d)).pvalue > RARE


@pytest.mark.parametrize("q", [0.005, 0.5])
def test_a_clique_is_where_the_truth_says(q):
    sample = models.PlantedClique(300, 17, q).sample(rng=0)
    inside = sample.data.subgraph(sample.truth.members)
    assert inside.m == 136
    assert stats.binomtest(sample.data.m - 136, 44850 - 136, q).pvalue > RARE


def test_a_sparse_graph_of_a_million_vertices_needs_no_square():
    assert models.PlantedGeometry(10**6, 1000, 3, 2e-7, p=0.01).sample(rng=0).data.m < 110_000


def test_class_sampling_gives_each_pair_its_probability():
    probabilities = PairProbabilities(
        np.array([0, 1, 0, 1, 1, 2]), np.array([[0.9, 0.2, 0], [0.2, 0.5, 1], [0, 1, 0.3]])
    )
    rng = np.random.default_rng(0)
    counts = sum(probabilities.draw(rng).to_numpy().astype(int) for _ in range(2000))
    low, high = stats.binom.interval(1 - RARE / 15, 2000, probabilities.among(np.arange(6)))
    assert ((low <= counts) & (counts <= high)).all()


@pytest.mark.parametrize("with_blocks", [False, True])
def test_the_fit_matches_degrees_and_block_counts(with_blocks):
    sample = models.BlockModel(150, 3, 0.5, 0.1, spread=4).sample(rng=0)
    fit = PairProbabilities.fit(sample.data, sample.truth.blocks if with_blocks else None)
    p, sides = fit.among(np.arange(150)), np.eye(3)[sample.truth.blocks]
    assert p.sum(axis=1) == pytest.approx(sample.data.degrees, abs=0.01)
    assert np.allclose(sides.T @ (p - sample.data.to_numpy()) @ sides, 0, atol=0.1) == with_blocks
    some = np.arange(0, 150, 2)
    inner = p[np.ix_(some, some)]
    assert fit.expected(some) == pytest.approx((inner.sum() / 2, np.trace(inner @ inner @ inner) / 6))


def test_a_hidden_group_leaves_every_pair_its_probability():
    background = models.BlockModel(40, 1, 0.3, 0.3, spread=5).sample(rng=0).data
    model = models.HiddenGeometry(background, k=30, d=3, redraw=True, least_degree=0)
    samples = [model.sample(rng=seed).data.to_numpy() for seed in range(600)]
    p = PairProbabilities.fit(background).among(np.arange(40))
    low, high = stats.binom.interval(1 - RARE / 780, 600, p)
    assert ((low <= np.sum(samples, axis=0)) & (np.sum(samples, axis=0) <= high)).all()
    assert np.mean([slow.vertex_triangles(a - p, np.ones(40)).sum() for a in samples[:20]]) > 100


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: models.PlantedGeometry(200, 350, 3), "k must be between 2 and 200; got 350"),
        (lambda: models.ErdosRenyi(10, 1.5), "q must be between 0 and 1"),
        (lambda: models.Geometric(10, 1, 0.3), "d must be at least 2"),
        (lambda: models.ErdosRenyi(10**7, 0.5), "past the limit"),
        (lambda: models.ErdosRenyi(10.5), "whole number"),
    ],
)
def test_parameters_out_of_range_name_the_rule(make, message):
    with pytest.raises(InputError, match=message):
        make()
