"""A random sample of the pairs of n points that favours the near ones, in time that grows with the sample.

Pair (i, j) is taken with a known probability of at least min(1, (exp(r_i + r_j) / distance_ij)^power), independently
of all others. A k-d tree bounds that probability over each box, candidates are reached by geometric gaps, and each is
then kept with its own probability over the bound (after Bringmann, Keusch and Lengler, 2019). It draws latent-space
graphs, and it gives their fit the absent pairs that matter.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from planted.data import Graph
from planted.data.graph import Offsets, Vertices
from planted.intrinsics import fast_log, gap_of_eight, random_word
from planted.runtime import summing_kernel

Singles = NDArray[np.float32]

LANES = 8
"""Coordinates are padded with zeros to a multiple of this, so that a distance takes a few vector operations."""

_LEAF = 16
_UNEVEN = 3.0
_LIKELY = 0.3
"""Above this bound it is cheaper to try every point of a box than to skip."""

_FEW = 8.0
"""A box that is expected to yield no more candidates than this is sampled as it is, and not split."""


class NearPairs(NamedTuple):
    """The ends of each pair, and the probability with which it was taken. `covered` is the share of the vertices whose
    pairs had been drawn when the room ran out, and 1 if it did not."""

    ends: Vertices
    chances: Singles
    covered: float


def padded(points: NDArray[Any]) -> Singles:
    wide = np.zeros((len(points), -(-points.shape[1] // LANES) * LANES), np.float32)
    wide[:, : points.shape[1]] = points
    return wide


def near_pairs(
    points: NDArray[Any],
    reach: NDArray[Any],
    power: float,
    room: int,
    rng: np.random.Generator,
    *,
    but: Graph | None = None,
    rows: int = 0,
    thinning: float = 1.0,
) -> NearPairs:
    """Sample at most `room` pairs, where `reach` holds each r_i, leaving out the edges of `but`.

    With `rows`, the points are a table's rows and then its columns, and a pair has one of each. Every chance is
    multiplied by `thinning`.
    """
    n, axes = points.shape
    wide, reach = padded(points), reach.astype(np.float32)
    order = np.arange(rows, n, dtype=np.int32)
    nodes = 2 << max(math.ceil(math.log2(max(len(order) / _LEAF, 1))), 0)
    spans, boxes = np.zeros((nodes, 2), np.int32), np.empty((nodes, 2 * axes + 1), np.float32)
    _grow_tree(np.column_stack((wide[:, :axes], reach)), np.float32(_UNEVEN / power), order, spans, boxes)
    offsets, indices = but.csr if but else (np.zeros(n + 1, np.int64), np.empty(0, np.int32))
    ends, chances = np.empty((room, 2), np.int32), np.empty(room, np.float32)
    askers = np.arange(rows, dtype=np.int32) if rows else order
    tree, scratch = (order, spans, boxes), np.full(n + 64, -1, np.int32)
    seed = int(rng.integers(2**63))
    found, asked = _draw(
        wide,
        reach,
        np.float32(power),
        np.float32(thinning),
        askers,
        rows > 0,
        *tree,
        offsets,
        indices,
        seed,
        scratch,
        ends,
        chances,
    )
    return NearPairs(ends[:found], chances[:found], asked / len(askers))


@summing_kernel
def _grow_tree(points: Singles, uneven: Any, order: Vertices, spans: Vertices, boxes: Singles) -> None:
    """Node t holds order[spans[t, 0]:spans[t, 1]] and has children 2t and 2t + 1. Its row of `boxes` has the lowest
    coordinates, the highest, and the longest reach, which is the last column of `points`.

    A hub loosens the bound of every box that it is in, so where reaches span more than `uneven`, those split first.
    """
    axes = boxes.shape[1] // 2
    spans[1, 1] = len(order)
    for node in range(1, len(spans)):
        start, stop, widest = spans[node, 0], spans[node, 1], 0
        for axis in range(axes + 1):
            least, most = np.float32(1e30), np.float32(-1e30)
            for at in range(start, stop):
                value = points[order[at], axis]
                least, most = min(least, value), max(most, value)
            boxes[node, axes + axis] = most
            if axis < axes:
                boxes[node, axis] = least
                if most - least > boxes[node, axes + widest] - boxes[node, widest]:
                    widest = axis
        if 2 * node >= len(spans):
            continue
        low, high, middle = start + 0, stop - 1, (start + stop) // 2
        if node & (node + 1) == 0 and most - least > uneven and stop - start > 4 * _LEAF:
            widest, middle = axes, stop - (stop - start) // 5
        while low < high:  # Hoare's selection.
            pivot, i, j = points[order[middle], widest], low, high
            while i <= j:
                while points[order[i], widest] < pivot:
                    i += 1
                while points[order[j], widest] > pivot:
                    j -= 1
                if i <= j:
                    order[i], order[j] = order[j], order[i]
                    i, j = i + 1, j - 1
            low, high = (i if j < middle else low), (j if middle < i else high)
        spans[2 * node, 0], spans[2 * node, 1] = start, middle
        spans[2 * node + 1, 0], spans[2 * node + 1, 1] = middle, stop


@register_jitable(inline="always")  # type: ignore[untyped-decorator]
def _chance(square: Any, reach: Any, power: Any) -> Any:
    """A float's bits are nearly its logarithm (Schraudolph, 1999). Both readings err upwards here, and keep order."""
    log2 = np.float32(np.float32(square).view(np.int32) - np.int32(127 << 23)) * np.float32(2.0**-23)
    exponent = min(
        max(power * (reach * np.float32(1 / math.log(2)) - np.float32(0.5) * log2), np.float32(-100)), np.float32(0)
    )
    return np.int32(np.int32(exponent * np.float32(2.0**23)) + np.int32(127 << 23)).view(np.float32)


