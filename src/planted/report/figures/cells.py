"""The data themselves as an image, with rows and columns ordered by what was found."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from planted.data import Array, Graph, Table
from planted.data.ties import Ties
from planted.nulls.ties import ShuffledWeights
from planted.report.figures.style import INK, NULL, Panel, colour
from planted.results import Group, Result
from planted.text import shortened

Indices = NDArray[np.intp]

_PIXELS = 320
_MOST_DENSE_ROWS = 2000
"""A larger dense graph or matrix is drawn from this many evenly spaced rows, to bound time and memory."""
_MOST_NAMES = 40
_SIZE, _ALONE = (4.7, 4.5), (6.0, 5.7)
_SHADES = LinearSegmentedColormap.from_list("edges", ["white", INK])
_KEYS = {
    "signed": "Blue ties are positive, and red ones negative.",
    "weighted": "Red ties are heavier than the strengths explain, and blue ones lighter.",
    "directed": "Darker cells hold more arcs, which run from row to column.",
}


class _Side:
    """The rows (or columns) in drawing order: each group's in turn, then the others by falling `weight`."""

    def __init__(self, groups: Sequence[Sequence[int]], weight: NDArray[Any], *, close: bool) -> None:
        placed = np.zeros(len(weight), bool)
        parts = []
        for group in groups:
            members = np.asarray(group, np.intp)
            parts.append(members[~placed[members]])
            placed[members] = True
        others = np.argsort(-weight, kind="stable")
        others = others[~placed[others]]
        self.bounds = np.cumsum([0, *map(len, parts)])
        self.order = np.concatenate([*parts, _thinned(others, placed.sum() // 2 + 1) if close else others])
        self.pixels = min(len(self.order), _PIXELS)

    def pixel_of(self, total: int) -> Indices:
        """Each row's pixel, or -1 for rows that are not drawn."""
        pixels = np.full(total, -1, np.intp)
        pixels[self.order] = np.arange(len(self.order)) * self.pixels // len(self.order)
        return pixels


def panels(result: Result) -> Iterator[Panel]:
    data, groups = result.data, result.groups
    if isinstance(data, Graph | Table):
        graph, rows = (data, data.n) if isinstance(data, Graph) else (data.graph, data.rows)
        title = "Adjacency matrix" if data is graph else "The table"
        order = "Groups first, then the others" if groups else "Ordered"
        kind = result.input["kind"]
        caption = f"{order} by falling degree. {_KEYS.get(kind, 'Darker cells hold more edges.')}"
        members = [index for group in groups for index in group.indices]
        caption += " A member of several groups is drawn in the first." * (len(set(members)) < len(members))
        small = 0 < 4 * len(members) < rows
        if graph.n:
            yield Panel(
                "picture", title, caption, partial(_edges, data, kind, groups, False), _SIZE if small else _ALONE
            )
        if small:
            caption = "The groups, and for comparison a sample of the others from across the range of degrees."
            yield Panel("picture", "Close-up", caption, partial(_edges, data, kind, groups, True), _SIZE)
    elif isinstance(data, Array) and data.values.ndim == 2:
        order = "Groups first" if groups else "Sorted by component 1" if result.components else "As given"
        caption = (
            f"{order}, less the means{' and in units of the noise' * bool(result.estimate)}. Red is high, blue low."
        )
        yield Panel("picture", "The matrix", caption, partial(_values, data, result), _SIZE)


def _thinned(order: Indices, most: int) -> Indices:
    return order if len(order) <= most else order[np.linspace(0, len(order) - 1, most).astype(np.intp)]


def _around(group: Group) -> list[int]:
    """The members by their angle in the first two coordinates, which turns a circle into a band."""
    if not group.positions:
        return group.indices
    return _by_angle(group.indices, np.array(group.positions))


def _columns_around(group: Group, table: Table) -> list[int]:
    """A group's columns have no positions, so each is drawn at the mean of its rows'."""
    columns = group.column_indices or []
    if not group.positions:
        return columns
    return _by_angle(columns, table.to_scipy()[group.indices][:, columns].T @ np.array(group.positions))


def _by_angle(indices: list[int], points: NDArray[Any]) -> list[int]:
    angles = np.arctan2(points[:, 1], points[:, 0]) if points.shape[1] > 1 else points[:, 0]
    return [indices[i] for i in np.argsort(angles)]


def _edges(data: Graph | Table, kind: str, groups: list[Group], close: bool, axes: Axes) -> None:
    members = [_around(group) for group in groups]
    if isinstance(data, Graph):
        rows = columns = _Side(members, data.degrees, close=close)
        shown = _thinned(rows.order, _MOST_DENSE_ROWS) if data.is_dense else rows.order
        down = across = rows.pixel_of(data.n)[shown]
        u, v = data.subgraph(shown).pairs
        u, v = np.concatenate([u, v]), np.concatenate([v, u])
        names = data.names(rows.order[: _MOST_NAMES + 1])
        axes.set_xlabel("vertices")
    else:
        degrees = data.graph.degrees
        rows = _Side(members, degrees[: data.rows], close=close)
        columns = _Side([_columns_around(group, data) for group in groups], degrees[data.rows :], close=close)
        down, across = rows.pixel_of(data.rows), columns.pixel_of(data.columns)
        u, v = np.minimum(*data.graph.pairs), np.maximum(*data.graph.pairs) - data.rows
        names = data.names(0, rows.order[: _MOST_NAMES + 1])
        axes.set(xlabel="columns", ylabel="rows")
    values = None
    if kind in _KEYS:
        u, v, values = _ties(data, kind)
        down, across = (rows.pixel_of(data.n),) * 2 if isinstance(data, Graph) else (down, across)
    drawn = (down[u] >= 0) & (across[v] >= 0)
    cells, pixels = down[u[drawn]] * columns.pixels + across[v[drawn]], rows.pixels * columns.pixels
    edges = np.bincount(cells, minlength=pixels)
    if values is not None:
        means = (np.bincount(cells, values[drawn], pixels) / np.maximum(edges, 1)).reshape(rows.pixels, -1)
        _show(axes, means, rows, columns, names, cmap="RdBu_r", vmin=-1.2, vmax=1.2)
        return
    pairs = np.outer(np.bincount(down[down >= 0]), np.bincount(across[across >= 0]))
    density = edges.reshape(pairs.shape) / pairs
    darkest = float(np.quantile(density[density > 0], 0.99)) if density.any() else 1.0
    # In a sparse graph the root keeps single edges visible beside the hubs.
    norm = PowerNorm(1.0 if density.mean() > 0.1 else 0.45, 0, darkest)
    _show(axes, density, rows, columns, names, cmap=_SHADES, norm=norm)


def _ties(data: Graph | Table, kind: str) -> tuple[NDArray[Any], NDArray[Any], NDArray[np.float64] | None]:
    """The row and the column of each arc; or of each tie, with its redness from -1 to 1."""
    if kind == "directed":
        return *Ties.arcs_of(data).arcs(), None
    ties = Ties.weights_of(data)
    red = -np.sign(ties.values) if kind == "signed" else ShuffledWeights(ties).in_full.values / 3
    if isinstance(data, Table):
        return ties.u, ties.v - data.rows, red
    return np.r_[ties.u, ties.v], np.r_[ties.v, ties.u], np.r_[red, red]


def _values(data: Array, result: Result, axes: Axes) -> None:
    shape = data.values.shape
    weights = [np.zeros(side) for side in shape]
    if result.components:
        factors = result.components[0].factors
        weights = [np.array(factors[0]), np.array(factors[-1])]
    members = [_around(group) for group in result.groups]
    across = [group.column_indices or own for group, own in zip(result.groups, members, strict=True)]
    rows, columns = _Side(members, weights[0], close=False), _Side(across, weights[1], close=False)
    shown = [_thinned(side.order, _MOST_DENSE_ROWS) for side in (rows, columns)]
    image = _standardised(data, result, *shown)
    for axis, side in enumerate((rows, columns)):
        starts = np.arange(side.pixels) * image.shape[axis] // side.pixels
        sizes = np.diff(starts, append=image.shape[axis])
        image = np.add.reduceat(image, starts, axis) / np.expand_dims(sizes, 1 - axis)
    limit = 1.3 * float(np.quantile(np.abs(image), 0.995)) or 1.0
    names = data.names(0, rows.order[: _MOST_NAMES + 1])
    axes.set(xlabel="columns", ylabel="rows")
    _show(axes, image, rows, columns, names, cmap="RdBu_r", vmin=-limit, vmax=limit)


def _standardised(data: Array, result: Result, rows: Indices, columns: Indices) -> NDArray[np.float64]:
    """These cells less their fitted means, in units of their noise; clipped, so that no wild one hides the rest."""
    cells = data.values[np.ix_(rows, columns)]
    cells = cells.toarray() if data.is_sparse else cells
    if result.estimate is None:
        return np.asarray(np.nan_to_num(cells - np.nanmean(cells)))
    down, across = result.scales()
    spreads = np.outer(down[rows], across[columns])
    cells = np.nan_to_num((cells - result.means(rows, columns)) / np.where(spreads > 0, spreads, np.inf))
    limit = float(np.quantile(np.abs(cells), 0.995)) * 2
    return np.asarray(np.clip(cells, -limit, limit) if limit else cells)


def _show(axes: Axes, image: NDArray[Any], rows: _Side, columns: _Side, names: list[Any], **shading: Any) -> None:
    height, width = len(rows.order), len(columns.order)
    axes.imshow(image, extent=(0, width, height, 0), aspect="auto", interpolation="none", **shading)
    axes.set_box_aspect(1)
    axes.spines[:].set(visible=True, color=NULL)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(4, integer=True))
        axis.set_major_formatter("{x:,.0f}")
    if height <= _MOST_NAMES:
        labels = [shortened(name, 18) for name in names]
        axes.set_yticks(np.arange(height) + 0.5, labels, fontsize=6.5, parse_math=False)
    for index in range(len(rows.bounds) - 1):
        (top, bottom), (left, right) = rows.bounds[index : index + 2], columns.bounds[index : index + 2]
        outline: Any = {
            "fill": False,
            "edgecolor": colour(index),
            "linewidth": 1.4,
            "clip_on": False,
            "zorder": 3,
        }
        axes.add_patch(Rectangle((left, top), right - left, bottom - top, **outline))
        if right - left > width / 30 and right < 0.93 * width:
            box = {"facecolor": colour(index), "edgecolor": "none", "pad": 1.5}
            axes.annotate(
                str(index + 1),
                (right, top),
                (2, -2),
                textcoords="offset points",
                va="top",
                color="white",
                fontsize=7.5,
                weight="bold",
                bbox=box,
                zorder=4,
            )
