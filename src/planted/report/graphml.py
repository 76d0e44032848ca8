"""The whole network as GraphML, with each vertex's group, evidence and position."""

from collections.abc import Iterator
from typing import Any
from xml.sax.saxutils import escape

import numpy as np

from planted.data import Data, Graph, Table
from planted.errors import InputError
from planted.io.atomic import PathLike
from planted.report.files import output
from planted.results import Result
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
    with output(result, path) as temporary, temporary.open("w", encoding="utf-8") as file:
        file.writelines(_document(result, data))


def _document(result: Result, data: Graph | Table) -> Iterator[str]:
    graph = data if isinstance(data, Graph) else data.graph
    axes = max((len(group.positions[0]) for group in result.groups if group.positions), default=0)
    keys = {"label": "string", "group": "int", "kind": "string", "evidence": "double"}
    keys |= {"bipartite": "int"} if isinstance(data, Table) else {}
    keys |= {f"x{axis + 1}": "double" for axis in range(axes)}
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for name, kind in keys.items():
        yield f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>\n'
    yield '<graph id="G" edgedefault="undirected">\n'
    findings = _findings(result, data.rows if isinstance(data, Table) else 0)
    for vertex, own in enumerate(_vertices(data)):
        values = own | findings.get(vertex, {"group": 0})
        cells = (f'<data key="{key}">{escape(printable(v))}</data>' for key, v in values.items() if v is not None)
        yield f'<node id="n{vertex}">{"".join(cells)}</node>\n'
    for start in range(0, graph.m, _EDGES_AT_ONCE):
        u, v = (ends[start : start + _EDGES_AT_ONCE].tolist() for ends in graph.pairs)
        yield "".join(map('<edge source="n{}" target="n{}"/>\n'.format, u, v))
    yield "</graph>\n</graphml>\n"


def _vertices(data: Graph | Table) -> Iterator[dict[str, Any]]:
    if isinstance(data, Graph):
        yield from ({"label": str(label)} for label in data.names(np.arange(data.n)))
        return
    for mode, size in enumerate((data.rows, data.columns)):
        yield from ({"label": str(label), "bipartite": mode} for label in data.names(mode, np.arange(size)))


def _findings(result: Result, first_column: int) -> dict[int, dict[str, Any]]:
    """The attributes of each member. A vertex in several groups takes the first."""
    found: dict[int, dict[str, Any]] = {}
    for number, group in enumerate(result.groups, 1):
        shared = {"group": number, "kind": group.kind}
        for place, (vertex, evidence) in enumerate(zip(group.indices, group.evidence, strict=True)):
            position = group.positions[place] if group.positions else []
            axes = {f"x{axis}": value for axis, value in enumerate(position, 1)}
            found.setdefault(vertex, {**shared, "evidence": evidence, **axes})
        for column, evidence in zip(group.column_indices or [], group.column_evidence or [], strict=True):
            found.setdefault(first_column + column, {**shared, "evidence": evidence})
    return found
