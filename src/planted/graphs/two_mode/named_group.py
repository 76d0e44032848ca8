"""The test of rows that the user names beforehand. Only their columns are searched for."""

from functools import partial

import numpy as np

from planted.data import Graph, Table
from planted.engine import Run, calibrate
from planted.graphs.judging import affordable_draws
from planted.graphs.members import Vertices
from planted.graphs.nulls import Null
from planted.graphs.residual import Residual
from planted.graphs.two_mode.blocks import Block
from planted.graphs.two_mode.rings import Ring, RingFinder
from planted.graphs.two_mode.search import NO_RING, TableSearch
from planted.results import Group, Test


def named_group_test(table: Table, null: Null, rows: Vertices, run: Run) -> tuple[list[Test], list[Group]]:
    """Rank the rows' signed four-cycles, and the best ring on them, among the same rows' in null draws."""
    search = TableSearch.against(null, table.rows, ())
    scores, rings = _scores(search, rows, null.observed)
    calibration = calibrate(
        scores,
        partial(_scores_of_a_draw, null, search, rows),
        run,
        "named group",
        affordable=affordable_draws(search.cost / 2),
        least_spread=[0.15, 1.0],
    )
    tests = [calibration.test(name, at, null.name, len(rows)) for at, name in enumerate(("four-cycles", "ring"))]
    if calibration.pvalue > run.alpha:
        return tests, []
    residual = Residual.of(null.observed, search.centring)
    if rings and tests[1].pvalue <= run.alpha:
        block = Block(residual, search.cycles, rings[0].vertices, "dense")
    else:
        shared = table.rows + np.flatnonzero(table.to_scipy()[rows].sum(axis=0) >= 2)
        block = Block(residual, search.cycles, np.r_[rows, shared], "unclear")
    verdict = {"pvalue": calibration.pvalue, "null": null.name, "found_by": "group"}
    return tests, [block.as_group(table, np.arange(residual.n), **verdict)]


def _scores(search: TableSearch, rows: Vertices, graph: Graph) -> tuple[list[float], list[Ring]]:
    theirs = Residual.of(graph, search.centring).restrict(np.r_[rows, search.rows : graph.n])
    rings = RingFinder(Table(graph, search.rows), search.centring.probabilities).grow(rows, fixed=True) or []
    return [search.cycles.total(theirs)[0], max([NO_RING, *(ring.saving for ring in rings)])], rings


def _scores_of_a_draw(null: Null, search: TableSearch, rows: Vertices, rng: np.random.Generator) -> list[float]:
    return _scores(search, rows, null.draw(rng))[0]
