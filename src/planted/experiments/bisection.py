"""Where power crosses a target as one parameter of a model moves."""

import math
from collections.abc import Generator
from typing import Any, NamedTuple

from planted.experiments.performance import Power

_PRECISION = 0.01
"""A bracket is narrow enough at this share of its ends' size."""


class Crossing(NamedTuple):
    """`at` is the hardest value tried whose power reaches the target, and `result` is measured there.

    Power is below the target at one of `low` and `high` and above it at the other, with 95% confidence
    each; an end is None if no value in the range showed that. If power does not cross the target in the
    range, `at` is None and `result` is measured at the end where power is nearest to it.
    """

    at: float | None
    low: float | None
    high: float | None
    result: Power


def bisect(start: float, stop: float, whole: bool, target: float) -> Generator[Any, Power, Crossing]:
    """Yield each value to try and take its result. Power may rise or fall with the value, but not both."""
    seen = {start: (yield start), stop: (yield stop)}
    weak, strong = sorted(seen, key=lambda value: seen[value].power.value)

    def bracket(measure: str) -> Generator[Any, Power, tuple[Any, Any]]:
        """Neighbouring values at which this measure of power misses the target and reaches it."""
        misses, reaches = weak, strong
        if getattr(seen[weak].power, measure) >= target:
            return None, weak
        if getattr(seen[strong].power, measure) < target:
            return strong, None
        while (middle := _between(misses, reaches, whole, abs(stop - start))) is not None:
            if middle not in seen:
                seen[middle] = yield middle
            if getattr(seen[middle].power, measure) >= target:
                reaches = middle
            else:
                misses = middle
        return misses, reaches

    misses, reaches = yield from bracket("value")
    surely_misses, _ = yield from bracket("high")
    _, surely_reaches = yield from bracket("low")
    low, high = (surely_misses, surely_reaches) if weak < strong else (surely_reaches, surely_misses)
    at = None if misses is None else reaches
    if at is None and seen[weak].power.high >= seen[strong].power.low:
        low = high = None  # Power is flat here, so the side on which it crosses is unknown.
    return Crossing(at, low, high, seen[misses if reaches is None else reaches])


def _between(a: float, b: float, whole: bool, span: float) -> float | None:
    positive = min(a, b) > 0
    if abs(a - b) <= (_PRECISION * min(a, b) if positive else _PRECISION**2 * span):
        return None
    middle = math.sqrt(a * b) if positive else (a + b) / 2
    middle = round(middle) if whole else float(f"{middle:.4g}")
    return middle if min(a, b) < middle < max(a, b) else None
