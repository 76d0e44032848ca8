"""The one table that turns the size of the data into numbers of null draws, searches and rounds.

Work is a count, never a time, so one seed gives one answer on any machine. For a network it is the vertices plus
the edges, or plus the bytes of its bit rows (one to eight pairs) if those are fewer. For a table it is the rows and
columns plus four for each filled cell, one for each side of a four-cycle. The table trades the smallest p-value and
a little power for time, and never the level. `benchmarks/speed.py` times the runs that it gives.
"""

import math
from typing import NamedTuple


class Effort(NamedTuple):
    """What is spent on data of up to this much `work`."""

    work: float
    draws: int  # Null draws for the verdict,
    later_draws: int  # for each later search,
    count_draws: int  # and for a plain count with no fitted probabilities.
    searches: int  # Searches for dense groups: of the whole, and then of what the groups so far leave.
    rounds: int  # Of message passing, in the scan that null draws go through.
    coarse: bool  # Whether peeling takes long steps, and message passing drops more of its lightest vertices.
    restarts: int  # Of message passing, on the data alone.
    partitions: int  # Into communities, each at its own resolution.
    depth: float = 1.0  # The user's `effort`.

    def deepened(self, depth: float) -> "Effort":
        """With `depth` times the search of the data alone. What null draws go through stays as it is."""
        more = {name: math.ceil(depth * getattr(self, name)) for name in ("searches", "restarts", "partitions")}
        return self._replace(depth=depth, **more)


EFFORTS = (
    Effort(500, 199, 99, 999, 3, 28, False, 0, 4),
    Effort(2_000, 199, 99, 999, 3, 28, False, 4, 12),
    Effort(5_000, 199, 39, 999, 3, 28, False, 8, 12),
    Effort(30_000, 99, 39, 199, 2, 28, False, 24, 6),
    Effort(80_000, 59, 39, 199, 3, 22, False, 64, 4),
    Effort(200_000, 59, 39, 199, 2, 20, False, 16, 4),
    Effort(300_000, 59, 39, 199, 2, 17, False, 8, 4),
    Effort(400_000, 59, 39, 199, 2, 14, True, 4, 3),
    Effort(800_000, 39, 39, 39, 2, 11, True, 2, 3),
    Effort(1_300_000, 39, 39, 39, 2, 8, True, 0, 3),
    Effort(3_000_000, 39, 19, 39, 2, 6, True, 0, 3),
    Effort(10_000_000, 19, 19, 39, 2, 3, True, 0, 3),
    Effort(math.inf, 19, 19, 39, 2, 1, True, 0, 3),
)

ARRAY_WORK = 1.5e8
"""The cells that are drawn for one p-value of a matrix or a tensor."""

WITHOUT_A_SEARCH = 1 / 4
"""A total or a named group takes one pass over the data where a scan takes several, and counts this share of work."""


def effort_for(work: float) -> Effort:
    return next(effort for effort in EFFORTS if work <= effort.work)


def draws_for(cells: int, most: int) -> int:
    """Null draws of a matrix or a tensor: as many as `ARRAY_WORK` buys, and at least 39."""
    return int(min(max(ARRAY_WORK / cells - 1, 39), most))


def network_work(vertices: int, edges: float) -> float:
    return vertices + min(edges, math.comb(vertices, 2) / 8)


def table_work(rows_and_columns: int, filled: float) -> float:
    return rows_and_columns + 4 * filled
