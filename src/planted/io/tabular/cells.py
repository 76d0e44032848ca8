"""From a grid of cells to edges or to a matrix, as its layout says."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial, reduce
from operator import or_
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from planted.data import Data
from planted.errors import InputError
from planted.io.assemble import Edges, annotate
from planted.io.matrices import from_chosen
from planted.io.options import ReadOptions, flag
from planted.io.tabular import words
from planted.io.tabular.ends import question
from planted.io.tabular.grid import Grid
from planted.io.tabular.numbers import parse_numbers
from planted.io.tabular.spelling import as_labels, number_texts
from planted.io.tabular.top import Layout
from planted.io.times import seconds
from planted.text import count, quoted, were


def grid_edges(grid: Grid, layout: Layout, options: ReadOptions) -> Edges:
    assert layout.ends is not None
    grid = grid.where(grid.lines >= layout.start)
    if layout.header or not options.columns:
        _check_edge_widths(grid, layout)
    first, second = map(grid.column, layout.ends)
    spare, notes = _spare_rows(first, second, grid.column(0), layout)
    grid = grid.where(~spare.to_numpy())
    first, second = map(grid.column, layout.ends)
    labels, u, v, spelled = number_texts(first, second, lambda row: f"line {grid.lines[row]}")
    columns = detail_columns(grid.column, layout, options, lambda row: f"line {grid.lines[row]}")
    records = partial(grid_records, grid, layout) if "time" in columns else None
    return Edges(len(labels), u, v, as_labels(labels), columns, notes=(*notes, *spelled), records=records)


def grid_records(grid: Grid, layout: Layout, rows: NDArray[Any]) -> pl.DataFrame:
    return records([grid.column(j) for j in range(layout.width)], layout.header, rows)


def records(columns: list[pl.Series], header: list[str] | None, rows: NDArray[Any]) -> pl.DataFrame:
    """These rows of the input, whole. A column without a name of its own goes by its number."""
    found: dict[str, pl.Series] = {}
    for j, column in enumerate(columns):
        name, cells = header[j] if header else "", column.gather(rows)
        if cells.dtype == pl.Object:
            cells = pl.Series(cells.to_list(), strict=False)
        found[name if name and name not in found else f"{name or 'column'}_{j + 1}"] = cells
    return pl.DataFrame(found)


def detail_columns(
    column: Callable[[int], pl.Series], layout: Layout, options: ReadOptions, place: Callable[[int], str]
) -> dict[str, NDArray[Any]]:
    """The weights, times and relations. The columns that were ruled out as a record's id are checked to be one."""
    for j in layout.serials:
        if column(j).dtype != pl.Object and column(j).drop_nulls().is_duplicated().any():
            raise question(layout, "more than two of its columns could be the ends of edges")
    found = {}
    for role, j in layout.details.items():
        cells = column(j)
        if role in ("weight", "sign"):
            if cells.dtype == pl.String and cells.head(1).str.starts_with("{").any():
                cells = cells.str.extract(r"'weight': (?:np\.\w+\()?([^,})]+)")
            found[role] = numbers_in(cells, options, place, layout.name(j), strict=options.min_weight is not None)
        elif role == "time":
            if "date" in layout.details:
                cells = as_text(column(layout.details["date"])) + " " + as_text(cells)
            with suppress(InputError):  # Only an event log needs its times, and it will ask again.
                found[role] = seconds(cells, options.day_first)
            found[role] = found[role] if role in found else cells.to_numpy()
        elif role != "date":
            numbers = cells.cast(pl.Float64, strict=False) if cells.dtype == pl.String else cells
            found[role] = (numbers if numbers.null_count() == cells.null_count() else cells).to_numpy()
    return found


def as_text(column: pl.Series) -> pl.Series:
    if column.dtype != pl.Object:
        return column.cast(pl.String)
    return pl.Series([None if cell is None else str(cell) for cell in column], dtype=pl.String)


