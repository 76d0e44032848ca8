"""Graphs on a few vertices, each coded as an integer with one bit a pair."""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations, permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.errors import InputError

Edges = tuple[tuple[int, int], ...]
Codes = NDArray[np.int64]


def numbered(edges: Iterable[Sequence[Any]]) -> Edges:
    """The same simple graph on the vertices 0, 1, ..., in their order of appearance."""
    number: dict[Any, int] = {}
    found = []
    for edge in edges:
        if np.shape(edge) != (2,) or edge[0] == edge[1]:
            raise InputError(f"each edge must join two different vertices; got {edge!r}")
        u, v = sorted(number.setdefault(end, len(number)) for end in edge)
        found.append((u, v))
    if len(set(found)) < len(found) or len(found) > 100:
        raise InputError("a small graph lists at most 100 edges, each of them once")
    return tuple(found)


def order(edges: Edges) -> int:
    """The number of vertices of a `numbered` graph."""
    return 1 + max((v for _, v in edges), default=-1)


def bit(u: Any, v: Any) -> Any:
    """The bit of the pair u < v. The first k vertices take the lowest bits, whatever the graph's order."""
    return v * (v - 1) // 2 + u


def pairs(k: int) -> list[tuple[int, int]]:
    """The pairs of k vertices, in the order of their bits."""
    return [(u, v) for v in range(k) for u in range(v)]


def decode(code: int, k: int) -> Edges:
    return tuple(pair for place, pair in enumerate(pairs(k)) if code >> place & 1)


@cache
def classes(k: int) -> tuple[Codes, Codes, Codes]:
    """A code for each unlabelled graph on k <= 7 vertices, its count of labellings, each code's class."""
    images = np.array(list(permutations(range(k))), dtype=np.int64)
    ends = images[:, np.array(pairs(k), dtype=np.int64).reshape(-1, 2)]
    moved = 2.0 ** bit(ends.min(axis=2), ends.max(axis=2))
    places = np.arange(math.comb(k, 2))
    class_of = np.full(1 << len(places), -1)
    first: list[int] = []
    unseen = bytearray([1]) * len(class_of)
    code = 0
    while code >= 0:
        orbit = (moved @ (code >> places & 1)).astype(np.int64)
        class_of[orbit] = len(first)
        np.frombuffer(unseen, np.uint8)[orbit] = 0
        first.append(code)
        code = unseen.find(1, code)
    return np.array(first), np.bincount(class_of), class_of


def blocks(edges: Edges) -> list[Edges]:
    """Split a graph at its cut vertices, into bridges and 2-connected parts."""
    for cut in range(order(edges)):
        part, reached = {edges[0]}, set(edges[0]) - {cut}
        while more := {edge for edge in edges if edge not in part and reached.intersection(edge)}:
            part |= more
            reached |= {end for edge in more for end in edge} - {cut}
        if len(part) < len(edges):
            return blocks(numbered(sorted(part))) + blocks(numbered(sorted(set(edges) - part)))
    return [edges] if edges else []


def theta(lengths: Sequence[int]) -> Edges:
    """Two vertices joined by separate paths of these lengths."""
    paths = [["a", *(f"{path}.{step}" for step in range(1, length)), "b"] for path, length in enumerate(lengths)]
    return numbered(path[step : step + 2] for path in paths for step in range(len(path) - 1))


def path_lengths(block: Edges) -> list[int] | None:
    """The inverse of `theta` for a 2-connected graph that is not a cycle, or None if it is no such graph."""
    neighbours = [{u + v - w for u, v in block if w in (u, v)} for w in range(order(block))]
    hubs = [w for w, around in enumerate(neighbours) if len(around) > 2]
    if len(hubs) != 2:
        return None
    lengths = []
    for here in neighbours[hubs[0]]:
        before, length = hubs[0], 1
        while here != hubs[1]:
            before, here, length = here, min(neighbours[here] - {before}), length + 1
        lengths.append(length)
    return sorted(lengths)


@cache
def two_connected(most_edges: int) -> list[tuple[Edges, int]]:
    """Every 2-connected graph of at most `most_edges` <= 9 edges, with its number of labellings."""
    found = [(theta((1, size - 1)), math.factorial(size - 1) // 2) for size in range(3, most_edges + 1)]
    for a, b, c in ((a, b - 1, c - 2) for a, b, c in combinations(range(1, most_edges + 1), 3)):
        if b > 1 and a + b + c <= most_edges:
            symmetries = 2 * math.factorial(4 - len({a, b, c}))
            found.append((theta((a, b, c)), math.factorial(a + b + c - 1) // symmetries))
    for k in range(4, most_edges - 1):
        for code, labellings in zip(*(part.tolist() for part in classes(k)[:2]), strict=True):
            if k + 2 <= code.bit_count() <= most_edges:
                edges = numbered(decode(code, k))
                if order(edges) == k and len(blocks(edges)) == 1:
                    found.append((edges, labellings))
    return found
