"""What the figures share: how their sweeps run, and how they look."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from planted.engine import Run
from planted.experiments.sweeps import sweep

COLOURS = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
)  # Okabe and Ito's, which colour-blind readers tell apart.
MARKERS = "osD^"
GREY = "#666666"

_SETTINGS = {
    "font.family": "STIXGeneral",
    "mathtext.fontset": "stix",
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "legend.handlelength": 1.6,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.2,
    "pdf.fonttype": 42,
}


@dataclass(frozen=True)
class Study:
    """Runs the sweeps of the figure called `name`, each resumable from its own file in `folder`."""

    name: str
    folder: Path
    quick: bool
    run: Run
    cluster: Any

    def sweep(self, part: str, *arguments: Any, draws: int) -> pl.DataFrame:
        def progress(_: str, done: int, total: int) -> None:
            if self.run.progress:
                self.run.progress(f"{self.name}, {part}", done, total)

        return sweep(
            *arguments,
            draws=20 if self.quick else draws,
            output=self.folder / f"{self.name}-{part}{'-quick' * self.quick}-seed{self.run.seed}.parquet",
            rng=self.run.seed,
            jobs=self.run.jobs,
            cluster=self.cluster,
            progress=progress,
        )


def styled() -> AbstractContextManager[None]:
    return style.context(["default", _SETTINGS])


def panels(*titles: str, height: float = 2.9, sharey: bool = False) -> tuple[Figure, list[Axes]]:
    """A row of lettered panels, as wide as a page's text."""
    figure = Figure(figsize=(7.0, height), layout="constrained")
    axes = list(figure.subplots(1, len(titles), squeeze=False, sharey=sharey)[0])
    for letter, each, title in zip("abcd", axes, titles, strict=False):
        each.set_title(f"({letter}) {title}")
    return figure, axes


def points(axes: Axes, x: Any, rows: pl.DataFrame, measure: str, series: int, **more: Any) -> None:
    """Draw a measure with its 95% intervals, in the colour and marker of this `series`."""
    value, low, high = (rows[measure + end].to_numpy() for end in ("", "_low", "_high"))
    look: dict[str, Any] = {"color": COLOURS[series], "marker": MARKERS[series], "linestyle": "none"}
    axes.errorbar(x, value, (value - low, high - value), elinewidth=0.6, **look | more)


def power_axis(axes: Axes) -> None:
    axes.axhline(0.05, color=GREY, linestyle=":", linewidth=0.8)
    axes.set(ylabel="power at level 0.05", ylim=(-0.02, 1.03))
