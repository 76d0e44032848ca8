"""From the edges that a reader found to a Graph or a Table, saying what was merged, dropped or ignored."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.data import Graph, Table
from planted.data.reading import Labels, names
from planted.errors import InputError
from planted.io.limits import check_vertices
from planted.io.notes import annotate
from planted.io.options import ReadOptions, flag
from planted.text import count, quoted, some, were

ABSENT = -1
"""The other end of an entry that only declares a vertex."""

NO_EDGES = "the input has no edges"


@dataclass(frozen=True)
class Edges:
    """Entries as written: `u[i]` and `v[i]` are vertex numbers below `n`, or ABSENT.

    `ordered` says that first and second ends differ in meaning, as two columns or the ends of arcs do.
    `listed` says that the entries are all that the input tells about its vertices.
    `is_column` marks the second side of a network that declares two, and `two_mode` says that the first
    and second ends are declared to be the sides. NaN in `weights` stands for no weight;
    `unread_weights` says that there are weights, which drop no entry and were not kept.
    """

    n: int
    u: NDArray[Any]
    v: NDArray[Any]
    labels: Labels = None
    weights: NDArray[np.float64] | None = None
    ordered: bool = False
    listed: bool = False
    two_mode: bool = False
    is_column: NDArray[np.bool_] | None = None
    unread_weights: bool = False
    notes: tuple[str, ...] = ()


def to_network(edges: Edges, options: ReadOptions) -> Graph | Table:
    if options.wants_numbers:
        raise InputError(f"it lists the edges of a network, so it cannot be read as a {options.kind}")
    check_vertices(edges.n)
    keep, dropped = _kept(edges, options.min_weight)
    u, v = (edges.u, edges.v) if keep is None else (edges.u[keep], edges.v[keep])
    if not len(u) and (edges.listed or dropped or not edges.n):
        raise InputError(". ".join([NO_EDGES, *dropped]).rstrip("."))
    why = _why_two_mode(edges, options)
    if why is None:
        graph = Graph.from_edges(edges.n, u, v, edges.labels)
        return annotate(graph, *edges.notes, *dropped, *_direction_notes(edges, u, v))
    table = _table_by_side(edges, u, v) if edges.is_column is not None else _table_by_end(edges, u, v)
    return annotate(table, *edges.notes, *two_mode_note(table, why), *dropped)


def _direction_notes(edges: Edges, u: NDArray[Any], v: NDArray[Any]) -> list[str]:
    """Two columns may hold arcs or edges. Pairs that all start at the lower vertex show no direction."""
    if edges.listed:
        return ["Direction, if any, was ignored."] * bool((u > v).any())
    return ["Direction was ignored."] * edges.ordered


def two_mode_note(table: Table, why: str) -> list[str]:
    shape = f"{count(table.rows, 'row')} and {count(table.columns, 'column')}"
    other = f"{flag('two_mode', False)} reads it as one network"
    return [f"Read as a two-mode table of {shape}, because {why}; {other}."] if why else []


def weight_notes(weights: NDArray[Any], least: float | None, light: int) -> list[str]:
    """Say what became of the weights. `weights` are those of the entries kept; `light` entries were not."""
    if least is not None:
        return [f"{were(light, 'entry', 'entries')} dropped for a weight below {least:g}."]
    notes = [f"{were(light, 'entry', 'entries')} dropped for a weight of 0."] if light else []
    if negative := int(np.count_nonzero(weights < 0)):
        notes.append(f"{were(negative, 'entry', 'entries')} kept in spite of a negative weight.")
    if ((weights != 1) & ~np.isnan(weights)).any():
        notes.append(_weights_ignored(len(weights)))
    return notes


def _weights_ignored(entries: int) -> str:
    drops = f"{flag('min_weight')} drops the light ones"
    return f"The weights of {count(entries, 'entry', 'entries')} were ignored; {drops}."


def _kept(edges: Edges, least: float | None) -> tuple[NDArray[np.bool_] | None, list[str]]:
    """Which entries are edges, or None if all are, and the notes on the rest."""
    keep, notes = None, []
    if len(edges.u) and min(edges.u.min(), edges.v.min()) == ABSENT:
        keep = (edges.u != ABSENT) & (edges.v != ABSENT)
        lone = len(keep) - int(np.count_nonzero(keep))
        notes.append(f"{were(lone, 'entry', 'entries')} taken as a vertex and no edge, having one end only.")
    if edges.weights is None:
        if least is not None:
            raise InputError(f"{flag('min_weight')} needs weights, and it has none; see {flag('weight')}")
        if edges.unread_weights:
            notes.append(_weights_ignored(len(edges.u) if keep is None else int(np.count_nonzero(keep))))
        return keep, notes
    whole = np.ones(len(edges.u), bool) if keep is None else keep
    if least is not None and len(missing := np.flatnonzero(whole & np.isnan(edges.weights))):
        ends = names(edges.labels, [edges.u[missing[0]], edges.v[missing[0]]])
        raise InputError(f"{flag('min_weight')} needs a weight on every edge; the edge {some(ends)} has none")
    keep = whole & (edges.weights != 0 if least is None else edges.weights >= least)
    light = int(np.count_nonzero(whole) - np.count_nonzero(keep))
    return keep, notes + weight_notes(edges.weights[keep], least, light)


def _why_two_mode(edges: Edges, options: ReadOptions) -> str | None:
    """The reason to build a table: empty if the user asked for one, None if there is none."""
    if options.two_mode:
        if edges.is_column is None and not edges.ordered:
            raise InputError(
                f"{flag('two_mode')} needs to know the sides of an undirected network: "
                "give each vertex a 'bipartite' attribute of 0 or 1, or list the pairs in two columns"
            )
        return ""
    if options.two_mode is False or options.vertices is not None:
        return None
    if edges.two_mode:
        return "it declares itself one"
    if edges.is_column is not None:
        columns = np.count_nonzero(edges.is_column)
        across = (edges.is_column[edges.u] != edges.is_column[edges.v]).all()
        return "its vertices are marked as two sides" if across and 2 <= columns <= edges.n - 2 else None
    return "its two columns share no label" if edges.listed and looks_two_mode(edges.u, edges.v) else None


def looks_two_mode(u: NDArray[Any], v: NDArray[Any]) -> bool:
    """Whether the two columns share nothing, and each has several labels and repeats one."""
    for stop in (2_000, None):  # The first entries settle it for most networks.
        first, second = (end[:stop][end[:stop] != ABSENT] for end in (u, v))
        if np.isin(first, second).any():
            return False
    return all(2 <= np.count_nonzero(np.bincount(end)) < len(end) for end in (first, second))


def _table_by_end(edges: Edges, u: NDArray[Any], v: NDArray[Any]) -> Table:
    sides = np.zeros((2, edges.n + 1), bool)  # ABSENT lands in the extra place.
    sides[0, edges.u] = sides[1, edges.v] = True
    return _table(edges.labels, sides[0, :-1], sides[1, :-1], u, v)


def _table_by_side(edges: Edges, u: NDArray[Any], v: NDArray[Any]) -> Table:
    assert edges.is_column is not None
    turned = edges.is_column[u]
    if len(within := np.flatnonzero(turned == edges.is_column[v])):
        a, b = names(edges.labels, [u[within[0]], v[within[0]]])
        raise InputError(f"it is no two-mode table: {quoted(a)} and {quoted(b)} are joined and on one side")
    row, column = np.where(turned, v, u), np.where(turned, u, v)
    return _table(edges.labels, ~edges.is_column, edges.is_column, row, column)


def _table(labels: Labels, is_row: NDArray[Any], is_column: NDArray[Any], u: NDArray[Any], v: NDArray[Any]) -> Table:
    rows, columns = np.flatnonzero(is_row), np.flatnonzero(is_column)
    named = (rows, columns) if labels is None else (labels[rows], labels[columns])
    row, column = (np.cumsum(is_row) - 1)[u], (np.cumsum(is_column) - 1)[v]
    return Table.from_pairs((len(rows), len(columns)), row, column, *named)
