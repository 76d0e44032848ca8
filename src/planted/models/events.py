"""Event logs with bursts and daily rhythms, and a ring of accounts hidden in one."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted import io
from planted.data import Table
from planted.data.events import DAY, Events, timed_table
from planted.errors import InputError, real_number, whole_number
from planted.models.base import Model, Sample, Truth
from planted.models.graphs import choose
from planted.models.tables import MOST_FILLED

_START = 1_704_067_200
"""The first second of 2024."""

_WAKING_HOURS = 12


class _WithRing(Model[Table]):
    k: int
    width: int
    share: float
    window: float

    def _check_ring(self, accounts: int, items: int) -> None:
        self._set(k=whole_number("k", self.k, 0, accounts), width=whole_number("width", self.width, 0, items))
        real_number("share", self.share, 0, 1)
        real_number("window", self.window, 0)

    def _with_ring(self, table: Table, items: NDArray[Any], rng: np.random.Generator) -> Sample[Table]:
        """On each of `width` of these items, a `share` of the members act within `window` of one of its events."""
        if not self.k:
            return Sample(table, Truth())
        if len(items) < self.width:
            raise InputError(f"width must be at most the {len(items):,} items that can be chosen; got {self.width}")
        log, acting = Events.of(table), round(self.share * self.k)
        members, items = choose(table.rows, self.k, rng), choose(items, self.width, rng)
        starts = log.time[rng.integers(np.searchsorted(log.item, items), np.searchsorted(log.item, items, "right"))]
        added = (
            rng.permuted(np.tile(members, (self.width, 1)), axis=1)[:, :acting].ravel(),
            np.repeat(items, acting),
            np.repeat(starts, acting) + np.floor(rng.uniform(0, self.window, acting * self.width)),
        )
        columns = [np.r_[old, new] for old, new in zip((log.account, log.item, log.time), added, strict=True)]
        hidden = timed_table((table.rows, table.columns), *columns, table.row_labels, table.column_labels)
        return Sample(hidden, Truth(members, items))


@dataclass(frozen=True)
class PlantedCoaction(_WithRing):
    """An event log in which, on each of `width` items, a `share` of k accounts act within `window` seconds.

    Activity and popularity have heavy tails. Each item appears at some time within `days`, and its events follow after
    exponential delays of mean `burst` seconds. With several `zones`, evenly spaced round the globe, an account acts
    only in the 12 hours that its own zone is awake. k=0 hides nothing.

    >>> PlantedCoaction(k=10, width=8).sample(rng=0).data.graph.entries.columns["time"].shape
    (10080,)
    """

    name = "coaction"
    k: int
    width: int
    accounts: int = 2_000
    items: int = 1_000
    events: int = 10_000
    share: float = 1.0
    window: float = 30.0
    days: float = 30.0
    burst: float = 20_000.0
    zones: int = 1

    def __post_init__(self) -> None:
        counts = ("accounts", "items", "events", "zones")
        self._set(**{name: whole_number(name, getattr(self, name), 1, MOST_FILLED) for name in counts})
        real_number("days", self.days, 0)
        real_number("burst", self.burst, 0)
        self._check_ring(self.accounts, self.items)

    def null(self) -> "PlantedCoaction":
        return replace(self, k=0, width=0, share=1.0, window=0.0)

    def _draw(self, rng: np.random.Generator) -> Sample[Table]:
        activity, popularity = rng.lognormal(0, 1, self.accounts), rng.lognormal(0, 1.5, self.items)
        item = rng.choice(self.items, self.events, p=popularity / popularity.sum())
        appears = rng.uniform(0, self.days * DAY, self.items)
        time = _START + np.floor(appears[item] + rng.exponential(self.burst, self.events))
        hour, account = time // 3600 % 24, np.empty(self.events, np.int64)
        wakes = 24 * rng.integers(self.zones, size=self.accounts) / self.zones
        for now in range(24):
            awake = activity * ((now - wakes) % 24 < _WAKING_HOURS)
            weights = awake if self.zones > 1 and awake.any() else activity
            account[hour == now] = rng.choice(self.accounts, np.count_nonzero(hour == now), p=weights / weights.sum())
        return self._with_ring(timed_table((self.accounts, self.items), account, item, time), np.unique(item), rng)


@dataclass(frozen=True)
class HiddenCoaction(_WithRing):
    """The ring of `PlantedCoaction`, added to random accounts of any event log, given as a path, a frame or a table.

    Its items are any that have events or, if `viral`, among the hundredth that have most. k=0 hides nothing.
    """

    name = "hidden-coaction"
    background: Any
    k: int
    width: int
    share: float = 1.0
    window: float = 30.0
    viral: bool = False

    def __post_init__(self) -> None:
        self._set(background=io.read(self.background, two_mode=True))
        Events.of(self.background)
        self._check_ring(self.background.rows, self.background.columns)

    def null(self) -> "HiddenCoaction":
        return HiddenCoaction(self.background, 0, 0)

    def _draw(self, rng: np.random.Generator) -> Sample[Table]:
        items, sizes = np.unique(Events.of(self.background).item, return_counts=True)
        top = items[np.argsort(-sizes, kind="stable")[: max(self.width, len(items) // 100)]]
        return self._with_ring(self.background, top if self.viral else items, rng)
