"""Noise must not be a discovery."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from tolerance import most_false_alarms

import planted
from planted.models import GOE, SpikedMatrix, SpikedTensor

Noise = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "arrays_noise.py"))["Noise"]
LAWS = ["gaussian", "t4", "exponential", "poisson", "counts"]


def assert_level(draw, trials, **options):
    rng = np.random.default_rng(0)
    results = (planted.detect(planted.Array(draw(rng)), rng=rng, jobs=1, **options) for _ in range(trials))
    assert sum(result.detected for result in results) <= most_false_alarms(trials)


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize(("shape", "symmetric"), [((20, 20), True), ((90, 40), False)])
def test_matrices(law, shape, symmetric):
    assert_level(Noise(law, shape, symmetric), 30)


@pytest.mark.parametrize(
    "noise",
    [
        Noise("exponential", (60, 60), True, offsets=True, gaps=True),
        Noise("far from zero", (1000, 8)),
        Noise("sparse counts", (1000, 10)),
        Noise("sparse counts", (60, 60), True, offsets=True, gaps=True),
        Noise("counts", (8, 6), spread=2, moved=False),
    ],
    ids=str,
)
def test_awkward_matrices(noise):
    assert_level(noise, 20)


def test_a_large_matrix_where_a_small_bias_would_always_reject():
    assert_level(Noise("counts", (800, 800), True), 4)


@pytest.mark.parametrize("law", [*LAWS, "sparse counts"])
@pytest.mark.parametrize(("shape", "symmetric"), [((14, 14, 14), True), ((20, 8, 12), False)])
def test_tensors(law, shape, symmetric):
    assert_level(Noise(law, shape, symmetric), 12, resamples=19)


@pytest.mark.parametrize("law", ["t4", "exponential"])
def test_the_geometry_search(law):
    assert_level(Noise(law, (40, 40), True), 30, test="geometry", resamples=19)


@pytest.mark.parametrize("diagonal", [0, 1, 1000, np.nan])
@pytest.mark.parametrize("symmetric", [True, False])
def test_a_constant_or_missing_diagonal(diagonal, symmetric):
    noise = Noise("gaussian", (30, 30), symmetric, spread=1, moved=False)
    assert_level(lambda rng: np.where(np.eye(30), diagonal, 5 + noise(rng)), 12)


def test_columns_in_unlike_units():
    assert_level(lambda rng: np.c_[rng.normal(500, 100, (500, 5)), rng.poisson(2, (500, 15))], 15)
    assert_level(lambda rng: (rng.exponential(size=(200, 10)) + 3) * 10 ** rng.uniform(-4, 5, 10), 20)


@pytest.mark.parametrize(("variables", "samples"), [(10, 200), (60, 20)])
def test_correlations(variables, samples):
    assert_level(lambda rng: np.corrcoef(rng.standard_normal((variables, samples))), 60, samples=samples)


def test_a_named_group():
    assert_level(Noise("exponential", (40, 40), True), 80, group=range(6))


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (GOE(20), {}),
        (GOE(20), {"test": "trace"}),
        (GOE(20), {"test": "log-determinant", "beta": 0.8, "resamples": 19}),
        (SpikedMatrix(10, 30, 0), {}),
        (SpikedTensor(6, 0), {"resamples": 19}),
        (SpikedTensor(6, 0), {"test": "unfolding", "resamples": 19}),
    ],
    ids=str,
)
def test_known_noise(model, options):
    assert_level(lambda rng: model.sample(rng=rng).data, 60, known_noise=True, **options)
