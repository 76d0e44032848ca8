"""Vertex numbers for labels, in an order that does not depend on the order of the rows."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from planted.io.edges import ABSENT


def number_labels(first: pl.Series, second: pl.Series) -> tuple[pl.Series, NDArray[Any], NDArray[Any]]:
    """The distinct labels, and both columns as positions among them, ABSENT for null.

    Labels are sorted: whole numbers by value, then the others as text.
    """
    both = pl.concat([first.alias("label"), second.alias("label")]).to_frame()
    label = pl.col("label")
    order = [label]
    if first.dtype == pl.String:
        order.insert(0, pl.when(label.str.contains("^[0-9]+$")).then(label.str.len_bytes()))
    labels = both.unique().drop_nulls().sort(order, nulls_last=True)
    numbers = both.join(labels.with_row_index("number"), "label", "left", maintain_order="left")["number"]
    ends = numbers.cast(pl.Int32).fill_null(ABSENT).to_numpy(writable=True)
    return labels["label"], ends[: len(first)], ends[len(first) :]


def as_labels(values: pl.Series | list[Any]) -> NDArray[Any]:
    """A flat array of plain Python objects, even if they are tuples."""
    return np.fromiter(values if isinstance(values, list) else values.to_list(), object, len(values))
