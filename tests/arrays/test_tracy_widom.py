import numpy as np
import pytest
from scipy import stats

from planted.theory.tracy_widom import tracy_widom


def test_the_distribution_function_matches_the_prahofer_spohn_table():
    table = {-3: 0.06960011886736989, -1: 0.5837898955197323, 0: 0.8319080662029519, 3: 0.9982934803498806}
    np.testing.assert_allclose(tracy_widom.cdf(list(table)), list(table.values()), rtol=1e-10)


def test_the_far_tail_keeps_six_digits():
    table = {4: 2.203445e-04, 8: 8.045425e-09, 12: 1.976573e-14, 16: 5.137425e-21, 20: 1.875906e-28}
    np.testing.assert_allclose(tracy_widom.sf(list(table)), list(table.values()), rtol=5e-7)
    assert tracy_widom.logsf(1e8) == pytest.approx(-2 / 3 * 1e12)


def test_quantiles_and_moments_match_the_published_ones():
    quantiles = [0.4501432891, 0.9793160535, 2.0234492814]
    np.testing.assert_allclose(tracy_widom.ppf([0.9, 0.95, 0.99]), quantiles, rtol=1e-9)
    moments = [-1.2065335745820, 1.607781034581, 0.29346452408]
    np.testing.assert_allclose(tracy_widom.stats(moments="mvs"), moments, rtol=1e-9)
    assert tracy_widom.sf(tracy_widom.isf(1e-100)) == pytest.approx(1e-100, rel=1e-9, abs=0)


@pytest.mark.parametrize("seam", [-7.0, 12.0])
def test_the_tails_expansions_join_the_determinant(seam):
    for function in (tracy_widom.cdf, tracy_widom.sf, tracy_widom.pdf):
        assert function(seam - 1e-9) == pytest.approx(function(seam + 1e-9), rel=1e-5, abs=0)


def test_draws_follow_the_law():
    assert stats.kstest(tracy_widom.rvs(size=300, random_state=0), tracy_widom.cdf).pvalue > 0.001
