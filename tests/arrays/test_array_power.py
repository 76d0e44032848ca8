"""What is there must be found, counted and described."""

import math

import numpy as np
import pytest
from scipy import stats
from tolerance import fewest_successes

import planted
from planted import models


def detect(values, **options):
    return planted.detect(planted.Array(values), rng=0, jobs=1, **options)


def f1(found, truth):
    return 2 * len(set(found) & set(truth)) / (len(found) + len(truth))


@pytest.mark.parametrize("known_noise", [False, True])
@pytest.mark.parametrize(
    "model",
    [
        models.SpikedGOE(200, 100, (-6, 3)),
        models.SpikedMatrix(100, 400, 100, (6, 3)),
        models.SpikedTensor(30, 100, others=(12, 6)),
        models.AsymmetricTensor((20, 30, 40), 100, (12, 6)),
    ],
    ids=lambda model: model.name,
)
def test_three_spikes_come_back_as_three(model, known_noise):
    sample = model.sample(rng=0)
    result = detect(sample.data, known_noise=known_noise, alpha=0.01)
    assert [c.strength for c in result.components] == pytest.approx(sample.truth.strengths, rel=0.12)
    for component, truths in zip(result.components, sample.truth.factors, strict=True):
        overlaps = [abs(np.dot(*pair)) for pair in zip(component.factors, truths, strict=True)]
        assert overlaps == pytest.approx(component.overlap, abs=0.04)
    assert 1 / 2 < result.components[0].variance_share < sum(c.variance_share for c in result.components) < 1
    assert not result.groups


def test_factors_are_in_the_datas_own_units():
    sample, scales = models.SpikedMatrix(150, 100, 20).sample(rng=0), np.linspace(1, 10, 150)
    (component,) = detect(sample.data * scales[:, None] * 40 + 7).components
    assert abs(np.corrcoef(component.factors[0], sample.truth.factors[0][0] * scales)[0, 1]) > 0.98
    assert component.strength == pytest.approx(20, rel=0.1)


def test_a_clique_below_the_spectral_threshold_is_found_and_recovered():
    found = 0
    for seed in range(6):
        sample = models.HiddenClique(1200, 33).sample(rng=seed)
        groups = detect(sample.data, test="block", max_groups=1).groups
        found += bool(groups) and f1(groups[0].members, sample.truth.members) >= 0.9
    assert found >= fewest_successes(6, 0.9)


@pytest.mark.parametrize("shift", [1.5, -1.5])
def test_a_rectangular_block_has_rows_columns_and_means(shift):
    sample = models.PlantedSubmatrix(200, 500, 12, 30, shift).sample(rng=0)
    (group,) = detect(sample.data * (200 * 500) ** 0.25 + 10).groups
    assert min(f1(group.members, sample.truth.members), f1(group.columns, sample.truth.columns)) > 0.9
    assert (group.observed["mean"], group.expected["mean"]) == pytest.approx((10 + shift, 10), abs=0.25)


@pytest.mark.parametrize("shift", [5, 30, 1e4])
@pytest.mark.parametrize("law", [stats.norm, stats.expon, lambda loc: stats.poisson(2 + loc)])
def test_a_third_of_the_rows_is_never_taken_for_a_nuisance(law, shift):
    sample = models.GeneralHiddenClique(90, 30, law(loc=shift), law(loc=0)).sample(rng=0)
    assert f1(detect(sample.data).groups[0].members, sample.truth.members) > 0.95


def test_raised_counts_are_not_taken_for_louder_rows():
    model = models.GeneralHiddenClique(300, 30, stats.poisson(0.55), stats.poisson(0.05))
    found = sum(detect(model.sample(rng=seed).data, test="eigenvalue").detected for seed in range(8))
    assert found >= fewest_successes(8, 0.95)


def test_a_block_of_most_rows_is_not_reported_as_its_complement():
    sample = models.HiddenClique(120, 80, 3).sample(rng=0)
    assert sorted(detect(sample.data).groups[0].members) == sample.truth.members.tolist()


def test_two_blocks_are_two_groups():
    values = models.GOE(300).sample(rng=0).data * math.sqrt(300)
    values[:30, :30] += 2
    values[-20:, -20:] -= 2
    members = [sorted(group.members) for group in detect(values).groups]
    assert members == [list(range(30)), list(range(280, 300))]


