"""The fast way through the commonest large file: an edge list of plain whole numbers, and perhaps plain decimals.

It gives up at anything else, such as `007`, a quotation mark or an empty cell, and the general reader takes
over. The two must agree wherever both apply.
"""

import re
from itertools import islice, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.io.assemble import Edges
from planted.io.numerals import as_text
from planted.io.tabular.top import Layout
from planted.runtime import imap, kernel

_PIECE = 1 << 18
_LINE_END = re.compile(rb"\r\n?|\n")
_GAVE_UP = -1
_UNREAD = -1


def read_integers(raw: bytes, separator: str, layout: Layout, jobs: int) -> Edges | None:
    assert layout.ends is not None
    read = [*layout.ends, *layout.details.values()]
    if layout.serials or "date" in layout.details or len(set(read)) < len(read):
        return None
    slots = np.full(layout.width, _UNREAD)
    slots[read] = range(len(read))

    def parse(span: tuple[int, int]) -> tuple[NDArray[Any], NDArray[Any]] | None:
        piece = memoryview(raw)[slice(*span)]
        text = np.frombuffer(piece if piece[-1] in b"\r\n" else bytes(piece) + b"\n", np.uint8)
        most = len(text) // (2 * len(read)) + 1
        ids, numbers = np.empty((2, most), np.int64), np.empty((len(layout.details), most))
        count = _parse(text, ord(separator), slots, ids, numbers)
        if count == _GAVE_UP:
            return None
        ids = ids[:, :count]
        return ids.astype(np.int32 if ids.max(initial=0) < 2**31 else np.int64), numbers[:, :count].copy()

    cuts, parts = _cuts(raw, layout.start), []
    for part in imap(parse, pairwise(cuts), jobs if len(cuts) > 8 else 1):
        if part is None:
            return None
        parts.append(part)
    ends, numbers = (np.concatenate(side, axis=1) for side in zip(*parts, strict=True))
    del parts
    ids, ends = _number(ends)
    return Edges(len(ids), ends[0], ends[1], as_text(ids), dict(zip(layout.details, numbers, strict=True)))


def _cuts(raw: bytes, first_line: int) -> list[int]:
    """Where pieces of whole lines start, and where the last one ends."""
    above = [end.end() for end in islice(_LINE_END.finditer(raw), first_line - 1)]
    cuts = [above[-1] if above else 3 * raw.startswith(b"\xef\xbb\xbf")]
    while cuts[-1] < len(raw):
        end = _LINE_END.search(raw, cuts[-1] + _PIECE)
        cuts.append(end.end() if end else len(raw))
    return cuts


def _number(ends: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The distinct ids in order, and the ends as positions among them. `ends` may be overwritten."""
    top = int(ends.max(initial=0))
    if top >= min(2**31, 8 * ends.size + 20_000_000):  # Too scattered for a table with a place for every id.
        import polars as pl

        from planted.io.tabular.spelling import number_labels

        distinct, u, v = number_labels(*map(pl.Series, ends))
        return distinct.to_numpy(), np.stack([u, v])
    seen = np.zeros(top + 1, np.bool_)
    _mark(ends.ravel(), seen)
    ids = np.flatnonzero(seen)
    if len(ids) <= top:
        number = np.empty(top + 1, np.int32)
        number[ids] = np.arange(len(ids), dtype=np.int32)
        _look_up(ends.ravel(), number)
    return ids, ends


@kernel
def _mark(ends: NDArray[np.int32], seen: NDArray[np.bool_]) -> None:
    for end in ends:
        seen[np.uint32(end)] = True


@kernel
def _look_up(ends: NDArray[np.int32], number: NDArray[np.int32]) -> None:
    for e in range(len(ends)):
        ends[e] = number[np.uint32(ends[e])]


@kernel
def _parse(
    text: NDArray[np.uint8], mark: int, slots: NDArray[np.int64], ids: NDArray[np.int64], numbers: NDArray[np.float64]
) -> int:
    """Write column j of each line to row `slots[j]` of `ids` and then `numbers`; return the number of lines.

    `text` ends in a line end, which stops every inner loop. Positions are unsigned, to spare Numba's
    test for negative indices.
    """
    one, zero, ten = np.uint64(1), np.uint64(48), np.uint64(10)
    tab = 9 if mark == 32 else 32  # A tab is a blank only where blanks separate.
    at, count, column = np.uint64(0), 0, 0
    while at < np.uint64(len(text)):
        if text[at] == 32 or text[at] == tab or (column == 0 and (text[at] == 10 or text[at] == 13)):
            at += one
            continue
        slot, start, value = slots[column], at, np.uint64(0)
        if slot == _UNREAD:
            while 35 < text[at] < 123 and text[at] != mark and (column or text[at] > 47):
                at += one
        else:
            negative = slot > 1 and text[at] == 45
            at += np.uint64(negative)
            start, divisor = at, 1.0
            while np.uint64(text[at]) - zero < ten:
                value = value * ten + (np.uint64(text[at]) - zero)
                at += one
            if slot < 2:
                if at - start > 19 or np.int64(value) < 0 or (text[start] == 48 and at - start > one):
                    return _GAVE_UP
                ids[slot, count] = value
            else:
                if text[at] == 46 and at > start:
                    at += one
                    while np.uint64(text[at]) - zero < ten:
                        value, divisor = value * ten + (np.uint64(text[at]) - zero), 10 * divisor
                        at += one
                if at - start > 19 or value > np.uint64(2**53):  # Up to here, one division rounds rightly.
                    return _GAVE_UP
                numbers[slot - 2, count] = (-1.0 if negative else 1.0) * value / divisor
        stop = at
        while text[at] == 32 or text[at] == tab:
            at += one
        column += 1
        last = text[at] == 10 or text[at] == 13
        if stop == start or last != (column == len(slots)):
            return _GAVE_UP
        if last:
            count, column = count + 1, 0
        elif text[at] == mark:
            at += one
        elif mark != 32 or at == stop:
            return _GAVE_UP
    return count
