"""The parts of the factor model, each against a slow, obvious twin."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import linalg, sparse, stats
from sklearn.decomposition import FactorAnalysis

import planted
from planted.lowrank.factor_model import FactorModel
from planted.lowrank.factor_residual import Residual
from planted.lowrank.serial import filtered, restricted_likelihoods, unfiltered
from planted.lowrank.spectral import singular_pairs
from planted.lowrank.storage import Dense, Sparse, projected
from planted.lowrank.variables import prepare_variables
from planted.nulls.noise import ResidualDraw


@given(st.integers(0, 1000), st.integers(3, 12), st.integers(3, 12))
def test_sparse_cells_less_a_product_act_as_the_dense_matrix(seed, n, p):
    rng = np.random.default_rng(seed)
    cells = rng.normal(size=(n, p)) * (rng.random((n, p)) < 0.4)
    left, right, rows, columns = rng.normal(size=(n, 2)), rng.normal(size=(p, 2)), rng.random(n), rng.random(p)
    down, across = np.linalg.qr(rng.normal(size=(n, 1)))[0], np.linalg.qr(rng.normal(size=(p, 1)))[0]
    slow = np.diag(rows) @ (cells - left @ right.T) @ np.diag(columns)
    slow = (np.eye(n) - down @ down.T) @ slow @ (np.eye(p) - across @ across.T)
    for matrix in (Dense(cells), Dense(np.asfortranarray(cells)), Sparse.of(sparse.csc_array(cells))):
        fast = projected(matrix.minus(left, right).scaled(rows, columns), down, across)
        np.testing.assert_allclose(fast.times(np.eye(p)), slow, atol=1e-12)
        np.testing.assert_allclose(fast.transposed_times(np.eye(n)), slow.T, atol=1e-12)
        np.testing.assert_allclose(fast.squares(1), (slow**2).sum(axis=1), atol=1e-12)
        np.testing.assert_allclose(fast.column_squares(rows), rows**2 @ slow**2, atol=1e-5)
        np.testing.assert_allclose(fast.row_squares(columns), slow**2 @ columns**2, atol=1e-5)
        assert singular_pairs(fast, 1)[0][0] == pytest.approx(np.linalg.norm(slow, 2), rel=1e-3)


@pytest.mark.parametrize("held", ["dense", "missing", "sparse"])
def test_shuffles_are_uniform(held):
    rng, cells = np.random.default_rng(0), np.tile([[1.0], [2.0], [0.0], [3.0]], 2400)
    if held == "sparse":
        draw = Sparse.of(sparse.csc_array(cells)).shuffled(rng).cells.toarray()
    else:
        draw = Dense(cells).shuffled(rng, cells == 0 if held == "missing" else None).cells
    counts = Counter(map(tuple, draw.T))
    assert {tuple(sorted(order)) for order in counts} == {(0, 1, 2, 3)}
    assert len(counts) == (6 if held == "missing" else 24)
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


def test_the_fit_is_that_of_maximum_likelihood_factor_analysis():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(3000, 2)) @ rng.normal(size=(2, 12)) + rng.normal(size=(3000, 12)) * np.linspace(1, 3, 12)
    fit = FactorModel.of(prepare_variables(planted.Array(values), "columns", None))
    fit = fit.extended(singular_pairs(fit.residual, 2)[1], 0.0)
    slow = FactorAnalysis(2, tol=1e-6, svd_method="lapack").fit(values)
    np.testing.assert_allclose(fit.spreads()[1] ** 2, slow.noise_variance_, rtol=0.03)


@pytest.mark.parametrize("lag", [1, 4])
def test_the_restricted_likelihood_is_that_of_the_contrasts(lag):
    rng = np.random.default_rng(0)
    values, basis = rng.normal(size=(15, 3)), np.linalg.qr(rng.normal(size=(15, 2)))[0]
    contrasts = linalg.null_space(basis.T)

    def slow(phi):
        covariance = contrasts.T @ linalg.toeplitz([phi ** (k // lag) * (k % lag == 0) for k in range(15)]) @ contrasts
        y = contrasts.T @ values
        return -np.linalg.slogdet(covariance)[1] / 2 - 13 / 2 * np.log((y * np.linalg.solve(covariance, y)).sum(axis=0))

    phis = np.array([-0.5, 0.3, 0.95])
    np.testing.assert_allclose(
        restricted_likelihoods(values, basis, phis, lag), [slow(phi) - slow(0.0) for phi in phis]
    )
    np.testing.assert_allclose(unfiltered(filtered(values, 0.7), 0.7), values)


def test_the_chernoff_bound_is_above_the_tail_of_the_shuffles():
    rng = np.random.default_rng(0)
    data = prepare_variables(planted.Array(rng.random((12, 60)) < 0.2), "columns", None)
    residual = Residual.of(FactorModel.of(data), rng)
    draw = ResidualDraw.of(residual)
    sizes = np.array([draw(rng) for _ in range(500)])
    for bound in (0.9, 0.1, 0.01):
        assert residual.bound(size := residual.size_at(bound)) == pytest.approx(bound, rel=1e-3)
        assert np.mean(sizes >= size) <= bound
