"""What happened to the input on its way in."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Labels = NDArray[Any] | None
"""The user's names for the rows, in order. None stands for the row numbers, from 0."""


@dataclass(frozen=True)
class Reading:
    """What was merged, dropped or ignored, counted; `notes` say it in sentences."""

    source: str | None = None
    self_loops: int = 0
    repeats: int = 0
    notes: tuple[str, ...] = ()


def names(labels: Labels, indices: ArrayLike) -> list[Any]:
    """The labels of the rows at `indices`, as plain Python objects."""
    rows = np.asarray(indices, dtype=np.intp)
    found: list[Any] = (rows if labels is None else labels[rows]).tolist()
    return found
