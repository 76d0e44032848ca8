"""The spaces that positions may lie in."""

import math
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special


class Space(NamedTuple):
    """A unit sphere or a flat space. A ring is the sphere of `intrinsic` dimension 1, and has 2 coordinates."""

    name: Literal["sphere", "flat"]
    intrinsic: int

    @property
    def is_sphere(self) -> bool:
        return self.name == "sphere"

    @property
    def coordinates(self) -> int:
        return self.intrinsic + self.is_sphere

    @property
    def entropy(self) -> float:
        """The entropy of the prior on one position, less that of a standard normal of the same intrinsic dimension."""
        if not self.is_sphere:
            return 0.0
        log_area = math.log(2) + self.coordinates / 2 * math.log(math.pi) - math.lgamma(self.coordinates / 2)
        return log_area - self.intrinsic / 2 * math.log(2 * math.pi * math.e)

    @property
    def words(self) -> str:
        """Such as "a ring" or "a plane"."""
        named = ("a ring", "a sphere's surface") if self.is_sphere else ("a line", "a plane")
        if self.intrinsic <= len(named):
            return named[self.intrinsic - 1]
        return f"a {'sphere' if self.is_sphere else 'flat space'} of {self.intrinsic:,} dimensions"

    def radius_holding(self, share: float) -> float:
        """The straight-line distance within which this `share` of the pairs lie, under the prior."""
        half, share = self.intrinsic / 2, min(share, 0.99)
        square = special.betaincinv(half, half, share) if self.is_sphere else special.gammaincinv(half, share)
        return 2 * math.sqrt(square)

    def onto(self, points: NDArray[Any]) -> NDArray[np.float64]:
        """The nearest points of the space, one a row."""
        return points / np.linalg.norm(points, axis=1, keepdims=True) if self.is_sphere else points

    def distance(self, first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.float64]:
        """Between positions, along the last axis. On a sphere it is the angle."""
        chord = np.linalg.norm(first - second, axis=-1)
        return np.asarray(2 * np.arcsin(np.minimum(chord / 2, 1)) if self.is_sphere else chord)
