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
    searches: int  # Searches for further groups, the first included.
    rounds: int  # Of message passing.
    coarse: bool  # Whether peeling takes long steps, and message passing drops more of its lightest vertices.


EFFORTS = (
    Effort(2_000, 199, 99, 999, 10, 28, False),
    Effort(5_000, 199, 39, 999, 10, 28, False),
    Effort(80_000, 99, 39, 199, 10, 28, False),
    Effort(200_000, 99, 39, 199, 4, 20, False),
    Effort(300_000, 99, 39, 199, 4, 17, False),
    Effort(400_000, 99, 39, 199, 4, 14, True),
    Effort(800_000, 39, 39, 39, 4, 11, True),
    Effort(1_300_000, 39, 39, 39, 2, 8, True),
    Effort(3_000_000, 39, 19, 39, 2, 6, True),
    Effort(10_000_000, 19, 19, 39, 2, 3, True),
    Effort(math.inf, 19, 19, 39, 2, 1, True),
)

WITHOUT_A_SEARCH = 1 / 4
"""A total or a named group takes one pass over the data where a scan takes several, and counts this share of work."""


def effort_for(work: float) -> Effort:
    return next(effort for effort in EFFORTS if work <= effort.work)


def network_work(vertices: int, edges: float) -> float:
    return vertices + min(edges, math.comb(vertices, 2) / 8)


def table_work(rows_and_columns: int, filled: float) -> float:
    return rows_and_columns + 4 * filled
