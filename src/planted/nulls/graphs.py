"""The built-in nulls for networks and tables, and the adapter that lets a user's own stand in their place."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from planted import io, registry
from planted.counting.residual import Indices
from planted.data import Graph, Table
from planted.errors import InputError, real_number
from planted.models.pairs import PairProbabilities, edges_between
from planted.models.tables import uniform_table
from planted.models.uniform import gnm, gnq
from planted.nulls.baseline import Baseline
from planted.nulls.ensemble import Ensemble, canonical, graph_of
from planted.nulls.supplied import Supplied

_PILOT_DRAWS = 16


class GraphNull(ABC):
    """A null that the searches can use: it gives pair probabilities as well as draws."""

    name: str
    refits: ClassVar[bool] = True
    """Whether it can be fitted to a part of the data."""

    @property
    def keeps(self) -> str:
        """What it takes as given, in words."""
        return registry.NULLS[self.name].keeps

    def fit(self, data: Any, *, rng: Any = None) -> Ensemble:
        """Condition on a network or a table: anything that `planted.read` takes, or what it returned."""
        data = data if isinstance(data, Graph | Table) else io.read(data)
        if not isinstance(data, Graph | Table):
            raise InputError(f"the null {self.name} is for a network or a two-mode table; got a matrix or a tensor")
        return self.resolved(data).fit_among(data, np.arange(graph_of(data).n), np.random.default_rng(rng))

    def resolved(self, source: Graph | Table) -> "GraphNull":
        """The same null, with whatever it says of the vertices put in the numbers of `source`."""
        return self

    @abstractmethod
    def fit_among(self, data: Graph | Table, numbers: Indices, rng: np.random.Generator) -> Ensemble:
        """Fit to `data`, whose vertices have these `numbers` in the source that the null was resolved on."""

    def baseline(self, data: Graph | Table, numbers: Indices) -> Baseline | None:
        """As `fit_among`, for evidence. None if only draws can speak against this null."""
        return None

    def leaves_no_room(self, data: Graph | Table) -> bool:
        """Whether the data are too small to hide anything, or are all that the null allows."""
        if isinstance(data, Graph):
            return data.n < 3
        return min(data.rows, data.columns) < 2 or data.graph.m in (0, data.rows * data.columns)


@dataclass(frozen=True)
class Density(GraphNull):
    """All pairs are alike: G(n, m) at the observed number of edges, or G(n, q) if `q` is given.

    In a table the pairs are its cells. The draws are exact and independent.
    """

    name = "density"
    q: float | None = None

    def __post_init__(self) -> None:
        if self.q is not None:
            real_number("q", self.q, 0, 1, strict=True)

    def fit_among(self, data: Graph | Table, numbers: Indices, rng: np.random.Generator) -> Ensemble:
        if isinstance(data, Graph):
            draw = partial(gnm, data.n, data.m) if self.q is None else partial(gnq, data.n, self.q)
        else:
            draw = partial(self._table, (data.rows, data.columns), data.graph.m)
        return Ensemble(self.name, data, graph_of(data), draw, self._probabilities(data), degree_corrected=False)

    def baseline(self, data: Graph | Table, numbers: Indices) -> Baseline:
        probabilities = self._probabilities(data)
        return Baseline(self.name, data, graph_of(data), probabilities, False, independent=self.q is not None)

    def _probabilities(self, data: Graph | Table) -> PairProbabilities:
        if isinstance(data, Graph):
            return PairProbabilities.uniform(data.n, self.q or data.density)
        return PairProbabilities(data.sides, (1 - np.eye(2)) * (self.q or data.graph.m / (data.rows * data.columns)))

    def _table(self, shape: tuple[int, int], filled: int, rng: np.random.Generator) -> Graph:
        filled = filled if self.q is None else int(rng.binomial(shape[0] * shape[1], self.q))
        return uniform_table(shape, filled, rng).graph


@dataclass(frozen=True)
class Degrees(GraphNull):
    """The configuration model: uniform on the simple graphs, or the 0/1 tables, with the observed degrees."""

    name = "degrees"

    def fit_among(self, data: Graph | Table, numbers: Indices, rng: np.random.Generator) -> Ensemble:
        return Ensemble.shuffling(self.name, data, self._blocks(data, numbers), rng)

    def baseline(self, data: Graph | Table, numbers: Indices) -> Baseline:
        return Baseline.given_degrees(self.name, data, self._blocks(data, numbers))

    def _blocks(self, data: Graph | Table, numbers: Indices) -> Indices | None:
        return data.sides if isinstance(data, Table) else None

    def leaves_no_room(self, data: Graph | Table) -> bool:
        return super().leaves_no_room(data) or fixed_by_degrees(data)


@dataclass(frozen=True, eq=False)
class Blocks(GraphNull):
    """As `Degrees`, with the number of edges within and between the given blocks kept too.

    `blocks` takes the forms that `detect` does: a file, a mapping from label to block, a list of sets of labels, or
    one block a vertex. In a table it is for the rows, and `columns` for the columns; a side left out is one block.
    """

    name = "blocks"
    blocks: Any = None
    columns: Any = None

    def resolved(self, source: Graph | Table) -> GraphNull:
        from planted.io.labels import block_numbers

        if self.blocks is None and self.columns is None:
            raise InputError("Blocks needs the blocks: fitted ones cannot decide a verdict")
        if isinstance(source, Graph):
            if self.columns is not None:
                raise InputError("blocks of columns apply only to a two-mode table")
            return NumberedBlocks(block_numbers(source, self.blocks))
        sides = (self.blocks, source.rows, source.row_labels), (self.columns, source.columns, source.column_labels)
        rows, columns = (
            np.zeros(n, np.int64) if given is None else block_numbers(Graph(n, labels), given)
            for given, n, labels in sides
        )
        return NumberedBlocks(np.r_[rows, rows.max() + 1 + columns])

    def fit_among(self, data: Graph | Table, numbers: Indices, rng: np.random.Generator) -> Ensemble:
        return self.resolved(data).fit_among(data, numbers, rng)


@dataclass(frozen=True, eq=False)
class NumberedBlocks(Degrees):
    """`Blocks` once its labels are resolved: one number a vertex, with a table's row blocks before its columns'."""

    name = "blocks"
    blocks: Any

    def _blocks(self, data: Graph | Table, numbers: Indices) -> Indices:
        return np.unique(self.blocks[numbers], return_inverse=True)[1]


class Adapted(GraphNull):
    """A user's null, which knows the whole `source` in the user's numbering, and so can be fitted to no part of it.

    Its pair probabilities match the mean degrees of pilot draws, so they favour the data no more than any other draw.
    """

    refits = False

    def __init__(self, null: Any, source: Graph | Table) -> None:
        self.null, self.source, self.name = null, source, registry.name_of(null)

    def fit_among(self, data: Graph | Table, numbers: Indices, rng: np.random.Generator) -> Ensemble:
        fitted = Supplied.of(self.null, self.source, rng)
        draw = partial(_renumbered_draw, fitted, numbers)
        sides = data.sides if isinstance(data, Table) else None
        blocks = np.zeros(len(numbers), np.intp) if sides is None else sides
        counts = [(pilot.degrees, edges_between(pilot, blocks)) for pilot in map(draw, rng.spawn(_PILOT_DRAWS))]
        degrees, between = (np.mean(each, axis=0) for each in zip(*counts, strict=True))
        probabilities = PairProbabilities.matching(degrees, blocks, between)
        observed = canonical(graph_of(data))
        return Ensemble(fitted.name, data, observed, draw, probabilities, blocks=sides, caveat=fitted.caveat)


def _renumbered_draw(fitted: Supplied, numbers: Indices, rng: np.random.Generator) -> Graph:
    return canonical(graph_of(fitted.draw(rng)).subgraph(numbers))


def fixed_by_degrees(data: Graph | Table) -> bool:
    """Whether no other graph has these degrees.

    A table's rows are then nested, so its column degrees are their conjugate (Ryser, 1957). A network is then a
    threshold graph: one built by adding isolated and all-joined vertices (Chvatal and Hammer, 1977).
    """
    if isinstance(data, Table):
        of_rows, of_columns = np.split(data.graph.degrees, [data.rows])
        conjugate = data.rows - np.cumsum(np.bincount(of_rows, minlength=data.columns))[: data.columns]
        return np.array_equal(conjugate, np.sort(of_columns)[::-1])
    ordered = np.sort(data.degrees)
    low, high, dominating = 0, len(ordered) - 1, 0
    while low < high:
        if ordered[low] == dominating:
            low = int(np.searchsorted(ordered, dominating, side="right"))
        elif ordered[high] - dominating == high - low:
            high, dominating = high - 1, dominating + 1
        else:
            return False
    return True
