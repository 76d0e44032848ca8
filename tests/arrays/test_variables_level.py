"""Tables as people have them, with nothing in them, must not be a discovery."""

import runpy
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from tolerance import assert_level, fewest_successes, most_false_alarms

import planted
from planted.lowrank.cells import informative
from planted.lowrank.nuisance import prepare
from planted.lowrank.serial_modes import prewhitened

tables = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "arrays_tables.py")))


def alarms(draw, trials, refusals=(), **options):
    rng, found = np.random.default_rng(0), []
    for _ in range(trials):
        with suppress(*refusals):
            found.append(planted.detect(planted.Array(draw(rng)), rng=rng, jobs=1, **options).detected)
    return found


SPECTRUM = {"test": "eigenvalue", "resamples": 19}


def test_gaussian_noise_is_rejected_at_the_level_and_no_less():
    found = alarms(partial(tables.gaussian, (40, 8)), 600, **SPECTRUM)
    assert_level(found)
    assert sum(found) >= fewest_successes(600, 0.05)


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
    assert_level(*(alarms(draw, 65, **SPECTRUM) for draw in draws))


BATCHES = [f"batch {row % 6}" for row in range(24)]


def test_rows_in_time_order_and_residuals_of_a_regression():
    series = [partial(tables.autoregressive, shape, phi) for shape in [(80, 8), (25, 60)] for phi in (0.4, 0.9, 1)]
    series += [partial(tables.autoregressive, (80, 8), [0, 0.95]), partial(tables.moving_average, (60, 20))]
    series += [partial(tables.filtered_noise, shape, [], [0] * 6 + [0.7]) for shape in [(80, 8), (30, 100)]]
    batches = partial(tables.without_batch_means, (24, 200), 6)
    residuals = [batches, partial(tables.transposed, batches), partial(tables.regressed, (20, 90), 6)]
    assert_level(
        *(alarms(draw, 24, **SPECTRUM) for draw in series),
        *(alarms(partial(tables.autoregressive, (25, 5, 6), phi), 10, resamples=19) for phi in (0.5, 1)),
        *(alarms(draw, 60, **SPECTRUM) for draw in residuals),
        *(alarms(partial(tables.in_batches, (24, p), 6), 80, covariates=BATCHES, **SPECTRUM) for p in (10, 100)),
    )


def test_walks_along_a_tensors_mode_are_differenced_and_no_other_mode_is_filtered():
    rng = np.random.default_rng(0)
    for _ in range(15):
        fit = prepare(informative(tables.autoregressive((40, 8, 10), 1, rng)))[0]
        assert prewhitened(fit, rng)[1] == {0: 1.0}


def test_batches_are_found_unless_they_are_given():
    assert alarms(partial(tables.in_batches, (24, 100), 6), 3, **SPECTRUM) == [True] * 3


def test_distances_and_incomplete_covariances_are_refused_or_hold_the_level():
    draws = [partial(tables.distances, 40, dimension, "euclidean") for dimension in (3, 50, 1000)]
    for function in (tables.hollow_covariances, tables.correlations_less_a_pair):
        draws += [partial(function, 30, samples) for samples in (10, 100, 2000)]
    counts = [sum(alarms(draw, 10, [planted.InputError], test="eigenvalue")) for draw in draws]
    assert max(counts) <= most_false_alarms(10), counts


@pytest.mark.parametrize("law", ["lognormal", "poisson"])
def test_a_large_named_group_in_skewed_noise(law):
    assert sum(alarms(partial(tables.skewed_symmetric, 600, law), 4, group=range(200))) <= most_false_alarms(4)


def test_a_users_statistic_is_calibrated_on_shuffles():
    def largest_correlation(values):
        return np.triu(np.corrcoef(values.T), 1).max()

    assert_level(alarms(partial(tables.unlike_units, (30, 5)), 600, test=largest_correlation, resamples=19))
    values = np.random.default_rng(0).exponential(size=(50, 5))
    values[:, 1] += values[:, 0] * 2
    result = planted.detect(planted.Array(values), test=largest_correlation, rng=0)
    assert (result.pvalue, result.null, result.accuracy) == (0.005, "shuffled variables", "exact")
