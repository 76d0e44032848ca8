"""What it costs to name a set, which every search pays for."""

from typing import Any

from scipy import special


def log_choose(n: Any, k: Any) -> Any:
    """The log of the number of ways to choose k of n, for numbers or arrays."""
    return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)
