"""Tables as people have them, with nothing in them, must not be a discovery."""

import runpy
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from tolerance import fewest_successes, most_false_alarms

import planted

tables = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "arrays_tables.py")))


def alarms(draw, trials, refusals=(), **options):
    rng, count = np.random.default_rng(0), 0
    for _ in range(trials):
        with suppress(*refusals):
            count += planted.detect(planted.Array(draw(rng)), rng=rng, jobs=1, **options).detected
    return count


def assert_level(draws, trials, **options):
    """Each setting alone, and all of them pooled, which catches a smaller excess."""
    counts = [alarms(draw, trials, **options) for draw in draws]
    assert max(counts) <= most_false_alarms(trials), counts
    assert sum(counts) <= most_false_alarms(trials * len(draws)), counts


SPECTRUM = {"test": "eigenvalue", "resamples": 19}


def test_gaussian_noise_is_rejected_at_the_level_and_no_less():
    count = alarms(partial(tables.gaussian, (40, 8)), 400, **SPECTRUM)
    assert fewest_successes(400, 0.05) <= count <= most_false_alarms(400)


def test_rare_values_codes_units_and_counts():
    draws = [
        partial(tables.rare_flags, 300, 6, 5),
        partial(tables.genotypes, (100, 30)),
        partial(tables.mostly_zero, (80, 80)),
        partial(tables.mostly_zero_sparse, (120, 40)),
        partial(tables.coded_gaps, (100, 20)),
        partial(tables.unlike_units, (30, 60)),
        partial(tables.ratings, (100, 10)),
        partial(tables.overdispersed_counts, (100, 8)),
        partial(tables.overdispersed_counts, (20, 300)),
    ]
    assert_level(draws, 40, **SPECTRUM)


def test_rows_in_time_order():
    draws = [partial(tables.autoregressive, shape, phi) for shape in [(80, 8), (25, 60)] for phi in (0.4, 0.9, 1)]
    draws += [partial(tables.autoregressive, (80, 8), [0, 0.95]), partial(tables.moving_average, (60, 20))]
    assert_level(draws, 20, **SPECTRUM)


def test_a_tensors_mode_in_time_order():
    assert_level([partial(tables.autoregressive, (25, 5, 6), phi) for phi in (0.5, 1)], 10, resamples=19)


def test_residuals_of_a_regression():
    batches = partial(tables.without_batch_means, (24, 200), 6)
    assert_level([batches, partial(tables.transposed, batches), partial(tables.regressed, (20, 90), 6)], 30, **SPECTRUM)


def test_covariates_are_allowed_for():
    batches = [f"batch {row % 6}" for row in range(24)]
    assert_level([partial(tables.in_batches, (24, p), 6) for p in (10, 100)], 40, covariates=batches, **SPECTRUM)
    assert alarms(partial(tables.in_batches, (24, 100), 6), 3, **SPECTRUM) == 3


def test_distances_and_incomplete_covariances_are_refused_or_hold_the_level():
    draws = [partial(tables.distances, 40, dimension, "euclidean") for dimension in (3, 50, 1000)]
    for function in (tables.hollow_covariances, tables.correlations_less_a_pair):
        draws += [partial(function, 30, samples) for samples in (10, 100, 2000)]
    assert_level(draws, 10, refusals=[planted.InputError], test="eigenvalue")


@pytest.mark.parametrize("law", ["lognormal", "poisson"])
def test_a_large_named_group_in_skewed_noise(law):
    assert_level([partial(tables.skewed_symmetric, 600, law)], 4, group=range(200))


def test_a_users_statistic_is_calibrated_on_shuffles():
    def largest_correlation(values):
        return np.triu(np.corrcoef(values.T), 1).max()

    assert_level([partial(tables.unlike_units, (30, 5))], 100, test=largest_correlation, resamples=19)
    values = np.random.default_rng(0).exponential(size=(50, 5))
    values[:, 1] += values[:, 0] * 2
    result = planted.detect(planted.Array(values), test=largest_correlation, rng=0)
    assert (result.pvalue, result.null, result.accuracy) == (0.005, "shuffled variables", "exact")
