"""The search for accounts that act together: pairs that stand out are grown into groups, tightest window first.

A group's events are set aside once it is listed, so an account may be in several groups but an event speaks for one.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planted.counting.coaction import Counter, Listed, Window, log_tail, span
from planted.data.events import DAY, Events, Numbers, Slots
from planted.engine.evidence import Evidence
from planted.engine.protocols import Candidate
from planted.results import Reach
from planted.runtime import checkpoint, imap, kernel
from planted.text import duration


class Schedule(NamedTuple):
    """`benchmarks/events.py` measures what these give together. They bound the work, and never affect the level."""

    seconds: tuple[float, ...] = (2, 10, 30, 120, 600, 3_600, 21_600, DAY, 4 * DAY)
    crowds: tuple[int, ...] = (32, 256, 2_048)  # With no limit on time, items of up to so many events count.
    comparisons: float = 2e8  # Pairs come from about so many comparisons of events,
    neighbours: tuple[int, int] = (32, 512)  # each with at least and at most so many on either side.
    margin: float = 3.0  # A pair is grown if it has this many nats more than naming an account costs.
    patience: int = 3  # Growing goes on past so many accounts that do not pay for their names.
    visits: float = 3e8  # The slots that growing may visit for each window,
    visits_a_pair: int = 3_000  # of which so many are charged for starting.


SCHEDULE = Schedule()
_RING = 5
ANY_TIME = tuple(Window(math.inf, crowd) for crowd in SCHEDULE.crowds)


def windows_for(seconds: float | None) -> tuple[Window, ...]:
    """The user's window alone, or else all of them, tightest first."""
    timed = tuple(Window(each, SCHEDULE.crowds[-1]) for each in (SCHEDULE.seconds if seconds is None else [seconds]))
    return timed + ANY_TIME if seconds is None else timed


class Ring(NamedTuple):
    """A group as it was revealed, with the window that suits it best. Its evidence has paid for both."""

    listed: Listed
    window: Window
    evidence: Evidence


def naming_list(accounts: int, size: int) -> float:
    """-log of the prior of one ordered list of `size` accounts, for any size from 2."""
    return size * math.log(accounts) + math.log(size * (size - 1))


def best_window(counter: Counter, members: Any, windows: Sequence[Window], naming: float) -> Ring:
    scored = [counter.score(members, window) for window in windows]
    best = int(np.argmax([listed.gains.sum() for listed in scored]))
    evidence = Evidence(float(scored[best].gains.sum()) - naming - math.log(len(windows)))
    return Ring(scored[best]._replace(work=sum(listed.work for listed in scored)), windows[best], evidence)


def together(events: Events, members: Any, window: Window) -> tuple[Numbers, NDArray[np.intp]]:
    """The members' events that follow or precede another member's within the window, and the occasion of each."""
    slots = events.of_accounts(members)
    apart = (np.diff(events.item[slots]) != 0) | (np.diff(events.time[slots]) > window.seconds)
    runs = np.r_[0, np.cumsum(apart)]
    met = np.bincount(runs[1:], ~apart & (np.diff(events.account[slots]) != 0), runs[-1] + 1) > 0
    return slots[met[runs]], (np.cumsum(met) - 1)[runs[met[runs]]]


