"""Attaching to data the notes on how they were read."""

from dataclasses import replace
from typing import TypeVar, cast

from planted.data import Data

D = TypeVar("D", bound=Data)


def annotate(data: D, *notes: str) -> D:
    """Put `notes` before those that `data` has."""
    return cast(D, data.with_reading(replace(data.reading, notes=(*notes, *data.reading.notes))))
