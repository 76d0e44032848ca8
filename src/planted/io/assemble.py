"""From the edges that a reader found to a Graph or a Table, saying what was merged, dropped or ignored."""

from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from planted.data import Data, Entries, Graph, Table
from planted.data.entries import Columns, rows_of
from planted.data.graph import USE_DIRECTION
from planted.data.reading import Labels, names, unused
from planted.errors import InputError
from planted.io.limits import check_vertices
from planted.io.options import ReadOptions, flag
from planted.io.times import seconds
from planted.text import count, quoted, some, were

ABSENT = -1
"""The other end of an entry that only declares a vertex."""

NO_EDGES = "the input has no edges"
INCOMPLETE = "it is damaged or incomplete"
TIMES_MERGED = unused("time", "The times were merged: a pair is joined if it ever was.")

D = TypeVar("D", bound=Data)


@dataclass(frozen=True)
class Edges:
    """Entries as written: `u[i]` and `v[i]` are vertex numbers below `n`, or ABSENT.

    `columns`, `directed` and `records` are those of `Entries`; `ids` and `attributes` those of `Graph`.
    `listed` says that the entries are all that the input tells about its vertices.
    `is_column` marks the second side of a network that declares two, and `two_mode` says that the first
    and second ends are declared to be the sides. With `keeps_zeros`, a weight is a cost or a rating,
    so that 0 is an edge like any other.
    """

    n: int
    u: NDArray[Any]
    v: NDArray[Any]
    labels: Labels = None
    columns: Columns = field(default_factory=dict)
    directed: bool | None = None
    listed: bool = False
    two_mode: bool = False
    is_column: NDArray[np.bool_] | None = None
    keeps_zeros: bool = False
    ids: Labels = None
    attributes: Columns = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    records: Any = None


def annotate(data: D, *notes: str) -> D:
    """Put `notes` before those that `data` has."""
    return cast(D, data.with_reading(replace(data.reading, notes=(*notes, *data.reading.notes))))


def check_complete(declared: int, listed: int, what: str = "edges") -> None:
    """Refuse a file that declares more than it holds. Some published files count each edge from both ends."""
    if listed < declared and (what != "edges" or declared != 2 * listed):
        raise InputError(f"{INCOMPLETE}: it declares {declared:,} {what} and lists {listed:,}")


def to_network(edges: Edges, options: ReadOptions) -> Graph | Table:
    if options.wants_numbers:
        raise InputError(f"it lists the edges of a network, so it cannot be read as a {options.kind}")
    check_vertices(edges.n)
    keep, dropped = _kept(edges, options.min_weight)
    entries = Entries(edges.u, edges.v, edges.directed, edges.columns, edges.records)
    if not keep.all():
        rows = np.flatnonzero(keep) if edges.records else None
        entries = replace(entries, u=edges.u[keep], v=edges.v[keep], columns=rows_of(edges.columns, keep), rows=rows)
    if not len(entries.u) and (edges.listed or dropped or not edges.n):
        raise InputError(". ".join([NO_EDGES, *dropped]).rstrip("."))
    notes = [*dropped, *_merge_notes(entries.columns)]
    why = _why_two_mode(edges, options)
    if why is not None:
        table = _table(edges, _timed(entries, options))
        return annotate(table, *edges.notes, *two_mode_note(table, why), *notes)
    if "time" in entries.columns and edges.directed is not False:
        notes.append(f"If the second end is an item that the first acts on, {flag('two_mode', True)} uses the times.")
    if edges.directed:
        notes.append(unused("direction", f"Direction was ignored; {USE_DIRECTION}"))
    elif edges.directed is None and (entries.u > entries.v).any():  # Pairs in rising order show no direction.
        notes.append(unused("direction", f"Direction, if any, was ignored; {USE_DIRECTION}"))
    graph = Graph.from_edges(edges.n, entries.u, entries.v, edges.labels)
    graph.entries, graph.ids, graph.attributes = entries, edges.ids, edges.attributes
    return annotate(graph, *edges.notes, *notes)


