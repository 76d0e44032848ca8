"""What "nothing hidden" means for one table."""

from functools import partial

import numpy as np

from planted.data import Graph, Table
from planted.graphs.nulls import Null, shuffle_null
from planted.models.pairs import PairProbabilities
from planted.models.tables import uniform_table


def table_null(name: str, table: Table, rng: np.random.Generator) -> Null:
    """The uniform law on tables with this one's row and column "degrees", or only with its "density"."""
    if name == "degrees":
        return shuffle_null(name, table.graph, table.sides, rng)
    shape, filled = (table.rows, table.columns), table.graph.m
    probabilities = PairProbabilities(table.sides, (1 - np.eye(2)) * filled / (table.rows * table.columns))
    return Null(name, table.graph, partial(_uniform_graph, shape, filled), probabilities)


def _uniform_graph(shape: tuple[int, int], filled: int, rng: np.random.Generator) -> Graph:
    return uniform_table(shape, filled, rng).graph


def leaves_no_room(name: str, table: Table) -> bool:
    """Whether the null has no table but this one, or the table is too thin to hold a four-cycle.

    Degrees allow one table when the rows are nested, which makes the column degrees their conjugate.
    """
    if min(table.rows, table.columns) < 2 or table.graph.m in (0, table.rows * table.columns):
        return True
    of_rows, of_columns = np.split(table.graph.degrees, [table.rows])
    conjugate = table.rows - np.cumsum(np.bincount(of_rows, minlength=table.columns))[: table.columns]
    return name == "degrees" and np.array_equal(conjugate, np.sort(of_columns)[::-1])
