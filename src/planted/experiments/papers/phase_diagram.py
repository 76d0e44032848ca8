"""Figure 1 of the geometry paper, with measured power laid over it."""

import math

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Polygon

from planted import theory
from planted.experiments.papers.study import Study, panels
from planted.models import PlantedGeometry

_REGIONS: dict[str, tuple[str, list[tuple[float, float]]]] = {
    "easy": ("#cfe2f3", [(0.5, 0), (1, 0), (1, 3)]),
    "hard (conjectured)": ("#f8d3cd", [(0, 0), (0.5, 0), (0.75, 1.5)]),
    "impossible": ("#e6e6e6", [(0, 0), (0.75, 1.5), (1, 3), (1, 3.2), (0, 3.2)]),
}


def measure(study: Study) -> pl.DataFrame:
    n, stride = (100, 3) if study.quick else (1000, 1)
    sizes = [round(n**beta) for beta in np.linspace(1, 0.15, 18)[::stride]]
    dimensions = [round(n**alpha) for alpha in np.linspace(0.1, 3.1, 13)[::stride]]
    table = study.sweep("triangles", PlantedGeometry, {"n": n, "k": sizes, "d": dimensions}, draws=100)
    alphas, betas = (table[name].log(n).to_list() for name in "dk")
    return table.with_columns(
        dimension_exponent=pl.Series(alphas),
        size_exponent=pl.Series(betas),
        phase=pl.Series([theory.phase(a, min(b, 1)).name for a, b in zip(alphas, betas, strict=True)]),
    )


def draw(table: pl.DataFrame) -> Figure:
    n = table["n"][0]
    figure, (axes,) = panels("", height=4.2)
    axes.set_title(f"Signed-triangle test, $n={n}$, $q=1/2$, {table['draws'][0]} draws a point")
    _regions(axes)
    dimensions = np.unique(np.geomspace(1, n**3, 80).round()).tolist()
    reach = [(k, d) for d in dimensions if (k := theory.smallest_group(n, d, 0.5, power=0.5))]
    axes.plot(*(np.log(reach).T / math.log(n)), color="black", linestyle="--")
    dots = axes.scatter(
        table["size_exponent"], table["dimension_exponent"], 42, table["power"],
        cmap="viridis", vmin=0, vmax=1, edgecolors="white", linewidths=0.5, zorder=3, clip_on=False,
    )  # fmt: skip
    figure.colorbar(dots, label="measured power at level 0.05", pad=0.03)
    handles = [Patch(facecolor=colour, label=name) for name, (colour, _) in _REGIONS.items()]
    predicted = Line2D([], [], color="black", linestyle="--", label="power 1/2 by exact moments")
    figure.legend(handles=[*handles, predicted], loc="outside lower center", ncols=4)
    return figure


def _regions(axes: Axes) -> None:
    for colour, corners in _REGIONS.values():
        axes.add_patch(Polygon(corners, color=colour, linewidth=0))
    for xs, ys in ([0.5, 1], [0, 3]), ([0, 0.75], [0, 1.5]):
        axes.plot(xs, ys, color="#555555", linewidth=0.7)
    axes.set(
        xlim=(0, 1),
        ylim=(0, 3.2),
        xlabel=r"$\beta$, where $k=n^\beta$",
        ylabel=r"$\alpha$, where $d=n^\alpha$",
    )
