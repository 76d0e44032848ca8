"""How the user asked for the input to be read."""

import io
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

from planted.errors import InputError, one_of, real_number, whole_number

KINDS = ("graph", "matrix", "tensor")
LAYOUTS = ("edges", "matrix", "lists")
FORMATS = (
    *("text", "parquet", "xlsx", "npy", "npz", "mat", "h5ad"),
    *("mtx", "gml", "graphml", "gexf", "pajek", "dimacs", "sif", "metis"),
)
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
OPPOSITES = {"two_mode": "one-mode", "day_first": "month-first"}
_FOR_ANY_INPUT = ("kind", "two_mode", "min_weight", "vertices", "format", "jobs", "time", "day_first")


@dataclass(frozen=True)
class ReadOptions:
    """The options of `read`, which documents them. None leaves a choice to the reader."""

    kind: str | None = None
    two_mode: bool | None = None
    format: str | None = None
    layout: str | None = None
    columns: str | Sequence[str | int] | None = None
    drop: str | Sequence[str | int] | None = None
    weight: str | int | None = None
    min_weight: float | None = None
    time: str | int | None = None
    day_first: bool | None = None
    vertices: Any = None
    header: bool | None = None
    row_labels: bool | None = None
    skip: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    variable: str | None = None
    jobs: int | None = None

    def __post_init__(self) -> None:
        choices = {"kind": KINDS, "format": FORMATS, "layout": LAYOUTS, "decimal": (".", ",")}
        for name, value in self.given().items():
            if name in choices:
                one_of(name, value, choices[name])
            elif name in ("two_mode", "header", "row_labels", "day_first"):
                if value not in (True, False):
                    raise InputError(f"{name} must be True, False or None; got {value!r}")
                object.__setattr__(self, name, bool(value))
            elif name in _CLEANERS:
                object.__setattr__(self, name, _CLEANERS[name](value))
        if self.wants_numbers:
            self.forbid(("two_mode", "weight", "min_weight", "vertices", "time", "day_first"), f"a {self.kind}")

    @property
    def wants_numbers(self) -> bool:
        return self.kind in ("matrix", "tensor")

    @property
    def wants_network(self) -> bool:
        asked = (self.two_mode, self.min_weight, self.vertices, self.time or None)
        return self.kind == "graph" or any(option is not None for option in asked)

    @property
    def chooses_cells(self) -> bool:
        """Whether `columns` or `drop` can only mean a matrix's columns, and not the ends of edges."""
        return self.drop is not None or (self.columns is not None and len(self.columns) != 2)

    def given(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if getattr(self, f.name) is not None}

    def forbid(self, names: Collection[str], subject: str) -> None:
        """Refuse the options in `names`, which would otherwise be ignored in silence."""
        for name in self.given():
            if name in names:
                raise InputError(f"{flag(name)} does not apply to {subject}")

    def allow(self, names: Collection[str], subject: str) -> None:
        """Refuse every option about a file's or table's form but those in `names`."""
        self.forbid(self.given().keys() - {*names, *_FOR_ANY_INPUT}, subject)


def flag(name: str, value: object = None) -> str:
    """An option as messages name it, in both spellings: `layout="edges" (--layout edges)`."""
    dashed = "as" if name == "kind" else name.replace("_", "-")
    if value is None:
        return f"{name} (--{dashed})"
    if isinstance(value, bool):
        switch = dashed if value else OPPOSITES.get(name, f"no-{dashed}")
        return f"{name}={value} (--{switch})"
    quote = '"' if isinstance(value, str) else ""
    return f"{name}={quote}{value}{quote} (--{dashed} {value})"


def _column_list(name: str, value: Any) -> tuple[str | int, ...]:
    parts: Any = value.split(",") if isinstance(value, str) else [value] if isinstance(value, Integral) else value
    if not isinstance(parts, Collection) or (name == "columns" and not len(parts)):
        raise InputError(f"{flag(name)} takes names or numbers from 1, such as a,b; got {value!r}")
    return tuple(parts)


def _separator(value: Any) -> str:
    character = _SEPARATORS.get(str(value), str(value))
    if len(character) != 1 or character in '"\r\n\0' or character.isalnum() or not character.isascii():
        raise InputError(f"{flag('separator')} must be one punctuation mark, tab or space; got {value!r}")
    return character


def _encoding(value: Any) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), str(value))
    except (LookupError, ValueError) as error:
        raise InputError(f"{flag('encoding')} must name an encoding, such as cp1252; got {value!r}") from error
    return str(value)


_CLEANERS: dict[str, Any] = {
    "columns": lambda value: _column_list("columns", value),
    "drop": lambda value: _column_list("drop", value),
    "separator": _separator,
    "encoding": _encoding,
    "skip": lambda value: whole_number("skip", value, 0, 1e9),
    "jobs": lambda value: whole_number("jobs", value, 1, 1024),
    "min_weight": lambda value: real_number("min_weight", value),
}
