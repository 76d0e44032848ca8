"""When a group's members acted: through the whole log, and within each occasion on which they met."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from planted.data import Table
from planted.report.events import entries_of, is_dated
from planted.report.figures.style import NULL, Panel, colour
from planted.results import Result
from planted.text import shortened, unit_for

_MOST_GROUPS, _MOST_ROWS, _MOST_POINTS = 20, 30, 2_000
_SIZE = (4.3, 3.2)


def panels(result: Result) -> Iterator[Panel]:
    if result.input.get("kind") != "events" or not isinstance(result.data, Table):
        return
    for index in range(min(len(result.groups), _MOST_GROUPS)):
        key, name = f"group-{index + 1}", f"Group {index + 1}"
        caption = "Each member's events. Those in colour were on an item together with another member."
        yield Panel(key, f"{name}: timeline", caption, partial(_timeline, result, index), _SIZE)
        caption = "The largest occasions, by item. Grey: other accounts' events on that item."
        yield Panel(key, f"{name}: occasions", caption, partial(_occasions, result, index), _SIZE)


def _label_rows(axes: Axes, labels: list[object]) -> None:
    axes.set_yticks(range(len(labels)), [shortened(label, 12) for label in labels], fontsize=6.5, parse_math=False)
    axes.set_ylim(len(labels) - 0.4, -0.6)


def _timeline(result: Result, index: int, axes: Axes) -> None:
    (table, entries), group = entries_of(result), result.groups[index]
    assert group.coaction is not None
    row, seconds = np.full(table.rows, -1), entries.columns["time"]
    row[group.indices[:_MOST_ROWS]] = range(len(group.indices[:_MOST_ROWS]))
    dated = is_dated(float(np.nanmedian(seconds)))
    own, shared = np.flatnonzero((row[entries.u] >= 0) & np.isfinite(seconds)), np.array(group.coaction.entries, int)
    for shown, ink in ((own, NULL), (shared[row[entries.u[shared]] >= 0], colour(index))):
        shown = shown[:: 1 + len(shown) // _MOST_POINTS]
        times = seconds[shown].astype("datetime64[s]") if dated else seconds[shown]
        axes.plot(times, row[entries.u[shown]], "|", color=ink, markersize=5, markeredgewidth=1.2)
    if dated:
        axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=6))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    axes.set_xlabel("time (UTC)" if dated else "seconds")
    _label_rows(axes, group.members[:_MOST_ROWS])


def _occasions(result: Result, index: int, axes: Axes) -> None:
    (table, entries), acts = entries_of(result), result.groups[index].coaction
    assert acts is not None
    seconds, shared, occasion = entries.columns["time"], np.array(acts.entries, int), np.array(acts.occasions, int)
    largest = [shared[occasion == each] for each in np.argsort(-np.bincount(occasion), kind="stable")[:_MOST_ROWS]]
    largest.sort(key=lambda met: seconds[met[0]])
    longest = max(float(np.quantile([np.ptp(seconds[met]) for met in largest] or [0], 0.8)), 1.0)
    unit, name = unit_for(longest)
    items = [entries.v[met[0]] for met in largest]
    nearby = np.flatnonzero(np.isin(entries.v, items))
    for row, met in enumerate(largest):
        after = seconds[nearby[entries.v[nearby] == items[row]]] - seconds[met[0]]
        after = after[(after >= -2 * longest) & (after <= 3 * longest)]
        after = after[:: 1 + len(after) * len(largest) // _MOST_POINTS]
        axes.plot(after / unit, np.full(len(after), row), "|", color=NULL, markersize=5)
        axes.plot(
            (seconds[met] - seconds[met[0]]) / unit, np.full(len(met), row), ".", color=colour(index), markersize=4
        )
    axes.set(xlabel=f"{name}s after the first member", xlim=(-2 * longest / unit, 3 * longest / unit))
    _label_rows(axes, table.names(1, np.array(items, int) - table.rows))
