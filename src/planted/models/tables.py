"""Two-mode tables: uniform ones, and a ring or a geometry hidden in them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from planted.data import Table
from planted.errors import InputError, real_number, whole_number
from planted.models.base import Model, Sample, Truth
from planted.models.graphs import choose
from planted.models.sphere import sphere_points, thresholds_for
from planted.models.uniform import MOST_VERTICES

Numbers = NDArray[np.int64]

MOST_FILLED = 100_000_000
MOST_HIDDEN = 10_000


def uniform_table(shape: tuple[int, int], filled: int, rng: np.random.Generator) -> Table:
    """A uniform table with exactly this many filled cells."""
    cells = rng.choice(shape[0] * shape[1], filled, replace=False, shuffle=False)
    return Table.from_pairs(shape, *np.divmod(cells, shape[1]))


def _pairs(table: Table) -> Numbers:
    """The filled cells' row numbers, and below them their column numbers."""
    return np.asarray(np.sort(table.graph.pairs, axis=0) - np.array([[0], [table.rows]]))


def _like(table: Table, pairs: Numbers) -> Table:
    filled = Table.from_pairs((table.rows, table.columns), pairs[0], pairs[1]).graph
    return replace(table, graph=filled.with_reading(replace(filled.reading, repeats=0)))


def add_ring(table: Table, k: int, width: int, p: float, camouflage: float, rng: np.random.Generator) -> Sample[Table]:
    members, columns = choose(table.rows, k, rng), choose(table.columns, width, rng)
    row, column = np.nonzero(rng.random((k, width)) < p)
    added = [_pairs(table), np.array([members[row], columns[column]])]
    popularity = table.graph.degrees[table.rows :].astype(float)
    popularity[columns] = 0
    counts = np.minimum(np.rint(camouflage * np.bincount(row, minlength=k)), np.count_nonzero(popularity))
    for member, count in zip(members, counts.astype(int), strict=True):
        if count:
            cover = rng.choice(table.columns, count, replace=False, p=popularity / popularity.sum())
            added.append(np.array([np.full(count, member), cover]))
    return Sample(_like(table, np.hstack(added)), Truth(members, columns))


def add_geometry(
    table: Table, members: Numbers, columns: Numbers, d: int, chances: Any, rng: np.random.Generator
) -> Sample[Table]:
    k, pairs = len(members), _pairs(table)
    points = sphere_points(k + len(columns), d, rng)
    row, column = np.nonzero(points[:k] @ points[k:].T >= thresholds_for(special.logit(chances), d))
    outside = pairs[:, ~(np.isin(pairs[0], members) & np.isin(pairs[1], columns))]
    hidden = _like(table, np.hstack((outside, [members[row], columns[column]])))
    return Sample(hidden, Truth(members, columns, dimension=d, positions=points[:k]))


class WithBlock(Model[Table]):
    """The checks that every model with a block of k rows and `width` columns shares."""

    k: int
    width: int

    def _check_block(self, rows: int, columns: int, least: int) -> None:
        self._set(k=whole_number("k", self.k, least, min(rows, MOST_HIDDEN)))
        self._set(width=whole_number("width", self.width, least, min(columns, MOST_HIDDEN)))

    def _check_ring(self, p: float, camouflage: float) -> None:
        self._set(p=real_number("p", p, 0, 1), camouflage=real_number("camouflage", camouflage, 0, 100))


@dataclass(frozen=True)
class RandomTable(Model[Table]):
    """A two-mode table in which each cell is filled independently with probability q."""

    name = "table"
    rows: int
    columns: int
    q: float = 0.05

    def __post_init__(self) -> None:
        self._set(rows=whole_number("rows", self.rows, 2, MOST_VERTICES), q=real_number("q", self.q, 0, 1))
        self._set(columns=whole_number("columns", self.columns, 2, MOST_VERTICES))
        if (filled := self.rows * self.columns * self.q) > MOST_FILLED:
            raise InputError(f"rows x columns x q must be at most {MOST_FILLED:,}; got {filled:,.0f}")

    def null(self) -> "RandomTable":
        return self

    def _draw(self, rng: np.random.Generator) -> Sample[Table]:
        filled = int(rng.binomial(self.rows * self.columns, self.q))
        return Sample(uniform_table((self.rows, self.columns), filled, rng), Truth())


class _InRandomTable(WithBlock):
    rows: int
    columns: int
    q: float

    def __post_init__(self) -> None:
        self._set(**vars(self.null()))
        self._check_block(self.rows, self.columns, 2)

    def null(self) -> RandomTable:
        return RandomTable(self.rows, self.columns, self.q)


@dataclass(frozen=True)
class PlantedRing(_InRandomTable):
    """A random table in which k rows also fill each of the same `width` columns with probability p.

    For each cell that it fills in the ring, a member fills `camouflage` more outside it, in columns drawn
    in proportion to their popularity.

    >>> sample = PlantedRing(rows=300, columns=200, k=20, width=10).sample(rng=0)
    >>> int(sample.data.to_scipy()[sample.truth.members][:, sample.truth.columns].sum())
    200
    """

    name = "ring"
    rows: int
    columns: int
    k: int
    width: int
    q: float = 0.05
    p: float = 1.0
    camouflage: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_ring(self.p, self.camouflage)

    def _draw(self, rng: np.random.Generator) -> Sample[Table]:
        return add_ring(self.null().sample(rng=rng).data, self.k, self.width, self.p, self.camouflage, rng)


@dataclass(frozen=True)
class TableGeometry(_InRandomTable):
    """A random table in which k rows and `width` columns lie on the unit sphere of R^d.

    The nearest share q of their cells is filled, so each cell keeps its probability and degrees are blind.
    """

    name = "table-geometry"
    rows: int
    columns: int
    k: int
    width: int
    d: int
    q: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(d=whole_number("d", self.d, 2))

    def _draw(self, rng: np.random.Generator) -> Sample[Table]:
        members, columns = choose(self.rows, self.k, rng), choose(self.columns, self.width, rng)
        return add_geometry(self.null().sample(rng=rng).data, members, columns, self.d, self.q, rng)
