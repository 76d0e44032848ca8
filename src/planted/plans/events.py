"""The plan for an event log: list the groups that act together, and test each one's two claims apart."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from planted.counting.coaction import Counter, Window
from planted.data import Table
from planted.data.events import Events
from planted.engine import Options, Run, compare, conclude
from planted.engine.effort import effort_for
from planted.engine.evidence import Evidence, beside_draws
from planted.errors import InputError
from planted.groups.coaction import Describer
from planted.nulls.events import Activity, ItemTimes
from planted.results import Group, Result, Test
from planted.searches.coaction import Ring, RingSearch, StrongestRing, best_window, events_reach, windows_for
from planted.text import duration, were

_TEST = "co-action"
_CLOSE = 120
"""Groups that act within so many seconds are listed before the others, being the harder to explain innocently."""


def detect_in_log(table: Table, options: Options, run: Run) -> Result:
    events, windows = Events.of(table), windows_for(options.window)
    assert table.graph.entries is not None
    if not len(events):
        raise InputError("no event has a time; give time=False (--no-time) to test the table without them")
    untimed = len(table.graph.entries.u) - len(events)
    notes = [f"{were(untimed, 'event')} left out for having no time."] if untimed else []
    notes.append(f"The times span {duration(float(np.ptp(events.time)))}.")
    describer = Describer(table, events, windows, run.alpha, named=options.group is not None)
    if options.group is None:
        test, rings, more = _searched(events, windows, run)
        notes += more
    else:
        test, rings = _named(events, options.group, windows, run)
    rings.sort(key=lambda ring: (ring.window.seconds > _CLOSE, -ring.evidence.nats))
    origin = {"null": Activity.name, "found_by": "group" if describer.named else _TEST}
    groups = [describer.group(ring, **origin, **_evidence_of(ring, test)) for ring in rings[: options.max_groups]]
    facts = {"kind": "events", "events": len(events), "accounts": table.rows, "items": table.columns}
    return conclude(
        run,
        Activity.name,
        [test, *_timing_test(groups)],
        input=facts,
        groups=groups,
        notes=notes,
        extent="groups" if groups else None,
        reach=None if rings or describer.named else events_reach(events, windows, run.alpha),
    )


def _searched(events: Events, windows: Sequence[Window], run: Run) -> tuple[Test, list[Ring], list[str]]:
    search = RingSearch(events, windows, run.jobs)
    rings, best = list(search.rings(-math.log(run.alpha))), search.best
    evidence, size = (best.evidence, len(best.listed.members)) if best else (search.nothing, None)
    test = evidence.test(_TEST, evidence.nats, Activity.name, size)
    if run.resamples is not None:
        null, draws = Activity().of(events), effort_for(len(events)).draws
        test = beside_draws(compare(null, StrongestRing(_TEST, windows), run, "null draws", draws).tests()[0], evidence)
        rings = [] if test.pvalue > run.alpha or not best else rings or [best]
    unsearched = "So many pairs stand out that the weakest were not grown into groups; window (--window) narrows them."
    return test, rings, [unsearched] if search.cut_short else []


def _named(events: Events, group: Any, windows: Sequence[Window], run: Run) -> tuple[Test, list[Ring]]:
    """The least active accounts are revealed first, an order that the null fixes."""
    if run.resamples is not None:
        raise InputError("resamples (--resamples) does not apply to a named group in an event log, which needs none")
    activity = np.diff(events.slots.account_start)[group]
    members = group[np.argsort(activity, kind="stable")][np.count_nonzero(activity == 0) :]
    if len(members) < 2:
        raise InputError("group (--group) must name at least 2 accounts that have an event with a time")
    ring = best_window(Counter(events), members, windows, 0.0)
    test = ring.evidence.test(_TEST, ring.evidence.nats, Activity.name, len(members))
    return test, [ring] if test.pvalue <= run.alpha else []


def _evidence_of(ring: Ring, verdict: Test) -> dict[str, Any]:
    """A group that draws alone make significant has their p-value, and none has less than the verdict's."""
    fields = ring.evidence.fields(verdict.pvalue)
    if verdict.null_distribution and ring.evidence.log10 == verdict.log10_evalue:
        fields |= {"pvalue": verdict.pvalue, "accuracy": verdict.accuracy}
    return fields


def _timing_test(groups: list[Group]) -> list[Test]:
    """The strongest claim about timing. Each has paid for every set, so the largest stands for all."""
    claims = [(group.coaction.timing_log10_evalue, len(group.members)) for group in groups if group.coaction]
    if not claims:
        return []
    log10, size = max(claims)
    evidence = Evidence(log10 * math.log(10))
    return [evidence.test("timing", evidence.nats, ItemTimes.name, size)]
