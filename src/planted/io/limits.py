"""The largest inputs that are read. Each is checked before the memory is taken."""

import math
import os
from collections.abc import Sequence

from planted.errors import InputError

MAX_VERTICES = 50_000_000
MAX_CELLS = 1_000_000_000
MAX_BYTES = 8_000_000_000


def _memory() -> float:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else math.inf


def check_vertices(count: int) -> None:
    if count > MAX_VERTICES:
        raise InputError(f"it declares {count:,} vertices, and the limit is {MAX_VERTICES:,}")


def check_cells(shape: Sequence[int], cell_bytes: int = 8) -> None:
    """Refuse a dense array that passes the limit, or whose cells would fill half of the memory."""
    limit = int(min(MAX_CELLS, _memory() / 2 / cell_bytes))
    if math.prod(map(int, shape)) > limit or max(shape, default=0) > limit:
        sides = " x ".join(f"{side:,}" for side in shape)
        raise InputError(f"an array of {sides} cells is too large: the limit here is {limit:,} cells")


def check_bytes(count: int) -> None:
    """Refuse content that passes the limit, or would fill a third of the memory."""
    limit = min(MAX_BYTES, _memory() / 3)
    if count > limit:
        raise InputError(f"it is too large: the limit here is {limit / 1e9:.2g} GB, unpacked")
