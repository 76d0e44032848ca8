import json
import tracemalloc

import numpy as np
import pytest
from scipy import stats
from tolerance import fewest_successes, most_false_alarms

import planted
from planted import InputError, models, registry, theory
from planted.engine import Run
from planted.experiments import Detect, Finding
from planted.experiments.performance import assess

GEOMETRY = models.PlantedGeometry(n=120, k=36, d=8, q=0.3)


def noise(rng):
    return rng.standard_normal(20)


def shifted(rng):
    return rng.standard_normal(20) + 0.5


def test_triangle_test_agrees_with_theory():
    mean, variance = theory.triangle_planted_moments(120, 36, 8, 0.3)
    result = planted.power(GEOMETRY, threshold=theory.triangle_critical_value(120, 0.3), rng=0, jobs=1)
    assert result.detector == "triangles"
    assert abs(result.statistics.mean() - mean) < 4 * np.sqrt(variance / 1000)
    assert fewest_successes(1000, 0.05) <= 1000 * result.level.value <= most_false_alarms(1000)
    assert result.power.value >= fewest_successes(1000, theory.triangle_power(120, 36, 8, 0.3)) / 1000


def test_workers_do_not_change_the_draws():
    one, two = (planted.power(GEOMETRY, draws=60, rng=3, jobs=jobs).to_dict() for jobs in (1, 2))
    assert json.dumps(one, allow_nan=False) == json.dumps(two)
    assert planted.power(GEOMETRY, draws=30, rng=3).statistics.tolist() == one["statistics"][:30]


@pytest.mark.parametrize("shift", [0.5, 2.0, 3.5])
def test_intervals_cover_the_truth(shift):
    rng, studies, draws = np.random.default_rng(0), 400, 200
    power = stats.norm.sf(stats.norm.isf(10 / 201) - shift)
    truth = {
        "power": power,
        "auc": stats.norm.cdf(shift / np.sqrt(2)),
        "least_risk": 2 * stats.norm.sf(shift / 2),
    }
    covered = dict.fromkeys(truth, 0)
    for _ in range(studies):
        rows = np.full((2, draws, 4), np.nan)
        rows[:, :, 0] = rng.standard_normal((2, draws)) + np.array([[0], [shift]])
        result = assess(*rows, Run(0), noise, "mean")
        for name, value in truth.items():
            covered[name] += getattr(result, name).low <= value <= getattr(result, name).high
    assert min(covered.values()) >= fewest_successes(studies, 0.95)


def test_ties_do_not_inflate_the_level():
    result = planted.power(shifted, lambda x: float(x[0] > 1), null=noise, draws=200, rng=0)
    assert (result.level.value, result.power.value) == (0, 0)
    level, power, _ = result.roc()
    assert (level[[0, -1]].tolist(), power[[0, -1]].tolist()) == ([0, 1], [0, 1])
    assert np.trapezoid(power, level) == pytest.approx(result.auc.value)


def test_own_detectors_may_give_verdicts_or_pvalues():
    def t_test(x):
        return stats.ttest_1samp(x, 0, alternative="greater")

    settings = {"null": noise, "draws": 100, "rng": 0, "jobs": 1}
    by_pvalue = planted.power(shifted, t_test, **settings)
    by_verdict = planted.power(shifted, lambda x: t_test(x).pvalue <= 0.05, **settings)
    assert (by_pvalue.level, by_pvalue.power) == (by_verdict.level, by_verdict.power)
    assert by_pvalue.power.value >= fewest_successes(100, 0.69) / 100
    assert by_pvalue.risk.value == pytest.approx(by_pvalue.level.value + 1 - by_pvalue.power.value)


def test_a_random_detector_gets_its_own_stream():
    first, second = (planted.power(noise, lambda x, rng: rng.random(), null=noise, draws=40, rng=1) for _ in "ab")
    assert first.statistics.tolist() == second.statistics.tolist()
    assert len({*first.statistics, *first.null_statistics}) == 80


