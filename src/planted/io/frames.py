"""pandas and Polars frames, and Parquet files. Labels keep their type."""

import io
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from planted.data import Data
from planted.errors import InputError
from planted.io import headers
from planted.io.dialect import HEAD_ROWS
from planted.io.edges import ABSENT, NO_EDGES, Edges
from planted.io.layout import Column, Layout, choose_columns
from planted.io.limits import check_cells
from planted.io.matrices import from_chosen
from planted.io.notes import annotate
from planted.io.numbering import as_labels, number_labels
from planted.io.numbers import parse_numbers
from planted.io.options import ReadOptions
from planted.io.source import Source, damaged
from planted.io.text import listed_network
from planted.text import were

_PANDAS_INDEX = "__index_level_0__"


def read_parquet(source: Source, options: ReadOptions) -> Data:
    with damaged("Parquet"):
        lazy = pl.scan_parquet(io.BytesIO(source.raw))
        check_cells((lazy.select(pl.len()).collect().item(), len(lazy.collect_schema())))
        frame = lazy.collect()
    if _PANDAS_INDEX in frame.columns:
        names = [name for name in frame.columns if name != _PANDAS_INDEX]
        return _from_table(names, [frame[name] for name in names], frame[_PANDAS_INDEX].to_list(), options)
    return from_frame(frame, options)


def from_frame(frame: Any, options: ReadOptions) -> Data:
    options.allow(("layout", "columns", "drop", "weight", "row_labels", "decimal"), "a data frame")
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        frame = frame.lazy().collect()
        return _from_table(frame.columns, frame.get_columns(), None, options)
    index = frame.index.tolist()
    unlabelled = frame.index.name is None and index == list(range(len(index)))
    columns = [_pandas_column(column) for _, column in frame.items()]
    return _from_table(frame.columns.tolist(), columns, None if unlabelled else index, options)


def from_columns(columns: list[Any], options: ReadOptions) -> Data:
    """An edge list given as unnamed columns, each an array or a list."""
    if len(columns) < 2:
        raise InputError(f"{NO_EDGES}: an edge needs two columns")
    options = replace(options, layout="edges", header=False)
    series = [_series(column) for column in columns]
    return _edges(series, choose_columns(Layout(1, len(series), None), _head(series), options), options)


def _pandas_column(column: Any) -> pl.Series:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return _series(column.to_numpy())
    return _series(column.astype(object).where(column.notna(), None).tolist())


def _series(values: Any) -> pl.Series:
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return pl.Series(values.astype(values.dtype.newbyteorder("="), copy=False), nan_to_null=True)
    items = [x.item() if isinstance(x, np.generic) else x for x in values]
    kinds = set(map(type, items)) - {type(None)}
    if kinds in ({int}, {str}, {bool}, {float}, {int, float}):
        try:
            return pl.Series(items, dtype=pl.Float64 if float in kinds else None)
        except (OverflowError, TypeError):  # Whole numbers past 64 bits.
            pass
    return pl.Series(items, dtype=pl.Object)


def _head(columns: Sequence[pl.Series]) -> list[Column]:
    """The first cells of each column, as a text file would have them."""
    rows = HEAD_ROWS if len(columns) < 100 else 20
    return [tuple("" if cell is None else str(cell) for cell in column.head(rows)) for column in columns]


def _from_table(names: list[Any], columns: list[pl.Series], index: list[Any] | None, options: ReadOptions) -> Data:
    """`index` holds the labels of the rows, if the frame has any."""
    if not columns or not len(columns[0]):
        raise InputError("it is empty" if options.wants_numbers else NO_EDGES)
    header = [str(name) for name in names]
    numeric = all(column.dtype.is_numeric() or column.dtype == pl.Boolean for column in columns)
    asked = (
        options.layout
        or (options.columns and not options.wants_numbers and not options.chooses_cells)
        or options.weight
        or headers.named_ends(header)
    )
    if numeric and index and (set(index) == set(names) or isinstance(index[0], str)) and not asked:
        options = replace(options, row_labels=options.row_labels or False)
    layout = choose_columns(Layout(1, len(header), header), _head(columns), options)
    if layout.ends is not None:
        return _edges(columns, layout, options)
    check_cells((len(columns[0]), len(columns)))
    values = np.stack([_numbers(columns[j], layout.name(j), options, strict=True) for j in layout.values], axis=1)
    rows = index if layout.row_labels is None else columns[layout.row_labels].to_list()
    unnamed = rows is None and header in ([f"{word}{j}" for j in range(len(header))] for word in ("", "column_"))
    labels = (rows, None if unnamed else [names[j] for j in layout.values])
    data = from_chosen(
        values, options, tuple(None if mode is None else as_labels(mode) for mode in labels), layout.values
    )
    return data if unnamed else annotate(data, *layout.notes)


def _numbers(column: pl.Series, name: str, options: ReadOptions, *, strict: bool) -> NDArray[np.float64]:
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        return column.cast(pl.Float64).to_numpy()
    items = [x.get("weight") if isinstance(x, dict) else x for x in column.to_list()]
    cells = pl.Series([None if item is None else str(item).strip() for item in items], dtype=pl.String)
    return parse_numbers(cells, options.decimal, lambda i: f"row {i} (from 0), column {name},", strict=strict)


def _plain_labels(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        column = column.fill_nan(None)
    if column.dtype.is_integer() or column.dtype.is_float():
        whole = column.cast(pl.Int64, strict=False)
        return whole if whole.null_count() == column.null_count() and (whole == column).all() else column
    if column.dtype in (pl.String, pl.Categorical, pl.Enum):
        return column.cast(pl.String).replace("", None)
    return column


def _edges(columns: list[pl.Series], layout: Layout, options: ReadOptions) -> Data:
    assert layout.ends is not None
    first, second = (_plain_labels(columns[j]) for j in layout.ends)
    if first.dtype == second.dtype and first.dtype in (pl.Int64, pl.String):
        distinct, u, v = number_labels(first, second)
        labels = as_labels(distinct)
    else:
        labels, u, v = _number_objects(first.to_list(), second.to_list())
    weights = None
    if layout.weight is not None:
        strict = options.min_weight is not None
        weights = _numbers(columns[layout.weight], layout.name(layout.weight), options, strict=strict)
    keep = (u != ABSENT) | (v != ABSENT)
    notes = () if keep.all() else (f"{were(int((~keep).sum()), 'row')} dropped for having no ends.",)
    edges = Edges(len(labels), u[keep], v[keep], labels, None if weights is None else weights[keep], notes=notes)
    return listed_network(edges, layout, options)


def _number_objects(first: list[Any], second: list[Any]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Labels of mixed types go by their text, so 7 in one column is "7" in the other, as in a file."""
    spelled = {str(label): label for label in [*second, *first] if label is not None}
    ends = (pl.Series([x if x is None else str(x) for x in end], dtype=pl.String) for end in (first, second))
    texts, u, v = number_labels(*ends)
    return as_labels([spelled[text] for text in texts]), u, v
