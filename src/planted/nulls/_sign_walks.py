"""A symmetric Markov chain on the signs of fixed ties that keeps each vertex's number of negative ties.

A walk leaves its start by a negative tie, and flips each tie that it crosses. It leaves every vertex by another tie
that has the sign just made, or turns back if there is none, and it ends when the start regains a negative tie. The
reversed walk has as many choices at each step, so the chain is symmetric. A walk that outlasts its limit is undone.
"""

import numpy as np

from planted.data.ties import Floats, Numbers, Ties
from planted.runtime import checkpoint, kernel

_SHORTEST = 4
"""A limit exceeds L with chance 4 / L, so a walk keeps 4 flips on average, be the network's cycles short or long."""

_LONGEST_A_VERTEX, _WALKS_A_VERTEX, _BATCH = 16, 4, 4096


def rarer_signs(signs: Ties) -> Floats:
    """For each vertex, its number of ties with the sign that it has fewer of."""
    return (signs.degrees - np.abs(signs.per_vertex(signs.values))) / 2


def walked(signs: Ties, sweeps: int, rng: np.random.Generator) -> Ties:
    """The starts, limits and number of the walks depend only on what the chain keeps."""
    rarer, (offsets, tie, mirror) = rarer_signs(signs), signs.incidence
    if not rarer.any():
        return signs
    owner, mixed = np.repeat(np.arange(signs.n), np.diff(offsets)), np.count_nonzero(rarer)
    splits = offsets[:-1] + signs.per_vertex(signs.values < 0).astype(np.int64)
    places = np.argsort(2 * owner + (signs.values[tie] > 0), kind="stable")
    slots = np.argsort(places)
    walks = sweeps * int(rarer.sum() / 2 + _WALKS_A_VERTEX * mixed)
    starts = rng.choice(signs.n, walks, p=rarer / rarer.sum())
    limits = np.minimum(_SHORTEST / (1 - rng.random(walks)), _LONGEST_A_VERTEX * mixed).astype(np.int64)
    for first in range(0, walks, _BATCH):
        checkpoint()
        batch = slice(first, first + _BATCH)
        uniform, trail = rng.random(limits[batch].sum() + _BATCH), np.empty((limits[batch].max(), 2), np.int64)
        _walk(offsets, splits, owner, mirror, places, slots, starts[batch], limits[batch], uniform, trail)
    values = np.empty(len(signs))
    values[tie] = np.where(slots < splits[owner], -1.0, 1.0)
    return signs.with_values(values)


@kernel
def _walk(
    offsets: Numbers,
    splits: Numbers,
    owner: Numbers,
    mirror: Numbers,
    places: Numbers,
    slots: Numbers,
    starts: Numbers,
    limits: Numbers,
    uniform: Floats,
    trail: Numbers,
) -> None:
    """Vertex i has its negative ties in the slots before `splits[i]`, so passing through it swaps two slots.

    `places` says what each slot holds, and `slots` is its inverse. The start's `hole` is a negative slot that holds
    a positive tie while the walk lasts.
    """
    used = 0
    for walk in range(len(starts)):
        start, closed = starts[walk], False
        hole = offsets[start] + int(uniform[used] * (splits[start] - offsets[start]))
        leaving = places[hole]
        used += 1
        for step in range(limits[walk]):
            arriving, negative = mirror[leaving], step % 2 == 1
            at, here = owner[arriving], slots[arriving]
            low, high = (offsets[at], splits[at]) if negative else (splits[at], offsets[at + 1])
            there = low + int(uniform[used] * (high - low + (at == start)))
            used += 1
            closed = negative and at == start
            if closed or there == high:
                there = hole if at == start else here
            leaving = places[there]
            places[here], places[there], slots[leaving], slots[arriving] = leaving, arriving, here, there
            trail[step, 0], trail[step, 1] = here, there
            if closed:
                break
        for step in range(-1 if closed else limits[walk] - 1, -1, -1):
            here, there = trail[step, 0], trail[step, 1]
            places[here], places[there] = places[there], places[here]
            slots[places[here]], slots[places[there]] = here, there
