"""`read`: any supported file or object as a Graph, a Table or an Array."""

import io
import os
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any

from planted.data import Array, Data, Graph, Table
from planted.data.reading import unused
from planted.errors import InputError
from planted.io import source as sources
from planted.io.assemble import NO_EDGES
from planted.io.objects import from_object
from planted.io.options import ReadOptions, flag
from planted.text import quoted, were

_TABULAR = ("layout", "columns", "drop", "weight", "row_labels", "decimal")
_ARRAYS = ("layout", "columns", "drop", "weight")

# For each format: the reader's module and name, imported on use, and the options that it follows.
_READERS = {
    "text": ("tabular.text", "read_text", (*_TABULAR, "header", "skip", "separator", "encoding")),
    "xlsx": ("tabular.workbooks", "read_xlsx", (*_TABULAR, "header", "skip", "sheet")),
    "parquet": ("tabular.frames", "read_parquet", _TABULAR),
    "npy": ("formats.stored", "read_npy", _ARRAYS),
    "npz": ("formats.stored", "read_npz", (*_ARRAYS, "variable")),
    "mat": ("formats.stored", "read_mat", (*_ARRAYS, "variable")),
    "mtx": ("formats.market", "read_market", ("columns", "drop", "encoding")),
    "h5ad": ("formats.single_cell", "read_h5ad", ("columns", "drop", "variable")),
    "gml": ("formats.gml", "read_gml", ("weight", "encoding")),
    "graphml": ("formats.xml_graphs", "read_xml", ("weight",)),
    "gexf": ("formats.xml_graphs", "read_xml", ("weight",)),
    "pajek": ("formats.pajek", "read_pajek", ("encoding",)),
    "dimacs": ("formats.dimacs", "read_dimacs", ("encoding",)),
    "sif": ("formats.lists", "read_sif", ("encoding",)),
    "metis": ("formats.lists", "read_metis", ("encoding",)),
}


def read(
    source: Any,
    *,
    kind: str | None = None,
    two_mode: bool | None = None,
    format: str | None = None,
    layout: str | None = None,
    columns: str | Sequence[str | int] | None = None,
    drop: str | Sequence[str | int] | None = None,
    weight: str | int | None = None,
    min_weight: float | None = None,
    time: str | int | None = None,
    day_first: bool | None = None,
    vertices: Any = None,
    header: bool | None = None,
    row_labels: bool | None = None,
    skip: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    variable: str | None = None,
    jobs: int | None = None,
) -> Data:
    """Read a network, a two-mode table, a matrix or a tensor.

    Whatever is not given is worked out from the input. Where that cannot be done, InputError names the
    option that settles it. `reading.notes` on the result says what was merged, dropped or ignored.

    Args:
        source: A path, "-" for standard input, an open file, a NumPy or SciPy sparse array, a pandas or
            Polars frame, an AnnData object, a 10x folder, a NetworkX, igraph or NetworKit graph, or a
            list of pairs.
        kind: "graph", "matrix" or "tensor". By default a square array that is 0/1, or non-negative and
            mostly zero, is a graph, and an oblong 0/1 array is a two-mode table.
        two_mode: Whether the first column lists rows (accounts) and the second columns (items). By
            default they do if they share no label.
        format: "text", "parquet", "xlsx", "npy", "npz", "mat", "h5ad", "mtx", "gml", "graphml", "gexf",
            "pajek", "dimacs", "sif" or "metis". Compression is recognised separately.
        layout: How a table is laid out: "edges" (an edge a row), "matrix", or "lists" (a vertex and its
            neighbours on each line).
        columns: The two columns that hold the ends of the edges, or the columns of a matrix to keep, by name
            or by number from 1.
        drop: The columns of a matrix to leave out.
        weight: The column or attribute that holds the edges' weights. A weight of 0 is no edge.
        min_weight: Keep only the edges of at least this weight. Every vertex stays.
        time: The column that holds the events' times, which makes the table an event log. By default it is found
            by its name or its dates. False leaves the times unread.
        day_first: Whether a date such as 01/02/2024 starts with its day, where no other date shows it.
        vertices: The network's vertices, as labels or a file of them. Those without edges are added, and
            those that are not listed are dropped.
        header: Whether a table's first row names its columns.
        row_labels: Whether a matrix's first column names its rows.
        skip: The number of lines above the table.
        separator: The character between cells, or "tab", or "space" for any run of blanks.
        decimal: The mark before the decimals, "." or ",".
        encoding: The encoding of a text file that is not UTF-8.
        sheet: The worksheet, by name or by number from 1.
        variable: The array in an .npz or .mat file that holds several, or the layer of AnnData.
        jobs: The threads that read a large edge list; by default one a core.

    Example:
        >>> import planted
        >>> graph = planted.read([("a", "b"), ("b", "c"), ("c", "a"), ("c", "c")])
        >>> graph, graph.reading.self_loops
        (Graph(3 vertices, 3 edges), 1)
    """
    options = {name: value for name, value in locals().items() if name != "source"}
    return load(source, ReadOptions(**options))


def load(source: Any, options: ReadOptions) -> Data:
    """`read`, for options that are already gathered."""
    if not sources.is_source(source):
        options.forbid(("format",), "an object in memory")
        try:
            data = from_object(source, options)
        except UnicodeEncodeError as error:
            raise InputError(
                f"the label {quoted(error.object)} holds half of a surrogate pair, which is no text"
            ) from error
        return _finish(data, options, data.reading.source, counted=isinstance(source, Graph | Table))
    with sources.named(source) as title:
        if not isinstance(source, io.IOBase) and source != "-" and os.path.isdir(folder := os.path.expanduser(source)):
            from planted.io.formats.single_cell import read_10x

            return _finish(read_10x(folder, options), options, title)
        content = sources.load(source)
        form = options.format or content.format()
        module, function, allowed = _READERS[form]
        options.allow(allowed, f"{form} files")
        data = getattr(import_module(f"planted.io.{module}"), function)(content, options)
        del content
        network = data.graph if isinstance(data, Table) else data
        if isinstance(network, Graph) and not network.m:
            raise InputError(NO_EDGES + ", only self-loops" * bool(network.reading.self_loops))
        return _finish(data, options, title)


def has_times(data: Data) -> bool:
    return isinstance(data, Table) and data.graph.entries is not None and "time" in data.graph.entries.columns


def _finish(data: Data, options: ReadOptions, title: str | None, counted: bool = False) -> Data:
    """Apply the vertex list, and add the notes that every network gets unless they are `counted` already."""
    notes = list(data.reading.notes)
    if not isinstance(data, Array) and not counted:
        if loops := data.reading.self_loops:
            notes.append(f"{were(loops, 'self-loop')} dropped.")
        if repeats := data.reading.repeats:
            order = ", in either order" if isinstance(data, Graph) else ""
            notes.append(unused("repeats", f"{were(repeats, 'entry', 'entries')} merged for repeating a pair{order}."))
    if options.time and not has_times(data):
        raise InputError(f"{flag('time')} needs a two-mode table of events, with a column {quoted(options.time)}")
    data = data.with_reading(replace(data.reading, source=title, notes=tuple(notes)))
    if options.vertices is not None:
        from planted.io.labels import on_vertices

        data = on_vertices(data, options.vertices, options.encoding)
    return data
