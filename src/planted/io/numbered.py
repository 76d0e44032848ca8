"""Networks whose vertices are numbered from 1 to a declared count, as in Pajek and DIMACS files."""

import math
from array import array

import numpy as np

from planted.errors import InputError
from planted.io.edges import Edges
from planted.io.limits import check_vertices
from planted.io.numerals import from_one
from planted.text import quoted


def whole(word: str, line: int) -> int:
    if not (word.isascii() and word.isdigit() and len(word) < 100):
        raise InputError(f"line {line} has {quoted(word)} where a whole number is expected")
    return int(word)


class Numbered:
    """Collects edges, checking each end against the count."""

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
        """Add the edge that two ends, and perhaps a weight, describe."""
        if len(words) < 2:
            raise InputError(f"line {line} must give both ends of an edge")
        self.ends.extend((self.vertex(words[0], line), self.vertex(words[1], line)))
        try:
            self.weights.append(float(words[2]) if len(words) > 2 else math.nan)
        except ValueError:  # A drawing's option, such as a colour.
            self.weights.append(math.nan)

    def edges(self, directed: bool) -> Edges:
        u, v = np.array(self.ends, np.int32).reshape(-1, 2).T
        weights = np.array(self.weights)
        return Edges(self.n, u, v, from_one(self.n), None if np.isnan(weights).all() else weights, directed)
