"""Arrays that hold nothing, for `calibration.py`."""

from functools import partial

import numpy as np
from arrays_noise import Noise
from common import Setting, sampled

import planted
from planted.models import GOE, SpikedMatrix, SpikedTensor

ORDINARY = ("gaussian", "t4", "exponential", "poisson")


def _array(draw, rng):
    return planted.Array(np.ascontiguousarray(draw(rng)))


def _correlations(variables, samples, rng):
    return np.corrcoef(rng.standard_normal((variables, samples)))


def _setting(draw, name=None, **options):
    name = ", ".join([name or str(draw), *(f"{key}={value}" for key, value in options.items())])
    return Setting(name, partial(_array, draw), options)


def settings():
    """Every null setting, cheapest first."""
    small = [((20, 20), True), ((20, 30), False), ((200, 200), True), ((500, 10), False)]
    found = [_setting(Noise(law, shape, symmetric)) for shape, symmetric in small for law in ORDINARY]
    for shape, symmetric in [((20, 20), True), ((100, 150), False)]:
        found += [_setting(Noise(law, shape, symmetric)) for law in ("counts", "lognormal", "far from zero")]
        found += [_setting(Noise("exponential", shape, symmetric, offsets=True, gaps=True))]
        found += [_setting(Noise("signs", shape, symmetric, spread=1))]
    found += [_setting(Noise("sparse counts", (200, 200), both, moved=False)) for both in (True, False)]
    for variables, samples in [(20, 30), (200, 100), (50, 1200)]:
        name = f"{variables} x {variables}, correlations"
        found += [_setting(partial(_correlations, variables, samples), name, samples=samples)]
    for model in (GOE(50), SpikedMatrix(20, 60, 0), SpikedTensor(12, 0)):
        found += [_setting(partial(sampled, model), repr(model), known_noise=True)]
    found += [_setting(Noise(law, (15, 15, 15), True)) for law in ("gaussian", "t4", "counts")]
    found += [_setting(Noise(law, (30, 8, 12))) for law in ("exponential", "poisson", "sparse counts")]
    found += [_setting(Noise(law, (60, 60), True), test="geometry") for law in ("gaussian", "exponential")]
    large = [Noise("gaussian", (60, 60, 60)), Noise("counts", (500, 2000)), Noise("exponential", (2000, 2000), True)]
    return found + [_setting(noise) for noise in large]
