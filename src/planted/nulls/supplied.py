"""A user's own null, with every draw checked to be data of the same kind on the same vertices."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from planted import io, registry
from planted.data import Graph, Table
from planted.engine.protocols import FittedNull
from planted.errors import InputError
from planted.models.base import Sample

_LABELS: dict[type, tuple[str, ...]] = {Graph: ("labels",), Table: ("row_labels", "column_labels")}


@dataclass(frozen=True, eq=False)
class Supplied:
    name: str
    observed: Any
    fitted: FittedNull
    caveat: str | None

    @classmethod
    def of(cls, null: Any, data: Any, rng: np.random.Generator) -> Self:
        """`null` has `fit`, or else needs no fitting and has `sample` itself, as a model does."""
        fitted = null.fit(data, rng=rng) if hasattr(null, "fit") else null
        if not hasattr(fitted, "sample"):
            raise InputError(f"a null's fit must return an object with a sample(rng=) method; got {fitted!r}")
        caveat = None if getattr(fitted, "exact", True) else "approximate, as the null says of itself"
        return cls(registry.name_of(null), data, fitted, caveat)

    def draw(self, rng: np.random.Generator) -> Any:
        drawn, data = self.fitted.sample(rng=rng), self.observed
        drawn = drawn.data if isinstance(drawn, Sample) else drawn
        if isinstance(data, np.ndarray):
            drawn = np.asarray(drawn, dtype=np.float64)
        elif not isinstance(drawn, Graph | Table):
            drawn = io.read(drawn, kind="graph", two_mode=isinstance(data, Table))
        if (got := shape_of(drawn)) != (wanted := shape_of(data)):
            raise InputError(f"the null {self.name} must draw data of shape {wanted}; got {got}")
        for side, size in zip(_LABELS.get(type(data), ()), wanted, strict=False):
            own, given = getattr(drawn, side), getattr(data, side)
            if own is not None and own is not given and list(own) != list(range(size) if given is None else given):
                raise InputError(f"the null {self.name} must keep the data's labels in their order, or give none")
        return drawn


def shape_of(data: Any) -> tuple[int, ...]:
    if isinstance(data, Table):
        return data.rows, data.columns
    return (data.n,) if isinstance(data, Graph) else tuple(data.shape)
