"""What the user may give for a network or a table alike: the null, a named group, or a test of their own."""

from typing import Any

import numpy as np

from planted import registry
from planted.counting.motifs import EDGES
from planted.counting.residual import Indices
from planted.data import Graph, Table
from planted.engine import Options, Run, compare
from planted.engine.effort import WITHOUT_A_SEARCH
from planted.groups import growth
from planted.groups.builder import Subgraph
from planted.groups.remainder import Remainder
from planted.nulls import Degrees, Ensemble
from planted.nulls.ensemble import graph_of
from planted.nulls.graphs import Adapted, GraphNull
from planted.searches.named import NamedGroup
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
    whole = Remainder.in_random_order(data, run)
    fitted, members = whole.fit(null, run, "null draws"), whole.places(group)
    tested = compare(fitted, NamedGroup(members), run, "named group", fitted.effort(WITHOUT_A_SEARCH).draws)
    if tested.pvalue > run.alpha:
        return {"tests": tested.tests()}
    ring = tested.candidates[-1]
    if isinstance(ring, BestRing) and ring.rings and tested.pvalue_of("ring") <= run.alpha:
        found = Subgraph(fitted.residual(), ring.rings[0].vertices, "dense", cycles=fitted.cycles)
    else:
        found = _described(fitted, members, None, run)
    listed = found.as_group(whole, run.stream("positions"), tested.pvalue, null.name, "group")
    return {"tests": tested.tests(), "groups": [listed]}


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
            found = _described(fitted, members, growth.SETTLED_ERROR, run)
            groups[members.tobytes()] = found.as_group(
                whole, run.stream("positions"), test.pvalue, null.name, test.name
            )
    return {"tests": tested.tests(), "groups": list(groups.values())[:most]}


def _described(null: Ensemble, members: Indices, error_rate: float | None, run: Run) -> Subgraph:
    """The kind of a given set. A table's rows that come without columns get those that two of them share."""
    residual, table = null.residual(), null.data
    if isinstance(table, Graph):
        return growth.classify(residual, members, run.stream("shape"), error_rate)
    if members[-1] < table.rows:
        shared = table.rows + np.flatnonzero(table.to_scipy()[members].sum(axis=0) >= 2)
        return Subgraph(residual, np.r_[members, shared], "unclear", cycles=null.cycles)
    is_dense = EDGES.z_among(residual, members) > growth.SCHEDULE.dense_z
    return Subgraph(residual, members, "dense" if is_dense else "unclear", cycles=null.cycles)
