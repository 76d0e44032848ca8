"""Signed moments of small graphs, and the low-degree norm that is a sum of their squares."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.errors import InputError, whole_number
from planted.theory import checks, circle
from planted.theory.harmonics import cycle_moment, theta_moment
from planted.theory.small_graphs import Edges, blocks, numbered, order, path_lengths, two_connected

MOST_DEGREE = 9


class NoFormula(InputError):
    """The quantity has no exact formula at these parameters."""


def signed_moment(edges: Iterable[Sequence[Any]], q: float, d: int) -> float:
    """E of the product of (A_ij - q) over `edges` in the geometric graph. Exact, or else `NoFormula`.

    The moment is the product over the graph's 2-connected parts. Formulas cover cycles, two vertices joined
    by any number of paths, every part at d=1, parts of up to six vertices at d=2, and the cases that
    vanish. `planted.experiments.estimate_signed_moment` takes any graph.
    """
    q, d = checks.sphere(q, d)
    factors = [block_moment(block, q, d) for block in blocks(numbered(edges))]
    if 0 in factors:
        return 0.0
    if None in factors:
        raise NoFormula("this graph's moment has no formula: use planted.experiments.estimate_signed_moment")
    return math.prod((factor for factor in factors if factor is not None), start=1.0)


@lru_cache(maxsize=4096)
def block_moment(block: Edges, q: float, d: int) -> float | None:
    """The signed moment of a bridge or a 2-connected graph, or None if there is no formula."""
    degrees = Counter(end for edge in block for end in edge)
    if len(block) == 1 or (q == 0.5 and any(degree % 2 for degree in degrees.values())):
        return 0.0
    if d == 1:
        return 0.5 ** len(block)
    if len(block) == len(degrees):
        return cycle_moment(q, d, len(block))
    if d == 2 and len(degrees) <= circle.MOST_VERTICES:
        return circle.circle_moment(block, q)
    lengths = path_lengths(block)
    return None if lengths is None else theta_moment(q, d, lengths)


def low_degree_norm_squared(n: int, k: int, d: int, q: float, degree: int = 5) -> float:
    """The squared norm of the likelihood ratio's part of at most this degree, its constant 1 included.

    Exact to degree 5; to degree 8 at q=1/2 or d=2; and to 9 at d=1. Otherwise `NoFormula`:
    `planted.experiments.estimate_low_degree_norm_squared` then gives it with an error bar.
    It is a lower bound on the second moment, so it proves nothing impossible.
    """
    n, k, d, q = checks.planted(n, k, d, q)
    squares = {}
    for block in needed_blocks(k, degree):
        moment = block_moment(block, q, d)
        if moment is None:
            raise NoFormula(
                f"at d={d} and q={q:g} the norm is exact only below degree {len(block)}: "
                "use planted.experiments.estimate_low_degree_norm_squared"
            )
        squares[block] = moment**2
    return norm_from_squares(n, k, q, int(degree), squares)


def needed_blocks(k: int, degree: int) -> list[Edges]:
    """The 2-connected graphs whose moments make up the norm, smallest first."""
    found = two_connected(whole_number("degree", degree, 0, MOST_DEGREE))
    return sorted((block for block, _ in found if order(block) <= k), key=len)


def norm_from_squares(n: int, k: int, q: float, degree: int, squares: Mapping[Edges, float]) -> float:
    """Sum over all labelled graphs, given the squared moments of the 2-connected ones.

    Series in x (vertices) and y (edges) are held as arrays. With B the generating function of the blocks,
    that of the rooted connected graphs solves R = x exp(B'(R)) (Harary and Palmer, Graphical Enumeration).
    """
    x = np.zeros((degree + 2, degree + 1))
    x[1, 0] = 1
    derivative = np.zeros_like(x)
    for block, labellings in two_connected(degree):
        weight = labellings * squares.get(block, 0) / (q * (1 - q)) ** len(block)
        derivative[order(block) - 1, len(block)] += weight / math.factorial(order(block) - 1)
    exponential = np.zeros_like(x)
    exponential[:, 0] = [1 / math.factorial(j) for j in range(len(x))]
    rooted = x
    for _ in range(degree // 3):
        rooted = _times(x, _compose(exponential, _compose(derivative, rooted)))
    connected = (rooted - x) / np.maximum(np.arange(len(x)), 1)[:, None]
    by_vertices = _compose(exponential, connected).sum(axis=1)[: k + 1]
    return float(sum(math.perm(k, j) ** 2 / math.perm(n, j) * total for j, total in enumerate(by_vertices)))


def _times(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    rows, columns = a.shape
    product = np.zeros_like(a)
    for i, j in np.argwhere(a):
        product[i:, j:] += a[i, j] * b[: rows - i, : columns - j]
    return product


def _compose(outer: NDArray[np.float64], inner: NDArray[np.float64]) -> NDArray[np.float64]:
    """Put `inner` in the place of x in `outer`, by Horner's rule."""
    total = np.zeros_like(outer)
    for row in outer[::-1]:
        total = _times(total, inner)
        total[0] += row
    return total
