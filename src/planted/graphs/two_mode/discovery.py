"""Once a table is known to have structure: its geometries and rings, each with its own p-value."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from planted.data import Table
from planted.engine import Run
from planted.graphs.members import membership, strongest_component
from planted.graphs.peeling import Candidate
from planted.graphs.residual import Residual
from planted.graphs.two_mode.blocks import Block
from planted.graphs.two_mode.nulls import leaves_no_room, table_null
from planted.graphs.two_mode.rings import Ring
from planted.graphs.two_mode.search import TableSearch, Verdict
from planted.graphs.two_mode.shape import fit_sphere
from planted.graphs.two_mode.sifting import significant_rings
from planted.results import Group

MOST_GROUPS = 20
_TURNS = 4
_MOST_MASKING = 2


def discover(table: Table, verdict: Verdict, run: Run, most: int) -> tuple[list[Group], bool]:
    """Up to `most` groups, and whether there may be more.

    One search yields a geometry or else all its rings. Their rows are then set aside, and the rest is
    shuffled and searched again, since one kind of group can hide the other. The first search that finds
    nothing ends the sequence, and no p-value is below that of a search before it.
    """
    groups: list[Group] = []
    numbers, floor = np.arange(table.graph.n), verdict.calibration.pvalue
    for turn in range(_TURNS):
        rng = run.stream("shape", turn)
        for block, pvalue, test in _blocks(verdict, run.alpha, rng, diffuse=not groups):
            if len(groups) == most:
                return groups, True
            groups.append(
                block.as_group(table, numbers, pvalue=max(pvalue, floor), null=verdict.null.name, found_by=test)
            )
        left = np.setdiff1d(numbers, [row for group in groups for row in group.indices])
        rest = Table(table.graph.subgraph(left), int(np.searchsorted(left, table.rows)))
        if len(left) == len(numbers) or groups[-1].kind == "unclear" or leaves_no_room(verdict.null.name, rest):
            return groups, False
        if len(groups) == most or turn == _TURNS - 1:
            break
        stage, numbers = f"search {turn + 2}", left
        null = table_null(verdict.null.name, rest, run.stream(f"start of {stage}"))
        search = TableSearch.against(null, rest.rows, verdict.search.tests)
        verdict = Verdict.of(null, search, run, stage, follow_up=True)
        if (floor := max(floor, verdict.calibration.pvalue)) > run.alpha:
            return groups, False
    return groups, True


def _blocks(
    verdict: Verdict, alpha: float, rng: np.random.Generator, *, diffuse: bool
) -> Iterator[tuple[Block, float, str]]:
    """A geometry if there is one, since its neighbourhoods would pass for rings; or else the rings.

    Failing both, a set rich in four-cycles is of unclear kind. It is given only if `diffuse`.
    """
    rich = list(_rich_in_cycles(verdict, verdict.residual, verdict.found.sets, alpha))
    if found := _first_sphere(rich, rng):
        yield *found, "geometry"
        return
    rings = significant_rings(verdict, alpha) if verdict.found.rings else []
    for ring, pvalue in rings[: _rings_before_geometry(verdict, [ring for ring, _ in rings], alpha, rng)]:
        yield Block(verdict.residual, verdict.search.cycles, ring.vertices, "dense"), pvalue, "ring"
    if diffuse and rich and not rings and len(rich[0][0].vertices) < verdict.null.observed.n / 2:
        yield *rich[0], "geometry"


def _rings_before_geometry(verdict: Verdict, rings: list[Ring], alpha: float, rng: np.random.Generator) -> int:
    """How many rings to report: all, unless the first few mask a geometry that the rest are parts of."""
    left = np.arange(verdict.null.observed.n)
    for count, ring in enumerate(rings[:-1][:_MOST_MASKING], 1):
        left = np.setdiff1d(left, ring.vertices[ring.vertices < verdict.search.rows])
        rest = verdict.residual.restrict(left)
        if rest.graph.m and _first_sphere(_rich_in_cycles(verdict, rest, verdict.search.peeled(rest), alpha), rng):
            return count
    return len(rings)


def _first_sphere(rich: Iterable[tuple[Block, float]], rng: np.random.Generator) -> tuple[Block, float] | None:
    for block, pvalue in rich:
        rows = np.searchsorted(block.vertices, block.cycles.rows(block.residual))
        if sphere := fit_sphere(block.residual, block.vertices[:rows], block.vertices[rows:], rng):
            return replace(block, kind="geometric", sphere=sphere), pvalue
    return None


def _rich_in_cycles(
    verdict: Verdict, residual: Residual, sets: list[Candidate], alpha: float
) -> Iterator[tuple[Block, float]]:
    """What the best of the peeled `sets` grows into, if significant; then the whole table, if it is most."""
    if not verdict.search.sizes:
        return
    cycles, best = verdict.search.cycles, sets[verdict.best_of(sets)]
    pvalue, grown = verdict.set_pvalue(len(best.vertices), best.score), best.vertices
    if pvalue <= alpha:
        grown = strongest_component(residual, np.flatnonzero(membership(residual, cycles, grown) > 0.5))
    everyone = strongest_component(residual, np.arange(residual.n))
    if pvalue <= alpha and 4 <= len(grown) < 0.9 * len(everyone):
        pvalue = max(pvalue, verdict.set_pvalue(len(grown), cycles.total(residual.restrict(grown))[1]))
        if pvalue <= alpha:
            yield Block(residual, cycles, grown, "unclear"), pvalue
    if len(grown) > len(everyone) / 2:
        yield Block(residual, cycles, everyone, "unclear"), verdict.calibration.pvalue
