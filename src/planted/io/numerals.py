"""Vertex ids as the text that a file has for them."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

_BATCH = 1 << 14


def as_text(ids: NDArray[Any]) -> NDArray[np.str_]:
    """Sorted ids in decimal, several times faster than `astype(str)`."""
    width = len(str(ids[-1])) if len(ids) else 1
    characters = np.zeros((len(ids), width), np.uint32)
    longer = np.searchsorted(ids, [10**digits for digits in range(1, width)]).tolist()
    for low, high in pairwise(sorted({*range(0, len(ids), _BATCH), *longer, len(ids)})):
        rest = ids[low:high]
        for place in reversed(range(len(str(rest[0])))):
            above = rest // 10
            characters[low:high, place] = rest - 10 * above + ord("0")
            rest = above
    return characters.view(f"U{width}")[:, 0]


def from_one(count: int) -> NDArray[np.str_]:
    """The labels "1", "2", ... of a format that numbers its vertices."""
    return as_text(np.arange(1, count + 1))
