"""The one Monte Carlo loop: streams, workers, stopping and p-values."""

from planted.engine.calibration import Calibration, calibrate
from planted.engine.options import Options
from planted.engine.run import Progress, Run
from planted.engine.verdict import MORE_GROUPS, conclude

__all__ = ["MORE_GROUPS", "Calibration", "Options", "Progress", "Run", "calibrate", "conclude"]
