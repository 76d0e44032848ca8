"""Users' text made safe to show, and numbers worded the same way everywhere."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

# Control codes, line and paragraph separators, direction overrides, surrogates and non-characters.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: object) -> str:
    """`text` with every character that could steer a terminal, or break a page, spelled as its escape."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def count(number: int, one: str, many: str | None = None) -> str:
    """`number` with its noun, as in "1 edge" and "1,005 vertices"."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def were(number: int, one: str, many: str | None = None) -> str:
    """Such as "1 self-loop was" and "642 self-loops were"."""
    return f"{count(number, one, many)} {'was' if number == 1 else 'were'}"


def figure(value: float | None) -> str:
    """A number to about three significant digits, but with whole hundreds and thousands written out."""
    if value is None:
        return "-"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value + 0.0:.3g}"


def probability(value: float, alpha: float) -> str:
    """A p-value to two digits, or to as many more as keep it on its own side of `alpha`."""
    if value < 1e-12 <= alpha:  # No null describes real data well enough for such digits to mean anything.
        return "<1e-12"
    texts = (f"{value:.{digits}g}" for digits in range(2, 18))
    return next(text for text in texts if (float(text) <= alpha) == (value <= alpha))


def p_equals(value: float, alpha: float) -> str:
    """Such as "p = 0.005" or "p < 1e-12"."""
    return f"p = {probability(value, alpha)}".replace("= <", "< ")


def percent(share: float | None) -> str:
    if share is None:
        return "-"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def unit_for(seconds: float) -> tuple[int, str]:
    """The largest unit of time of which there are at least two, in seconds and by name."""
    units = {86_400: "day", 3_600: "hour", 60: "minute"}
    return next(((size, name) for size, name in units.items() if seconds >= 2 * size), (1, "second"))


def duration(seconds: float) -> str:
    size, name = unit_for(seconds)
    return f"{figure(seconds / size)} {name}{'' if seconds == size else 's'}"


def series(items: Sequence[str]) -> str:
    """Items joined as in a sentence: a, b and c."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def shortened(label: object, most: int = 40) -> str:
    """A printable label of at most `most` characters."""
    return _cut(printable(label), most)


def quoted(value: object) -> str:
    """The user's text for a message: in quotes, shortened, with control characters spelled out."""
    return repr(_cut(str(value), 40))


def some(values: Iterable[object], most: int = 5) -> str:
    shown = [quoted(value) for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."
