"""From a grid of cells to edges or to a matrix, as its layout says."""

from typing import Any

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
from planted.io.matrices import from_dense
from planted.io.numbering import number_labels
from planted.io.numbers import parse_numbers
from planted.io.options import ReadOptions, flag
from planted.io.wording import annotate, count, quoted, were


def grid_edges(grid: Grid, layout: Layout, options: ReadOptions) -> Edges:
    assert layout.ends is not None
    grid = grid.where(grid.lines >= layout.start)
    _check_edge_widths(grid, layout, options)
    notes = []
    first, second = map(grid.column, layout.ends)
    spare = first.is_null() & second.is_null()
    if layout.header and any(headers.is_text(layout.header[j]) for j in layout.ends):
        spare |= first.eq_missing(layout.header[layout.ends[0]]) & second.eq_missing(
            layout.header[layout.ends[1]]
        )
    if spare.any():
        notes.append(f"{were(int(spare.sum()), 'row')} dropped for having no ends or repeating the header.")
        grid, first, second = grid.where(~spare.to_numpy()), first.filter(~spare), second.filter(~spare)
    first, second, evened = _even_spelling(first, second)
    labels, u, v = number_labels(first, second)
    if len(broken := pl.Series(labels, dtype=pl.String).str.contains(r"[\x00-\x08\n]").arg_true()):
        line = grid.lines[np.argmax((u == broken[0]) | (v == broken[0]))]
        raise InputError(f"line {line} has a line end or control character in {quoted(labels[broken[0]])}")
    weights = None if layout.weight is None else _weights(grid, layout, options)
    return Edges(len(labels), u, v, labels, weights, notes=(*notes, *evened))


def adjacency_lists(grid: Grid) -> Edges:
    """Each row is a vertex and then its neighbours."""
    is_owner = np.zeros(len(grid.cells), bool)
    is_owner[grid.starts] = True
    labels, cells, _ = number_labels(grid.cells, grid.cells.clear())
    owners = np.repeat(cells[grid.starts], grid.widths)
    keep = ~is_owner & (cells != ABSENT)
    return Edges(len(labels), owners[keep], cells[keep], labels, ordered=True)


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
            f"{quoted(' | '.join(row.cells))}: quote names that hold the separator, or give the {flag('separator')}"
            + ("" if layout.header else f", {flag('columns', '1,2')} or {flag('layout', 'lists')}")
        )


def _even_spelling(first: pl.Series, second: pl.Series) -> tuple[pl.Series, pl.Series, list[str]]:
    """A frame's column of ids is saved as 7.0 once it has a gap, while the other column still says 7."""
    for plain, pointed in ((first, second), (second, first)):
        sample = pointed.drop_nulls().head(1).str.ends_with(".0").any()
        if sample and pointed.str.contains(r"^\d+\.0$").all() and plain.str.contains(r"^\d+$").all():
            note = "Ids such as 7.0 in one column were taken to be the ids such as 7 in the other."
            return first.str.strip_suffix(".0"), second.str.strip_suffix(".0"), [note]
    return first, second, []


def _weights(grid: Grid, layout: Layout, options: ReadOptions) -> NDArray[np.float64]:
    assert layout.weight is not None
    cells, name = grid.column(layout.weight), layout.name(layout.weight)
    if cells.head(1).str.starts_with("{").any():
        cells = cells.str.extract(r"'weight': (?:np\.\w+\()?([^,})]+)")
    strict = options.min_weight is not None
    weights = parse_numbers(
        cells, options.decimal, lambda i: f"line {grid.lines[i]}, column {name},", strict=strict
    )
    zeros = int(np.count_nonzero(weights == 0))
    if zeros and not (strict or layout.header or options.weight is not None):
        # Nothing says that this column holds weights, and times start at 0 too.
        if 10 * zeros > len(weights):
            raise InputError(
                f"column {name} is 0 in {count(zeros, 'row')}, which may or may not be edges: "
                f"{flag('weight', int(name))} drops them, and {flag('columns', '1,2')} keeps them"
            )
        weights[weights == 0] = np.finfo(float).tiny
    return weights


def grid_matrix(grid: Grid, layout: Layout, options: ReadOptions) -> Data:
    options.forbid(("columns", "weight"), "a matrix")
    grid = grid.where(grid.lines >= layout.start)
    header = layout.header
    width = layout.width if header else int(grid.filled_widths.max())
    if (odd := (grid.widths < width) | (grid.filled_widths > width)).any():
        usual = layout.width if header else int(np.bincount(grid.widths).argmax())
        unusual = odd if header or (grid.widths == usual).all() else grid.widths != usual
        row = grid.row(int(unusual.argmax()))
        raise InputError(f"line {row.line} has {count(len(row.cells), 'cell')} where {usual} are expected")
    check_cells((len(grid), width))
    left = 0
    while left < width - 1 and not (header and header[left]) and grid.column(left).null_count() == len(grid):
        left += 1  # A margin of empty columns.
    corner = grid.column(left).fill_null("").to_list()
    labelled = options.row_labels
    if labelled is None:
        labelled = has_row_labels(corner, header and header[left:])
    columns = range(left + labelled, width)

    def place(i: int) -> str:
        return f"line {grid.lines[i // len(columns)]}, column {layout.name(columns[i % len(columns)])},"

    if not columns:
        raise InputError(f"it has labels and no numbers; see {flag('separator')} and {flag('row_labels')}")
    values = parse_numbers(grid.block(columns), options.decimal, place).reshape(len(grid), len(columns))
    if np.isinf(values).any():
        raise InputError(f"{place(int(np.isinf(values).argmax()))} is infinite; leave a missing cell empty")
    labels = (_objects(corner) if labelled else None, _objects(header[columns.start :]) if header else None)
    taken = [*["the first row"] * bool(header), *["the first column"] * labelled]
    notes = [f"Labels were taken from {' and '.join(taken)}."] if taken else []
    return annotate(from_dense(values, options, labels), *layout.notes, *notes)


def has_row_labels(column: list[str], header: list[str] | None) -> bool:
    """Whether a matrix's first column names the rows."""
    if 2 * sum(map(headers.is_text, column)) > len(column):
        return True
    if header and (headers.is_index(header[0]) or set(column) == set(header[1:])):
        return True
    distinct = len(set(column)) == len(column) and all(map(headers.is_whole, column))
    named = header and headers.is_heading(header[0]) and len(headers.key(header[0])) > 2
    counting = len(column) > 4 and headers.is_run(column) and len(column) != len(header or column)
    return bool(distinct and (named or counting))


def _objects(labels: list[str]) -> NDArray[Any]:
    return np.array(labels, object)
