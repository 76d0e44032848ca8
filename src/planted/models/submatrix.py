"""Matrices in which a few rows and columns follow another law."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from planted.errors import InputError, real_number, whole_number
from planted.models.base import Model, Sample, Truth
from planted.models.graphs import choose
from planted.models.sphere import sphere_points
from planted.models.spiked import GOE, Floats, SpikedMatrix, check_cells, gaussian_noise, side


def _indicator(n: int, members: NDArray[np.int64]) -> Floats:
    return np.bincount(members, minlength=n) / math.sqrt(len(members))


@dataclass(frozen=True)
class HiddenClique(Model[Floats]):
    """The Gaussian hidden clique (eq. 3): GOE noise, raised by `shift` noise spreads among k rows.

    k is the paper's L. The spike has beta = shift x k / sqrt(n).
    """

    name: ClassVar[str] = "hidden-clique"
    n: int
    k: int
    shift: float = 1.0

    def __post_init__(self) -> None:
        n = whole_number("n", self.n, 2)
        self._set(n=n, k=whole_number("k", self.k, 2, n), shift=real_number("shift", self.shift))

    @property
    def beta(self) -> float:
        return self.shift * self.k / math.sqrt(self.n)

    def _draw(self, rng: np.random.Generator) -> Sample[Floats]:
        values = gaussian_noise((self.n, self.n), rng, symmetric=True)
        members = choose(self.n, self.k, rng)
        values[np.ix_(members, members)] += self.shift / math.sqrt(self.n)
        factors = [[_indicator(self.n, members)] * 2]
        return Sample(values, Truth(members, factors=factors, strengths=[self.beta]))

    def null(self) -> GOE:
        return GOE(self.n)


@dataclass(frozen=True)
class GeneralHiddenClique(Model[Floats]):
    """A symmetric matrix with entries from `inside` among k rows and from `outside` elsewhere.

    Each law is a frozen SciPy distribution, such as `scipy.stats.t(4)`. Entries are not rescaled.
    """

    name: ClassVar[str] = "general-hidden-clique"
    n: int
    k: int
    inside: Any
    outside: Any

    def __post_init__(self) -> None:
        n = whole_number("n", self.n, 2)
        self._set(n=n, k=whole_number("k", self.k, 0, n))
        for name, law in {"inside": self.inside, "outside": self.outside}.items():
            if not hasattr(law, "rvs"):
                raise InputError(f"{name} must be a distribution such as scipy.stats.norm(0, 1); got {law!r}")

    def _draw(self, rng: np.random.Generator) -> Sample[Floats]:
        check_cells((self.n, self.n))
        values = np.array(self.outside.rvs(size=(self.n, self.n), random_state=rng), dtype=np.float64)
        members = choose(self.n, self.k, rng)
        values[np.ix_(members, members)] = self.inside.rvs(size=(self.k, self.k), random_state=rng)
        return Sample(np.triu(values) + np.triu(values, 1).T, Truth(members))

    def null(self) -> "GeneralHiddenClique":
        return GeneralHiddenClique(self.n, 0, self.outside, self.outside)


@dataclass(frozen=True)
class PlantedWishart(Model[Floats]):
    """GOE noise in which the entries among k rows are inner products of Gaussian vectors in d dimensions.

    They keep the noise's mean and variance, so this is the weighted twin of planted geometry.
    """

    name: ClassVar[str] = "planted-wishart"
    n: int
    k: int
    d: int

    def __post_init__(self) -> None:
        n = whole_number("n", self.n, 2)
        self._set(n=n, k=whole_number("k", self.k, 2, n), d=whole_number("d", self.d, 1))

    def _draw(self, rng: np.random.Generator) -> Sample[Floats]:
        values = gaussian_noise((self.n, self.n), rng, symmetric=True)
        members = choose(self.n, self.k, rng)
        directions = sphere_points(self.k, self.d, rng)
        points = directions * np.sqrt(rng.chisquare(self.d, (self.k, 1)))
        block = points @ points.T / math.sqrt(self.d * self.n)
        np.fill_diagonal(block, values[members, members])
        values[np.ix_(members, members)] = block
        return Sample(values, Truth(members, dimension=self.d, positions=directions))

    def null(self) -> GOE:
        return GOE(self.n)


@dataclass(frozen=True)
class PlantedSubmatrix(Model[Floats]):
    """Rectangular Gaussian noise, raised by `shift` noise spreads on k rows and `width` columns."""

    name: ClassVar[str] = "planted-submatrix"
    rows: int
    columns: int
    k: int
    width: int
    shift: float = 1.0

    def __post_init__(self) -> None:
        rows, columns = whole_number("rows", self.rows, 2), whole_number("columns", self.columns, 2)
        self._set(rows=rows, columns=columns, shift=real_number("shift", self.shift))
        self._set(k=whole_number("k", self.k, 1, rows), width=whole_number("width", self.width, 1, columns))

    @property
    def beta(self) -> float:
        return self.shift * math.sqrt(self.k * self.width / side((self.rows, self.columns)))

    def _draw(self, rng: np.random.Generator) -> Sample[Floats]:
        values = gaussian_noise((self.rows, self.columns), rng)
        members, columns = choose(self.rows, self.k, rng), choose(self.columns, self.width, rng)
        values[np.ix_(members, columns)] += self.shift / math.sqrt(side(values.shape))
        factors = [[_indicator(self.rows, members), _indicator(self.columns, columns)]]
        return Sample(values, Truth(members, columns, factors=factors, strengths=[self.beta]))

    def null(self) -> SpikedMatrix:
        return SpikedMatrix(self.rows, self.columns, 0.0)
