"""The factors and blocks of a table of variables must be found, whatever else is in it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from scipy import signal, sparse
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score
from tolerance import fewest_successes

import planted
from planted.lowrank import variables

CASES = Path(__file__).parent / "cases"


def detect(values, **options):
    return planted.detect(planted.Array(values), **{"rng": 0, "jobs": 1, **options})


def factors(shape, rank, size, rng):
    return size * rng.normal(size=(shape[0], rank)) @ rng.normal(size=(rank, shape[1]))


def blocks(result):
    return [(sorted(group.indices), sorted(group.column_indices)) for group in result.groups]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("name", "case"), json.loads((CASES / "expected.json").read_text()).items())
def test_small_files(name, case):
    result = planted.detect(CASES / name, rng=0, **case.get("with", {}))
    assert len(result.components) == case["components"]
    assert result.input["shape"] == case.get("shape", result.input["shape"])


def test_a_general_factor_is_signal_and_is_named(rng):
    values = 0.7 * rng.normal(size=(500, 1)) + 0.7 * rng.normal(size=(500, 10))
    result = detect(values)
    (component,) = result.components
    assert component.variance_share == pytest.approx(np.linalg.eigvalsh(np.corrcoef(values.T))[-1] / 10, abs=0.01)
    assert any("general factor" in note for note in result.notes)
    assert not detect(values, variables="none").detected
    assert detect(values.T, variables="rows").components[0].factors == component.factors[::-1]


def test_iris():
    assert detect(load_iris().data).components[0].variance_share > 2 / 3


def test_two_of_three_columns_and_a_mode_of_length_one(rng):
    values = rng.normal(size=(5000, 3))
    values[:, 1] = values[:, 0] + 0.1 * values[:, 1]
    assert detect(values).pvalue < 0.01
    assert detect(values[:, :, None]).pvalue == detect(values).pvalue


def test_a_weak_spike_is_found_as_often_as_by_parallel_analysis(rng):
    def top(values):
        return np.linalg.eigvalsh(np.corrcoef(values.T))[-1]

    threshold = np.quantile([top(rng.normal(size=(60, 12))) for _ in range(1000)], 0.95)
    tables = [rng.normal(size=(60, 12)) + factors((60, 12), 1, 0.35, rng) for _ in range(60)]
    theirs = np.mean([top(values) > threshold for values in tables])
    assert 0.3 < theirs < 0.9
    assert sum(detect(values, test="eigenvalue").detected for values in tables) >= fewest_successes(60, theirs)


def test_a_block_is_found_beside_the_components(rng):
    values = rng.normal(size=(200, 500)) + factors((200, 500), 3, 0.5, rng)
    assert not detect(values).groups
    values[:15, :30] += 2
    result = detect(values)
    assert blocks(result) == [(list(range(15)), list(range(30)))]
    assert len(result.components) == 4


def test_heavy_tailed_factors_are_no_blocks(rng):
    values = rng.normal(size=(100, 200)) + rng.standard_t(4, (100, 3)) @ rng.standard_t(4, (3, 200))
    assert not detect(values).groups


def test_treatments_that_take_turns_are_not_taken_for_a_season(rng):
    for _ in range(5):
        assert detect(rng.normal(size=(96, 200)) + 0.4 * np.tile(rng.normal(size=(12, 200)), (8, 1))).components


def test_a_block_of_counts_among_zeros(rng):
    values = rng.poisson(0.01, (200, 300))
    values[:15, :15] = rng.poisson(50, (15, 15))
    assert blocks(detect(values)) == [(list(range(15)), list(range(15)))]


@pytest.mark.parametrize(("ground", "rate", "shape"), [(0.01, 50, (15, 15)), (3, 33, (30, 120))])
def test_a_block_of_counts_is_never_taken_for_a_depth(ground, rate, shape, rng):
    for _ in range(100):
        values = rng.poisson(ground, (200, 300))
        values[: shape[0], : shape[1]] = rng.poisson(rate, shape)
        assert variables.prepare_variables(planted.Array(values), "columns", None).depth is None


@pytest.mark.parametrize("wild", [999999, 1e20, -1e300])
def test_a_wild_cell_is_named_and_changes_nothing(wild, rng):
    values = rng.normal(size=(100, 40)) + factors((100, 40), 1, 0.5, rng)
    (clean,) = detect(values).components
    values[7, 3] = wild
    result = detect(values)
    (component,) = result.components
    assert abs(np.dot(component.factors[0], clean.factors[0])) > 0.999
    assert any("row 7, column 3" in note for note in result.notes)
    assert abs(result.denoised()[7, 3]) < 5


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_no_columns_unit_changes_a_verdict_count_or_score(seed):
    rng = np.random.default_rng(seed)
    values = rng.standard_t(5, (60, 12)) + factors((60, 12), 2, 0.8, rng)
    plain = detect(values, resamples=39)
    moved = detect((values + rng.normal(0, 100, 12)) * 10 ** rng.uniform(-6, 6, 12), resamples=39)
    assert moved.pvalue == pytest.approx(plain.pvalue, rel=1e-3)
    for ours, theirs in zip(moved.components, plain.components, strict=True):
        assert ours.factors[0] == pytest.approx(theirs.factors[0], abs=1e-5)
        assert ours.variance_share == pytest.approx(theirs.variance_share)


@pytest.mark.parametrize("phi", [0.5, 0.9, 1])
def test_two_factors_in_time_series_count_as_two(phi, rng):
    def count():
        noise = signal.lfilter([1], [1, -phi], rng.normal(size=(150, 30)), axis=0)
        return len(detect(noise + factors((150, 30), 2, 1, rng), test="eigenvalue", resamples=39).components)

    assert sum(count() == 2 for _ in range(6)) >= fewest_successes(6, 0.95)


def test_rows_sorted_by_class_keep_their_factors(rng):
    values = rng.normal(size=(90, 40)) + np.repeat(rng.normal(size=(3, 40)), 30, axis=0)
    assert len(detect(values).components) == len(detect(values, independent=True).components) == 2


def test_covariates_are_matched_by_label_and_leave_the_factor(rng):
    age, hidden = rng.normal(50, 10, 80), rng.normal(size=80)
    values = rng.normal(size=(80, 20)) + np.outer(age, rng.normal(size=20)) + np.outer(hidden, rng.normal(size=20))
    names = [f"person {row}" for row in range(80)]
    covariates = pd.DataFrame({"age": age}, index=names).iloc[::-1]
    (component,) = planted.detect(pd.DataFrame(values, index=names), covariates=covariates, rng=0).components
    assert abs(np.corrcoef(component.factors[0], hidden)[0, 1]) > 0.95


@pytest.mark.parametrize("kind", ["columns", "rows", "symmetric", "tensor"])
def test_the_denoised_array_is_near_the_truth_in_the_datas_units(kind, rng):
    u, v, scales = rng.normal(size=120), rng.normal(size=120), 10 ** rng.uniform(-1, 1, 120)
    if kind == "tensor":
        truth, spread = 40 + 3 * np.einsum("i,j,k", u[:20], v[:15], u[-10:]), np.full((20, 15, 10), 2.0)
    elif kind == "symmetric":
        truth, spread = 40 + 3 * np.outer(u, u), np.full((120, 120), 2.0)
    else:
        truth, spread = (np.outer(u[:90], v) + 100) * scales, np.tile(scales, (90, 1))
    noise = rng.normal(size=truth.shape)
    values = truth + spread * ((noise + noise.T) / 2**0.5 if kind == "symmetric" else noise)
    if kind == "rows":
        values, truth, spread = values.T, truth.T, spread.T
    result = detect(values, **({"variables": kind} if kind in ("columns", "rows") else {}))
    assert np.mean(((result.denoised() - truth) / spread) ** 2) < 0.06
    assert np.mean(((result.means() - truth) / spread) ** 2) > 0.5
    scale = np.einsum(*(part for mode, vector in enumerate(result.scales()) for part in (vector, [mode])))
    assert np.median(scale / spread) == pytest.approx(1, abs=0.05)


def test_sparse_counts_give_the_answer_of_dense_ones(rng, monkeypatch):
    kinds = np.exp(rng.normal(0, 0.8, (3, 400)))[rng.integers(3, size=600)]
    counts = rng.poisson(kinds * rng.lognormal(-3, 1, 400) * rng.lognormal(0, 0.4, (600, 1)))
    dense = detect(counts, test="eigenvalue")
    monkeypatch.setattr(variables, "_LARGEST_DENSE", 0)
    held = detect(sparse.csr_array(counts))
    assert len(held.components) == len(dense.components) == 2
    for ours, theirs in zip(held.components, dense.components, strict=True):
        assert np.dot(ours.factors[0], theirs.factors[0]) > 0.999
    assert any("These are counts" in note for note in held.notes)


@pytest.mark.parametrize("first", [None, 0, 30], ids=["any samples", "with a factor in common", "half of a class"])
def test_a_block_in_khans_tumours(first, real_data, rng):
    genes = np.loadtxt(real_data / "matrices/Khan_xtrain.csv", delimiter=",", skiprows=1)
    rows = np.sort(rng.choice(63, 10, replace=False)) if first is None else first + np.arange(10)
    columns = np.sort(rng.choice(2308, 60, replace=False))
    genes[np.ix_(rows, columns)] += 3 * genes.std(axis=0)[columns]
    found_rows, found_columns = blocks(detect(genes))[0]
    assert found_rows == rows.tolist()
    assert len(np.setxor1d(found_columns, columns)) < 12


def test_a_block_keeps_its_lower_columns(rng):
    values = rng.normal(size=(200, 300))
    values[:20, :40] += np.linspace(1.5, 5, 40)
    assert blocks(detect(values)) == [(list(range(20)), list(range(40)))]


def test_the_market_comes_first_and_its_bad_days_are_no_block(real_data):
    result = planted.detect(real_data / "matrices/sp500_log_returns.csv.gz", rng=0, resamples=19)
    assert not result.groups
    market, *sectors = result.components
    assert market.variance_share == pytest.approx(0.22, abs=0.01)
    assert min(market.factors[1]) > 0
    assert len(sectors) >= 5


def test_the_personality_items_and_each_of_their_scales(real_data):
    items = pd.read_csv(real_data / "matrices/bfi_items.csv", index_col=0)
    assert 5 <= len(planted.detect(items, rng=0, resamples=39).components) <= 7
    assert all(planted.detect(items.filter(like=scale), rng=0, resamples=39).components for scale in "ACENO")


def test_three_cell_lines(real_data):
    counts = pd.read_csv(real_data / "matrices/sc_celseq2.count.csv.gz", index_col=0).iloc[::10]
    lines = pd.read_csv(real_data / "matrices/sc_celseq2.metadata.csv.gz", index_col=0).loc[counts.columns]
    result = planted.detect(counts, variables="rows", test="eigenvalue", rng=0, resamples=19)
    points = np.array([component.factors[1] for component in result.components[:2]]).T
    assert adjusted_rand_score(lines.cell_line_demuxlet, KMeans(3, n_init=5, random_state=0).fit_predict(points)) > 0.9
