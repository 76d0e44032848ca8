"""Formats with a vertex and its neighbours on each line: adjacency lists, Cytoscape's SIF, and METIS."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import dropwhile

import numpy as np

from planted.data import Data
from planted.errors import InputError
from planted.io.assemble import ABSENT, Edges, check_complete, to_network
from planted.io.formats.declared import Numbered, whole
from planted.io.options import ReadOptions, flag
from planted.io.source import Source
from planted.io.tabular.dialect import BLANKS, Head
from planted.text import quoted


def read_adjacency_lists(source: Source, head: Head, options: ReadOptions) -> Data:
    options.allow(("layout", "skip", "separator", "encoding"), "adjacency lists")
    lines, rows = source.text(options.encoding).split("\n"), []
    start = head.rows[0].line - 1 if head.rows else len(lines)
    for at in range(start, len(lines), 100):  # In batches, so that a hub's long row widens few others.
        rows += head.dialect.rows(lines[at : at + 100], at + 1, partial=False)
    return to_network(_listed((row.cells[0], None, row.cells[1:]) for row in rows), options)


def read_sif(source: Source, options: ReadOptions) -> Data:
    """A vertex, a relation and the targets. Tabs separate them if the file has any, and else spaces."""
    text, rows = source.text(options.encoding), []
    separator = "\t" if "\t" in text else None
    for line, content in enumerate(text.split("\n"), 1):
        cells = [cell.strip() for cell in content.split(separator) if cell.strip()]
        if len(cells) == 2:
            raise InputError(f"line {line} must give a vertex, a relation and its targets, as SIF does")
        if cells:
            rows.append((cells[0], cells[1] if cells[1:] else None, cells[2:]))
    return to_network(_listed(rows), options)


def _listed(rows: Iterable[tuple[str, str | None, list[str]]]) -> Edges:
    import polars as pl

    from planted.io.tabular.spelling import as_labels, number_labels

    entries = [(owner or None, end or None, kind) for owner, kind, ends in rows for end in ends or [""]]
    frame = pl.DataFrame(entries, dict.fromkeys(("u", "v", "relation"), pl.String), orient="row")
    labels, u, v = number_labels(frame["u"], frame["v"])
    keep = (u != ABSENT) & (v != ABSENT)
    columns = {"relation": frame["relation"].to_numpy()[keep]} if frame["relation"].is_not_null().any() else {}
    return Edges(len(labels), u[keep], v[keep], as_labels(labels), columns)


def read_metis(source: Source, options: ReadOptions) -> Data:
    """`N M [FMT [NCON]]`, and then line i lists the neighbours of vertex i. FMT's digits announce sizes and weights."""
    (line, top), *rows = _metis_lines(source, options) or [(1, [])]
    form = top[2].zfill(3) if top[2:] else "000"
    if not 2 <= len(top) <= 4 or len(form) > 3 or form.strip("01"):
        raise InputError(f"line {line} must give the numbers of vertices and edges, as METIS does")
    found, step = Numbered(top[0], line), 1 + int(form[2])
    start = int(form[0]) + int(form[1]) * (whole(top[3], line) if top[3:] else 1)
    check_complete(found.n, len(rows), "vertices, as METIS,")
    for vertex, (line, words) in enumerate(rows, 1):
        for at in range(start, len(words), step):
            found.add_edge([str(vertex), *words[at : at + step]], line)
    edges = found.edges(directed=False)
    u, v = (end.astype(np.int64) for end in (edges.u, edges.v))
    if len(u) != 2 * whole(top[1], line) or not np.array_equal(np.sort(u << 32 | v), np.sort(v << 32 | u)):
        raise InputError(f"it is damaged or incomplete: METIS lists each of {quoted(top[1])} edges from both ends")
    once = u <= v
    columns = {name: column[once] for name, column in edges.columns.items()}
    return to_network(replace(edges, u=edges.u[once], v=edges.v[once], columns=columns), options)


def _metis_lines(source: Source, options: ReadOptions) -> list[tuple[int, list[str]]]:
    """An empty line is a vertex without neighbours."""
    lines = enumerate(source.text(options.encoding).removesuffix("\n").split("\n"), 1)
    return list(dropwhile(lambda row: not row[1], ((i, text.split()) for i, text in lines if text[:1] != "%")))


def is_metis(source: Source, head: Head, options: ReadOptions) -> bool:
    """Whether a text file is METIS, which has no signature, and whose ending edge lists use too."""
    rows = [row.cells for row in head.rows]
    if head.dialect.separator != BLANKS or len(rows) < 2 or not 2 <= len(rows[0]) <= 4:
        return False
    named, widths = source.name.endswith(".graph"), set(map(len, rows))
    ragged = len(widths) > 1 and max(widths) > 2
    if not (named or ragged) or not all(cell.isascii() and cell.isdigit() for row in rows for cell in row):
        return False
    lines = _metis_lines(source, options)
    filled = max(i for i, (_, words) in enumerate(lines) if words)
    return (named and ragged) or filled <= whole(rows[0][0], 1) < len(lines)


def refuse_sif(head: Head) -> None:
    """Without its ending, SIF would pass for adjacency lists in which the relations are hubs."""
    rows = [row.cells for row in head.rows if len(row.cells) > 1]
    relations, others = {row[1] for row in rows}, {cell for row in rows for cell in (row[0], *row[2:])}
    ragged = len(set(map(len, rows))) > 1 and min(map(len, rows)) > 2
    if (
        ragged
        and 3 * len(relations) <= len(rows)
        and relations.isdisjoint(others)
        and any(row[2] in {r[0] for r in rows} for row in rows)
    ):
        raise InputError(
            f"it looks like SIF, with a relation in the second column; if it is, give {flag('format', 'sif')}"
        )
