"""A network's edges as the input listed them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

Columns = Mapping[str, NDArray[Any]]
"""Named arrays with one value for each entry, or for each vertex."""


@dataclass(frozen=True, eq=False)
class Entries:
    """Entry i runs from vertex `u[i]` to vertex `v[i]`. Self-loops and repeats are still here.

    `directed` is None if the input does not say. Among the `columns`, "weight" holds floats with NaN for
    none, "time" the input's own numbers, dates or text, and "relation" the kind of each edge.
    """

    u: NDArray[Any]
    v: NDArray[Any]
    directed: bool | None = None
    columns: Columns = field(default_factory=dict)


def rows_of(columns: Columns, rows: NDArray[Any]) -> Columns:
    return {name: column[rows] for name, column in columns.items()}
