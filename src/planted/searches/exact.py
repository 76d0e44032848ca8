"""The papers' scans as defined, over all sets of k vertices, by branch and bound. The cost is exponential."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planted.data import Graph
from planted.engine import Run, calibrate
from planted.errors import InputError, whole_number
from planted.nulls import Ensemble
from planted.results import Test
from planted.runtime import kernel

MOST_VERTICES = 1000
WORK_LIMIT = 2e9
"""Inner steps, a few seconds' worth, after which a scan gives up."""
_DRAWS = 99

Matrix = NDArray[np.float64]
Numbers = NDArray[np.int64]


class Best(NamedTuple):
    value: float
    vertices: Numbers


class TooMuchWorkError(InputError):
    """The exact scan did not finish within its work limit."""


def exact_test(name: str, null: Ensemble, size: int, q: float, run: Run) -> tuple[Test, Numbers]:
    """The test and the best set. A null draw counts if any of its sets reaches the observed maximum."""
    scan = partial(densest_subgraph, k=size) if name == "exact-dense" else partial(triangle_scan, k=size, q=q)
    best = scan(null.observed)
    calibration = calibrate(1.0, partial(_reaches, scan, null, best.value), run, "null draws", affordable=_DRAWS)
    test = calibration.test(name, 0, null.name, size, null.caveat)
    return replace(test, statistic=best.value, z=None, null_distribution=[]), best.vertices


def _reaches(scan: Callable[..., Best], null: Ensemble, value: float, rng: np.random.Generator) -> float:
    try:
        return float(scan(null.draw(rng), target=value, limit=WORK_LIMIT / 2).value > -np.inf)
    except TooMuchWorkError:
        return 1.0  # Undecided draws count against the finding, which can only raise the p-value.


def densest_subgraph(graph: Graph, k: int, *, target: float | None = None, limit: float = WORK_LIMIT) -> Best:
    """The most edges among any k vertices (Appendix B of the geometry paper), and such a set.

    Given `target`, it only decides whether some set has that many: it returns the first, or a value of -inf.
    """
    _check(graph, k)
    joined = graph.to_numpy().astype(np.float64)
    if target is not None:
        return _branch(joined, k, False, target, True, limit)
    # A demanding target prunes hard, so asking for a clique first, then for less, is the quick way down.
    missing = 0
    while (best := _branch(joined, k, False, math.comb(k, 2) - missing, False, limit)).value < 0:
        missing = 2 * missing + 1
    return best


def triangle_scan(graph: Graph, k: int, q: float, *, target: float | None = None, limit: float = WORK_LIMIT) -> Best:
    """The largest signed-triangle sum among any k vertices (eq. 7), and such a set. `target` is as above."""
    _check(graph, k)
    centred = graph.to_numpy().astype(np.float64) - q
    np.fill_diagonal(centred, 0)
    return _branch(centred, k, True, -1e300 if target is None else target, target is not None, limit)


def _check(graph: Graph, k: int) -> None:
    whole_number("size", k, 2, graph.n)
    if graph.n > MOST_VERTICES or k * graph.n**2 > 5e7:
        raise TooMuchWorkError(
            f"the exact scans take at most {MOST_VERTICES:,} vertices, and size x n^2 up to 5e7; {_INSTEAD}"
        )


_INSTEAD = "use a smaller size, or the polynomial-time tests scan and dense"


def _branch(matrix: Matrix, k: int, triangles: bool, target: float, first: bool, limit: float) -> Best:
    n = len(matrix)
    pairs = np.zeros((k + 1, n, n) if triangles else (0, 0, 0))
    numbers, reals = np.zeros((k + 6, n + 1), np.int64), np.zeros((k + 3, n + 1))
    value = _search(matrix, k, triangles, target - 1e-9, first, limit, pairs, numbers, reals)
    if math.isnan(value):
        raise TooMuchWorkError(
            f"the exact scan of {k} among {n} vertices passed its limit of {limit:.0e} steps; {_INSTEAD}"
        )
    return Best(value, np.sort(numbers[-1, :k]))