@dataclass
class RingSearch:
    """After `rings`, `best` is the strongest list seen, and `cut_short` says whether pairs were left untried."""

    events: Events
    windows: Sequence[Window]
    jobs: int = 1
    best: Ring | None = None
    cut_short: bool = False

    @property
    def nothing(self) -> Evidence:
        """What any pair has that never meets."""
        return Evidence(-naming_list(self.events.accounts, 2) - math.log(len(self.windows) * (len(self.events) + 1)))

    def rings(self, least: float) -> Iterator[Ring]:
        """Every group with at least `least` nats of evidence."""
        events, counter, price = self.events, Counter(self.events), math.log(self.events.accounts)
        waiting = self._pairs(price + SCHEDULE.margin)
        for level, window in enumerate(self.windows):
            work, tried = 0, set[int]()
            for pair in waiting[level]:
                if work > SCHEDULE.visits:
                    self.cut_short = True
                    break
                checkpoint()
                if tried.issuperset(pair):
                    continue
                start = counter.score(pair, window)
                work += start.work + SCHEDULE.visits_a_pair
                if start.tails[1] < price:
                    continue
                grown = counter.score(pair, window, price, SCHEDULE.patience)
                naming, work = naming_list(events.accounts, len(grown.members)), work + grown.work
                if self.best and grown.gains.sum() - naming < min(least, self.best.evidence.nats):
                    continue
                ring = best_window(counter, grown.members, self.windows, naming)
                work += ring.listed.work
                self.best = ring if not self.best or ring.evidence.nats > self.best.evidence.nats else self.best
                if (wider := self.windows.index(ring.window)) > level:
                    waiting[wider].insert(0, pair)
                    tried.update(grown.members.tolist())
                elif ring.evidence.nats >= least:
                    counter.explained[together(events, grown.members, ring.window)[0]] = True
                    yield ring

    def _pairs(self, least: float) -> list[list[list[int]]]:
        """For each window, each account with its best partner there: strongest first, and the less active in front."""
        log, n = self.events.slots, self.events.accounts
        neighbours = int(np.clip(SCHEDULE.comparisons / 2 / len(self.events), *SCHEDULE.neighbours))
        seconds = np.array([window.seconds for window in self.windows if window.seconds < math.inf], np.float64)
        crowds = np.array([window.crowd for window in self.windows[len(seconds) :]], np.int64)
        partners, scores = np.zeros((n, len(self.windows)), np.int32), np.zeros((n, len(self.windows)), np.float32)
        parts = max(self.jobs, len(self.events) // 200_000)

        def scan(part: int) -> None:
            _best_partners(log, np.arange(part, n, parts), seconds, crowds, neighbours, partners, scores)

        list(imap(scan, range(parts), self.jobs))
        activity, waiting = np.diff(log.account_start), []
        for level in range(len(self.windows)):
            first = np.flatnonzero(scores[:, level] >= least)
            first = first[np.argsort(-scores[first, level], kind="stable")]
            pairs = np.c_[first, partners[first, level]]
            swap = activity[pairs[:, 0]] > activity[pairs[:, 1]]
            pairs = np.where(swap[:, None], pairs[:, ::-1], pairs)
            waiting.append(pairs[np.sort(np.unique(pairs @ [n, 1], return_index=True)[1])].tolist())
        return waiting


@dataclass(frozen=True)
class StrongestRing:
    """The search as one score, for null draws."""

    name: str
    windows: Sequence[Window]

    def candidates(self, data: Events, null: Any) -> list[Candidate]:
        search = RingSearch(data, self.windows)
        list(search.rings(math.inf))
        return [Candidate(self.name, (search.best.evidence if search.best else search.nothing).nats)]


def events_reach(events: Events, windows: Sequence[Window], alpha: float) -> Reach:
    """The items that a small ring of typical accounts must act on, within the window nearest to a minute."""
    window = min(windows, key=lambda window: abs(window.seconds - 60))
    sample = range(0, len(events), 1 + len(events) // 500)
    company = np.mean(
        [np.subtract(*span(events.slots, at, float(window.seconds), window.crowd)[::-1]) for at in sample]
    )
    usual, cost = int(np.median(np.diff(events.slots.account_start))), naming_list(events.accounts, _RING)
    for width in range(2, 100):
        tail = log_tail(usual + width, width, min(width * (company + _RING / 2) / len(events), 1.0))
        if (_RING - 1) * (tail - math.log(width + 1)) >= cost + math.log(len(windows) / alpha):
            ring = f"{_RING} ordinary accounts that act within {duration(window.seconds)} of each other"
            text = f"As a rough guide, {ring} would be found if they did so on {width} items."
            return Reach(text, {"accounts": _RING, "items": width, "window": window.seconds})
    return Reach("This log is too small for a ring of accounts to stand out in it.", {})


@kernel
def _best_partners(
    log: Slots,
    accounts: NDArray[np.int64],
    seconds: NDArray[np.float64],
    crowds: NDArray[np.int64],
    neighbours: int,
    partners: Numbers,
    scores: NDArray[np.float32],
) -> None:
    """Score each pair that meets twice at the window that suits it best, as if no band differed from another.

    Row b of `met` counts b's meetings by the tightest window that holds them, and its last row everyone's.
    """
    n, timed, levels = len(log.activity), len(seconds), scores.shape[1]
    count, touched, met = np.zeros(n, np.int32), np.zeros(n + 1, np.int32), np.zeros((n + 1, levels), np.int32)
    for a in accounts:
        own, found = log.by_account[log.account_start[a] : log.account_start[a + 1]], 0
        if len(own) < 2:
            continue
        for slot in own:
            first, last = log.item_start[log.item[slot]], log.item_start[log.item[slot] + 1]
            for b in log.account[max(first, slot - neighbours) : min(last, slot + neighbours + 1)]:
                touched[found] = b
                found += count[b] == 0
                count[b] += 1
        for slot in own:
            first, last = log.item_start[log.item[slot]], log.item_start[log.item[slot] + 1]
            size = timed + np.searchsorted(crowds, last - first)
            for step, stop in ((-1, max(first, slot - neighbours) - 1), (1, min(last, slot + neighbours + 1))):
                level = 0
                for other in range(slot + step, stop, step):
                    b, gap = log.account[other], abs(log.time[other] - log.time[slot])
                    while level < timed and gap > seconds[level]:
                        level += 1
                    if b == a:
                        continue
                    pause = min(log.pause[slot], log.pause[other]) if count[b] > 1 else -1.0
                    if level < timed:
                        met[n, level] += 1
                        if pause > 2 * gap:
                            met[b, level] += 1
                    if size < levels:
                        met[n, size] += 1
                        if pause == np.inf:
                            met[b, size] += 1
        for b in touched[:found]:
            if count[b] > 1:
                d, best, top, x, near = log.account_start[b + 1] - log.account_start[b], 0, 0.0, 0, 0
                for level in range(levels):
                    if level == timed:
                        x = near = 0
                    x, near = x + met[b, level], near + met[n, level]
                    # The bound can be below 1 only where x is above its mean.
                    if met[b, level] and x > 1 and x * len(log.time) > d * near:
                        tail = log_tail(d, min(x, d, len(own)), near / len(log.time))
                        best, top = (level, tail) if tail > top else (best, top)
                    met[b, level] = 0
                if top > scores[a, best]:
                    scores[a, best], partners[a, best] = top, b
            count[b] = 0
        met[n] = 0
