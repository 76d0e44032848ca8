import math
import subprocess
import sys
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import stats

from planted import InputError, theory
from planted.theory import circle, harmonics, moments, small_graphs

K4 = list(combinations(range(4), 2))
DIAMOND, HOUSE, K23 = (small_graphs.theta(lengths) for lengths in ((1, 2, 2), (1, 2, 3), (2, 2, 2)))
densities = st.floats(0.02, 0.98)


def geometric_graphs(count, k, d, q):
    points = np.random.default_rng(0).standard_normal((count, k, d))
    points /= np.linalg.norm(points, axis=2, keepdims=True)
    return points @ points.swapaxes(1, 2) >= 2 * stats.beta.isf(q, (d - 1) / 2, (d - 1) / 2) - 1


@pytest.mark.parametrize(("q", "d"), [(0.3, 2), (0.77, 2), (0.2, 3), (0.6, 7)])
def test_moments_match_plain_simulation(q, d):
    centred = geometric_graphs(100_000, 6, d, q) - q
    bowtie = [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (2, 4)]
    for edges in (DIAMOND, HOUSE, K23, bowtie, small_graphs.theta((3, 3)), [*bowtie, (4, 5)]):
        products = np.prod([centred[:, u, v] for u, v in edges], axis=0)
        error = products.std() / math.sqrt(len(products))
        assert abs(theory.signed_moment(edges, q, d) - products.mean()) < 4 * error


@pytest.mark.parametrize("q", [0.013, 0.3, 1 / math.e, 0.5, 0.83])
def test_three_routes_agree_on_the_circle(q):
    for lengths in (1, 2), (2, 2), (2, 3), (3, 3):
        counted = circle.circle_moment(small_graphs.theta(lengths), q)
        assert theory.cycle_moment(q, 2, sum(lengths)) == pytest.approx(counted, rel=1e-12, abs=0)
    for lengths in (1, 2, 2), (1, 2, 3), (2, 2, 2):
        counted = circle.circle_moment(small_graphs.theta(lengths), q)
        assert harmonics.theta_moment(q, 2, lengths) == pytest.approx(counted, rel=1e-6, abs=1e-15)


def test_complete_graph_on_the_circle():
    q = 0.37
    known = 4 * q**3 * theory.cycle_moment(q, 2, 3) + 3 * q**2 * theory.cycle_moment(q, 2, 4)
    expected = q**3 / 2 - q**6 - known - 6 * q * theory.signed_moment(DIAMOND, q, 2)
    assert theory.signed_moment(K4, q, 2) == pytest.approx(expected)


@pytest.mark.parametrize("q", [1e-6, 0.01, 0.499, 0.9])
@pytest.mark.parametrize("d", [3, 4, 30, 10**4, 10**12])
def test_quadrature_matches_the_other_routes(q, d):
    assert harmonics.theta_moment(q, d, (1, 2)) == pytest.approx(theory.cycle_moment(q, d, 3), rel=1e-8, abs=0)
    if q > 1e-6 or d > 4:
        assert harmonics.theta_moment(q, d, (2, 3)) == pytest.approx(theory.cycle_moment(q, d, 5), rel=1e-7, abs=0)


def test_two_connected_graphs_are_all_there():
    found = small_graphs.two_connected(9)
    sizes = [len(edges) for edges, _ in found]
    assert [sizes.count(size) for size in range(3, 10)] == [1, 1, 2, 4, 7, 16, 42]  # OEIS A010355
    assert sum(count for edges, count in found if small_graphs.order(edges) == 5) == 238 - 1  # All but K5.


@pytest.mark.parametrize(("n", "k", "d", "q", "degree"), [(9, 5, 2, 0.35, 9), (8, 6, 1, 0.5, 9), (7, 6, 2, 0.7, 7)])
def test_low_degree_norm_is_the_sum_over_subgraphs(n, k, d, q, degree):
    total = 0
    for code, labellings in zip(*small_graphs.classes(k)[:2], strict=True):
        edges = small_graphs.numbered(small_graphs.decode(int(code), k))
        j = small_graphs.order(edges)
        if len(edges) <= degree:
            moment = circle.circle_moment(edges, q) if d == 2 and edges else theory.signed_moment(edges, q, d)
            total += labellings * math.comb(k, j) / math.comb(n, j) * moment**2 / (q * (1 - q)) ** len(edges)
    assert theory.low_degree_norm_squared(n, k, d, q, degree) == pytest.approx(total, rel=1e-10)


@pytest.mark.parametrize(("k", "d", "q"), [(3, 6, 0.2), (4, 3, 0.5), (4, 2, 0.31), (4, 1, 0.5)])
def test_likelihood_ratio_gives_the_planted_law(k, d, q):
    n, rows = 5, []
    for present in product((0, 1), repeat=10):
        a = np.zeros((n, n))
        a[np.triu_indices(n, 1)] = present
        b = (a + a.T - q) * (1 - np.eye(n))
        chance = q ** sum(present) * (1 - q) ** (10 - sum(present))
        rows.append((chance, theory.likelihood_ratio(a + a.T, k, d, q), np.trace(b @ b @ b) / 6))
    null, ratio, t = np.transpose(rows)
    mean = null * ratio @ t
    assert null @ ratio == pytest.approx(1)
    assert (mean, null * ratio @ (t - mean) ** 2) == pytest.approx(theory.triangle_planted_moments(n, k, d, q))
    assert null @ ratio**2 == pytest.approx(theory.second_moment(n, k, d, q))
    assert null @ np.minimum(ratio, 1) == pytest.approx(theory.optimal_risk(n, k, d, q))


