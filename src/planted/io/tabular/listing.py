"""The network of a table's two columns, once every row is read and what the first rows suggested can be checked."""

from dataclasses import replace

import numpy as np

from planted.data import Data
from planted.errors import InputError
from planted.io.assemble import ABSENT, Edges, to_network
from planted.io.options import ReadOptions, flag
from planted.io.tabular import words
from planted.io.tabular.ends import ENOUGH_ROWS, question
from planted.io.tabular.top import Layout
from planted.text import count, some


def listed_network(edges: Edges, layout: Layout, options: ReadOptions) -> Data:
    if layout.header is None and options.header is None:
        _check_first_row(edges, layout)
    if layout.is_named and layout.inferred and sum(map(bool, layout.header or ())) > 2:
        _check_ends_recur(edges, layout)
    assert layout.ends is not None
    header = layout.header or [""] * layout.width
    declared = edges.two_mode or words.names_two_sides(*(header[j] for j in layout.ends))
    zeros = edges.keeps_zeros or _keeps_zeros(edges, layout, options)
    columns = dict(edges.columns)
    if (signs := columns.pop("sign", None)) is not None and (signs < 0).any() and "weight" not in columns:
        edges, zeros = replace(edges, columns=columns | {"weight": signs}), True
    else:
        edges = replace(edges, columns=columns)
    notes = (*layout.notes, *edges.notes)
    return to_network(replace(edges, listed=True, two_mode=declared, keeps_zeros=zeros, notes=notes), options)


def _keeps_zeros(edges: Edges, layout: Layout, options: ReadOptions) -> bool:
    """Whether a weight of 0 still makes an edge: a column without a name may hold times, from 0."""
    if "weight" not in layout.details or layout.is_named or (options.weight, options.min_weight) != (None, None):
        return False
    column, zeros = layout.details["weight"], int(np.count_nonzero(edges.columns["weight"] == 0))
    if any(cell.startswith("{") for cell in layout.columns[column]):
        return False
    if 10 * zeros > len(edges.u):
        assert layout.ends is not None
        raise InputError(
            f"column {layout.name(column)} is 0 in {count(zeros, 'row')}, which may or may not be edges: "
            f"{flag('weight', column + 1)} drops them, and "
            f"{flag('columns', ','.join(str(j + 1) for j in layout.ends))} keeps them"
        )
    return True


def _check_ends_recur(edges: Edges, layout: Layout) -> None:
    """Refuse a column that was left over as an end, if it is a record's own id."""
    assert layout.ends is not None
    for j, end, other in zip(layout.ends, (edges.u, edges.v), (edges.v, edges.u), strict=True):
        end = end[end != ABSENT]
        if len(end) >= ENOUGH_ROWS and np.bincount(end).max() == 1 and not np.isin(end, other).any():
            raise question(layout, f"column {layout.name(j)} is new on every row, as no end of an edge would be")


def _check_first_row(edges: Edges, layout: Layout) -> None:
    """Refuse a first row that has nothing to do with the others, if it could be a header."""
    if len(edges.u) < 4 or edges.labels is None or min(edges.u[0], edges.v[0]) < 0:
        return
    if any(words.is_number(layout.columns[j][0]) for j in layout.details.values()):
        return
    a, b = (str(edges.labels[end[0]]) for end in (edges.u, edges.v))
    counts = len(edges.u) > 10 and b == str(len(edges.u) - 1) and a in (str(edges.n - 1), str(edges.n - 2))
    if not counts and not (words.is_text(a) and words.is_text(b)):
        return
    uses = [np.count_nonzero(edges.u == end[0]) + np.count_nonzero(edges.v == end[0]) for end in (edges.u, edges.v)]
    shapes = {words.shape(str(edges.labels[end[1]])) for end in (edges.u, edges.v)}
    strange = uses == [1, 1] and edges.n < 2 * len(edges.u) and words.shape(a) not in shapes
    if strange or (counts and uses[1] == 1):
        raise InputError(
            f"line {layout.start}, with {some([a, b])}, could be a header or an edge: "
            f"give {flag('header', True)} or {flag('header', False)}"
        )