def numbers_in(
    column: pl.Series, options: ReadOptions, place: Callable[[int], str], name: str, *, strict: bool
) -> NDArray[Any]:
    """A column of any type as floats."""
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        return column.cast(pl.Float64).to_numpy()
    if column.dtype != pl.String:
        items = [x.get("weight") if isinstance(x, dict) else x for x in column.to_list()]
        column = pl.Series([None if item is None else str(item) for item in items], dtype=pl.String)
    return parse_numbers(
        column.str.strip_chars(), options.decimal, lambda row: f"{place(row)}, column {name},", strict=strict
    )


def _spare_rows(first: pl.Series, second: pl.Series, lead: pl.Series, layout: Layout) -> tuple[pl.Series, list[str]]:
    """The rows that are neither an edge nor a vertex."""
    reasons = {"having no ends": first.is_null() & second.is_null()}
    if layout.header and layout.ends and any(words.is_text(layout.header[j]) for j in layout.ends):
        a, b = (layout.header[j] for j in layout.ends)
        reasons["repeating the header"] = first.is_in([a, f"#{a}"]).fill_null(False) & second.eq_missing(b)
    if layout.width > 2 and len(first) and None in (first[-1], second[-1]) and words.is_total(lead[-1] or ""):
        reasons["holding totals"] = lead.eq_missing(lead[-1]) & (first.is_null() | second.is_null())
    notes = [f"{were(int(rows.sum()), 'row')} dropped for {why}." for why, rows in reasons.items() if rows.any()]
    return reduce(or_, reasons.values()), notes


def _check_edge_widths(grid: Grid, layout: Layout) -> None:
    odd = grid.filled(layout.width)
    if not layout.header:
        odd |= (grid.widths < layout.width) & grid.filled(1)
    if odd.any():
        ((line, cells),) = grid.rows(int(odd.argmax()), 1)
        lists = f". If each line lists a vertex and nothing but its neighbours, give {flag('layout', 'lists')}"
        raise InputError(
            f"line {line} has {count(len(cells), 'cell')} where {layout.width} are expected, in "
            f"{quoted(' | '.join(cells))}: quote names that hold the separator, or give the {flag('separator')}"
            + ("" if layout.header else f" or the {flag('columns')}{lists}")
        )


def grid_matrix(grid: Grid, layout: Layout, options: ReadOptions) -> Data:
    grid, columns = grid.where(grid.lines >= layout.start), list(layout.values)
    width, notes = layout.width, layout.notes
    if layout.header and words.is_text(name := layout.header[columns[-1]]):
        repeated = grid.column(columns[-1]).eq_missing(name).to_numpy()
        grid = grid.where(~repeated)
        notes += (f"{were(int(repeated.sum()), 'row')} dropped for repeating the header.",) if repeated.any() else ()
    while not layout.header and width < grid.widths.min() and grid.filled(width).any():
        columns += [] if options.columns else [width]  # The last columns may be empty in the first rows only.
        width += 1
    if (odd := (grid.widths < width) | grid.filled(width)).any():
        row = int(odd.argmax())
        raise InputError(f"line {grid.lines[row]} has {count(grid.widths[row], 'cell')} where {width} are expected")
    values = _numbers(grid, columns, layout, options)
    row_labels = None if layout.row_labels is None else as_labels(grid.column(layout.row_labels).fill_null(""))
    column_labels = np.array(layout.header, object)[columns] if layout.header else None
    if row_labels is not None and (void := (row_labels == "") & np.isnan(values).all(axis=1)).any():
        values, row_labels = values[~void], row_labels[~void]
        notes += (f"{were(int(void.sum()), 'row')} dropped for having no label and no number.",)
    return annotate(from_chosen(values, options, (row_labels, column_labels), columns), *notes)


def _numbers(grid: Grid, columns: Sequence[int], layout: Layout, options: ReadOptions) -> NDArray[np.float64]:
    def place(i: int) -> str:
        return f"line {grid.lines[i % len(grid)]}, column {layout.name(columns[i // len(grid)])},"

    values = parse_numbers(pl.concat(map(grid.column, columns)), options.decimal, place)
    if np.isinf(values).any():
        raise InputError(f"{place(int(np.isinf(values).argmax()))} is infinite; leave a missing cell empty")
    return values.reshape(len(columns), len(grid)).T
