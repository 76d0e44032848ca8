"""What `embed` returns. Every way to show it is loaded from `report` on use."""

import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from planted.data import Graph, Table
from planted.engine import Run
from planted.errors import InputError
from planted.io.labels import Rows
from planted.models.space import Space
from planted.nulls.ensemble import graph_of
from planted.results import plain
from planted.runtime import single_threaded_blas
from planted.shapes.describe import Description
from planted.shapes.geometry import Geometry
from planted.shapes.held_out import held_out_auc

if TYPE_CHECKING:
    import polars
    from matplotlib.figure import Figure

SCHEMA = 1
_STORED = (
    *("seed", "settings", "input", "notes", "space", "dimension", "intrinsic_dimension", "dimension_interval"),
    *("sharpness", "ceiling", "noise", "best", "clear", "evidence", "margins", "held_out_auc"),
    *("labels", "positions", "uncertainty", "reach"),
)


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    """A position for every vertex of `data`, and how well a geometry describes it. A table has its rows first."""

    data: Graph | Table
    description: Description
    run: Run
    input: dict[str, Any]
    settings: dict[str, Any]
    notes: list[str] = field(default_factory=list)

    @property
    def geometry(self) -> Geometry:
        assert self.description.geometry is not None
        return self.description.geometry

    @property
    def seed(self) -> int:
        return self.run.seed

    @cached_property
    def labels(self) -> list[Any]:
        if isinstance(data := self.data, Table):
            return data.names(0, np.arange(data.rows)) + data.names(1, np.arange(data.columns))
        return data.names(np.arange(data.n))

    @property
    def positions(self) -> NDArray[np.float64]:
        """One row for each of `labels`: a unit vector on a sphere. Rotations and reflections fit as well."""
        return self.geometry.positions

    @property
    def uncertainty(self) -> NDArray[np.float64]:
        """Each position's standard deviation along one axis, given the others' positions. It is 1 without edges."""
        return self.geometry.widths

    @property
    def reach(self) -> NDArray[np.float64]:
        """Each vertex's activity: two vertices are near within the product of their reaches."""
        return np.exp(self.geometry.reach)

    @property
    def space(self) -> str:
        """Either "sphere" or "flat"."""
        return self.geometry.space.name

    @property
    def dimension(self) -> int:
        """The number of coordinates. A ring has two."""
        return self.geometry.space.coordinates

    @property
    def intrinsic_dimension(self) -> int:
        return self.geometry.space.intrinsic

    @property
    def dimension_interval(self) -> list[int]:
        """The lowest and the highest `dimension` that the data allow."""
        return list(self.description.interval or ())

    @property
    def sharpness(self) -> float:
        """Beta: the odds of an edge fall as distance^(-beta * intrinsic_dimension)."""
        return self.geometry.sharpness

    @property
    def ceiling(self) -> float:
        """The probability that nearness alone joins the very nearest pairs."""
        return self.geometry.link.ceiling

    @property
    def noise(self) -> float:
        """About the share of the edges that ignore distance."""
        return min(self.geometry.link.noise, 1.0)

    @property
    def best(self) -> str:
        """The description with most evidence: "geometry", "blocks", "cliques" or "degrees"."""
        return self.description.best

    @property
    def clear(self) -> bool:
        """Whether `best` leads by more than the comparison's error."""
        return self.description.is_clear

    @property
    def evidence(self) -> dict[str, float]:
        """Each description's log marginal likelihood less that of the degrees, in nats."""
        return self.description.evidence

    @property
    def margins(self) -> dict[str, float]:
        """The geometry's lead over each rival, in nats. It is negative where the rival is better."""
        return {name: self.evidence["geometry"] - nats for name, nats in self.evidence.items() if name != "geometry"}

    @property
    def by_space(self) -> dict[Space, float]:
        """The evidence for each (space, intrinsic dimension) that was tried."""
        return self.description.by_space

    @cached_property
    def held_out_auc(self) -> float | None:
        """The chance that a hidden edge outscores an absent pair, from a second fit without a tenth of the edges.

        It is worked out on first use, and is None where there are too few edges or absent pairs.
        """
        with single_threaded_blas():
            return held_out_auc(self.data, self.geometry.space, self.run.stream("held out"))

    def probability(self, first: Any, second: Any) -> Any:
        """The probability of an edge between two labels, or between each two of equally long lists of them.

        In a table, `first` names rows and `second` columns.
        """
        u, v = self._numbers(first, second)
        return np.where(u == v, 0.0, self.geometry.probability(u, v))[()]

    def distance(self, first: Any, second: Any) -> Any:
        """The fitted distance, for labels as in `probability`. On a sphere it is the angle."""
        return self.geometry.space.distance(*(self.positions[ends] for ends in self._numbers(first, second)))[()]

    def _numbers(self, *sides: Any) -> list[NDArray[np.int64]]:
        numbers = []
        for (rows, offset), given, name in zip(self._finders, sides, ("first", "second"), strict=True):
            one = (
                not np.iterable(given)
                or isinstance(given, str)
                or (isinstance(given, tuple) and rows.get(given) is not None)
            )
            found = offset + rows.find([given] if one else list(given), name)
            numbers.append(found[0] if one else found)
        if all(map(np.ndim, numbers)) and len(numbers[0]) != len(numbers[1]):
            raise InputError(f"first and second must be equally long; got {len(numbers[0]):,} and {len(numbers[1]):,}")
        return list(np.broadcast_arrays(*numbers))

    @cached_property
    def _finders(self) -> list[tuple[Rows, int]]:
        if isinstance(data := self.data, Table):
            return [(Rows(data), 0), (Rows(Graph(data.columns, data.column_labels)), data.rows)]
        return [(Rows(data), 0)] * 2

    @property
    def graph(self) -> Graph:
        """The edges, between the numbers of `labels`."""
        return graph_of(self.data)

    def __str__(self) -> str:
        """The summary in plain words, as `planted embed` prints it."""
        from planted.report.embedding import summary

        return summary(self)

    def __repr__(self) -> str:
        return f"<Embedding of {self.graph.n:,} vertices on {self.geometry.space.words}, best={self.best!r}>"

    def _repr_html_(self) -> str:
        from planted.report.embedding import render

        return render(self, notebook=True)

    def plot(self) -> "Figure":
        """Draw the network at its positions, and the evidence against dimension, in a new pyplot figure."""
        from planted.report.embedding import plot

        return plot(self)

    def to_frame(self) -> "polars.DataFrame":
        """One row a vertex: its label, degree, position, uncertainty and reach."""
        from planted.report.embedding import frame

        return frame(self)

    def to_html(self) -> str:
        """The report, as one self-contained page."""
        from planted.report.embedding import render

        return render(self)

    def to_dict(self) -> dict[str, Any]:
        """The fit as strict JSON values."""
        tried = [{"space": s.name, "intrinsic_dimension": s.intrinsic, "evidence": e} for s, e in self.by_space.items()]
        return {"embedding_schema": SCHEMA, "by_space": tried, **{name: plain(getattr(self, name)) for name in _STORED}}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), allow_nan=False)

    def write_report(self, path: str | os.PathLike[str]) -> None:
        """Write `to_html()`. Every writer writes whole or not at all, and never over an input."""
        from planted.report.files import write_text

        write_text(self, self.to_html(), path)

    def write_json(self, path: str | os.PathLike[str]) -> None:
        from planted.report.files import write_text

        write_text(self, self.to_json() + "\n", path)

    def write_positions(self, path: str | os.PathLike[str]) -> None:
        """Write `to_frame()` as CSV."""
        from planted.report.tables import write_csv

        write_csv(self, self.to_frame(), path)

    def write_graphml(self, path: str | os.PathLike[str]) -> None:
        """Write the network with each vertex's position, uncertainty and reach, and its place in the picture."""
        from planted.report.embedding import write_graphml

        write_graphml(self, path)
