"""Attaching to data the notes on how they were read."""

from dataclasses import replace
from typing import TypeVar, cast

from planted.data import Array, Data, Reading

D = TypeVar("D", bound=Data)


def with_reading(data: D, reading: Reading) -> D:
    return cast(D, replace(data, reading=reading) if isinstance(data, Array) else data.with_reading(reading))


def annotate(data: D, *notes: str) -> D:
    """Put `notes` before those that `data` has."""
    return with_reading(data, replace(data.reading, notes=(*notes, *data.reading.notes)))
