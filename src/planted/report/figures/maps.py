"""A network drawn at its fitted positions."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Ellipse
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray

from planted.data import Graph
from planted.models.space import Space
from planted.report.figures.style import INK, MUTED, NULL
from planted.text import shortened

_MOST_POINTS = 6000
_MOST_LINES = 4000
_MOST_NAMES = 25
_HUBS = 2
"""Where the largest degree is this many times the mean, a ring shows each vertex's degree by its depth."""


class Map(NamedTuple):
    """Places on the page, the half axes of the outline round them if there is one, and how to read them."""

    places: NDArray[np.float64]
    outline: tuple[float, float] | None
    caption: str

    @property
    def is_globe(self) -> bool:
        return self.outline is not None and self.outline[0] > self.outline[1]


def project(positions: NDArray[Any], space: Space, degrees: NDArray[Any] | None = None) -> Map:
    depth = np.zeros(len(positions)) if degrees is None else np.log1p(degrees) / math.log(max(degrees.max(), 1) + 1)
    if space == ("sphere", 1):
        if degrees is None or degrees.max() < _HUBS * degrees.mean():
            return Map(positions, (1, 1), "")
        depth = (depth - depth.min()) / (1 - depth.min())
        return Map(positions * (1 - 0.85 * depth)[:, None], (1, 1), " Busier vertices are drawn nearer the middle.")
    if space == ("flat", 1):
        height = depth / max(np.ptp(depth), 1e-9) * np.ptp(positions) / 2
        return Map(np.column_stack((positions, height)), None, " Busier vertices are drawn higher.")
    centred = positions if space.is_sphere else positions - positions.mean(axis=0)
    turned = centred @ np.linalg.svd(centred, full_matrices=False)[2].T
    if space == ("sphere", 2):
        return Map(_hammer(turned), (2, 1), " The sphere is unrolled like a map of the world, so its two sides meet.")
    seen = f" They are seen along the two widest of {space.coordinates} axes." if space.coordinates > 2 else ""
    return Map(turned[:, :2], (1, 1) if space.is_sphere else None, seen)


def _hammer(points: NDArray[Any]) -> NDArray[np.float64]:
    """Hammer's equal-area projection, cut along the meridian with fewest points near it."""
    longitude, sine = np.arctan2(points[:, 1], points[:, 0]), np.clip(points[:, 2], -1, 1)
    counts, edges = np.histogram(longitude, 24, (-math.pi, math.pi))
    cut = edges[(counts + np.roll(counts, 1)).argmin()]
    half, cosine = ((longitude - cut) % (2 * math.pi) - math.pi) / 2, np.sqrt(1 - sine**2)
    return np.asarray(np.column_stack((2 * cosine * np.sin(half), sine)) / np.sqrt(1 + cosine * np.cos(half))[:, None])


def draw_map(chart: Map, graph: Graph | None, labels: Sequence[Any], ink: Any, axes: Axes) -> None:
    """The vertices and edges or a sample of them, and the busiest vertices' names. `ink` may be one a vertex."""
    places = chart.places
    degrees = np.ones(len(places)) if graph is None else graph.degrees
    order = np.argsort(-degrees, kind="stable")[:_MOST_POINTS]
    if len(places) > _MOST_POINTS:  # The busiest alone would leave quiet regions empty.
        rest = np.setdiff1d(np.arange(len(places)), order[: _MOST_POINTS // 10])
        order = np.r_[order[: _MOST_POINTS // 10], np.random.default_rng(0).permutation(rest)][:_MOST_POINTS]
    if chart.outline:
        axes.add_patch(Ellipse((0, 0), *np.multiply(chart.outline, 2), fill=False, edgecolor=NULL, linewidth=0.8))
    if graph is not None and graph.m:
        lines = places[np.column_stack(graph.pairs)[np.random.default_rng(0).permutation(graph.m)[:_MOST_LINES]]]
        if chart.is_globe:
            lines = lines[
                np.abs(lines[:, 0, 0] - lines[:, 1, 0]) < 2 * np.sqrt(1.001 - lines[:, :, 1].mean(axis=1) ** 2)
            ]
        alpha = float(np.clip(120 / (len(lines) + 1), 0.1, 0.5))
        axes.add_collection(LineCollection(list(lines), colors=MUTED, linewidths=0.5, alpha=alpha))
    shown = order[::-1]
    sizes = np.clip(400 / math.sqrt(len(order)), 4, 26) * np.clip(degrees / max(degrees.mean(), 1), 0.2, 30) ** 0.7
    colours = ink if isinstance(ink, str) else np.asarray(ink)[shown]
    x, y = places[shown].T
    axes.scatter(x, y, s=sizes[shown], c=colours, edgecolors="white", linewidths=0.3, zorder=3)
    low, high = places.min(axis=0), places.max(axis=0)
    if chart.outline:
        low, high = np.negative(chart.outline), np.array(chart.outline)
    span = float((high - low).max()) or 1.0
    _name(places[order], [labels[vertex] for vertex in order[: 20 * _MOST_NAMES]], span, axes)
    low, high = low - 0.05 * span, high + 0.05 * span
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    axes.set_axis_off()


def _name(places: NDArray[Any], labels: Sequence[Any], span: float, axes: Axes) -> None:
    """In the order given, skipping any name that would run into an earlier one."""
    assert axes.figure is not None
    letter = span * 7 * 0.7 / (axes.bbox.width / axes.figure.dpi * 72)
    taken: list[tuple[float, float, int]] = []
    for (x, y), label in zip(places, labels, strict=False):
        text = shortened(label, 14)
        if all(abs(x - a) > letter * (len(text) + width + 2) / 2 or abs(y - b) > 2.4 * letter for a, b, width in taken):
            taken.append((x, y, len(text)))
            halo = [withStroke(linewidth=2, foreground="white")]
            axes.text(
                x,
                y + letter / 2,
                text,
                fontsize=7,
                color=INK,
                ha="center",
                parse_math=False,
                path_effects=halo,
                zorder=4,
            )
        if len(taken) == _MOST_NAMES:
            return
