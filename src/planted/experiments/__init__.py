"""Measure any detector on any model, and simulate what the papers give no formula for.

Names load on first use.
"""

from typing import TYPE_CHECKING

from planted.lazy import exports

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
__getattr__, __dir__, __all__ = exports(__name__, _EXPORTS)
