"""Cells as numbers, whichever marks they use for decimals, thousands, money and per cent."""

from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from planted.errors import InputError
from planted.io.options import flag
from planted.io.tabular.words import AFTER, BEFORE, GAPS, MISSING
from planted.text import quoted

_GROUPED = r"^[-+]?[1-9][0-9]{0,2}(M[0-9]{3})+(D[0-9]*)?$"


def parse_numbers(
    cells: pl.Series, decimal: str | None, place: Callable[[int], str], *, strict: bool = True
) -> NDArray[np.float64]:
    """NaN for a missing cell. Text is refused by its `place`, or is NaN too if not `strict`."""
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() > cells.null_count() or decimal == ",":
        plain = cells.str.to_lowercase().str.replace("\u2212", "-", literal=True)
        plain = plain.str.replace(r"^\((.+)\)$|^(.*[^-])-$", "-${1}${2}")  # Negatives as accountants write them.
        plain = _without_symbols(plain.replace({"true": "1", "false": "0"}))
        decimal = decimal or _decimal_mark(plain, place, strict)
        numbers = _with_point(plain, decimal).cast(pl.Float64, strict=False)
        numbers = (numbers / 100).zip_with(cells.str.contains("%", literal=True).fill_null(False), numbers)
        bad = numbers.is_null() & ~plain.is_in(list(MISSING)).fill_null(True)
        if strict and bad.any():
            first = int(bad.arg_true()[0])
            raise InputError(f"{place(first)} holds {quoted(cells[first])}, which is not a number")
    return numbers.to_numpy(writable=True)


def _without_symbols(cells: pl.Series) -> pl.Series:
    if not cells.str.contains(f"{BEFORE}|%").any():
        return cells
    return cells.str.replace(f"^([-+]?)(?:{BEFORE})?(.*[0-9])(?:{AFTER})?$", "$1$2")


def _grouped(cells: pl.Series, decimal: str) -> pl.Series:
    """Which cells read as thousands in groups, such as 1,234.5, if `decimal` marks the decimals."""
    group = f"[.,{GAPS}]".replace(decimal, "")
    return cells.str.contains(_GROUPED.replace("M", group).replace("D", f"[{decimal}]"))


def _decimal_mark(cells: pl.Series, place: Callable[[int], str], strict: bool) -> str:
    """The mark that some cell shows beyond doubt to be the decimal one."""
    marked = {mark: cells.str.contains(f"^[-+]?[0-9][0-9.,{GAPS}]*[{mark}][0-9]+(e[-+]?[0-9]+)?$") for mark in ".,"}
    for mark, other in (".,", ",."):
        if (marked[mark] & ~_grouped(cells, other)).any():
            return mark
    if strict and marked[","].any():
        first = int(marked[","].arg_true()[0])
        raise InputError(
            f"{place(first)} holds {quoted(cells[first])}, where the comma could mark decimals or thousands: "
            f"give {flag('decimal', ',')} or {flag('decimal', '.')}"
        )
    return "."


def _with_point(cells: pl.Series, decimal: str) -> pl.Series:
    bare = cells.str.replace_all(f"[^-+0-9{decimal}]", "")
    cells = bare.zip_with(_grouped(cells, decimal).fill_null(False), cells)
    return cells.str.replace_many([",", "."], [".", ","]) if decimal == "," else cells
