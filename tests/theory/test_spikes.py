import math

import numpy as np
import pytest
from scipy import special, stats

from planted import InputError, theory
from planted.models import SpikedGOE, SpikedMatrix


def unit_vectors(count, n, rng):
    vectors = rng.standard_normal((count, n))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize("order", [3, 4, 7])
def test_rates_turn_positive_at_the_thresholds(order):
    u = np.linspace(0.2, 1, 20001)
    for factor in 0.999, 1.001:
        symmetric = theory.symmetric_rate(u, factor * theory.beta_2nd(order), order)
        asymmetric = theory.asymmetric_rate(np.outer(u, np.ones(order)), factor * theory.lambda_2nd(order))
        assert (symmetric.max() > 0) == (asymmetric.max() > 0) == (factor > 1)


def test_second_moments_reach_their_limits():
    assert theory.symmetric_second_moment(80, 0.9) == pytest.approx(special.hyp1f1(0.5, 40, 40 * 0.81))
    assert theory.symmetric_second_moment(10**5, 0.7) == pytest.approx(theory.second_moment_limit(0.7), rel=1e-4)
    limit = theory.second_moment_limit(0.7, symmetric=False)
    assert theory.asymmetric_second_moment((10**5, 10**4), 0.7) == pytest.approx(limit, rel=1e-4)
    assert theory.total_variation_bound(theory.symmetric_second_moment(10**5, 1.3, 3)) < 0.01
    assert theory.total_variation_bound(theory.symmetric_second_moment(10**5, 1.5, 3)) == 1


def test_likelihood_ratios_match_plain_integration():
    rng = np.random.default_rng(0)
    x, v = SpikedGOE(4, 1.0).sample(rng=rng).data, unit_vectors(200_000, 4, rng)
    plain = np.exp(4 * 0.8 / 2 * ((v @ x) * v).sum(axis=1) - 4 * 0.8**2 / 4)
    assert abs(math.exp(theory.matrix_log_likelihood_ratio(x, 0.8)) - plain.mean()) < 4 * stats.sem(plain)
    x, u = SpikedMatrix(9, 4, 1.0).sample(rng=rng).data, unit_vectors(200_000, 9, rng)
    plain = np.exp(6 * 0.8 * ((u @ x) * v).sum(axis=1) - 6 * 0.8**2 / 2)
    for matrix in x, x.T:
        exact = math.exp(theory.matrix_log_likelihood_ratio(matrix, 0.8, symmetric=False))
        assert abs(exact - plain.mean()) < 4 * stats.sem(plain)


def test_likelihood_ratio_of_a_large_matrix_is_the_log_determinant():
    n, beta = 600, 0.6
    x = SpikedGOE(n, beta).sample(rng=0).data
    y = n * beta**2 / 2 - np.linalg.slogdet((1 + beta**2) * np.eye(n) - beta * x)[1]
    assert theory.matrix_log_likelihood_ratio(x, beta) == pytest.approx((y + math.log(1 - beta**2)) / 2, abs=0.1)
    assert theory.matrix_log_likelihood_ratio(x, 0) == pytest.approx(0)


@pytest.mark.parametrize("n", [2, 3, 40, 2000])
@pytest.mark.parametrize("spike", [-3, 0.1, 0.9, 5])
def test_likelihood_ratio_of_one_eigenvalue_is_kummers_function(n, spike):
    a = min(n, 200) * spike / 2
    exact = math.log(special.hyp1f1(0.5, n / 2, a)) - n / 4
    assert theory.spectrum_log_likelihood_ratio(np.eye(1, n)[0] * 2 * a / n, 1) == pytest.approx(exact, abs=1e-9)


def test_rectangular_limits():
    sample = SpikedMatrix(1600, 100, 2.0).sample(rng=0)
    left, values, right = np.linalg.svd(sample.data, full_matrices=False)
    u, v = sample.truth.factors[0]
    top, overlaps = theory.spike_limits(2.0, 16)
    assert (values[0], (left[:, 0] @ u) ** 2, (right[0] @ v) ** 2) == pytest.approx((top, *overlaps), abs=0.1)
    assert theory.spike_limits(0.5, 16) == (2.5, (0, 0))


@pytest.mark.parametrize(("n", "power"), [(20, 0.5), (300, 0.2), (300, 0.9), (50_000, 0.8)])
def test_weakest_spike_has_the_power_asked_for(n, power):
    model, rng = SpikedGOE(n, theory.weakest_spike(n, power)), np.random.default_rng(0)
    critical = theory.eigenvalue_critical_value(n)
    hits = sum(model.spectrum(1, rng=rng)[0] > critical for _ in range(1000))
    assert stats.binomtest(int(hits), 1000, power).pvalue > 0.001


@pytest.mark.parametrize("n", [20, 30, 42, 50, 55, 60, 200])
def test_power_without_a_spike_is_the_level(n):
    assert theory.eigenvalue_power(n, 0) == pytest.approx(0.049, abs=0.002)


@pytest.mark.parametrize(
    ("call", "rule"),
    [
        (lambda: theory.beta_2nd(1), "order must be between 2"),
        (lambda: theory.symmetric_rate(1.5, 1, 3), "between -1 and 1"),
        (lambda: theory.symmetric_second_moment(10**7, 9), "n beta"),
        (lambda: theory.asymmetric_second_moment(5, 1), "two or more sides"),
        (lambda: theory.unfolding_threshold(50, 3, 3), "row_modes must be between 1 and 2"),
        (lambda: theory.matrix_log_likelihood_ratio([[0, 1], [2, 0]], 1), "must be symmetric"),
        (lambda: theory.trace_risk(-1), "beta must be at least 0"),
    ],
)
def test_refusals_name_the_rule(call, rule):
    with pytest.raises(InputError, match=rule):
        call()