@kernel
def _edge_bound(
    joined: Matrix, pool: Numbers, gain: Matrix, count: int, wanted: int, worth: Matrix, spare: Numbers
) -> float:
    """Write what each candidate can add at best, and return a term common to all choices.

    Candidates are dealt into sets with no inner edge. Taking the j-th of a set forgoes j edges: the colouring
    bound of clique solvers (Tomita and Seki, 2003), extended to sets that miss some edges.
    """
    for a in range(count):
        spare[a] = a
    left = count
    while left:
        taken = 0  # The set being built sits at the end of the first `left` places.
        for at in range(left - 1, -1, -1):
            a, apart = spare[at], True
            for other in range(left - taken, left):
                if joined[pool[a], pool[spare[other]]]:
                    apart = False
                    break
            if apart:
                taken += 1
                spare[at], spare[left - taken] = spare[left - taken], a
        for at in range(left - taken, left):
            a, rank = spare[at], 0
            for other in range(left - taken, left):
                b = spare[other]
                rank += gain[pool[b]] > gain[pool[a]] or (gain[pool[b]] == gain[pool[a]] and b < a)
            worth[a] = gain[pool[a]] - rank
        left -= taken
    return wanted * (wanted - 1) / 2


@kernel
def _top_sum(values: Matrix, count: int, wanted: int, top: Matrix) -> float:
    top[: wanted + 1] = -np.inf
    for a in range(count):
        at = wanted
        while at and top[at - 1] < values[a]:
            top[at] = top[at - 1]
            at -= 1
        top[at] = values[a]
    total = 0.0
    for at in range(wanted):
        total += top[at]
    return total


@kernel
def _search(
    matrix: Matrix,
    k: int,
    triangles: bool,
    target: float,
    first: bool,
    limit: float,
    pairs: Matrix,
    numbers: Numbers,
    reals: Matrix,
) -> float:
    """Depth first: take the most promising candidate, and afterwards go on without it.

    At each depth, `reals[depth, v]` is what v would add to the chosen set, and for triangles
    `pairs[depth, u, v]` what u and v would add together. Returns NaN past the work limit.
    """
    n = len(matrix)
    counts, chosen, spare, best_set = numbers[-4], numbers[-3], numbers[-2], numbers[-1]
    worth, top = reals[-2], reals[-1]
    high, low = matrix.max(), matrix.min()
    most = max(high**3, high * low * low, 0.0)
    for v in range(n):
        numbers[0, v] = v
    counts[0], depth, best, work = n, 0, -np.inf, 0.0
    while depth >= 0:
        pool, gain, value = numbers[depth], reals[depth], reals[depth, n]
        count, wanted = counts[depth], k - depth
        work += 20 + count * count
        if work > limit:
            return np.nan
        if wanted == 0 and value >= target:
            best, target = value, value + 1e-9
            for at in range(k):
                best_set[at] = chosen[at]
            if first:
                break
        if wanted == 0 or count < wanted:
            depth -= 1
            continue
        if triangles:
            common = most * wanted * (wanted - 1) * (wanted - 2) / 6
            for a in range(count):
                partner = -np.inf if count > 1 else 0.0
                for b in range(count):
                    if b != a:
                        partner = max(partner, pairs[depth, pool[a], pool[b]])
                worth[a] = gain[pool[a]] + partner * (wanted - 1) / 2
        else:
            common = _edge_bound(matrix, pool, gain, count, wanted, worth, spare)
        if value + common + _top_sum(worth, count, wanted, top) < target:
            depth -= 1
            continue
        pick = 0 if triangles else spare[0]  # For edges, the candidate that the last set was opened for.
        for a in range(count):
            if gain[pool[a]] > gain[pool[pick]] and triangles:
                pick = a
        v, pool[pick] = pool[pick], pool[count - 1]
        counts[depth] -= 1
        chosen[depth], reals[depth + 1, n], kept = v, value + gain[v], 0
        for a in range(count - 1):
            u = pool[a]
            reals[depth + 1, u] = gain[u] + (pairs[depth, u, v] if triangles else matrix[u, v])
            if triangles:
                for b in range(count - 1):
                    w = pool[b]
                    pairs[depth + 1, u, w] = pairs[depth, u, w] + matrix[u, v] * matrix[w, v] * matrix[u, w]
            elif (
                value + gain[v] + reals[depth + 1, u] + (k * (k - 1) - (depth + 2) * (depth + 1)) / 2 < target
                and wanted > 1
            ):
                continue
            numbers[depth + 1, kept] = u
            kept += 1
        depth += 1
        counts[depth] = kept
    return best
