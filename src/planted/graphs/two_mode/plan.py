"""The plan for a two-mode table: check the options, give the verdict, and then describe the groups."""

from dataclasses import replace
from typing import Any

import numpy as np

from planted.data import Table
from planted.engine import MORE_GROUPS, Options, Run, conclude
from planted.errors import one_of
from planted.graphs.nulls import renumbered
from planted.graphs.two_mode.cycles import count_four_cycles
from planted.graphs.two_mode.discovery import MOST_GROUPS, discover
from planted.graphs.two_mode.named_group import named_group_test
from planted.graphs.two_mode.nulls import leaves_no_room, table_null
from planted.graphs.two_mode.reach import table_reach
from planted.graphs.two_mode.search import TESTS, TableSearch, Verdict
from planted.results import Result

NULLS = ("auto", "density", "degrees")


def detect_in_table(table: Table, options: Options, run: Run) -> Result:
    options.allow(("null", "test", "group", "max_groups"), "a two-mode table")
    if options.group is not None:
        options.allow(("null", "group"), "the test of a named group")
    one_of("the test for a two-mode table", options.test, ("auto", *TESTS))
    null = one_of("the null for a two-mode table", options.null, NULLS).replace("auto", "degrees")
    shape = {"rows": table.rows, "columns": table.columns}
    counts = {"edges": table.graph.m, "four_cycles": count_four_cycles(table), "repeats": table.reading.repeats}
    found = _in_random_order(table, null, options, run)
    return conclude(run, null, input={"kind": "two-mode", **shape, **counts}, **found)


def _in_random_order(table: Table, name: str, options: Options, run: Run) -> dict[str, Any]:
    """The findings, with the user's numbering hidden from the search for the reason that `renumbered` gives."""
    rng = run.stream("vertex order")
    rows, columns = rng.permutation(table.rows), rng.permutation(table.columns)
    labels = (
        order if given is None else given[order]
        for order, given in ((rows, table.row_labels), (columns, table.column_labels))
    )
    mixed = Table(renumbered(table.graph, np.r_[rows, table.rows + columns]), table.rows, *labels)
    named = None if options.group is None else np.flatnonzero(np.isin(rows, options.group))
    found = _findings(mixed, name, replace(options, group=named), run)
    found["groups"] = [
        replace(group, indices=rows[group.indices].tolist(), column_indices=columns[group.column_indices].tolist())
        for group in found.get("groups", [])
    ]
    return found


def _findings(table: Table, name: str, options: Options, run: Run) -> dict[str, Any]:
    if leaves_no_room(name, table):
        return {"tests": [], "notes": [f"This table's shape and {name} leave no room to hide anything."]}
    null = table_null(name, table, run.stream("start of null draws"))
    if options.group is not None:
        tests, groups = named_group_test(table, null, options.group, run)
        return {"tests": tests, "groups": groups}
    search = TableSearch.against(null, table.rows, TESTS if options.test == "auto" else (options.test,))
    verdict = Verdict.of(null, search, run, "null draws")
    tests = verdict.tests()
    if all(test.pvalue > run.alpha for test in tests):
        density = table.graph.m / (table.rows * table.columns)
        return {"tests": tests, "reach": table_reach(table.rows, table.columns, density, search.tests)}
    if options.test == "four-cycles" or options.max_groups == 0:
        return {"tests": tests}
    groups, more = discover(table, verdict, run, options.max_groups or MOST_GROUPS)
    extent = "diffuse" if not groups else "whole" if groups[0].whole else "groups"
    return {"tests": tests, "groups": groups, "notes": [MORE_GROUPS] * more, "extent": extent}
