"""A column of times as seconds since 1970. A date without a zone is taken to be in UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from planted.errors import InputError
from planted.io.options import flag
from planted.io.tabular.words import MISSING, is_serial_date
from planted.text import quoted, some

if TYPE_CHECKING:
    import polars as pl

_CLOCK = (
    r"(?i)(?:^|[\sT,:_])(?P<h>\d\d?):(?P<m>\d\d)(?::(?P<s>\d\d(?:[.,]\d+)?))?\s*(?P<half>[ap])?\.?(?:m\.?)?\s*"
    r"(?:Z|UTC|GMT|(?P<zone>[A-Z]{1,3}T))?\s*(?:(?P<sign>[-+])(?P<zh>\d\d):?(?P<zm>\d\d)?)?"
)
_FILLER = re.compile(r"(?i)\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\bat\b|[\W_]")
_PLAIN = ("%Y %m %d", "%Y%m%d", "%Y %b %d", "%d %b %Y", "%b %d %Y", "%d %B %Y", "%B %d %Y", "%d %b %y")
_ORDERS = {True: ("%d %m %Y", "%d %m %y"), False: ("%m %d %Y", "%m %d %y")}
_DAYS_TO_1970 = 25_569
_UNIX_ENDS = 1e11
"""In seconds this is the year 5138, and in milliseconds 1973: a larger time is in a finer unit."""


def seconds(times: Any, day_first: bool | None = None) -> NDArray[np.float64]:
    """Numbers, dates or text as seconds, with NaN for none. `times` is a NumPy array or a Polars series."""
    if isinstance(times, np.ndarray) and times.dtype.kind in "iuf":
        return _from_numbers(times.astype(np.float64, copy=False))
    import polars as pl

    if isinstance(times, np.ndarray) or times.dtype == pl.Object:
        times = pl.Series([None if time is None else str(time) for time in times], dtype=pl.String)
    if times.dtype in (pl.Datetime, pl.Date):
        return np.asarray(times.dt.epoch("us").cast(pl.Float64).to_numpy() / 1e6)
    if times.dtype == pl.Duration:
        return np.asarray(times.dt.total_microseconds().cast(pl.Float64).to_numpy() / 1e6)
    if not times.dtype.is_numeric():
        times = times.cast(pl.String)
        if times.cast(pl.Float64, strict=False).null_count() > times.null_count():
            times = times.str.strip_chars()
            times = times.set(times.str.to_lowercase().is_in([*MISSING, "nat"]).fill_null(False), None)
            if not times.str.contains(r"^[-+]?[\d,.]*\d(?:[eE]\+?\d+)?$").all() or times.str.contains(r"\..*\.").any():
                return _from_text(times, day_first)
            from planted.io.tabular.numbers import parse_numbers

            return _from_numbers(parse_numbers(times, None, lambda _: "the column of times"))
    return _from_numbers(times.cast(pl.Float64).to_numpy())


def _from_numbers(numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    """Unix times in any unit, dates such as 20240131 and 20240131235959, a spreadsheet's days, or else seconds."""
    known = numbers[np.isfinite(numbers)]
    low, high, unit = known.min(initial=np.inf), known.max(initial=0), 1.0
    if is_serial_date(low, high):
        return np.round((numbers - _DAYS_TO_1970) * 86_400, 3)
    for scale in (1, 10**6):
        if 1900e4 * scale < low <= high < 2100e4 * scale and not (known % 1).any():
            day, clock = np.divmod(numbers, scale)
            days, place = np.unique(day, return_inverse=True)
            starts = [np.nan if np.isnan(each) else _midnight(f"{each:.0f}", ["%Y%m%d"]) for each in days]
            if None not in starts and not ((clock >= 24e4) | (clock % 1e4 >= 6e3) | (clock % 100 > 60)).any():
                return np.asarray(np.array(starts)[place] + clock // 1e4 * 3600 + clock // 100 % 100 * 60 + clock % 100)
    typical = abs(np.median(known)) if len(known) else 0
    while typical / unit >= _UNIX_ENDS:
        unit *= 1000
    return numbers / unit if unit > 1 else numbers


def _from_text(texts: "pl.Series", day_first: bool | None) -> NDArray[np.float64]:
    """The clock is read by a pattern, and what is left, of which there are few different values, as a date."""
    import polars as pl

    clock = texts.str.extract_groups(_CLOCK).struct.unnest()
    if len(zones := clock["zone"].drop_nulls().unique().sort()) > 1:
        raise InputError(f"its times name the zones {some(zones)}; give them as offsets such as +01:00, or in UTC")
    h, m, s, zh, zm = (
        clock[name].str.replace(",", ".", literal=True).cast(pl.Float64).fill_null(0).to_numpy()
        for name in ("h", "m", "s", "zh", "zm")
    )
    if (wrong := (h > 24) | (m > 59) | (s >= 61)).any():
        raise InputError(f"{quoted(texts[int(wrong.argmax())])} is no time of day")
    half = clock["half"].str.to_lowercase()
    h = np.where(half.is_null().to_numpy(), h, h % 12 + 12 * half.eq_missing("p").to_numpy())
    offset = np.where(clock["sign"].eq_missing("-").to_numpy(), -60, 60) * (60 * zh + zm)
    dates = texts.str.replace(_CLOCK, " ")
    days = dates.drop_nulls().unique(maintain_order=True).to_list()
    starts = dates.replace_strict(days, _midnights(days, day_first), default=None, return_dtype=pl.Float64)
    return np.asarray(starts.to_numpy() + 3600 * h + 60 * m + s - offset)


def _midnights(days: list[str], day_first: bool | None) -> list[float | None]:
    plain = [" ".join(_FILLER.sub(" ", day).split()) for day in days]
    if not any(plain):  # Clock times alone.
        return [0.0] * len(days)
    readings = []
    for order in _ORDERS if day_first is None else [day_first]:
        readings.append([_midnight(day, [*_PLAIN, *_ORDERS[order]]) for day in plain])
    readings.sort(key=lambda reading: reading.count(None))
    if None in readings[0]:
        day = quoted(days[readings[0].index(None)].strip())
        raise InputError(f"{day} is no date like the other times; mend it, or give {flag('time', False)}")
    if None not in readings[-1] and readings[0] != readings[-1]:
        day = next(day for day, *both in zip(days, *readings, strict=True) if both[0] != both[1])
        raise InputError(
            f"the date {quoted(day.strip())} could start with its day or its month: "
            f"give {flag('day_first', True)} or {flag('day_first', False)}"
        )
    return readings[0]


def _midnight(day: str, forms: list[str]) -> float | None:
    for form in forms:
        with suppress(ValueError):
            return datetime.strptime(day, form).replace(tzinfo=UTC).timestamp()
    return None
