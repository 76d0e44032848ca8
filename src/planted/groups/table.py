"""Once a table is known to have structure: its geometries and rings, each with its own p-value."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from planted.counting.residual import Residual
from planted.engine import Candidate, Run, compare
from planted.groups.builder import Subgraph
from planted.groups.discovery import Discovery
from planted.groups.membership import membership, strongest_component
from planted.groups.remainder import Remainder
from planted.groups.rings import Scanned, significant_rings
from planted.nulls.graphs import GraphNull
from planted.searches.peeling import nearest_size
from planted.searches.rings import Ring
from planted.searches.table_scan import TableScan
from planted.shapes.table_sphere import fit_sphere

SEARCHES = 4
_MOST_MASKING = 2


class TableDiscovery(Discovery[Remainder, Scanned]):
    """One search yields a geometry or else all its rings. Their rows are set aside, as one kind can hide the other."""

    def __init__(self, null: GraphNull, test: str, run: Run, most: int | None) -> None:
        super().__init__(run, most, refits=null.refits)
        self.null, self.test, self.shape_rng = null, test, run.stream("shape")

    def search_again(self, rest: Remainder, number: int) -> Scanned:
        null = rest.fit(self.null, self.run, stage := f"search {number}")
        scan, self.shape_rng = TableScan.against(null, self.test), self.run.stream("shape", number - 1)
        return compare(null, scan, self.run, stage, scan.effort.later_draws)

    def list_groups(self, rest: Remainder, tested: Scanned) -> Remainder | None:
        before = len(self.groups)
        for found, pvalue, test in self._blocks(tested):
            if not self.has_room():
                return None
            rng = self.run.stream("positions", len(self.groups))
            self.groups.append(found.as_group(rest, rng, max(pvalue, self.floor), tested.null.name, test))
        if len(self.groups) == before or self.groups[-1].kind == "unclear":
            return None
        left = rest.without(rest.places([row for group in self.groups[before:] for row in group.indices]))
        return None if self.null.leaves_no_room(left.data) else left

    def _blocks(self, tested: Scanned) -> Iterator[tuple[Subgraph, float, str]]:
        """A geometry if there is one, since its neighbourhoods would pass for rings; or else the rings.

        Failing both, a set rich in four-cycles is of unclear kind. It is given only if nothing else is listed.
        """
        residual, peeled = tested.null.residual(), [each for each in tested.candidates if each.test == "geometry"]
        rich = list(self._rich_in_cycles(tested, residual, peeled))
        if found := self._first_sphere(tested, rich):
            yield *found, "geometry"
            return
        rings = significant_rings(tested, self.run.alpha)
        for ring, pvalue in rings[: self._rings_before_geometry(tested, [ring for ring, _ in rings])]:
            yield Subgraph(residual, ring.vertices, "dense", cycles=tested.search.cycles), pvalue, "ring"
        if rich and not (self.groups or rings) and len(rich[0][0].members) < residual.n / 2:
            yield *rich[0], "geometry"

    def _rings_before_geometry(self, tested: Scanned, rings: list[Ring]) -> int:
        """How many rings to list: all, unless the first few mask a geometry that the rest are parts of."""
        scan, residual = tested.search, tested.null.residual()
        left, rows = np.arange(residual.n), scan.cycles.rows(residual)
        for count, ring in enumerate(rings[:-1][:_MOST_MASKING] if scan.sizes else [], 1):
            left = np.setdiff1d(left, ring.vertices[ring.vertices < rows])
            if (rest := residual.restrict(left)).graph.m:
                peeled = scan.peeled(rest, scan.cycles.total(rest)[2].z)
                if self._first_sphere(tested, self._rich_in_cycles(tested, rest, peeled)):
                    return count
        return len(rings)

    def _first_sphere(self, tested: Scanned, rich: Iterable[tuple[Subgraph, float]]) -> tuple[Subgraph, float] | None:
        for found, pvalue in rich:
            rows = np.searchsorted(found.members, tested.search.cycles.rows(found.residual))
            if sphere := fit_sphere(found.residual, found.members[:rows], found.members[rows:], self.shape_rng):
                return replace(found, kind="geometric", sphere=sphere), pvalue
        return None

    def _rich_in_cycles(
        self, tested: Scanned, residual: Residual, peeled: Sequence[Candidate]
    ) -> Iterator[tuple[Subgraph, float]]:
        """What the best of the `peeled` sets grows into, if significant; then the whole table, if it is most."""
        cycles, sizes, places = tested.search.cycles, tested.search.sizes, tested.places("geometry")
        if not sizes:
            return
        centre, spread = tested.calibration.centre[places], tested.calibration.spread[places]
        best = peeled[int((([each.statistic for each in peeled] - centre) / spread).argmax())]
        pvalue = tested.pvalue_if("geometry", best.statistic, nearest_size(sizes, len(best.members)))
        grown, everyone = best.members, strongest_component(residual, np.arange(residual.n))
        if pvalue <= self.run.alpha:
            grown = strongest_component(residual, np.flatnonzero(membership(residual, cycles, grown) > 0.5))
            if 4 <= len(grown) < 0.9 * len(everyone):
                alone = tested.pvalue_if("geometry", cycles.z_among(residual, grown), nearest_size(sizes, len(grown)))
                if alone <= self.run.alpha:
                    yield Subgraph(residual, grown, "unclear", cycles=cycles), max(pvalue, alone)
        if len(grown) > len(everyone) / 2:
            yield Subgraph(residual, everyone, "unclear", cycles=cycles), tested.pvalue
