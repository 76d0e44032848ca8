"""The transformer, with scikit-learn and without."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.utils.estimator_checks import check_estimator

import planted


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    truth = (rng.normal(size=(300, 3)) @ rng.normal(size=(3, 40)) + 20) * (units := 10 ** rng.uniform(-2, 2, 40))
    return truth + rng.normal(size=truth.shape) * units, truth, units


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_passes_the_estimator_checks():
    results = check_estimator(planted.SignalPCA(), on_fail=None)
    assert len(results) > 40
    assert not [(each["check_name"], each["exception"]) for each in results if each["status"] == "failed"]


def test_new_rows_are_denoised_in_the_datas_units(table):
    values, truth, units = table
    pca = planted.SignalPCA().fit(values[:200])
    assert pca.n_components_ == 3
    assert np.mean(((pca.inverse_transform(pca.transform(values[200:])) - truth[200:]) / units) ** 2) < 0.15
    assert np.median(pca.scale_ / units) == pytest.approx(1, abs=0.05)
    np.testing.assert_allclose(planted.SignalPCA().fit_transform(values[:200] / units), pca.transform(values[:200]))


def test_missing_and_wild_cells_hardly_move_the_scores(table):
    values = table[0].copy()
    clean = planted.SignalPCA().fit_transform(values)
    values[::7, :8], values[5, 20] = np.nan, -1e9
    assert np.abs(planted.SignalPCA().fit_transform(values) - clean).max() < clean.std()


def test_scores_of_counts_do_not_follow_the_depth():
    rng = np.random.default_rng(0)
    depths, kinds = rng.lognormal(0, 0.5, 200), rng.integers(2, size=200)
    counts = rng.poisson(rng.lognormal(0, 0.5, (2, 300))[kinds] * depths[:, None])
    scores = planted.SignalPCA().fit_transform(sparse.csr_array(counts))
    assert scores.shape == (200, 1)
    assert abs(np.corrcoef(scores[:, 0], kinds)[0, 1]) > 0.98
    np.testing.assert_allclose(planted.SignalPCA().fit_transform(counts), scores, atol=1e-8)


def test_noise_has_no_components_unless_some_are_required():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 9))).add_prefix("x")
    assert planted.SignalPCA().fit_transform(noise).shape == (80, 0)
    scores = planted.SignalPCA(min_components=2).set_output(transform="pandas").fit_transform(noise)
    assert list(scores.columns) == ["signalpca0", "signalpca1"]


def test_it_works_without_scikit_learn():
    program = (
        "import sys; sys.modules['sklearn'] = None; import numpy, planted; rng = numpy.random.default_rng(0);"
        "print(planted.SignalPCA().fit_transform(rng.normal(size=(90, 1)) + rng.normal(size=(90, 8))).shape)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "(90, 1)"
