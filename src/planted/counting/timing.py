"""Evidence that accounts act closer together in time than each item's own bursts explain.

The null permutes the times within each item, so who acted on what is given. Reveal the accounts one at a time. An event
is *near* if an earlier account acted on its item within the window, which it is with chance p, the near share of the
item's free slots. Against the odds of that being r times as high, the likelihood ratio

    e = product over events of r^[near] / (1 + (r - 1) p)

has mean at most 1, as draws without replacement are negatively associated (Joag-Dev and Proschan, 1983). Two changes
only lower it, and keep ordinary habits from passing for timing: p is raised to what the account's own daily rhythm
would give, and an account's near events count once a session.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from planted.counting.coaction import Window, span
from planted.data.events import BANDS, Events, Numbers, Slots
from planted.runtime import kernel

_ODDS = np.array([8.0, 100.0, 10_000.0])
"""The values of r. The least gains only where odds are over 3.4 times the null's, which a slow drift does not reach."""

_SESSION, _FEWEST_SESSIONS = 1_800, 100
"""A session lasts half an hour, or less in a log that would else hold fewer than so many."""

_PRIOR_EVENTS = 4
"""An account's daily rhythm is estimated as if it had so many more events, spread like everyone's."""

_UNIFORM = 0.1
"""The share of the prior on the next account that is uniform. The rest goes by what it shares with those before."""


class Timing:
    def __init__(self, events: Events, crowd: int) -> None:
        self.events, sizes = events, np.diff(events.slots.item_start)
        self.free = events.per_band(events.item, events.items)
        self.shares = (self.free.sum(axis=0) + 1) / (len(events) + BANDS)
        self.session = min(_SESSION, float(np.ptp(events.time)) / _FEWEST_SESSIONS)
        first = np.isinf(events.slots.pause) & (sizes[events.item] <= crowd)
        rarity = np.log1p(len(events) / sizes[events.item[first]])
        shape = (events.accounts, events.items)
        self.rarity = csr_array((rarity, (events.account[first], events.item[first])), shape)
        self.holders = (self.rarity.T > 0).tocsr().astype(np.float64)
        self.norms = np.sqrt(np.diff(events.slots.account_start))
        self._scratch = (np.zeros(len(events), np.int8), np.zeros((2, *self.free.shape), np.int32))

    def nats(self, members: Any, windows: Sequence[Window], *, named: bool = False) -> tuple[float, Window]:
        """log e with the accounts, the window and r paid for, and that window. `named` accounts cost nothing."""
        order, naming = (np.asarray(members), 0.0) if named else self._named(np.asarray(members))
        slots, best = self.events.of_accounts(order), []
        rank = np.argsort(order)[np.searchsorted(np.sort(order), self.events.account[slots])]
        slots = slots[np.lexsort((self.events.time[slots], rank))]
        for window in windows:
            chance, near = np.zeros(len(slots)), np.zeros(len(slots), np.int8)
            settings = (float(window.seconds), window.crowd, max(self.session, float(window.seconds)))
            _chances(self.events.slots, slots, self.free, self.shares, *settings, chance, near, *self._scratch)
            chance, near = chance[near >= 0], near[near >= 0]
            best.append((near.sum() * np.log(_ODDS) - np.log1p(np.outer(_ODDS - 1, chance)).sum(axis=1)).max())
        return float(max(best)) - naming - math.log(len(windows) * len(_ODDS)), windows[int(np.argmax(best))]

    def _named(self, members: NDArray[Any]) -> tuple[NDArray[Any], float]:
        """An order for the members, and -log of its prior, which may rest on the table since the null fixes that.

        The next account has prior 1 / (R (R + 1)) if it ranks R-th by the rare items that it shares with those before.
        """
        n, shared = self.events.accounts, self.rarity[members] @ self.holders
        others, at = np.unique(np.r_[members, shared.indices], return_inverse=True)
        places, at, score = at[: len(members)], at[len(members) :], np.zeros(len(others))
        gains = shared.data / self.norms[shared.indices]
        order, cost = [0], math.log(n * len(members) * (len(members) - 1))
        while len(order) < len(members):
            part = slice(*shared.indptr[order[-1] : order[-1] + 2])
            score[at[part]] += gains[part]
            score[places[order[-1]]] = -np.inf
            order.append(int(score[places].argmax()))
            own = score[place := places[order[-1]]]
            rank = 1 + int(np.count_nonzero(score > own) + np.count_nonzero(score[:place] == own))
            cost -= math.log(max(_UNIFORM / n, (1 - _UNIFORM) / (rank * (rank + 1)) if own > 0 else 0))
        return members[order], cost


@kernel
def _chances(
    log: Slots,
    slots: Numbers,
    sizes: Numbers,
    shares: NDArray[np.float64],
    seconds: float,
    crowd: int,
    session: float,
    chance: NDArray[np.float64],
    near: NDArray[np.int8],
    state: NDArray[np.int8],
    counts: Numbers,
) -> None:
    """`slots` holds each account's events in time, account by account. `near` is -1 for a session's later ones.

    `state` is 1 for a near slot and 2 for a taken one, and `counts` holds the numbers of each by item and band.
    """
    start = 0
    while start < len(slots):
        account, stop, last = log.account[slots[start]], start, -np.inf
        while stop < len(slots) and log.account[slots[stop]] == account:
            slot, item = slots[stop], log.item[slots[stop]]
            close = free = close_by_rhythm = free_by_rhythm = 0.0
            for band in range(BANDS):
                rhythm = (log.activity[account, band] - (band == log.band[slot])) / shares[band] + _PRIOR_EVENTS
                close, free = close + counts[0, item, band], free + sizes[item, band] - counts[1, item, band]
                close_by_rhythm += rhythm * counts[0, item, band]
                free_by_rhythm += rhythm * (sizes[item, band] - counts[1, item, band])
            chance[stop] = max(close / free, close_by_rhythm / free_by_rhythm)
            if state[slot] == 1 and log.time[slot] - last >= session:
                near[stop], last = 1, log.time[slot]
            elif state[slot] == 1:
                near[stop] = -1
            stop += 1
        for slot in slots[start:stop]:
            counts[0, log.item[slot], log.band[slot]] -= state[slot]
            counts[1, log.item[slot], log.band[slot]] += 1
            state[slot] = 2
        for slot in slots[start:stop]:
            low, high = span(log, np.int64(slot), seconds, crowd)
            for other in range(low, high):
                if state[other] == 0:
                    state[other] = 1
                    counts[0, log.item[slot], log.band[other]] += 1
        start = stop
    for slot in slots:
        low, high = span(log, np.int64(slot), seconds, crowd)
        state[low:high] = 0
        state[slot] = 0
        counts[:, log.item[slot]] = 0
