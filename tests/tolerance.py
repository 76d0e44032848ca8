"""Bounds on counts of random events, from binomial quantiles."""

from scipy.stats import binom


def most_false_alarms(trials, alpha=0.05):
    """A test that holds its level exceeds this count once in a thousand studies."""
    return binom.ppf(0.999, trials, alpha)


def fewest_successes(trials, rate):
    """A method that succeeds at `rate` falls below this count once in a thousand studies."""
    return binom.ppf(0.001, trials, rate)
