"""Below L = sqrt(n) no test of eigenvalues finds the Gaussian hidden clique, but message passing does."""

import math

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from planted.experiments.papers.study import GREY, Study, panels, points, power_axis
from planted.models import HiddenClique

_LABELS = {
    "message-passing": "message passing",
    "top-eigenvalue": "top eigenvalue",
    "spectral-likelihood": "best test of the eigenvalues (eq. 21)",
}


def measure(study: Study) -> pl.DataFrame:
    n = 200 if study.quick else 2000
    shares = 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.15, 1.3
    grid = {"n": n, "k": [round(share * math.sqrt(n)) for share in shares]}
    draws = {"message-passing": 60, "top-eigenvalue": 2000, "spectral-likelihood": 200}
    return pl.concat(study.sweep(name, HiddenClique, grid, name, draws=draws[name]) for name in _LABELS)


def draw(table: pl.DataFrame) -> Figure:
    n = table["n"][0]
    figure, (power, members) = panels(f"Detection, $n={n}$", "Recovery by message passing", height=3.3)
    for series, (name, label) in enumerate(_LABELS.items()):
        rows = table.filter(detector=name)
        points(power, rows["k"] / np.sqrt(n), rows, "power", series, label=label, linestyle="-")
    rows = table.filter(detector="message-passing")
    points(members, rows["k"] / np.sqrt(n), rows, "f1", 0, linestyle="-")
    power_axis(power)
    members.set(ylabel="mean F1 of the members found", ylim=(-0.02, 1.03))
    for axes in power, members:
        axes.axvspan(math.e**-0.5, 1, color="#eeeeee", linewidth=0, zorder=0)
        axes.set(xlabel=r"clique size $L/\sqrt{n}$")
        above = axes.secondary_xaxis("top")
        above.set_xticks([math.e**-0.5, 1], [r"$L=\sqrt{n/e}$", r"$L=\sqrt{n}$"], fontsize=9)
        above.spines["top"].set_visible(False)
        above.tick_params(length=0, labelcolor=GREY)
    figure.legend(loc="outside lower center", ncols=3)
    return figure
