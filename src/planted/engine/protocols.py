"""What a null and a search must do. The built-in ones and a user's own meet the same calibration."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import ArrayLike


class FittedNull(Protocol):
    """A law on data. The p-value is exact if, with nothing hidden, the data and its samples are exchangeable.

    One for which that holds only roughly, such as a model with fitted parameters, should have `exact = False`.
    """

    def sample(self, *, rng: Any = None) -> Any:
        """One draw, on the data's own vertices or rows in their order. It may be called from several threads."""


class Null(Protocol):
    """A null hypothesis. It may also have a `name`, and in `keeps` the words for what it takes as given."""

    def fit(self, data: Any, *, rng: Any = None) -> FittedNull: ...


@dataclass(frozen=True, eq=False)
class Candidate:
    """One score of a search: larger for more evidence, and reported under the name `test`.

    `members` are the vertex or row numbers of the set that was scored, if any; in a table or a matrix, column j
    has the number rows + j. A score is standardised by a null spread of at least `resolution`, so that one which
    hardly moves under the null cannot swamp the others.
    """

    test: str
    statistic: float
    members: Any = None
    resolution: float = 1e-12


class Search(Protocol):
    """A fixed function of the data. It may try anything, since every null draw goes through it too."""

    def candidates(self, data: Any, null: Any) -> Sequence[Candidate]:
        """The same tests in the same order for any `data`. `null` is the fitted null, for centring and settings."""


@dataclass(frozen=True)
class Finding:
    """What a detector function may return in place of a number, to say who is involved.

    `statistic` is larger for more evidence. `members` and `columns` are row and column numbers, or masks.
    `factors` has one vector a mode, and serves `power`; modes that are None or left off the end are not judged.
    """

    statistic: float
    members: ArrayLike | None = None
    columns: ArrayLike | None = None
    factors: Sequence[ArrayLike | None] | None = None
