"""A network's edges as the input listed them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

Columns = Mapping[str, NDArray[Any]]
"""Named arrays with one value for each entry, or for each vertex."""


@dataclass(frozen=True, eq=False)
class Entries:
    """Entry i runs from vertex `u[i]` to vertex `v[i]`. Self-loops and repeats are still here.

    `directed` is None if the input does not say. Among the `columns`, "weight" holds floats with NaN for
    none, "time" seconds in a table and whatever the input had in a network, and "relation" the kind of each edge.
    In a log, `records` gives the input's own rows by their numbers, as a Polars frame: entry i is row `rows[i]`,
    or row i if none was dropped.
    """

    u: NDArray[Any]
    v: NDArray[Any]
    directed: bool | None = None
    columns: Columns = field(default_factory=dict)
    records: Callable[[NDArray[Any]], Any] | None = None
    rows: NDArray[Any] | None = None


def rows_of(columns: Columns, rows: NDArray[Any]) -> Columns:
    return {name: column[rows] for name, column in columns.items()}
