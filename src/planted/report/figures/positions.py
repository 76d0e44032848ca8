"""Where the members of a geometric group lie on the sphere."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle

from planted.data import Graph
from planted.report.figures.style import MUTED, NULL, Panel, colour
from planted.results import Group, Result
from planted.text import shortened

_MOST_GROUPS = 20
_MOST_POINTS = 1000
_MOST_LINES = 1500
_MOST_NAMES = 25


def panels(result: Result) -> Iterator[Panel]:
    graph = result.data if isinstance(result.data, Graph) else None
    for index, group in enumerate(result.groups[:_MOST_GROUPS]):
        if group.positions:
            coordinates = len(group.positions[0])
            caption = "Members at their fitted positions"
            caption += f", seen along two of {coordinates} axes." if coordinates > 2 else "."
            caption += " Lines are edges, or a sample of them." * (graph is not None)
            draw = partial(_positions, group, graph, colour(index))
            yield Panel(f"group-{index + 1}", f"Positions in group {index + 1}", caption, draw, (4.0, 4.1))


def _positions(group: Group, graph: Graph | None, ink: str, axes: Axes) -> None:
    points = np.pad(np.array((group.positions or [])[:_MOST_POINTS]), ((0, 0), (0, 1)))[:, :2]
    x, y = points.T
    radius = float(np.hypot(x, y).max()) or 1.0
    axes.add_patch(Circle((0, 0), 1, fill=False, edgecolor=NULL, linewidth=0.8))
    if graph is not None:
        ends = np.column_stack(graph.subgraph(np.array(group.indices[:_MOST_POINTS])).pairs)
        lines = points[np.random.default_rng(0).permutation(ends)[:_MOST_LINES]]
        alpha = float(np.clip(120 / (len(lines) + 1), 0.1, 0.5))
        axes.add_collection(LineCollection(list(lines), colors=MUTED, linewidths=0.5, alpha=alpha))
    axes.scatter(x, y, s=26 if len(points) < 300 else 9, color=ink, edgecolors="white", linewidths=0.5, zorder=3)
    named = len(points) <= _MOST_NAMES
    for member, (left, bottom) in zip(group.members, points + 0.04 * radius if named else [], strict=False):
        axes.text(left, bottom, shortened(member, 14), fontsize=7, parse_math=False)
    reach = radius * (1.3 if named else 1.08)
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    axes.set_axis_off()
