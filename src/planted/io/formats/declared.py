"""Networks that declare their vertices: graph formats and graph objects. The vertices keep their order."""

import math
from array import array
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.errors import InputError
from planted.io.assemble import Edges
from planted.io.limits import check_cells, check_vertices
from planted.io.numerals import from_one
from planted.io.options import ReadOptions, flag
from planted.text import quoted, were

Values = Mapping[Any, Any]

_SIDES = {"0": False, "0.0": False, "false": False, "1": True, "1.0": True, "true": True}
_ROLES = {"time": ("time", "timestamp"), "relation": ("relation", "kind", "layer", "interaction")}


def lookup(values: Values, *names: str) -> Any:
    """The value of the first of `names` that is there, as written or else in another letter case."""
    for name in names:
        if (value := values.get(name)) is not None:
            return value
        for other, value in values.items():
            if value is not None and str(other).lower() == name.lower():
                return value
    return None


class Declared:
    """Collects vertices and edges, with their attributes, in any order. Edges refer to vertices by id."""

    def __init__(self, directed: bool = False) -> None:
        self.directed = directed
        self.vertices: dict[Hashable, Values] = {}
        self.first: list[Hashable] = []
        self.second: list[Hashable] = []
        self.details: list[Values] = []
        self.notes: list[str] = []

    def add_vertex(self, vertex: Hashable, attributes: Values) -> None:
        if vertex is None:
            raise InputError(f"vertex number {len(self.vertices) + 1} has no id")
        if vertex in self.vertices:
            raise InputError(f"the vertex id {quoted(vertex)} is declared twice")
        self.vertices[vertex] = attributes

    def add_edge(self, u: Hashable, v: Hashable, attributes: Values) -> None:
        if u is None or v is None:
            raise InputError(f"edge number {len(self.first) + 1} lacks its source or its target")
        self.first.append(u)
        self.second.append(v)
        self.details.append(attributes)

    def edges(
        self,
        options: ReadOptions,
        labels: tuple[str, ...] = ("label", "name"),
        weights: tuple[str, ...] = ("weight",),
        default_weight: float = math.nan,
    ) -> Edges:
        """`labels` and `weights` name the attributes that may hold them, in order of preference."""
        number = {vertex: i for i, vertex in enumerate(self.vertices)}
        try:
            u, v = (np.fromiter(map(number.__getitem__, end), np.int32) for end in (self.first, self.second))
        except KeyError as error:
            raise InputError(f"an edge ends at {quoted(error.args[0])}, which is no declared vertex") from None
        attributes, columns = _columns(list(self.vertices.values())), _columns(self.details)
        found = lookup(columns, *(weights if options.weight is None else [str(options.weight)]))
        if found is None and options.weight is not None:
            raise InputError(f"{flag('weight')} is {quoted(options.weight)}, and no edge has that attribute")
        columns |= {role: column for role, names in _ROLES.items() if (column := lookup(columns, *names)) is not None}
        if options.time:
            times = lookup(columns, str(options.time))
            columns = {name: column for name, column in (columns | {"time": times}).items() if column is not None}
        if found is None and options.min_weight is not None and not math.isnan(default_weight):
            found = [None] * len(u)
        if found is not None:
            default = default_weight if options.weight is None else math.nan
            columns["weight"] = np.array([default if value is None else _weight(value) for value in found])
        marks = lookup(attributes, "bipartite", "type")
        sides = [] if marks is None else [_SIDES.get(str(mark).lower()) for mark in marks]
        given = [lookup(values, *labels) for values in self.vertices.values()]
        names, notes = labels_or_ids([i if x in (None, "") else x for i, x in zip(number, given, strict=True)], number)
        return Edges(
            len(number),
            u,
            v,
            names,
            columns,
            self.directed,
            is_column=np.array(sides, bool) if sides and None not in sides else None,
            ids=np.fromiter(number, object),
            attributes=attributes,
            notes=(*notes, *self.notes),
        )


def _columns(records: list[Values]) -> dict[str, NDArray[Any]]:
    """One array an attribute, with None where a record lacks it."""
    names = dict.fromkeys(name for record in records for name in record)
    check_cells((len(records), len(names)))
    return {str(name): np.fromiter((record.get(name) for record in records), object, len(records)) for name in names}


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


def typed(text: str) -> int | float | str:
    """The number that `text` spells, or else the text."""
    if len(text) < 100 and text.isascii():
        if text.removeprefix("-").isdigit():
            return int(text)
        if "_" not in text and not math.isnan(number := _weight(text)):
            return number
    return text


def whole(word: str, line: int) -> int:
    if not (word.isascii() and word.isdigit() and len(word) < 100):
        raise InputError(f"line {line} has {quoted(word)} where a whole number is expected")
    return int(word)


class Numbered:
    """Collects the edges of vertices that are numbered from 1 to a declared count, checking each end."""

    def __init__(self, count: str, line: int) -> None:
        self.n = whole(count, line)
        check_vertices(self.n)
        self.ends = array("i")
        self.weights = array("d")

    def vertex(self, word: str, line: int) -> int:
        if not 1 <= (number := whole(word, line)) <= self.n:
            raise InputError(f"line {line} names vertex {number}, and the vertices are 1 to {self.n:,}")
        return number - 1

    def add_edge(self, words: list[str], line: int) -> None:
        """Add the edge that two ends, and perhaps a weight, describe. A third word may be a colour instead."""
        if len(words) < 2:
            raise InputError(f"line {line} must give both ends of an edge")
        self.ends.extend((self.vertex(words[0], line), self.vertex(words[1], line)))
        self.weights.append(_weight(words[2].replace(",", ".")) if words[2:] else math.nan)

    def edges(self, directed: bool) -> Edges:
        """Where some edges have a weight, the others have weight 1."""
        u, v = np.array(self.ends, np.int32).reshape(-1, 2).T
        unweighted = np.isnan(self.weights)
        columns = {} if unweighted.all() else {"weight": np.where(unweighted, 1, self.weights)}
        return Edges(self.n, u, v, from_one(self.n), columns, directed)