def test_recovery_is_judged_against_the_truth():
    def half_of_the_members(matrix):
        sums = matrix.sum(axis=1)
        return Finding(sums.max(), members=np.argsort(-sums)[:5], factors=[-1.0 * (sums > sums.max() / 2)])

    result = planted.power(models.HiddenClique(40, 10, shift=100), half_of_the_members, draws=20, rng=0)
    assert (result.f1.value, result.overlap.value) == pytest.approx((2 / 3, 1))
    assert planted.power(GEOMETRY, draws=20, rng=0).f1 is None


STRONG = {
    "triangles": models.PlantedGeometry(80, 50, 2),
    "edges": models.PlantedDense(80, 50, 0.9),
    "largest-degree": models.PlantedClique(80, 50),
    "top-eigenvalue": models.PlantedClique(80, 30),
    "top-eigenvector": models.SpikedGOE(60, 3),
    "trace": models.SpikedGOE(20, 12),
    "log-determinant": models.SpikedGOE(60, 3),
    "spectral-likelihood": models.HiddenClique(60, 20),
    "top-vectors": models.SpikedMatrix(40, 60, 3),
    "tensor-power": models.SpikedTensor(12, 5),
    "message-passing": models.HiddenClique(150, 30),
}
RECOVERING = {"top-eigenvector", "top-vectors", "tensor-power", "message-passing"}


@pytest.mark.parametrize("name", [each.name for each in registry.DETECTORS if each.statistic])
def test_each_statistic_finds_a_strong_plant(name):
    model = STRONG[name]
    result = planted.power(model, name, draws=60, rng=0, jobs=1)
    assert result.power.value >= fewest_successes(60, 0.99) / 60
    recovery = result.f1 or result.overlap
    assert recovery.value > 0.85 if name in RECOVERING else recovery is None


def test_the_likelihood_ratio_has_the_optimal_risk():
    result = planted.power(models.SpikedGOE(60, 0.7), "spectral-likelihood", threshold=0, draws=400, rng=0, jobs=1)
    assert result.risk.low < theory.optimal_limit_risk(0.7) < result.risk.high < 1


def test_detect_is_a_detector():
    model = models.PlantedGeometry(100, 50, 2)
    result = planted.power(model, Detect(null="density", size="k", resamples=19), draws=4, rng=0)
    assert result.detector == "detect:null=density,resamples=19,size=k"
    assert result.power.value == 1
    assert result.f1.value > 0.9
    assert planted.power(models.SpikedMatrix(50, 60, 4), "detect", draws=3, rng=0).overlap.value > 0.9


def test_any_test_of_detect_is_a_detector_by_its_name():
    result = planted.power(models.PlantedClique(40, 15, 0.2), "dense", draws=2, rng=0, jobs=1)
    assert (result.detector, result.power.value, result.threshold) == ("dense", 1, None)


def test_memory_holds_the_statistics_and_no_samples():
    peaks = []
    for draws in 20, 20, 320:
        tracemalloc.start()
        planted.power(models.SpikedGOE(60, 1), np.trace, draws=draws, rng=0, jobs=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 300 * 400  # A sample takes 28,800 bytes.


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (models.PlantedGeometry, {}, "needs its parameters"),
        (shifted, {}, "null="),
        (GEOMETRY, {"detector": "triangle"}, "one of auto, triangles"),
        (GEOMETRY, {"detector": "detect:sise=4"}, "an option of detect"),
        (GEOMETRY, {"detector": "detect:size=kk"}, "a parameter of planted-geometry"),
        (GEOMETRY, {"draws": 10}, "at least 19"),
        (GEOMETRY, {"detector": lambda graph: np.nan}, "finite number"),
        (GEOMETRY, {"detector": lambda graph: [1]}, "got a list"),
        (GEOMETRY, {"detector": lambda graph: True, "threshold": 1, "draws": 2}, "does not apply"),
        (models.SpikedGOE(9, 1), {"detector": "triangles"}, "gives graphs"),
        (models.SpikedTensor(9, 1), {"detector": "trace"}, "symmetric matrices"),
    ],
)
def test_refusals(model, options, message):
    with pytest.raises(InputError, match=message):
        planted.power(model, **options)
