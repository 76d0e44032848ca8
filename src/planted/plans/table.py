"""The plan for a two-mode table: give the verdict, and then find and describe the groups."""

from functools import partial
from typing import Any

from planted.counting.four_cycles import count_four_cycles
from planted.data import Table
from planted.engine import Options, Run, conclude
from planted.groups.discovery import Searches
from planted.groups.remainder import Remainder
from planted.nulls.graphs import GraphNull
from planted.plans import search
from planted.plans.given import chosen_null, without_a_scan
from planted.results import Result
from planted.searches.reach import table_reach
from planted.searches.table_scan import TableScan


def detect_in_table(table: Table, options: Options, run: Run) -> Result:
    null = chosen_null(table, options)
    found: dict[str, Any]
    if null.leaves_no_room(table):
        found = {"tests": [], "notes": [f"This table's shape and {null.name} leave no room to hide anything."]}
    else:
        found = without_a_scan(table, null, options, run) or _search(table, null, options, run)
    shape = {"rows": table.rows, "columns": table.columns}
    counts = {"edges": table.graph.m, "four_cycles": count_four_cycles(table), "repeats": table.reading.repeats}
    return conclude(run, null.name, input={"kind": "two-mode", **shape, **counts}, **found)


def _search(table: Table, null: GraphNull, options: Options, run: Run) -> dict[str, Any]:
    whole, most = Remainder.in_random_order(table, run), options.max_groups
    searches = Searches.for_test(options, geometric="geometry", dense="ring")
    verdict = search.decide(whole, null, searches, partial(TableScan.against, test=options.test), run)
    if verdict.pvalue > run.alpha:
        return {"tests": verdict.tests, "reach": table_reach(table, options.test, run.alpha)}
    if searches is None or most == 0:
        return {"tests": verdict.tests}
    if listing := search.listing_for(verdict, null, run):
        groups, _ = search.list_groups(verdict, listing, searches, most, run)
    else:
        groups = search.faint_group(verdict, whole, null, run)
    return {"tests": verdict.tests, **search.summary(groups, verdict, whole, null, most)}
