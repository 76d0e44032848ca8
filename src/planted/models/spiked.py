"""Rank-one spikes in Gaussian noise, in the units of Montanari, Reichman and Zeitouni (2014).

Where the sides differ, n is their geometric mean, so a matrix of any shape has its threshold at beta = 1.
"""

import math
from dataclasses import dataclass
from functools import reduce
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from planted.errors import InputError, real_number, whole_number
from planted.models.base import Model, Sample, Truth

Floats = NDArray[np.float64]

MOST_CELLS = 2**28
MOST_MODES = 28


def gaussian_noise(shape: tuple[int, ...], rng: np.random.Generator, *, symmetric: bool = False) -> Floats:
    """The paper's noise: eq. 12 if `symmetric` (the GOE at order 2), else eq. 33."""
    check_cells(shape)
    noise = rng.standard_normal(shape)
    if symmetric:
        noise = symmetrised(noise)
    noise *= math.sqrt((1 + symmetric) / side(shape))
    return noise


def side(shape: tuple[int, ...]) -> float:
    """The n of the paper's units: the geometric mean of the sides."""
    return float(math.prod(shape) ** (1 / len(shape)))


def symmetrised(values: Floats) -> Floats:
    """The mean of `values` over all orders of its modes, in order^2 passes instead of order!."""
    for last in range(1, values.ndim):
        values = sum((values.swapaxes(mode, last) for mode in range(last)), values) / (last + 1)
    return values


def outer(vectors: list[Floats]) -> Floats:
    """The rank-one array with one of `vectors` along each mode."""
    return reduce(np.multiply.outer, vectors)


def check_cells(shape: tuple[int, ...]) -> None:
    if math.prod(shape) > MOST_CELLS:
        sides = " x ".join(map(str, shape))
        raise InputError(f"a sample may have at most {MOST_CELLS:,} cells; {sides} is more")


class _Spiked(Model[Floats]):
    """What the spiked models share. `beta` is one spike's strength and `others` those of any more."""

    symmetric: ClassVar[bool]
    beta: float
    others: tuple[float, ...]

    def _check_strengths(self) -> None:
        low = -math.inf if self.symmetric else 0
        others = tuple(real_number("each of others", value, low) for value in self.others)
        self._set(beta=real_number("beta", self.beta, low), others=others)

    def _spiked(self, shape: tuple[int, ...], rng: np.random.Generator) -> Sample[Floats]:
        values = gaussian_noise(shape, rng, symmetric=self.symmetric)
        strengths = [strength for strength in (self.beta, *self.others) if strength]
        factors = []
        for strength in strengths:
            if self.symmetric:
                vectors = [_unit(shape[0], rng)] * len(shape)
            else:
                vectors = [_unit(length, rng) for length in shape]
            values += strength * outer(vectors)
            factors.append(vectors)
        return Sample(values, Truth(factors=factors, strengths=strengths))


def _unit(length: int, rng: np.random.Generator) -> Floats:
    vector = rng.standard_normal(length)
    return vector / np.linalg.norm(vector)


