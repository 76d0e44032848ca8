"""Networks that declare their vertices: graph formats and graph objects. The vertices keep their order."""

import math
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.errors import InputError
from planted.io.edges import Edges
from planted.io.options import ReadOptions, flag
from planted.text import quoted, were

_SIDES = {"0": False, "0.0": False, "false": False, "1": True, "1.0": True, "true": True}


class Declared:
    """Collects vertices and edges in any order. Edges refer to vertices by id."""

    def __init__(self, options: ReadOptions, directed: bool = False) -> None:
        self.weight_name = str(options.weight or "weight")
        self.needs_weights = options.weight is not None
        self.directed = directed
        self.vertices: dict[Hashable, tuple[Any, Any]] = {}
        self.first: list[Hashable] = []
        self.second: list[Hashable] = []
        self.weights: list[Any] = []

    def add_vertex(self, vertex: Hashable, label: Any = None, side: Any = None) -> None:
        if vertex is None:
            raise InputError(f"vertex number {len(self.vertices) + 1} has no id")
        if vertex in self.vertices:
            raise InputError(f"the vertex id {quoted(vertex)} is declared twice")
        self.vertices[vertex] = label, side

    def add_edge(self, u: Hashable, v: Hashable, weight: Any = None) -> None:
        if u is None or v is None:
            raise InputError(f"edge number {len(self.first) + 1} lacks its source or its target")
        self.first.append(u)
        self.second.append(v)
        self.weights.append(weight)

    def edges(self) -> Edges:
        number = {vertex: i for i, vertex in enumerate(self.vertices)}
        try:
            u, v = (np.fromiter(map(number.__getitem__, end), np.int32) for end in (self.first, self.second))
        except KeyError as error:
            raise InputError(f"an edge ends at {quoted(error.args[0])}, which is no declared vertex") from None
        weighted = any(weight is not None for weight in self.weights)
        if self.needs_weights and not weighted:
            raise InputError(f"{flag('weight')} is {quoted(self.weight_name)}, and no edge has that attribute")
        weights = np.fromiter(map(_weight, self.weights), float) if weighted else None
        sides = [_SIDES.get(str(side).lower()) for _, side in self.vertices.values()]
        is_column = np.array(sides, bool) if sides and None not in sides else None
        given = [vertex if label in (None, "") else label for vertex, (label, _) in self.vertices.items()]
        labels, notes = labels_or_ids(given, self.vertices)
        return Edges(len(number), u, v, labels, weights, self.directed, is_column=is_column, notes=notes)


def labels_or_ids(labels: list[Any], ids: Iterable[Any]) -> tuple[NDArray[Any], tuple[str, ...]]:
    """The labels if they tell the vertices apart, or else the ids and a note."""
    if repeated := len(labels) - len(set(map(repr, labels))):
        return np.fromiter(ids, object), (f"Vertices go by their ids, since {were(repeated, 'label')} repeated.",)
    return np.fromiter(labels, object), ()


def _weight(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
