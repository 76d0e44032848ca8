"""From a fitted term's size to the strength of the spike behind it. Noise has unit variance throughout.

A spike's fitted size, its strength and each mode's overlap are all functions of one parameter t, by the
cavity equations. For matrices they reduce to beta + 1/beta and 1 - 1/beta^2. They are large-size limits.
"""

from collections.abc import Sequence

import numpy as np
from scipy import optimize

from planted.lowrank.multilinear import Reals


def spike_behind(size: float, sides: Sequence[int]) -> tuple[float, list[float]]:
    """The strength that gives a term of this `size`, and its factors' expected |cosines| with the truth."""
    lengths = np.maximum(np.asarray(sides, dtype=np.float64), 1)

    def reactions(t: float) -> Reals:
        return np.asarray(2 * lengths / (t + np.hypot(t, 2 * np.sqrt(lengths))))

    def excess(t: float) -> float:
        return float(t + reactions(t).sum() - size)

    scale = float(np.sqrt(lengths.max()))
    t = optimize.minimize_scalar(excess, bounds=(1e-4 * scale, 10 * len(sides) * scale), method="bounded").x
    if excess(t) < 0:
        t = optimize.brentq(excess, t, size)
    overlaps = np.sqrt(t * reactions(t) / lengths)
    return float(t / overlaps.prod()), overlaps.tolist()
