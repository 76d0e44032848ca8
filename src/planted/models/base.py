"""What every model is and returns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

D = TypeVar("D")


@dataclass(frozen=True, eq=False)
class Truth:
    """What was hidden. `members` and `columns` are sorted row and column numbers, empty if nothing was.

    `positions` has one unit vector a member, or its point in a flat space; where d exceeds their number k, it may
    give them in a k-dimensional basis with the same inner products. `factors` has one list a spike, of one unit vector
    a mode, and `strengths` one number a spike. `blocks` has one block number a vertex.
    """

    members: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    columns: NDArray[np.int64] | None = None
    dimension: int | None = None
    positions: NDArray[np.float64] | None = None
    factors: list[list[NDArray[np.float64]]] = field(default_factory=list)
    strengths: list[float] = field(default_factory=list)
    blocks: NDArray[np.int64] | None = None


@dataclass(frozen=True, eq=False)
class Sample(Generic[D]):
    """One draw: `data` is what `detect` takes, and `truth` what it should find."""

    data: D
    truth: Truth


class Model(ABC, Generic[D]):
    """A law on data. Subclasses are frozen dataclasses whose fields are the parameters."""

    name: ClassVar[str]
    """The model's name on the command line."""

    def sample(self, *, rng: Any = None) -> Sample[D]:
        """Draw once. `rng` is anything that `numpy.random.default_rng` takes."""
        return self._draw(np.random.default_rng(rng))

    @abstractmethod
    def _draw(self, rng: np.random.Generator) -> Sample[D]: ...

    @abstractmethod
    def null(self) -> "Model[D]":
        """The same model with nothing hidden. Equal nulls compare equal, so studies can share their draws."""

    def _set(self, **checked: Any) -> None:
        """Store validated parameters from a frozen subclass's `__post_init__`."""
        for name, value in checked.items():
            object.__setattr__(self, name, value)
