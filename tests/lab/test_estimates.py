import math
from itertools import combinations

import numpy as np
import pytest

from planted import InputError, experiments, models, theory
from planted.experiments import estimates

K4 = list(combinations(range(4), 2))


@pytest.fixture
def few_formulas(monkeypatch):
    """Make the estimators simulate moments that are known, so that they can be checked."""
    exact = estimates.block_moment
    monkeypatch.setattr(estimates, "block_moment", lambda block, q, d: exact(block, q, d) if len(block) < 5 else None)


@pytest.mark.usefixtures("few_formulas")
@pytest.mark.parametrize(("edges", "d"), [(K4, 2), ([*K4[1:], (3, 4), (4, 5), (5, 3)], 6)])
def test_simulated_moments_match_exact_ones(edges, d):
    value, error = experiments.estimate_signed_moment(edges, 0.3, d, draws=100, rng=0, jobs=1)
    assert 0 < error < abs(value) / 10
    assert abs(value - theory.signed_moment(edges, 0.3, d)) < 4 * error


@pytest.mark.usefixtures("few_formulas")
def test_simulated_norm_matches_the_exact_one():
    value, error = experiments.estimate_low_degree_norm_squared(40, 12, 2, 0.3, 7, draws=40, rng=0, jobs=1)
    assert 0 < error < value / 10
    assert abs(value - theory.low_degree_norm_squared(40, 12, 2, 0.3, 7)) < 4 * error


def test_formulas_are_used_where_they_exist():
    assert experiments.estimate_signed_moment(K4, 0.5, 9) == (0, 0)
    assert experiments.estimate_signed_moment(K4, 0.3, 2) == (theory.signed_moment(K4, 0.3, 2), 0)


@pytest.mark.parametrize(
    ("model", "symmetric"), [(models.SpikedGOE(5, 1), True), (models.SpikedMatrix(4, 7, 1), False)]
)
def test_simulated_likelihood_ratio_matches_the_series(model, symmetric):
    x = model.sample(rng=0).data
    value, error = experiments.estimate_log_likelihood_ratio(x, 0.9, symmetric=symmetric, draws=20_000, rng=0)
    assert abs(value - theory.matrix_log_likelihood_ratio(x, 0.9, symmetric=symmetric)) < 4 * error


def test_likelihood_ratio_of_a_tensor_has_the_second_moment_of_theory():
    rng, model = np.random.default_rng(0), models.SpikedTensor(3, 0.7)
    samples = (model.sample(rng=rng).data for _ in range(400))
    ratios = np.exp([experiments.estimate_log_likelihood_ratio(x, 0.7, draws=1000, rng=rng).value for x in samples])
    assert abs(ratios.mean() - theory.symmetric_second_moment(3, 0.7, 3)) < 4 * ratios.std() / math.sqrt(400)


def test_an_unreliable_estimate_is_refused():
    with pytest.raises(InputError, match="must carry weight"):
        experiments.estimate_log_likelihood_ratio(models.SpikedTensor(12, 6).sample(rng=0).data, 6, draws=1000, rng=0)
