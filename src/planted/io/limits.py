"""The largest inputs that are read. Each is checked before the memory is taken."""

import math
from collections.abc import Sequence

from planted.errors import InputError
from planted.runtime import memory

MAX_VERTICES = 50_000_000
MAX_CELLS = 1_000_000_000
MAX_BYTES = 8_000_000_000

RUN_CELL_BYTES = 170
"""The most memory that testing a dense matrix or tensor takes, for each cell: that of time series with gaps."""

RUN_ENTRY_BYTES = 80
"""The memory that testing a sparse matrix takes, for each cell that is not zero."""

TEXT_CELL_BYTES = 40
"""The memory that reading a table takes, for each cell."""

HELD_CELL_BYTES = 16
"""The memory that reading a dense array takes, for each cell, if it may yet turn out to be a network."""


def check_vertices(count: int) -> None:
    if count > MAX_VERTICES:
        raise InputError(f"it declares {count:,} vertices, and the limit is {MAX_VERTICES:,}")


def check_cells(shape: Sequence[int], cell_bytes: int = HELD_CELL_BYTES) -> None:
    """Refuse a dense array that passes the limit, or whose cells would not fit in the memory."""
    limit = int(min(MAX_CELLS, memory() / cell_bytes))
    if math.prod(map(int, shape)) > limit or max(shape, default=0) > limit:
        sides = " x ".join(f"{side:,}" for side in shape)
        raise InputError(f"an array of {sides} cells is too large: the limit here is {limit:,} cells")


def check_entries(count: int) -> None:
    """Refuse a sparse matrix whose entries would not fit in the memory."""
    limit = int(min(MAX_CELLS, memory() / RUN_ENTRY_BYTES))
    if count > limit:
        raise InputError(f"a sparse matrix of {count:,} entries is too large: the limit here is {limit:,} entries")


def check_bytes(count: int) -> None:
    """Refuse content that passes the limit, or would fill a third of the memory."""
    limit = min(MAX_BYTES, memory() / 3)
    if count > limit:
        raise InputError(f"it is too large: the limit here is {limit / 1e9:.2g} GB, unpacked")
