"""The quantities of both papers as functions. Nothing here is random.

Each says whether it is exact, approximate, asymptotic or heuristic. Names load on first use, so that
`detect`, which needs a few of them, does not pay for the rest.
"""

from typing import TYPE_CHECKING

from planted.lazy import exports

if TYPE_CHECKING:
    from planted.theory.eigenvalue_test import eigenvalue_critical_value as eigenvalue_critical_value
    from planted.theory.eigenvalue_test import eigenvalue_power as eigenvalue_power
    from planted.theory.eigenvalue_test import weakest_spike as weakest_spike
    from planted.theory.harmonics import cycle_moment as cycle_moment
    from planted.theory.harmonics import kernel_eigenvalues as kernel_eigenvalues
    from planted.theory.harmonics import multiplicity as multiplicity
    from planted.theory.likelihood import likelihood_ratio as likelihood_ratio
    from planted.theory.likelihood import optimal_risk as optimal_risk
    from planted.theory.likelihood import risk_lower_bound as risk_lower_bound
    from planted.theory.likelihood import second_moment as second_moment
    from planted.theory.likelihood import second_moment_bound as second_moment_bound
    from planted.theory.moments import NoFormula as NoFormula
    from planted.theory.moments import low_degree_norm_squared as low_degree_norm_squared
    from planted.theory.moments import signed_moment as signed_moment
    from planted.theory.regimes import conditions as conditions
    from planted.theory.regimes import phase as phase
    from planted.theory.sphere import cap_mass as cap_mass
    from planted.theory.sphere import cap_threshold as cap_threshold
    from planted.theory.sphere import signed_triangle_moment as signed_triangle_moment
    from planted.theory.spike_likelihood import asymmetric_second_moment as asymmetric_second_moment
    from planted.theory.spike_likelihood import matrix_log_likelihood_ratio as matrix_log_likelihood_ratio
    from planted.theory.spike_likelihood import spectrum_log_likelihood_ratio as spectrum_log_likelihood_ratio
    from planted.theory.spike_likelihood import symmetric_second_moment as symmetric_second_moment
    from planted.theory.spike_likelihood import total_variation_bound as total_variation_bound
    from planted.theory.thresholds import asymmetric_rate as asymmetric_rate
    from planted.theory.thresholds import beta_2nd as beta_2nd
    from planted.theory.thresholds import lambda_2nd as lambda_2nd
    from planted.theory.thresholds import noise_norm as noise_norm
    from planted.theory.thresholds import optimal_limit_risk as optimal_limit_risk
    from planted.theory.thresholds import second_moment_limit as second_moment_limit
    from planted.theory.thresholds import spike_limits as spike_limits
    from planted.theory.thresholds import symmetric_rate as symmetric_rate
    from planted.theory.thresholds import trace_risk as trace_risk
    from planted.theory.thresholds import unfolding_squared_overlap as unfolding_squared_overlap
    from planted.theory.thresholds import unfolding_threshold as unfolding_threshold
    from planted.theory.triangle_test import largest_dimension as largest_dimension
    from planted.theory.triangle_test import smallest_group as smallest_group
    from planted.theory.triangle_test import triangle_critical_value as triangle_critical_value
    from planted.theory.triangle_test import triangle_gnm_moments as triangle_gnm_moments
    from planted.theory.triangle_test import triangle_null_cumulants as triangle_null_cumulants
    from planted.theory.triangle_test import triangle_planted_moments as triangle_planted_moments
    from planted.theory.triangle_test import triangle_power as triangle_power
    from planted.theory.triangle_test import triangle_power_bound as triangle_power_bound
    from planted.theory.triangle_test import triangle_risk as triangle_risk
    from planted.theory.triangle_test import triangle_risk_bound as triangle_risk_bound

_EXPORTS = {
    "sphere": ["cap_mass", "cap_threshold", "signed_triangle_moment"],
    "harmonics": ["cycle_moment", "kernel_eigenvalues", "multiplicity"],
    "moments": ["NoFormula", "low_degree_norm_squared", "signed_moment"],
    "triangle_test": [
        "largest_dimension",
        "smallest_group",
        "triangle_critical_value",
        "triangle_gnm_moments",
        "triangle_null_cumulants",
        "triangle_planted_moments",
        "triangle_power",
        "triangle_power_bound",
        "triangle_risk",
        "triangle_risk_bound",
    ],
    "likelihood": [
        "likelihood_ratio",
        "optimal_risk",
        "risk_lower_bound",
        "second_moment",
        "second_moment_bound",
    ],
    "regimes": ["conditions", "phase"],
    "thresholds": [
        "asymmetric_rate",
        "beta_2nd",
        "lambda_2nd",
        "noise_norm",
        "optimal_limit_risk",
        "second_moment_limit",
        "spike_limits",
        "symmetric_rate",
        "trace_risk",
        "unfolding_squared_overlap",
        "unfolding_threshold",
    ],
    "spike_likelihood": [
        "asymmetric_second_moment",
        "matrix_log_likelihood_ratio",
        "spectrum_log_likelihood_ratio",
        "symmetric_second_moment",
        "total_variation_bound",
    ],
    "eigenvalue_test": ["eigenvalue_critical_value", "eigenvalue_power", "weakest_spike"],
}
__getattr__, __dir__, __all__ = exports(__name__, _EXPORTS)
