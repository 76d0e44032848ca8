"""The plan for a two-mode table: give the verdict, and then find and describe the groups."""

from typing import Any

from planted.counting.four_cycles import count_four_cycles
from planted.data import Table
from planted.engine import Options, Run, compare, conclude
from planted.groups.remainder import Remainder
from planted.groups.table import SEARCHES, TableDiscovery
from planted.nulls.graphs import GraphNull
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
        found = without_a_scan(table, null, options, run) or _scan(table, null, options, run)
    shape = {"rows": table.rows, "columns": table.columns}
    counts = {"edges": table.graph.m, "four_cycles": count_four_cycles(table), "repeats": table.reading.repeats}
    return conclude(run, null.name, input={"kind": "two-mode", **shape, **counts}, **found)


def _scan(table: Table, null: GraphNull, options: Options, run: Run) -> dict[str, Any]:
    whole = Remainder.in_random_order(table, run)
    fitted = whole.fit(null, run, "null draws")
    scan = TableScan.against(fitted, options.test)
    verdict = compare(fitted, scan, run, "null draws", scan.effort.draws)
    if verdict.pvalue > run.alpha:
        return {"tests": verdict.tests(), "reach": table_reach(table, options.test, run.alpha)}
    if options.test == "four-cycles" or options.max_groups == 0:
        return {"tests": verdict.tests()}
    discovery = TableDiscovery(null, options.test, run, options.max_groups)
    discovery.in_turn(whole, verdict, SEARCHES)
    extent = "diffuse" if not discovery.groups else "whole" if discovery.groups[0].whole else "groups"
    return {"tests": verdict.tests(), "groups": discovery.groups, "notes": discovery.notes, "extent": extent}
