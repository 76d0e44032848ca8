"""A group of accounts in an event log: its two claims, and what a reviewer needs to check them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from planted.counting.coaction import Counter, Window
from planted.counting.timing import Timing
from planted.data import Table
from planted.data.events import Events
from planted.engine.evidence import Evidence
from planted.groups.builder import build_group
from planted.results import Coaction, Group
from planted.searches.coaction import ANY_TIME, Ring, best_window, naming_list, together


@dataclass(frozen=True, eq=False)
class Describer:
    """`named` says that the accounts were chosen without looking at the log, so that naming them is free."""

    table: Table
    events: Events
    windows: Sequence[Window]
    alpha: float
    named: bool = False

    @cached_property
    def _counter(self) -> Counter:
        return Counter(self.events)

    @cached_property
    def _timing(self) -> Timing:
        return Timing(self.events, ANY_TIME[-1].crowd)

    def group(self, ring: Ring, **fields: Any) -> Group:
        events, members = self.events, ring.listed.members
        naming = 0.0 if self.named else naming_list(events.accounts, len(members))
        sharing = best_window(self._counter, members, ANY_TIME, naming).evidence
        timed = [window for window in self.windows if window.seconds < math.inf]
        timing = Evidence(self._timing.nats(members, timed, named=self.named)[0])
        slots, occasion = together(events, members, ring.window)
        accounts, times = events.account[slots], events.time[slots]
        follows = (np.diff(occasion) == 0) & (np.diff(accounts) != 0)
        # The first account has no evidence of its own in the list, and shares the second's.
        z = np.sqrt(2 * np.r_[ring.listed.tails[1], ring.listed.tails[1:]])
        ranked = np.argsort(-z, kind="stable")
        pairs = np.unique(events.item[slots].astype(np.int64) << 32 | accounts)
        items, acting = np.unique(pairs >> 32, return_counts=True)
        chance = np.diff(events.slots.item_start)[items] * self._activity(members) / len(events)
        item_z = np.sqrt(2 * np.maximum(acting * np.log(acting / chance) - acting + chance, 0)) * (acting > chance)
        by_z = np.argsort(-item_z, kind="stable")
        coaction = Coaction(
            window=ring.window.seconds if ring.window.seconds < math.inf else None,
            typical_gap=float(np.median(np.diff(times)[follows])) if follows.any() else None,
            sharing_pvalue=sharing.pvalue,
            sharing_log10_evalue=sharing.log10,
            timing_pvalue=timing.pvalue,
            timing_log10_evalue=timing.log10,
            first=self._firsts(members[ranked], accounts, times, occasion),
            entries=events.entry[slots].tolist(),
            occasions=occasion.tolist(),
        )
        kind = "synchronised" if timing.pvalue <= self.alpha else "dense" if sharing.pvalue <= self.alpha else "unclear"
        sides = [(members[ranked].astype(np.intp), z[ranked]), (items[by_z].astype(np.intp), item_z[by_z])]
        effects = {"observed": {"actions": int(acting.sum())}, "expected": {"actions": float(chance.sum())}}
        return build_group(self.table, sides, None, None, kind=kind, coaction=coaction, **effects, **fields)

    def _activity(self, members: Any) -> int:
        return int(self.events.slots.activity[members].sum())

    @staticmethod
    def _firsts(members: Any, accounts: Any, times: Any, occasion: Any) -> list[int]:
        """On how many occasions each member acted before all the others. A tie has no first."""
        opens = np.flatnonzero(np.diff(occasion, prepend=-1))
        leaders = np.sort(accounts[opens[times[opens] < times[opens + 1]]])
        return [int(times) for times in np.searchsorted(leaders, members, "right") - np.searchsorted(leaders, members)]
