"""Arrays with nothing hidden in them, of the kinds that people bring."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

LAWS = {
    "gaussian": lambda rng, scales: scales * rng.standard_normal(scales.shape),
    "t4": lambda rng, scales: scales * rng.standard_t(4, scales.shape),
    "exponential": lambda rng, scales: scales * rng.exponential(size=scales.shape),
    "poisson": lambda rng, scales: scales * rng.poisson(3, scales.shape),
    "counts": lambda rng, scales: rng.poisson(20 * scales),
    "sparse counts": lambda rng, scales: rng.poisson(0.05 * scales),
    "signs": lambda rng, scales: scales * rng.choice([-1, 1], scales.shape),
    "lognormal": lambda rng, scales: scales * rng.lognormal(size=scales.shape),
    "far from zero": lambda rng, scales: scales * rng.normal(50, 1, scales.shape),
}
"""Each takes the product of the slices' scales, which multiplies the noise or, for counts, the rate."""


@dataclass(frozen=True)
class Noise:
    """Independent cells from `law`, with each mode's scales spread `spread`-fold.

    `moved` rescales and shifts the whole, and `offsets` gives each slice a mean of its own. `gaps` makes a
    tenth of the cells missing and two rows constant.
    """

    law: str
    shape: tuple[int, ...]
    symmetric: bool = False
    spread: float = 10
    moved: bool = True
    offsets: bool = False
    gaps: bool = False

    def __call__(self, rng):
        def along_modes(draw):
            return [draw(self.shape[0])] * len(self.shape) if self.symmetric else map(draw, self.shape)

        scales = along_modes(lambda n: self.spread ** rng.uniform(-0.5, 0.5, n))
        values = LAWS[self.law](rng, reduce(np.multiply.outer, scales)).astype(float)
        if self.offsets:
            values += reduce(np.add.outer, along_modes(lambda n: rng.normal(0, 3, n)))
        if self.gaps:
            values[rng.random(self.shape) < 0.1] = np.nan
            values[:2] = 1
        if self.symmetric:
            values = values[tuple(np.sort(np.indices(self.shape, dtype=np.int16), axis=0))]
        return 37.5 * values - 1000 if self.moved else values

    def __str__(self):
        flags = [name for name in ("symmetric", "moved", "offsets", "gaps") if getattr(self, name)]
        return ", ".join([" x ".join(map(str, self.shape)), self.law, f"scales {self.spread:g}-fold", *flags])
