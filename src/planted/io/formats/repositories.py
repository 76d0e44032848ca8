"""What the comments above an edge list from KONECT or SNAP declare."""

import re
from dataclasses import replace

import numpy as np

from planted.io.assemble import ABSENT, Edges, check_complete
from planted.io.limits import check_vertices
from planted.io.numerals import from_one
from planted.io.options import ReadOptions


def is_konect(comments: list[str]) -> bool:
    return bool(comments and re.match(r"%\s*(sym|asym|bip)\b", comments[0]))


def as_declared(edges: Edges, comments: list[str], options: ReadOptions) -> Edges:
    """`edges` with the direction, the sides and the vertices that the comments give, unless some are missing."""
    for comment in comments:
        if snap := re.fullmatch(r"#\s*Nodes: \d+\s+Edges: (\d{1,18})\s*", comment):
            check_complete(int(snap[1]), len(edges.u))
    if not is_konect(comments):
        return edges
    structure = comments[0].lstrip("% \t")
    # Ratings and signs may be 0, and KONECT lists no pair that is not an edge.
    edges = replace(edges, two_mode=structure.startswith("bip"), keeps_zeros=options.weight is None)
    if not edges.two_mode and not options.two_mode:
        edges = replace(edges, directed=structure.startswith("asym"))
    sizes = re.fullmatch(r"%\s*(\d{1,18})(?:\s+(\d{1,18})\s+(\d{1,18}))?\s*", "".join(comments[1:2]))
    if sizes:
        check_complete(int(sizes[1]), len(edges.u))
    return _with_all_vertices(edges, int(sizes[2]), int(sizes[3]), options) if sizes and sizes[2] else edges


def _with_all_vertices(edges: Edges, rows: int, columns: int, options: ReadOptions) -> Edges:
    """The vertices are numbered from 1 on each side. If the ids do not bear that out, the edges stand as they are."""
    check_vertices(rows + columns if edges.two_mode else max(rows, columns))
    try:
        ids = np.asarray(edges.labels).astype(np.int64)
    except (ValueError, OverflowError):
        return edges
    u, v = ids[edges.u] - 1, ids[edges.v] - 1
    if not len(u) or ABSENT in edges.u or ABSENT in edges.v or ids.min() < 1 or u.max() >= rows or v.max() >= columns:
        return edges
    if not edges.two_mode or options.two_mode is False:
        return replace(edges, n=max(rows, columns), u=u, v=v, labels=from_one(max(rows, columns)))
    labels, is_column = np.r_[from_one(rows), from_one(columns)], np.arange(rows + columns) >= rows
    return replace(edges, n=rows + columns, u=u, v=v + rows, labels=labels, is_column=is_column)
