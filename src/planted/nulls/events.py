"""Nulls for an event log. Both keep every item's times, and permute the accounts over the events."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from planted import io
from planted.data import Table
from planted.data.events import Events, timed_table


def permuted_within(strata: NDArray[Any], rng: np.random.Generator) -> NDArray[np.intp]:
    """A uniform permutation that moves each place only within its stratum."""
    shuffled, permutation = rng.permutation(len(strata)), np.empty(len(strata), np.intp)
    permutation[np.argsort(strata, kind="stable")] = shuffled[np.argsort(strata[shuffled], kind="stable")]
    return permutation


@dataclass(frozen=True, eq=False)
class PermutedAccounts:
    name: str
    observed: Events
    strata: NDArray[Any]
    labels: tuple[Any, Any] = (None, None)
    caveat: None = None

    def draw(self, rng: np.random.Generator) -> Events:
        return replace(self.observed, account=self.observed.account[permuted_within(self.strata, rng)])

    def sample(self, *, rng: Any = None) -> Table:
        """One draw, as a table with the log's labels whose entries are the events."""
        log = self.draw(np.random.default_rng(rng))
        return timed_table((log.accounts, log.items), log.account, log.item, log.time, *self.labels)


class _Permuting:
    name: ClassVar[str]
    within: ClassVar[str]

    def fit(self, data: Any, *, rng: Any = None) -> PermutedAccounts:
        """`data` is an event log, in any form that `planted.read` takes."""
        table = io.read(data, two_mode=True)
        assert isinstance(table, Table)
        return replace(self.of(Events.of(table)), labels=(table.row_labels, table.column_labels))

    def of(self, events: Events) -> PermutedAccounts:
        return PermutedAccounts(self.name, events, getattr(events, self.within))


@dataclass(frozen=True)
class Activity(_Permuting):
    """Each account keeps its number of events in each three-hour band of the day, and each item its times."""

    name, within = "activity", "band"


@dataclass(frozen=True)
class ItemTimes(_Permuting):
    """Each account keeps its items, and each item its times, which are permuted among its events."""

    name, within = "item times", "item"
