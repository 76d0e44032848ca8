"""The kernels against slow twins, and the evidence against its definition: a mean of at most 1 under its null."""

import itertools
import math
from collections import Counter as Tally
from dataclasses import replace

import numpy as np
import pytest

from planted.counting.coaction import Counter, Window
from planted.counting.timing import Timing
from planted.data.events import Events, timed_table
from planted.nulls import Activity, ItemTimes
from planted.searches.coaction import RingSearch, windows_for


def random_log(seed, accounts=12, items=4, events=150, span=30_000):
    rng = np.random.default_rng(seed)
    columns = (rng.integers(size, size=events) for size in (accounts, items, span))
    return Events.of(timed_table((accounts, items), *columns))


def company(log, slot, window):
    found = [s for s in range(len(log)) if log.item[s] == log.item[slot]]
    found = [s for s in found if abs(log.time[s] - log.time[slot]) <= window.seconds]
    return set(found) if len(found) <= window.crowd else set()


def slow_gains(log, members, window):
    own = {a: [s for s in range(len(log)) if log.account[s] == a] for a in members}
    band = (log.time % 86_400 // 10_800).astype(int)

    def fresh(slot):
        before = [s for s in own[log.account[slot]] if s < slot and log.item[s] == log.item[slot]]
        return not before or log.time[slot] - log.time[before[-1]] >= 2 * window.seconds

    gains = [0.0]
    for j, b in enumerate(members[1:], 1):
        free = [s for s in range(len(log)) if log.account[s] not in members[:j]]
        covers = Tally(s for a in members[:j] for s in set().union(*(company(log, e, window) for e in own[a])))
        near, d = [s for s in free if covers[s] >= min(j, 2)], len(own[b])
        chance = np.mean([np.sum(band[near] == band[e]) / np.sum(band[free] == band[e]) for e in own[b]])
        occasions = sum(fresh(e) and bool(company(log, e, window)) for a in members[:j] for e in own[a])
        most = min(d, occasions // min(j, 2))
        x = min(sum(fresh(e) for e in own[b] if e in near), most)
        gains.append(-math.log(min(math.comb(d, x) * chance**x, 1) * (most + 1)))
    return gains


@pytest.mark.parametrize("window", [Window(0, 99), Window(100, 99), Window(900, 3), Window(math.inf, 38)])
def test_a_lists_evidence_agrees_with_its_definition(window):
    log = random_log(0, accounts=40, items=30, events=200, span=12_000 if window.seconds else 3)
    counter = Counter(log)
    for members in np.random.default_rng(1).permuted(np.tile(np.unique(log.account), (4, 1)), axis=1)[:, :12].tolist():
        np.testing.assert_allclose(counter.score(members, window).gains, slow_gains(log, members, window), atol=1e-9)
        grown = counter.score(members[:2], window, -2.0, 2)
        np.testing.assert_allclose(grown.gains, slow_gains(log, grown.members.tolist(), window), atol=1e-9)


def slow_timing(log, members, window):
    band, ratios = log.band.astype(int), np.zeros(3)
    shares, odds = (np.bincount(band, minlength=8) + 1) / (len(log) + 8), np.array([8, 100, 10_000])
    for j, b in enumerate(members):
        taken, last = np.isin(log.account, members[:j]), -math.inf
        near = np.isin(range(len(log)), [s for e in np.flatnonzero(taken) for s in company(log, e, window)])
        own = np.flatnonzero(log.account == b)
        for e in own[np.argsort(log.time[own], kind="stable")]:
            free = ~taken & (log.item == log.item[e])
            rhythm = (np.bincount(band[own[own != e]], minlength=8) / shares + 4)[band[free]]
            chance = max(near[free].mean(), np.average(near[free], weights=rhythm))
            if not near[e] or log.time[e] - last >= max(window.seconds, np.ptp(log.time) / 100):
                ratios += near[e] * np.log(odds) - np.log1p((odds - 1) * chance)
                last = log.time[e] if near[e] else last
    return ratios.max() - math.log(3)


@pytest.mark.parametrize("window", [Window(30, 99), Window(600, 99), Window(2_000, 6)])
def test_timing_evidence_agrees_with_its_definition(window):
    log = random_log(2)
    timing = Timing(log, 99)
    for members in ([3, 1, 7, 0], [5, 11]):
        assert timing.nats(members, [window], named=True)[0] == pytest.approx(slow_timing(log, members, window))


def test_the_evidence_has_mean_at_most_one_over_every_permutation():
    times = [0, 1, 2, 500, 1_000, 1_001, 1_002, 9_000, 9_500]
    log = Events.of(timed_table((4, 2), [0, 1, 2, 3] * 2 + [3], [0] * 4 + [1] * 5, times))
    window, orders = Window(5, 99), list(itertools.permutations(range(4)))
    logs = (replace(log, account=np.array(each, np.int32)) for each in set(itertools.permutations(log.account)))
    evalues = [math.exp(Counter(each).score([0, 1, 2], window).gains.sum()) for each in logs]
    assert np.mean(evalues) <= 1 < max(evalues)
    longer = set(itertools.permutations([0, 1, 2, 3, 3]))
    logs = (replace(log, account=np.array(a + b, np.int32)) for a in orders for b in longer)
    evalues = [3 * math.exp(Timing(each, 99).nats([0, 1, 2], [window], named=True)[0]) for each in logs]
    assert np.mean(evalues) / 3 <= 1 < max(evalues)


def test_the_prior_on_lists_sums_to_at_most_one():
    timing = Timing(random_log(3, accounts=6, items=12, events=30), 99)
    lists = (np.array(each) for size in (2, 3, 4) for each in itertools.permutations(range(6), size))
    priors = {tuple(order): math.exp(-cost) for order, cost in map(timing._named, lists)}
    assert 0.1 < sum(priors.values()) <= 1


def test_each_account_is_paired_with_the_one_that_it_meets_most_closely():
    log = random_log(4, accounts=300, items=100, events=900, span=10**7)
    items, starts = np.arange(6).repeat(2), np.arange(6).repeat(2) * 10**6
    added = ([7, 8] * 3 + [20, 21] * 3, items, starts + np.array([0, 1] * 3 + [0, 3_000] * 3))
    columns = (np.r_[old, new] for old, new in zip((log.account, log.item, log.time), added, strict=True))
    waiting = RingSearch(Events.of(timed_table((300, 100), *columns)), windows_for(None))._pairs(10)
    windows = {
        window.seconds: {frozenset(pair) for pair in pairs}
        for window, pairs in zip(windows_for(None), waiting, strict=True)
    }
    assert (windows[2], windows[3_600]) == ({frozenset([7, 8])}, {frozenset([20, 21])})


@pytest.mark.parametrize(("null", "kept"), [(Activity(), "band"), (ItemTimes(), "item")])
def test_a_null_keeps_what_it_says(null, kept):
    log = random_log(5)
    drawn = Events.of(null.fit(timed_table((12, 4), log.account, log.item, log.time)).sample(rng=0))
    np.testing.assert_array_equal(np.c_[drawn.item, drawn.time], np.c_[log.item, log.time])
    assert Tally(zip(drawn.account, getattr(drawn, kept), strict=True)) == Tally(
        zip(log.account, getattr(log, kept), strict=True)
    )
    assert np.mean(drawn.account != log.account) > 0.8
