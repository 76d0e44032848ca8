"""The graph models of Silber, Oren-Loberman and Huleihel, "Testing for a Hidden Geometry in Random Graphs"."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.data import Graph, bits
from planted.errors import real_number, whole_number
from planted.models.base import Model, Sample, Truth
from planted.models.sphere import join_near, sphere_points
from planted.models.uniform import MOST_VERTICES, check_size, gnq
from planted.theory.sphere import check_cap


def implant(background: Graph, members: NDArray[Any], inside: Graph, *, consume: bool = False) -> Graph:
    """`background` with the pairs among the sorted `members` as in `inside`. `consume` lets its memory be reused."""
    n = background.n
    if background.is_dense:
        rows = background.bits if consume else background.bits.copy()
        bits.overwrite(rows, members, inside.bits)
        return Graph(n, background.labels, bits=rows)
    is_member = np.zeros(n, bool)
    is_member[members] = True
    ends = np.array(background.pairs)
    outside = ends[:, ~is_member[ends].all(axis=0)]
    u, v = np.concatenate((outside, members[np.array(inside.pairs)]), axis=1)
    return Graph.from_edges(n, u, v, background.labels)


def choose(n: Any, k: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """`k` of `n` numbers (or of the array `n`), uniformly, sorted."""
    return np.sort(rng.choice(n, k, replace=False))


class _InUniformGraph(Model[Graph]):
    """A model whose background is G(n,q)."""

    n: int
    q: float

    def __post_init__(self) -> None:
        self._set(n=whole_number("n", self.n, 2, MOST_VERTICES), q=real_number("q", self.q, 0, 1))
        check_size(self.n, self.q)

    def null(self) -> "ErdosRenyi":
        return ErdosRenyi(self.n, self.q)

    def _check_group(self, k: int, p: float) -> None:
        self._set(k=whole_number("k", k, 2, self.n))
        check_size(int(k), real_number("p", p, 0, 1))

    def _check_dimension(self, d: int, density: float) -> None:
        self._set(d=whole_number("d", d, 1))
        check_cap(density, d)

    def _hide(self, inside: Graph, rng: np.random.Generator, **truth: Any) -> Sample[Graph]:
        members = choose(self.n, inside.n, rng)
        graph = inside if inside.n == self.n else implant(gnq(self.n, self.q, rng), members, inside, consume=True)
        return Sample(graph, Truth(members, **truth))

    def _hide_sphere(self, k: int, d: int, density: float, rng: np.random.Generator) -> Sample[Graph]:
        points = sphere_points(k, d, rng)
        return self._hide(join_near(points, d, density), rng, dimension=d, positions=points)


@dataclass(frozen=True)
class ErdosRenyi(_InUniformGraph):
    """G(n,q): each pair of n vertices is joined independently with probability q."""

    name = "gnq"
    n: int
    q: float = 0.5

    def _draw(self, rng: np.random.Generator) -> Sample[Graph]:
        return Sample(gnq(self.n, self.q, rng), Truth())


@dataclass(frozen=True)
class Geometric(_InUniformGraph):
    """n uniform points on the unit sphere of R^d, the nearest share q of the pairs joined."""

    name = "geometric"
    n: int
    d: int
    q: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_dimension(self.d, self.q)

    def _draw(self, rng: np.random.Generator) -> Sample[Graph]:
        return self._hide_sphere(self.n, self.d, self.q, rng)


@dataclass(frozen=True)
class PlantedGeometry(_InUniformGraph):
    """G(n,q) in which k random vertices form a geometric graph of dimension d and density p (by default q).

    >>> sample = PlantedGeometry(n=200, k=40, d=4, q=0.5).sample(rng=0)
    >>> sample.data.n, sample.truth.positions.shape
    (200, (40, 4))
    """

    name = "planted-geometry"
    n: int
    k: int
    d: int
    q: float = 0.5
    p: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_group(self.k, self._inside)
        self._check_dimension(self.d, self._inside)

    @property
    def _inside(self) -> float:
        return self.q if self.p is None else self.p

    def _draw(self, rng: np.random.Generator) -> Sample[Graph]:
        return self._hide_sphere(self.k, self.d, self._inside, rng)


@dataclass(frozen=True)
class PlantedDense(_InUniformGraph):
    """G(n,q) in which the pairs among k random vertices are joined with probability p."""

    name = "planted-dense"
    n: int
    k: int
    p: float
    q: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_group(self.k, self.p)

    def _draw(self, rng: np.random.Generator) -> Sample[Graph]:
        return self._hide(gnq(self.k, float(self.p), rng), rng)


@dataclass(frozen=True)
class PlantedClique(_InUniformGraph):
    """G(n,q) in which k random vertices are all joined."""

    name = "planted-clique"
    n: int
    k: int
    q: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_group(self.k, 1.0)

    def _draw(self, rng: np.random.Generator) -> Sample[Graph]:
        return self._hide(gnq(self.k, 1.0, rng), rng)
