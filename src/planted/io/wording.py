"""Pieces of notes and messages."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import TypeVar, cast

from planted.data import Array, Data, Reading

D = TypeVar("D", bound=Data)


def with_reading(data: D, reading: Reading) -> D:
    return cast(D, replace(data, reading=reading) if isinstance(data, Array) else data.with_reading(reading))


def annotate(data: D, *notes: str) -> D:
    """Put `notes` before those that `data` has."""
    return with_reading(data, replace(data.reading, notes=(*notes, *data.reading.notes)))


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def were(number: int, noun: str, plural: str | None = None) -> str:
    """`1 self-loop was`, `642 self-loops were`."""
    return f"{count(number, noun, plural)} {'was' if number == 1 else 'were'}"


def quoted(value: object) -> str:
    """The user's text, shortened, with control characters spelled out."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:37] + "...")


def some(values: Iterable[object], most: int = 5) -> str:
    shown = [quoted(value) for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")
