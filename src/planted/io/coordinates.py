"""Known places of a network's vertices: latitude and longitude, or x, y and so on."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from planted.data import Data, Graph
from planted.errors import InputError
from planted.io import source as sources
from planted.io.labels import Rows
from planted.io.options import flag
from planted.io.tabular import words
from planted.io.tabular.numbers import parse_numbers
from planted.io.tabular.sidecar import file_cells
from planted.text import count, quoted, some

Columns = dict[str, Sequence[Any]]

_OPTION = flag("coordinates")
_LATITUDE = re.compile(r"lat(itude)?(deg(rees)?)?")
_LONGITUDE = re.compile(r"(lon|lng|long|longitude)(deg(rees)?)?")
_AXIS = re.compile(r"[xyz]|x\d+|easting|northing")
_MOST_UNNAMED, _MOST_AXES = 3, 16


def read_coordinates(data: Data, given: Any, encoding: str | None = None) -> dict[str, NDArray[np.float64]]:
    """One number a vertex under "latitude" and "longitude", in degrees, or else under "x1", "x2" and so on.

    Rows are matched by label where a column has labels, and else by position.
    """
    if not isinstance(data, Graph):
        raise InputError(f"{_OPTION} applies only to a one-mode network")
    rows = Rows(data)
    columns = _from_file(given, rows, encoding) if sources.is_source(given) else _from_object(given)
    if len({len(column) for column in columns.values()}) != 1:
        raise InputError(f"{_OPTION} must have columns of equal length")
    axes = _named_axes(columns)
    others = [name for name in columns if name not in axes.values()]
    matches = {name: len({rows.get(label) for label in columns[name]} - {None}) for name in others}
    key = max(others, key=matches.__getitem__, default=None)
    if key is not None and not matches[key] and not all(map(words.is_text, map(str, columns[key]))):
        key = None
    axes = axes or _other_axes({name: columns[name] for name in others if name != key})
    order = _order(None if key is None else columns[key], len(next(iter(columns.values()))), rows)
    found = {axis: _numbers([columns[name][at] for at in order], name, rows) for axis, name in axes.items()}
    for name, limit in (("latitude", 90), ("longitude", 360)):
        if name in found and (beyond := np.abs(found[name]) > limit).any():
            at = int(beyond.argmax())
            raise InputError(
                f"{_OPTION} gives {quoted(rows.labels[at])} the {name} {found[name][at]:g}, which is beyond {limit} "
                "degrees. If the columns are not in degrees, name them x and y"
            )
    if not any(np.ptp(values) for values in found.values()):
        raise InputError(f"{_OPTION} puts every vertex in the same place")
    return found


def _from_file(source: Any, rows: Rows, encoding: str | None) -> Columns:
    with sources.named(source):
        top, *cells = file_cells(source, encoding, rows.number)
    is_data = rows.get(top[0]) is not None and any(map(words.is_number, top[1:]))
    if is_data or not any(map(words.is_text, top[1:] or top)):
        top, cells = [], [top, *cells]
    width = max(map(len, [top, *cells]))
    if cells and len(top) == width - 1:  # R writes no name over its row labels.
        top = ["", *top]
    names = [name or f"column {j + 1}" for j, name in enumerate([*top, *[""] * (width - len(top))])]
    if len(set(names)) < width:
        raise InputError(f"{_OPTION} has two columns of the same name: {some(names, 8)}")
    return {name: [row[j] if j < len(row) else "" for row in cells] for j, name in enumerate(names)}


def _from_object(given: Any) -> Columns:
    if isinstance(given, pl.DataFrame):
        return dict(given.to_dict(as_series=False))
    if hasattr(given, "iloc") and given.ndim == 2:
        columns: Columns = {str(name): column.tolist() for name, column in given.items()}
        # The index that pandas gives by default names the rows only if nothing else does.
        return columns | {"the index": given.index.tolist()}
    labels: Columns = {}
    if hasattr(given, "items"):
        if (
            isinstance(given, Mapping)
            and _named_axes(given)
            and all(np.ndim(each) and len(each) > _MOST_UNNAMED for each in given.values())
        ):
            return {str(name): list(column) for name, column in given.items()}
        labels, given = {"the keys": list(given.keys())}, [place for _, place in given.items()]
    try:
        points = np.asarray(given, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{_OPTION} must be a file, a data frame, a mapping or an array of numbers") from error
    if points.ndim not in (1, 2) or not points.size:
        raise InputError(f"{_OPTION} must have one row of numbers a vertex; got shape {points.shape}")
    return labels | {f"x{j + 1}": axis.tolist() for j, axis in enumerate(points.reshape(len(points), -1).T)}


def _named_axes(columns: Mapping[Any, Any]) -> dict[str, str]:
    latitude, longitude, axes = (
        [name for name in columns if pattern.fullmatch(words.key(str(name)))]
        for pattern in (_LATITUDE, _LONGITUDE, _AXIS)
    )
    if len(latitude) == len(longitude) == 1:
        return {"latitude": latitude[0], "longitude": longitude[0]}
    if latitude or longitude:
        raise InputError(
            f"{_OPTION} needs one column of latitude and one of longitude; got {some(latitude + longitude)}"
        )
    if len(axes) > _MOST_AXES:
        raise InputError(f"{_OPTION} may have at most {_MOST_AXES} coordinates; got {len(axes):,}")
    return {f"x{j + 1}": name for j, name in enumerate(axes)}


def _other_axes(columns: Columns) -> dict[str, str]:
    """Columns without names are coordinates. Ones with other names might be anything, so they are not guessed at."""
    if not 0 < len(columns) <= _MOST_UNNAMED or not all(re.fullmatch(r"(column )?\d+", name) for name in columns):
        raise InputError(
            f"{_OPTION} needs a column of labels, and columns named latitude and longitude or x, y, z (or x1, x2, ...)"
            + (f"; got {some(columns, 8)}" if columns else "")
        )
    return {f"x{j + 1}": name for j, name in enumerate(columns)}


def _order(labels: Sequence[Any] | None, length: int, rows: Rows) -> list[int]:
    """Each vertex's row."""
    if labels is None:
        if length != len(rows.labels):
            raise InputError(
                f"{_OPTION} has {count(length, 'row')} for {len(rows.labels):,} vertices, and no column with labels "
                f"like {some(rows.labels, 3)}"
            )
        return list(range(length))
    return rows.places(labels, "coordinates", "vertex", "vertices")


def _numbers(cells: list[Any], name: str, rows: Rows) -> NDArray[np.float64]:
    def place(vertex: int) -> str:
        return f"{_OPTION}, column {quoted(name)}, vertex {quoted(rows.labels[vertex])},"

    if all(isinstance(cell, int | float) for cell in cells):
        numbers = np.array(cells, np.float64)
    else:
        numbers = parse_numbers(pl.Series(["" if cell is None else str(cell) for cell in cells]), None, place)
    if not np.isfinite(numbers).all():
        raise InputError(f"{place(int(np.isfinite(numbers).argmin()))} is missing or infinite")
    return np.asarray(numbers, np.float64)
