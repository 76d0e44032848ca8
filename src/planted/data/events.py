"""An event log: which account acted on which item, and when."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from planted.data.entries import Entries
from planted.data.table import Table
from planted.errors import InputError

DAY = 86_400
BANDS = 8
"""A day is cut into this many bands of hours, in each of which an account has an activity of its own."""

Numbers = NDArray[np.int32]


class Slots(NamedTuple):
    """What kernels read of a log. Events are sorted by item and then by time, and an event's place is its slot."""

    account: Numbers
    item: Numbers
    time: NDArray[np.float64]
    band: NDArray[np.int8]
    item_start: NDArray[np.int64]  # Item i has the slots from `item_start[i]` up to `item_start[i + 1]`,
    account_start: NDArray[np.int64]  # and account a has `by_account[account_start[a]:account_start[a + 1]]`.
    by_account: Numbers
    activity: Numbers  # Each account's number of events in each band.
    pause: NDArray[np.float64]  # The time since the account last acted on this item; infinite if it never did.


@dataclass(frozen=True, eq=False)
class Events:
    """Events sorted by item and time, in seconds. `entry` is each one's number among the table's entries."""

    accounts: int
    items: int
    account: Numbers
    item: Numbers
    time: NDArray[np.float64]
    entry: NDArray[Any]

    @classmethod
    def of(cls, table: Table) -> Self:
        """The table's entries that have a time."""
        entries = table.graph.entries
        if entries is None or "time" not in entries.columns:
            raise InputError("an event log needs a column of times; name it with time (--time)")
        seconds = entries.columns["time"]
        timed = np.flatnonzero(np.isfinite(seconds))
        account, item = entries.u[timed].astype(np.int32), (entries.v[timed] - table.rows).astype(np.int32)
        # Events at one instant are ordered by a hash, so that neither the file's order nor the labels' leaves a trace.
        mixed = (account + np.int64(1)) * (2 * item.astype(np.int64) + 1) * np.int64(0x2545F4914F6CDD1D)
        order = np.lexsort((mixed, seconds[timed], item))
        return cls(table.rows, table.columns, account[order], item[order], seconds[timed[order]], timed[order])

    def __len__(self) -> int:
        return len(self.time)

    @cached_property
    def band(self) -> NDArray[np.int8]:
        return (self.time // (DAY / BANDS) % BANDS).astype(np.int8)

    @cached_property
    def slots(self) -> Slots:
        by_account = np.argsort(self.account, kind="stable").astype(np.int32)
        before, after = by_account[:-1], by_account[1:]
        again = (self.account[before] == self.account[after]) & (self.item[before] == self.item[after])
        pause = np.full(len(self), np.inf)
        pause[after[again]] = self.time[after[again]] - self.time[before[again]]
        item_start, account_start = (
            np.r_[0, np.cumsum(np.bincount(numbers, minlength=count))]
            for numbers, count in ((self.item, self.items), (self.account, self.accounts))
        )
        activity = self.per_band(self.account, self.accounts)
        return Slots(
            self.account, self.item, self.time, self.band, item_start, account_start, by_account, activity, pause
        )

    def per_band(self, numbers: Numbers, count: int) -> Numbers:
        """How many events each account, or each item, has in each band."""
        cells = np.bincount(numbers.astype(np.int64) * BANDS + self.band, minlength=count * BANDS)
        return cells.astype(np.int32).reshape(count, BANDS)

    def of_accounts(self, accounts: NDArray[Any]) -> Numbers:
        """The slots of these accounts' events, in order."""
        start, slots = self.slots.account_start, self.slots.by_account
        return np.sort(np.concatenate([slots[start[a] : start[a + 1]] for a in accounts]))


def timed_table(shape: tuple[int, int], account: Any, item: Any, time: Any, *labels: Any) -> Table:
    """The table of these events, which keeps them as its entries."""
    table = Table.from_pairs(shape, account, item, *labels)
    table.graph.entries = Entries(
        np.asarray(account), np.asarray(item) + shape[0], None, {"time": np.asarray(time, np.float64)}
    )
    return table
