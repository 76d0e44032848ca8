"""Arrays that hold nothing, for `calibration.py`."""

from functools import partial

import arrays_tables as tables
import numpy as np
from arrays_noise import Noise
from common import Setting, sampled

import planted
from planted.models import GOE, SpikedMatrix, SpikedTensor

ORDINARY = ("gaussian", "t4", "exponential", "poisson")


def _array(draw, rng):
    return planted.Array(draw(rng))


def _correlations(variables, samples, rng):
    return np.corrcoef(rng.standard_normal((variables, samples)))


def _setting(draw, name=None, **options):
    given = (f"{key}={value}" if isinstance(value, str | int) else key for key, value in options.items())
    return Setting(", ".join([name or str(draw), *given]), partial(_array, draw), options)


def _table(function, *parameters, **options):
    shown = (" x ".join(map(str, p)) if isinstance(p, tuple) else str(p) for p in parameters)
    return _setting(partial(function, *parameters), f"{function.__name__}({', '.join(shown)})", **options)


def tables_of_variables():
    shapes = [(100, 20), (300, 100), (30, 400)]
    found = [_table(tables.gaussian, shape) for shape in [*shapes, (2000, 3), (500, 500)]]
    found += [_table(tables.loud_rows, shape) for shape in [(3000, 8), (1000, 50), (40, 100)]]
    found += [_table(tables.rare_flags, *sizes) for sizes in [(1000, 20, 5), (150, 4, 12)]]
    found += [_table(tables.genotypes, shape) for shape in [(400, 60), (100, 500)]]
    found += [_table(tables.shuffled_digits, rows) for rows in (100, 1797)]
    found += [_table(tables.mostly_zero, shape) for shape in [(400, 400), (200, 60)]]
    found += [_table(tables.mostly_zero_sparse, shape) for shape in [(400, 400), (2500, 1700)]]
    for function in (tables.coded_gaps, tables.unlike_units, tables.ratings, tables.overdispersed_counts):
        found += [_table(function, shape) for shape in shapes]
    found += [_table(tables.without_batch_means, (24, 2000), 6), _table(tables.without_batch_means, (60, 70), 15)]
    found += [_table(tables.regressed, shape, count) for shape, count in [((30, 400), 8), ((100, 150), 20)]]
    found += [_table(tables.without_batch_means, (120, 30), 6)]
    found += [_table(tables.without_batch_means, (120, 40), 30, covariates=[f"batch {row // 4}" for row in range(120)])]
    residuals = partial(tables.transposed, partial(tables.without_batch_means, (24, 2000), 6))
    name = "without_batch_means(24 x 2000, 6), transposed"
    found += [_setting(residuals, name), _setting(residuals, name, variables="rows")]
    for shape in [(24, 300), (120, 30)]:
        found += [_table(tables.in_batches, shape, 6, covariates=[f"batch {row % 6}" for row in range(shape[0])])]
    return found


def series():
    shapes = [(200, 20), (40, 200), (300, 100)]
    found = [_table(tables.autoregressive, shape, phi) for shape in shapes for phi in (0.3, 0.9, 1, [0, 0.95])]
    found += [_table(tables.autoregressive, (20, 10), phi) for phi in (0.6, 1)]
    found += [_table(tables.moving_average, shape) for shape in shapes[:2]]
    kinds = [([0.9], []), ([], [1.2, -0.7]), ([], [0] * 6 + [0.7])]  # Smoothed, cyclic and weekly.
    found += [_table(tables.filtered_noise, shape, *kind) for shape in [(100, 12), (30, 300)] for kind in kinds]
    found += [_table(tables.some_walks, shape, walks) for shape, walks in [((100, 10), 2), ((40, 200), 12)]]
    return found + [
        _table(tables.autoregressive, shape, phi) for shape in [(40, 8, 10), (12, 15, 15)] for phi in (0.3, 0.9, 1)
    ]


def derived():
    """A refusal that says what is needed counts as no alarm."""
    sizes = [(30, 3), (100, 10), (100, 500), (40, 2000)]
    found = [_table(tables.distances, *size, "euclidean") for size in sizes]
    found += [_table(tables.distances, 100, 50, metric) for metric in ("sqeuclidean", "cityblock", "cosine")]
    sizes = [(20, 10), (100, 50), (100, 1000), (30, 3000)]
    found += [
        _table(function, *size)
        for function in (tables.hollow_covariances, tables.correlations_less_a_pair)
        for size in sizes
    ]
    for law in ("lognormal", "poisson"):
        found += [_table(tables.skewed_symmetric, n, law, group=range(n // 3)) for n in (150, 600)]
    return found


def settings():
    """Every null setting."""
    small = [((20, 20), True), ((20, 30), False), ((200, 200), True), ((500, 10), False)]
    found = [_setting(Noise(law, shape, symmetric)) for shape, symmetric in small for law in ORDINARY]
    for shape, symmetric in [((20, 20), True), ((100, 150), False)]:
        margins = {} if symmetric else {"variables": "none"}
        found += [_setting(Noise(law, shape, symmetric)) for law in ("counts", "lognormal", "far from zero")]
        found += [_setting(Noise("exponential", shape, symmetric, offsets=True, gaps=True), **margins)]
        found += [_setting(Noise("signs", shape, symmetric, spread=1))]
    found += [_setting(Noise("sparse counts", (200, 200), both, moved=False)) for both in (True, False)]
    found += tables_of_variables() + series() + derived()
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
