"""P-values for the exact scans: a null draw counts if any of its sets reaches the observed maximum."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from planted.engine import Run, calibrate
from planted.graphs.describing import Finding, classify
from planted.graphs.exact import WORK_LIMIT, Best, TooMuchWorkError, densest_subgraph, triangle_scan
from planted.graphs.members import Vertices, strongest_component
from planted.graphs.nulls import Null
from planted.graphs.residual import Centring, Residual
from planted.results import Test


def exact_test(name: str, null: Null, size: int, q: float, run: Run) -> tuple[Test, Vertices, Finding]:
    """The test, the best set and its connected core. Signed triangles are centred at the density `q`."""
    scan: Callable[..., Best] = (
        partial(densest_subgraph, k=size) if name == "exact-dense" else partial(triangle_scan, k=size, q=q)
    )
    best = scan(null.observed)
    calibration = calibrate(1.0, partial(_reaches, scan, null, best.value), run, "null draws", affordable=99)
    test = replace(calibration.test(name, 0, null.name, size), statistic=best.value, z=None, null_distribution=[])
    residual = Residual.of(null.observed, Centring.of(null.probabilities, 12))
    return (
        test,
        best.vertices,
        classify(residual, strongest_component(residual, best.vertices), run.stream("shape")),
    )


def _reaches(scan: Callable[..., Best], null: Null, value: float, rng: np.random.Generator) -> float:
    try:
        return float(scan(null.draw(rng), reach=value, limit=WORK_LIMIT / 2).value > -np.inf)
    except TooMuchWorkError:
        return 1.0  # Undecided draws count against the finding, which can only raise the p-value.
