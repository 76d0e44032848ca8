"""The fast way through the commonest large file: an edge list whose labels are plain whole numbers.

It gives up at anything else, such as `007`, a quotation mark or an edge to drop, and the general reader
takes over. The two must agree wherever both apply.
"""

import re
from itertools import islice, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.io.edges import ABSENT, Edges
from planted.io.layout import Layout
from planted.io.numerals import as_text
from planted.runtime import imap, kernel

_PIECE = 1 << 18
_LINE_END = re.compile(rb"\r\n?|\n")
_GAVE_UP = -1


def read_integers(raw: bytes, separator: str, layout: Layout, jobs: int) -> Edges | None:
    assert layout.ends is not None
    form = (ord(separator), layout.width, *layout.ends, -1 if layout.weight is None else layout.weight)

    def parse(span: tuple[int, int]) -> tuple[NDArray[np.int64], bool, int] | None:
        piece = memoryview(raw)[slice(*span)]
        text = np.frombuffer(piece if piece[-1] in b"\r\n" else bytes(piece) + b"\n", np.uint8)
        ids = np.empty((2, len(text) // 2), np.int64)
        count, weighted, zeros = _parse(text, ids[0], ids[1], *form)
        return None if count == _GAVE_UP else (ids[:, :count], weighted, zeros)

    cuts = _cuts(raw, layout.start)
    found, weighted, zeros = _Ends(), False, 0
    for part in imap(parse, pairwise(cuts), jobs if len(cuts) > 8 else 1):
        if part is None:
            return None
        found.extend(part[0])
        weighted, zeros = weighted or part[1], zeros + part[2]
    u, v = found.arrays()
    if not len(u) or (zeros and not layout.ignores_zeros(zeros, len(u))):
        return None
    ids, u, v = _number(u, v, found.top)
    return Edges(len(ids), u, v, as_text(ids), unread_weights=weighted)


def _cuts(raw: bytes, first_line: int) -> list[int]:
    """Where pieces of whole lines start, and where the last one ends."""
    above = [end.end() for end in islice(_LINE_END.finditer(raw), first_line - 1)]
    cuts = [above[-1] if above else 3 * raw.startswith(b"\xef\xbb\xbf")]
    while cuts[-1] < len(raw):
        end = _LINE_END.search(raw, cuts[-1] + _PIECE)
        cuts.append(end.end() if end else len(raw))
    return cuts


class _Ends:
    """Two columns of ids, in 32 bits while they fit. They grow in place, since fresh memory is slow."""

    def __init__(self) -> None:
        self.columns = [bytearray(), bytearray()]
        self.dtype: type[np.signedinteger[Any]] = np.int32
        self.top = 0

    def extend(self, ids: NDArray[np.int64]) -> None:
        self.top = max(self.top, int(ids.max(initial=0)))
        if self.top > np.iinfo(self.dtype).max:
            self.columns = [bytearray(column.astype(np.int64).data) for column in self.arrays()]
            self.dtype = np.int64
        for column, more in zip(self.columns, ids, strict=True):
            column += more.astype(self.dtype).data

    def arrays(self) -> list[NDArray[Any]]:
        return [np.frombuffer(column, self.dtype) for column in self.columns]


def _number(u: NDArray[Any], v: NDArray[Any], top: int) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The distinct ids in order, and the ends as positions among them. `u` and `v` may be overwritten."""
    if top >= min(2**31, 16 * len(u) + 20_000_000):  # Too scattered for a table with a place for every id.
        import polars as pl

        from planted.io.numbering import number_labels

        distinct, u, v = number_labels(*(pl.Series(end).replace(ABSENT, None) for end in (u, v)))
        return distinct.to_numpy(), u, v
    seen = np.zeros(top + 2, np.bool_)  # ABSENT lands in the last place.
    _mark(u, v, seen)
    ids = np.flatnonzero(seen[:-1])
    if len(ids) <= top:
        number = np.empty(top + 2, np.int32)
        number[ids], number[ABSENT] = np.arange(len(ids), dtype=np.int32), ABSENT
        _look_up(u, v, number)
    return ids, u, v


@kernel
def _mark(u: NDArray[np.int32], v: NDArray[np.int32], seen: NDArray[np.bool_]) -> None:
    for e in range(len(u)):
        seen[u[e]] = seen[v[e]] = True


@kernel
def _look_up(u: NDArray[np.int32], v: NDArray[np.int32], number: NDArray[np.int32]) -> None:
    for e in range(len(u)):
        u[e], v[e] = number[u[e]], number[v[e]]


@kernel
def _parse(
    text: NDArray[np.uint8],
    u: NDArray[np.int64],
    v: NDArray[np.int64],
    mark: int,
    width: int,
    first: int,
    second: int,
    weight: int,
) -> tuple[int, bool, int]:
    """Write each line's two ids; return the number of lines, whether a weight is not 1, and how many are 0.

    `text` ends in a line end, which stops every inner loop. Positions are unsigned, to spare Numba's
    test for negative indices.
    """
    one, zero, ten = np.uint64(1), np.uint64(48), np.uint64(10)
    tab = 9 if mark == 32 else 32  # A tab is a blank only where blanks separate.
    at, count, weighted, zeros = np.uint64(0), 0, False, 0
    while at < np.uint64(len(text)):
        if text[at] == 10 or text[at] == 13:
            at += one
            continue
        a, b, column, heavy = ABSENT, ABSENT, 0, False
        while True:
            while text[at] == 32 or text[at] == tab:
                at += one
            start = at
            if column == first or column == second:  # noqa: SIM109  A tuple would be built for every cell.
                value = np.uint64(0)
                while np.uint64(text[at]) - zero < ten:
                    value = value * ten + (np.uint64(text[at]) - zero)
                    at += one
                if at > start:
                    if at - start > 19 or np.int64(value) < 0 or (text[start] == 48 and at - start > one):
                        return _GAVE_UP, False, 0
                    if column == first:
                        a = int(np.int64(value))
                    else:
                        b = int(np.int64(value))
            else:
                digits, points, leading = 0, 0, 0  # Nonzero digits, points, and digits before a point.
                while text[at] > 32 and text[at] != mark:
                    byte = text[at]
                    if byte == 34 or byte == 35 or byte > 126:
                        return _GAVE_UP, False, 0
                    if column == weight:
                        if not (48 <= byte <= 57 or byte == 46):
                            return _GAVE_UP, False, 0
                        points += byte == 46
                        digits += byte > 48
                        leading += points == 0 and byte != 46
                    at += one
                if column == weight and at > start:
                    if points > 1 or points == at - start:
                        return _GAVE_UP, False, 0
                    zeros += digits == 0
                    heavy = not (digits == 1 and leading == 1 and text[start] == 49)
            column += 1
            stop = at
            while text[at] == 32 or text[at] == tab:
                at += one
            if text[at] == 10 or text[at] == 13:
                break
            if text[at] == mark:
                at += one
            elif mark != 32 or at == stop:
                return _GAVE_UP, False, 0
        if (a == ABSENT and b == ABSENT) or (column != width and column != 1):
            return _GAVE_UP, False, 0
        u[count], v[count] = a, b
        count += 1
        weighted |= heavy and min(a, b) != ABSENT
    return count, weighted, zeros
