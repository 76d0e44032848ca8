"""A ring or a geometry hidden in a two-mode table of one's own."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted import io
from planted.data import Table
from planted.errors import whole_number
from planted.models.base import Sample, Truth
from planted.models.graphs import choose
from planted.models.pairs import PairProbabilities
from planted.models.tables import WithBlock, add_geometry, add_ring


class _InOwnTable(WithBlock):
    """A model whose `background` is the user's. With `redraw`, only its degrees are, in expectation."""

    background: Any
    redraw: bool

    def __post_init__(self) -> None:
        if not isinstance(self.background, Table):
            self._set(background=io.read(self.background, two_mode=True))

    @cached_property
    def _probabilities(self) -> PairProbabilities:
        return PairProbabilities.fit(self.background.graph, self.background.sides)

    def _table(self, rng: np.random.Generator) -> Table:
        table: Table = self.background
        return replace(table, graph=self._probabilities.draw(rng)) if self.redraw else table

    def null(self) -> "HiddenRing":
        return HiddenRing(self.background, 0, 0, redraw=self.redraw)


@dataclass(frozen=True)
class HiddenRing(_InOwnTable):
    """The ring of `PlantedRing`, added to random rows and columns of any `background` (a path or a table).

    The other cells stay as they are, or with `redraw` are drawn afresh from probabilities fitted to the
    degrees. k=0 hides nothing.
    """

    name = "hidden-ring"
    background: Any
    k: int
    width: int
    p: float = 1.0
    camouflage: float = 0.0
    redraw: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_block(self.background.rows, self.background.columns, 2 * bool(self.k))
        self._check_ring(self.p, self.camouflage)

    def _draw(self, rng: np.random.Generator) -> Sample[Table]:
        if self.k == 0:
            return Sample(self._table(rng), Truth())
        return add_ring(self._table(rng), self.k, self.width, self.p, self.camouflage, rng)


@dataclass(frozen=True)
class HiddenTableGeometry(_InOwnTable):
    """The geometry of `TableGeometry`, hidden in any `background` (a path or a table).

    Its rows and columns have at least their side's median degree, and each of its cells keeps the
    probability that is fitted to the degrees. The other cells stay as they are, or with `redraw` are drawn
    afresh from their probabilities.
    """

    name = "hidden-table-geometry"
    background: Any
    k: int
    width: int
    d: int
    redraw: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_block(len(self._eligible[0]), len(self._eligible[1]), 2)
        self._set(d=whole_number("d", self.d, 2))

    @cached_property
    def _eligible(self) -> list[NDArray[np.intp]]:
        by_side = np.split(self.background.graph.degrees, [self.background.rows])
        return [np.flatnonzero(degrees >= np.median(degrees)) for degrees in by_side]

    def _draw(self, rng: np.random.Generator) -> Sample[Table]:
        members, columns = choose(self._eligible[0], self.k, rng), choose(self._eligible[1], self.width, rng)
        classes = self._probabilities.classes
        chances = self._probabilities.table[np.ix_(classes[members], classes[self.background.rows + columns])]
        return add_geometry(self._table(rng), members, columns, self.d, chances, rng)
