"""Edge lists and matrices in delimited text. Polars is loaded only if the fast way does not apply."""

from dataclasses import replace
from functools import partial
from typing import Any

from planted.data import Data
from planted.errors import InputError
from planted.io.formats import lists, repositories
from planted.io.options import ReadOptions, flag
from planted.io.source import Source
from planted.io.tabular import words
from planted.io.tabular.dialect import BLANKS, Dialect, Head, Row, read_head
from planted.io.tabular.integers import read_integers
from planted.io.tabular.layout import choose_columns
from planted.io.tabular.listing import listed_network
from planted.io.tabular.top import Layout, find_top, named_columns
from planted.runtime import cores
from planted.text import some


def read_text(source: Source, options: ReadOptions) -> Data:
    head = read_head(source, options)
    if options.layout == "lists" or (options.layout is None and source.name.endswith(".adjlist")):
        return lists.read_adjacency_lists(source, head, options)
    if not (options.format or options.layout or options.columns or options.wants_numbers):
        if options.skip is None and lists.is_metis(source, head, options):
            return lists.read_metis(source, options)
        lists.refuse_sif(head)
    comments = [row.cells[0] for row in head.comments]
    if repositories.is_konect(comments) and options.layout is None and not options.wants_numbers:
        options = replace(options, layout="edges", header=options.header or False)
    layout = choose_columns(find_top([*commented_header(head, options), *head.rows], options), options)
    edges = None
    if layout.ends is not None:
        _check_blanks(head, layout, options)
        if options.encoding is None and options.decimal is None:
            edges = read_integers(source.raw, head.dialect.separator, layout, options.jobs or cores())
        if edges and "time" in edges.columns:
            edges = replace(edges, records=partial(_records, source.raw, head.dialect, layout))
    if edges is None:
        from planted.io.tabular.cells import grid_edges, grid_matrix
        from planted.io.tabular.grid import tokenise

        grid = tokenise(source.pieces(options.encoding, layout.start - 1), head.dialect, layout.start)
        if layout.ends is None:
            return grid_matrix(grid, layout, options)
        edges = grid_edges(grid, layout, options)
    return listed_network(repositories.as_declared(edges, comments, options), layout, options)


def _records(raw: bytes, dialect: Dialect, layout: Layout, rows: Any) -> Any:
    """The fast way keeps no cells, so the few rows that are asked for are found in the text."""
    from planted.io.tabular.cells import grid_records
    from planted.io.tabular.grid import tokenise

    return grid_records(tokenise(Source("", raw).pieces(None, layout.start - 1), dialect), layout, rows)


def commented_header(head: Head, options: ReadOptions) -> list[Row]:
    """The last comment, if it names the columns, as SNAP's and BioGRID's do and `numpy.savetxt`'s can."""
    if not head.comments or not head.rows or options.header is False:
        return []
    (line, (text,)), first = head.comments[-1], head.rows[0].cells
    bare = replace(head.dialect, comment="$.")
    for row in (*bare.rows([text.lstrip("#% ")], line), *bare.rows([text], line)):
        if len(row.cells) != len(first) or words.named_ends(first) or words.headings(first) > 1:
            continue
        wanted = named_columns(options)
        asked = wanted and wanted <= {cell.casefold() for cell in row.cells}
        # A sentence has as many words as a row has cells only by chance, but seldom has tabs or bare commas.
        delimited = "\t" in text or (bare.separator != BLANKS and f"{bare.separator} " not in text)
        named = delimited and all(map(words.is_text, row.cells)) and not all(map(words.is_text, first))
        if words.named_ends(row.cells) or words.headings(row.cells) > 1 or asked or named:
            return [row]
    return []


def _check_blanks(head: Head, layout: Layout, options: ReadOptions) -> None:
    """Between blanks, a third word may be the rest of a name."""
    if head.dialect.separator != BLANKS or layout.header or options.columns or layout.width < 3:
        return
    for line, cells in head.rows:
        if line >= layout.start and sum(words.is_text(cell) and cell[0] != "{" for cell in cells[1:3]) == 2:
            raise InputError(
                f"line {line} has the words {some(cells)}, which could be longer names or extra columns: "
                f"separate the names by tabs or commas, or choose the two ends with {flag('columns')}"
            )
