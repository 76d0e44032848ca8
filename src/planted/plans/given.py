"""What the user may give for a network or a table alike: the null, a named group, or a test of their own."""

from typing import Any

import numpy as np

from planted import registry
from planted.counting.residual import Indices
from planted.data import Graph, Table
from planted.engine import Options, Run, compare
from planted.engine.effort import WITHOUT_A_SEARCH
from planted.engine.evidence import Evidence, beside_draws, needs_draws
from planted.groups.builder import Subgraph
from planted.groups.by_draws import is_dense
from planted.groups.kinds import kind_of
from planted.groups.remainder import Remainder
from planted.nulls import Degrees
from planted.nulls.ensemble import graph_of
from planted.nulls.fitted import Fitted
from planted.nulls.graphs import Adapted, GraphNull
from planted.searches.named import NamedGroup, with_shared_columns
from planted.searches.supplied import SuppliedSearch, supplied_search
from planted.searches.table_scan import BestRing


def chosen_null(data: Graph | Table, options: Options) -> GraphNull:
    """Degrees decide the verdict by default, and also where blocks are asked for and would have to be fitted."""
    null = options.null
    if options.group is not None:
        options.allow(("group", "null", "blocks", "density"), "the test of a named group")
    if null == "auto" or (null == "blocks" and options.blocks is None):
        return Degrees()
    if isinstance(null, str):
        entry = registry.NULLS[null]
        null = registry.load(str(entry.maker))(*(getattr(options, name) for name in entry.options[:1]))
    return null.resolved(data) if isinstance(null, GraphNull) else Adapted(null, data)


def without_a_scan(data: Graph | Table, null: GraphNull, options: Options, run: Run) -> dict[str, Any]:
    """The findings for a named group or a supplied search, or nothing if neither was asked for."""
    if options.group is not None:
        return _named(data, null, options.group, run)
    search = supplied_search(options.test, run.seed)
    return _supplied(data, null, search, options.max_groups, run) if search else {}


def _named(data: Graph | Table, null: GraphNull, group: Indices, run: Run) -> dict[str, Any]:
    """A named group pays nothing for its members. In a table they are rows, and pay for the columns of a ring."""
    whole = Remainder.in_random_order(data, run)
    members, baseline = whole.places(group), null.baseline(whole.data, whole.numbers)
    tests, ring = NamedGroup(members).evidence(baseline) if baseline else ([], None)
    evidence = {test.name: Evidence.of(test) for test in tests}
    fitted: Fitted | None = baseline
    if needs_draws(run, *evidence.values()):
        fitted = whole.fit(null, run, "null draws")
        tested = compare(fitted, NamedGroup(members), run, "named group", fitted.effort(WITHOUT_A_SEARCH).draws)
        tests = [beside_draws(test, evidence.get(test.name)) for test in tested.tests()]
        ring = next(
            (ring.vertices for each in tested.candidates if isinstance(each, BestRing) for ring in each.rings), None
        )
    best = min(tests, key=lambda test: test.pvalue)
    if best.pvalue > run.alpha or fitted is None:
        return {"tests": tests}
    if ring is not None and tests[-1].pvalue <= run.alpha:
        found = Subgraph(fitted.residual(), ring, "dense", cycles=fitted.cycles)
    else:
        found = described(fitted, members, run)
    evalue = max((test.log10_evalue for test in tests if test.log10_evalue is not None), default=None)
    fields: dict[str, Any] = {"log10_evalue": evalue, "accuracy": best.accuracy}
    return {
        "tests": tests,
        "groups": [found.as_group(whole, best.pvalue, null.name, "group", **fields)],
    }


def _supplied(
    data: Graph | Table, null: GraphNull, search: SuppliedSearch, most: int | None, run: Run
) -> dict[str, Any]:
    """The vertices keep the user's order, which the user's statistic may rely on. Each test lists its best set."""
    whole = Remainder(data, graph_of(data), np.arange(graph_of(data).n))
    fitted = null.fit_among(data, whole.numbers, run.stream("start of null draws"))
    tested = compare(fitted, search, run, "null draws", fitted.effort().draws)
    groups = {}
    for test in sorted(tested.tests(), key=lambda test: -(test.z or 0)):
        members = tested.candidates[tested.best(test.name)].members
        if test.pvalue <= run.alpha and (test.size or 0) >= 2 and members.tobytes() not in groups:
            found = described(fitted, members, run)
            groups[members.tobytes()] = found.as_group(whole, test.pvalue, null.name, test.name, accuracy=test.accuracy)
    return {"tests": tested.tests(), "groups": list(groups.values())[:most]}


def described(null: Fitted, members: Indices, run: Run) -> Subgraph:
    """The kind of a given set. A table's rows that come without columns get those that two of them share."""
    residual, table = null.residual(), null.data
    if isinstance(table, Table) and members[-1] < table.rows:
        return Subgraph(residual, with_shared_columns(table, members), "unclear", cycles=null.cycles)
    found = Subgraph(residual, members, "dense" if is_dense(null, members) else "unclear", cycles=null.cycles)
    return found.described(kind_of(null, members, run.stream("shape"), run.jobs)) if isinstance(table, Graph) else found
