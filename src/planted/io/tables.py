"""From a grid of cells to edges or to a matrix, as its layout says."""

from functools import reduce
from operator import or_

import numpy as np
import polars as pl
from numpy.typing import NDArray

from planted.data import Data
from planted.errors import InputError
from planted.io import headers
from planted.io.edges import ABSENT, Edges
from planted.io.grid import Grid
from planted.io.layout import Layout
from planted.io.limits import check_cells
from planted.io.matrices import from_chosen
from planted.io.notes import annotate
from planted.io.numbering import as_labels, number_labels
from planted.io.numbers import parse_numbers
from planted.io.options import ReadOptions, flag
from planted.io.spelling import check_labels, composed, even_numbers
from planted.text import count, quoted, were


def grid_edges(grid: Grid, layout: Layout, options: ReadOptions) -> Edges:
    assert layout.ends is not None
    grid = grid.where(grid.lines >= layout.start)
    _check_edge_widths(grid, layout, options)
    first, second = map(grid.column, layout.ends)
    spare, notes = _spare_rows(first, second, layout)
    grid, first, second = grid.where(~spare.to_numpy()), first.filter(~spare), second.filter(~spare)
    first, second, evened = even_numbers(first, second)
    labels, u, v = number_labels(first, second)
    if labels.str.contains("[^ -~]").any() and (alike := len(labels) - composed(labels).n_unique()):
        labels, u, v = number_labels(composed(first), composed(second))
        notes.append(f"{were(alike, 'label')} merged with one that has the same accents or spaces in other bytes.")
    notes += check_labels(labels, lambda label: grid.lines[np.argmax((u == label) | (v == label))])
    weights = None if layout.weight is None else _weights(grid, layout, options)
    return Edges(len(labels), u, v, as_labels(labels), weights, notes=(*notes, *evened))


def _spare_rows(first: pl.Series, second: pl.Series, layout: Layout) -> tuple[pl.Series, list[str]]:
    """The rows that are neither an edge nor a vertex."""
    reasons = {"having no ends": first.is_null() & second.is_null()}
    if layout.header and layout.ends and any(headers.is_text(layout.header[j]) for j in layout.ends):
        a, b = (layout.header[j] for j in layout.ends)
        reasons["repeating the header"] = first.eq_missing(a) & second.eq_missing(b)
    total = first[-1] or ""
    if layout.width > 2 and second[-1] is None and headers.is_total(total):
        reasons["holding totals"] = first.eq_missing(total) & second.is_null()
    notes = [f"{were(int(rows.sum()), 'row')} dropped for {why}." for why, rows in reasons.items() if rows.any()]
    return reduce(or_, reasons.values()), notes


def adjacency_lists(grid: Grid) -> Edges:
    """Each row is a vertex and then its neighbours."""
    is_owner = np.zeros(len(grid.cells), bool)
    is_owner[grid.starts] = True
    labels, cells, _ = number_labels(grid.cells, grid.cells.clear())
    owners = np.repeat(cells[grid.starts], grid.widths)
    keep = ~is_owner & (cells != ABSENT)
    return Edges(len(labels), owners[keep], cells[keep], as_labels(labels), ordered=True)


def _check_edge_widths(grid: Grid, layout: Layout, options: ReadOptions) -> None:
    if options.columns and not layout.header:
        return
    odd = grid.filled_widths > layout.width
    if not layout.header:
        odd |= (grid.widths < layout.width) & (grid.filled_widths > 1)
    if odd.any():
        row = grid.row(int(odd.argmax()))
        raise InputError(
            f"line {row.line} has {count(len(row.cells), 'cell')} where {layout.width} are expected, in "
            f"{quoted(' | '.join(row.cells))}: quote names that hold the separator, "
            f"or give the {flag('separator')}"
            + ("" if layout.header else f", {flag('columns', '1,2')} or {flag('layout', 'lists')}")
        )


def _weights(grid: Grid, layout: Layout, options: ReadOptions) -> NDArray[np.float64]:
    assert layout.weight is not None
    cells, name = grid.column(layout.weight), layout.name(layout.weight)
    if cells.head(1).str.starts_with("{").any():
        cells = cells.str.extract(r"'weight': (?:np\.\w+\()?([^,})]+)")
    strict = options.min_weight is not None
    weights = parse_numbers(cells, options.decimal, lambda i: f"line {grid.lines[i]}, column {name},", strict=strict)
    zeros = int(np.count_nonzero(weights == 0))
    if zeros and layout.weight_is_guess and not strict:
        if not layout.ignores_zeros(zeros, len(weights)):
            raise InputError(
                f"column {name} is 0 in {count(zeros, 'row')}, which may or may not be edges: "
                f"{flag('weight', layout.weight + 1)} drops them, and {flag('columns', '1,2')} keeps them"
            )
        weights[weights == 0] = np.finfo(float).tiny
    return weights


def grid_matrix(grid: Grid, layout: Layout, options: ReadOptions) -> Data:
    grid = grid.where(grid.lines >= layout.start)
    columns = layout.values
    if not layout.header and not options.columns:  # The last columns may be empty in the first rows only.
        columns += tuple(range(layout.width, min(grid.widths.min(), grid.filled_widths.max())))
    width = max(layout.width, max(columns) + 1)
    if options.columns:
        width = max(width, min(grid.widths.min(), grid.filled_widths.max()))
    if (odd := (grid.widths < width) | (grid.filled_widths > width)).any():
        row = grid.row(int(odd.argmax()))
        raise InputError(f"line {row.line} has {count(len(row.cells), 'cell')} where {width} are expected")
    check_cells((len(grid), width))

    def place(i: int) -> str:
        return f"line {grid.lines[i // len(columns)]}, column {layout.name(columns[i % len(columns)])},"

    values = parse_numbers(grid.block(columns), options.decimal, place).reshape(len(grid), len(columns))
    if np.isinf(values).any():
        raise InputError(f"{place(int(np.isinf(values).argmax()))} is infinite; leave a missing cell empty")
    row_labels = None if layout.row_labels is None else as_labels(grid.column(layout.row_labels).fill_null(""))
    column_labels = np.array(layout.header, object)[list(columns)] if layout.header else None
    notes = layout.notes
    if row_labels is not None and (void := (row_labels == "") & np.isnan(values).all(axis=1)).any():
        values, row_labels = values[~void], row_labels[~void]
        notes += (f"{were(int(void.sum()), 'row')} dropped for having no label and no number.",)
    return annotate(from_chosen(values, options, (row_labels, column_labels), columns), *notes)
