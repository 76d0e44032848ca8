"""Each numerical part against a slow, obvious twin."""

import math
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from planted.groups.inner_products import triangle_sums
from planted.lowrank.cells import informative, twins
from planted.lowrank.multilinear import contract
from planted.lowrank.multiway_model import Fit
from planted.lowrank.rank_one import rank_one
from planted.lowrank.strength import spike_behind
from planted.models import GOE, AsymmetricTensor
from planted.searches.below_threshold import log_determinant
from planted.searches.submatrix import chernoff_rate


def test_contraction_matches_einsum():
    rng = np.random.default_rng(0)
    values, (a, b, c, d) = rng.random((2, 3, 4, 5)), (rng.random(n) for n in (2, 3, 4, 5))
    np.testing.assert_allclose(contract(values, [a, b, c, d], 2), np.einsum("ijkl,i,j,l", values, a, b, d))


def test_the_fit_is_weighted_least_squares_on_the_cells_that_are_present():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((30, 12)) * np.linspace(1, 5, 12) + rng.normal(0, 9, (30, 1))
    values[rng.random(values.shape) < 0.2] = np.nan
    fit = Fit.of(informative(values))
    i, j = np.nonzero(~np.isnan(values))
    weights = fit.weights[0][i] * fit.weights[1][j]
    design, target = np.c_[np.eye(30)[i], np.eye(12)[j]] * weights[:, None], fit.cells.values[i, j] * weights
    slow = target - design @ np.linalg.lstsq(design, target)[0]
    np.testing.assert_allclose(fit.residual[i, j] * weights, slow, atol=0.05 * slow.std())


def test_the_operator_norm_of_a_small_tensor_beats_every_random_direction():
    rng = np.random.default_rng(0)
    tensor = AsymmetricTensor((2, 3, 2), 1).sample(rng=rng).data
    value, vectors = rank_one(tensor, steps=100)
    tries = [stats.uniform_direction(n).rvs(100_000, random_state=rng) for n in tensor.shape]
    best = np.einsum("ijk,ri,rj,rk->r", tensor, *tries).max()
    assert best - 1e-4 <= value <= 1.01 * best
    assert np.einsum("ijk,i,j,k", tensor, *vectors) == pytest.approx(value)


def test_triangle_sums_match_a_loop():
    matrix = GOE(9).sample(rng=0).data
    np.fill_diagonal(matrix, 0)
    for members in (None, np.array([1, 4, 5, 8])):
        pairs = list(combinations(range(9) if members is None else members, 2))
        slow = [sum(matrix[i, j] * matrix[j, k] * matrix[k, i] for j, k in pairs) for i in range(9)]
        np.testing.assert_allclose(triangle_sums(matrix, members), slow)


def test_the_chernoff_rate_bounds_an_exact_tail():
    ones, size, drawn = 10, 200, 20
    row = (np.arange(size) < ones) - ones / size
    for hits in range(2, 11):
        rate = chernoff_rate(row[None], hits / drawn - ones / size)
        assert stats.hypergeom.sf(hits - 1, size, ones, drawn) <= math.exp(-drawn * rate) < 1


@pytest.mark.parametrize("beta", [1.1, 2, 100])
def test_a_matrixs_strength_inverts_the_known_limits(beta):
    strength, overlaps = spike_behind(20 * (beta + 1 / beta), [400, 400])
    assert strength / 20 == pytest.approx(beta)
    assert overlaps[0] ** 2 == pytest.approx(1 - beta**-2)


def test_the_log_determinant_matches_the_eigenvalues():
    matrix = GOE(30).sample(rng=0).data
    slow = 30 * 0.25 / 2 - np.log(1.25 - 0.5 * np.linalg.eigvalsh(matrix)).sum()
    assert log_determinant(matrix, 0.5) == pytest.approx(slow)


def test_symmetry_is_seen_through_rounding_gaps_and_in_some_modes_only():
    rng = np.random.default_rng(0)
    matrix, stack = GOE(20).sample(rng=rng).data, rng.random((5, 5, 5))
    assert twins(matrix * (1 + 1e-9 * rng.random((20, 20)))) == (0, 0)
    assert twins(np.where(np.tri(20), np.nan, matrix)) == (0, 0)
    assert twins(1e9 + rng.random((20, 20))) == (0, 1)
    assert twins(stack + stack.swapaxes(1, 2)) == (0, 1, 1)
