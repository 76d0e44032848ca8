"""The exact law of the geometric graph at d=2, on at most six vertices.

Two points of a circle of length 1 are joined when they are within h = q/2. The probability of a graph on k
points is a polynomial in h of degree below k between neighbouring fractions with denominators up to k.
So it is counted exactly at k simple fractions around h, and interpolated in rational arithmetic.
"""

import math
from fractions import Fraction
from functools import lru_cache
from itertools import count, islice

import numpy as np

from planted.theory.small_graphs import Edges, bit, classes, order, pairs

MOST_VERTICES = 6


@lru_cache(maxsize=64)
def class_probabilities(k: int, q: float) -> list[Fraction]:
    """The probability of each of `small_graphs.classes(k)`."""
    h = Fraction(q) / 2
    breaks = {Fraction(a, b) for b in range(1, max(k, 2) + 1) for a in range(b + 1)}
    low, high = max(x for x in breaks if x <= h), min(x for x in breaks if x > h)
    between = (
        Fraction(a, b)
        for b in count(1)
        for a in range(math.ceil(low * b), math.floor(high * b) + 1)
        if math.gcd(a, b) == 1
    )
    nodes = list(islice(between, k))
    weights = [math.prod((h - x) / (node - x) for x in nodes if x != node) for node in nodes]
    return [
        sum((weight * value for weight, value in zip(weights, values, strict=True)), Fraction())
        for values in zip(*(_counted(k, node) for node in nodes), strict=True)
    ]


def circle_moment(edges: Edges, q: float) -> float:
    """The signed moment of a `numbered` graph."""
    k, size = order(edges), len(edges)
    _, labellings, class_of = classes(k)
    present = np.bitwise_count(np.arange(len(class_of)) & sum(1 << bit(*edge) for edge in edges))
    tally = np.bincount(class_of * (size + 1) + present, minlength=len(labellings) * (size + 1))
    exact = Fraction(q)
    products = [(1 - exact) ** j * (-exact) ** (size - j) for j in range(size + 1)]
    rows = zip(class_probabilities(k, q), tally.reshape(-1, size + 1).tolist(), strict=True)
    return float(sum(p * sum(map(Fraction.__mul__, products, row)) / sum(row) for p, row in rows if p))


@lru_cache(maxsize=64)
def _counted(k: int, h: Fraction) -> list[Fraction]:
    """Cut the circle into equal cells, so that h is whole, and number the points by their offset in a cell.

    The first point is at 0. The graph then depends on the cells alone, and each choice is equally likely.
    """
    reach, cells = h.numerator, h.denominator
    cell = [np.zeros((), np.int16), *np.indices((cells,) * (k - 1), np.int16, sparse=True)]
    codes = np.zeros((cells,) * (k - 1), np.int16)
    for u, v in pairs(k):
        gap = (cell[v] - cell[u]) % cells
        codes |= ((gap < reach) | (gap >= cells - reach)).astype(np.int16) << bit(u, v)
    _, labellings, class_of = classes(k)
    tally = np.bincount(class_of, np.bincount(codes.ravel(), minlength=len(class_of)), len(labellings))
    return [Fraction(int(times), codes.size) for times in tally]
