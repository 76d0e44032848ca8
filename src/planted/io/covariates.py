"""What is to be regressed out of a matrix, as numbers with one row an observation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from planted.data import Array, Data, Graph
from planted.errors import InputError
from planted.io import source as sources
from planted.io.labels import Rows
from planted.io.limits import check_cells
from planted.io.options import flag
from planted.io.tabular import words
from planted.io.tabular.numbers import parse_numbers
from planted.io.tabular.sidecar import file_cells
from planted.io.tabular.top import by_column
from planted.text import quoted, some

_OPTION = flag("covariates")
_NO_CATEGORY = ("", "na", "n/a", "#n/a", "<na>", "nan", "null")


@dataclass(frozen=True)
class _Column:
    """`form` is "values", "categories" whatever the values are, "cells" of a file, or "index" for labels."""

    name: str
    items: list[Any]
    form: str = "values"

    @property
    def is_label(self) -> bool:
        """Whether it is an index, or text that differs on every row."""
        if self.form == "index" or (self.form == "cells" and self.name in ("", "Unnamed: 0")):
            return True
        worded = all(isinstance(item, str) and (self.form != "cells" or words.is_text(item)) for item in self.items)
        return worded and len(set(self.items)) == len(self.items)


def design_matrix(data: Data, covariates: Any, mode: int, encoding: str | None = None) -> NDArray[np.float64]:
    """The covariates of the observations along `mode`: numbers as they are, and categories as indicators.

    Rows are matched by label if both sides have labels, and else by position.
    """
    if not isinstance(data, Array):
        raise InputError(
            f"{_OPTION} does not apply to {'a network' if isinstance(data, Graph) else 'a two-mode table'}"
        )
    size, known = data.values.shape[mode], Rows(data, mode)
    labelled = bool(data.labels) and data.labels[mode] is not None
    texts = list(map(str, known.labels))
    if sources.is_source(covariates):
        columns = _from_file(covariates, texts if labelled else [], size, encoding)
    else:
        columns = _from_object(covariates, known.labels, labelled)
    if len({len(column.items) for column in columns}) > 1:
        raise InputError(f"the columns of {_OPTION} must all be equally long")
    key = _key(columns, texts) if labelled or isinstance(covariates, Mapping) else None
    if key is not None:
        rows = known.places(key.items, "covariates", "observation")
    elif columns and len(columns[0].items) != size:
        raise InputError(
            f"{_OPTION} must have one row for each of {size:,} observations; got {len(columns[0].items):,}"
        )
    else:
        rows = list(range(size))
    used = [column for column in columns if column is not key and not column.is_label]
    if not used:
        raise InputError(f"{_OPTION} has no numbers or categories; text that differs on every row is a label")
    blocks = [_encoded(replace(column, items=[column.items[row] for row in rows]), texts) for column in used]
    return np.concatenate(blocks, axis=1, dtype=np.float64)


def _from_file(source: Any, labels: list[str], size: int, encoding: str | None) -> list[_Column]:
    with sources.named(source):
        known = set(labels)
        first, *rest = file_cells(source, encoding, known)
        if longer := [row for row in rest if any(row[len(first) :])]:
            raise InputError(f"the row {some(longer[0])} has more cells than the first, {some(first)}")
        below = by_column(rest, len(first)) or [()] * len(first)
        keys = [j for j, cells in enumerate(below) if 2 * len(known.intersection(cells)) > len(known)]
        named = [words.is_text(top) and words.mostly_numbers(cells) for top, cells in zip(first, below, strict=True)]
        if keys and len(first) > 1:
            has_header = first[keys[0]] not in known  # If it is a spare row instead, nothing is lost.
        else:
            lone = all(top not in cells and len({*cells}) < len(cells) for top, cells in zip(first, below, strict=True))
            has_header = len(rest) == size or any(named) or not first[0] or (lone and all(map(words.is_text, first)))
    if not has_header:
        return [
            _Column(str(j + 1), [top, *cells], "cells") for j, (top, cells) in enumerate(zip(first, below, strict=True))
        ]
    columns = [_Column(name, list(cells), "cells") for name, cells in zip(first, below, strict=True)]
    return _with_index(columns)


def _with_index(columns: list[_Column]) -> list[_Column]:
    """A first column that is named as an id, and tells the rows apart, holds labels even if they are numbers."""
    if len(columns) > 1:
        first = columns[0]
        named = words.is_index(first.name) or (len(first.name) > 2 and words.is_heading(first.name))
        if named and len(set(map(str, first.items))) == len(first.items):
            return [replace(first, form="index"), *columns[1:]]
    return columns


def _from_object(value: Any, labels: list[Any], labelled: bool) -> list[_Column]:
    if isinstance(value, pl.DataFrame | pl.LazyFrame | pl.Series):
        frame = value.to_frame() if isinstance(value, pl.Series) else value.lazy().collect()
        kinds = (pl.Categorical, pl.Enum)
        return _with_index(
            [_Column(c.name, c.to_list(), "categories" if c.dtype in kinds else "values") for c in frame]
        )
    if hasattr(value, "iloc"):
        frame = value.to_frame() if value.ndim == 1 else value
        columns = [
            _Column(
                str(name),
                c.astype(object).where(c.notna(), None).tolist(),
                "categories" if c.dtype == "category" else "values",
            )
            for name, c in frame.items()
        ]
        index = frame.index.tolist()
        # The index that pandas gives by default names rows only for data that were cut from the same frame.
        if index == list(range(len(index))) and not (labelled and set(labels) <= set(index)):
            return _with_index(columns)
        return [_Column("the index", index, "index"), *columns]
    if isinstance(value, Mapping):
        items = list(value.values())
        if all(np.ndim(item) for item in items) and not set(map(str, labels)) <= set(map(str, value)):
            return [
                column if column.form == "index" else replace(column, name=str(name))
                for name, item in value.items()
                for column in _from_object(item, labels, labelled)
            ]
        return [_Column("the keys", list(value), "index"), *_from_object(items, labels, labelled)]
    if str(getattr(value, "dtype", "")) == "category":
        return [_Column("1", list(value), "categories")]
    cells = np.array(value.tolist() if isinstance(value, np.ndarray) else value, object)
    if cells.ndim not in (1, 2) or any(isinstance(cell, list | tuple) for cell in cells.flat):
        raise InputError(f"{_OPTION} must be a file, a data frame, a mapping, or values in one or two even axes")
    # NumPy turns the numbers of a table into text if any other column is text.
    form = "cells" if isinstance(value, np.ndarray) and value.dtype.kind == "U" and value.ndim == 2 else "values"
    table = cells[:, None] if cells.ndim == 1 else cells
    return [_Column(str(j + 1), column.tolist(), form) for j, column in enumerate(table.T)]


def _key(columns: list[_Column], labels: list[str]) -> _Column | None:
    """The column that holds the observations' labels, or that should."""
    wanted = set(labels)

    def found(column: _Column) -> int:
        return len(wanted.intersection(map(str, column.items)))

    numbered = words.is_run(labels)  # Then the data's labels may be no more than positions.
    candidates = [column for column in columns if column.is_label and (found(column) or not numbered)]
    if len(columns) > 1:
        worded = [column for column in columns if isinstance(next(iter(column.items), None), str)]
        candidates += [
            c for c in worded if (c is columns[0] or words.is_text(c.items[0])) and 2 * found(c) > len(wanted)
        ]
    return max(candidates, key=found, default=None)


def _encoded(column: _Column, labels: list[str]) -> NDArray[Any]:
    """One column of numbers, or an indicator for each category."""

    def place(row: int) -> str:
        return f"{_OPTION}, column {quoted(column.name)}, observation {quoted(labels[row])},"

    def refuse(missing: Any) -> None:
        if np.any(missing):
            raise InputError(
                f"{place(int(np.argmax(missing)))} is missing or infinite; every observation needs a value"
            )

    items = column.items
    refuse([item is None or item != item for item in items])
    if column.form == "cells" and words.mostly_numbers(items):
        numbers = parse_numbers(pl.Series(items), None, place)
    elif column.form == "values" and all(_is_quantity(item) for item in items):
        numbers = np.array(items, np.float64)
    else:
        texts = list(map(str, items))
        refuse([text.lower() in _NO_CATEGORY if column.form == "cells" else not text for text in texts])
        levels, codes = np.unique(texts, return_inverse=True)
        check_cells((len(texts), len(levels)))
        return np.asarray(codes[:, None] == np.arange(len(levels)))
    refuse(~np.isfinite(numbers))
    return numbers[:, None]


def _is_quantity(item: Any) -> bool:
    return isinstance(item, Real | Decimal) and not isinstance(item, bool)
