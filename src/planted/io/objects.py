"""Other libraries' objects. None is imported here: whoever holds such an object has done so."""

import sys
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.data import Array, Data, Graph, Table
from planted.errors import InputError
from planted.io.assemble import NO_EDGES, Edges, to_network
from planted.io.formats.declared import Declared
from planted.io.matrices import from_dense, from_sparse
from planted.io.options import ReadOptions, flag


def _is(value: object, module: str, *kinds: str) -> bool:
    return module in sys.modules and isinstance(value, tuple(getattr(sys.modules[module], k) for k in kinds))


def from_object(value: Any, options: ReadOptions) -> Data:
    if isinstance(value, Graph | Table | Array):
        return _from_data(value, options)
    if _is(value, "pandas", "DataFrame", "Series") or _is(value, "polars", "DataFrame", "LazyFrame"):
        from planted.io.tabular.frames import from_frame

        return from_frame(value, options)
    if _is(value, "anndata", "AnnData"):
        from planted.io.formats.single_cell import from_anndata

        return from_anndata(value, options)
    if _is(value, "scipy.sparse", "sparray", "spmatrix"):
        options.allow(("columns", "drop"), "a sparse matrix")
        return from_sparse(value, options)
    for module, convert in (("networkx", _from_networkx), ("igraph", _from_igraph), ("networkit", _from_networkit)):
        if _is(value, module, "Graph"):
            options.allow(("weight",), "a graph object")
            return to_network(convert(value, options), options)
    if _is(value, "networkx.classes.reportviews", "OutEdgeView"):  # A multigraph's keys would pass for weights.
        value = value.data()
    elif _is(value, "networkx.classes.reportviews", "OutMultiEdgeDataView") and value.keys:
        value = [(u, v, *data) for u, v, _, *data in value]
    if isinstance(value, np.ma.MaskedArray) and value.dtype.kind in "biuf":
        return from_ndarray(np.ma.filled(value.astype(float), np.nan), options)
    if hasattr(value, "__array__"):
        return from_ndarray(np.asarray(value), options)
    if isinstance(value, Iterable) and (isinstance(value, Set) or not isinstance(value, bytes | bytearray | Mapping)):
        return _from_rows(list(value), options)
    raise InputError(
        f"cannot read an object of type {type(value).__name__}; give a path, an array, a sparse matrix, "
        "a data frame, a list of pairs, AnnData, or a NetworkX, igraph or NetworKit graph"
    )


def from_ndarray(values: NDArray[Any], options: ReadOptions) -> Data:
    """Two columns of whole numbers or names, or two rows of integers, list edges. Any other holds cells."""
    options.allow(("layout", "columns", "drop", "weight"), "an array")
    if values.ndim == 2 and len(values) == 2 < values.shape[1] and values.dtype.kind in "iu":
        values = values.T if options.layout != "matrix" and _lists_edges(values.T, options) else values
    if values.ndim == 2 and _lists_edges(values, options):
        return _from_columns([column.tolist() if column.dtype.kind in "OT" else column for column in values.T], options)
    options.forbid(("weight",), "a matrix")
    if values.dtype.kind == "O":
        try:
            values = values.astype(float)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"an array must hold real numbers: {error}") from error
    return from_dense(values, options)


def _lists_edges(values: NDArray[Any], options: ReadOptions) -> bool:
    if options.layout == "lists":
        raise InputError(f"{flag('layout', 'lists')} applies only to text files")
    if options.layout or options.wants_numbers or options.chooses_cells:
        return options.layout == "edges"
    if options.columns or options.weight is not None or options.time:
        return True
    rows, width = values.shape
    if values.dtype.kind in "UOT":
        return width in (2, 3) and any(isinstance(cell, str | tuple) for cell in values[:1].ravel())
    if values.dtype.kind not in "iuf" or not (width == 2 or (width == 3 < rows and options.wants_network)):
        return False
    ends = values[:, :2]
    return bool(rows and np.isfinite(ends).all() and (ends % 1 == 0).all() and (rows == 1 or ends.max() > 1))


def _from_rows(rows: list[Any], options: ReadOptions) -> Data:
    if not rows:
        raise InputError(NO_EDGES)
    if not all(isinstance(row, list | tuple | np.ndarray) for row in rows) or len(set(map(len, rows))) > 1:
        raise InputError("a list must hold pairs of labels, or equally long rows of numbers")
    pairs = isinstance(rows[0], tuple) and len(rows[0]) in (2, 3) and not isinstance(rows[0][0], float)
    named = any(isinstance(cell, str | dict) for cell in rows[0])
    if (
        (named or (pairs and options.layout != "matrix"))
        and len(rows[0]) > 1
        and not (options.wants_numbers or options.chooses_cells)
    ):
        options.allow(("layout", "columns", "weight"), "a list")
        return _from_columns([list(column) for column in zip(*rows, strict=True)], options)
    try:
        values = np.asarray(rows)
    except ValueError as error:
        raise InputError("the rows of a nested list must all have one shape") from error
    return from_ndarray(values, options)


def _from_columns(columns: list[Any], options: ReadOptions) -> Data:
    from planted.io.tabular.frames import from_columns

    return from_columns(columns, options)


def _from_data(data: Data, options: ReadOptions) -> Data:
    """What was read before stays as it is, unless an option asks for another kind."""
    options.allow(("columns", "drop") if isinstance(data, Array) else (), "data that are already read")
    if isinstance(data, Array):
        same = not (options.wants_network or options.columns or options.drop) and options.kind in (
            None,
            "matrix" if data.values.ndim == 2 else "tensor",
        )
        return data if same else (from_sparse if data.is_sparse else from_dense)(data.values, options, data.labels)
    options.forbid(("min_weight",), "a network that is already read, which has no weights")
    is_table = isinstance(data, Table)
    if not options.wants_numbers and options.two_mode in (None, is_table):
        return data
    labels = (data.row_labels, data.column_labels) if isinstance(data, Table) else (data.labels,) * 2
    return from_sparse(data.to_scipy(), options, labels)


def _from_networkx(graph: Any, options: ReadOptions) -> Edges:
    found = Declared(graph.is_directed())
    for node, attributes in graph.nodes(data=True):
        found.add_vertex(node, attributes)
    for u, v, attributes in graph.edges(data=True):
        found.add_edge(u, v, attributes)
    return found.edges(options, labels=())


def _from_igraph(graph: Any, options: ReadOptions) -> Edges:
    found = Declared(graph.is_directed())
    for vertex in graph.vs:
        found.add_vertex(vertex.index, vertex.attributes())
    for edge in graph.es:
        found.add_edge(edge.source, edge.target, edge.attributes())
    return replace(found.edges(options, labels=("name", "label")), ids=None)


def _from_networkit(graph: Any, options: ReadOptions) -> Edges:
    found = Declared(graph.isDirected())
    for node in graph.iterNodes():
        found.add_vertex(node, {})
    for u, v, weight in graph.iterEdgesWeights():
        found.add_edge(u, v, {"weight": weight} if graph.isWeighted() else {})
    return found.edges(options)
