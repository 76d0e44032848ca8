"""A two-mode table: which rows (accounts) touch which columns (items)."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planted.data.graph import Graph, check_indices
from planted.data.reading import Labels, Reading, checked_labels, names
from planted.errors import InputError, whole_number


@dataclass(frozen=True, eq=False)
class Table:
    """A bipartite graph whose first `rows` vertices are the rows and whose others are the columns."""

    graph: Graph
    rows: int
    row_labels: Labels = None
    column_labels: Labels = None

    @classmethod
    def from_pairs(
        cls,
        shape: tuple[int, int],
        row: ArrayLike,
        column: ArrayLike,
        row_labels: Labels = None,
        column_labels: Labels = None,
    ) -> Self:
        """Build from the (row, column) numbers of the filled cells. Repeats are merged and counted."""
        if len(shape) != 2:
            raise InputError(f"shape must give the numbers of rows and columns; got {shape!r}")
        rows, columns = (whole_number("shape", side, 0) for side in shape)
        row, column = np.asarray(row), np.asarray(column)
        check_indices("the rows", row, rows)
        check_indices("the columns", column, columns)
        graph = Graph.from_edges(rows + columns, row, column.astype(np.int64) + rows)
        return cls(graph, rows, checked_labels(row_labels, rows), checked_labels(column_labels, columns))

    @property
    def columns(self) -> int:
        return self.graph.n - self.rows

    @property
    def sides(self) -> NDArray[np.intp]:
        """For each vertex of the graph, 0 if it is a row and 1 if it is a column."""
        return np.repeat(np.arange(2), (self.rows, self.columns))

    @property
    def reading(self) -> Reading:
        return self.graph.reading

    def with_reading(self, reading: Reading) -> Self:
        return replace(self, graph=self.graph.with_reading(reading))

    def names(self, mode: int, indices: Any) -> list[Any]:
        """The user's labels for row numbers (`mode` 0) or column numbers (`mode` 1)."""
        return names(self.column_labels if mode else self.row_labels, indices)

    def to_scipy(self) -> Any:
        """The rows-by-columns 0/1 matrix as a `scipy.sparse.csr_array`."""
        return self.graph.to_scipy()[: self.rows, self.rows :]

    def __repr__(self) -> str:
        return f"Table({self.rows:,} rows, {self.columns:,} columns, {self.graph.m:,} pairs)"
