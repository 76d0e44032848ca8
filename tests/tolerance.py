"""Bounds on counts of random events, from binomial quantiles."""

from scipy.stats import binom


def most_false_alarms(trials, alpha=0.05):
    """A test that holds its level exceeds this count once in a thousand studies."""
    return binom.ppf(0.999, trials, alpha)


def assert_level(*settings, alpha=0.05):
    """Each setting lists its null draws' verdicts. Pooled, they must catch twice the level 9 times in 10."""
    trials = sum(map(len, settings))
    assert binom.sf(most_false_alarms(trials, alpha), trials, 2 * alpha) >= 0.9, "too few draws to catch a wrong level"
    counts = [int(sum(alarms)) for alarms in settings]
    assert sum(counts) <= most_false_alarms(trials, alpha), counts
    for count, alarms in zip(counts, settings, strict=True):
        assert count <= most_false_alarms(len(alarms), alpha), counts


def fewest_successes(trials, rate):
    """A method that succeeds at `rate` falls below this count once in a thousand studies."""
    return binom.ppf(0.001, trials, rate)
