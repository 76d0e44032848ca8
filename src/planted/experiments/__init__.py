"""Measure any detector on any model, and simulate what the papers give no formula for.

Names load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from planted.experiments.detectors import Detect as Detect
    from planted.experiments.estimates import Simulated as Simulated
    from planted.experiments.estimates import estimate_log_likelihood_ratio as estimate_log_likelihood_ratio
    from planted.experiments.estimates import (
        estimate_low_degree_norm_squared as estimate_low_degree_norm_squared,
    )
    from planted.experiments.estimates import estimate_signed_moment as estimate_signed_moment
    from planted.experiments.findings import Finding as Finding
    from planted.experiments.grid import sweep as sweep
    from planted.experiments.intervals import Estimate as Estimate
    from planted.experiments.papers import reproduce as reproduce
    from planted.experiments.performance import Power as Power
    from planted.experiments.single import power as power
    from planted.experiments.table import read_sweep as read_sweep

_EXPORTS = {
    "single": ["power"],
    "grid": ["sweep"],
    "papers": ["reproduce"],
    "table": ["read_sweep"],
    "performance": ["Power"],
    "intervals": ["Estimate"],
    "detectors": ["Detect"],
    "findings": ["Finding"],
    "estimates": [
        "Simulated",
        "estimate_log_likelihood_ratio",
        "estimate_low_degree_norm_squared",
        "estimate_signed_moment",
    ],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
