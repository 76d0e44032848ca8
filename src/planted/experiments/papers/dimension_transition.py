"""With k = n, geometry is lost at d of order n^3."""

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from scipy import special

from planted import theory
from planted.experiments.papers.study import COLOURS, Study, panels, points, power_axis
from planted.models import Geometric

_RATIOS = np.geomspace(1e-3, 10, 13)


def measure(study: Study) -> pl.DataFrame:
    sizes = (16, 32) if study.quick else (25, 50, 100, 200)
    models = [Geometric(n, round(ratio * n**3)) for n in sizes for ratio in _RATIOS]
    table = study.sweep("triangles", models, draws=1000)
    predicted = [theory.triangle_power(model.n, model.n, model.d, model.q) for model in models]
    return table.with_columns(predicted_power=pl.Series(predicted))


def draw(table: pl.DataFrame) -> Figure:
    figure, (raw, scaled) = panels("Signed-triangle test, $k=n$, $q=1/2$", "The same against $d/n^3$", sharey=True)
    ratios = np.geomspace(_RATIOS[0], _RATIOS[-1], 60)
    for series, ((n,), rows) in enumerate(table.group_by("n", maintain_order=True)):
        dimensions = (ratios * n**3).round()
        raw.plot(dimensions, [theory.triangle_power(n, n, d, 0.5) for d in dimensions], color=COLOURS[series])
        points(raw, rows["d"], rows, "power", series)
        points(scaled, rows["d"] / n**3, rows, "power", series, label=f"$n={n}$")
    separation = 8 * (2 * np.pi) ** -1.5 / np.sqrt(6 * ratios)  # T's mean over its spread, as n grows.
    scaled.plot(ratios, special.ndtr(separation + special.ndtri(0.05)), color="black", label=r"$n\to\infty$")
    scaled.legend(loc="upper right")
    for axes, label in (raw, "dimension $d$ (lines: from exact moments)"), (scaled, "$d/n^3$"):
        power_axis(axes)
        axes.set(xscale="log", xlabel=label)
        axes.label_outer()
    return figure
