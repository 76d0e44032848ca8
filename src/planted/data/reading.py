"""What happened to the input on its way in."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planted.errors import InputError

Labels = NDArray[Any] | None
"""The user's names for the rows, in order. None stands for the row numbers, from 0."""


@dataclass(frozen=True)
class Reading:
    """What was merged, dropped or ignored, counted; `notes` say it in sentences."""

    source: str | None = None
    self_loops: int = 0
    repeats: int = 0
    notes: tuple[str, ...] = ()


class Unused(str):
    """A note that something in the input was not used. A plan that does use its `subject` leaves it out."""

    subject = ""


def unused(subject: str, text: str) -> str:
    note = Unused(text)
    note.subject = subject
    return note


def names(labels: Labels, indices: ArrayLike) -> list[Any]:
    """The labels of the rows at `indices`, as plain Python objects."""
    rows = np.asarray(indices, dtype=np.intp)
    found: list[Any] = (rows if labels is None else labels[rows]).tolist()
    return found


def checked_labels(labels: Any, count: int) -> Labels:
    """`labels` as a flat array, if there is one for each of `count` rows."""
    if labels is None:
        return None
    flat = labels if isinstance(labels, np.ndarray) else np.fromiter(labels, object)
    if flat.shape != (count,):
        raise InputError(f"there must be one label for each of {count:,} rows or vertices; got shape {flat.shape}")
    return flat
