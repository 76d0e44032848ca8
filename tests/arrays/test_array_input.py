"""Odd input gives an answer or a clear refusal, and one seed gives one answer."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra import numpy as arrays
from tolerance import most_false_alarms

import planted
from planted import InputError, models


def detect(values, **options):
    return planted.detect(planted.Array(np.asarray(values, dtype=float)), **{"rng": 0, "jobs": 1, **options})


@given(
    arrays.arrays(
        float,
        arrays.array_shapes(min_dims=2, max_dims=3, max_side=7),
        elements=st.floats(-1e300, 1e300) | st.sampled_from([0.0, 1.0, np.nan]),
    )
)
def test_any_small_array_gets_a_pvalue_or_a_refusal(values):
    before = values.copy()
    try:
        result = detect(values, resamples=19)
    except InputError:
        return
    assert 0 < result.pvalue <= 1
    assert result.detected == bool(result.groups or result.components)
    assert result.reach.text
    np.testing.assert_array_equal(values, before)


@given(st.integers(0, 1000), st.floats(-200, 200), st.floats(-1e3, 1e3))
def test_units_do_not_matter(seed, power, shift):
    values = models.SpikedMatrix(20, 15, 2).sample(rng=seed).data
    plain, moved = (detect(x, test="eigenvalue").tests[0] for x in (values, (values - 2000 - shift) * 10**power))
    assert moved.statistic == pytest.approx(plain.statistic, rel=1e-4)


@pytest.mark.parametrize(
    "values",
    [np.ones((9, 9)), np.full((4, 5, 6), np.nan), np.tile(np.arange(10), (6, 1)), [[1, 2]], np.eye(2, 5)],
)
def test_an_array_with_nothing_to_test_says_so(values):
    result = detect(values)
    assert result.pvalue == 1
    assert "Nothing could have been found" in result.reach.text


def test_noiseless_low_rank_gives_its_rank():
    rng = np.random.default_rng(0)
    components = detect(rng.standard_normal((30, 2)) @ rng.standard_normal((2, 40))).components
    assert len(components) == 2
    assert all(np.isfinite(component.strength) for component in components)


def test_labels_and_positions_survive_dropped_rows():
    sample = models.PlantedSubmatrix(60, 80, 15, 20, 4).sample(rng=0)
    values = np.r_[np.full((1, 80), np.nan), np.ones((1, 80)), sample.data]
    names = np.array([f"row {i}" for i in range(-2, 60)], dtype=object)
    result = planted.detect(planted.Array(values, (names, None)), variables="none", rng=0)
    assert set(result.groups[0].members) == {f"row {i}" for i in sample.truth.members}
    assert result.labels == [names.tolist(), None]
    assert result.components[0].factors[0][:2] == [0, 0]
    assert any("(2) are left out" in note for note in result.notes)


def test_the_answer_does_not_depend_on_the_workers():
    values = models.SpikedTensor(12, 3).sample(rng=0).data
    one, two = (detect(values, jobs=jobs) for jobs in (1, 2))
    assert (one.tests, one.components) == (two.tests, two.components)


def test_max_groups_shortens_the_list_and_changes_nothing_else():
    values = models.SpikedGOE(100, 9, (6, 4)).sample(rng=0).data
    assert detect(values, max_groups=1).components == detect(values).components[:1]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda r: r,
        lambda r: r.round(2),
        lambda r: r - np.eye(60),
        lambda r: r * np.outer(np.arange(60), np.arange(60)),
    ],
)
def test_a_correlation_matrix_needs_its_samples(spoil):
    matrix = spoil(np.corrcoef(np.random.default_rng(0).standard_normal((60, 40))))
    with pytest.raises(InputError, match="--samples N"):
        detect(matrix)
    assert "40 independent Gaussian samples" in detect(matrix, samples=40).notes[0]


@pytest.mark.parametrize(("variables", "samples"), [(12, 4), (20, 20), (30, 90), (50, 500), (100, 4)])
def test_a_rounded_triangle_of_correlations_is_refused_or_holds_the_level(variables, samples):
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(40):
        triangle = np.corrcoef(rng.standard_normal((variables, samples))).round(2)
        triangle[np.triu_indices(variables)] = np.nan
        with suppress(InputError):
            alarms += detect(triangle).detected
    assert alarms <= most_false_alarms(40)


def test_independent_entries_that_pass_for_correlations_are_tested_as_the_message_says():
    values = models.SpikedGOE(60, 3).sample(rng=0).data / 4
    np.fill_diagonal(values, 0)
    with pytest.raises(InputError, match="independent=True"):
        detect(values)
    assert detect(values, independent=True).components


NOISE = models.GOE(12).sample(rng=0).data
GAP = np.where(np.eye(12, k=3) + np.eye(12, k=-3), np.nan, 1)


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (NOISE * GAP, {"known_noise": True}, r"cell at \(0, 3\)"),
        (np.corrcoef(NOISE) * GAP, {"samples": 12}, r"cell at \(0, 3\)"),
        (NOISE[:5], {"samples": 50}, "symmetric"),
        (NOISE[:5], {"test": "geometry"}, "symmetric"),
        (NOISE, {"test": "trace"}, "known_noise"),
        (NOISE, {"test": "log-determinant", "known_noise": True}, "give beta"),
        (NOISE, {"test": "log-determinant", "known_noise": True, "beta": 1.5}, "between 0 and 1"),
        (NOISE, {"test": "unfolding"}, "must be one of"),
        (NOISE, {"beta": 0.5}, "does not apply"),
        (NOISE, {"size": 12}, "size must be"),
        (NOISE.reshape(3, 4, 12), {"size": 2}, "does not apply to a tensor"),
    ],
)
def test_refusals_say_what_is_wrong(values, options, message):
    with pytest.raises(InputError, match=message):
        detect(values, **options)
