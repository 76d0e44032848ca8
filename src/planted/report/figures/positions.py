"""Where the members of a geometric group lie."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from planted.data import Graph
from planted.report.figures.maps import draw_map, project
from planted.report.figures.style import Panel, colour
from planted.report.shapes import space_of
from planted.results import Result

_MOST_GROUPS = 20


def panels(result: Result) -> Iterator[Panel]:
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
