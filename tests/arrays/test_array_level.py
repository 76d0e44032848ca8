"""Noise must not be a discovery."""

import runpy
from functools import partial
from pathlib import Path

import numpy as np
from tolerance import assert_level

import planted
from planted.models import GOE, SpikedMatrix, SpikedTensor

Noise = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "arrays_noise.py"))["Noise"]
LAWS = ["gaussian", "t4", "exponential", "poisson", "counts"]


def alarms(draw, trials, **options):
    rng = np.random.default_rng(0)
    return [planted.detect(planted.Array(draw(rng)), rng=rng, jobs=1, **options).detected for _ in range(trials)]


def test_matrices():
    shapes = [((20, 20), True), ((60, 25), False)]
    awkward = [
        Noise("exponential", (60, 60), True, offsets=True, gaps=True),
        Noise("far from zero", (400, 8)),
        Noise("sparse counts", (400, 10)),
        Noise("sparse counts", (60, 60), True, offsets=True, gaps=True),
        Noise("counts", (8, 6), spread=2, moved=False),
        lambda rng: np.c_[rng.normal(500, 100, (300, 5)), rng.poisson(2, (300, 15))],
        lambda rng: (rng.exponential(size=(200, 10)) + 3) * 10 ** rng.uniform(-4, 5, 10),
    ]
    diagonals = [
        partial(with_diagonal, Noise("gaussian", (30, 30), symmetric, spread=1, moved=False), diagonal)
        for diagonal in (0, 1, 1000, np.nan)
        for symmetric in (True, False)
    ]
    assert_level(
        *(alarms(Noise(law, *shape), 30, resamples=19) for law in LAWS for shape in shapes),
        *(alarms(draw, 14, resamples=19) for draw in awkward + diagonals),
        alarms(Noise("exponential", (40, 40), True), 80, group=range(6)),
        alarms(Noise("counts", (600, 600), True), 4),  # A small bias would always reject here.
    )


def with_diagonal(noise, diagonal, rng):
    values = 5 + noise(rng)
    np.fill_diagonal(values, diagonal)
    return values


def test_searches_that_are_calibrated_by_draws():
    shapes = [((9, 9, 9), True), ((12, 6, 7), False)]
    known = [
        (GOE(20), {"test": "log-determinant", "beta": 0.8}),
        (SpikedTensor(6, 0), {}),
        (SpikedTensor(6, 0), {"test": "unfolding"}),
    ]
    assert_level(
        *(alarms(Noise(law, *shape), 20, resamples=19) for law in [*LAWS, "sparse counts"] for shape in shapes),
        *(alarms(Noise(law, (40, 40), True), 30, test="geometry", resamples=19) for law in ("t4", "exponential")),
        *(alarms(partial(sampled, model), 100, known_noise=True, resamples=19, **options) for model, options in known),
    )


def sampled(model, rng):
    return model.sample(rng=rng).data


def test_limit_laws():
    known = [(GOE(20), "eigenvalue"), (GOE(20), "trace"), (SpikedMatrix(10, 30, 0), "auto")]
    assert_level(
        *(alarms(partial(sampled, model), 120, known_noise=True, test=test) for model, test in known),
        alarms(lambda rng: np.corrcoef(rng.standard_normal((10, 200))), 120, samples=200),
        alarms(lambda rng: np.corrcoef(rng.standard_normal((60, 20))), 120, samples=20),
    )