def test_a_named_group_is_found_where_a_search_fails():
    sample = models.HiddenClique(200, 9).sample(rng=0)
    assert not detect(sample.data, test="block").detected
    (group,) = detect(sample.data, group=sample.truth.members).groups
    assert sorted(group.members) == sample.truth.members.tolist()


def test_a_given_size_is_the_groups_size():
    sample = models.HiddenClique(200, 20, 2).sample(rng=0)
    assert len(detect(sample.data, size=17).groups[0].members) == 17


def test_a_wishart_block_is_found_with_its_dimension():
    sample = models.PlantedWishart(250, 60, 4).sample(rng=0)
    group = detect(sample.data, test="geometry", resamples=19).groups[0]
    assert f1(group.members, sample.truth.members) > 0.9
    assert group.kind == "geometric"
    assert group.dimension_interval[0] <= 4 <= group.dimension_interval[1]


def test_a_weak_factor_shows_beside_a_strong_one_in_correlations():
    rng = np.random.default_rng(0)
    data = rng.standard_normal((80, 2)) * [4, 0.3] @ rng.standard_normal((2, 400)) + rng.standard_normal((80, 400))
    assert len(detect(np.cov(data), samples=400, alpha=0.01).components) == 2


@pytest.mark.parametrize(
    ("test", "risk"),
    [("trace", math.erfc(0.8 / 4)), ("log-determinant", math.erfc(math.log(1 / 0.36) ** 0.5 / 4))],
)
def test_the_papers_rules_have_their_risks(test, risk):
    rng, trials, errors = np.random.default_rng(0), 300, 0
    for beta in (0, 0.8) * trials:
        values = models.SpikedGOE(40, beta).sample(rng=rng).data
        result = detect(values, test=test, beta=0.8, known_noise=True, resamples=19)
        errors += result.tests[0].rejects != bool(beta)
    assert stats.binomtest(errors, 2 * trials, risk / 2).pvalue > 0.001


def test_the_log_determinant_test_finds_a_spike_far_above_its_tuning():
    values = models.SpikedGOE(100, 10).sample(rng=0).data
    assert detect(values, test="log-determinant", beta=0.95, known_noise=True, resamples=99).pvalue == 0.01


def test_many_spikes_above_a_noise_floor_all_come_back():
    first, *others = np.geomspace(30, 3, 31)
    values = models.SpikedGOE(300, first, tuple(others)).sample(rng=0).data
    assert len(detect(values, test="eigenvalue").components) == 31


def test_a_large_wishart_block_is_not_taken_for_a_covariance_matrix():
    assert detect(models.PlantedWishart(100, 50, 3).sample(rng=0).data).detected


def test_cosine_similarities_can_be_searched_for_their_geometry():
    points = models.Geometric(80, 3, 0.5).sample(rng=0).truth.positions
    result = detect(points @ points.T, test="geometry", resamples=19)
    assert result.groups[0].kind == "geometric"
    assert any("inner products" in note for note in result.notes)


def test_khans_tumours(real_data):
    genes = np.loadtxt(real_data / "matrices/Khan_xtrain.csv", delimiter=",", skiprows=1)
    classes = np.loadtxt(real_data / "matrices/Khan_ytrain.csv", skiprows=1).astype(int) - 1
    components = detect(genes).components
    assert 5 <= len(components) <= 20
    assert max(abs(np.corrcoef(c.factors[1], genes.mean(axis=0))[0, 1]) for c in components) < 0.5
    points, right = np.array([c.factors[0] for c in components]).T, 0
    for held in range(len(points)):  # Linear discriminant analysis, leaving one out.
        x, y = np.delete(points, held, axis=0), np.delete(classes, held)
        means = np.array([x[y == kind].mean(axis=0) for kind in range(4)])
        gaps = points[held] - means
        right += (gaps * np.linalg.solve(np.cov((x - means[y]).T), gaps.T).T).sum(axis=1).argmin() == classes[held]
    assert right >= 0.9 * len(points)
    assert not detect(np.random.default_rng(0).permuted(genes, axis=0)).detected


def test_schaefers_connectivity(real_data):
    path = real_data / "matrices/schaefer_200_mean_connectivity_matrix.csv"
    components = detect(np.loadtxt(path, delimiter=","), samples=1200).components
    assert 6 <= len(components) <= 20
    assert min(components[0].factors[0]) > 0


def test_the_serology_tensor(real_data):
    assert 1 <= len(detect(np.load(real_data / "matrices/COVID19_data.npy")).components) <= 4
