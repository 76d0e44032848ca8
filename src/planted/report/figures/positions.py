"""Where the members of a group lie: at their fitted positions, or at the places that were given."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from planted.data import Graph
from planted.report.figures.maps import draw_map, project
from planted.report.figures.style import NULL, Panel, colour
from planted.report.shapes import space_of
from planted.results import Result

_MOST_GROUPS = 20
_MOST_COLOURS = 8
_MOST_POINTS, _MOST_LINES = 20_000, 1500


def panels(result: Result) -> Iterator[Panel]:
    if result.coordinates and isinstance(result.data, Graph):
        shown = f"The first {_MOST_COLOURS} groups" if len(result.groups) > _MOST_COLOURS else "Groups"
        caption = "Vertices at their given places."
        caption += f" {shown} are in colour, with their edges." if result.groups else ""
        yield Panel("picture", "The map", caption, partial(_known_places, result, result.data), (8.5, 4.6))
    for index, group in enumerate(result.groups[:_MOST_GROUPS]):
        if group.positions and (space := space_of(group)):
            graph = result.data.subgraph(np.array(group.indices)) if isinstance(result.data, Graph) else None
            chart = project(np.array(group.positions), space, graph.degrees if graph else None)
            caption = f"Members at their fitted positions.{chart.caption}"
            caption += " Lines are edges, or a sample of them." if graph else ""
            width = 7.5 if group.whole else 4.6 if chart.is_globe else 4.0
            size = width, (0.55 if chart.is_globe else 0.8 if group.whole else 1.02) * width
            title = "Positions" if group.whole else f"Positions in group {index + 1}"
            yield Panel(
                f"group-{index + 1}",
                title,
                caption,
                partial(draw_map, chart, graph, group.members, colour(index)),
                size,
            )


def _known_places(result: Result, graph: Graph, axes: Axes) -> None:
    assert result.coordinates is not None
    given, rng = result.coordinates, np.random.default_rng(0)
    if on_globe := "latitude" in given:
        # The map is cut at the meridian that keeps the edges shortest, and is true to scale at the middle latitude.
        east = given["longitude"][np.array(graph.pairs)[:, rng.permutation(graph.m)[:_MOST_POINTS]]]
        cut = min(range(-180, 180, 5), key=lambda cut: round(np.ptp((east - cut) % 360, axis=0).sum(), 3))
        across = (given["longitude"] - cut) % 360
        places = np.column_stack((across * np.cos(np.radians(np.median(given["latitude"]))), given["latitude"]))
    else:
        places = np.column_stack([*given.values(), np.zeros(graph.n)])[:, :2]
    size = float(np.clip(4000 / graph.n, 2, 12))
    x, y = places[rng.permutation(graph.n)[:_MOST_POINTS]].T
    axes.scatter(x, y, s=size, c=NULL, linewidths=0)
    for index, group in enumerate(result.groups[:_MOST_COLOURS]):
        own, ends = places[group.indices], np.column_stack(graph.subgraph(np.array(group.indices)).pairs)
        lines, ink = own[rng.permutation(ends)[:_MOST_LINES]], colour(index)
        alpha = float(np.clip(40 / (len(lines) + 1), 0.06, 0.6))
        axes.add_collection(LineCollection(list(lines), colors=ink, linewidths=0.5, alpha=alpha))
        x, y = own.T
        axes.scatter(x, y, s=2 * size + 6, c=ink, edgecolors="white", linewidths=0.3, zorder=3, label=str(index + 1))
    if result.groups:
        axes.legend(title="group", loc="upper left", bbox_to_anchor=(1, 1))
    axes.set_aspect("equal" if on_globe or len(given) > 1 else "auto")
    axes.set_axis_off()
