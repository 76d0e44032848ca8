"""Edge lists and matrices in delimited text. Polars is loaded only if the fast way does not apply."""

import re
from dataclasses import replace

import numpy as np

from planted.data import Data
from planted.errors import InputError
from planted.io import headers
from planted.io.dialect import BLANKS, Head, Row, read_head
from planted.io.edges import Edges, to_network
from planted.io.integers import read_integers
from planted.io.layout import Layout
from planted.io.options import ReadOptions, flag
from planted.io.source import Source
from planted.io.top import find_layout, shape
from planted.runtime import cores
from planted.text import some


def read_text(source: Source, options: ReadOptions) -> Data:
    head = read_head(source, options)
    if options.layout == "lists" or (options.layout is None and source.name.endswith(".adjlist")):
        from planted.io.grid import Grid
        from planted.io.tables import adjacency_lists

        options.allow(("layout", "skip", "separator", "encoding"), "adjacency lists")
        return to_network(adjacency_lists(Grid.from_text(source.text(options.encoding), head.dialect)), options)
    if _is_konect(head) and options.layout is None and not options.wants_numbers:
        options = replace(options, layout="edges")
    layout = find_layout([*_commented_header(head, options), *head.rows], options)
    edges = None
    if layout.ends is not None:
        _check_blanks(head, layout, options)
        if options.encoding is None and options.min_weight is None and options.decimal is None:
            edges = read_integers(source.raw, head.dialect.separator, layout, options.jobs or cores())
    if edges is None:
        from planted.io.grid import Grid
        from planted.io.tables import grid_edges, grid_matrix

        grid = Grid.from_text(source.text(options.encoding), head.dialect)
        if layout.ends is None:
            return grid_matrix(grid, layout, options)
        edges = grid_edges(grid, layout, options)
    return listed_network(replace(edges, two_mode=_is_konect(head, "bip")), layout, options)


def listed_network(edges: Edges, layout: Layout, options: ReadOptions) -> Data:
    """The network of a table's two columns."""
    if layout.unsure:
        _check_first_row(edges, layout.start)
    declared = edges.two_mode or tuple((layout.header or ())[:2]) == headers.TABLE_HEADER
    notes = (*layout.notes, *edges.notes)
    return to_network(replace(edges, ordered=True, listed=True, two_mode=declared, notes=notes), options)


def _is_konect(head: Head, kinds: str = "sym|asym|bip") -> bool:
    return bool(head.comments and re.match(rf"%\s*({kinds})\b", head.comments[0].cells[0]))


def _commented_header(head: Head, options: ReadOptions) -> list[Row]:
    """The last comment, if it names the columns, as SNAP's do and `numpy.savetxt`'s can."""
    if not head.comments or not head.rows or options.header is False:
        return []
    line, (text,) = head.comments[-1]
    first = head.rows[0].cells
    for cells in (head.dialect.split(text.lstrip("#% ")), head.dialect.split(text)):
        if len(cells) == len(first) and headers.named_ends(cells) and not headers.named_ends(first):
            return [Row(line, cells)]
    return []


def _check_blanks(head: Head, layout: Layout, options: ReadOptions) -> None:
    """Between blanks, a third word may be the rest of a name."""
    if head.dialect.separator != BLANKS or layout.header or options.columns or layout.width < 3:
        return
    for line, cells in head.rows:
        words = [cell for cell in cells[1:3] if headers.is_text(cell) and not cell.startswith("{")]
        if line >= layout.start and len(words) == 2:
            raise InputError(
                f"line {line} has the words {some(cells)}, which could be longer names or extra columns: "
                f"separate the names by tabs or commas, or choose two as in {flag('columns', '1,2')}"
            )


def _check_first_row(edges: Edges, line: int) -> None:
    """Refuse a first row that has nothing to do with the others, if it could be a header."""
    if len(edges.u) < 4 or edges.labels is None or min(edges.u[0], edges.v[0]) < 0:
        return
    a, b = (str(edges.labels[end[0]]) for end in (edges.u, edges.v))
    counts = len(edges.u) > 10 and b == str(len(edges.u) - 1) and a in (str(edges.n - 1), str(edges.n - 2))
    if not counts and not (headers.is_text(a) and headers.is_text(b)):
        return
    uses = [np.count_nonzero(edges.u == end[0]) + np.count_nonzero(edges.v == end[0]) for end in (edges.u, edges.v)]
    shapes = {shape(str(edges.labels[end[1]])) for end in (edges.u, edges.v)}
    strange = uses == [1, 1] and edges.n < 2 * len(edges.u) and shape(a) not in shapes
    if strange or (counts and uses[1] == 1):
        raise InputError(
            f"line {line}, with {some([a, b])}, could be a header or an edge: "
            f"give {flag('header', True)} or {flag('header', False)}"
        )
