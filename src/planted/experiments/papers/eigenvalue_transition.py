"""The top eigenvalue of a spiked GOE matrix leaves the noise at beta = 1."""

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from planted import theory
from planted.experiments.papers.study import COLOURS, MARKERS, Study, panels, points, power_axis
from planted.models import SpikedGOE

_BETAS = np.linspace(0.4, 2, 17).round(2)


def measure(study: Study) -> pl.DataFrame:
    sizes = [30, 100] if study.quick else [100, 500, 10_000]
    values = study.sweep("values", SpikedGOE, {"n": sizes, "beta": _BETAS}, "top-eigenvalue", draws=2000)
    vectors = study.sweep("vectors", SpikedGOE, {"n": sizes[:2], "beta": _BETAS}, "top-eigenvector", draws=60)
    return pl.concat([values, vectors]).drop("others")


def draw(table: pl.DataFrame) -> Figure:
    figure, (top, overlap, power) = panels("Top eigenvalue", "Its eigenvector", "Its test", height=2.7)
    betas = np.linspace(_BETAS[0], _BETAS[-1], 161).round(4)
    limits = [theory.spike_limits(beta) for beta in betas]
    top.plot(betas, [limit.top for limit in limits], color="black", label=r"$n\to\infty$")
    overlap.plot(betas, [limit.squared_overlaps[0] ** 0.5 for limit in limits], color="black")
    power.plot([betas[0], 1, 1, betas[-1]], [0.05, 0.05, 1, 1], color="black")
    for series, ((n,), rows) in enumerate(table.group_by("n", maintain_order=True)):
        values, vectors = (rows.filter(detector=name) for name in ("top-eigenvalue", "top-eigenvector"))
        top.plot(values["beta"], values["statistic_mean"], MARKERS[series], color=COLOURS[series], label=f"$n={n}$")
        points(overlap, vectors["beta"], vectors, "overlap", series)
        points(power, values["beta"], values, "power", series)
        power.plot(betas, [theory.eigenvalue_power(n, beta) for beta in betas], color=COLOURS[series])
    top.set(ylabel=r"mean of $\lambda_1$")
    top.legend(loc="upper left")
    overlap.set(ylabel=r"mean of $|\langle\hat{v},v\rangle|$", ylim=(-0.02, 1.03))
    power_axis(power)
    for axes in top, overlap, power:
        axes.set(xlabel=r"strength $\beta$", xticks=[0.5, 1, 1.5, 2])
    return figure
