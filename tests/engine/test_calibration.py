import threading

import numpy as np
import pytest
from tolerance import most_false_alarms

from planted.engine import Run, calibrate


def noise(rng):
    return rng.standard_exponential(6) * np.arange(1, 7)


@pytest.mark.parametrize("draws", [19, 99])
def test_pvalues_are_valid_at_every_level_with_many_scores_and_early_stopping(draws):
    rng = np.random.default_rng(0)
    pvalues = np.array([calibrate(noise(rng), noise, Run(seed), "x", affordable=draws).pvalue for seed in range(1000)])
    for level in (0.05, 0.1, 0.3, 0.6):
        assert (pvalues <= level).sum() <= most_false_alarms(1000, level)
    assert (pvalues <= 0.05).sum() > 25


def test_a_dull_observation_stops_early_and_a_striking_one_does_not():
    dull, striking = (calibrate(np.full(6, x), noise, Run(0), "x", affordable=999) for x in (0, 1000))
    assert (dull.stopped_early, dull.pvalue, len(dull.null)) == (True, 1, 51)
    assert (striking.stopped_early, striking.pvalue) == (False, 0.001)


def test_ties_and_rounding_make_no_discovery():
    assert calibrate(0.1 + 0.2, lambda rng: 0.3, Run(0), "x", affordable=19, least_spread=0.1).pvalue == 1


def test_a_score_that_is_not_a_number_gives_no_pvalue():
    with pytest.raises(FloatingPointError):
        calibrate(np.nan, lambda rng: rng.random(), Run(0), "x", affordable=19)


@pytest.mark.parametrize("alpha", [0.05, 0.01, 0.003, 1 / 3])
def test_there_are_always_enough_draws_to_reach_alpha(alpha):
    assert calibrate(9, lambda rng: rng.random(), Run(0, alpha), "x", affordable=1).pvalue <= alpha


def test_workers_do_not_change_the_draws():
    one, many = (calibrate(np.full(6, 6), noise, Run(3, jobs=jobs), "x", affordable=199) for jobs in (1, 4))
    assert np.array_equal(one.null, many.null)


def test_a_task_runs_meanwhile_or_else_once_it_is_asked_for():
    started, calls = threading.Event(), []
    with Run(0, jobs=2).meanwhile(lambda run: started.set() or run.jobs) as jobs:
        assert started.wait(60)
        assert (jobs(), jobs()) == (1, 1)
    with Run(0).meanwhile(calls.append) as result:
        assert not calls
        result(), result()
    assert len(calls) == 1
