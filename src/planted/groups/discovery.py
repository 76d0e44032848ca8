"""The one loop that lists groups: list what a search shows, set it aside, and search the rest."""

from abc import ABC, abstractmethod
from typing import Generic, Protocol, TypeVar

from planted.engine import Run
from planted.results import Group

MOST_GROUPS = 20
MORE_GROUPS = "There may be more groups than are listed; max_groups (--max-groups) sets the limit."
ONE_SEARCH = "The rest was not searched for further groups, since a null of your own cannot be refitted to a part."


class Tested(Protocol):
    @property
    def pvalue(self) -> float: ...


R = TypeVar("R")
T = TypeVar("T", bound=Tested)


class Discovery(ABC, Generic[R, T]):
    """Collects up to `most` groups. R is what is left of the data, and T a calibrated search of it.

    This is a fixed-sequence test (Maurer, Hothorn and Lehmacher, 1995): the first search that finds nothing ends
    it, and no p-value is below `floor`, the largest before it. So true groups bring a false one at most alpha of
    the time.
    """

    def __init__(self, run: Run, most: int | None, *, refits: bool = True) -> None:
        self.run, self.most, self.floor = run, MOST_GROUPS if most is None else most, 0.0
        self.refits = refits
        self.groups: list[Group] = []
        self.notes: list[str] = []

    @abstractmethod
    def list_groups(self, rest: R, tested: T) -> R | None:
        """Add the groups that a significant search shows. Return what is left, or None to stop."""

    @abstractmethod
    def search_again(self, rest: R, number: int) -> T:
        """Refit the null to `rest` and make search `number`, counting from 1."""

    def in_turn(self, rest: R, first: T, searches: int) -> bool:
        """Go on from the `first` search for at most so many. Returns whether the last of the data showed nothing."""
        for number in range(1, searches + 1):
            tested = first if number == 1 else self.search_again(rest, number)
            if tested.pvalue > self.run.alpha:
                return True
            self.floor = max(self.floor, tested.pvalue)
            if (left := self.list_groups(rest, tested)) is None:
                return False
            rest = left
            if len(self.groups) >= self.most or not self.refits:
                break
        self.notes.append(MORE_GROUPS if self.refits else ONE_SEARCH)
        return False

    def has_room(self) -> bool:
        """Ask with a further group in hand, since a refusal notes that there are more."""
        if len(self.groups) >= self.most:
            self.notes.append(MORE_GROUPS)
        return len(self.groups) < self.most
