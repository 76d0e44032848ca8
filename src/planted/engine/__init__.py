"""The one Monte Carlo loop: streams, workers, stopping and p-values."""

from planted.engine.calibration import Calibration, calibrate
from planted.engine.options import Options
from planted.engine.run import Progress, Run

__all__ = ["Calibration", "Options", "Progress", "Run", "calibrate"]
