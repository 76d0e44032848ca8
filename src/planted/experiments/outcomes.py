"""From what a detector returned to an `Outcome`, with its recovery judged against the truth."""

import math
from typing import Any

import numpy as np

from planted.engine.protocols import Finding
from planted.errors import InputError
from planted.experiments.replicates import Draw, Outcome
from planted.models.base import Truth
from planted.results import Result
from planted.searches.supplied import as_numbers, finite_statistic


def outcome(value: Any, draw: Draw, detector: str) -> Outcome:
    """Judge a number, a verdict, a `Finding`, a `Result`, or anything else with a `pvalue`."""
    if isinstance(value, bool | np.bool_):
        return Outcome(float(value), float(not value))
    pvalue = math.nan
    if hasattr(value, "pvalue"):
        pvalue = float(value.pvalue)
        if not 0 <= pvalue <= 1:
            raise InputError(f"{detector} must give a p-value between 0 and 1; got {pvalue}")
        value = _strongest(value, draw.sample.truth) if isinstance(value, Result) else -pvalue
    wanted = "a finite number, a bool, a Finding or a test's result"
    statistic = finite_statistic(value.statistic if isinstance(value, Finding) else value, detector, wanted)
    if not isinstance(value, Finding):
        return Outcome(statistic, pvalue)
    return Outcome(statistic, pvalue, _f1(value, draw.sample.truth), _overlap(value, draw.sample.truth))


def _strongest(result: Result, truth: Truth) -> Finding:
    if not len(truth.members):
        return Finding(-result.pvalue, factors=result.components[0].factors if result.components else [])
    if not result.groups:
        return Finding(-result.pvalue, members=[])
    first = result.groups[0]
    rivals = result.groups[first.opposes - 1].indices if first.opposes else []
    return Finding(-result.pvalue, first.indices + rivals, first.column_indices)


def _f1(finding: Finding, truth: Truth) -> float:
    """Rows and columns count together where both the truth and the finding have columns."""
    if finding.members is None or not len(truth.members):
        return math.nan
    sides = [(finding.members, truth.members)]
    if finding.columns is not None and truth.columns is not None:
        sides.append((finding.columns, truth.columns))
    sets = [(as_numbers(found), true) for found, true in sides]
    shared = sum(len(np.intersect1d(found, true)) for found, true in sets)
    return 2 * shared / sum(len(found) + len(true) for found, true in sets)


def _overlap(finding: Finding, truth: Truth) -> float:
    """The mean |cosine| over the modes, against the strongest spike."""
    if finding.factors is None or not truth.factors:
        return math.nan
    spike = truth.factors[int(np.argmax(np.abs(truth.strengths or [1])))]
    cosines = []
    for found, true in zip(finding.factors, spike, strict=False):
        if found is None:
            continue
        if np.shape(found) != true.shape:
            raise InputError(f"factors must list one vector a mode, of shape {true.shape}; got {np.shape(found)}")
        cosines.append(abs(true @ np.asarray(found)) / (float(np.linalg.norm(found)) or 1))
    return min(1.0, float(np.mean(cosines or 0)))
