from .harmonics import (
    cycle_moment as cycle_moment,
    kernel_eigenvalues as kernel_eigenvalues,
    multiplicity as multiplicity,
)
from .likelihood import (
    likelihood_ratio as likelihood_ratio,
    optimal_risk as optimal_risk,
    risk_lower_bound as risk_lower_bound,
    second_moment as second_moment,
    second_moment_bound as second_moment_bound,
)
from .moments import (
    NoFormula as NoFormula,
    low_degree_norm_squared as low_degree_norm_squared,
    signed_moment as signed_moment,
)
from .regimes import conditions as conditions, phase as phase
from .signed_triangles import (
    largest_dimension as largest_dimension,
    smallest_group as smallest_group,
    triangle_critical_value as triangle_critical_value,
    triangle_gnm_moments as triangle_gnm_moments,
    triangle_null_cumulants as triangle_null_cumulants,
    triangle_planted_moments as triangle_planted_moments,
    triangle_power as triangle_power,
    triangle_power_bound as triangle_power_bound,
    triangle_risk as triangle_risk,
    triangle_risk_bound as triangle_risk_bound,
    triangle_statistic as triangle_statistic,
)
from .sphere import (
    cap_mass as cap_mass,
    cap_threshold as cap_threshold,
    signed_triangle_moment as signed_triangle_moment,
)
from .spike_likelihood import (
    asymmetric_second_moment as asymmetric_second_moment,
    matrix_log_likelihood_ratio as matrix_log_likelihood_ratio,
    spectrum_log_likelihood_ratio as spectrum_log_likelihood_ratio,
    symmetric_second_moment as symmetric_second_moment,
    total_variation_bound as total_variation_bound,
)
from .thresholds import (
    asymmetric_rate as asymmetric_rate,
    beta_2nd as beta_2nd,
    lambda_2nd as lambda_2nd,
    noise_norm as noise_norm,
    optimal_limit_risk as optimal_limit_risk,
    second_moment_limit as second_moment_limit,
    spike_limits as spike_limits,
    symmetric_rate as symmetric_rate,
    trace_risk as trace_risk,
    unfolding_squared_overlap as unfolding_squared_overlap,
    unfolding_threshold as unfolding_threshold,
)
from .top_eigenvalue import (
    eigenvalue_critical_value as eigenvalue_critical_value,
    eigenvalue_power as eigenvalue_power,
    weakest_spike as weakest_spike,
)
