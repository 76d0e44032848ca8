"""The pictures of a result. The HTML page shows them one by one; `plot` puts them in one figure."""

import math

from matplotlib.figure import Figure

from planted.report.figures import cells, evidence, positions, spectrum, timeline
from planted.report.figures.style import Panel, styled
from planted.results import Result

_MOST_PANELS = 9


def panels(result: Result) -> list[Panel]:
    """Every picture that this result has the material for, the most telling first."""
    places, times = list(positions.panels(result)), list(timeline.panels(result))
    return [
        *(times[:6] or cells.panels(result)),
        *places[:2],
        *spectrum.panels(result),
        *evidence.panels(result),
        *places[2:],
        *times[6:],
    ]


def plot(result: Result) -> Figure:
    from matplotlib import pyplot

    from planted.report.words import headline

    shown = panels(result)[:_MOST_PANELS]
    columns = 2 if len(shown) == 4 else min(max(len(shown), 1), 3)
    rows = max(math.ceil(len(shown) / columns), 1)
    with styled():
        figure = pyplot.figure(figsize=(4.0 * columns, 3.5 * rows + 0.4), layout="constrained")
        figure.suptitle(headline(result), weight="bold", fontsize=12, parse_math=False)
        for place, panel in enumerate(shown, 1):
            panel.draw_on(figure.add_subplot(rows, columns, place))
    return figure
