"""pandas and Polars frames, and Parquet files. Labels keep their type."""

import io
import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from planted.data import Data
from planted.data.entries import rows_of
from planted.errors import InputError
from planted.io.assemble import ABSENT, NO_EDGES, Edges, annotate
from planted.io.limits import check_cells
from planted.io.matrices import from_chosen
from planted.io.options import ReadOptions
from planted.io.source import Source, damaged
from planted.io.tabular import words
from planted.io.tabular.cells import detail_columns, numbers_in, records
from planted.io.tabular.dialect import HEAD_ROWS
from planted.io.tabular.ends import question
from planted.io.tabular.layout import choose_columns
from planted.io.tabular.listing import listed_network
from planted.io.tabular.spelling import as_labels, number_labels, without_missing
from planted.io.tabular.top import Column, Layout
from planted.text import quoted, were

_ROW = "row {} (from 0)".format

Named = list[tuple[Any, pl.Series]]


def read_parquet(source: Source, options: ReadOptions) -> Data:
    return _from_table(*parquet_columns(source), options)


def parquet_columns(source: Source) -> tuple[Named, Named]:
    """The levels of the index, if pandas wrote one, and the other columns."""
    with damaged("Parquet"):
        lazy = pl.scan_parquet(io.BytesIO(source.raw))
        check_cells((lazy.select(pl.len()).collect().item(), len(lazy.collect_schema())))
        frame = lazy.collect()
        stated = json.loads(pl.read_parquet_metadata(io.BytesIO(source.raw)).get("pandas", "{}"))
        levels = stated.get("index_columns") or [name for name in frame.columns if name.startswith("__index_level_")]
        index: Named = []
        for level in levels:
            if not isinstance(level, dict):
                index.append((None if level.startswith("__index_level_") else level, frame.drop_in_place(level)))
            elif len(run := range(level["start"], level["stop"], level["step"])) == len(frame):
                index.append((level["name"], pl.Series(run)))
    return index, [(column.name, column) for column in frame]


def from_frame(frame: Any, options: ReadOptions) -> Data:
    options.allow(("layout", "columns", "drop", "weight", "row_labels", "decimal"), "a data frame")
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return _from_table([], [(column.name, column) for column in frame.lazy().collect()], options)
    if frame.ndim == 1:  # A Series without a name is what `groupby(...).size()` gives.
        frame = frame.to_frame("count" if frame.name is None or frame.name in frame.index.names else frame.name)
    index = [(name, _pandas_column(frame.index.get_level_values(i))) for i, name in enumerate(frame.index.names)]
    return _from_table(index, [(name, _pandas_column(column)) for name, column in frame.items()], options)


def from_columns(columns: list[Any], options: ReadOptions) -> Data:
    """An edge list given as unnamed columns, each an array or a list."""
    if len(columns) < 2:
        raise InputError(f"{NO_EDGES}: an edge needs two columns")
    options = replace(options, layout="edges", header=False)
    series = [_series(column) for column in columns]
    return _edges(series, choose_columns(Layout(1, None, _head(series)), options), options)


def _pandas_column(column: Any) -> pl.Series:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return _series(column.to_numpy())
    if column.dtype.kind == "M":
        zone = getattr(column.dtype, "tz", None)
        times = pl.Series(column.to_numpy("datetime64[ns]"))
        return times if zone is None else times.dt.replace_time_zone("UTC")
    return _series([None if missing else item for item, missing in zip(column.tolist(), column.isna(), strict=True)])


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


def _from_table(index: Named, named: Named, options: ReadOptions) -> Data:
    """A named index, or one of several levels, may hold the ends of the edges. Any other can only label the rows."""
    if not (index + named) or not len((index + named)[0][1]):
        raise InputError("it is empty" if options.wants_numbers else NO_EDGES)
    names, rows = [name for name, _ in named], _row_labels(index)
    header, columns = list(map(str, names)), [column for _, column in named]
    if _labels_numbers(index, rows, header, columns) and not (options.layout or options.columns or options.weight):
        options = replace(options, row_labels=options.row_labels or False)
    is_matrix = options.layout == "matrix" or options.row_labels is not None or options.chooses_cells
    if (index[1:] or (index and index[0][0] is not None)) and not (is_matrix or options.wants_numbers):
        layout, shifted = _with_index(index, header, columns, options)
        if layout.ends is not None:
            return _edges([*(level for _, level in index), *columns], layout, shifted)
        options = replace(options, row_labels=False)
    if not columns:
        raise InputError("it has no columns")
    layout = choose_columns(Layout(1, header, _head(columns)), options)
    if layout.ends is not None:
        return _edges(columns, layout, options)
    check_cells((len(columns[0]), len(columns)))
    values = np.empty((len(columns[0]), len(layout.values)))
    for place, j in enumerate(layout.values):
        values[:, place] = numbers_in(columns[j], options, _ROW, layout.name(j), strict=True)
    rows = rows if layout.row_labels is None else columns[layout.row_labels].to_list()
    unnamed = rows is None and header in ([f"{word}{j}" for j in range(len(header))] for word in ("", "column_"))
    labels = (rows, None if unnamed else [names[j] for j in layout.values])
    data = from_chosen(values, options, tuple(None if x is None else as_labels(x) for x in labels), layout.values)
    return data if unnamed else annotate(data, *layout.notes)


