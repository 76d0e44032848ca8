from .detectors import Detect as Detect, Finding as Finding
from .estimates import (
    Simulated as Simulated,
    estimate_log_likelihood_ratio as estimate_log_likelihood_ratio,
    estimate_low_degree_norm_squared as estimate_low_degree_norm_squared,
    estimate_signed_moment as estimate_signed_moment,
)
from .intervals import Estimate as Estimate
from .papers import reproduce as reproduce
from .performance import Power as Power
from .power_study import power as power
from .sweep_table import read_sweep as read_sweep
from .sweeps import sweep as sweep
