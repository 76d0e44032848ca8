"""A set of edges for kernels, in which an operation reads one cache line and takes no unpredictable branch.

A bucket is seven slots, which one vector comparison searches, and a count of the keys that found it full and went
on to the next. An empty slot is 0, which is the key of no edge.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from planted.data.bits import ONE
from planted.intrinsics import below, equal_lanes, lowest_bit, prefetch

EdgeSet = NDArray[np.uint64]

_BUCKET, _PASSED = np.uint64(8), np.uint64(7)


def blank_set(edges: int) -> EdgeSet:
    return _aligned(8 * (edges // 3 + 1))


def copied_set(keys: EdgeSet) -> EdgeSet:
    copy = _aligned(len(keys))
    copy[:] = keys
    return copy


def _aligned(length: int) -> EdgeSet:
    spare = np.zeros(length + 7, np.uint64)
    return spare[-(spare.ctypes.data >> 3) & 7 :][:length]


@register_jitable  # type: ignore[untyped-decorator]
def _locate(keys: EdgeSet, a: Any, b: Any) -> tuple[Any, Any]:
    key = np.uint64(min(a, b)) << np.uint64(32) | np.uint64(max(a, b))
    mixed = (key ^ (key >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
    return key, _BUCKET * below(mixed, len(keys) >> 3)


@register_jitable  # type: ignore[untyped-decorator]
def _slots(keys: EdgeSet, at: Any, key: Any) -> Any:
    """One bit for each slot of the bucket that holds `key`."""
    return equal_lanes(keys, at, np.uint64(key)) & np.uint64(0x7F)


@register_jitable  # type: ignore[untyped-decorator]
def _next(keys: EdgeSet, at: Any) -> Any:
    return (at + _BUCKET) % np.uint64(len(keys))


@register_jitable  # type: ignore[untyped-decorator]
def fetch(keys: EdgeSet, a: Any, b: Any) -> None:
    prefetch(keys, _locate(keys, a, b)[1])


@register_jitable  # type: ignore[untyped-decorator]
def holds(keys: EdgeSet, a: Any, b: Any) -> bool:
    key, at = _locate(keys, a, b)
    for _ in range(len(keys) >> 3):
        found = _slots(keys, at, key) != 0
        if found or not keys[at + _PASSED]:
            return bool(found)
        at = _next(keys, at)
    return False


@register_jitable  # type: ignore[untyped-decorator]
def add(keys: EdgeSet, a: Any, b: Any) -> None:
    """Enter an edge that is not in the set."""
    key, at = _locate(keys, a, b)
    while not _slots(keys, at, 0):
        keys[at + _PASSED] += ONE
        at = _next(keys, at)
    keys[at + np.uint64(lowest_bit(_slots(keys, at, 0)))] = key


@register_jitable  # type: ignore[untyped-decorator]
def remove(keys: EdgeSet, a: Any, b: Any) -> None:
    """Take out an edge that is in the set."""
    key, at = _locate(keys, a, b)
    while not _slots(keys, at, key):
        keys[at + _PASSED] -= ONE
        at = _next(keys, at)
    keys[at + np.uint64(lowest_bit(_slots(keys, at, key)))] = 0