def _timed(entries: Entries, options: ReadOptions) -> Entries:
    """A table's times as seconds, or without them if they are not wanted."""
    columns = dict(entries.columns)
    if (times := columns.pop("time", None)) is not None and options.time is not False:
        columns["time"] = seconds(times, options.day_first)
    return replace(entries, columns=columns)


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
        notes.append(unused("sign", f"{were(negative, 'entry', 'entries')} kept in spite of a negative weight."))
    if ((weights > 1) | (weights < 1)).any():
        entries = count(len(weights), "entry", "entries")
        advice = f"{flag('min_weight')} drops the light ones"
        advice = advice if negative else f"{flag('weighted', True)} tests them, and {advice}"
        notes.append(unused("weight", f"The weights of {entries} were ignored; {advice}."))
    return notes


def _merge_notes(columns: Columns) -> list[str]:
    notes = [TIMES_MERGED] if "time" in columns or "period" in columns else []
    if "relation" in columns and len(kinds := set(columns["relation"].tolist()) - {None}) > 1:
        shown = sorted(f"{kind:g}" if isinstance(kind, float) else str(kind) for kind in kinds)
        notes.append(f"{len(kinds):,} relations were merged into one network: {some(shown)}.")
    return notes


def _kept(edges: Edges, least: float | None) -> tuple[NDArray[np.bool_], list[str]]:
    """Which entries are edges, and the notes on the rest."""
    whole, notes, weights = (edges.u != ABSENT) & (edges.v != ABSENT), [], edges.columns.get("weight")
    if lone := len(whole) - int(np.count_nonzero(whole)):
        notes.append(f"{were(lone, 'entry', 'entries')} taken as a vertex and no edge, having one end only.")
    if weights is None:
        if least is not None:
            raise InputError(f"{flag('min_weight')} needs weights, and it has none; see {flag('weight')}")
        return whole, notes
    if least is not None and len(missing := np.flatnonzero(whole & np.isnan(weights))):
        ends = names(edges.labels, [edges.u[missing[0]], edges.v[missing[0]]])
        raise InputError(f"{flag('min_weight')} needs a weight on every edge; the edge {some(ends)} has none")
    keep = whole & (weights >= least) if least is not None else whole if edges.keeps_zeros else whole & (weights != 0)
    light = int(np.count_nonzero(whole) - np.count_nonzero(keep))
    return keep, notes + weight_notes(weights[keep] if light or lone else weights, least, light)


def _why_two_mode(edges: Edges, options: ReadOptions) -> str | None:
    """The reason to build a table: empty if the user asked for one, None if there is none."""
    if options.two_mode or (options.time and options.two_mode is None):
        if edges.is_column is None and edges.directed is False:
            raise InputError(
                f"{flag('two_mode')} needs to know the sides of an undirected network: "
                "give each vertex a 'bipartite' attribute of 0 or 1, or list the pairs in two columns"
            )
        return ""
    if options.two_mode is False or options.vertices is not None:
        return None
    if edges.two_mode:
        return "its header shows two sides"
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


def _table(edges: Edges, entries: Entries) -> Table:
    u, v = entries.u, entries.v
    if edges.is_column is None:
        sides = np.zeros((2, edges.n + 1), bool)  # ABSENT lands in the extra place.
        sides[0, edges.u] = sides[1, edges.v] = True
        is_row, is_column = sides[:, :-1]
    else:
        is_row, is_column = ~edges.is_column, edges.is_column
        if len(within := np.flatnonzero(is_column[u] == is_column[v])):
            a, b = names(edges.labels, [u[within[0]], v[within[0]]])
            raise InputError(f"it is no two-mode table: {quoted(a)} and {quoted(b)} are joined and on one side")
        u, v = np.where(is_column[u], v, u), np.where(is_column[u], u, v)
    rows, columns = np.flatnonzero(is_row), np.flatnonzero(is_column)
    named = (rows, columns) if edges.labels is None else (edges.labels[rows], edges.labels[columns])
    u, v = (np.cumsum(is_row, dtype=np.int32) - 1)[u], (np.cumsum(is_column, dtype=np.int32) - 1)[v]
    table, order = Table.from_pairs((len(rows), len(columns)), u, v, *named), np.r_[rows, columns]
    table.graph.entries = replace(entries, u=u, v=v + len(rows))
    table.graph.ids = None if edges.ids is None else edges.ids[order]
    table.graph.attributes = rows_of(edges.attributes, order)
    return table