@given(st.integers(3, 6), densities)
def test_bounds_are_in_order(k, q):
    moment = theory.second_moment(6, k, 2, q)
    assert theory.low_degree_norm_squared(6, k, 2, q) <= moment * (1 + 1e-12)
    assert theory.risk_lower_bound(moment) <= theory.optimal_risk(6, k, 2, q)
    assert theory.optimal_risk(6, k, 2, q) <= theory.triangle_risk_bound(6, k, 2, q)
    assert theory.low_degree_norm_squared(50, k, 9, q) <= theory.second_moment_bound(50, k, 9, q) * (1 + 1e-12)


def test_second_moment_of_two_cliques():
    n, k = 200, 9
    expected = sum(stats.hypergeom.pmf(j, n, k, k) * 2 ** math.comb(max(j - 1, 0), 2) for j in range(k + 1))
    assert theory.second_moment(n, k, 1, 0.5) == pytest.approx(expected)


@pytest.mark.parametrize(("d", "k"), [(2, 78), (8, 107), (32, 137), (128, 173)])
def test_inverse_questions(d, k):
    assert theory.smallest_group(1000, d, 0.5) == k
    most = theory.largest_dimension(1000, k, 0.5)
    assert most >= d
    assert theory.triangle_power(1000, k, most, 0.5) >= 0.9 > theory.triangle_power(1000, k, most + 1, 0.5)
    assert theory.triangle_power_bound(1000, 2 * k, d, 0.5) < theory.triangle_power(1000, 2 * k, d, 0.5)


def test_inverse_questions_without_an_answer():
    assert theory.smallest_group(50, 10**9, 0.3) is None
    assert theory.largest_dimension(1000, 10, 0.3) is None


@pytest.mark.parametrize("q", [0.1, 0.9])
def test_critical_value_allows_for_skew(q):
    n, draws = 16, 20_000
    upper = np.triu((np.random.default_rng(1).random((draws, n, n)) < q) - q, 1)
    b = upper + upper.swapaxes(1, 2)
    level = np.mean((b @ b * b).sum(axis=(1, 2)) / 6 > theory.triangle_critical_value(n, q))
    assert level == pytest.approx(0.05, abs=0.01)


@pytest.mark.parametrize(
    ("alpha", "beta", "name"),
    [
        (2, 0.9, "easy"),
        (0.5, 0.5, "hard"),
        (1.2, 0.5, "impossible"),
        (2.5, 0.9, "impossible"),
        (1.8, 0.8, "boundary"),
    ],
)
def test_phase(alpha, beta, name):
    assert theory.phase(alpha, beta).name == name


@pytest.mark.parametrize("q", [None, 0.3])
def test_the_statistic_of_a_graph_is_the_sum_over_its_triples(q):
    upper = np.triu(np.random.default_rng(0).random((12, 12)) < 0.4, 1)
    a = upper - (upper.sum() / 66 if q is None else q)
    slow = sum(a[i, j] * a[j, k] * a[i, k] for i, j, k in combinations(range(12), 3))
    assert theory.triangle_statistic(upper | upper.T, q) == pytest.approx(slow)


def test_theorems_1_and_3_are_stated_in_full():
    values = {f"{c.theorem}{c.part}": c.value for c in theory.conditions(10_000, 200, 4, 0.5, degree=5)}
    assert sorted(values) == ["1a", "1b", "1c", "2a", "2b", "3a", "3b", "3c", "3d", "3e"]
    assert [values[key] for key in ("1c", "3c", "3d", "3e")] == pytest.approx([1 / 16, 2, 1.20534, 16], rel=1e-5)


def test_conditions():
    assert [c.value for c in theory.conditions(100, 10, 4, 0.5)][2] == 0.25
    assert [c.theorem for c in theory.conditions(100, 10, 4, 0.5, p=0.8)] == [4]


@pytest.mark.parametrize(
    ("call", "rule"),
    [
        (lambda: theory.triangle_power(200, 350, 4, 0.5), "k must be between 0 and 200"),
        (lambda: theory.cycle_moment(1.0, 4, 3), "q must be strictly between 0 and 1"),
        (lambda: theory.cycle_moment(0.3, 1, 3), "d must be at least 2"),
        (lambda: theory.signed_moment([(0, 0)], 0.3, 4), "two different vertices"),
        (lambda: theory.signed_moment(K4, 0.3, 4), "estimate_signed_moment"),
        (lambda: theory.low_degree_norm_squared(99, 9, 4, 0.3, 6), "exact only below degree 6"),
        (lambda: theory.low_degree_norm_squared(99, 9, 4, 0.3, 10), "degree must be between 0 and 9"),
        (lambda: theory.second_moment(99, 9, 4, 0.3), "known only for k <= 3"),
        (lambda: theory.optimal_risk(8, 3, 4, 0.3), "n must be between 3 and 7"),
        (lambda: theory.likelihood_ratio(np.zeros((99, 99)), 6, 2, 0.3), "at most 10,000,000"),
        (lambda: theory.smallest_group(99, 4, 0.3, power=0.01), "power must be strictly between 0.05 and 1"),
        (lambda: theory.risk_lower_bound(0.5), "at least 1"),
        (lambda: theory.conditions(99, 9, 4, 0.5, p=0.2), "p must be between 0.5 and 1"),
    ],
)
def test_refusals_name_the_rule(call, rule):
    with pytest.raises(InputError, match=rule):
        call()


def test_names_load_on_first_use():
    code = "import sys, planted.theory.sphere; assert not {'scipy.stats', 'scipy.optimize'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
    assert all(getattr(theory, name).__doc__ for name in theory.__all__)
    assert theory.NoFormula is moments.NoFormula
