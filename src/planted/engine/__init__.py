"""The one Monte Carlo loop: protocols, streams, workers, stopping and p-values."""

from planted.engine.calibration import Calibration, calibrate
from planted.engine.comparison import Comparison, compare, conclude
from planted.engine.options import Options
from planted.engine.protocols import Candidate
from planted.engine.run import Progress, Run

__all__ = ["Calibration", "Candidate", "Comparison", "Options", "Progress", "Run", "calibrate", "compare", "conclude"]
