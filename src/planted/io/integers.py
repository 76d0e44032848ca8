"""The fast way through the commonest large file: an edge list whose labels are plain whole numbers.

It gives up at anything else, such as `007`, a quotation mark or an edge to drop, and the general reader
takes over. The two must agree wherever both apply.
"""

import re
from itertools import islice, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.io.edges import ABSENT, Edges, weights_ignored
from planted.io.layout import Layout
from planted.io.numerals import as_text
from planted.runtime import imap, kernel

_PIECE = 1 << 20
_LINE_END = re.compile(rb"\r\n?|\n")
_GAVE_UP = -1


def read_integers(raw: bytes, separator: str, layout: Layout, jobs: int) -> Edges | None:
    assert layout.ends is not None
    above = [end.end() for end in islice(_LINE_END.finditer(raw), layout.start - 1)]
    cuts = [above[-1] if above else 3 * raw.startswith(b"\xef\xbb\xbf")]
    while cuts[-1] < len(raw):
        end = _LINE_END.search(raw, cuts[-1] + _PIECE)
        cuts.append(end.end() if end else len(raw))
    form = (ord(separator), layout.width, *layout.ends, -1 if layout.weight is None else layout.weight)

    def parse(span: tuple[int, int]) -> tuple[NDArray[Any], int, bool, int] | None:
        piece = memoryview(raw)[slice(*span)]
        text = np.frombuffer(piece if piece[-1] in b"\r\n" else bytes(piece) + b"\n", np.uint8)
        ids = np.empty(len(text) + 2, np.int64)
        count, weighted, zeros = _parse(text, ids, *form)
        if count == _GAVE_UP:
            return None
        top = int(ids[:count].max(initial=0))
        return ids[:count].astype(np.int32 if top < 2**31 else np.int64), top, weighted, zeros

    parts = []
    for part in imap(parse, pairwise(cuts), jobs if len(cuts) > 2 else 1):
        if part is None:
            return None
        parts.append(part)
    if not parts:
        return None
    pieces, tops, weighted, zeros = zip(*parts, strict=True)
    if sum(zeros) and not layout.ignores_zeros(sum(zeros), sum(map(len, pieces)) // 2):
        return None
    ids, u, v = _number(pieces, max(tops))
    whole = int(np.count_nonzero((u != ABSENT) & (v != ABSENT))) if any(weighted) else 0
    return Edges(len(ids), u, v, as_text(ids), notes=(weights_ignored(whole),) if whole else ())


def _number(pieces: tuple[NDArray[Any], ...], top: int) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The distinct ids in order, and the two ends of each entry as positions among them."""
    total = sum(map(len, pieces))
    if top >= min(2**31, 8 * total + 20_000_000):  # Too scattered for a table with a place for every id.
        import polars as pl

        from planted.io.numbering import number_labels

        both = pl.Series(np.concatenate(pieces)).replace(ABSENT, None)
        distinct, u, v = number_labels(both.gather_every(2), both.gather_every(2, 1))
        return distinct.to_numpy(), u, v
    seen = np.zeros(top + 2, np.bool_)  # ABSENT lands in the last place.
    for piece in pieces:
        _mark(piece, seen)
    ids = np.flatnonzero(seen[:-1])
    number = np.empty(top + 2, np.int32)
    number[ids], number[ABSENT] = np.arange(len(ids)), ABSENT
    u, v = np.empty((2, total // 2), np.int32)
    at = 0
    for piece in pieces:
        _look_up(piece, number, u[at:], v[at:])
        at += len(piece) // 2
    return ids, u, v


@kernel
def _mark(ids: NDArray[np.int32], seen: NDArray[np.bool_]) -> None:
    for i in range(len(ids)):
        seen[ids[i]] = True


@kernel
def _look_up(ids: NDArray[np.int32], number: NDArray[np.int32], u: NDArray[Any], v: NDArray[Any]) -> None:
    for e in range(len(ids) // 2):
        u[e], v[e] = number[ids[2 * e]], number[ids[2 * e + 1]]


@kernel
def _parse(
    text: NDArray[np.uint8],
    ids: NDArray[np.int64],
    mark: int,
    width: int,
    first: int,
    second: int,
    weight: int,
) -> tuple[int, bool, int]:
    """Write each line's two ids; return their number, whether a weight is not 1, and how many are 0.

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
        ids[count], ids[count + 1] = a, b
        count += 2
        weighted |= heavy and min(a, b) != ABSENT
    return count, weighted, zeros
