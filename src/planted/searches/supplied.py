"""A user's own statistic or search, given data as the user knows it and checked on every draw."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from planted import registry
from planted.counting.residual import Indices
from planted.engine.protocols import Candidate, Finding
from planted.errors import InputError
from planted.nulls import Ensemble
from planted.nulls.supplied import shape_of


@dataclass(frozen=True, eq=False)
class SuppliedSearch:
    """`test` is a `Search`, or a function of the data that returns a number or a `Finding`.

    A function with a parameter `rng` gets the same stream for the data and for each draw, which keeps it a fixed
    function of its input.
    """

    test: Any
    name: str
    seed: int

    def candidates(self, data: Any, null: Any) -> list[Candidate]:
        data = null.labelled(data) if isinstance(null, Ensemble) else data.copy()
        sides = shape_of(data)[:2]
        if hasattr(self.test, "candidates"):
            found = list(self.test.candidates(data, null))
            if not found or not all(isinstance(each, Candidate) for each in found):
                raise InputError(f"{self.name} must give a list of one or more planted.Candidate; got {found!r}")
        else:
            value = self.test(data, rng=np.random.default_rng(self.seed)) if takes_rng(self.test) else self.test(data)
            found = [self._candidate(value, sides) if isinstance(value, Finding) else Candidate(self.name, value)]
        return [self._checked(each, sum(sides)) for each in found]

    def _candidate(self, finding: Finding, sides: tuple[int, ...]) -> Candidate:
        if finding.members is None:
            return Candidate(self.name, finding.statistic)
        members = self._numbers(finding.members, sides[0])
        if finding.columns is not None and len(sides) > 1:
            members = np.r_[members, sides[0] + self._numbers(finding.columns, sides[1])]
        return Candidate(self.name, finding.statistic, members)

    def _checked(self, candidate: Candidate, n: int) -> Candidate:
        statistic = finite_statistic(candidate.statistic, self.name, "a finite number or a Finding")
        members = None if candidate.members is None else self._numbers(candidate.members, n)
        return replace(candidate, statistic=statistic, members=members)

    def _numbers(self, members: Any, n: int) -> Indices:
        numbers = as_numbers(members)
        if len(numbers) and (numbers.dtype.kind not in "iu" or numbers[0] < 0 or numbers[-1] >= n):
            raise InputError(f"{self.name} must name members by their numbers, from 0 to {n - 1}, or by a mask")
        return numbers.astype(np.intp)


def supplied_search(test: Any, seed: int) -> SuppliedSearch | None:
    """The search for a user's `test`, or for a registered detector that has one. None for a plan's own tests."""
    if not isinstance(test, str):
        return SuppliedSearch(test, registry.name_of(test), seed)
    entry = registry.detector(test)
    return SuppliedSearch(registry.load(entry.search), test, seed) if entry and entry.search else None


def finite_statistic(value: Any, detector: str, wanted: str) -> float:
    if not isinstance(value, Real | np.bool_) or not math.isfinite(value):
        shown = value if isinstance(value, Real) else f"a {type(value).__name__}"
        raise InputError(f"{detector} must return {wanted}; got {shown}")
    return float(value)


def as_numbers(members: Any) -> Indices:
    """Sorted row numbers, from numbers or a mask."""
    members = np.asarray(list(members))
    return np.flatnonzero(members) if members.dtype == bool else np.unique(members)


def takes_rng(function: Callable[..., Any]) -> bool:
    try:
        return "rng" in inspect.signature(function).parameters
    except ValueError:  # Compiled functions may have no signature.
        return False
