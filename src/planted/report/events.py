"""What a reviewer reads about a group in an event log: its two claims, its habits, and the rows behind them."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING

import numpy as np

from planted.data import Entries, Table
from planted.errors import InputError
from planted.results import Group, Result
from planted.text import count, duration, p_equals, series, shortened

if TYPE_CHECKING:
    import polars as pl

_LEADERS = 3


def account(group: Group, alpha: float) -> list[str]:
    """The paragraphs on a group's claims, and on how it acts."""
    acts = group.coaction
    assert acts is not None
    sharing = "They share more items" if acts.sharing_pvalue <= alpha else "They are not shown to share more items"
    timing = "They act closer" if acts.timing_pvalue <= alpha else "They are not shown to act closer"
    claims = (
        f"Items: {sharing} than their activity explains ({p_equals(acts.sharing_pvalue, alpha)}). "
        f"Timing: {timing} together than each item's own bursts explain ({p_equals(acts.timing_pvalue, alpha)})."
    )
    if group.kind == "unclear" and acts.window is not None:
        claims += " What stands out is the two together: the same items, at about the same times."
    occasions = len(set(acts.occasions))
    within = "" if acts.window is None else f" within {duration(acts.window)} of each other"
    habits = [
        f"Members met on an item{within} on {count(occasions, 'occasion')}, in {count(len(acts.entries), 'event')}."
    ]
    if acts.typical_gap is not None:
        habits.append(f"The typical gap from one to the next is {duration(acts.typical_gap)}.")
    leaders = sorted(zip(acts.first, group.members, strict=True), key=lambda leader: -leader[0])[:_LEADERS]
    if firsts := [f"{shortened(label)} ({count(times, 'time')})" for times, label in leaders if times]:
        habits.append(f"First to act most often: {series(firsts)}.")
    return [claims, " ".join(habits)]


def entries_of(result: Result) -> tuple[Table, Entries]:
    if result.input.get("kind") != "events":
        raise InputError("only an event log has events to list: a two-mode table with a column of times")
    if not isinstance(result.data, Table) or result.data.graph.entries is None:
        raise InputError("a stored result holds no events; repeat the run with its settings")
    return result.data, result.data.graph.entries


def is_dated(seconds: float) -> bool:
    """Whether a time is a date, and not a count of seconds from some start."""
    return datetime(1973, 1, 1, tzinfo=UTC).timestamp() < seconds < datetime(3000, 1, 1, tzinfo=UTC).timestamp()


def events(result: Result) -> "pl.DataFrame":
    import polars as pl

    table, entries = entries_of(result)
    acts = [group.coaction for group in result.groups if group.coaction]
    chosen = np.array([entry for each in acts for entry in each.entries], np.intp)
    if entries.records is None:
        sides = {"account": table.names(0, entries.u[chosen]), "item": table.names(1, entries.v[chosen] - table.rows)}
        frame = pl.DataFrame(
            sides | {name: list(column[chosen]) for name, column in entries.columns.items()}, strict=False
        )
    else:
        frame = entries.records(chosen if entries.rows is None else entries.rows[chosen])
    found = {
        "group": [number for number, each in enumerate(acts, 1) for _ in each.entries],
        "occasion": [occasion + 1 for each in acts for occasion in each.occasions],
    }
    for place, (name, values) in enumerate(found.items()):
        while name in frame.columns:
            name = f"planted_{name}"
        frame.insert_column(place, pl.Series(name, values, pl.Int64))
    return frame
