import math
from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from planted import InputError, models
from planted.models.spiked import symmetrised


@pytest.mark.parametrize("order", [2, 3, 4])
def test_symmetrising_averages_over_every_order_of_the_modes(order):
    values = np.random.default_rng(0).standard_normal((3,) * order)
    slow = np.mean([values.transpose(modes) for modes in permutations(range(order))], axis=0)
    np.testing.assert_allclose(symmetrised(values), slow)


@pytest.mark.parametrize(
    ("model", "variance"),
    [
        (models.SpikedGOE(5, 1.5), 2 / 5),
        (models.SpikedTensor(4, 1.5, order=4), 2 / 4),
        (models.SpikedMatrix(4, 9, 1.5), 1 / 6),
        (models.AsymmetricTensor((2, 4, 8), 1.5), 1 / 4),
        (models.HiddenClique(9, 4, shift=2), 2 / 9),
        (models.PlantedSubmatrix(4, 9, 2, 3), 1 / 6),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_the_spike_and_the_noise_are_in_the_papers_units(model, variance):
    rng, along = np.random.default_rng(0), []
    for _ in range(1000):
        sample = model.sample(rng=rng)
        value = sample.data
        for vector in reversed(sample.truth.factors[0]):
            value = value @ vector
        along.append(value - sample.truth.strengths[0])
    assert stats.kstest(along, stats.norm(0, math.sqrt(variance)).cdf).pvalue > 0.001


def test_tridiagonal_spectra_follow_the_dense_law():
    model, rng = models.SpikedGOE(12, 1.2), np.random.default_rng(0)
    direct = np.array([model.spectrum(rng=rng) for _ in range(800)])
    dense = np.array([np.linalg.eigvalsh(model.sample(rng=rng).data)[::-1] for _ in range(800)])
    assert all(stats.ks_2samp(direct[:, rank], dense[:, rank]).pvalue > 0.001 for rank in (0, 1, 11))


def test_a_huge_matrixs_top_eigenvalue_follows_its_limits():
    from planted.theory.tracy_widom import tracy_widom

    rng, n = np.random.default_rng(0), 30_000
    tops = [(models.GOE(n).spectrum(1, rng=rng)[0] - 2) * n ** (2 / 3) for _ in range(300)]
    assert stats.kstest(tops, tracy_widom.cdf).pvalue > 0.001
    assert models.SpikedGOE(10**9, 1.5).spectrum(1, rng=rng)[0] == pytest.approx(1.5 + 1 / 1.5, abs=2e-4)


@pytest.mark.parametrize("d", [4, 10**9])
def test_a_wishart_block_keeps_the_variance_and_closes_triangles(d):
    n, k = 400, 300
    sample = models.PlantedWishart(n, k, d).sample(rng=0)
    block = sample.data[np.ix_(sample.truth.members, sample.truth.members)] * math.sqrt(n)
    np.fill_diagonal(block, 0)
    assert block.var() == pytest.approx(1, abs=0.25)
    assert np.trace(block @ block @ block) / k**3 / block.var() ** 1.5 == pytest.approx(d**-0.5, abs=0.02)


def test_the_general_clique_draws_from_its_two_laws():
    model = models.GeneralHiddenClique(30, 8, stats.uniform(5, 1), stats.uniform(0, 1))
    sample = model.sample(rng=0)
    inside = np.isin(np.arange(30), sample.truth.members)
    np.testing.assert_array_equal(sample.data > 2, np.outer(inside, inside))
    np.testing.assert_array_equal(sample.data, sample.data.T)
    assert model.null().sample(rng=0).data.max() < 1
    assert model.name not in models.MODELS


@pytest.mark.parametrize(
    "build",
    [
        lambda: models.HiddenClique(10, 11),
        lambda: models.SpikedMatrix(5, 5, -1),
        lambda: models.AsymmetricTensor((5,), 1),
        lambda: models.SpikedTensor(1000, 1, order=5).sample(),
        lambda: models.GeneralHiddenClique(10, 3, 0, 1),
    ],
)
def test_impossible_models_are_refused(build):
    with pytest.raises(InputError):
        build()
