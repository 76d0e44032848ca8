"""E-values: evidence that holds however hard the data were searched, and needs no null draws.

Let q be any law for the cells inside a set S, and p the null's. Then q / p has mean 1 under the null, and so has its
average over all sets and settings of q under a prior. One term of that average is a lower bound on it:

    log e = log q(A_S) - log p(A_S) - (the cost of naming S) - (the cost of naming the setting)

By Markov's inequality min(1, 1 / e) is a p-value, whatever search produced S (Vovk and Wang, 2021). Everything here
is in nats, except for what `Evidence.log10` reports.
"""

import math
import sys
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from planted.engine.run import Run
from planted.results import Accuracy, Test
from planted.theory.counting import log_choose

CERTAIN = 1e6
"""Evidence from here up stands without draws. Letting it do so adds at most 1 / CERTAIN to the level."""

_MOST_DRAWS = 10_000
"""A level that needs more draws than this is tested by evidence alone, unless the user sets their number."""


class Evidence(NamedTuple):
    """log e, with all costs paid. It is `approximate` if the null's own law is only approximated in the ratio."""

    nats: float
    approximate: bool = False

    @classmethod
    def of(cls, test: Test) -> "Evidence | None":
        return None if test.log10_evalue is None else cls(test.log10_evalue * math.log(10), test.accuracy != "bound")

    @property
    def log10(self) -> float:
        return float(self.nats) / math.log(10)

    @property
    def pvalue(self) -> float:
        """min(1, 1 / e), and never rounded down to zero."""
        return max(math.exp(-max(self.nats, 0.0)), sys.float_info.min)

    @property
    def accuracy(self) -> Accuracy:
        return "approximate" if self.approximate else "bound"

    def certifies(self, alpha: float) -> bool:
        return self.nats >= math.log(max(CERTAIN, 1 / alpha))

    def fields(self, floor: float = 0.0) -> dict[str, Any]:
        """What a `Group` or a `Test` says when this is all that speaks for it. Its p-value is at least `floor`."""
        return {"pvalue": max(self.pvalue, floor), "log10_evalue": self.log10, "accuracy": self.accuracy}

    def test(self, name: str, statistic: float, null: str, size: int | None = None, z: float | None = None) -> Test:
        how = "evidence, approximate" if self.approximate else "evidence, a proved bound"
        return Test(name, statistic, z, calibration=how, null=null, size=size, **self.fields())


def naming_cost(n: Any, k: Any, least: int = 1) -> Any:
    """-log of the prior of one set of k among n, for k >= `least`: log C(n, k), and log(k (k + 1) / least) for k."""
    return log_choose(n, k) + np.log(k * (k + 1.0) / least)


def needs_draws(run: Run, *evidence: Evidence | None) -> bool:
    """Whether null draws decide the verdict: the user asked for them, or nothing is certified and they can be had.

    Pass every test's evidence, and None for a test that has none.
    """
    known = [each for each in evidence if each is not None]
    if run.resamples is not None or not known:
        return True
    return run.alpha * _MOST_DRAWS >= 1 and not any(each.certifies(run.alpha) for each in known)


def beside_draws(test: Test, evidence: Evidence | None) -> Test:
    """A test that draws decided, with its evidence for the record. Its p-value stays theirs."""
    return test if evidence is None else replace(test, log10_evalue=evidence.log10)