def tridiagonal(n: int, rows: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The first `rows` of a tridiagonal matrix with the GOE's spectrum: its diagonal and the one beside it.

    Householder reduction leaves these entries independent, and a spike adds to the first alone.
    """
    check_cells((rows,))
    return rng.standard_normal(rows) * math.sqrt(2 / n), np.sqrt(rng.chisquare(n - np.arange(1.0, rows)) / n)


def _tridiagonal_spectrum(n: int, beta: float, top: int | None, rng: Any) -> Floats:
    from scipy.linalg import eigvalsh_tridiagonal

    top = n if top is None else whole_number("top", top, 1, n)
    # The leading eigenvectors decay like Airy functions, to far below rounding within this many rows.
    rows = min(n, 100 + int(n ** (1 / 3) * (16 + 4 * top ** (2 / 3))))
    diagonal, beside = tridiagonal(n, rows, np.random.default_rng(rng))
    diagonal[0] += beta
    if 20 * top > rows:
        values = eigvalsh_tridiagonal(diagonal, beside)
    else:
        values = eigvalsh_tridiagonal(diagonal, beside, select="i", select_range=(rows - top, rows - 1))
    return np.array(values[::-1][:top])


@dataclass(frozen=True)
class GOE(Model[Floats]):
    """Symmetric Gaussian noise: variance 1/n off the diagonal and 2/n on it. The spectrum fills [-2, 2]."""

    name: ClassVar[str] = "goe"
    n: int

    def __post_init__(self) -> None:
        self._set(n=whole_number("n", self.n, 2))

    def _draw(self, rng: np.random.Generator) -> Sample[Floats]:
        return Sample(gaussian_noise((self.n, self.n), rng, symmetric=True), Truth())

    def null(self) -> "GOE":
        return self

    def spectrum(self, top: int | None = None, *, rng: Any = None) -> Floats:
        """Draw the `top` eigenvalues (all by default), largest first, without forming the matrix."""
        return _tridiagonal_spectrum(self.n, 0.0, top, rng)


@dataclass(frozen=True)
class SpikedGOE(_Spiked):
    """GOE noise plus beta v v', with v uniform on the sphere. `others` holds the strengths of more spikes."""

    name: ClassVar[str] = "spiked-goe"
    symmetric: ClassVar[bool] = True
    n: int
    beta: float
    others: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        self._set(n=whole_number("n", self.n, 2))
        self._check_strengths()

    def _draw(self, rng: np.random.Generator) -> Sample[Floats]:
        return self._spiked((self.n, self.n), rng)

    def null(self) -> GOE:
        return GOE(self.n)

    def spectrum(self, top: int | None = None, *, rng: Any = None) -> Floats:
        """Draw the `top` eigenvalues (all by default), largest first.

        With one spike no matrix is formed, and the largest eigenvalue costs O(n^(1/3)).
        """
        if not self.others:
            return _tridiagonal_spectrum(self.n, self.beta, top, rng)
        top = self.n if top is None else whole_number("top", top, 1, self.n)
        return np.linalg.eigvalsh(self.sample(rng=rng).data)[::-1][:top].astype(np.float64)


@dataclass(frozen=True)
class SpikedMatrix(_Spiked):
    """A rectangular matrix: beta u v' plus independent noise of variance 1/sqrt(rows x columns)."""

    name: ClassVar[str] = "spiked-matrix"
    symmetric: ClassVar[bool] = False
    rows: int
    columns: int
    beta: float
    others: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        self._set(rows=whole_number("rows", self.rows, 2), columns=whole_number("columns", self.columns, 2))
        self._check_strengths()

    def _draw(self, rng: np.random.Generator) -> Sample[Floats]:
        return self._spiked((self.rows, self.columns), rng)

    def null(self) -> "SpikedMatrix":
        return SpikedMatrix(self.rows, self.columns, 0.0)


@dataclass(frozen=True)
class SpikedTensor(_Spiked):
    """A symmetric tensor: beta times the outer power of a uniform unit vector, plus noise (eq. 14)."""

    name: ClassVar[str] = "spiked-tensor"
    symmetric: ClassVar[bool] = True
    n: int
    beta: float
    order: int = 3
    others: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        self._set(n=whole_number("n", self.n, 2), order=whole_number("order", self.order, 2))
        self._check_strengths()

    def _draw(self, rng: np.random.Generator) -> Sample[Floats]:
        return self._spiked((self.n,) * whole_number("order", self.order, 2, MOST_MODES), rng)

    def null(self) -> "SpikedTensor":
        return SpikedTensor(self.n, 0.0, self.order)


@dataclass(frozen=True)
class AsymmetricTensor(_Spiked):
    """A tensor of any shape: beta (the paper's lambda) times one unit vector a mode, plus noise (eq. 35)."""

    name: ClassVar[str] = "asymmetric-tensor"
    symmetric: ClassVar[bool] = False
    shape: tuple[int, ...]
    beta: float
    others: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if np.ndim(self.shape) != 1 or len(self.shape) < 2:
            raise InputError(f"shape must list two or more sides; got {self.shape!r}")
        self._set(shape=tuple(whole_number("each side of shape", length, 2) for length in self.shape))
        self._check_strengths()

    def _draw(self, rng: np.random.Generator) -> Sample[Floats]:
        return self._spiked(self.shape, rng)

    def null(self) -> "AsymmetricTensor":
        return AsymmetricTensor(self.shape, 0.0)
