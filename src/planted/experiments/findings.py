"""From what a detector returned to an `Outcome`, with its recovery judged against the truth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from planted.engine.power import Draw, Outcome
from planted.errors import InputError
from planted.models.base import Truth
from planted.results import Result


@dataclass(frozen=True)
class Finding:
    """What a detector may return to have its recovery measured.

    `statistic` is larger for more evidence. `members` and `columns` are row and column numbers.
    `factors` has one vector a mode; modes that are None or left off the end are not judged.
    """

    statistic: float
    members: ArrayLike | None = None
    columns: ArrayLike | None = None
    factors: Sequence[ArrayLike | None] | None = None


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
    statistic = value.statistic if isinstance(value, Finding) else value
    if not isinstance(statistic, Real) or not math.isfinite(statistic):
        shown = statistic if isinstance(statistic, Real) else f"a {type(statistic).__name__}"
        raise InputError(f"{detector} must return a finite number, a bool, a Finding or a test's result; got {shown}")
    if not isinstance(value, Finding):
        return Outcome(float(statistic), pvalue)
    return Outcome(float(statistic), pvalue, _f1(value, draw.sample.truth), _overlap(value, draw.sample.truth))


def _strongest(result: Result, truth: Truth) -> Finding:
    if not len(truth.members):
        return Finding(-result.pvalue, factors=result.components[0].factors if result.components else [])
    if not result.groups:
        return Finding(-result.pvalue, members=[])
    return Finding(-result.pvalue, result.groups[0].indices, result.groups[0].column_indices)


def _f1(finding: Finding, truth: Truth) -> float:
    """Rows and columns count together where both the truth and the finding have columns."""
    if finding.members is None or not len(truth.members):
        return math.nan
    sides = [(finding.members, truth.members)]
    if finding.columns is not None and truth.columns is not None:
        sides.append((finding.columns, truth.columns))
    sets = [(_numbers(found), true) for found, true in sides]
    shared = sum(len(np.intersect1d(found, true)) for found, true in sets)
    return 2 * shared / sum(len(found) + len(true) for found, true in sets)


def _numbers(found: Any) -> Any:
    found = np.asarray(list(found))
    return np.flatnonzero(found) if found.dtype == bool else np.unique(found)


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