@summing_kernel
def _draw(
    points: Singles,
    reach: Singles,
    power: Any,
    thinning: Any,
    askers: Vertices,
    two_mode: bool,
    order: Vertices,
    spans: Vertices,
    boxes: Singles,
    offsets: Offsets,
    indices: Vertices,
    seed: int,
    scratch: Vertices,
    ends: Vertices,
    chances: Singles,
) -> tuple[int, int]:
    """In a network, each vertex asks for the partners that follow it in the tree's order."""
    n, width, axes = len(points), points.shape[1], boxes.shape[1] // 2
    zero, tiny = np.float32(0), np.float32(1e-30)
    found = counter = 0
    for asked in range(len(askers)):
        i, first = askers[asked], 0 if two_mode else asked + 1
        for edge in range(offsets[i], offsets[i + 1]):
            scratch[indices[edge]] = i
        scratch[n], waiting = 1, 1
        while waiting:
            waiting -= 1
            node = np.uint32(scratch[n + waiting])
            at, stop = max(spans[node, 0], first) - 1, spans[node, 1]
            if at + 1 >= stop:
                continue
            square = tiny
            for axis in range(axes):
                gap = max(boxes[node, axis] - points[i, axis], points[i, axis] - boxes[node, axes + axis], zero)
                square += gap * gap
            bound = thinning * _chance(square, reach[i] + boxes[node, 2 * axes], power)
            if bound * (stop - at - 1) > _FEW and 2 * node < len(spans):
                scratch[n + waiting], scratch[n + waiting + 1] = 2 * node, 2 * node + 1
                waiting += 2
                continue
            bound = np.float32(1) if bound > _LIKELY else bound
            rate = bound if bound < 1e-3 or bound == 1 else -fast_log(np.float32(1) - bound)
            while True:
                counter += 1
                word = random_word(seed, counter)
                at += 1
                if bound < 1:
                    at += int(min(-fast_log(np.float32((word >> np.uint64(32)) * 2.0**-32) + tiny) / rate, n))
                if at >= stop:
                    break
                j, square = np.uint32(order[np.uint32(at)]), tiny
                if scratch[j] == i:
                    continue
                for lane in range(0, width, LANES):
                    square += gap_of_eight(points, np.uint64(i * width + lane), np.uint64(j * width + lane))
                chance = thinning * _chance(square, reach[i] + reach[j], power)
                if found == len(chances):
                    return found, asked
                ends[found, 0], ends[found, 1], chances[found] = i, j, chance
                found += (word & np.uint64(0xFFFFFFFF)) * 2.0**-32 * bound < chance
    return found, len(askers)
