"""Evidence that accounts act on the same items, within a window, more than their activity explains.

Under the null, the accounts are permuted over the events of each band of the day. Reveal a list of accounts one at a
time. A free slot is *near* if two of the accounts before acted on its item within the window (one, for the second
account). Given what is revealed, the next account's d events fall on uniformly chosen free slots of their bands, so
with p their mean chance of being near, the number X that are has

    P(X >= x) <= C(d, x) p^x = T(x)

by the union bound and Maclaurin's inequality. With K the most that X can be, 1 / ((K + 1) T(X)) is at most a
conditional e-value, and so is the product over the list (Vovk and Wang, 2021). An account that repeats itself within a
window counts once, and events that an earlier group explains not at all, which only lowers X.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planted.data.events import BANDS, Events, Numbers, Slots
from planted.runtime import kernel

LARGEST_GROUP = 2_000


class Window(NamedTuple):
    """Events are together if on one item and at most `seconds` apart, unless more than `crowd` events are."""

    seconds: float
    crowd: int


class Listed(NamedTuple):
    """Accounts in the order revealed, each one's -log T and log e before it is named, and the slots visited."""

    members: Numbers
    tails: NDArray[np.float64]
    gains: NDArray[np.float64]
    work: int


class Counter:
    """Scores lists of accounts in one log. It holds scratch space, so each thread needs its own."""

    def __init__(self, events: Events) -> None:
        self.slots, self.totals = events.slots, events.slots.activity.sum(axis=0, dtype=np.float64)
        self.explained = np.zeros(len(events), np.bool_)
        self._scratch = tuple(np.zeros(size, np.int32) for size in 2 * [len(events)] + 2 * [events.accounts])

    def score(self, members: Any, window: Window, price: float = math.inf, patience: int = 0) -> Listed:
        """Reveal `members`. With `patience`, go on to the best next account, until so many have not paid `price`."""
        order = np.zeros(LARGEST_GROUP if patience else len(members), np.int32)
        order[: len(members)] = members
        scores = np.zeros((2, len(order)))
        arguments = (float(window.seconds), window.crowd, order, len(members), price, patience, scores)
        size, work = _reveal(self.slots, self.totals.copy(), self.explained, *arguments, *self._scratch)
        return Listed(order[:size].copy(), scores[0, :size].copy(), scores[1, :size].copy(), work)


@kernel
def span(log: Slots, slot: Any, seconds: float, crowd: int) -> tuple[int, int]:
    """The range of slots that are together with `slot`. It is empty if they are too many."""
    first = max(log.item_start[log.item[slot]], slot - crowd)
    last = min(log.item_start[log.item[slot] + 1], slot + crowd + 1)
    if seconds == np.inf:
        return (first, last) if last - first <= crowd else (first, first)
    low, high = slot, slot + 1
    step = 1 << int(math.log2(last - first))
    while step:
        if low - step >= first and log.time[slot] - log.time[low - step] <= seconds:
            low -= step
        if high + step <= last and log.time[high + step - 1] - log.time[slot] <= seconds:
            high += step
        step >>= 1
    return (low, high) if high - low <= crowd else (low, low)


@kernel
def log_tail(d: int, x: int, p: float) -> float:
    """-log of the bound C(d, x) p^x, and at least 0."""
    if x <= 16:  # A short product is several times faster, and cannot yet underflow.
        above = below = 1.0
        for i in range(x):
            above, below = above * (d - i) * p, below * (i + 1)
        return math.log(below / above) if above < below else 0.0
    return max(math.lgamma(x + 1) + math.lgamma(d - x + 1) - math.lgamma(d + 1) - x * math.log(p), 0.0)


@kernel
def _reveal(
    log: Slots,
    free: NDArray[np.float64],
    explained: NDArray[np.bool_],
    seconds: float,
    crowd: int,
    order: Numbers,
    given: int,
    price: float,
    patience: int,
    scores: NDArray[np.float64],
    cover: Numbers,
    covered: Numbers,
    hits: Numbers,
    touched: Numbers,
) -> tuple[int, int]:
    """`cover` counts the members that are together with each slot, and `hits` each account's near events.

    Both are negative for members, and zero again at the end.
    """
    near, chance, member = np.zeros(BANDS), np.zeros(BANDS), -(1 << 30)
    slots = accounts = occasions = work = size = best_size = 0
    total = best_total = 0.0
    while size < len(order) and size - best_size <= patience:
        need, chosen, top = min(size, 2), -1, -np.inf
        for band in range(BANDS):
            chance[band] = near[band] / max(free[band], 1.0)
        for place in range(1 if size < given else accounts):
            b = order[size] if size < given else touched[place]
            if size >= given and hits[b] < 2:
                continue
            d, expected = log.account_start[b + 1] - log.account_start[b], 0.0
            for band in range(BANDS):
                expected += log.activity[b, band] * chance[band]
            most = min(d, occasions // max(need, 1))
            tail = log_tail(d, min(hits[b], most), expected / d)
            if tail > top and tail - math.log(most + 1) > top:
                chosen, top = b, tail - math.log(most + 1)
                scores[0, size], scores[1, size] = tail, top
        if chosen < 0:
            break
        order[size], size, total, work = chosen, size + 1, total + top - price, work + accounts
        if size <= given or total > best_total:
            best_size, best_total = size, total
        if size == len(order):
            break
        if size == 2:  # From now on one member alone makes no slot near.
            near[:] = 0
            for place in range(accounts):
                hits[touched[place]] = min(hits[touched[place]], 0)
            accounts = 0
        hits[chosen] = member
        own = log.by_account[log.account_start[chosen] : log.account_start[chosen + 1]]
        for slot in own:
            free[log.band[slot]] -= 1
            near[log.band[slot]] -= size > 2 and cover[slot] >= 2
            if cover[slot] == 0:
                covered[slots], slots = slot, slots + 1
            cover[slot] = member
        done = 0
        for slot in own:
            low, high = span(log, np.int64(slot), seconds, crowd)
            occasions += high > low and log.pause[slot] >= 2 * seconds
            for other in range(max(low, done), high):
                if cover[other] == 0:
                    covered[slots], slots = other, slots + 1
                cover[other] += 1
                if cover[other] == min(size, 2):
                    near[log.band[other]] += 1
                    if log.pause[other] >= 2 * seconds and not explained[other]:
                        if hits[log.account[other]] == 0:
                            touched[accounts], accounts = log.account[other], accounts + 1
                        hits[log.account[other]] += 1
            work += 1 + high - low
            done = high if high > low else done
    for place in range(slots):
        cover[covered[place]] = 0
    for place in range(accounts):
        hits[touched[place]] = 0
    for place in range(size):
        hits[order[place]] = 0
    return best_size, work
