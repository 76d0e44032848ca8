"""What an array of numbers is taken as: a graph, a two-mode table, a matrix or a tensor."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.data import Array, Data, Entries, Graph, Reading, Table
from planted.data.array import canonical, cell_name, check_form, refuse_infinite
from planted.data.entries import rows_of
from planted.data.graph import one_way_note
from planted.data.reading import Labels
from planted.errors import InputError
from planted.io.assemble import annotate, two_mode_note, weight_notes
from planted.io.limits import RUN_CELL_BYTES, check_cells, check_entries, check_vertices
from planted.io.margins import drop_totals, filled, match_columns, mirror_sparse_triangle, mirror_triangle
from planted.io.options import ReadOptions, flag
from planted.io.tabular.words import chosen_columns
from planted.text import were

_AS_NUMBERS = f"{flag('kind', 'matrix')} tests its numbers instead"


def from_dense(values: NDArray[Any], options: ReadOptions, labels: tuple[Labels, ...] = ()) -> Data:
    """`labels` holds one entry a mode, or nothing."""
    _check_form(values.shape, values.dtype, options)
    if options.columns or options.drop:
        return _choose(values, options, labels)
    if values.ndim > 2:
        return _array(values, labels)
    notes: list[str] = []
    steps = [match_columns]
    if values.dtype.kind != "b":  # A boolean matrix is an adjacency matrix as it stands, at any size.
        check_cells(values.shape)
        refuse_infinite(values, labels)
        steps = [drop_totals, match_columns, *[mirror_triangle] * (not options.two_mode)]
    for step in steps:
        values, labels, done = step(values, labels)
        notes += done
    why = "" if options.wants_network else None if options.wants_numbers else _why_network(values, labels)
    data = _array(values, labels) if why is None else _dense_network(values, labels, options, why)
    return annotate(data, *notes)


def from_sparse(matrix: Any, options: ReadOptions, labels: tuple[Labels, ...] = ()) -> Data:
    """Read a SciPy sparse array. It is made dense only if it is a tensor or has missing cells."""
    _check_form(matrix.shape, matrix.dtype, options)
    check_vertices(max(matrix.shape))
    check_entries(matrix.nnz)
    cells = canonical(matrix) if matrix.ndim == 2 else matrix
    if options.columns or options.drop:
        return _choose(cells, options, labels)
    if cells.ndim > 2 or np.isnan(cells.data).any():
        check_cells(cells.shape, RUN_CELL_BYTES)
        return from_dense(cells.toarray(), options, labels)
    refuse_infinite(cells, labels)
    why = "" if options.wants_network else None if options.wants_numbers else _describe(cells.data, cells.shape)
    if why is None:
        cells, labels, notes = mirror_sparse_triangle(cells, labels)
        return annotate(Array(cells, labels), *notes)
    cells = cells.tocoo()
    least = options.min_weight
    keep = np.ones(cells.nnz, bool) if least is None else cells.data >= least
    notes = weight_notes(cells.data[keep], least, cells.nnz - int(np.count_nonzero(keep)))
    entries = _entries((cells.row[keep], cells.col[keep]), cells.data[keep])
    return annotate(_from_cells(matrix.shape, entries, labels, options, why), *notes)


def from_chosen(values: Any, options: ReadOptions, labels: tuple[Labels, ...], places: Sequence[int]) -> Data:
    """Read the columns that were taken from `places` in a wider table. Without names they go by those places."""
    convert = from_dense if isinstance(values, np.ndarray) else from_sparse
    data = convert(values, replace(options, columns=None, drop=None), labels)
    if isinstance(data, Array) and (options.columns or options.drop) and (not labels or labels[1] is None):
        return replace(data, labels=(data.labels[0] if data.labels else None, np.array(places)))
    return data


def _choose(values: Any, options: ReadOptions, labels: tuple[Labels, ...]) -> Data:
    if values.ndim > 2:
        options.forbid(("columns", "drop"), "a tensor")
    rows, names = labels or (None, None)
    places = chosen_columns(None if names is None else list(map(str, names)), values.shape[1], options)
    return from_chosen(values[:, places], options, (rows, None if names is None else names[places]), places)


def _check_form(shape: tuple[int, ...], dtype: np.dtype[Any], options: ReadOptions) -> None:
    check_form(shape, dtype)
    if len(shape) > 2 and (options.wants_network or options.kind == "matrix"):
        raise InputError(f"a {options.kind or 'network'} has two axes; got shape {shape}")
    if len(shape) == 2 and options.kind == "tensor":
        raise InputError(f"a tensor has at least three axes; got shape {shape}")


def _array(values: NDArray[Any], labels: tuple[Labels, ...]) -> Array:
    check_cells(values.shape, RUN_CELL_BYTES)
    return Array(values, labels)


def _describe(cells: NDArray[Any], shape: tuple[int, ...]) -> str | None:
    """What makes a matrix with these nonzero cells a network, or None if nothing does."""
    if (cells == 1).all():
        return "0/1"
    if shape[0] == shape[1] and cells.min() > 0 and 2 * len(cells) < shape[0] * shape[1]:
        return "non-negative and mostly zero"
    return None


def _why_network(values: NDArray[Any], labels: tuple[Labels, ...]) -> str | None:
    if values.dtype.kind == "b":
        return "0/1"
    if (values[0] < 0).any():  # This settles most matrices at the cost of one row.
        return None
    why = _describe(values[filled(values)], values.shape)
    if why and values.dtype.kind == "f":
        missing, zero = np.isnan(values), values == 0
        if missing.all():
            raise InputError("every cell is missing")
        if len(values) == values.shape[1]:
            np.fill_diagonal(missing, False)
            np.fill_diagonal(zero, False)
        if missing.any() and zero.any():
            raise InputError(
                f"{cell_name(np.argwhere(missing)[0], labels)} is missing from what looks like a network; "
                f"{flag('kind', 'graph')} takes missing cells as no edge, and {_AS_NUMBERS}"
            )
    return why


def _dense_network(values: NDArray[Any], labels: tuple[Labels, ...], options: ReadOptions, why: str) -> Graph | Table:
    joined, notes, least = values, [], options.min_weight
    if values.dtype.kind != "b" or least is not None:
        cells = filled(values)
        joined = cells if least is None else cells & (values >= least)
        notes = weight_notes(values[joined], least, int(np.count_nonzero(cells ^ joined)))
        if missing := int(np.count_nonzero(np.isnan(values))):
            notes.append(f"{were(missing, 'empty cell')} taken as no edge.")
    square = len(values) == values.shape[1] and not options.two_mode
    if square and (_same_sides(labels) or (len(values) > 4 and np.array_equal(joined, joined.T))):
        graph = Graph.from_matrix(joined, _vertex_labels(labels))
        if graph.reading.notes or (values.dtype.kind != "b" and (values[joined] != 1).any()):  # Arcs, or weights.
            graph.entries = _once(_entries(np.nonzero(joined), values[joined]), graph)
        return annotate(graph, *_graph_note(why), *notes)
    entries = _entries(np.nonzero(joined), values[joined])
    return annotate(_from_cells(values.shape, entries, labels, options, why), *notes)


def _entries(places: tuple[NDArray[Any], ...], cells: NDArray[Any]) -> Entries:
    row, column = places
    return Entries(row, column, True, {"weight": cells.astype(np.float64)} if (cells != 1).any() else {})


def _once(entries: Entries, graph: Graph) -> Entries:
    """The cells of a symmetric matrix are undirected edges, each listed twice."""
    upper, lower = entries.u < entries.v, entries.u > entries.v
    if not np.count_nonzero(upper) == np.count_nonzero(lower) == graph.m:
        return entries
    if (weights := entries.columns.get("weight")) is not None:
        above, below = (
            weights[half][np.lexsort((a[half], b[half]))]
            for half, a, b in ((upper, entries.v, entries.u), (lower, entries.u, entries.v))
        )
        if not np.array_equal(above, below):
            return entries
    return Entries(entries.u[~lower], entries.v[~lower], False, rows_of(entries.columns, ~lower))


def _same_sides(labels: tuple[Labels, ...]) -> bool:
    """Whether the labels of a square matrix allow row i and column i to be one vertex."""
    return not labels or labels[0] is None or labels[1] is None or np.array_equal(labels[0], labels[1])


def _vertex_labels(labels: tuple[Labels, ...]) -> Labels:
    return next((mode for mode in labels if mode is not None), None)


def _graph_note(why: str) -> list[str]:
    return [f"The matrix is square and {why}, so it was read as a graph; {_AS_NUMBERS}."] if why else []


def _from_cells(
    shape: tuple[int, ...],
    entries: Entries,
    labels: tuple[Labels, ...],
    options: ReadOptions,
    why: str,
) -> Graph | Table:
    square, row, column = shape[0] == shape[1], entries.u, entries.v
    if square and not options.two_mode and _same_sides(labels):
        return _graph(shape[0], entries, _vertex_labels(labels), _graph_note(why))
    sides = [mode.tolist() for mode in labels if mode is not None]
    if options.two_mode is False:
        if len(sides) < 2:  # Nothing says which row is which column, so all are different vertices.
            return _graph(sum(shape), replace(entries, v=column + shape[0], directed=False), None, [])
        number: dict[Any, int] = {}
        first, second = (np.array([number.setdefault(x, len(number)) for x in side]) for side in sides)
        return _graph(len(number), replace(entries, u=first[row], v=second[column]), np.fromiter(number, object), [])
    if square and not options.two_mode and not set(sides[0]).isdisjoint(sides[1]):
        raise InputError(
            f"its rows and columns share some labels but not all: {flag('two_mode', False)} matches them "
            f"by label, and {flag('two_mode', True)} keeps them apart"
        )
    table = Table.from_pairs((shape[0], shape[1]), row, column, *labels)
    table.graph.entries = replace(entries, v=column + shape[0], directed=None)
    reason = "its rows and columns have different labels" if square else "it is not square"
    notes = two_mode_note(table, "" if options.two_mode else reason)
    if why:
        notes.append(f"The matrix is {why}, so it was read as a network; {_AS_NUMBERS}.")
    return annotate(table, *notes)


def _graph(n: int, entries: Entries, labels: Labels, notes: list[str]) -> Graph:
    graph = Graph.from_edges(n, entries.u, entries.v, labels)
    graph.entries = _once(entries, graph)
    both_ways = graph.reading.repeats  # A cell and its mirror image are one edge, not a repeat.
    if entries.directed and (one_way := graph.m - both_ways) > 0:
        notes = [*notes, one_way_note(one_way)]
    return graph.with_reading(Reading(self_loops=graph.reading.self_loops, notes=tuple(notes)))
