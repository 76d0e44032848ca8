"""Which of many overlapping sets to list: those that together have most evidence."""

from collections.abc import Sequence

import numpy as np

from planted.counting.residual import Indices, Vector
from planted.runtime import kernel

_COVERED = 1 / 4
"""A set is part of another that holds this share of its pairs, which is half of its members."""

_REJECTED, _CHOSEN = -2, -1


def select(sets: Sequence[Indices], values: Vector, n: int, rows: int) -> dict[int, list[int]]:
    """The places of the chosen sets, each with those of the sets that it replaced.

    Sets are taken from the smallest up. One replaces the chosen sets that are parts of it if it has more evidence
    than they have together, plus their share in any that it only overlaps. So a group beats its fragments, and
    separate groups beat their union. The first `rows` of the n vertices are a table's rows, or all of a network.
    """
    sizes, members = np.array([len(each) for each in sets]), np.concatenate(sets)
    starts, order = np.r_[0, sizes.cumsum()], np.lexsort((-values, sizes))
    in_rows = np.add.reduceat(members < rows, starts[:-1], dtype=np.intp)
    fates, links = np.full(len(sets), _REJECTED), np.empty((2, len(members)), np.intp)
    scratch = np.zeros((3, len(sets) + 1), np.intp)
    _select(members, starts, in_rows, order, values, rows, fates, np.full(n, -1), links, scratch)
    chosen: dict[int, list[int]] = {at: [] for at in order[fates[order] != _REJECTED].tolist()}
    for at in list(chosen):
        if fates[at] != _CHOSEN:
            chosen[fates[at]] += [at, *chosen.pop(at)]
    return chosen


@kernel
def _select(
    members: Indices,
    starts: Indices,
    in_rows: Indices,
    order: Indices,
    values: Vector,
    rows: int,
    fates: Indices,
    latest: Indices,
    links: Indices,
    scratch: Indices,
) -> None:
    """A set's fate becomes `_CHOSEN`, and later perhaps the set that replaced it.

    Each vertex has a linked list of the sets that were chosen with it: `latest` is its head, and `links` holds each
    entry's successor and its set.
    """
    met, shares = scratch[2], np.empty(len(order))
    for new in order:
        count, loss = 0, 0.0
        for vertex in members[starts[new] : starts[new + 1]]:
            entry = latest[vertex]
            while entry >= 0:
                old, entry = links[1, entry], links[0, entry]
                if fates[old] == _CHOSEN:
                    met[count] = old
                    count += scratch[0, old] + scratch[1, old] == 0
                    scratch[int(vertex >= rows), old] += 1
        for old in met[:count]:
            share = scratch[0, old] / max(in_rows[old], 1)
            columns = starts[old + 1] - starts[old] - in_rows[old]
            shares[old] = share * (scratch[1, old] / columns if columns else share)
            loss += values[old] * (1.0 if shares[old] > _COVERED else shares[old])
            scratch[0, old] = scratch[1, old] = 0
        if values[new] > loss:
            fates[new] = _CHOSEN
            for old in met[:count]:
                fates[old] = new if shares[old] > _COVERED else _CHOSEN
            for entry in range(starts[new], starts[new + 1]):
                links[0, entry], links[1, entry], latest[members[entry]] = latest[members[entry]], new, entry