def _row_labels(index: Named) -> list[Any] | None:
    levels = [level.to_list() for _, level in index]
    if len(levels) != 1:
        return list(zip(*levels, strict=True)) or None
    return None if index[0][0] is None and levels[0] == list(range(len(levels[0]))) else levels[0]


def _labels_numbers(index: Named, rows: list[Any] | None, header: list[str], columns: list[pl.Series]) -> bool:
    """Whether the frame is plainly a matrix: numbers, under an index of names or of the columns' own labels."""
    if not rows or words.named_ends(header) or not all(c.dtype.is_numeric() or c.dtype == pl.Boolean for c in columns):
        return False
    texts, name = set(map(str, rows)), index[0][0]
    could_be_ends = name is not None and (len(texts) < len(rows) or words.named_ends([str(name), *header]))
    return texts == set(header) or (isinstance(rows[0], str) and not could_be_ends)


def _with_index(
    index: Named, header: list[str], columns: list[pl.Series], options: ReadOptions
) -> tuple[Layout, ReadOptions]:
    """The layout of the frame with its index in front. The numbers in `options` count the other columns alone."""
    levels = [f"level_{i}" if name is None else str(name) for i, (name, _) in enumerate(index)]

    def shifted(name: Any) -> Any:
        return int(name) + len(levels) if str(name).isdecimal() and str(name) not in levels + header else name

    ends = options.columns and [*map(shifted, options.columns)]
    options = replace(options, columns=ends, weight=shifted(options.weight), time=shifted(options.time))
    layout = Layout(1, levels + header, _head([*(level for _, level in index), *columns]))
    paired = len(levels) == 2 and not any(map(words.is_detail, levels))
    if paired and not options.columns and not words.named_ends(levels + header):
        if len(header) > 1 and not (options.wants_network or options.layout):
            raise question(layout, "its index could hold the ends of edges, or label the rows of a matrix")
        options = replace(options, columns=levels, layout="edges")
    return choose_columns(layout, options), options


def _plain_labels(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        column, bits = column.fill_nan(None), 53 if column.dtype == pl.Float64 else 24
        if len(large := column.filter(column.abs() >= 2**bits)):
            raise InputError(
                f"the id {quoted(large[0])} is a float above 2^{bits}, so it may have been rounded into another: "
                "load the ids as text or as integers (in pandas, dtype='string' or 'Int64'), or pass the file itself"
            )
    if column.dtype.is_integer() or column.dtype.is_float():
        whole = column.cast(pl.Int64, strict=False)
        return whole if whole.null_count() == column.null_count() and (whole == column).all() else column
    if column.dtype in (pl.String, pl.Categorical, pl.Enum):
        return column.cast(pl.String).replace("", None)
    return column


def _edges(columns: list[pl.Series], layout: Layout, options: ReadOptions) -> Data:
    assert layout.ends is not None
    first, second = (_plain_labels(columns[j]) for j in layout.ends)
    notes: list[str] = []
    if any(end.dtype == pl.String and (end == "-").any() for end in (first, second)):
        first, second = (end.replace("-", None) if end.dtype == pl.String else end for end in (first, second))
        notes += without_missing(pl.Series(["-"]))[1]
    if first.dtype == second.dtype and first.dtype in (pl.Int64, pl.String):
        distinct, u, v = number_labels(first, second)
        labels = as_labels(distinct)
    else:
        labels, u, v = _number_objects(first.to_list(), second.to_list())
    keep = (u != ABSENT) | (v != ABSENT)
    notes += [] if keep.all() else [f"{were(int((~keep).sum()), 'row')} dropped for having no ends."]
    details = detail_columns(columns.__getitem__, layout, options, _ROW)
    edges = Edges(len(labels), u[keep], v[keep], labels, rows_of(details, keep), notes=tuple(notes))
    if "time" in details:
        kept = columns if keep.all() else [column.filter(keep) for column in columns]
        edges = replace(edges, records=partial(records, kept, layout.header))
    return listed_network(edges, layout, options)


def _number_objects(first: list[Any], second: list[Any]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Labels of mixed types go by their text, so 7 in one column is "7" in the other, as in a file."""
    spelled = {str(label): label for label in [*second, *first] if label is not None}
    _plain_labels(pl.Series([label for label in spelled.values() if isinstance(label, float)], dtype=pl.Float64))
    ends = (pl.Series([x if x is None else str(x) for x in end], dtype=pl.String) for end in (first, second))
    texts, u, v = number_labels(*ends)
    return as_labels([spelled[text] for text in texts]), u, v
