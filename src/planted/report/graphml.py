"""The whole network as GraphML, with the input's ids, attributes and weights, and what was found."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
from numpy.typing import NDArray

from planted.data import Data, Graph, Table
from planted.errors import InputError
from planted.io.atomic import PathLike
from planted.report.files import output
from planted.results import Outcome, Result
from planted.text import printable

_EDGES_AT_ONCE = 100_000


def network_in(data: Data | None) -> Graph | Table:
    """`data`, if GraphML can hold it."""
    if not isinstance(data, Graph | Table):
        holds = "a stored result holds no edges" if data is None else "this is a matrix or tensor"
        raise InputError(f"GraphML needs a network or a two-mode table; {holds}")
    return data


def write(result: Result, path: PathLike) -> None:
    data = network_in(result.data)
    found = _findings(result, data.rows if isinstance(data, Table) else 0)
    axes = max((len(group.positions[0]) for group in result.groups if group.positions), default=0)
    kinds = {"group": "int", "kind": "string", "evidence": "double", "probability": "double"}
    kinds |= {f"x{axis + 1}": "double" for axis in range(axes)}
    vertices = range(data.n if isinstance(data, Graph) else data.graph.n)
    columns = {name: [found.get(i, {"group": 0}).get(name) for i in vertices] for name in kinds}
    write_network(result, path, kinds, columns)


def write_network(result: Outcome, path: PathLike, kinds: dict[str, str], columns: dict[str, list[Any]]) -> None:
    """Each of `columns` has a value or None for every vertex, and its GraphML type in `kinds`."""
    data = network_in(result.data)
    with output(result, path) as temporary, temporary.open("w", encoding="utf-8") as file:
        file.writelines(_document(data, {"label": "string"} | kinds, columns))


def _document(data: Graph | Table, kinds: dict[str, str], found: dict[str, list[Any]]) -> Iterator[str]:
    graph = data if isinstance(data, Graph) else data.graph
    labels = _labels(data)
    ids = list(map(_text, _ids(data, labels)))
    nodes = {"label": labels} | found
    if isinstance(data, Table):
        nodes["bipartite"] = data.sides.tolist()
    for name, column in graph.attributes.items():
        if list(map(str, column)) != list(map(str, nodes.get(name, ()))):
            while name in nodes:
                name = f"input_{name}"
            nodes[name] = column.tolist()
    u, v, edges = _edges(graph)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for owner, columns in (("node", nodes), ("edge", edges)):
        for number, (name, values) in enumerate(columns.items()):
            kind = (owner == "node" and kinds.get(name)) or _kind(values)
            yield f'<key id="{owner[0]}{number}" for="{owner}" attr.name="{_text(name)}" attr.type="{kind}"/>\n'
    yield '<graph id="G" edgedefault="undirected">\n'
    for name, *values in zip(ids, *nodes.values(), strict=True):
        yield f'<node id="{name}">{_cells("n", values)}</node>\n'
    for start in range(0, graph.m, _EDGES_AT_ONCE):
        part = slice(start, start + _EDGES_AT_ONCE)
        for a, b, *values in zip(u[part].tolist(), v[part].tolist(), *(x[part] for x in edges.values()), strict=True):
            ends = f'source="{ids[a]}" target="{ids[b]}"'
            yield f"<edge {ends}>{_cells('e', values)}</edge>\n" if values else f"<edge {ends}/>\n"
    yield "</graph>\n</graphml>\n"


def _text(value: Any) -> str:
    return escape(printable(str(value).lower() if isinstance(value, bool | np.bool_) else value), {'"': "&quot;"})


def _cells(prefix: str, values: list[Any]) -> str:
    return "".join(
        f'<data key="{prefix}{i}">{_text(value)}</data>' for i, value in enumerate(values) if value is not None
    )


def _kind(values: list[Any]) -> str:
    types = set(map(type, values)) - {type(None)}
    if types <= {bool, np.bool_}:
        return "boolean"
    if bool in types or not all(issubclass(kind, Real) for kind in types):
        return "string"
    if not all(issubclass(kind, Integral) for kind in types):
        return "double"
    return "long" if all(abs(value or 0) < 2**63 for value in values) else "string"


def _labels(data: Graph | Table) -> list[Any]:
    if isinstance(data, Graph):
        return data.names(np.arange(data.n))
    return data.names(0, np.arange(data.rows)) + data.names(1, np.arange(data.columns))


def _ids(data: Graph | Table, labels: list[Any]) -> list[Any]:
    """The input's own ids, or else its labels. Where those would collide, they are told apart by side or by number."""
    own = (data if isinstance(data, Graph) else data.graph).ids
    choices = [labels if own is None else own.tolist()]
    if isinstance(data, Table):
        choices.append([f"{('row', 'column')[side]}:{label}" for side, label in zip(data.sides, labels, strict=True)])
    distinct = (ids for ids in choices if len(set(map(printable, ids))) == len(ids))
    return next(distinct, None) or [f"n{vertex}" for vertex in range(len(labels))]


def _edges(graph: Graph) -> tuple[NDArray[Any], NDArray[Any], dict[str, list[Any]]]:
    """Each pair once. The entries that were merged into it add their weights, and the first gives its other values."""
    if graph.entries is None or not graph.entries.columns:
        return *graph.pairs, {}
    u, v = graph.entries.u.astype(np.int64), graph.entries.v.astype(np.int64)
    rows = np.flatnonzero(u != v)
    _, first, pair = np.unique(
        (np.minimum(u, v) << 32 | np.maximum(u, v))[rows], return_index=True, return_inverse=True
    )
    columns = {name: column[rows[first]].tolist() for name, column in graph.entries.columns.items()}
    if "weight" in columns:
        weights = graph.entries.columns["weight"][rows]
        sums, given = np.bincount(pair, np.nan_to_num(weights)), np.bincount(pair, ~np.isnan(weights))
        columns["weight"] = [total if count else None for total, count in zip(sums.tolist(), given, strict=True)]
    return u[rows[first]], v[rows[first]], columns


def _findings(result: Result, first_column: int) -> dict[int, dict[str, Any]]:
    """The attributes of each member. A vertex in several groups takes the first."""
    found: dict[int, dict[str, Any]] = {}
    for number, group in enumerate(result.groups, 1):
        shared = {"group": number, "kind": group.kind}
        for place, (vertex, evidence) in enumerate(zip(group.indices, group.evidence, strict=True)):
            position = group.positions[place] if group.positions else []
            chance = group.probabilities[place] if group.probabilities else None
            axes = {f"x{axis}": value for axis, value in enumerate(position, 1)}
            found.setdefault(vertex, {**shared, "evidence": evidence, "probability": chance, **axes})
        for place, (column, evidence) in enumerate(
            zip(group.column_indices or [], group.column_evidence or [], strict=True)
        ):
            chance = group.column_probabilities[place] if group.column_probabilities else None
            found.setdefault(first_column + column, {**shared, "evidence": evidence, "probability": chance})
    return found
