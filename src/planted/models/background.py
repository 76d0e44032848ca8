"""Backgrounds that are not uniform, and a geometric group hidden in any of them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from planted import io
from planted.data import Graph
from planted.errors import InputError, real_number, whole_number
from planted.models.base import Model, Sample, Truth
from planted.models.graphs import choose, implant
from planted.models.pairs import MOST_BLOCKS, PairProbabilities
from planted.models.sphere import sphere_points, thresholds_for
from planted.models.uniform import MOST_VERTICES, check_size

_LEVELS = 8
MOST_HIDDEN = 10_000


@dataclass(frozen=True)
class BlockModel(Model[Graph]):
    """Equal communities with density p inside and q between, and no geometry.

    With `spread` above 1, each pair's probability is also multiplied by its two vertices' weights, which
    have mean 1 and range over that factor.
    """

    name = "blocks"
    n: int
    blocks: int
    p: float
    q: float
    spread: float = 1.0

    def __post_init__(self) -> None:
        self._set(n=whole_number("n", self.n, 2, MOST_VERTICES))
        self._set(blocks=whole_number("blocks", self.blocks, 1, min(self.n, MOST_BLOCKS)))
        self._set(p=real_number("p", self.p, 0, 1), q=real_number("q", self.q, 0, 1))
        real_number("spread", self.spread, 1, 1e6)
        check_size(self.n, self._density)

    @property
    def _density(self) -> float:
        return self.q + (self.p - self.q) / self.blocks

    def null(self) -> "BlockModel":
        return BlockModel(self.n, 1, self._density, self._density, self.spread)

    def _draw(self, rng: np.random.Generator) -> Sample[Graph]:
        weights = np.geomspace(1, self.spread, _LEVELS if self.spread > 1 else 1)
        weights /= weights.mean()
        mixing = np.where(np.eye(self.blocks, dtype=bool), self.p, self.q)
        table = np.minimum(np.kron(mixing, np.outer(weights, weights)), 1.0)
        blocks = rng.permutation(self.n) % self.blocks
        classes = blocks * len(weights) + rng.integers(len(weights), size=self.n)
        return Sample(PairProbabilities(classes, table).draw(rng), Truth(blocks=blocks))


@dataclass(frozen=True)
class HiddenGeometry(Model[Graph]):
    """A geometric group of k vertices hidden in any `background` (a path or a graph object).

    Pair probabilities are fitted to the background's degrees, and to `blocks` (one label a vertex) if
    given. Two members are joined when the cap that they span on the sphere has less mass than their
    probability, so every pair keeps it and degrees show nothing. The other pairs stay as they are, or with
    `redraw` are drawn afresh from their probabilities. Members have at least `least_degree`, by default
    the median. k=0 hides nothing.
    """

    name = "hidden-geometry"
    background: Any
    k: int
    d: int
    redraw: bool = False
    least_degree: float | None = None
    blocks: tuple[Any, ...] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.background, Graph):
            self._set(background=io.read(self.background, kind="graph", two_mode=False))
        if self.blocks is not None:
            self._set(blocks=tuple(self.blocks))
            if len(self.blocks) != self.background.n:
                raise InputError(f"blocks needs {self.background.n} labels, one a vertex; got {len(self.blocks)}")
        self._set(k=whole_number("k", self.k, 0, min(len(self._eligible), MOST_HIDDEN)))
        self._check_dimension()

    def _check_dimension(self) -> None:
        self._set(d=whole_number("d", self.d, 2))

    @cached_property
    def _eligible(self) -> NDArray[np.intp]:
        degrees = self.background.degrees
        return np.flatnonzero(degrees >= (np.median(degrees) if self.least_degree is None else self.least_degree))

    @cached_property
    def _probabilities(self) -> PairProbabilities:
        blocks = None if self.blocks is None else np.unique(self.blocks, return_inverse=True)[1]
        return PairProbabilities.fit(self.background, blocks)

    def null(self) -> "HiddenGeometry":
        return replace(self, k=0, d=2, least_degree=None)

    def _draw(self, rng: np.random.Generator) -> Sample[Graph]:
        graph = self.background
        if self.redraw:
            graph = Graph(graph.n, graph.labels, pairs=self._probabilities.draw(rng).pairs)
        if self.k == 0:
            return Sample(graph, Truth())
        members = choose(self._eligible, self.k, rng)
        inside, points = self._inside(self._probabilities.among(members), rng)
        return Sample(implant(graph, members, inside), Truth(members, dimension=self.d, positions=points))

    def _inside(self, chances: NDArray[np.float64], rng: np.random.Generator) -> tuple[Graph, NDArray[np.float64]]:
        points = sphere_points(self.k, self.d, rng)
        thresholds = thresholds_for(special.logit(chances), self.d)
        return Graph.from_matrix(np.triu(points @ points.T >= thresholds, 1)), points
