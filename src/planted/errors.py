"""The one exception for bad input, and the checks that word it uniformly."""

import math
from collections.abc import Collection
from numbers import Integral, Real


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause and, where there is one, the fix."""


def _span(low: float, high: float) -> str:
    return f"at least {low:g}" if high == math.inf else f"between {low:g} and {high:g}"


def whole_number(name: str, value: object, low: float, high: float = math.inf) -> int:
    """Return `value` as an int in [low, high]. Floats such as 1e12 count as whole."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise InputError(f"{name} must be a whole number; got {value!r}")
    if not (isinstance(value, Integral) or float(value).is_integer()):
        raise InputError(f"{name} must be a whole number; got {value}")
    whole = int(value) if isinstance(value, Integral) else int(float(value))
    if not low <= whole <= high:
        raise InputError(f"{name} must be {_span(low, high)}; got {whole}")
    return whole


def real_number(
    name: str, value: object, low: float = -math.inf, high: float = math.inf, *, strict: bool = False
) -> float:
    """Return `value` as a finite float in [low, high], or in (low, high) if `strict`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number; got {value!r}")
    number = float(value)
    if not low <= number <= high or (strict and number in (low, high)):
        rule = f"above {low:g}" if strict and high == math.inf else "strictly " * strict + _span(low, high)
        raise InputError(f"{name} must be {rule}; got {number:g}")
    return number


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """Return `value` if it is among `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; got {value!r}")
    return value
